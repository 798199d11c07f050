"""File operations on policy bundles: verifying, copying, comparing, and packing as zip files."""

import filecmp
import io
import os
import shutil
import zipfile
import zlib
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from policy_runtime.errors import PegboardError
from policy_runtime.policy.library import (
    BUNDLE_FILENAMES,
    MANIFEST_FILENAME,
    TEACHER_FILENAME,
    WEIGHTS_FILENAME,
    check_digest,
    compute_digest,
    read_manifest,
)
from policy_runtime.policy.manifest import Manifest
from server.errors import InvalidInputError

MAX_BUNDLE_BYTES = 200_000_000
"""The limit on a bundle's zip file, and also on its unpacked size."""
_FILENAMES_BY_DIGEST_KEY = {"weights_digest": WEIGHTS_FILENAME, "teacher_digest": TEACHER_FILENAME}


def verify_bundle(directory: Path) -> Manifest:
    """Check the files against the manifest's digests, and return it with missing ones added."""
    manifest = read_manifest(directory)
    digests = {}
    for key, filename in _FILENAMES_BY_DIGEST_KEY.items():
        path = directory / filename
        try:
            if filename == WEIGHTS_FILENAME or path.is_file():
                actual_digest = _compute_file_digest(path, path.stat().st_ctime_ns)
                digests[key] = check_digest(path, actual_digest, getattr(manifest, key))
        except OSError as error:
            raise PegboardError(f"Cannot read {path}: {error.strerror}.") from None
    return manifest.model_copy(update=digests)


@lru_cache(1024)
def _compute_file_digest(path: Path, change_time_ns: int) -> str:
    """Hash a file. `change_time_ns` only invalidates the cache entry when the file changes."""
    return compute_digest(path.read_bytes())


def copy_bundle(source_directory: Path, destination_directory: Path) -> None:
    """Copy a bundle's files to a new directory, and flush them to the disk."""
    destination_directory.mkdir(parents=True)
    for filename in BUNDLE_FILENAMES:
        if (source_directory / filename).is_file():
            with (
                (source_directory / filename).open("rb") as source,
                (destination_directory / filename).open("wb") as destination,
            ):
                shutil.copyfileobj(source, destination)
                destination.flush()
                os.fsync(destination.fileno())


def are_bundles_equal(first_directory: Path, second_directory: Path) -> bool:
    """Compare the weights and the manifests, except the file digests, which an export adds."""
    try:
        first_manifest, second_manifest = (
            read_manifest(directory).model_dump(exclude=set(_FILENAMES_BY_DIGEST_KEY))
            for directory in (first_directory, second_directory)
        )
    except PegboardError:
        return False
    return first_manifest == second_manifest and filecmp.cmp(
        first_directory / WEIGHTS_FILENAME, second_directory / WEIGHTS_FILENAME, shallow=False
    )


def pack_bundle(directory: Path) -> bytes:
    """Verify a bundle, and return it as a zip file whose manifest has every file's digest."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        manifest = verify_bundle(directory)
        archive.writestr(MANIFEST_FILENAME, manifest.model_dump_json(indent=2) + "\n")
        for filename in (WEIGHTS_FILENAME, TEACHER_FILENAME):
            if (directory / filename).is_file():
                archive.writestr(filename, (directory / filename).read_bytes())
    return buffer.getvalue()


def unpack_bundle(zip_file: BinaryIO, directory: Path) -> None:
    """Extract a bundle's files to the new `directory`.

    Members are matched by base name, so no path in the archive is ever used. Other members are
    ignored.
    """
    try:
        with zipfile.ZipFile(zip_file) as archive:
            members = [
                (filename, member)
                for member in archive.filelist
                if (filename := PurePosixPath(member.filename.replace("\\", "/")).name)
                in BUNDLE_FILENAMES
            ]
            filenames = [filename for filename, _ in members]
            if filenames.count(MANIFEST_FILENAME) != 1 or filenames.count(WEIGHTS_FILENAME) != 1:
                raise InvalidInputError(
                    f"The zip file must hold one {MANIFEST_FILENAME} and one {WEIGHTS_FILENAME}."
                )
            if sum(member.file_size for _, member in members) > MAX_BUNDLE_BYTES:
                raise InvalidInputError(
                    f"The bundle unpacks to over {MAX_BUNDLE_BYTES // 10**6} MB."
                )
            directory.mkdir()
            for filename, member in members:
                (directory / filename).write_bytes(archive.read(member))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise InvalidInputError(f"The zip file is damaged ({error}). Export it again.") from None
