"""Corruption of ground-truth masks with a tracker's typical errors, and partial occlusion."""

import numpy as np

from policy_runtime.utils.jit import jit_kernel

OCCLUDED_FRAME_FRACTION = 0.1


@jit_kernel
def corrupt_mask(
    is_target_triangle: np.ndarray,
    triangle_indices: np.ndarray,
    growth: int,
    lag: tuple[int, int],
    flip_probability: float,
    max_occlusion: float,
    samples: np.ndarray,
) -> np.ndarray:
    """Return the corrupted mask of the target's triangles.

    Args:
        is_target_triangle: One flag per triangle, then one for the background.
        triangle_indices: The triangle at each pixel of the window.
        growth: 1 dilates the mask by a pixel, -1 erodes it, and 0 does neither.
        lag: How far the mask trails the target, in pixels to the right and down.
        flip_probability: The fraction of pixels to invert.
        max_occlusion: The largest fraction of the window that is erased, in
            `OCCLUDED_FRAME_FRACTION` of the frames.
        samples: Five uniform samples in [0, 1).
    """
    height, width = triangle_indices.shape
    shifted = np.zeros((height, width), np.bool_)
    for row in range(max(-lag[1], 0), min(height - lag[1], height)):
        for column in range(max(-lag[0], 0), min(width - lag[0], width)):
            triangle = triangle_indices[row + lag[1], column + lag[0]]
            shifted[row, column] = is_target_triangle[triangle]
    mask = shifted.copy()
    if growth:
        for row in range(1, height - 1):
            above, current, below = shifted[row - 1], shifted[row], shifted[row + 1]
            for column in range(1, width - 1):
                count = above[column] + below[column] + current[column - 1] + current[column + 1]
                mask[row, column] = count + current[column] > (0 if growth > 0 else 4)
    # A linear congruential generator, since the pixels to flip are too many to sample beforehand.
    state = int(samples[4] * 2**31)
    for _ in range(int(flip_probability * mask.size)):
        state = (1103515245 * state + 12345) % 2**31
        row, column = divmod((state >> 8) % mask.size, width)
        mask[row, column] = not mask[row, column]
    if samples[0] < OCCLUDED_FRAME_FRACTION:
        top, left = int(samples[1] * height), int(samples[2] * width)
        scale = np.sqrt(max_occlusion * samples[3])
        mask[top : top + int(scale * height), left : left + int(scale * width)] = False
    return mask


@jit_kernel
def occlude_depth(depth: np.ndarray, mask: np.ndarray, fraction: float, heading: float) -> None:
    """Set `depth` to NaN in the half-plane that covers `fraction` of `mask`.

    `heading` is the direction from the occluded to the visible side, in radians in the image.
    """
    height, width = mask.shape
    dx, dy, offset = np.cos(heading), np.sin(heading), height + width
    histogram = np.zeros(2 * offset, np.int64)
    for row in range(height):
        for column in range(width):
            histogram[int(offset + dx * column + dy * row)] += mask[row, column]
    edge = np.searchsorted(histogram.cumsum(), fraction * histogram.sum())
    for row in range(height):
        for column in range(width):
            if offset + dx * column + dy * row < edge + 0.5:
                depth[row, column] = np.nan
