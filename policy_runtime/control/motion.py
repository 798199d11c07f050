"""The base class of all arm motions, with their shared fault checks, and scripted motions."""

from abc import ABC, abstractmethod
from collections.abc import Generator

import numpy as np

from policy_runtime.control.sensor_state import SensorState
from policy_runtime.devices import ArmState
from policy_runtime.errors import PegboardError
from policy_runtime.safety.arm_link import FAULT_TIMEOUT_S
from policy_runtime.safety.following_error import FollowingMonitor
from policy_runtime.safety.guard import SafetyLimits, limit_twist
from policy_runtime.telemetry.motion_result import MotionResult
from policy_runtime.telemetry.reason_codes import ReasonCode

STALE_TIMEOUT_S = 0.15
"""An older reading holds the arm. At `FAULT_TIMEOUT_S` it is a fault."""
ZERO_TWIST = np.zeros(6)
TwistGenerator = Generator[np.ndarray, None, str]
"""Yields one desired twist per tick, and returns a success message or raises PegboardError."""


class Motion(ABC):
    """A source of desired twists, which the control loop advances on each tick until it ends."""

    def __init__(
        self, sensor_state: SensorState, limits: SafetyLimits, required_devices: tuple[str, ...]
    ) -> None:
        """The arm moves only while all `required_devices` have fresh readings."""
        self.desired_twist = ZERO_TWIST
        """(6,) EE twist in base axes, before the guard."""
        self.following_monitor: FollowingMonitor | None = FollowingMonitor()
        self._sensor_state, self._limits = sensor_state, limits
        self._required_devices = required_devices

    @abstractmethod
    def advance(self, now: float, hold_fraction: float) -> MotionResult | None:
        """Set `desired_twist` for this tick, or return a result to end the motion.

        `hold_fraction` is the fraction of the time since the last tick for which the deadman held
        the arm.
        """

    def compute_safe_twist(self, arm_state: ArmState) -> np.ndarray:
        """Return `desired_twist` as limited by the guard."""
        pose, force = arm_state.base_from_ee, self._sensor_state.wrist.force
        return limit_twist(self.desired_twist[None], pose[None], force[None], self._limits)[0]

    def _find_fault(
        self, now: float, hold_fraction: float, allow_recovery: bool
    ) -> MotionResult | None:
        """Check the wrist force, the readings' ages and the following error, in that order."""
        sensor_state = self._sensor_state
        if reason := sensor_state.wrist.find_force_fault(self._limits, allow_recovery):
            return MotionResult("fault", ReasonCode.FORCE_FAULT, reason)
        oldest = sensor_state.get_oldest_reading(now, self._required_devices)
        if oldest.age_s >= FAULT_TIMEOUT_S:
            return MotionResult(
                "fault",
                ReasonCode.SENSOR_TIMEOUT,
                f"No {oldest.device} reading came for {FAULT_TIMEOUT_S} s. The device has failed, "
                "or the computer is overloaded.",
            )
        if not self.following_monitor:
            return None
        if hold_fraction:
            self.following_monitor.suspend(sensor_state.get_cell_time(now))
        return self.following_monitor.check_pose(
            sensor_state.get_arm_cell_time(), sensor_state.get_ee_pose()
        )

    def _find_stale_device(self, now: float) -> str | None:
        oldest = self._sensor_state.get_oldest_in_cell_time(now, self._required_devices)
        return oldest.device if oldest.age_s > STALE_TIMEOUT_S else None

    def _is_waiting_for_sensors(self, now: float) -> bool:
        return bool(self._find_stale_device(now)) or not self._sensor_state.wrist.is_tared


class ScriptedMotion(Motion):
    """A move that takes its twists from a generator. It requires only the arm's readings."""

    def __init__(
        self, sensor_state: SensorState, limits: SafetyLimits, twists: TwistGenerator
    ) -> None:
        super().__init__(sensor_state, limits, ("arm",))
        self._twists = twists
        sensor_state.wrist.update_recovery_limit(limits.fault_force, is_starting_move=True)

    def advance(self, now: float, hold_fraction: float) -> MotionResult | None:
        if fault := self._find_fault(now, hold_fraction, allow_recovery=True):
            return fault
        try:
            is_waiting = self._is_waiting_for_sensors(now)
            self.desired_twist = ZERO_TWIST if is_waiting else next(self._twists)
        except StopIteration as completion:
            return MotionResult("success", ReasonCode.MOVE_COMPLETED, completion.value)
        except PegboardError as error:
            return MotionResult("failure", ReasonCode.MOVE_FAILED, str(error))
        return None
