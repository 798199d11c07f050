"""Validation of the object's and the socket's masks before tracking starts."""

import numpy as np

from policy_runtime.devices import CameraFrame
from policy_runtime.errors import PegboardError
from policy_runtime.perception.clouds import compute_masked_cloud
from policy_runtime.telemetry.sensor_frame import PART_ROLES

_GRASP_RADIUS_M, _GRASP_TOP_M = 0.06, 0.06
"""The grasp cylinder is vertical and centred on the EE. These are its radius and its top."""
_OBJECT_BOTTOM_M, _MIN_OBJECT_FRACTION = 0.03, 0.05
"""At least this fraction of the object is in the cylinder, down to this far below the EE."""
_SOCKET_BOTTOM_M, _MAX_SOCKET_FRACTION = 0.008, 0.1
"""The fingertips extend below this, so no socket can be in that part of the cylinder."""
_SAMPLE_COUNT = 1000


def check_mask_roles(
    frame: CameraFrame, base_from_ee: np.ndarray, object_mask: np.ndarray, socket_mask: np.ndarray
) -> None:
    """Raise PegboardError unless the object is at the hand and the socket is not."""
    check_masks(frame, object_mask, socket_mask)
    object_offsets, socket_offsets = (
        compute_masked_cloud(frame, mask, _SAMPLE_COUNT) - base_from_ee[:3, 3]
        for mask in (object_mask, socket_mask)
    )
    for role, offsets in zip(PART_ROLES, (object_offsets, socket_offsets), strict=True):
        if not len(offsets):
            raise PegboardError(
                f"The camera measures no depth on the {role}. Bring more of it into view, within "
                "the camera's range, and click it again."
            )
    is_object_at_hand = (
        _compute_grasp_fraction(object_offsets, _OBJECT_BOTTOM_M) >= _MIN_OBJECT_FRACTION
    )
    is_socket_at_hand = (
        _compute_grasp_fraction(socket_offsets, _SOCKET_BOTTOM_M) > _MAX_SOCKET_FRACTION
    )
    if is_socket_at_hand:
        problem = (
            "The socket's mask is on the hand or on the part that it holds."
            if is_object_at_hand
            else "The object's and the socket's masks are swapped."
        )
        raise PegboardError(
            f"{problem} Click the part in the hand for the object, and the part with the hole for "
            "the socket."
        )
    if not is_object_at_hand:
        distance_mm = np.median(np.linalg.norm(object_offsets, axis=1)) * 1e3
        raise PegboardError(
            f"The object's mask is {distance_mm:.0f} mm from the fingertips. Click the part in the "
            "hand. If the mask is on that part, calibrate the camera."
        )


def _compute_grasp_fraction(offsets: np.ndarray, bottom_m: float) -> float:
    """Return the fraction of `offsets` from the EE that lie in the grasp cylinder."""
    is_within_radius = np.hypot(offsets[:, 0], offsets[:, 1]) < _GRASP_RADIUS_M
    is_within_height = (offsets[:, 2] > -bottom_m) & (offsets[:, 2] < _GRASP_TOP_M)
    return float(np.mean(is_within_radius & is_within_height))


def check_masks(frame: CameraFrame, object_mask: np.ndarray, socket_mask: np.ndarray) -> None:
    """Raise PegboardError if a mask is empty, has the wrong shape, or nearly equals the other."""
    for role, mask in zip(PART_ROLES, (object_mask, socket_mask), strict=True):
        if mask.shape != frame.depth.shape or not mask.any():
            raise PegboardError(
                f"The {role}'s mask is empty or not of this camera's size. Click the {role} again."
            )
    if (object_mask & socket_mask).sum() > 0.8 * (object_mask | socket_mask).sum():
        raise PegboardError(
            "The object and the socket have the same mask. Click the part in the hand for the "
            "object, and the part with the hole for the socket."
        )
