"""The backend-independent description of one scene."""

from dataclasses import dataclass
from functools import cached_property

from sim_trainer.assemblies.interface import Assembly
from sim_trainer.assemblies.prism import PLATE_MARGIN, Part, PrismAssembly


@dataclass(frozen=True, eq=False)
class SceneSpec:
    """The geometry and materials that stay constant between a scene's episodes.

    Specs compare by identity: backends and renderers build one model per distinct object.
    """

    part: Part
    socket_depth: float
    margins: tuple[float, ...] = (PLATE_MARGIN,) * 4
    """The socket plate's margins at min x, min y, max x and max y."""
    socket_friction: float = 0.3
    finger_friction: float = 1.2
    finger_stiffness: float = 1.0
    """The scale factor on the stiffness of the finger joints' springs."""
    blocked_fraction: float = 0.0
    """The fraction of the hole's depth that is obstructed, to simulate a jam."""

    @cached_property
    def assembly(self) -> Assembly:
        return PrismAssembly(self.part, self.socket_depth, self.margins, self.blocked_fraction)
