"""Point clouds in the robot's base frame, from masked depth images.

Depths and positions are in metres. Kernels take packed intrinsics (`pack_intrinsics`).
"""

import cv2
import numpy as np

from policy_runtime.devices import CameraFrame, Intrinsics
from policy_runtime.geometry.pinhole import (
    back_project_pixels,
    back_project_ray,
    compute_ray,
    pack_intrinsics,
)
from policy_runtime.utils.jit import jit_kernel

POINT_FEATURE_COUNT = 9
"""Columns of a sampled point, in base axes: position, unit normal, and edge direction."""
RELATIVE_DEPTH_TOLERANCE = 0.012
"""Neighbouring pixels are on one surface if their depths differ by less than this fraction."""
PLANE_FIT_RADIUS_PX = 4
MIN_SUPPORTING_NEIGHBOURS = 3
"""A pixel is an outlier unless this many of its eight neighbours are on its surface."""


def back_project_mask(
    depth: np.ndarray,
    mask: np.ndarray,
    intrinsics: Intrinsics,
    base_from_camera: np.ndarray | None = None,
    max_point_count: int | None = None,
) -> np.ndarray:
    """Return the positions (n, 3), float32, of the masked pixels that have a valid depth.

    The positions are in the camera frame if `base_from_camera` is None. Pixels are subsampled at
    a uniform stride to meet `max_point_count`.
    """
    depth, mask, crop_intrinsics = crop_to_mask(depth, mask, intrinsics)
    pixels, _ = _find_valid_pixels(depth, mask)
    stride = max(1, -(-len(pixels) // max_point_count)) if max_point_count else 1
    rows, columns = pixels[::stride].T
    pose = np.eye(4) if base_from_camera is None else base_from_camera
    samples = np.column_stack([columns, rows, depth[rows, columns]]).astype(np.float64)
    return back_project_pixels(samples, crop_intrinsics, pose).astype(np.float32)


def compute_masked_cloud(
    frame: CameraFrame, mask: np.ndarray | None, max_point_count: int
) -> np.ndarray:
    """Return the masked points (n, 3) in the base frame, or no points if `mask` is None."""
    if mask is None:
        return np.empty((0, 3))
    return back_project_mask(
        frame.depth, mask, frame.intrinsics, frame.base_from_camera, max_point_count
    )


def crop_to_mask(
    depth: np.ndarray, mask: np.ndarray, intrinsics: Intrinsics
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the depth, the mask and the packed intrinsics of the mask's bounding box."""
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    box = np.s_[top : top + height, left : left + width]
    crop_intrinsics = pack_intrinsics(intrinsics) - (0, 0, left, top)
    return depth[box].astype(np.float32, "C"), mask[box].copy(), crop_intrinsics


@jit_kernel
def sample_cloud(
    depth: np.ndarray,
    mask: np.ndarray,
    intrinsics: np.ndarray,
    base_from_camera: np.ndarray,
    uniform_samples: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Sample one point of the masked surface for each of `uniform_samples`, which are in [0, 1).

    The first half of the points lie on the surface's edges, which constrain a part's position far
    better than its faces do. The second half lie in its interior. Each half is stratified.

    Returns:
        The points (n, POINT_FEATURE_COUNT) and the centre (3,) of the whole surface, as float32
        in the base frame. Both are NaN if no masked pixel has a valid depth.
    """
    pixels, is_edge = _find_valid_pixels(depth, mask)
    point_count, edge_point_count = len(uniform_samples), len(uniform_samples) // 2
    points = np.full((point_count, POINT_FEATURE_COUNT), np.nan, np.float32)
    if len(pixels) == 0:
        return points, points[0, :3].copy()
    for start, stop, candidates in (
        (0, edge_point_count, np.flatnonzero(is_edge)),
        (edge_point_count, point_count, np.flatnonzero(~is_edge)),
    ):
        if len(candidates) == 0:
            candidates = np.arange(len(pixels))
        for index in range(start, stop):
            quantile = (index - start + uniform_samples[index]) / (stop - start)
            pixel_index = candidates[min(int(quantile * len(candidates)), len(candidates) - 1)]
            row, column = pixels[pixel_index, 0], pixels[pixel_index, 1]
            _write_point_features(
                depth, mask, row, column, intrinsics, base_from_camera, points[index]
            )
    sample_sum = np.zeros((1, 3))
    for index in range(len(pixels)):
        row, column = pixels[index, 0], pixels[index, 1]
        sample_sum[0, 0] += column
        sample_sum[0, 1] += row
        sample_sum[0, 2] += depth[row, column]
    centre = back_project_pixels(sample_sum / len(pixels), intrinsics, base_from_camera)[0]
    return points, centre.astype(np.float32)


@jit_kernel
def _compute_depth_tolerance(depth: np.float32) -> np.float32:
    return np.float32(RELATIVE_DEPTH_TOLERANCE) * depth


@jit_kernel
def _find_valid_pixels(depth: np.ndarray, mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the (row, column) of each masked inlier, and whether it is within 2 px of an edge."""
    height, width = depth.shape
    padded = np.full((height + 4, width + 4), np.nan, np.float32)
    counts_by_row = np.zeros(height, np.int64)
    for row in range(height):
        for column in range(width):
            z = depth[row, column]
            has_depth = mask[row, column] & (z > 0) & (z < np.inf)
            padded[row + 2, column + 2] = z if has_depth else np.nan
            counts_by_row[row] += has_depth
    capacity = counts_by_row.sum()
    pixels, is_edge = np.empty((capacity, 2), np.int32), np.empty(capacity, np.bool_)
    # Neighbours on the same surface: of the eight adjacent pixels, and of four that are 2 px away.
    adjacent_counts, distant_counts = np.empty(width, np.int32), np.empty(width, np.int32)
    pixel_count = 0
    for row in range(height):
        if counts_by_row[row] == 0:
            continue
        row_depths = padded[row + 2, 2:]
        # The 3×3 block includes the pixel itself, so its count starts at -1.
        adjacent_counts[:], distant_counts[:] = -1, 0
        # Whole rows at a time, so that the compiler can use vector instructions.
        for i in range(1, 4):
            for j in range(1, 4):
                _count_matches(row_depths, padded[row + i, j:], np.float32(1), adjacent_counts)
        for i, j in ((0, 2), (4, 2), (2, 0), (2, 4)):
            _count_matches(row_depths, padded[row + i, j:], np.float32(2), distant_counts)
        for column in range(width):
            if adjacent_counts[column] >= MIN_SUPPORTING_NEIGHBOURS:
                pixels[pixel_count, 0], pixels[pixel_count, 1] = row, column
                is_edge[pixel_count] = distant_counts[column] < 4
                pixel_count += 1
    return pixels[:pixel_count], is_edge[:pixel_count]


@jit_kernel
def _count_matches(
    depths: np.ndarray, neighbour_depths: np.ndarray, distance_px: np.float32, counts: np.ndarray
) -> None:
    """Increment `counts` where the two depths agree, with a tolerance scaled by `distance_px`."""
    for column in range(len(counts)):
        difference = abs(neighbour_depths[column] - depths[column])
        counts[column] += difference < distance_px * _compute_depth_tolerance(depths[column])


@jit_kernel
def _write_point_features(
    depth: np.ndarray,
    mask: np.ndarray,
    row: int,
    column: int,
    intrinsics: np.ndarray,
    base_from_camera: np.ndarray,
    features: np.ndarray,
) -> None:
    """Fit a plane around a pixel, and write its position, normal and edge direction to `features`.

    The edge direction points off the surface. It is zero in the interior, and has about unit
    length where half of the neighbourhood is missing.
    """
    pixel_depth = depth[row, column]
    # Sums for the least-squares fit of the depth offset dz to the pixel offset (u, v).
    n = su = sv = sz = suu = suv = svv = suz = svz = 0.0
    for v in range(-PLANE_FIT_RADIUS_PX, PLANE_FIT_RADIUS_PX + 1, 2):
        for u in range(-PLANE_FIT_RADIUS_PX, PLANE_FIT_RADIUS_PX + 1, 2):
            r, c = row + v, column + u
            if 0 <= r < depth.shape[0] and 0 <= c < depth.shape[1] and mask[r, c]:
                dz = depth[r, c] - pixel_depth
                if abs(dz) < 2.5 * _compute_depth_tolerance(pixel_depth):
                    n, su, sv, sz = n + 1, su + u, sv + v, sz + dz
                    suu, suv, svv = suu + u * u, suv + u * v, svv + v * v
                    suz, svz = suz + u * dz, svz + v * dz
    mean_u, mean_v, mean_dz = su / n, sv / n, sz / n
    # Adding 2 to each variance keeps the slope finite where the neighbours are collinear.
    uu, uv, vv = suu - su * mean_u + 2, suv - su * mean_v, svv - sv * mean_v + 2
    uz, vz = suz - su * mean_dz, svz - sv * mean_dz
    determinant = uu * vv - uv * uv
    slope_u, slope_v = (uz * vv - vz * uv) / determinant, (vz * uu - uz * uv) / determinant
    z = pixel_depth + mean_dz - slope_u * mean_u - slope_v * mean_v
    ray_x, ray_y = compute_ray(column, row, intrinsics)
    normal_x, normal_y = slope_u * intrinsics[0] / z, slope_v * intrinsics[1] / z
    normal_z = -1 - ray_x * normal_x - ray_y * normal_y
    norm = np.sqrt(normal_x * normal_x + normal_y * normal_y + normal_z * normal_z)
    for axis in range(3):
        right, down = base_from_camera[axis, 0], base_from_camera[axis, 1]
        forward = base_from_camera[axis, 2]
        features[axis] = back_project_ray(ray_x, ray_y, z, base_from_camera, axis)
        features[3 + axis] = (right * normal_x + down * normal_y + forward * normal_z) / norm
        mean_offset_px = right * mean_u + down * mean_v + forward * mean_dz * intrinsics[0] / z
        features[6 + axis] = -mean_offset_px / (PLANE_FIT_RADIUS_PX / 2)
