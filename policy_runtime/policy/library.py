"""Discovery of bundles, and access to their manifests. This module does not import torch."""

import hashlib
from pathlib import Path

from pydantic import ValidationError

from policy_runtime.errors import PegboardError
from policy_runtime.policy.manifest import Manifest
from policy_runtime.utils.atomic_files import write_atomic

SHIPPED_BUNDLES_DIRECTORY = Path(__file__).parent / "bundles"
DEFAULT_POLICY = "visuotactile"
MANIFEST_FILENAME, WEIGHTS_FILENAME = "manifest.json", "weights.safetensors"
TEACHER_FILENAME = "teacher.safetensors"
"""Optional: the teacher's weights, for fine-tuning."""
BUNDLE_FILENAMES = (MANIFEST_FILENAME, WEIGHTS_FILENAME, TEACHER_FILENAME)


def list_bundles(directory: Path) -> dict[str, Path]:
    """Return the bundles that are subdirectories of `directory`, sorted by name."""
    paths = sorted(weights_path.parent for weights_path in directory.glob(f"*/{WEIGHTS_FILENAME}"))
    return {path.name: path for path in paths if (path / MANIFEST_FILENAME).is_file()}


def find_bundle(name_or_directory: str | Path) -> Path:
    """Return a bundle's directory. A shipped policy's name takes precedence over a path."""
    shipped = list_bundles(SHIPPED_BUNDLES_DIRECTORY)
    directory = shipped.get(str(name_or_directory), Path(name_or_directory))
    if not ((directory / MANIFEST_FILENAME).is_file() and (directory / WEIGHTS_FILENAME).is_file()):
        raise PegboardError(
            f"There is no policy at {name_or_directory}. Give a directory that holds "
            f"{MANIFEST_FILENAME} and {WEIGHTS_FILENAME}, or one of: {', '.join(shipped)}."
        )
    return directory


def read_manifest(directory: Path) -> Manifest:
    """Return a bundle's manifest, or raise PegboardError with the reason that it is invalid."""
    try:
        return Manifest.model_validate_json((directory / MANIFEST_FILENAME).read_text("utf-8-sig"))
    except ValidationError as error:
        versions = [issue["input"] for issue in error.errors() if issue["loc"] == ("format",)]
        if any(isinstance(version, int) and version > 1 for version in versions):
            raise PegboardError(
                f"A newer Pegboard wrote the policy {directory.name}. Upgrade to read its format."
            ) from None
        first_issue = error.errors()[0]
        if first_issue["loc"][:1] == ("inputs",) and first_issue["type"] == "literal_error":
            raise PegboardError(
                f"The policy {directory.name} needs the input {first_issue['input']!r}, for "
                "which the cell has no sensor. A cell gives depth, touch and the hand's pose."
            ) from None
        key_path = ".".join(map(str, (MANIFEST_FILENAME, *first_issue["loc"])))
        reason = first_issue["msg"].removeprefix("Value error, ")
        raise PegboardError(
            f"The policy at {directory} is unusable: {key_path}: {reason}."
        ) from None
    except (UnicodeError, OSError) as error:
        raise PegboardError(f"The policy at {directory} is damaged: {error}") from None


def write_manifest(directory: Path, manifest: Manifest) -> None:
    write_atomic(directory / MANIFEST_FILENAME, manifest.model_dump_json(indent=2).encode() + b"\n")


def compute_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def check_digest(path: Path, actual: str, expected: str | None) -> str:
    """Return `actual`, the digest of the bundle's file at `path`, if the manifest allows it."""
    if expected not in (None, actual):
        raise PegboardError(
            f"The policy at {path.parent} is damaged: {path.name} does not have the SHA-256 digest "
            "that its manifest states. Copy or export it again from its source."
        )
    return actual


def find_teacher(bundle_directory: Path) -> Path:
    """Return the bundle's teacher file, or else the shipped one, which can train any student."""
    path = bundle_directory / TEACHER_FILENAME
    return path if path.is_file() else SHIPPED_BUNDLES_DIRECTORY / DEFAULT_POLICY / TEACHER_FILENAME
