"""Per-pixel log odds that a pixel shows a given part. Constants here are log odds unless noted."""

import numba
import numpy as np

from policy_runtime.perception.tracking.depth_colour.colour_model import compute_colour_bin
from policy_runtime.perception.tracking.depth_colour.frame_region import (
    SURFACE_TOLERANCE,
    FrameRegion,
)
from policy_runtime.perception.tracking.depth_colour.scene_model import (
    HAND_CLASS,
    OBJECT_CLASS,
    SOCKET_CLASS,
    TABLE_CLASS,
    SceneModel,
)

MAX_LOG_ODDS = 3.0
"""A pixel's result is clipped to this magnitude."""
_CLUTTER_SCORE = 2.0
"""The score of an unknown surface. A part's score must exceed it."""
_ON_PLANE_BONUS = 1.5
"""For lying at the height of the table or the rim, which other surfaces do only by chance."""
_MAX_HEIGHT_PENALTY = -8.0
_PREDICTED_BONUS, _UNPREDICTED_PENALTY = 1.2, -0.8
"""For lying, or not, where the EE's motion predicts the object's surface."""
_UNPREDICTED_HAND_GAIN = 1.25
"""A factor on the hand's score. It keeps fingertips out of the mask of an object of their
colour."""
_BELOW_RIM_PENALTY = -0.7
_COLOUR_DEAD_BAND = 1.5
"""Without depth, a smaller margin in colour counts as zero, and the neighbours decide."""
_AFFINITY_BY_CONTRAST = (0.9 * np.exp(-((np.arange(766) / 14) ** 2))).astype(np.float32)
"""Smoothing weight between neighbours, indexed by their summed difference in R, G and B."""


def compute_log_odds(
    region: FrameRegion, scene: SceneModel, part_class: int, object_points: np.ndarray
) -> np.ndarray:
    """Return an image of the region's shape that is positive where it shows `part_class`.

    `object_points` (n, 3) are the object's predicted surface, in the base frame.
    """
    _, rows, columns, depths = region.project_points(object_points)
    log_odds = _score_pixels(
        region.rgb,
        scene.compute_heights(region.points),
        _find_predicted_pixels(region.depth, rows, columns, depths),
        scene.colour_log_odds,
        scene.rim_height,
        scene.height_std,
        part_class,
    )
    return _smooth_preserving_edges(log_odds, region.rgb, region.depth)


@numba.njit("b1[:, ::1](f4[:, ::1], i8[:], i8[:], f4[:])", cache=True)
def _find_predicted_pixels(
    depth: np.ndarray, rows: np.ndarray, columns: np.ndarray, predicted_depths: np.ndarray
) -> np.ndarray:
    """Return a mask of the pixels within 1 px of a predicted point that also have its depth."""
    height, width = depth.shape
    is_predicted = np.zeros((height, width), np.bool_)
    for i in range(len(rows)):
        predicted_depth = predicted_depths[i]
        for row in range(max(rows[i] - 1, 0), min(rows[i] + 2, height)):
            for column in range(max(columns[i] - 1, 0), min(columns[i] + 2, width)):
                if abs(depth[row, column] - predicted_depth) < SURFACE_TOLERANCE * predicted_depth:
                    is_predicted[row, column] = True
    return is_predicted


@numba.njit("f8(f8)", cache=True)
def _compute_height_penalty(z_score: float) -> float:
    """Return a truncated Gaussian log likelihood. A negative `z_score` has no penalty."""
    return max(-0.5 * max(z_score, 0.0) ** 2, _MAX_HEIGHT_PENALTY)


@numba.njit("f4[:, ::1](u1[:, :, ::1], f4[:, ::1], b1[:, ::1], f4[:, ::1], f8, f8, i8)", cache=True)
def _score_pixels(
    rgb: np.ndarray,
    heights: np.ndarray,
    is_predicted: np.ndarray,
    colour_log_odds: np.ndarray,
    rim_height: float,
    height_std: float,
    part_class: int,
) -> np.ndarray:
    """Return each pixel's score for `part_class` minus its best score for any other class."""
    log_odds = np.empty_like(heights)
    # Heights z and rim_z are in units of 1.3 standard deviations above the table.
    z_per_metre = 1 / (1.3 * height_std)
    rim_z = rim_height * z_per_metre
    for row in range(heights.shape[0]):
        for column in range(heights.shape[1]):
            colour_bin = compute_colour_bin(
                rgb[row, column, 0], rgb[row, column, 1], rgb[row, column, 2]
            )
            object_score = colour_log_odds[colour_bin, OBJECT_CLASS]
            socket_score = colour_log_odds[colour_bin, SOCKET_CLASS]
            table_score = colour_log_odds[colour_bin, TABLE_CLASS]
            hand_score = colour_log_odds[colour_bin, HAND_CLASS]
            z = heights[row, column] * z_per_metre
            has_depth = not np.isnan(z)
            if has_depth:
                table_score = (
                    max(table_score, _CLUTTER_SCORE) + _ON_PLANE_BONUS + _compute_height_penalty(z)
                )
                side_score = _compute_height_penalty(max(1 - z, z - rim_z))
                rim_score = _ON_PLANE_BONUS + _compute_height_penalty(abs(z - rim_z))
                socket_score += max(side_score, rim_score)
                object_score += _compute_height_penalty(2 - z) + (
                    _PREDICTED_BONUS if is_predicted[row, column] else _UNPREDICTED_PENALTY
                )
                if not is_predicted[row, column]:
                    hand_score *= _UNPREDICTED_HAND_GAIN
                if z < rim_z + 2:
                    object_score += _BELOW_RIM_PENALTY
                    hand_score = 0.0
            if part_class == OBJECT_CLASS:
                part_score, other_part_score = object_score, socket_score
            else:
                part_score, other_part_score = socket_score, object_score
            margin = part_score - max(other_part_score, table_score, hand_score, _CLUTTER_SCORE)
            if not has_depth:
                margin -= min(max(margin, -_COLOUR_DEAD_BAND), _COLOUR_DEAD_BAND)
                if part_score < _CLUTTER_SCORE:
                    margin = -MAX_LOG_ODDS
            log_odds[row, column] = min(max(margin, -MAX_LOG_ODDS), MAX_LOG_ODDS)
    return log_odds


@numba.njit("f4[:, ::1](u1[:, :, ::1], f4[:, ::1], i8, i8)", cache=True)
def _compute_affinities(
    rgb: np.ndarray, depth: np.ndarray, row_offset: int, column_offset: int
) -> np.ndarray:
    """Return the smoothing weight between each pixel and its neighbour at the given offset."""
    affinities = np.zeros_like(depth)
    for row in range(depth.shape[0] - row_offset):
        for column in range(depth.shape[1] - column_offset):
            r, c = row + row_offset, column + column_offset
            pixel_depth = depth[row, column]
            if abs(pixel_depth - depth[r, c]) > 2 * SURFACE_TOLERANCE * pixel_depth:
                continue
            contrast = np.int64(0)
            for channel in range(3):
                contrast += abs(np.int64(rgb[row, column, channel]) - np.int64(rgb[r, c, channel]))
            affinities[row, column] = _AFFINITY_BY_CONTRAST[contrast]
    return affinities


@numba.njit("f4[:, ::1](f4[:, ::1], f4[:, ::1])", cache=True)
def _smooth_columns(values: np.ndarray, affinities: np.ndarray) -> np.ndarray:
    """Return weighted means along each column, computed by a forward and a backward pass.

    The weight between two pixels is the product of the `affinities` between them.
    """
    height, width = values.shape
    sums, weights = values.copy(), np.ones_like(values)
    for row in range(1, height):
        for column in range(width):
            sums[row, column] += affinities[row - 1, column] * sums[row - 1, column]
            weights[row, column] += affinities[row - 1, column] * weights[row - 1, column]
    for row in range(height - 2, -1, -1):
        for column in range(width):
            affinity = affinities[row, column]
            # The row below already contains this row's contribution, which must not count twice.
            gain = np.float32(1) - affinity * affinity
            sums[row, column] = gain * sums[row, column] + affinity * sums[row + 1, column]
            weights[row, column] = gain * weights[row, column] + affinity * weights[row + 1, column]
    return sums / weights


def _smooth_preserving_edges(values: np.ndarray, rgb: np.ndarray, depth: np.ndarray) -> np.ndarray:
    """Average `values` over each face, so that outlines follow image edges and not depth noise."""
    vertical_affinities = _compute_affinities(rgb, depth, 1, 0)
    horizontal_affinities = _compute_affinities(rgb, depth, 0, 1)
    smoothed = _smooth_columns(values, vertical_affinities)
    smoothed = _smooth_columns(smoothed.T.copy(), horizontal_affinities.T.copy()).T.copy()
    return _smooth_columns(smoothed, vertical_affinities)
