"""Projection and back-projection with the pinhole camera model.

Pixel coordinates are (column, row), with pixel centres at integers. Depth is measured in metres
along the camera's z axis. Numba kernels take `intrinsics` in the form of `pack_intrinsics`.
"""

import numba
import numpy as np

from policy_runtime.devices import CameraFrame, Intrinsics
from policy_runtime.utils.jit import jit_kernel

_MIN_PROJECTION_DEPTH_M = 1e-3
_inline_kernel = numba.njit(inline="always")
"""For per-pixel functions, in which a call with array arguments costs more than the arithmetic."""


def pack_intrinsics(intrinsics: Intrinsics) -> np.ndarray:
    """Return (fx, fy, cx, cy) as float64. Any other type would recompile a kernel mid-trial."""
    return np.array([intrinsics.fx, intrinsics.fy, intrinsics.cx, intrinsics.cy], np.float64)


def transform_points(a_from_b: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Return `points` (n, 3) or (3,), given in frame b, as (n, 3) in frame a."""
    pose = a_from_b.astype(np.float32)
    # With the long axis last, NumPy adds the translation several times faster.
    return (pose[:3, :3] @ np.atleast_2d(points).T + pose[:3, 3:]).T


def project_points(frame: CameraFrame, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the pixel coordinates (n, 2) and depths (n,) of `points` in the base frame.

    The coordinates may lie outside the image.
    """
    intrinsics = frame.intrinsics
    x, y, depths = transform_points(np.linalg.inv(frame.base_from_camera), points).T
    z = np.maximum(depths, _MIN_PROJECTION_DEPTH_M)
    columns, rows = x / z * intrinsics.fx + intrinsics.cx, y / z * intrinsics.fy + intrinsics.cy
    return np.stack([columns, rows], 1), depths


def back_project_image(
    depth: np.ndarray,
    intrinsics: Intrinsics,
    base_from_camera: np.ndarray,
    left: int = 0,
    top: int = 0,
    stride: int = 1,
) -> np.ndarray:
    """Return every pixel's position in the base frame: (height, width, 3) float32, or NaN.

    `depth` is the whole depth image, or its slice `[top::stride, left::stride]` cut to any size.
    """
    return _back_project_image(
        np.require(depth, np.float32, ["C", "W"]),
        pack_intrinsics(intrinsics),
        base_from_camera.astype(np.float64, "C"),
        left,
        top,
        stride,
    )


@_inline_kernel
def compute_ray(column: float, row: float, intrinsics: np.ndarray) -> tuple[float, float]:
    """Return the x and y, in the camera frame, of a pixel's ray at z = 1."""
    return (column - intrinsics[2]) / intrinsics[0], (row - intrinsics[3]) / intrinsics[1]


@_inline_kernel
def back_project_ray(
    x: float, y: float, depth: float, base_from_camera: np.ndarray, axis: int
) -> float:
    """Return one base-frame coordinate of the point at `depth` on a ray from `compute_ray`."""
    pose = base_from_camera
    return (pose[axis, 0] * x + pose[axis, 1] * y + pose[axis, 2]) * depth + pose[axis, 3]


@jit_kernel
def back_project_pixels(
    samples: np.ndarray, intrinsics: np.ndarray, base_from_camera: np.ndarray
) -> np.ndarray:
    """Return the base-frame positions (n, 3) of `samples`, rows of (column, row, depth)."""
    points = np.empty_like(samples)
    for index in range(len(samples)):
        x, y = compute_ray(samples[index, 0], samples[index, 1], intrinsics)
        for axis in range(3):
            points[index, axis] = back_project_ray(x, y, samples[index, 2], base_from_camera, axis)
    return points


@jit_kernel
def _back_project_image(
    depth: np.ndarray,
    intrinsics: np.ndarray,
    base_from_camera: np.ndarray,
    left: int,
    top: int,
    stride: int,
) -> np.ndarray:
    height, width = depth.shape
    points = np.empty((height, width, 3), np.float32)
    ray_xs = np.array([compute_ray(left + j * stride, top, intrinsics)[0] for j in range(width)])
    for i in range(height):
        _, y = compute_ray(left, top + i * stride, intrinsics)
        for axis in range(3):
            for j in range(width):
                points[i, j, axis] = back_project_ray(
                    ray_xs[j], y, depth[i, j], base_from_camera, axis
                )
    return points
