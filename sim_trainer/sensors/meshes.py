"""The triangle meshes that the camera renders."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache

import numpy as np
import shapely
from shapely import Polygon

from sim_trainer.assemblies.triangulation import triangulate_prism, triangulate_strip
from sim_trainer.physics import hand
from sim_trainer.physics.interface import PhysicsBackend
from sim_trainer.physics.scene import SceneSpec


class Surface(IntEnum):
    """The segmentation label of a triangle, which also selects its colour."""

    TABLE = 0
    PART = 1
    SOCKET = 2
    HAND = 3
    GEL = 4
    ARM = 5
    CLUTTER = 6


PART_BODY, SOCKET_BODY, PALM_BODY, FIRST_LINK_BODY = range(4)
SCENE_BODY_COUNT = FIRST_LINK_BODY + 6
PALM_HEIGHT = 0.08
"""From the arm's flange to the palm."""


@dataclass(frozen=True)
class RenderMesh:
    """k triangles, each attached to a rigid body."""

    vertices: np.ndarray
    """(k, 3, 3) in the body's frame, anticlockwise seen from outside."""
    normals: np.ndarray
    """(k, 3, 3): the unit normal at each vertex."""
    bodies: np.ndarray
    """(k,): each triangle's index in the array of body poses."""
    surfaces: np.ndarray
    """(k,): each triangle's `Surface`."""


def concatenate_meshes(meshes: Sequence[RenderMesh]) -> RenderMesh:
    fields = zip(*(vars(mesh).values() for mesh in meshes), strict=True)
    return RenderMesh(*(np.concatenate(arrays) for arrays in fields))


def get_body_poses(physics: PhysicsBackend) -> np.ndarray:
    """Return base_from_body (n, SCENE_BODY_COUNT, 4, 4), in `build_scene_mesh`'s body order."""
    poses = np.stack([physics.base_from_part, physics.base_from_socket, physics.base_from_ee], 1)
    return np.concatenate([poses, physics.base_from_links], axis=1)


def build_scene_mesh(scene: SceneSpec) -> RenderMesh:
    """Return the mesh of the part, the socket and the hand."""
    part = _create_flat_shaded_mesh(scene.assembly.build_part_mesh(), PART_BODY, Surface.PART)
    socket_triangles = scene.assembly.build_socket_mesh()
    socket = _create_flat_shaded_mesh(socket_triangles, SOCKET_BODY, Surface.SOCKET)
    return concatenate_meshes([part, socket, _build_hand_mesh()])


def extrude_polygon(
    polygon: Polygon, bottom_z: float, top_z: float, body: int, surface: Surface
) -> RenderMesh:
    return _create_flat_shaded_mesh(triangulate_prism(polygon, bottom_z, top_z), body, surface)


def build_capsule_mesh(
    start: Sequence[float], end: Sequence[float], radius: float, body: int, surface: Surface
) -> RenderMesh:
    """Return a cylinder from `start` to `end`, with a hemisphere on each end."""
    axis = np.subtract(end, start) / np.linalg.norm(np.subtract(end, start))
    perpendicular = np.linalg.svd(axis[None])[2][1]
    longitudes = np.linspace(0, 2 * np.pi, 13)[:, None]
    ring = np.cos(longitudes) * perpendicular + np.sin(longitudes) * np.cross(axis, perpendicular)
    latitudes = np.radians([-90, -45, 0, 0, 30, 60, 90])[:, None, None]
    normals = np.cos(latitudes) * ring + np.sin(latitudes) * axis
    points = radius * normals + np.array([start] * 3 + [end] * 4)[:, None]
    return _create_mesh(
        np.concatenate(list(map(triangulate_strip, points[:-1], points[1:]))),
        np.concatenate(list(map(triangulate_strip, normals[:-1], normals[1:]))),
        body,
        surface,
    )


@cache
def _build_hand_mesh() -> RenderMesh:
    palm = shapely.Point(0, 0).buffer(0.052, quad_segs=6)
    palm_z_range = hand.PALM_Z - PALM_HEIGHT, hand.PALM_Z + 0.02
    meshes = [extrude_polygon(palm, *palm_z_range, PALM_BODY, Surface.HAND)]
    gel_start_z = hand.DISTAL_LENGTH - hand.GEL_LENGTH
    gel_axis = (0, 0, gel_start_z), (0, 0, hand.DISTAL_LENGTH)
    link = shapely.box(-0.008, -0.01, 0.008, 0.01)
    housing = shapely.Point(0, 0).buffer(hand.TIP_RADIUS + 0.0004, quad_segs=3)
    for finger in range(3):
        proximal, distal = FIRST_LINK_BODY + finger, FIRST_LINK_BODY + 3 + finger
        meshes += [
            extrude_polygon(link, -0.006, hand.PROXIMAL_LENGTH + 0.004, proximal, Surface.HAND),
            extrude_polygon(housing, 0, gel_start_z, distal, Surface.HAND),
            build_capsule_mesh(*gel_axis, hand.TIP_RADIUS, distal, Surface.GEL),
        ]
    return concatenate_meshes(meshes)


def _create_flat_shaded_mesh(vertices: np.ndarray, body: int, surface: Surface) -> RenderMesh:
    normals = np.cross(vertices[:, 1] - vertices[:, 0], vertices[:, 2] - vertices[:, 0])
    return _create_mesh(vertices, np.repeat(normals[:, None], 3, axis=1), body, surface)


def _create_mesh(
    vertices: np.ndarray, normals: np.ndarray, body: int, surface: Surface
) -> RenderMesh:
    normals = normals / np.linalg.norm(normals, axis=2, keepdims=True)
    count = len(vertices)
    return RenderMesh(vertices, normals, np.full(count, body), np.full(count, surface, np.uint8))
