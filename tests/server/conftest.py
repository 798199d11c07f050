"""Storage fixtures for the server's tests."""

import subprocess
from contextlib import closing

import pytest

from server.storage.data_directory import DataDirectory


@pytest.fixture
def data_directory(tmp_path):
    """An open, empty data directory at `tmp_path`."""
    with closing(DataDirectory(tmp_path)) as data_directory:
        yield data_directory


@pytest.fixture
def small_disk(tmp_path):
    """A 600 MB file system, mounted at `tmp_path / "data"`."""
    (mount_point := tmp_path / "data").mkdir()
    command = ["mount", "-t", "tmpfs", "-o", "size=600m", "tmpfs", mount_point]
    if subprocess.run(command).returncode:
        pytest.skip("mounting a tmpfs needs root")
    yield mount_point
    subprocess.run(["umount", "--lazy", mount_point], check=True)
