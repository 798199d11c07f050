"""The command-line options for giving a mesh file as `--parts`."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar, get_args

import tyro

from policy_runtime.errors import PegboardError
from sim_trainer.learning.config import PartSelectionConfig

if TYPE_CHECKING:
    from sim_trainer.assemblies.prism import Part

UNPREFIXED = tyro.conf.arg(name="")
"""Annotation for a nested dataclass whose flags have no prefix."""
ConfigT = TypeVar("ConfigT", bound=PartSelectionConfig)


@dataclass(frozen=True)
class MeshOptions:
    units: Literal["mm", "cm", "m", "in"] | None = None
    """The length unit of a mesh given as --parts."""
    mass_g: float | None = None
    """The mass of that part. The default is that of solid plastic."""

    def resolve(self, config: ConfigT) -> tuple[ConfigT, list["Part"]]:
        """Return `config`, with a mesh's path replaced by its part name, and the selected parts."""
        from sim_trainer.assemblies.catalog import select_parts
        from sim_trainer.assemblies.custom.description import MeshFormat

        path, formats = Path(config.parts), get_args(MeshFormat)
        mesh_format: Any = path.suffix[1:].lower()
        if mesh_format not in formats:
            if path.is_file() and path.suffix:
                raise PegboardError(
                    f"Cannot read {path.suffix}. Export it as {', '.join(formats)}."
                )
            if self.units or self.mass_g:
                raise PegboardError("--units and --mass-g are for a mesh. Give one as --parts.")
            return config, select_parts(config.parts, clearance_mm=config.clearance_mm)
        part = self._read_part(path, mesh_format)
        config = config.model_copy(update={"parts": part.name})
        return config, select_parts(part.name, [part], config.clearance_mm)

    def _read_part(self, path: Path, mesh_format: Any) -> "Part":
        """Read a part that is named after the file, and check that the hand can grasp it."""
        from sim_trainer.assemblies.catalog import PART_GROUPS
        from sim_trainer.assemblies.custom.description import MAX_MESH_BYTES, CustomPart
        from sim_trainer.assemblies.custom.grasp_check import check_grasp
        from sim_trainer.assemblies.custom.mesh_io import read_prism_shape

        if not self.units:
            raise PegboardError(f"Say which --units {path} is in: mm, cm, m or in.")
        if self.mass_g is not None and not 5 <= self.mass_g <= 5000:
            raise PegboardError(f"--mass-g is {self.mass_g:g}. Give 5 to 5000.")
        try:
            with path.expanduser().open("rb") as file:
                shape = read_prism_shape(file.read(MAX_MESH_BYTES + 1), mesh_format, self.units)
        except OSError as error:
            raise PegboardError(f"Cannot read {path} ({error.strerror}).") from None
        name = " ".join(path.stem.replace(",", " ").split())[:90]
        name = f"{name} mesh".strip() if name in ("", *PART_GROUPS) else name
        part = CustomPart(**shape.model_dump(), name=name, mass_g=self.mass_g).to_part()
        check_grasp(part)
        return part
