"""The package version and the commit of the running code."""

import subprocess
from functools import cache
from importlib.metadata import version
from pathlib import Path

COMMIT_PATH = "policy_runtime/commit.txt"
"""Relative to the directory that holds the packages. The build writes it into a distribution."""


@cache
def get_version() -> str:
    """Return a PEP 440 version such as `0.1.0+5571334`, or `0.1.0+unknown` without a commit."""
    return f"{version('pegboard')}+{read_commit(Path(__file__).parents[1])}"


def read_commit(root_directory: Path) -> str:
    """Return the abbreviated commit, with the suffix `.dirty` if tracked files are modified."""
    if (root_directory / COMMIT_PATH).is_file():
        return (root_directory / COMMIT_PATH).read_text().strip()
    # An explicit --git-dir stops git from finding an unrelated repository in a parent directory.
    command = ["git", "--git-dir=.git", "--no-optional-locks", "status", "--porcelain=v2"]
    try:
        lines = subprocess.check_output(
            [*command, "--branch", "--untracked-files=no"],
            cwd=root_directory,
            stderr=subprocess.DEVNULL,
            timeout=10,
        ).splitlines()
    except (OSError, subprocess.SubprocessError):
        return "unknown"
    commit = lines[0].removeprefix(b"# branch.oid ").decode()
    if commit == "(initial)":
        return "unknown"
    is_dirty = any(not line.startswith(b"#") for line in lines)
    return commit[:7] + (".dirty" if is_dirty else "")
