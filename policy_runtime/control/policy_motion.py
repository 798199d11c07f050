"""A trial: the motion that executes a policy until the part is seated, or the trial fails."""

import math
from dataclasses import dataclass, replace

import numpy as np

from policy_runtime.control.motion import ZERO_TWIST, Motion
from policy_runtime.control.policy_controller import PolicyController
from policy_runtime.control.sensor_state import SensorState
from policy_runtime.control.trial_timer import TrialTimer
from policy_runtime.devices import SENSOR_DEVICES, ArmState
from policy_runtime.policy.observation import Observation
from policy_runtime.policy.runner import PolicyOutput
from policy_runtime.policy.termination import TerminationDetector
from policy_runtime.recording import schema
from policy_runtime.recording.recorder import Recorder
from policy_runtime.safety.guard import SafetyLimits
from policy_runtime.telemetry.motion_result import MotionResult
from policy_runtime.telemetry.reason_codes import ReasonCode
from policy_runtime.telemetry.snapshot import InsertionEstimate, TrialProgress

TRACKING_TIMEOUT_S = 2.0
"""A lost part holds the arm at once, and is a fault after this long."""
_CONTACT_FREE_CLEARANCE_M = 0.02
"""A part that is this far above the rim is not in contact, so any measured force is drift."""
_EARLY_STEP_FRACTION = 0.15
"""A step may run this fraction of a period early, so that jitter cannot delay it by a frame."""
_SEATED_RESULT = MotionResult("success", ReasonCode.SEATED, "The part is seated.")
_DROPPED_RESULT = MotionResult("failure", ReasonCode.DROPPED, "The part was dropped.")
_INVALID_OUTPUT_RESULT = MotionResult(
    "fault", ReasonCode.INVALID_POLICY_OUTPUT, "The policy gave an output that is not a number."
)


@dataclass(frozen=True)
class _PolicyStep:
    timestamp: float
    observation: Observation
    output: PolicyOutput


class PolicyMotion(Motion):
    """Steps a policy at its own rate, repeats its twist on the ticks between, and records both."""

    def __init__(
        self,
        now: float,
        sensor_state: SensorState,
        limits: SafetyLimits,
        controller: PolicyController,
        socket_depth: float,
        time_limit_s: float,
        recorder: Recorder | None,
    ) -> None:
        super().__init__(sensor_state, limits, SENSOR_DEVICES)
        self.recorder, self._controller = recorder, controller
        self.progress = TrialProgress(0.0, time_limit_s, estimate=None, force=0.0, is_paused=False)
        self._termination = TerminationDetector(np.array([socket_depth]))
        cell_time = sensor_state.get_cell_time(now)
        self._timer = TrialTimer(cell_time, controller.period_s)
        self._last_tracked_time = self._next_step_time = cell_time
        self._policy_twist = ZERO_TWIST
        self._is_step_tick = False
        self._unrecorded_step: _PolicyStep | None = None
        self._peak_force = 0.0
        self._start_tilt: float | None = None

        is_contact_free = (sensor_state.measure_clearance() or 0) > _CONTACT_FREE_CLEARANCE_M
        sensor_state.wrist.repeat_tare(
            math.inf if is_contact_free else limits.vertical_force_thresholds[1]
        )
        controller.restart_history()
        if recorder:
            recorder.write_event(now, "start")
            recorder.write_memory(now, controller.copy_memory())

    def advance(self, now: float, hold_fraction: float) -> MotionResult | None:
        cell_time = self._sensor_state.get_cell_time(now)
        lost_parts = self._sensor_state.describe_lost_parts()
        self._timer.update(cell_time, hold_fraction, self._find_stale_device(now))
        if not lost_parts:
            self._last_tracked_time = cell_time
        self._update_progress(now, lost_parts)
        result = self._find_fault(now, hold_fraction, allow_recovery=False)
        if result := result or self._check_trial_limits(cell_time, lost_parts):
            return result

        is_paused = bool(lost_parts) or self._is_waiting_for_sensors(now)
        period_s = self._controller.period_s
        self._is_step_tick = cell_time >= self._next_step_time - _EARLY_STEP_FRACTION * period_s
        # A step that waits for a late reading stays due, so that it runs when the reading arrives.
        if self._is_step_tick and self._find_stale_device(now):
            self._is_step_tick, self._policy_twist = False, ZERO_TWIST
        if self._is_step_tick:
            self._next_step_time = max(self._next_step_time, cell_time - 0.5 * period_s) + period_s
            result = self._run_step(now, is_paused)
        self.desired_twist = ZERO_TWIST if is_paused else self._policy_twist
        return result

    def record_tick(self, now: float, arm_state: ArmState, sent_twist: np.ndarray) -> None:
        """Record this tick. Call it after sending, so that the recorder cannot delay the twist."""
        self._record_pending_step()
        if self.recorder and (sensor_frame := self._sensor_state.get_sensor_frame()):
            command = schema.CommandRecord(
                frame_age_s=now - sensor_frame.camera_frame.time,
                desired_twist=self.desired_twist,
                sent_twist=sent_twist,
                base_from_ee=arm_state.base_from_ee,
                force=self._sensor_state.wrist.force,
            )
            self.recorder.write_command(now, command)
            if self._is_step_tick:
                self.recorder.write_sensor_frame(now, sensor_frame, sent_twist)

    def finish_trial(self, now: float, result: MotionResult) -> MotionResult:
        """Close the recording, and return `result` with the trial's measurements.

        If the recording could not be written, the result becomes a fault.
        """
        self._record_pending_step()
        if self.recorder:
            if sensor_frame := self._sensor_state.get_sensor_frame():
                self.recorder.write_sensor_frame(now, sensor_frame, ZERO_TWIST)
            self.recorder.write_event(now, result.outcome, result.reason)
            self.recorder.close()
        return replace(
            self._find_recording_fault() or result,
            duration=self.progress.elapsed,
            depth=self.progress.estimate.depth if self.progress.estimate else None,
            peak_force=self._peak_force,
            start_tilt=self._start_tilt,
        )

    def _update_progress(self, now: float, lost_parts: str) -> None:
        is_lost = bool(lost_parts)
        if self.recorder and is_lost != self.progress.is_paused:
            self.recorder.write_event(now, "lost" if is_lost else "found", lost_parts)
        force = float(np.linalg.norm(self._sensor_state.wrist.force))
        self._peak_force = max(self._peak_force, force)
        self.progress = replace(
            self.progress, elapsed=self._timer.elapsed_s, force=force, is_paused=is_lost
        )

    def _check_trial_limits(self, cell_time: float, lost_parts: str) -> MotionResult | None:
        """Check the control rate, the tracking, the recording and the time limit, in that order."""
        if fault := self._timer.find_rate_fault():
            return fault
        if cell_time - self._last_tracked_time > TRACKING_TIMEOUT_S:
            reason = f"The camera lost the {lost_parts} for {TRACKING_TIMEOUT_S:g} s."
            return MotionResult("fault", ReasonCode.TRACKING_LOST, reason)
        if fault := self._find_recording_fault():
            return fault
        if self.progress.elapsed >= self.progress.time_limit:
            reason = f"The part was not seated within {self.progress.time_limit:.3g} s."
            timeout = MotionResult("failure", ReasonCode.TIMEOUT, reason)
            return self._timer.attribute_failure(timeout)
        return None

    def _find_recording_fault(self) -> MotionResult | None:
        if self.recorder and self.recorder.error_message:
            return MotionResult("fault", ReasonCode.RECORDING_FAILED, self.recorder.error_message)
        return None

    def _record_pending_step(self) -> None:
        step, self._unrecorded_step = self._unrecorded_step, None
        if self.recorder and step:
            self.recorder.write_policy_step(step.timestamp, step.observation, step.output)

    def _run_step(self, now: float, is_paused: bool) -> MotionResult | None:
        """Step the policy unless `is_paused`, then check whether the part is seated or dropped."""
        depth, self._policy_twist = np.array([-np.inf]), ZERO_TWIST
        if not is_paused:
            observation, output = self._controller.run_step(self._sensor_state)
            self._unrecorded_step = _PolicyStep(now, observation, output)
            if not np.isfinite([output.twist, output.pose_error]).all():
                return _INVALID_OUTPUT_RESULT
            self._policy_twist, depth = output.twist[0], output.depth
            estimate = InsertionEstimate.from_policy_output(schema.encode_policy_output(output))
            self.progress = replace(self.progress, estimate=estimate)
            if self._start_tilt is None and observation.is_visible[0]:
                self._start_tilt = math.hypot(*output.pose_error[0, 3:5])
        # This also runs while paused: a part that falls out of view is a drop, not a camera fault.
        if not (tactile_features := self._sensor_state.get_tactile_features()):
            return None
        ee_height = self._sensor_state.get_capture_pose()[2, 3:]
        is_seated, is_dropped = self._termination.update(
            depth, tactile_features.in_contact[None], ee_height
        )
        if is_dropped[0]:
            return self._timer.attribute_failure(_DROPPED_RESULT)
        return _SEATED_RESULT if is_seated[0] else None
