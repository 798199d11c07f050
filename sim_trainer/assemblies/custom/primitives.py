"""Prisms built from a primitive outline and its dimensions."""

from typing import Literal

import numpy as np
from pydantic import Field

from policy_runtime.errors import PegboardError
from sim_trainer.assemblies.custom.description import Shape
from sim_trainer.assemblies.triangulation import polar_to_cartesian
from sim_trainer.randomization import BaseConfig


class Sizes(BaseConfig):
    """The dimensions of a prism with a primitive outline."""

    kind: Literal["circle", "ellipse", "rectangle", "triangle", "hexagon"]
    width_mm: float = Field(gt=0, le=1e6)
    """A circle's diameter, a triangle's base, or a hexagon's width across its flats."""
    depth_mm: float | None = Field(default=None, gt=0, le=1e6)
    """The other side or axis, or a triangle's height. Circles and hexagons have none."""
    length_mm: float = Field(default=76, gt=0, le=1e6)

    def to_shape(self) -> Shape:
        if (self.depth_mm is None) != (self.kind in ("circle", "hexagon")):
            raise PegboardError("Give a depth for every shape but a circle and a hexagon.")
        angles = np.arange(72) * np.pi / 36
        unit_outline = {
            "rectangle": np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]),
            "triangle": np.array([(-1, -1), (1, 0), (-1, 1)]),
            "hexagon": polar_to_cartesian(angles[6::12], 2 / np.sqrt(3)),
        }.get(self.kind, polar_to_cartesian(angles, 1.0))
        outline_mm = unit_outline * (self.depth_mm or self.width_mm, self.width_mm) / 2
        return Shape(outline_mm=outline_mm.round(4).tolist(), length_mm=self.length_mm)
