"""Adds the commit to each distribution, and the built page to a wheel."""

import runpy
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BuildHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # An editable install reads its commit from git, and `make install` builds its page.
        if version == "editable":
            return
        self._include_commit(build_data)
        if self.target_name == "wheel":
            self._build_page()

    def _include_commit(self, build_data: dict[str, Any]) -> None:
        module = runpy.run_path(str(Path(self.root, "policy_runtime", "version.py")))
        # Outside the checkout, where the file would override later commits. It is deleted at exit.
        self._temporary_directory = tempfile.TemporaryDirectory()
        path = Path(self._temporary_directory.name, "commit.txt")
        path.write_text(module["read_commit"](Path(self.root)))
        build_data["force_include"][str(path)] = module["COMMIT_PATH"]

    def _build_page(self) -> None:
        if not shutil.which("npm"):
            raise RuntimeError("Building Pegboard's page needs Node 20+. A built wheel does not.")
        frontend = Path(self.root, "frontend")
        if not (frontend / "node_modules").is_dir():
            subprocess.run(["npm", "ci", "--no-audit", "--no-fund"], cwd=frontend, check=True)
        subprocess.run(["npm", "run", "build"], cwd=frontend, check=True)
