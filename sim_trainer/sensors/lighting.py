"""Gouraud shading and shadow mapping for the simulated camera, with one lamp and a fill light.

All `intrinsics` here are arrays of (fx, fy, cx, cy).
"""

import cv2
import numpy as np

from policy_runtime.geometry.pinhole import pack_intrinsics
from policy_runtime.geometry.poses import make_look_at_pose
from policy_runtime.utils.jit import jit_kernel
from sim_trainer.sensors.depth import INTRINSICS
from sim_trainer.sensors.meshes import RenderMesh
from sim_trainer.sensors.raster import WALL_X, project_triangles, rasterize_triangles

_BASE_FROM_LAMP = make_look_at_pose(np.array([1.3, -0.8, 1.5]), np.array([0.42, 0.08, 0.03]))
_SHADOW_MAP_SIZE = 400
_LAMP_INTRINSICS = np.array([1000.0, 1000.0, _SHADOW_MAP_SIZE / 2, _SHADOW_MAP_SIZE / 2])
_SHADOW_BIAS = 0.006
"""In metres. It keeps a surface from shadowing itself."""
_IMAGE_SIZE = INTRINSICS.width, INTRINSICS.height


class Lighting:
    """Shades the images of a fixed camera. The empty table and the wall are shaded once."""

    def __init__(self, base_from_camera: np.ndarray) -> None:
        self._base_from_camera = base_from_camera
        self._intrinsics = intrinsics = pack_intrinsics(INTRINSICS)
        inverse_depth, _ = rasterize_triangles(
            np.empty((0, 3, 3)), intrinsics, base_from_camera, (0, 0, *_IMAGE_SIZE)
        )
        rows, columns = np.indices(inverse_depth.shape)
        pixels = np.dstack([columns, rows, np.ones_like(rows)])
        points = pixels @ np.linalg.inv(_to_camera_matrix(intrinsics)).T / inverse_depth[..., None]
        table_xy = points @ base_from_camera[:2, :3].T + base_from_camera[:2, 3]
        # The table is an optical breadboard, with holes on a 50 mm grid.
        hole_distance_squared = np.square(table_xy * 20 - np.rint(table_xy * 20)).sum(axis=2)
        falloff = np.minimum(1.12 - 0.22 / inverse_depth, 1)
        table_intensity = np.minimum(0.72 + 60 * hole_distance_squared, 1) * falloff
        is_table = table_xy[..., 0] > WALL_X + 1e-4
        self._background_intensity = np.where(is_table, table_intensity, 0.5).astype(np.float32)
        self._shadow_gain = (0.32 * table_intensity * is_table / 255).astype(np.float32)
        self._lamp_from_image = _compute_table_homography(
            _BASE_FROM_LAMP, _LAMP_INTRINSICS
        ) @ np.linalg.inv(_compute_table_homography(base_from_camera, intrinsics))

    def shade_image(
        self,
        mesh: RenderMesh,
        base_from_body: np.ndarray,
        projected: np.ndarray,
        inverse_depth: np.ndarray,
        triangle_indices: np.ndarray,
        colours: np.ndarray,
    ) -> np.ndarray:
        """Return RGB (height, width, 3) uint8, from the camera's projection and rasterization.

        `colours` has one RGB row per triangle of `mesh`, then one for the table.
        """
        lamp_from_base = np.linalg.inv(_BASE_FROM_LAMP)
        lamp_projected = project_triangles(
            mesh.vertices, mesh.bodies, lamp_from_base @ base_from_body, _LAMP_INTRINSICS
        )
        window = 0, 0, _SHADOW_MAP_SIZE, _SHADOW_MAP_SIZE
        shadow_map, shadow_casters = rasterize_triangles(
            lamp_projected, _LAMP_INTRINSICS, _BASE_FROM_LAMP, window
        )
        table_shadow = cv2.warpPerspective(
            (shadow_casters >= 0).view(np.uint8) * np.uint8(255),
            self._lamp_from_image,
            _IMAGE_SIZE,
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        )
        intensity = cv2.subtract(
            self._background_intensity,
            cv2.multiply(self._shadow_gain, table_shadow, dtype=cv2.CV_32F),
        )
        fill_light = np.array([0, 0, 0.12]) - 0.14 * self._base_from_camera[:3, 2]
        lamp_light = -0.42 * _BASE_FROM_LAMP[:3, 2]
        light_vectors = np.array([fill_light, lamp_light]) @ base_from_body[:, :3, :3]
        planes = _fit_intensity_planes(projected, mesh.normals, light_vectors, mesh.bodies)
        lamp_from_camera = lamp_from_base @ self._base_from_camera
        _shade_triangles(
            intensity,
            inverse_depth,
            triangle_indices,
            planes,
            self._intrinsics,
            lamp_from_camera,
            shadow_map,
        )
        return _apply_colours(intensity, triangle_indices, colours)


def _to_camera_matrix(intrinsics: np.ndarray) -> np.ndarray:
    fx, fy, cx, cy = intrinsics
    return np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])


def _compute_table_homography(base_from_camera: np.ndarray, intrinsics: np.ndarray) -> np.ndarray:
    """Return the matrix that maps the table's (x, y, 1) to a camera's pixels."""
    return _to_camera_matrix(intrinsics) @ np.linalg.inv(base_from_camera)[:3, [0, 1, 3]]


@jit_kernel
def _fit_intensity_planes(
    projected: np.ndarray, normals: np.ndarray, light_vectors: np.ndarray, bodies: np.ndarray
) -> np.ndarray:
    """Return (triangles, 2, 3): the fill and lamp intensity as linear forms in (column, row, 1).

    `light_vectors` (bodies, 2, 3) points toward each light in body axes, scaled by its strength.
    """
    planes, values = np.zeros((len(projected), 2, 3)), np.empty(3)
    for i in range(len(projected)):
        ax, ay = projected[i, 0, 0], projected[i, 0, 1]
        bx, by = projected[i, 1, 0] - ax, projected[i, 1, 1] - ay
        cx, cy = projected[i, 2, 0] - ax, projected[i, 2, 1] - ay
        area = bx * cy - cx * by
        # Only front-facing triangles have a negative area.
        for light in range(2 if area < 0 else 0):
            for vertex in range(3):
                diffuse = 0.0
                for axis in range(3):
                    diffuse += normals[i, vertex, axis] * light_vectors[bodies[i], light, axis]
                values[vertex] = max(diffuse, 0.0) if light else 0.5 + diffuse
            per_column = ((values[1] - values[0]) * cy - (values[2] - values[0]) * by) / area
            per_row = ((values[2] - values[0]) * bx - (values[1] - values[0]) * cx) / area
            planes[i, light] = per_column, per_row, values[0] - per_column * ax - per_row * ay
    return planes


@jit_kernel
def _shade_triangles(
    intensity: np.ndarray,
    inverse_depth: np.ndarray,
    triangle_indices: np.ndarray,
    planes: np.ndarray,
    intrinsics: np.ndarray,
    lamp_from_camera: np.ndarray,
    shadow_map: np.ndarray,
) -> None:
    """Overwrite `intensity` at every pixel that shows a triangle."""
    pose = lamp_from_camera
    for row in range(inverse_depth.shape[0]):
        ray_y = (row - intrinsics[3]) / intrinsics[1]
        for column in range(inverse_depth.shape[1]):
            i = triangle_indices[row, column]
            if i < 0:
                continue
            total = planes[i, 0, 0] * column + planes[i, 0, 1] * row + planes[i, 0, 2]
            direct = planes[i, 1, 0] * column + planes[i, 1, 1] * row + planes[i, 1, 2]
            if direct > 0:
                z = 1 / inverse_depth[row, column]
                x, y = (column - intrinsics[2]) / intrinsics[0] * z, ray_y * z
                x, y, z = (
                    pose[0, 0] * x + pose[0, 1] * y + pose[0, 2] * z + pose[0, 3],
                    pose[1, 0] * x + pose[1, 1] * y + pose[1, 2] * z + pose[1, 3],
                    pose[2, 0] * x + pose[2, 1] * y + pose[2, 2] * z + pose[2, 3],
                )
                total += direct * _sample_visibility(
                    shadow_map, x / z, y / z, 1 / (z - _SHADOW_BIAS)
                )
            intensity[row, column] = total


@jit_kernel
def _sample_visibility(shadow_map: np.ndarray, x: float, y: float, inverse_depth: float) -> float:
    """Return the bilinearly filtered shadow test, 0 to 1, at normalised lamp coordinates."""
    x = x * _LAMP_INTRINSICS[0] + _LAMP_INTRINSICS[2]
    y = y * _LAMP_INTRINSICS[1] + _LAMP_INTRINSICS[3]
    if not (0 <= x < _SHADOW_MAP_SIZE - 1 and 0 <= y < _SHADOW_MAP_SIZE - 1):
        return 1.0
    column, row = int(x), int(y)
    x, y = x - column, y - row
    top = (shadow_map[row, column] < inverse_depth) * (1 - x)
    top += (shadow_map[row, column + 1] < inverse_depth) * x
    bottom = (shadow_map[row + 1, column] < inverse_depth) * (1 - x)
    bottom += (shadow_map[row + 1, column + 1] < inverse_depth) * x
    return top * (1 - y) + bottom * y


@jit_kernel
def _apply_colours(
    intensity: np.ndarray, triangle_indices: np.ndarray, colours: np.ndarray
) -> np.ndarray:
    rgb = np.empty((*triangle_indices.shape, 3), np.uint8)
    # The camera adds up to 4 levels of noise, which must not overflow.
    max_level = np.float32(250)
    for row in range(triangle_indices.shape[0]):
        for column in range(triangle_indices.shape[1]):
            index, gain = triangle_indices[row, column], max(intensity[row, column], np.float32(0))
            for channel in range(3):
                rgb[row, column, channel] = min(colours[index, channel] * gain, max_level)
    return rgb
