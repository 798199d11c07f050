"""The model fitted to the annotated frame: the table's plane, the rim's height, and colours.

Heights are in metres above the table's plane.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from policy_runtime.errors import PegboardError
from policy_runtime.perception.tracking.depth_colour.colour_model import (
    compute_colour_bins,
    fit_colour_model,
    is_saturated,
)
from policy_runtime.perception.tracking.depth_colour.frame_region import (
    SURFACE_TOLERANCE,
    FrameRegion,
)

OBJECT_CLASS, SOCKET_CLASS, TABLE_CLASS, HAND_CLASS = range(4)
_MIN_HEIGHT_STD_M = 0.0008
_FINGERTIP_RADIUS_PX = 15
_MIN_TABLE_POINT_COUNT = 300
_MAX_RIM_SLOPE_M_PER_PX = 0.0002
_CALIBRATION_TOLERANCE_M = 0.025
_SAMPLING_RADIUS_M = 0.15
"""The table and the hand are sampled within this distance of the parts."""


@dataclass
class SceneModel:
    """The geometry and appearance by which pixels are classified. Both tracks share one."""

    table_plane: np.ndarray
    """(4,) plane in the base frame: a point's height is `table_plane @ (x, y, z, 1)`."""
    height_std: float
    """Standard deviation of measured heights."""
    rim_height: float
    """Height of the socket's top face."""
    colour_log_odds: np.ndarray
    """(colour bins, 4), with one column for each `*_CLASS`."""

    def compute_heights(self, points: np.ndarray) -> np.ndarray:
        """Return the heights above the table of `points` (..., 3) in the base frame."""
        return _compute_plane_distances(self.table_plane, points)

    def update_rim_height(self, region: FrameRegion, socket_mask: np.ndarray) -> None:
        """Measure the rim again. While it is occluded, the estimate follows the visible side."""
        heights = self.compute_heights(region.points)
        self.rim_height = _estimate_rim_height(
            heights, socket_mask & ~np.isnan(heights), min_height=self.rim_height
        )

    def refit_table(self, region: FrameRegion) -> None:
        """Fit the table's plane again. The calibration error changes when the camera moves."""
        is_near_table = np.abs(self.compute_heights(region.points)) < _CALIBRATION_TOLERANCE_M
        points = region.get_points(is_near_table)
        if len(points) >= _MIN_TABLE_POINT_COUNT:
            self.table_plane, self.height_std = _fit_table_plane(points)


def fit_scene_model(
    region: FrameRegion, object_mask: np.ndarray, socket_mask: np.ndarray
) -> SceneModel:
    """Fit a model to masks that may be inaccurate.

    A masked pixel is used only if its depth and the other classes' colours agree with its label.
    """
    is_unmasked = ~object_mask & ~socket_mask
    table_points = region.get_points(is_unmasked & _find_nearby_pixels(region, socket_mask))
    if len(table_points) < _MIN_TABLE_POINT_COUNT:
        raise PegboardError(
            "No table can be seen around the socket's mask. Click the socket again or drag a box "
            "around it, and keep some of the surface that it stands on in view."
        )
    table_plane, height_std = _fit_table_plane(table_points)
    heights = _compute_plane_distances(table_plane, region.points)
    tolerance = 3 * height_std
    raised_mask = socket_mask & (heights > tolerance)
    is_flush = raised_mask.sum() < 0.2 * (socket_mask & ~np.isnan(heights)).sum()
    rim_height = 0.0 if is_flush else _estimate_rim_height(heights, raised_mask, min_height=0.0)
    is_above_rim = heights > rim_height + tolerance

    object_interior = _erode_mask(object_mask & ~(heights < tolerance))
    socket_interior = _erode_mask((socket_mask if is_flush else raised_mask) & ~is_above_rim)
    object_samples, socket_samples = region.rgb[object_interior], region.rgb[socket_interior]
    table_samples = region.rgb[is_unmasked & (np.abs(heights) < tolerance)]

    # Faces of the object that its mask missed must stay out of the hand's colour model.
    object_model = fit_colour_model(object_samples)
    hand_mask = _erode_mask(is_unmasked & _find_nearby_pixels(region, object_mask) & is_above_rim)
    colours = region.rgb[hand_mask]
    may_be_object = is_saturated(colours) | _is_convex_with(region, object_interior, hand_mask)
    hand_mask[hand_mask] = ~(may_be_object & (object_model[compute_colour_bins(colours)] > 3))
    # Fingertips are a small fraction of the hand, but they border the object, so they count more.
    fingertip_samples = region.rgb[hand_mask & _dilate_mask(object_mask, _FINGERTIP_RADIUS_PX)]
    hand_model = fit_colour_model(np.concatenate([region.rgb[hand_mask], *[fingertip_samples] * 4]))
    # Fingers that the object's mask included must stay out of the object's colour model.
    is_object_colour = object_model >= hand_model
    object_samples = object_samples[is_object_colour[compute_colour_bins(object_samples)]]

    background = region.rgb[_dilate_mask(object_mask | socket_mask, 4 * _FINGERTIP_RADIUS_PX)]
    colour_models = [
        fit_colour_model(object_samples, background),
        fit_colour_model(socket_samples, background),
        fit_colour_model(table_samples),
        hand_model,
    ]
    return SceneModel(table_plane, height_std, rim_height, np.stack(colour_models, -1))


def _is_convex_with(
    region: FrameRegion, body_mask: np.ndarray, query_mask: np.ndarray
) -> np.ndarray:
    """For each pixel of `query_mask`, return whether segments to the body stay behind the surface.

    They do between two faces of a convex part, but cross free space between it and a finger.
    """
    ends = np.argwhere(query_mask)
    is_convex = np.ones(len(ends), bool)
    for start in region.sample_pixels(body_mask, 6):
        start_depth, end_depths = region.depth[tuple(start)], region.depth[query_mask]
        for fraction in (0.25, 0.5, 0.75):
            pixels = np.rint(start + fraction * (ends - start)).astype(int)
            # Inverse depth is linear along the image of a segment.
            segment_depths = 1 / ((1 - fraction) / start_depth + fraction / end_depths)
            is_convex &= ~(region.depth[tuple(pixels.T)] > segment_depths * (1 + SURFACE_TOLERANCE))
    return is_convex


def _compute_plane_distances(plane: np.ndarray, points: np.ndarray) -> np.ndarray:
    return points @ plane[:3] + plane[3]


def _find_nearby_pixels(region: FrameRegion, mask: np.ndarray) -> np.ndarray:
    """Return a mask of the pixels within _SAMPLING_RADIUS_M of the median point of `mask`."""
    offsets = region.points - np.median(region.get_points(mask), axis=0)
    return np.einsum("...i,...i", offsets, offsets) < _SAMPLING_RADIUS_M**2


def _erode_mask(mask: np.ndarray) -> np.ndarray:
    """Remove the boundary pixels, whose colours are mixed, unless that leaves too few pixels."""
    eroded = cv2.erode(mask.astype(np.uint8), np.ones((3, 3), np.uint8)) > 0
    return eroded if eroded.sum() > 0.25 * mask.sum() else mask


def _dilate_mask(mask: np.ndarray, radius_px: int) -> np.ndarray:
    return cv2.dilate(mask.astype(np.uint8), np.ones((2 * radius_px + 1,) * 2, np.uint8)) > 0


def _estimate_rim_height(heights: np.ndarray, socket_mask: np.ndarray, min_height: float) -> float:
    """Return the height of the socket's highest horizontal face.

    If none is visible, return the top of its visible side, but at least `min_height`.
    """
    smoothed = cv2.GaussianBlur(heights, (5, 5), 1.5)
    slopes = cv2.magnitude(*(cv2.Sobel(smoothed, -1, x, 1 - x, scale=1 / 8) for x in (0, 1)))
    face_heights = heights[_erode_mask(socket_mask) & (slopes < _MAX_RIM_SLOPE_M_PER_PX)]
    if len(face_heights) > 20 + 0.05 * np.count_nonzero(socket_mask):
        is_top_face = face_heights > np.percentile(face_heights, 85) - 0.004
        return float(np.median(face_heights[is_top_face]))
    return max(float(np.percentile(heights[socket_mask], 95)), min_height)


def _find_modal_height(heights: np.ndarray) -> float:
    """Return the median of the `heights` within 3 mm of the most frequent millimetre."""
    bins_mm, counts = np.unique(np.rint(heights * 1000), return_counts=True)
    return float(np.median(heights[np.abs(heights - bins_mm[counts.argmax()] / 1000) < 0.003]))


def _fit_table_plane(points: np.ndarray) -> tuple[np.ndarray, float]:
    """Return the nearly horizontal plane of most `points`, and its inliers' standard deviation."""
    points = points[:: 1 + len(points) // 2000]
    plane = np.array([0, 0, 1, -_find_modal_height(points[:, 2])])
    for inlier_distance_m in (0.008, 0.005, 0.004, 0.003):
        inliers = points[np.abs(_compute_plane_distances(plane, points)) < inlier_distance_m]
        design_matrix = np.column_stack([inliers[:, :2], np.ones(len(inliers))])
        slope_x, slope_y, intercept = np.linalg.lstsq(design_matrix, inliers[:, 2])[0]
        norm = np.hypot(1, np.hypot(slope_x, slope_y))
        plane = np.array([-slope_x, -slope_y, 1, -intercept]) / norm
    height_std = float(_compute_plane_distances(plane, inliers).std())
    return plane.astype(np.float32), max(height_std, _MIN_HEIGHT_STD_M)
