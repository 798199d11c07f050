"""Connected components of candidate pixels, and a test for those that an occluder separates."""

import numba
import numpy as np

from policy_runtime.perception.tracking.depth_colour.frame_region import (
    SURFACE_TOLERANCE,
    FrameRegion,
)

MIN_COMPONENT_SIZE = 8
"""Fewest pixels with a depth in a component."""
MAX_OCCLUDED_DISTANCE_M = 0.1
"""Longest stretch of a part that may be occluded between two of its components."""


def label_components(region: FrameRegion, candidates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Split the mask `candidates` into components that are continuous in depth.

    Returns:
        An image of labels from 1 up, with 0 for no component, and the pixel counts indexed by
        label. The count of label 0 is zero.
    """
    labels = _flood_fill(candidates, region.depth, 2.5 * SURFACE_TOLERANCE * region.stride)
    sizes = np.bincount(labels.ravel())
    sizes[0] = 0
    return labels, sizes


def are_joined_behind_occluder(
    region: FrameRegion, main_mask: np.ndarray, other_mask: np.ndarray
) -> bool:
    """Return whether some short line segment from one mask to the other is occluded."""
    starts = region.sample_pixels(main_mask, 48)[:, None]
    ends = region.sample_pixels(other_mask, 12)[None]
    start_points = region.points[starts[..., 0], starts[..., 1]]
    end_points = region.points[ends[..., 0], ends[..., 1]]
    distances = np.linalg.norm(start_points - end_points, axis=-1)
    start_indices, end_indices = np.nonzero(distances < MAX_OCCLUDED_DISTANCE_M)
    return _is_any_segment_occluded(
        region.depth, main_mask | other_mask, starts[start_indices, 0], ends[0, end_indices]
    )


@numba.njit("b1(f4[:, ::1], b1[:, ::1], i8[:, :], i8[:, :])", cache=True)
def _is_any_segment_occluded(
    depth: np.ndarray, part_mask: np.ndarray, starts: np.ndarray, ends: np.ndarray
) -> bool:
    """A segment is occluded if over 80% of its pixels outside `part_mask` are nearer than it."""
    for i in range(len(starts)):
        (row0, column0), (row1, column1) = starts[i], ends[i]
        step_count = max(abs(row1 - row0), abs(column1 - column0))
        occluded_count = visible_count = 0
        for step in range(1, step_count):
            fraction = step / step_count
            row = round(row0 + fraction * (row1 - row0))
            column = round(column0 + fraction * (column1 - column0))
            if not part_mask[row, column]:
                start_depth = depth[row0, column0]
                segment_depth = start_depth + fraction * (depth[row1, column1] - start_depth)
                occluded_count += depth[row, column] < segment_depth * (1 - SURFACE_TOLERANCE)
                visible_count += depth[row, column] >= segment_depth * (1 - SURFACE_TOLERANCE)
        if occluded_count > 4 * visible_count:
            return True
    return False


@numba.njit("i8[:, ::1](b1[:, ::1], f4[:, ::1], f8)", cache=True)
def _flood_fill(candidates: np.ndarray, depth: np.ndarray, relative_tolerance: float) -> np.ndarray:
    height, width = candidates.shape
    labels = np.zeros((height, width), np.int64)
    is_unvisited = candidates & ~np.isnan(depth)
    queue = np.empty((height * width, 2), np.int32)
    neighbour_offsets = ((0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1))
    component_count = tail = 0
    for seed_row in range(height):
        for seed_column in range(width):
            if not is_unvisited[seed_row, seed_column]:
                continue
            is_unvisited[seed_row, seed_column] = False
            component_start = head = tail
            queue[tail] = seed_row, seed_column
            tail += 1
            while head < tail:
                row, column = queue[head, 0], queue[head, 1]
                head += 1
                for row_offset, column_offset in neighbour_offsets[:4]:
                    r, c = row + row_offset, column + column_offset
                    if not (0 <= r < height and 0 <= c < width and is_unvisited[r, c]):
                        continue
                    pixel_depth = depth[row, column]
                    if abs(depth[r, c] - pixel_depth) < relative_tolerance * pixel_depth:
                        is_unvisited[r, c] = False
                        queue[tail] = r, c
                        tail += 1
            if tail - component_start < MIN_COMPONENT_SIZE:
                tail = component_start
                continue
            component_count += 1
            for i in range(component_start, tail):
                labels[queue[i, 0], queue[i, 1]] = component_count

    # Pixels without depth join the nearest component afterwards, so they cannot connect two.
    head = 0
    while head < tail:
        row, column = queue[head, 0], queue[head, 1]
        head += 1
        for row_offset, column_offset in neighbour_offsets:
            r, c = row + row_offset, column + column_offset
            if 0 <= r < height and 0 <= c < width and labels[r, c] == 0 and candidates[r, c]:
                labels[r, c] = labels[row, column]
                queue[tail] = r, c
                tail += 1
    return labels
