"""A rectangular region of a camera frame, with each pixel's position in the base frame."""

import numba
import numpy as np

from policy_runtime.devices import CameraFrame
from policy_runtime.geometry.pinhole import back_project_image, project_points

PixelBox = tuple[int, int, int, int]
"""Left, top, right and bottom in the frame's pixels; right and bottom are exclusive."""

SURFACE_TOLERANCE = 0.01
"""Two depths that differ by less than this fraction may be on the same surface."""


def get_full_box(frame: CameraFrame) -> PixelBox:
    return 0, 0, frame.intrinsics.width, frame.intrinsics.height


def compute_bounding_box(frame: CameraFrame, pixels: np.ndarray, margin_px: float) -> PixelBox:
    """Return the box around `pixels`, rows of (x, y), clipped to the image and never empty."""
    size = np.array(get_full_box(frame)[2:])
    x, y = pixels.T
    left, top = np.clip(np.array([x.min(), y.min()]) - margin_px, 0, size - 1).astype(int)
    right, bottom = np.clip(np.array([x.max(), y.max()]) + margin_px + 1, 1, size).astype(int)
    return left, top, right, bottom


class FrameRegion:
    """Every `stride`-th pixel of `frame` inside `box`. Masks have the shape of `depth`."""

    def __init__(self, frame: CameraFrame, box: PixelBox, stride: int = 1) -> None:
        left, top, right, bottom = self.box = box
        self.frame, self.stride = frame, stride
        self.slices = np.s_[top:bottom:stride, left:right:stride]
        self.rgb = frame.rgb[self.slices].copy()
        self.depth = _remove_depth_outliers(
            frame.depth[self.slices].astype(np.float32, "C"), SURFACE_TOLERANCE * stride
        )
        """(height, width) in metres; NaN where the reading is missing or an outlier."""
        self.points = back_project_image(
            self.depth, frame.intrinsics, frame.base_from_camera, left, top, stride
        )
        """(height, width, 3) in the base frame."""

    def project_points(
        self, points: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Return which base-frame `points` are in the region, and their rows, columns, depths."""
        pixels, depths = project_points(self.frame, points)
        columns, rows = np.rint((pixels - self.box[:2]) / self.stride).astype(np.int64).T
        height, width = self.depth.shape
        is_inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
        return is_inside, rows[is_inside], columns[is_inside], depths[is_inside]

    def get_points(self, mask: np.ndarray) -> np.ndarray:
        """Return the base-frame positions (n, 3) of the masked pixels that have a depth."""
        return self.points.reshape(-1, 3).take(np.flatnonzero(mask & ~np.isnan(self.depth)), 0)

    def sample_pixels(self, mask: np.ndarray, max_count: int) -> np.ndarray:
        """Return the (row, column) of up to `max_count` evenly spaced masked pixels with depth."""
        indices = np.flatnonzero(mask & ~np.isnan(self.depth))
        stride = 1 + len(indices) // max_count
        return np.column_stack(np.unravel_index(indices[stride // 2 :: stride], mask.shape))


@numba.njit("f4[:, ::1](f4[:, ::1], f4)", cache=True)
def _remove_depth_outliers(depth: np.ndarray, relative_tolerance: float) -> np.ndarray:
    """Set to NaN each depth that fewer than three neighbours match, such as a flying pixel."""
    height, width = depth.shape
    filtered_depth = np.full_like(depth, np.nan)
    for row in range(height):
        above, below = max(row - 1, 0), min(row + 1, height - 1)
        for column in range(width):
            left, right = max(column - 1, 0), min(column + 1, width - 1)
            pixel_depth = depth[row, column]
            tolerance = relative_tolerance * pixel_depth
            match_count = 0
            for r in (above, row, below):
                for c in (left, column, right):
                    match_count += abs(depth[r, c] - pixel_depth) < tolerance
            # The count includes the pixel itself.
            if match_count >= 4:
                filtered_depth[row, column] = pixel_depth
    return filtered_depth
