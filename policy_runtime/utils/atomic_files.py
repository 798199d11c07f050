"""Atomic file replacement: after a crash, a file has either its old or its new content."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

TEMPORARY_SUFFIX = ".partial"
"""Marks an incomplete file. Only a killed process leaves one behind."""


@contextmanager
def open_atomic(path: Path, preserve_permissions: bool = False) -> Iterator[BinaryIO]:
    """Yield a temporary binary file that replaces `path` if the block exits without an error.

    Missing parent directories are created. With `preserve_permissions`, the new file gets the
    permissions of the existing `path`, and only its owner can read it until then.
    """
    temporary_path = path.with_name(f"{path.name}.{os.getpid()}{TEMPORARY_SUFFIX}")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        if preserve_permissions:
            temporary_path.touch(0o600)
        with temporary_path.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if preserve_permissions:
            shutil.copymode(path, temporary_path)
        temporary_path.replace(path)
    finally:
        # On a full disk, the incomplete file would occupy the remaining space.
        temporary_path.unlink(missing_ok=True)


def write_atomic(path: Path, data: bytes) -> None:
    """Create or replace `path` with `data`, through `open_atomic`."""
    with open_atomic(path) as file:
        file.write(data)
