"""Hand-eye calibration: collects views of the board, solves for the camera's pose and saves it."""

import asyncio
from contextlib import suppress

import numpy as np
from scipy.spatial.transform import Rotation

from policy_runtime.calibration.board import NOMINAL_SQUARE_SIZE_M, detect_board_corners
from policy_runtime.calibration.hand_eye import (
    CALIBRATION_POSE_DELTAS,
    CalibrationSample,
    HandEyeSolution,
    solve_hand_eye,
)
from policy_runtime.control.commands import VisitCommand
from policy_runtime.devices import Intrinsics
from policy_runtime.errors import PegboardError
from policy_runtime.geometry.poses import apply_pose_delta, compute_pose_error
from server.cell.authorization import MotionAuthorization
from server.cell.interface import Cell
from server.errors import NotFoundError
from server.messages.setup import BoardView, HandEye
from server.services.motion import MotionService
from server.services.scene_state import SceneState
from server.services.tracking import TrackingService
from server.setup.camera_monitor import CameraPoseMonitor
from server.setup.capture import CAMERA_SILENT_MESSAGE, capture_frame_with_pose
from server.setup.progress import SetupProgress

MAX_SAMPLE_COUNT = 60
_NO_SAMPLES_MESSAGE = "Take views of the board."
_REST_DURATION_S = 0.25
"""The arm must be at rest for this long before a sample is captured."""
_REST_TOLERANCE = np.repeat([0.0002, 0.001], 3)
_DUPLICATE_TOLERANCE = np.repeat([0.003, 0.02], 3)
"""Both tolerances bound a pose error: three values in metres, then three in radians."""


class HandEyeCalibrationService:
    """Holds the samples of a calibration in progress. The API calls a sample a view."""

    _intrinsics: Intrinsics
    """Of the camera, set with each sample."""

    def __init__(
        self,
        cell: Cell,
        setup_progress: SetupProgress,
        camera_monitor: CameraPoseMonitor,
        scene_state: SceneState,
        motion: MotionService,
        tracking: TrackingService,
    ) -> None:
        self._cell = cell
        self._progress = setup_progress
        self._camera_monitor = camera_monitor
        self._scene_state = scene_state
        self._motion = motion
        self._tracking = tracking
        self._lock = asyncio.Lock()
        self._samples: list[CalibrationSample] = []
        self._square_size_m = NOMINAL_SQUARE_SIZE_M
        self._solution: HandEyeSolution | None = None
        self._rejection_reason: str | None = _NO_SAMPLES_MESSAGE
        self._reset_count = scene_state.scene.reset_count

    def build_report(self) -> HandEye:
        self._discard_samples_after_remount()
        solution = self._solution
        residuals = solution.residuals if solution else [None] * len(self._samples)
        return HandEye(
            square=self._square_size_m,
            estimated_square=solution.estimated_square_size_m if solution else None,
            views=[
                BoardView(corners=len(sample.corners.pixels), residual=residual)
                for sample, residual in zip(self._samples, residuals, strict=True)
            ],
            base_from_camera=solution.base_from_camera.tolist() if solution else None,
            doubt=solution.standard_errors if solution else None,
            objection=self._rejection_reason,
        )

    async def capture_sample(self) -> None:
        """Add a sample at the arm's current pose, and solve again."""
        cell, camera_channel = self._cell, self._cell.channels.sensors.camera
        async with self._lock:
            self._discard_samples_after_remount()
            if len(self._samples) >= MAX_SAMPLE_COUNT:
                raise PegboardError(f"The limit is {MAX_SAMPLE_COUNT} views. Remove some.")
            initial_pose, initial_frame_count = cell.get_ee_pose(), camera_channel.write_count
            await asyncio.sleep(_REST_DURATION_S)
            frame, base_from_ee = await capture_frame_with_pose(cell)
            if camera_channel.write_count == initial_frame_count:
                raise PegboardError(CAMERA_SILENT_MESSAGE)
            if (np.abs(compute_pose_error(base_from_ee, initial_pose)) > _REST_TOLERANCE).any():
                raise PegboardError("The arm is moving. Let it come to rest first.")
            # A sample holds the flange's pose, which measuring the hand's yaw does not change.
            base_from_flange = base_from_ee @ np.linalg.inv(cell.flange_from_ee)
            for sample in self._samples:
                pose_error = compute_pose_error(base_from_flange, sample.base_from_holder)
                if (np.abs(pose_error) < _DUPLICATE_TOLERANCE).all():
                    raise PegboardError(
                        "There is a view from this pose already. Move the arm first."
                    )
            corners = await asyncio.to_thread(detect_board_corners, frame.rgb)
            self._intrinsics = frame.intrinsics
            await self._set_samples([*self._samples, CalibrationSample(base_from_flange, corners)])

    async def capture_sample_sequence(self, authorization: MotionAuthorization) -> None:
        """Capture a sample here and at each of the calibration poses around it, then return."""
        start_pose = self._cell.get_ee_pose()
        await self.capture_sample()
        for pose_delta in (*CALIBRATION_POSE_DELTAS[1:], CALIBRATION_POSE_DELTAS[0]):
            command = VisitCommand(apply_pose_delta(start_pose, pose_delta))
            result = await self._motion.run_move(authorization, command)
            if result.outcome != "success":
                raise PegboardError(result.reason)
            if pose_delta.any():
                await asyncio.sleep(_REST_DURATION_S)
                # The board may be out of view at this pose. The other samples are sufficient.
                with suppress(PegboardError):
                    await self.capture_sample()

    async def remove_sample(self, number: int) -> None:
        """Remove one sample. `number` counts from 1."""
        async with self._lock:
            if number > len(self._samples):
                raise NotFoundError(f"There is no view {number}.")
            await self._set_samples(self._samples[: number - 1] + self._samples[number:])

    async def remove_all_samples(self) -> None:
        async with self._lock:
            await self._set_samples([])

    async def set_square_size(self, square_size_m: float) -> None:
        async with self._lock:
            self._square_size_m = square_size_m
            await self._set_samples(self._samples)

    async def save_solution(self) -> None:
        async with self._lock, self._tracking.change_calibration():
            self._discard_samples_after_remount()
            if self._rejection_reason or not self._solution:
                raise PegboardError(self._rejection_reason)
            position_error, rotation_error = self._solution.standard_errors
            await self._save_camera_pose(self._solution.base_from_camera)
            self._camera_monitor.accept_camera_pose()
            note = (
                f"Saved from {len(self._samples)} views, with standard errors of "
                f"{position_error * 1e3:.1f} mm and {np.degrees(rotation_error):.2f}°."
            )
            await self._progress.record_result("camera", True, note)
            # Samples from before a bump must never be mixed with those from after it.
            await self._set_samples([])

    async def _save_camera_pose(self, base_from_camera: np.ndarray) -> None:
        if self._cell.camera.is_remounted_by_reset:
            # The pose holds only until the next reset, so it does not belong in the cell file.
            await self._cell.require_simulation().calibrate_camera(base_from_camera)
            return
        rotation_xyzw = Rotation.from_matrix(base_from_camera[:3, :3]).as_quat()
        await self._progress.save_calibration(
            camera_position_mm=(base_from_camera[:3, 3] * 1000).round(2).tolist(),
            camera_rotation_xyzw=rotation_xyzw.round(6).tolist(),
        )

    async def _set_samples(self, samples: list[CalibrationSample]) -> None:
        """Solve with `samples`, then replace the samples and the solution together."""
        solution = None
        rejection_reason: str | None = _NO_SAMPLES_MESSAGE
        try:
            if samples:
                solution = await asyncio.to_thread(
                    solve_hand_eye, samples, self._intrinsics, self._square_size_m
                )
                rejection_reason = solution.get_rejection_reason()
        except PegboardError as error:
            rejection_reason = str(error)
        self._samples, self._solution, self._rejection_reason = samples, solution, rejection_reason

    def _discard_samples_after_remount(self) -> None:
        reset_count = self._scene_state.scene.reset_count
        if reset_count != self._reset_count and self._cell.camera.is_remounted_by_reset:
            self._samples, self._solution, self._rejection_reason = [], None, _NO_SAMPLES_MESSAGE
        self._reset_count = reset_count
