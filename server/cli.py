"""The `pegboard` command. A subcommand's module is imported only when that subcommand runs."""

import argparse
import sys
from pkgutil import resolve_name
from typing import Any

from policy_runtime.errors import PegboardError
from policy_runtime.version import get_version

INTERRUPTED_EXIT_CODE = 130
_DESCRIPTION = "Teach a robot with a compliant hand to insert parts by sight and touch."
_COMMANDS = {
    "serve": ("serve:Serve", "Run a cell, and serve its page and API."),
    "cell": ("cell:NewCell", "Write a commented cell file, to fill in."),
    "doctor": ("doctor:Doctor", "Check each device of a cell, or a physics engine. Nothing moves."),
    "segment": ("segment:Segment", "Write a clicked part's mask.png and, given depth, cloud.ply."),
    "train": ("train:Train", "Train a teacher, then a student, in simulation."),
    "finetune": ("train:Finetune", "Train a policy further, for your own part or camera."),
    "eval": ("evaluate:Evaluate", "Score a policy in simulation, with corrupted true masks."),
    "study": ("study:Study", "Rerun the paper's experiments in simulation, and write a report."),
}
"""By name, the subcommand's `module:Class` within `server.commands`, and its summary."""


def main() -> None:
    try:
        _parse_command(sys.argv[1:]).run()
    except PegboardError as error:
        print(f"pegboard: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED_EXIT_CODE)


def _parse_command(arguments: list[str]) -> Any:
    """Return the subcommand's dataclass, whose fields tyro fills from the flags."""
    parser = argparse.ArgumentParser("pegboard", description=_DESCRIPTION)
    parser.add_argument("--version", action="version", version=f"pegboard {get_version()}")
    subparsers = parser.add_subparsers(dest="name", metavar="COMMAND", required=True)
    for name, (_, summary) in _COMMANDS.items():
        subparsers.add_parser(name, help=summary)
    name = parser.parse_args(arguments[:1] or ["--help"]).name
    import_path, summary = _COMMANDS[name]
    import tyro

    command_class = resolve_name(f"server.commands.{import_path}")
    try:
        return tyro.cli(
            command_class, prog=f"pegboard {name}", description=summary, args=arguments[1:]
        )
    except ValueError as error:
        from pydantic import ValidationError

        # tyro reports validation errors in nested configs, but not those in top-level fields.
        if not isinstance(error, ValidationError):
            raise
        first_error = error.errors()[0]
        option = str(first_error["loc"][0]).replace("_", "-")
        raise PegboardError(f"--{option}: {first_error['msg']}.") from None
