"""`pegboard cell`: write a cell file from the commented template."""

from dataclasses import dataclass
from pathlib import Path

import tyro

from policy_runtime.errors import PegboardError


@dataclass(frozen=True)
class NewCell:
    file: tyro.conf.Positional[Path]
    """The file to create. It must not exist."""

    def run(self) -> None:
        from policy_runtime.cell.config_file import EXAMPLE_CELL_PATH

        try:
            # Only the owner may read the file, because it will contain the arm's password.
            self.file.touch(0o600, exist_ok=False)
            self.file.write_bytes(EXAMPLE_CELL_PATH.read_bytes())
        except OSError as error:
            raise PegboardError(
                f"Cannot create {self.file} ({error.strerror}). Choose another name."
            ) from None
        print(f"Fill in {self.file}, then run: pegboard doctor --cell {self.file}")
