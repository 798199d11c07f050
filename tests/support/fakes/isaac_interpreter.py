"""A Python interpreter that imports the Isaac Gym stub."""

import os
import sys
from pathlib import Path

_PYTHON_38 = Path(
    os.environ.get("PEGBOARD_TEST_PYTHON38", Path(sys.prefix, "python38", "bin", "python"))
)
WORKER_INTERPRETER = _PYTHON_38 if _PYTHON_38.exists() else Path(sys.executable)
"""Python 3.8 if `make test-long` has installed it, else the current interpreter."""


def create_isaac_interpreter(directory: Path) -> Path:
    """Write a `bin/python` wrapper script that puts the stub on PYTHONPATH; return its path."""
    script = directory / "bin" / "python"
    script.parent.mkdir(parents=True)
    stub_directory = Path(__file__).with_name("isaac")
    script.write_text(
        f"#!/bin/sh\nPYTHONPATH='{stub_directory}' exec '{WORKER_INTERPRETER}' \"$@\"\n"
    )
    script.chmod(0o700)
    return script
