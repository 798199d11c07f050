"""A custom part as it is stored and sent over the API, in millimetres and grams."""

import hashlib
import struct
from dataclasses import replace
from itertools import chain
from typing import Annotated, Literal

import numpy as np
import shapely
from pydantic import Field
from shapely import Polygon, affinity

from policy_runtime.errors import PegboardError
from sim_trainer.assemblies.interface import ROUND_SYMMETRY
from sim_trainer.assemblies.prism import PLASTIC_DENSITY, Part, create_prism_part
from sim_trainer.constants import MM
from sim_trainer.randomization import BaseConfig

Units = Literal["mm", "cm", "m", "in"]
MILLIMETRES_PER_UNIT: dict[Units, float] = {"mm": 1, "cm": 10, "m": 1000, "in": 25.4}
MeshFormat = Literal["stl", "obj", "ply", "3mf"]
MAX_VERTEX_COUNT = 300
MAX_MESH_BYTES = 60_000_000
MIN_LENGTH_MM, MAX_LENGTH_MM = 55, 100
"""The hand covers 35 mm of a part's length, and the socket up to 20 mm."""
MIN_WIDTH_MM, MAX_WIDTH_MM = 18, 66
DEFAULT_CLEARANCE_MM = 0.5
_SYMMETRY_TOLERANCE_MM = 0.1
_ROUNDNESS_TOLERANCE_MM = 3 * _SYMMETRY_TOLERANCE_MM
_MAX_SYMMETRY_ORDER = 36
Coordinate = Annotated[float, Field(ge=-1e6, le=1e6)]


class Shape(BaseConfig):
    """A prism: a polygonal outline, extruded to a length."""

    outline_mm: list[tuple[Coordinate, Coordinate]] = Field(
        min_length=3, max_length=MAX_VERTEX_COUNT
    )
    length_mm: float = Field(gt=0, le=1e6)

    @property
    def polygon(self) -> Polygon:
        return Polygon(self.outline_mm)

    @property
    def width_mm(self) -> tuple[float, float]:
        """The outline's extent in x and in y."""
        x, y = np.ptp(self.outline_mm, axis=0)
        return float(x), float(y)

    @property
    def plastic_mass_g(self) -> float:
        return self.polygon.area * self.length_mm * PLASTIC_DENSITY * 1e-6

    @property
    def symmetry(self) -> int:
        """The order of rotational symmetry about the centroid, or `ROUND_SYMMETRY`."""
        centroid = self.polygon.centroid.coords[0]
        return _compute_symmetry_order(self.polygon, centroid, _ROUNDNESS_TOLERANCE_MM)

    def validate_geometry(self) -> None:
        """Raise PegboardError if the outline self-intersects or the hand cannot hold this size."""
        if not self.polygon.is_valid or self.polygon.area == 0:
            raise PegboardError("The outline crosses itself. Give its corners in order.")
        (min_width, max_width), length = sorted(self.width_mm), round(self.length_mm, 2)
        if not MIN_WIDTH_MM <= min_width <= max_width <= MAX_WIDTH_MM:
            limit = f"{MIN_WIDTH_MM} to {MAX_WIDTH_MM} mm across"
        elif not MIN_LENGTH_MM <= length <= MAX_LENGTH_MM:
            limit = f"{MIN_LENGTH_MM} to {MAX_LENGTH_MM} mm long"
        else:
            return
        raise PegboardError(
            f"The part measures {min_width:.3g} × {max_width:.3g} mm, and is {length:.3g} mm long. "
            f"The hand holds parts {limit}. If that is not its size, check the units."
        )


class CustomPart(Shape):
    """A prism with the name, clearance and mass that a user gave it."""

    name: str = Field(min_length=1, max_length=100)
    clearance_mm: float = Field(default=DEFAULT_CLEARANCE_MM, ge=0.05, le=3)
    """The gap between part and socket on each side."""
    mass_g: float | None = Field(default=None, ge=5, le=5000)
    """By default, the mass of the shape in solid plastic."""

    @property
    def digest(self) -> str:
        """SHA-256 of the outline, length, clearance and mass, without the name.

        Trials and campaigns store it, so its definition must not change.
        """
        values = [*chain(*self.outline_mm), self.length_mm, self.clearance_mm, self.mass_g or 0]
        return hashlib.sha256(struct.pack(f"<{len(values)}d", *values)).hexdigest()

    def to_part(self) -> Part:
        """Validate the geometry, and return the simulator's `Part`, in SI units."""
        self.validate_geometry()
        mass = (self.mass_g or self.plastic_mass_g) / 1000
        part = create_prism_part(self.name, np.array(self.outline_mm), self.clearance_mm, 1, mass)
        if part.hole_outline.interiors:
            raise PegboardError(
                "A slot in the outline is narrower than twice the clearance, so a piece of the "
                "socket would stand loose. Give less clearance."
            )
        # The symmetry that matters for insertion is about the part's origin, not its centroid.
        outline_mm = affinity.scale(part.outline, 1 / MM, 1 / MM, origin=(0, 0))
        roundness_tolerance_mm = min(0.8 * self.clearance_mm, _ROUNDNESS_TOLERANCE_MM)
        symmetry = _compute_symmetry_order(outline_mm, (0, 0), roundness_tolerance_mm)
        return replace(part, symmetry=symmetry, length=self.length_mm * MM)


def _compute_symmetry_order(
    outline_mm: Polygon, centre: tuple[float, ...], roundness_tolerance_mm: float
) -> int:
    ring, point = outline_mm.exterior, shapely.Point(centre)
    if shapely.hausdorff_distance(point, ring) - point.distance(ring) <= roundness_tolerance_mm:
        return ROUND_SYMMETRY
    for order in range(_MAX_SYMMETRY_ORDER, 1, -1):
        rotated = affinity.rotate(ring, 360 / order, origin=centre)
        if shapely.hausdorff_distance(ring, rotated) < _SYMMETRY_TOLERANCE_MM:
            return order
    return 1
