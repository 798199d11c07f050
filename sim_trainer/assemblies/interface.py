"""The geometry that physics backends and renderers need from a part and its socket."""

from typing import NamedTuple, Protocol

import numpy as np

ROUND_SYMMETRY = 0
"""The symmetry order of a part that fits its socket at any yaw."""


class CollisionPieces(NamedTuple):
    """Convex collision shapes. Each is an array of vertices (k, 3) in its body's frame."""

    part: list[np.ndarray]
    socket: list[np.ndarray]


class MassProperties(NamedTuple):
    """A body's mass in kg, centre of mass in its own frame, and moments of inertia in kg·m²."""

    mass: float
    centre_of_mass: tuple[float, float, float]
    inertia: tuple[float, float, float]


class Assembly(Protocol):
    """A part (the plug) and the socket that it is inserted into.

    The part's frame has its origin on the tip, which enters first. The socket's frame has its
    origin at the centre of the rim. In both, z points against the direction of insertion.
    """

    @property
    def symmetry(self) -> int:
        """The number of yaw angles at which the part fits, or `ROUND_SYMMETRY`."""

    @property
    def socket_from_seated_part(self) -> np.ndarray:
        """The pose (4, 4) of the fully inserted part."""

    @property
    def grasp_point(self) -> tuple[float, float, float]:
        """The position of the EE as the hand closes, in the part's frame."""

    @property
    def part_mass_properties(self) -> MassProperties: ...

    def build_part_mesh(self) -> np.ndarray:
        """Return triangles (k, 3, 3) in the part's frame, anticlockwise seen from outside."""

    def build_socket_mesh(self) -> np.ndarray:
        """Return triangles (k, 3, 3) in the socket's frame, anticlockwise seen from outside."""

    def compute_collision_pieces(self) -> CollisionPieces: ...
