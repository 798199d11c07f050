"""A depth-buffer rasterizer, so that rendering needs no GPU, display or OpenGL.

`intrinsics` is an array of (fx, fy, cx, cy). Inverse depth is in 1/m; it is linear in the image.
"""

import numpy as np

from policy_runtime.utils.jit import jit_kernel

WALL_X = -0.3
"""The table ends at a wall behind the robot, at this x in the base frame."""
NEAR_PLANE = 0.02
"""The depth to which nearer vertices are clamped."""


@jit_kernel
def project_triangles(
    vertices: np.ndarray, bodies: np.ndarray, camera_from_body: np.ndarray, intrinsics: np.ndarray
) -> np.ndarray:
    """Return the column, row and inverse depth of each of a `RenderMesh`'s vertices (k, 3, 3)."""
    projected = np.empty_like(vertices)
    for index in range(len(vertices)):
        pose = camera_from_body[bodies[index]]
        for vertex in range(3):
            x, y, z = (
                vertices[index, vertex, 0],
                vertices[index, vertex, 1],
                vertices[index, vertex, 2],
            )
            depth = pose[2, 0] * x + pose[2, 1] * y + pose[2, 2] * z + pose[2, 3]
            inverse_depth = 1 / max(depth, NEAR_PLANE)
            for axis in range(2):
                lateral = pose[axis, 0] * x + pose[axis, 1] * y + pose[axis, 2] * z + pose[axis, 3]
                projected[index, vertex, axis] = (
                    lateral * inverse_depth * intrinsics[axis] + intrinsics[2 + axis]
                )
            projected[index, vertex, 2] = inverse_depth
    return projected


@jit_kernel
def rasterize_triangles(
    projected: np.ndarray,
    intrinsics: np.ndarray,
    base_from_camera: np.ndarray,
    window: tuple[int, int, int, int],
) -> tuple[np.ndarray, np.ndarray]:
    """Return the inverse depth and the triangle index at each pixel of `window`.

    `window` is (left, top, width, height). The index is -1 for the table and the wall.
    """
    left, top, width, height = window
    inverse_depth = np.empty((height, width), np.float32)
    triangle_indices = np.full((height, width), -1, np.int16)
    pose = base_from_camera
    for row in range(height):
        ray_y = (top + row - intrinsics[3]) / intrinsics[1]
        for column in range(width):
            ray_x = (left + column - intrinsics[2]) / intrinsics[0]
            table = -(pose[2, 0] * ray_x + pose[2, 1] * ray_y + pose[2, 2]) / pose[2, 3]
            wall = (pose[0, 0] * ray_x + pose[0, 1] * ray_y + pose[0, 2]) / (WALL_X - pose[0, 3])
            inverse_depth[row, column] = max(table, wall, 0.1)

    for index in range(len(projected)):
        triangle = projected[index]
        ax, ay, az = triangle[0, 0] - left, triangle[0, 1] - top, triangle[0, 2]
        bx, by, bz = triangle[1, 0] - left, triangle[1, 1] - top, triangle[1, 2]
        cx, cy, cz = triangle[2, 0] - left, triangle[2, 1] - top, triangle[2, 2]
        area = (bx - ax) * (cy - ay) - (cx - ax) * (by - ay)
        # Cull triangles that face away, or lie to one side of the window.
        if area > -1e-9 or max(ax, bx, cx) < 0 or min(ax, bx, cx) > width:
            continue
        per_column = ((bz - az) * (cy - ay) - (cz - az) * (by - ay)) / area
        per_row = ((cz - az) * (bx - ax) - (bz - az) * (cx - ax)) / area
        first_row = max(int(np.ceil(min(ay, by, cy))), 0)
        for row in range(first_row, min(int(np.ceil(max(ay, by, cy))), height)):
            min_x, max_x = 1e9, -1e9
            for px, py, qx, qy in ((ax, ay, bx, by), (bx, by, cx, cy), (cx, cy, ax, ay)):
                if (py <= row) != (qy <= row):
                    crossing = px + (qx - px) * (row - py) / (qy - py)
                    min_x, max_x = min(min_x, crossing), max(max_x, crossing)
            intercept = az + per_row * (row - ay) - per_column * ax
            for column in range(max(int(np.ceil(min_x)), 0), min(int(np.ceil(max_x)), width)):
                value = intercept + per_column * column
                if value > inverse_depth[row, column]:
                    inverse_depth[row, column], triangle_indices[row, column] = value, index
    return inverse_depth, triangle_indices
