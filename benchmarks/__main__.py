"""`python -m benchmarks [--tiny] [NAME ...]`: each benchmark's last line is its JSON report."""

import argparse
import importlib
import json
import sys
import time

from benchmarks.session import BenchmarkSession

BENCHMARK_NAMES = (
    "segment",
    "track",
    "policy",
    "loop",
    "stream",
    "stop",
    "tactile",
    "rollouts",
    "history",
    "sam2_tracker",
    "start",
    "interfaces",
    "soak",
    "insertion",
    "runtime",
    "verdict",
    "finetune",
)


def main() -> None:
    choices = ", ".join(BENCHMARK_NAMES)
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{choices}; all by default")
    parser.add_argument(
        "--tiny", action="store_true", help="only check that it runs; the figures are meaningless"
    )
    arguments = parser.parse_args()
    names = arguments.names or BENCHMARK_NAMES
    if unknown_names := sorted(set(names) - set(BENCHMARK_NAMES)):
        parser.error(f"no benchmark named {', '.join(unknown_names)}; choose from {choices}")
    with BenchmarkSession(arguments.tiny) as session:
        for name in names:
            start_time = time.monotonic()
            report = importlib.import_module(f"benchmarks.{name}").run_benchmark(session)
            print(f"{name} took {time.monotonic() - start_time:.1f} s", file=sys.stderr, flush=True)
            print(json.dumps({"name": name, **report, "tiny": session.is_tiny}), flush=True)


if __name__ == "__main__":
    main()
