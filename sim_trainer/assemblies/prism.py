"""Prismatic parts: one outline extruded along z, inserted into a plate with a matching hole."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely
from shapely import Polygon, affinity

from policy_runtime.errors import PegboardError
from sim_trainer.assemblies.interface import CollisionPieces, MassProperties
from sim_trainer.assemblies.triangulation import (
    compute_prism_vertices,
    decompose_convex,
    triangulate_prism,
)
from sim_trainer.constants import MM

PLASTIC_DENSITY = 1000.0
"""In kg/m³."""
PLATE_MARGIN = 18 * MM
"""The default distance from the outline's bounding box to the edge of the socket plate."""
_GRASP_DISTANCE_FROM_TOP = 0.018


@dataclass(frozen=True)
class Part:
    """A prism. Its origin is on its bottom face, at the centre of the outline's bounding box."""

    name: str
    outline: Polygon
    """The cross-section in the part's x and y, in metres."""
    clearance: float
    """The gap between part and socket on each side, in metres."""
    symmetry: int
    """The number of yaw angles about the origin at which the part fits, or `ROUND_SYMMETRY`."""
    mass: float
    length: float = 76 * MM

    @property
    def hole_outline(self) -> Polygon:
        return self.outline.buffer(self.clearance, join_style="mitre")

    @property
    def inertia(self) -> tuple[float, float, float]:
        """The moments of inertia about the centre of mass, approximated by the bounding box's."""
        min_x, min_y, max_x, max_y = self.outline.bounds
        sides = max_x - min_x, max_y - min_y, self.length
        x2, y2, z2 = (self.mass * side**2 / 12 for side in sides)
        return y2 + z2, x2 + z2, x2 + y2

    def compute_socket_plate(self, margins: tuple[float, ...] = (PLATE_MARGIN,) * 4) -> Polygon:
        """Return the socket's cross-section. `margins` are at min x, min y, max x and max y."""
        bounds = np.array(self.outline.bounds) + np.array(margins) * (-1, -1, 1, 1)
        return shapely.box(*bounds).difference(self.hole_outline)

    def with_clearance(self, clearance: float) -> "Part":
        if not -MM <= clearance <= 3 * MM:
            raise PegboardError(
                f"A clearance of {clearance / MM:g} mm is out of range. Give -1 to 3."
            )
        return replace(self, clearance=clearance)

    def with_scale(self, factor: float) -> "Part":
        """Return a copy with the outline scaled by `factor`. Length and mass are unchanged."""
        return replace(self, outline=affinity.scale(self.outline, factor, factor, origin=(0, 0)))


def create_prism_part(
    name: str,
    vertices_mm: np.ndarray,
    clearance_mm: float,
    symmetry: int,
    mass: float | None = None,
) -> Part:
    """Centre the outline `vertices_mm` (k, 2). `mass` in kg defaults to that of solid plastic."""
    centre = (vertices_mm.min(0) + vertices_mm.max(0)) / 2
    outline = shapely.orient_polygons(Polygon((vertices_mm - centre) * MM))
    mass = mass or PLASTIC_DENSITY * outline.area * Part.length
    return Part(name, outline, clearance_mm * MM, symmetry, mass)


@dataclass(frozen=True)
class PrismAssembly:
    """The `Assembly` of a prism and a plate with a through hole, whose floor is the table."""

    part: Part
    socket_depth: float
    margins: tuple[float, ...] = (PLATE_MARGIN,) * 4
    blocked_fraction: float = 0.0
    """The fraction of the hole's depth that an invisible obstruction fills."""

    @property
    def symmetry(self) -> int:
        return self.part.symmetry

    @property
    def socket_from_seated_part(self) -> np.ndarray:
        pose = np.eye(4)
        pose[2, 3] = -self.socket_depth
        return pose

    @property
    def grasp_point(self) -> tuple[float, float, float]:
        centroid = self.part.outline.centroid
        return centroid.x, centroid.y, self.part.length - _GRASP_DISTANCE_FROM_TOP

    @property
    def part_mass_properties(self) -> MassProperties:
        part, centroid = self.part, self.part.outline.centroid
        return MassProperties(part.mass, (centroid.x, centroid.y, part.length / 2), part.inertia)

    def build_part_mesh(self) -> np.ndarray:
        return triangulate_prism(self.part.outline, 0, self.part.length)

    def build_socket_mesh(self) -> np.ndarray:
        return triangulate_prism(self._plate, -self.socket_depth, 0)

    def compute_collision_pieces(self) -> CollisionPieces:
        socket = _decompose_prism(self._plate, -self.socket_depth, 0)
        if self.blocked_fraction:
            top_z = (self.blocked_fraction - 1) * self.socket_depth
            socket += _decompose_prism(self.part.hole_outline, -self.socket_depth, top_z)
        return CollisionPieces(_decompose_prism(self.part.outline, 0, self.part.length), socket)

    @cached_property
    def _plate(self) -> Polygon:
        return self.part.compute_socket_plate(self.margins)


def _decompose_prism(polygon: Polygon, bottom_z: float, top_z: float) -> list[np.ndarray]:
    return [compute_prism_vertices(piece, bottom_z, top_z) for piece in decompose_convex(polygon)]
