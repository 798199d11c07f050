"""The policy library, which resolves names to bundle directories. No request can give a path."""

import itertools
import shutil
import tempfile
import threading
from pathlib import Path

from policy_runtime.errors import PegboardError
from policy_runtime.policy.library import SHIPPED_BUNDLES_DIRECTORY, find_bundle, list_bundles
from server.errors import InvalidInputError
from server.storage.bundles import are_bundles_equal, copy_bundle

_INSTALL_PREFIX, _DELETE_PREFIX = ".adopting", ".deleting"
"""Name prefixes of temporary directories in the data directory, which a crash can leave behind."""


class PolicyLibrary:
    """The shipped policies, those in the data directory's `policies`, and the initial policy.

    Args:
        data_path: The data directory.
        initial_policy: The name or path given to `pegboard serve --policy`.
    """

    def __init__(self, data_path: Path, initial_policy: str) -> None:
        self._data_path = data_path
        self._installed_directory = data_path / "policies"
        self._initial_directory = find_bundle(initial_policy).resolve()
        self._lock = threading.Lock()
        self.selected_directory = self._initial_directory
        """The bundle that runs trials outside campaigns."""
        for prefix in (_INSTALL_PREFIX, _DELETE_PREFIX):
            for leftover_directory in data_path.glob(f"{prefix}*"):
                shutil.rmtree(leftover_directory, ignore_errors=True)

    @property
    def selected_name(self) -> str:
        return self.selected_directory.name

    def list_directories(self) -> dict[str, Path]:
        """Return the bundle directories by policy name."""
        return (
            list_bundles(SHIPPED_BUNDLES_DIRECTORY)
            | list_bundles(self._installed_directory)
            | {self._initial_directory.name: self._initial_directory}
        )

    def find_directory(self, name: str) -> Path:
        directories = self.list_directories()
        if name not in directories:
            raise InvalidInputError(
                f"There is no policy named {name!r}. Choose from: {', '.join(directories)}."
            )
        return directories[name]

    def install_bundle(self, bundle_directory: Path, name: str) -> str:
        """Copy a bundle into the library atomically, and return its name there.

        No policy is ever replaced: if a different bundle has `name`, a number is appended. If an
        equal bundle has the name, nothing is copied.
        """
        with self._lock:
            self._installed_directory.mkdir(exist_ok=True)
            directories = self.list_directories()
            for number in itertools.count(1):
                candidate = name if number == 1 else f"{name[:90]}-{number}"
                destination = self._installed_directory / candidate
                if candidate in directories:
                    if are_bundles_equal(directories[candidate], bundle_directory):
                        return candidate
                elif not destination.exists():
                    break
            with tempfile.TemporaryDirectory(dir=self._data_path, prefix=_INSTALL_PREFIX) as path:
                staged_directory = Path(path, "policy")
                copy_bundle(bundle_directory, staged_directory)
                staged_directory.rename(destination)
            return candidate

    def check_deletable(self, name: str) -> None:
        """Raise `PegboardError` for a shipped policy, the initial one or the selected one."""
        directory = self.find_directory(name)
        if directory.parent == SHIPPED_BUNDLES_DIRECTORY:
            raise PegboardError(f"The policy {name} ships with Pegboard, and cannot be deleted.")
        if directory == self._initial_directory:
            raise PegboardError(
                f"The server was started with the policy {name}. Restart it with another --policy."
            )
        if directory == self.selected_directory:
            raise PegboardError(
                f"The policy {name} is selected for trials. Press Try it on another policy first."
            )

    def delete_policy(self, name: str) -> None:
        """Delete a bundle. It is first renamed, so a crash leaves no partial one in the library."""
        with self._lock:
            self.check_deletable(name)
            with tempfile.TemporaryDirectory(dir=self._data_path, prefix=_DELETE_PREFIX) as path:
                self.find_directory(name).rename(Path(path, "policy"))
