"""An atomic write leaves either the old content or the new content."""

import stat

import pytest

from policy_runtime.utils.atomic_files import open_atomic, write_atomic


def test_a_failed_write_keeps_the_old_content_and_leaves_no_temporary_file(tmp_path):
    path = tmp_path / "new-directory" / "data.bin"
    write_atomic(path, b"old")
    with pytest.raises(OSError, match="disk full"), open_atomic(path) as file:
        file.write(b"new")
        raise OSError("disk full")
    assert path.read_bytes() == b"old" and list(path.parent.iterdir()) == [path]


def test_preserved_permissions_are_never_exceeded_by_the_temporary_file(tmp_path):
    path = tmp_path / "secret.toml"
    path.write_bytes(b"old")
    path.chmod(0o640)
    with open_atomic(path, preserve_permissions=True) as file:
        file.write(b"new")
        (temporary_path,) = tmp_path.glob("*.partial")
        assert stat.S_IMODE(temporary_path.stat().st_mode) == 0o600
        assert path.read_bytes() == b"old"
    assert path.read_bytes() == b"new" and stat.S_IMODE(path.stat().st_mode) == 0o640
