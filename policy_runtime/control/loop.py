"""The control loop. It is idle, runs one motion, or has latched a fault."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from policy_runtime.control.commands import CommissioningStep, MoveCommand
from policy_runtime.control.commissioning import CommissioningMotions
from policy_runtime.control.motion import ZERO_TWIST, Motion, ScriptedMotion, TwistGenerator
from policy_runtime.control.policy_controller import PolicyController
from policy_runtime.control.policy_motion import PolicyMotion
from policy_runtime.control.primitives import MotionPrimitives
from policy_runtime.control.sensor_state import STATUS_TACTILE_MAX_AGE_S, SensorState
from policy_runtime.devices import ArmInterface, SensorSource
from policy_runtime.errors import PegboardError
from policy_runtime.perception.tracking.interface import Tracker
from policy_runtime.recording import schema
from policy_runtime.recording.recorder import Recorder
from policy_runtime.safety.arm_link import FAULT_TIMEOUT_S
from policy_runtime.safety.guard import SafetyLimits
from policy_runtime.telemetry.blockers import (
    ALREADY_MOVING_MESSAGE,
    ALREADY_RUNNING_MESSAGE,
    BlockerCode,
    format_fault_blocker,
)
from policy_runtime.telemetry.motion_result import TRIAL_TIME_LIMIT_S, MotionResult
from policy_runtime.telemetry.reason_codes import ReasonCode
from policy_runtime.telemetry.sensor_frame import SensorFrame
from policy_runtime.telemetry.snapshot import (
    ControlSnapshot,
    FingerStatus,
    MotionTelemetry,
    TrackingStatus,
)

DEFAULT_LIMITS = SafetyLimits()
_MIN_VISIBLE_TIP_CLEARANCE_M = 0.003
"""A part whose lowest visible point is nearer to the rim's height may have its tip in the hole."""
logger = logging.getLogger(__name__)


class ControlLoop:
    """Reads the sensors, advances the active motion, and sends its twist through the guard.

    Call `tick` for each camera frame, and at about the same rate if frames stop. The loop never
    sleeps and reads only `clock`, so it is deterministic on a stepped clock. Each `speed` argument
    is the fraction of the guard's speed limits to allow.
    """

    def __init__(
        self,
        clock: Callable[[], float],
        sensors: SensorSource,
        arm: ArmInterface,
        tracker: Tracker,
        policy_controller: PolicyController,
        limits: SafetyLimits = DEFAULT_LIMITS,
    ) -> None:
        self.sensor_state = SensorState(sensors, arm, tracker)
        self.policy_controller = policy_controller
        """The controller for the next trial."""
        self.active_motion: Motion | None = None
        self.result: MotionResult | None = None
        """The result of the scene's last motion; None while a motion is active."""
        self.fault: str | None = None
        """The message of the latched fault, which blocks all motion."""
        self._clock, self._arm, self._limits = clock, arm, limits
        self._primitives = MotionPrimitives(self.sensor_state, limits)
        self._commissioning = CommissioningMotions(self.sensor_state, limits)
        self._sent_twist = ZERO_TWIST
        self._used_controllers: set[PolicyController] = set()
        self._last_trial: PolicyMotion | None = None
        self._socket_depth = self._tick_time = 0.0
        self._extraction_height: float | None = None
        """While a part is seated: the EE height above which it is out of the socket."""

    @property
    def recorder(self) -> Recorder | None:
        """The active trial's recorder."""
        motion = self.active_motion
        return motion.recorder if isinstance(motion, PolicyMotion) else None

    @property
    def measured_lag_s(self) -> float | None:
        """The arm's lag, once the `axes` commissioning step has measured it."""
        return self._commissioning.measured_lag_s

    def tick(self, hold_duration_s: float = 0.0) -> None:
        """Run one cycle. `hold_duration_s` is how long the deadman held the arm since the last."""
        now, sensor_state = self._clock(), self.sensor_state
        hold_fraction = min(hold_duration_s / max(now - self._tick_time, 1e-6), 1.0)
        self._tick_time = now
        sensor_state.update(now)
        motion, arm_state, wrist = self.active_motion, sensor_state.arm_state, sensor_state.wrist
        if not arm_state:
            return
        wrist.update_force(sensor_state.get_cell_time(now), arm_state, is_moving=motion is not None)
        wrist.update_recovery_limit(self._limits.fault_force, is_starting_move=False)
        ee_height = arm_state.base_from_ee[2, 3]
        if self._extraction_height is not None and ee_height > self._extraction_height:
            self._extraction_height = None
        if not motion:
            return
        # The clock is read again after each slow stage: tracking, and the policy's step.
        if result := motion.advance(self._clock(), hold_fraction):
            self.end_motion(result)
            return
        twist = self._sent_twist = motion.compute_safe_twist(arm_state)
        send_time = self._clock()
        self._arm.send_twist(twist)
        if motion.following_monitor:
            motion.following_monitor.record_command(sensor_state.get_cell_time(send_time), twist)
        if isinstance(motion, PolicyMotion):
            motion.record_tick(send_time, arm_state, twist)

    def start_trial(
        self,
        socket_depth: float,
        recording_path: Path | None = None,
        metadata: Mapping[str, Any] | None = None,
        speed: float = 1.0,
    ) -> None:
        """Start a trial, with the fields of a `TrialCommand`. Raises the first blocker, if any."""
        self._require_no_blockers()
        now, recorder, limits = self._clock(), None, self._limits.scale_speeds(speed)
        controller = self.policy_controller
        if recording_path:
            control_metadata = schema.encode_control_metadata(
                policy_name=controller.name,
                policy_digest=controller.digest,
                sight=controller.architecture.sight,
                touch=controller.architecture.touch,
                socket_depth=socket_depth,
                limits=limits,
                camera_frame=self.sensor_state.camera_frame,
            )
            recorder = Recorder(recording_path, {**(metadata or {}), **control_metadata}, now)
        self._used_controllers.add(controller)
        self.result, self._socket_depth = None, socket_depth
        time_limit_s = TRIAL_TIME_LIMIT_S / speed
        self.active_motion = self._last_trial = PolicyMotion(
            now, self.sensor_state, limits, controller, socket_depth, time_limit_s, recorder
        )

    def start_move(self, command: MoveCommand, speed: float = 1.0) -> None:
        """Start a motion primitive. It requires neither masks nor a grasped part."""
        self.start_scripted_motion(self._primitives.generate_twists(command), speed)

    def start_commissioning(self, step: CommissioningStep, speed: float) -> None:
        """Start a commissioning step. The hand must be free of contact, because it is tared."""
        if step == "axes":
            motion = self.start_scripted_motion(self._commissioning.check_axes(speed), speed)
            # This step makes a stricter comparison itself, and measures the lag.
            motion.following_monitor = None
        else:
            self._require_no_blockers()
            controller = self.policy_controller
            self._used_controllers.add(controller)
            generate_twists = {
                "rehearsal": self._commissioning.rehearse_policy,
                "approach": self._commissioning.approach_socket,
            }[step]
            self.start_scripted_motion(generate_twists(controller), speed)
        self.sensor_state.wrist.reset()

    def start_scripted_motion(self, twists: TwistGenerator, speed: float = 1.0) -> Motion:
        """Start a motion that follows `twists`, unless one is active or a fault is latched."""
        blockers = self.compute_blockers()
        if message := blockers.get("running") or blockers.get("fault"):
            raise PegboardError(message)
        self.sensor_state.get_ee_pose()  # Raises before the arm's first reading.
        motion = ScriptedMotion(self.sensor_state, self._limits.scale_speeds(speed), twists)
        self.result, self.active_motion = None, motion
        return motion

    def end_motion(self, result: MotionResult) -> MotionResult:
        """Stop the arm, end the active motion with `result`, and return its final result.

        If the motion has already ended, its own result is returned and nothing changes.
        """
        if motion := self.active_motion:
            self._arm.send_twist(ZERO_TWIST)
            self.active_motion, self._sent_twist = None, ZERO_TWIST
            if isinstance(motion, PolicyMotion):
                result = motion.finish_trial(self._clock(), result)
                if result.outcome == "success":
                    ee_height = self.sensor_state.get_ee_pose()[2, 3]
                    self._extraction_height = ee_height + self._socket_depth
            if result.outcome == "fault":
                self.fault = result.reason
            self.result = result
            logger.info("The motion ended: %s (%s).", result.outcome, result.reason_code)
        return self.result or result

    def record_event(self, kind: str, detail: str) -> None:
        """Add an event to the active trial's recording, if there is one."""
        if self.recorder:
            self.recorder.write_event(self._clock(), kind, detail)

    def clear_fault(self) -> None:
        self.fault = None

    def reset_grasp(self) -> None:
        """Discard the state of the grasped part. Call this when the hand opens or closes."""
        for controller in self._used_controllers:
            controller.reset_part_memory()
        self._extraction_height = None

    def reset_scene(self, keep_masks: bool = False) -> None:
        """End any motion, and discard the state of the scene, including a latched fault."""
        self.end_motion(MotionResult("stopped", ReasonCode.SCENE_RESET, "The scene was reset."))
        self.sensor_state.reset(keep_masks)
        self.reset_grasp()
        self.fault = self.result = self._last_trial = None

    def compute_blockers(self) -> dict[BlockerCode, str]:
        """Return the conditions that prevent a trial now, in descending order of priority."""
        if self.active_motion:
            is_trial = self.active_motion is self._last_trial
            return {"running": ALREADY_RUNNING_MESSAGE if is_trial else ALREADY_MOVING_MESSAGE}
        sensor_state = self.sensor_state
        blockers: dict[BlockerCode, str] = {}
        if self.fault:
            blockers["fault"] = format_fault_blocker(self.fault)
        oldest = sensor_state.get_oldest_reading(self._clock())
        if oldest.age_s >= FAULT_TIMEOUT_S:
            blockers["stale"] = f"No {oldest.device} readings are arriving. Check that device."
        if self._extraction_height is not None:
            blockers["seated"] = (
                "The last trial left the part seated. Retract or reset to go again."
            )
        elif self._is_depth_unobservable():
            blockers["seated"] = (
                "The part's tip is at or below the rim, and this policy has not seen it in this "
                "grasp, so it cannot judge the depth. Retract first."
            )
        if sensor_state.tactile_frame and not sensor_state.is_grasping():
            blockers["grasp"] = (
                "The fingers feel no part. Close the hand on one, or reset the cell."
            )
        if not sensor_state.tracking_results:
            blockers["masks"] = (
                "There are no masks. Click the object and the socket, and accept them."
            )
        elif lost_parts := sensor_state.describe_lost_parts():
            blockers["lost"] = (
                f"The camera has lost the {lost_parts}. Clear its view, or click it again."
            )
        return blockers

    def build_snapshot(self) -> ControlSnapshot:
        sensor_state, motion = self.sensor_state, self.active_motion
        fingers = self._build_finger_statuses()
        desired_twist = motion.desired_twist if motion else ZERO_TWIST
        return ControlSnapshot(
            time=self._clock(),
            blockers=self.compute_blockers(),
            fault=self.fault,
            is_moving=motion is not None,
            motion=MotionTelemetry(desired_twist, self._sent_twist, sensor_state.wrist.force),
            progress=self._last_trial.progress if self._last_trial else None,
            tracking={
                role: TrackingStatus(float(result.confidence), result.is_lost)
                for role, result in sensor_state.tracking_results.items()
            },
            fingers=fingers,
            reading_times=sensor_state.get_reading_times(),
        )

    def get_sensor_frame(self, policy_inputs: bool = False) -> SensorFrame | None:
        """Return the newest sensor frame, if any. `policy_inputs` adds the policy's inputs."""
        sensor_frame = self.sensor_state.get_sensor_frame()
        if not (sensor_frame and policy_inputs):
            return sensor_frame
        is_trial = isinstance(self.active_motion, PolicyMotion)
        inputs = self.policy_controller.get_policy_inputs(self.sensor_state, is_running=is_trial)
        return replace(sensor_frame, policy_inputs=inputs)

    def _require_no_blockers(self) -> None:
        if blockers := self.compute_blockers():
            raise PegboardError(next(iter(blockers.values())))

    def _is_depth_unobservable(self) -> bool:
        """Whether the part's tip may be hidden in the socket while its length is unknown."""
        if self.policy_controller.is_part_length_known() or not self.sensor_state.is_grasping():
            return False
        clearance = self.sensor_state.measure_clearance()
        return clearance is not None and clearance < _MIN_VISIBLE_TIP_CLEARANCE_M

    def _build_finger_statuses(self) -> list[FingerStatus]:
        features = self.sensor_state.get_tactile_features(STATUS_TACTILE_MAX_AGE_S)
        if not features:
            return []
        return [
            FingerStatus(float(strength), bool(in_contact), bool(has_drift))
            for strength, in_contact, has_drift in zip(
                features.strength, features.in_contact, features.has_drift, strict=True
            )
        ]
