"""The live cell's tared wrist force and force-fault check. Forces are newtons in base axes."""

from collections import deque
from dataclasses import replace

import numpy as np

from policy_runtime.devices import ArmState
from policy_runtime.safety.force_tare import ForceTare
from policy_runtime.safety.guard import SafetyLimits, detect_force_fault

TARE_READING_COUNT = 8
RECOVERY_MARGIN_N = 5.0
"""How far a force near or above the fault limit may grow while the operator backs the arm off."""


class WristForceEstimator:
    """Tares the arm's force readings. The tare persists from one motion to the next."""

    def __init__(self) -> None:
        self._recent_states: deque[ArmState] = deque(maxlen=TARE_READING_COUNT)
        self._update_time = 0.0
        self.reset()

    def reset(self) -> None:
        """Tare again from the next readings. Call this only if the hand is not in contact."""
        self._recent_states.clear()
        self._tare: ForceTare | None = None
        self.force = np.zeros(3)
        """The tared force, with drift compensation. It is zero until `is_tared`."""
        self._uncompensated_force = np.zeros(3)
        self._recovery_limit: float | None = None

    @property
    def force_since_tare(self) -> float:
        """The magnitude of the tared force without drift compensation."""
        return float(np.linalg.norm(self._uncompensated_force))

    @property
    def magnitude(self) -> float:
        """The larger of the force's magnitudes with and without drift compensation."""
        return max(float(np.linalg.norm(self.force)), self.force_since_tare)

    @property
    def is_tared(self) -> bool:
        return self._tare is not None

    def update_force(self, cell_time: float, arm_state: ArmState, is_moving: bool) -> None:
        """Update `force` from the newest arm state.

        `is_moving` enables drift compensation. While the arm is stationary, compensation would
        absorb a sustained contact force into the offset.
        """
        if not self._recent_states or self._recent_states[-1].time != arm_state.time:
            self._recent_states.append(arm_state)
        if not self._tare and len(self._recent_states) == TARE_READING_COUNT:
            self._measure_tare()
        if self._tare:
            interval_s = is_moving * (cell_time - self._update_time)
            self.force = self._tare.update_force(arm_state.force[None], interval_s)[0]
            self._uncompensated_force = arm_state.force - self._tare.initial_offset[0]
        self._update_time = cell_time

    def update_recovery_limit(self, fault_force: float, is_starting_move: bool) -> None:
        """Raise the fault limit of scripted moves, once for each overload.

        The overload ends, and the raised limit with it, when the force is well below `fault_force`.
        """
        raised_limit = self.magnitude + RECOVERY_MARGIN_N
        if raised_limit < fault_force - RECOVERY_MARGIN_N:
            self._recovery_limit = None
        elif is_starting_move and self._recovery_limit is None and raised_limit > fault_force:
            self._recovery_limit = raised_limit

    def find_force_fault(self, limits: SafetyLimits, allow_recovery: bool) -> str | None:
        """Return a fault message if the force is over its limit, or over the recovery limit."""
        fault_force = (allow_recovery and self._recovery_limit) or limits.fault_force
        forces = self.force[None], self._uncompensated_force[None]
        if not detect_force_fault(*forces, replace(limits, fault_force=fault_force))[0]:
            return None
        reason = (
            f"The wrist force was {self.magnitude:.0f} N; the limit is {limits.fault_force:g} N."
        )
        if fault_force > limits.fault_force:
            reason += (
                f" No move can run above {fault_force:.0f} N: open the hand, or relieve the force "
                "with the arm's own controls."
            )
        return reason

    def repeat_tare(self, max_change_n: float) -> None:
        """Tare from the recent readings, if they are within `max_change_n` of the last tare.

        A larger change may be contact. Taring it away would let each restart press harder.
        """
        if not self._tare:
            return
        if np.linalg.norm(self._compute_mean_reading() - self._tare.initial_offset) <= max_change_n:
            self._measure_tare()

    def _compute_mean_reading(self) -> np.ndarray:
        return np.mean([state.force for state in self._recent_states], axis=0)

    def _measure_tare(self) -> None:
        self._tare = ForceTare(1)
        self._tare.reset(slice(None), self._compute_mean_reading())
