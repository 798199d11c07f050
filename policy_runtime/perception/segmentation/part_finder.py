"""Coarse masks from depth and the hand's pose, for trials without an operator to click.

The tracker refines them. Lengths are in metres.
"""

import cv2
import numpy as np

from policy_runtime.devices import CameraFrame
from policy_runtime.errors import PegboardError
from policy_runtime.geometry.pinhole import back_project_pixels, pack_intrinsics, transform_points

_SOCKET_SEARCH_RADIUS_M = 0.13
_MAX_RIM_HEIGHT_M = 0.06
"""Height above the table up to which the rim is searched for."""
_OBJECT_Z_RANGE_M = (0.022, 0.09)
"""Along the EE's z axis: from just past the fingertips to the end of the longest part."""
_OBJECT_SEARCH_RADIUS_M = 0.07
"""Distance from the EE's z axis."""
_HEIGHT_BIN_M = 0.002


def find_part_masks(
    frame: CameraFrame, base_from_ee: np.ndarray, expected_socket_xy: tuple[float, float]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the masks of the object and the socket, or raise PegboardError if one is not visible.

    The object is the largest region below the fingertips. The socket is the largest raised,
    horizontal region near `expected_socket_xy`, which is in the base frame.
    """
    rows, columns = np.indices(frame.depth.shape, float)
    samples = np.column_stack([columns.ravel(), rows.ravel(), frame.depth.ravel()])
    camera_points = back_project_pixels(samples, pack_intrinsics(frame.intrinsics), np.eye(4))
    points = transform_points(frame.base_from_camera, camera_points).reshape(*rows.shape, 3)
    heights = points[..., 2]
    socket_distances = np.linalg.norm(points[..., :2] - expected_socket_xy, axis=2)
    is_near_socket = socket_distances < _SOCKET_SEARCH_RADIUS_M
    table_z = _find_modal_height(heights[is_near_socket], "table")
    is_raised = (heights > table_z + 3 * _HEIGHT_BIN_M) & (heights < table_z + _MAX_RIM_HEIGHT_M)
    rim_z = _find_modal_height(heights[is_near_socket & is_raised], "socket")
    is_on_rim = is_near_socket & (np.abs(heights - rim_z) < _HEIGHT_BIN_M)
    socket_mask = _select_largest_component(is_on_rim, "socket")

    ee_from_base = np.linalg.inv(base_from_ee)
    ee_points = transform_points(ee_from_base, points.reshape(-1, 3)).reshape(points.shape)
    min_z, max_z = _OBJECT_Z_RANGE_M
    is_below_fingers = (ee_points[..., 2] > min_z) & (ee_points[..., 2] < max_z)
    is_near_axis = np.linalg.norm(ee_points[..., :2], axis=2) < _OBJECT_SEARCH_RADIUS_M
    is_above_rim = heights > rim_z + 2 * _HEIGHT_BIN_M
    object_candidates = is_below_fingers & is_near_axis & is_above_rim
    return _select_largest_component(object_candidates, "object"), socket_mask


def _find_modal_height(heights: np.ndarray, target_name: str) -> float:
    """Return the median of the `heights` around their most frequent bin."""
    if not len(heights):
        raise _make_not_found_error(target_name)
    bins, counts = np.unique(np.rint(heights / _HEIGHT_BIN_M), return_counts=True)
    mode = bins[counts.argmax()] * _HEIGHT_BIN_M
    return float(np.median(heights[np.abs(heights - mode) < _HEIGHT_BIN_M]))


def _select_largest_component(mask: np.ndarray, target_name: str) -> np.ndarray:
    label_count, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    if label_count < 2:
        raise _make_not_found_error(target_name)
    return labels == 1 + stats[1:, cv2.CC_STAT_AREA].argmax()


def _make_not_found_error(target_name: str) -> PegboardError:
    return PegboardError(
        f"The camera cannot find the {target_name}. Click the object and the socket."
    )
