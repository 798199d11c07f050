"""The control process: the control loop on the monotonic clock, served to the server."""

import logging
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from policy_runtime.control.commands import CommissioningStep, MoveCommand, TrialCommand
from policy_runtime.control.loop import ControlLoop
from policy_runtime.control.policy_controller import PolicyController
from policy_runtime.control.warm_up import warm_up_pipeline
from policy_runtime.devices import FRAME_PERIOD_S, CameraFrame
from policy_runtime.errors import PegboardError
from policy_runtime.ipc.channels import (
    EMPTY_RECEIPT,
    ArmLinkChannels,
    CommandReceipt,
    SensorChannels,
    TelemetryChannels,
)
from policy_runtime.ipc.worker import WorkerService, suspend_gc
from policy_runtime.perception.segmentation.part_finder import find_part_masks
from policy_runtime.perception.tracking.depth_colour.tracker import DepthColourTracker
from policy_runtime.perception.tracking.factory import TrackerKind, create_tracker
from policy_runtime.policy.onnx_model import load_onnx_model
from policy_runtime.safety.arm_link import ArmLinkClient
from policy_runtime.safety.guard import SafetyLimits
from policy_runtime.telemetry.blockers import NO_CAMERA_FRAME_MESSAGE
from policy_runtime.telemetry.motion_result import MotionResult
from policy_runtime.telemetry.reason_codes import SERVER_ENDED_REASON, ReasonCode
from policy_runtime.telemetry.sensor_frame import SensorFrame

MAX_TICK_PERIOD_S = 1.4 * FRAME_PERIOD_S
"""If no camera frame arrives within this time, the loop ticks without one, to run the guard."""
logger = logging.getLogger(__name__)


class ControlService(WorkerService):
    """Connects a `ControlLoop` to the shared-memory channels and to the server's calls.

    Each call that changes the loop's state ticks before it returns, so the published snapshot
    already reflects it. A started motion moves the arm only after the server has granted the arm
    link a permit for its `motion_id`.
    """

    def __init__(
        self,
        sensor_channels: SensorChannels,
        link_channels: ArmLinkChannels,
        telemetry_channels: TelemetryChannels,
        policy_directory: Path,
        tracker_kind: TrackerKind,
        segmentation_model: str,
        limits: SafetyLimits,
    ) -> None:
        self.wakeup_signals = [sensor_channels.camera.wakeup_signal]
        self._link_channels, self._telemetry_channels = link_channels, telemetry_channels
        controller = PolicyController(load_onnx_model(policy_directory))
        self._controller_cache = {policy_directory: controller}
        tracker = create_tracker(tracker_kind, segmentation_model)
        warm_up_pipeline(tracker, controller)
        self._arm = ArmLinkClient(sensor_channels, link_channels)
        self._loop = ControlLoop(
            time.monotonic, sensor_channels, self._arm, tracker, controller, limits
        )
        self._published_frame: CameraFrame | None = None
        self._last_receipt = link_channels.receipt.read()
        self._total_hold_s = 0.0
        self._is_blinded = False

    def select_policy(self, directory: Path, is_blinded: bool = False) -> str:
        """Use the bundle in `directory` for the following trials, and return its digest.

        A bundle is loaded once, so later changes to its files cannot affect its trials. With
        `is_blinded`, no published frame has policy inputs until the next call.
        """
        if directory not in self._controller_cache:
            with suspend_gc():
                controller = PolicyController(load_onnx_model(directory))
                warm_up_pipeline(DepthColourTracker(), controller)
            self._controller_cache[directory] = controller
        self._loop.policy_controller = self._controller_cache[directory]
        self._is_blinded = is_blinded
        self.tick()
        return self._loop.policy_controller.digest

    def evict_policy(self, directory: Path) -> None:
        """Drop a deleted policy from the cache, so that its name can be reused."""
        self._controller_cache.pop(directory, None)

    def capture_frame(self) -> SensorFrame:
        """Return the newest sensor frame, for annotation."""
        if sensor_frame := self._loop.get_sensor_frame():
            return sensor_frame
        raise PegboardError(NO_CAMERA_FRAME_MESSAGE)

    def start_tracking(
        self, frame: CameraFrame, base_from_ee: np.ndarray, *masks: np.ndarray
    ) -> None:
        """Track the object and the socket, from their `masks` in a captured `frame`."""
        self._loop.sensor_state.start_tracking(frame, base_from_ee, *masks)
        self.tick()

    def find_and_track_parts(self, nominal_socket_xy: tuple[float, float]) -> None:
        """Track the grasped part and the socket near `nominal_socket_xy`, without annotation."""
        captured = self.capture_frame()
        masks = find_part_masks(captured.camera_frame, captured.base_from_ee, nominal_socket_xy)
        self.start_tracking(captured.camera_frame, captured.base_from_ee, *masks)

    def start_trial(self, motion_id: int, command: TrialCommand) -> None:
        self._loop.start_trial(
            command.socket_depth, command.recording_path, command.metadata, command.speed
        )
        self._activate_motion(motion_id, "trial")

    def start_move(self, motion_id: int, command: MoveCommand, speed: float) -> None:
        self._loop.start_move(command, speed)
        self._activate_motion(motion_id, type(command).__name__)

    def start_commissioning(self, motion_id: int, step: CommissioningStep, speed: float) -> None:
        self._loop.start_commissioning(step, speed)
        self._activate_motion(motion_id, f"commissioning step {step}")

    def get_measured_lag(self) -> float | None:
        """Return the arm's lag in seconds, once the `axes` commissioning step has measured it."""
        return self._loop.measured_lag_s

    def get_socket_position(self) -> np.ndarray:
        """Return the centre (3,) of the tracked socket, in the base frame."""
        _, socket_centre = self._loop.sensor_state.get_cloud_centres()
        return socket_centre

    def end_motion(self, result: MotionResult) -> MotionResult:
        """End the motion with `result`, unless it has already ended. Return its final result."""
        final_result = self._loop.end_motion(result)
        self.tick()
        return final_result

    def record_event(self, kind: str, detail: str) -> None:
        self._loop.record_event(kind, detail)

    def clear_fault(self) -> None:
        self._loop.clear_fault()
        self.tick()

    def reset_grasp(self, is_hand_empty: bool) -> None:
        """Discard the state of the grasped part. An empty hand is also tared again."""
        self._loop.reset_grasp()
        if is_hand_empty:
            self._loop.sensor_state.wrist.reset()
        self.tick()

    def reset_scene(self, keep_masks: bool) -> None:
        self._loop.reset_scene(keep_masks)
        self.tick()

    def close(self) -> None:
        self._loop.end_motion(MotionResult("fault", ReasonCode.SERVER_ENDED, SERVER_ENDED_REASON))

    def tick(self) -> float:
        start_time, revocation = time.monotonic(), self._link_channels.revocation.read()
        if revocation and revocation.motion_id == self._arm.motion_id:
            self._loop.end_motion(MotionResult("fault", revocation.reason_code, revocation.reason))
        # Read before the next command is sent, because its receipt would overwrite this one.
        receipt = self._link_channels.receipt.read()
        self._loop.tick(self._measure_hold(receipt))
        self._record_receipt(receipt)
        self._telemetry_channels.snapshot.write(self._loop.build_snapshot())
        self._publish_sensor_frame()
        return start_time + MAX_TICK_PERIOD_S - time.monotonic()

    def _activate_motion(self, motion_id: int, description: str) -> None:
        """Tag commands with `motion_id`, and discard the receipt and hold time from before it."""
        logger.info("Motion %d started: %s.", motion_id, description)
        self._arm.motion_id = motion_id
        self._last_receipt = self._link_channels.receipt.read()
        self._measure_hold(self._last_receipt)
        self.tick()

    def _measure_hold(self, receipt: CommandReceipt | None) -> float:
        """Return for how many seconds the link has held the arm since the previous call."""
        now, previous_total_s = time.monotonic(), self._total_hold_s
        self._total_hold_s = (receipt or EMPTY_RECEIPT).get_total_hold_s(now)
        return max(self._total_hold_s - previous_total_s, 0.0)

    def _record_receipt(self, receipt: CommandReceipt | None) -> None:
        recorder = self._loop.recorder
        if receipt and receipt is not self._last_receipt and recorder:
            recorder.write_delivery(receipt.issue_time, receipt.delivery_time - receipt.issue_time)
        self._last_receipt = receipt

    def _publish_sensor_frame(self) -> None:
        """Publish each camera frame once, and only while a viewer requests frames."""
        channels, camera_frame = self._telemetry_channels, self._loop.sensor_state.camera_frame
        views = channels.requested_views.read()
        if not views or camera_frame is self._published_frame:
            return
        if sensor_frame := self._loop.get_sensor_frame("policy" in views and not self._is_blinded):
            channels.sensor_frame.write(replace(sensor_frame, is_blinded=self._is_blinded))
            self._published_frame = camera_frame
