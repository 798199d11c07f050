"""A part's masked depth as a fixed-size image, for a policy that takes no point clouds."""

import numpy as np

from policy_runtime.utils.jit import jit_kernel

PATCH_SIZE = 32
"""Cells along each side of a patch."""
PATCH_CELL_SIZE_M = 0.0035
"""Side of a cell, at the depth of the part's centre."""
PATCH_DEPTH_STEP_M = 0.0005
"""Quantisation step of a patch's depth channel."""


@jit_kernel
def compute_depth_patch(
    depth: np.ndarray,
    mask: np.ndarray,
    intrinsics: np.ndarray,
    base_from_camera: np.ndarray,
    centre: np.ndarray,
) -> np.ndarray:
    """Return an int8 patch (2, PATCH_SIZE, PATCH_SIZE) around `centre`, a base-frame position.

    Channel 0 is the fraction of each cell that the mask covers, from 0 to 64. Channel 1 is the
    cell's mean depth behind `centre`, in PATCH_DEPTH_STEP_M. Both are zero if `centre` is NaN.
    """
    patch = np.zeros((2, PATCH_SIZE, PATCH_SIZE), np.int8)
    if np.isnan(centre[0]):
        return patch
    x = y = z = 0.0
    for axis in range(3):
        offset = centre[axis] - base_from_camera[axis, 3]
        x += base_from_camera[axis, 0] * offset
        y += base_from_camera[axis, 1] * offset
        z += base_from_camera[axis, 2] * offset
    cell_width_px = PATCH_CELL_SIZE_M * intrinsics[0] / z
    cell_height_px = PATCH_CELL_SIZE_M * intrinsics[1] / z
    patch_left = x / z * intrinsics[0] + intrinsics[2] - cell_width_px * PATCH_SIZE / 2
    patch_top = y / z * intrinsics[1] + intrinsics[3] - cell_height_px * PATCH_SIZE / 2
    for i in range(PATCH_SIZE):
        for j in range(PATCH_SIZE):
            left = round(patch_left + j * cell_width_px)
            right = round(patch_left + (j + 1) * cell_width_px)
            top = round(patch_top + i * cell_height_px)
            bottom = round(patch_top + (i + 1) * cell_height_px)
            pixel_count, depth_sum = 0, 0.0
            for row in range(max(top, 0), min(bottom, depth.shape[0])):
                for column in range(max(left, 0), min(right, depth.shape[1])):
                    relative_depth = (depth[row, column] - z) / PATCH_DEPTH_STEP_M
                    if mask[row, column] and abs(relative_depth) < 127:
                        pixel_count, depth_sum = pixel_count + 1, depth_sum + relative_depth
            if pixel_count:
                patch[0, i, j] = 64 * pixel_count // ((right - left) * (bottom - top))
                patch[1, i, j] = round(depth_sum / pixel_count)
    return patch
