"""Checks that the camera is where its calibration says, and where a policy was trained for."""

import asyncio
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from policy_runtime.calibration.hand_cloud import HandPointCloud
from policy_runtime.calibration.viewpoint import CameraViewpoint, ViewpointRange
from policy_runtime.policy.library import read_manifest
from server.cell.interface import Cell
from server.setup.capture import capture_frame_with_pose

_MAX_OPEN_DISPLACEMENT_M = 0.005
_MAX_CLOSED_DISPLACEMENT_M = 0.008
"""An insertion straightens the part, which shifts the closed fingers by about 4 mm."""


class CameraPoseMonitor:
    """Detects a bumped camera by comparing the visible fingers with reference point clouds.

    Both references have shape (n, 3), in metres, in the EE frame. That of the open hand is measured
    during set-up. That of the closed hand is captured at the first check of each grasp.
    """

    def __init__(self, cell: Cell, open_hand_reference: ArrayLike | None) -> None:
        self._cell = cell
        self._open_hand_reference = open_hand_reference
        self._closed_hand_reference: np.ndarray | None = None
        self._bump_message: str | None = None

    @property
    def bump_message(self) -> str | None:
        """Set from a failed check until a check passes or the camera is calibrated again."""
        return self._bump_message

    async def capture_hand_cloud(self) -> HandPointCloud:
        frame, base_from_ee = await capture_frame_with_pose(self._cell)
        rim_height = self._cell.socket_position[2]
        return await asyncio.to_thread(HandPointCloud, frame, base_from_ee, rim_height)

    async def check_camera_pose(self, is_hand_closed: bool) -> float | None:
        """Return the distance in metres between the hand as seen and as the arm reports it.

        Returns None if there is no reference yet, or if too little of the hand is visible.
        """
        reference = self._closed_hand_reference if is_hand_closed else self._open_hand_reference
        if reference is None:
            if is_hand_closed and not self._bump_message:
                cloud = await self.capture_hand_cloud()
                self._closed_hand_reference = cloud.sample_finger_points()
            return None
        cloud = await self.capture_hand_cloud()
        displacement = await asyncio.to_thread(cloud.measure_displacement, np.array(reference))
        if displacement is None:
            return None
        limit = _MAX_CLOSED_DISPLACEMENT_M if is_hand_closed else _MAX_OPEN_DISPLACEMENT_M
        if displacement > limit:
            self._bump_message = (
                f"The hand appears {displacement * 1e3:.0f} mm from where the arm says it is, so "
                "the camera may have been bumped. Check it on the Set-up page, or calibrate it "
                "again."
            )
        # The closed hand's looser limit must not overrule a failed check of the open hand.
        elif not is_hand_closed or displacement < _MAX_OPEN_DISPLACEMENT_M:
            self._bump_message = None
        return displacement

    def set_open_hand_reference(self, finger_points: np.ndarray) -> None:
        self._open_hand_reference = finger_points

    def discard_closed_hand_reference(self) -> None:
        self._closed_hand_reference = None

    def accept_camera_pose(self) -> None:
        """Clear a detected bump. Call this after a calibration, or after a camera is remounted."""
        self._bump_message = self._closed_hand_reference = None
        if self._cell.camera.is_remounted_by_reset:
            self._open_hand_reference = None

    def get_viewpoint(self, socket_position: np.ndarray | None = None) -> CameraViewpoint | None:
        """Return the viewpoint from `socket_position`, by default the nominal one.

        Returns None before the first camera frame.
        """
        camera_position = self._cell.channels.sensors.camera.read_zero_copy(
            lambda frame: frame.base_from_camera[:3, 3].copy()
        )
        if camera_position is None:
            return None
        if socket_position is None:
            socket_position = self._cell.socket_position
        return CameraViewpoint.from_positions(camera_position, socket_position)

    def get_blocker(
        self, policy_directory: Path, socket_position: np.ndarray | None = None
    ) -> str | None:
        """Return why the camera's pose prevents a trial of this policy, or None."""
        if self._bump_message or not self._cell.capabilities.requires_camera_check:
            return self._bump_message
        viewpoint = self.get_viewpoint(socket_position)
        if viewpoint and (
            violation := load_trained_viewpoints(policy_directory).describe_violation(viewpoint)
        ):
            return f"{violation} Move the camera and calibrate it, or train for this cell."
        return None


@lru_cache(64)
def load_trained_viewpoints(policy_directory: Path) -> ViewpointRange:
    return ViewpointRange.from_manifest(read_manifest(policy_directory))
