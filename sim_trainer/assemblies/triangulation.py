"""Conversion of polygons to triangle meshes and convex pieces, for rendering and collision."""

import numpy as np
import shapely
from shapely import Polygon


def polar_to_cartesian(angles: np.ndarray, radii: np.ndarray | float) -> np.ndarray:
    """Return points (k, 2) for k `angles` in radians."""
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])


def get_polygon_vertices(polygon: Polygon) -> np.ndarray:
    """Return the exterior's vertices (k, 2), anticlockwise, without repeating the first."""
    return np.array(shapely.orient_polygons(polygon).exterior.coords)[:-1]


def triangulate_polygon(polygon: Polygon) -> list[Polygon]:
    return list(shapely.constrained_delaunay_triangles(polygon).geoms)


def decompose_convex(polygon: Polygon) -> list[Polygon]:
    """Partition `polygon` into a few convex pieces, since MuJoCo collides only convex shapes.

    It triangulates, then removes every diagonal whose two pieces have a convex union.
    """
    if _is_convex(polygon):
        return [polygon]
    pieces = dict(enumerate(triangulate_polygon(polygon)))
    triangles_by_edge: dict[tuple, list[int]] = {}
    for index, triangle in pieces.items():
        ring = list(triangle.exterior.coords)
        for side in range(3):
            triangles_by_edge.setdefault(tuple(sorted(ring[side : side + 2])), []).append(index)
    piece_of_triangle = list(pieces)
    # Removing the longest diagonals first avoids thin pieces.
    for edge in sorted(triangles_by_edge, key=lambda edge: -float(np.hypot(*np.subtract(*edge)))):
        if len(triangles_by_edge[edge]) == 2:
            kept, removed = (piece_of_triangle[index] for index in triangles_by_edge[edge])
            merged = pieces[kept].union(pieces[removed])
            if _is_convex(merged):
                pieces[kept] = merged
                del pieces[removed]
                piece_of_triangle = [kept if i == removed else i for i in piece_of_triangle]
    return list(pieces.values())


def append_z(points: np.ndarray, z: float) -> np.ndarray:
    """Convert `points` (..., 2) to (..., 3)."""
    return np.concatenate([points, np.full((*points.shape[:-1], 1), z)], axis=-1)


def compute_prism_vertices(polygon: Polygon, bottom_z: float, top_z: float) -> np.ndarray:
    """Return the bottom face's vertices followed by the top face's, as (2k, 3)."""
    vertices = get_polygon_vertices(polygon)
    return np.vstack([append_z(vertices, bottom_z), append_z(vertices, top_z)])


def triangulate_prism(polygon: Polygon, bottom_z: float, top_z: float) -> np.ndarray:
    """Return the extrusion's triangles (k, 3, 3), anticlockwise seen from outside."""
    cap = np.array([get_polygon_vertices(triangle) for triangle in triangulate_polygon(polygon)])
    faces = [append_z(cap, top_z), append_z(cap[:, ::-1], bottom_z)]
    for ring in shapely.get_rings(shapely.orient_polygons(polygon)):
        points = np.array(ring.coords)
        faces.append(triangulate_strip(append_z(points, bottom_z), append_z(points, top_z)))
    return np.concatenate(faces)


def triangulate_strip(lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
    """Return the triangles (2k - 2, 3, 3) between two polylines of k points each."""
    a, b, c, d = lower[:-1], lower[1:], upper[1:], upper[:-1]
    return np.concatenate([np.stack([a, b, c], 1), np.stack([a, c, d], 1)])


def _is_convex(polygon: Polygon) -> bool:
    return bool(polygon.convex_hull.area - polygon.area < 1e-12)
