"""An occupancy grid of the socket's rim, in the horizontal plane of the base frame.

Each cell is looked up at the pixel whose ray meets the rim's plane there, so depth noise does not
move an edge. The grid distinguishes occluded cells from the hole; a masked cloud cannot.
"""

import numpy as np

from policy_runtime.utils.jit import jit_kernel

RIM_CELL_SIZE_M = 0.001
RIM_GRID_SIZE = 96
"""Cells along each side of the grid."""
RIM_CELL_SOLID, RIM_CELL_OPEN = 1, -1
"""Cell values. An occluded or unmeasured cell is zero."""
MIN_RIM_NORMAL_Z = 0.85
"""A point is on a horizontal face if its unit normal has a larger z component."""
RIM_HEIGHT_TOLERANCE_M = 0.002
MIN_RIM_POINTS = 5


@jit_kernel
def compute_rim_grid(
    depth: np.ndarray,
    mask: np.ndarray,
    intrinsics: np.ndarray,
    base_from_camera: np.ndarray,
    points: np.ndarray,
    centre: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Classify the cells around the socket, given its `points` and `centre` from `sample_cloud`.

    Returns:
        The int8 grid (RIM_GRID_SIZE, RIM_GRID_SIZE), indexed by x and then y, and the base-frame
        position (3,) of cell (0, 0). That position has x and y at multiples of RIM_CELL_SIZE_M,
        and is NaN if no rim is visible.
    """
    grid, origin = np.zeros((RIM_GRID_SIZE, RIM_GRID_SIZE), np.int8), np.full(3, np.nan)
    rim_heights = points[:, 2][points[:, 5] > MIN_RIM_NORMAL_Z]
    if len(rim_heights) < MIN_RIM_POINTS:
        return grid, origin
    origin[:2] = (np.rint(centre[:2] / RIM_CELL_SIZE_M) - RIM_GRID_SIZE // 2) * RIM_CELL_SIZE_M
    origin[2] = np.median(rim_heights)
    # The base's axes in the camera frame, and the camera's position relative to the grid.
    x_axis, y_axis = base_from_camera[0, :3], base_from_camera[1, :3]
    z_axis = base_from_camera[2, :3]
    camera = base_from_camera[:3, 3] - origin
    for i in range(RIM_GRID_SIZE):
        first_cell = (
            x_axis * (i * RIM_CELL_SIZE_M - camera[0]) - y_axis * camera[1] - z_axis * camera[2]
        )
        for j in range(RIM_GRID_SIZE):
            x = first_cell[0] + y_axis[0] * j * RIM_CELL_SIZE_M
            y = first_cell[1] + y_axis[1] * j * RIM_CELL_SIZE_M
            z = first_cell[2] + y_axis[2] * j * RIM_CELL_SIZE_M
            column = x / z * intrinsics[0] + intrinsics[2] + 0.5
            row = y / z * intrinsics[1] + intrinsics[3] + 0.5
            if 0 <= row < depth.shape[0] and 0 <= column < depth.shape[1]:
                height_above_rim = camera[2] * (1 - depth[int(row), int(column)] / z)
                if height_above_rim < -RIM_HEIGHT_TOLERANCE_M:
                    grid[i, j] = RIM_CELL_OPEN
                elif height_above_rim < RIM_HEIGHT_TOLERANCE_M and mask[int(row), int(column)]:
                    grid[i, j] = RIM_CELL_SOLID
    return grid, origin
