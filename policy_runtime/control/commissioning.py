"""The three slow motions that verify a new cell, in increasing order of risk."""

import math
from collections.abc import Iterator

import numpy as np

from policy_runtime.control.commands import VisitCommand
from policy_runtime.control.motion import STALE_TIMEOUT_S, ZERO_TWIST, TwistGenerator
from policy_runtime.control.policy_controller import PolicyController
from policy_runtime.control.primitives import MotionPrimitives
from policy_runtime.control.sensor_state import SensorState
from policy_runtime.devices import SENSOR_DEVICES
from policy_runtime.errors import PegboardError
from policy_runtime.geometry.poses import compute_pose_error
from policy_runtime.policy.runner import PolicyOutput
from policy_runtime.safety.force_tare import TRAINED_DRIFT_N
from policy_runtime.safety.guard import SafetyLimits

_AXIS_NAMES = {2: "along z", 0: "along x", 1: "along y", 3: "about x", 4: "about y", 5: "about z"}
"""By twist component, in the order of testing."""
_TEST_AMPLITUDES = np.repeat([0.01, math.radians(5)], 3)
"""The test displacement of each twist component, in metres and radians."""
_TEST_SPEED_FRACTION = 0.8
_MAX_DEVIATION_FRACTION = 0.4
"""The allowed deviation from the commanded path, as a fraction of the test amplitude."""
_MIN_TRAVEL_FRACTION = 0.7
_SETTLING_DURATION_S = 0.3

_REHEARSAL_DURATION_S = 2.0
_MIN_RATE_FRACTION = 0.8
_MAX_HEADING_ERROR_DEG = 60
"""Far from the socket, both horizontal actions saturate, which alone can give an error of 45°."""
_MIN_START_OFFSET_M = 0.04
_MIN_START_CLEARANCE_M = 0.03

_APPROACH_TIMEOUT_S = 40.0
_HOVER_CLEARANCE_M = 0.025
_MIN_APPROACH_CLEARANCE_M = 0.008
_ESTIMATED_OFFSET_TOLERANCE_M = 0.008
"""For the policy's estimate of the horizontal offset between the part and the socket."""
_MEASURED_OFFSET_TOLERANCE_M = 0.025
"""For the same offset, as measured between the centres of the two point clouds."""


class CommissioningMotions:
    """Creates the twist generator of each `CommissioningStep`."""

    def __init__(self, sensor_state: SensorState, limits: SafetyLimits) -> None:
        self._sensor_state, self._limits = sensor_state, limits
        self._primitives = MotionPrimitives(sensor_state, limits)
        self.measured_lag_s: float | None = None
        """The delay from a command to the reported motion, from the last `check_axes`."""

    def check_axes(self, speed: float) -> TwistGenerator:
        """Move out and back on each twist component, to detect wrong units or coordinate frames."""
        sensor_state, limits = self._sensor_state, self._limits.scale_speeds(speed)
        start_pose, lags_s = sensor_state.get_ee_pose(), []
        speeds = (
            np.repeat([limits.max_linear_speed, limits.max_angular_speed], 3) * _TEST_SPEED_FRACTION
        )
        for axis, axis_name in _AXIS_NAMES.items():
            twist, duration_s = np.eye(6)[axis] * speeds, _TEST_AMPLITUDES[axis] / speeds[axis]
            origin, start_time = sensor_state.get_ee_pose(), sensor_state.get_arm_cell_time()
            elapsed_s = 0.0
            while elapsed_s < duration_s:
                yield twist
                elapsed_s = sensor_state.get_arm_cell_time() - start_time
                travel_at_stop = self._measure_travel(origin, axis, elapsed_s / duration_s)
            while sensor_state.get_arm_cell_time() - start_time < elapsed_s + _SETTLING_DURATION_S:
                yield ZERO_TWIST
            final_travel = self._measure_travel(origin, axis, elapsed_s / duration_s)
            if final_travel < _MIN_TRAVEL_FRACTION * elapsed_s / duration_s:
                raise PegboardError(
                    f"The arm went only {final_travel:.0%} of the way {axis_name}. Start with the "
                    "hand pointing down in free air, away from the workspace's walls."
                )
            # At constant speed, the travel after the last command is proportional to the lag.
            lags_s.append((final_travel - travel_at_stop) / final_travel * elapsed_s)
            yield from self._primitives.generate_twists(VisitCommand(start_pose))
        lag_s = self.measured_lag_s = max(float(np.median(lags_s)), 0)
        return f"The arm followed on all six axes, {lag_s * 1e3:.0f} ms behind its commands."

    def rehearse_policy(self, controller: PolicyController) -> TwistGenerator:
        """Run the policy with the arm stationary, and check its rate and horizontal direction."""
        socket_offset, horizontal_actions = self._require_start_offset(), []
        for output in self._run_policy(controller, _REHEARSAL_DURATION_S):
            if output:
                horizontal_actions.append(output.action[0, :2])
            yield ZERO_TWIST
        min_step_count = _MIN_RATE_FRACTION * _REHEARSAL_DURATION_S / controller.period_s
        if len(horizontal_actions) < min_step_count:
            raise PegboardError("The policy cannot keep its rate. Close other programs.")
        mean_action = np.mean(horizontal_actions, axis=0)
        error_deg = math.degrees(abs(np.angle(complex(*mean_action) / complex(*socket_offset))))
        if error_deg > _MAX_HEADING_ERROR_DEG:
            raise PegboardError(
                f"The policy would head {error_deg:.0f}° away from the socket. Check both masks, "
                "and calibrate the camera again."
            )
        return f"The policy would head for the socket, within {error_deg:.0f}°."

    def approach_socket(self, controller: PolicyController) -> TwistGenerator:
        """Let the policy move the part above the socket, but not descend to it."""
        max_offset = np.linalg.norm(self._require_start_offset()) + _MEASURED_OFFSET_TOLERANCE_M
        twist = ZERO_TWIST
        for output in self._run_policy(controller, _APPROACH_TIMEOUT_S):
            if output:
                clearance = self._sensor_state.measure_clearance()
                offset = np.linalg.norm(self._measure_socket_offset())
                if (
                    clearance is None
                    or clearance < _MIN_APPROACH_CLEARANCE_M
                    or offset > max_offset
                ):
                    raise PegboardError("The part strayed. Calibrate the camera again.")
                if (
                    np.hypot(*output.pose_error[0, :2]) < _ESTIMATED_OFFSET_TOLERANCE_M
                    and offset < _MEASURED_OFFSET_TOLERANCE_M
                ):
                    return (
                        f"The policy brought the part over the socket, {clearance * 1e3:.0f} mm up."
                    )
                twist = output.twist[0].copy()
                if clearance < _HOVER_CLEARANCE_M:
                    # Climb back to the hover height, with a proportional gain of 1/s.
                    twist[2] = max(twist[2], _HOVER_CLEARANCE_M - clearance)
            self._check_force_drift()
            yield twist
        raise PegboardError(f"The part was not over the socket within {_APPROACH_TIMEOUT_S:g} s.")

    def _run_policy(
        self, controller: PolicyController, duration_s: float
    ) -> Iterator[PolicyOutput | None]:
        """Yield once per tick: the policy's output if a step was due, and otherwise None."""
        sensor_state = self._sensor_state
        next_step_time = sensor_state.get_arm_cell_time()
        deadline = next_step_time + duration_s
        controller.restart_history()
        while (cell_time := sensor_state.get_arm_cell_time()) < deadline:
            arm_time = sensor_state.get_reading_times()["arm"]
            oldest = sensor_state.get_oldest_in_cell_time(arm_time, SENSOR_DEVICES)
            lost_parts = sensor_state.describe_lost_parts()
            if lost_parts or oldest.age_s > 2 * STALE_TIMEOUT_S:
                raise PegboardError(f"The {lost_parts or oldest.device} was lost. Try again.")
            output = None
            if cell_time >= next_step_time:
                next_step_time = max(next_step_time + controller.period_s, cell_time)
                _, output = controller.run_step(sensor_state)
                if not np.isfinite(output.twist).all():
                    raise PegboardError("The policy gave an output that is not a number.")
            yield output

    def _measure_travel(self, origin: np.ndarray, axis: int, commanded_travel: float) -> float:
        """Return the travel on `axis` from the pose `origin`, in units of the test amplitude.

        Raises PegboardError if the arm has left the commanded path, or the force has changed.
        """
        travel = compute_pose_error(self._sensor_state.get_ee_pose(), origin) / _TEST_AMPLITUDES
        nearest_on_path = np.eye(6)[axis] * travel[axis].clip(0, commanded_travel)
        if np.abs(travel - nearest_on_path).max() > _MAX_DEVIATION_FRACTION:
            raise PegboardError(
                f"Told to move {_AXIS_NAMES[axis]}, the arm moved otherwise. Check its driver's "
                "units and frames, and that nothing else commands it."
            )
        self._check_force_drift()
        return float(travel[axis])

    def _check_force_drift(self) -> None:
        if (force := self._sensor_state.wrist.force_since_tare) > TRAINED_DRIFT_N:
            raise PegboardError(
                f"The force reading changed by {force:.0f} N. If the hand touched nothing, set "
                "the tool's mass and zero the joint torques in the arm's web app."
            )

    def _require_start_offset(self) -> np.ndarray:
        """Return the socket's offset. Raises PegboardError if the part starts too close to it."""
        clearance = self._sensor_state.measure_clearance() or 0
        if (
            clearance < _MIN_START_CLEARANCE_M
            or np.linalg.norm(self._measure_socket_offset()) < _MIN_START_OFFSET_M
        ):
            raise PegboardError(
                f"Jog the part at least {_MIN_START_CLEARANCE_M * 1e3:g} mm above the socket and "
                f"{_MIN_START_OFFSET_M * 1e3:g} mm to one side, in the camera's view."
            )
        return self._measure_socket_offset()

    def _measure_socket_offset(self) -> np.ndarray:
        """Return the horizontal vector (2,) from the part to the socket, in base axes."""
        object_centre, socket_centre = self._sensor_state.get_cloud_centres()
        return (socket_centre - object_centre)[:2]
