"""Zero offset and drift compensation of the wrist force, in training and live control.

A Gen3's force estimate drifts by as much as a firm contact. Forces are newtons in base axes.
"""

import numpy as np

TRAINED_DRIFT_N = 10.0
"""The drift that the shipped policy is known to tolerate."""
MAX_DRIFT_N = 12.0
"""Bounds the drift estimate, and so the contact force that it can conceal."""
_FILTER_TIME_CONSTANT_S = 0.1
_DRIFT_TIME_CONSTANT_S = 0.3
_CONTACT_THRESHOLD_N = 2.0
_MAX_FREE_DRIFT_RATE_N_S = 5.0
"""In N/s. Even the slowest contact force builds up faster."""
_CONTACT_DRIFT_RATE_N_S = 0.7


class ForceTare:
    """Tracks slow changes of the force reading in n cells. Tracking nearly stops in contact."""

    def __init__(self, cell_count: int) -> None:
        self.initial_offset = np.zeros((cell_count, 3))
        """The reading at the last `reset`, without drift."""
        self._drift, self._filtered_force = np.zeros((2, cell_count, 3))

    def reset(self, indices: np.ndarray | slice, reading: np.ndarray) -> None:
        """Take `reading` as the zero offset of the cells at `indices`."""
        self.initial_offset[indices] = reading
        self._drift[indices] = self._filtered_force[indices] = 0

    def update_force(self, reading: np.ndarray, interval_s: float) -> np.ndarray:
        """Return the tared force (n, 3), and advance the drift estimate by `interval_s`."""
        force = reading - self.initial_offset - self._drift
        filter_gain = min(interval_s / _FILTER_TIME_CONSTANT_S, 1)
        self._filtered_force += filter_gain * (force - self._filtered_force)
        magnitude = np.linalg.norm(self._filtered_force, axis=1, keepdims=True) + 1e-9
        drift_rate = np.where(
            magnitude < _CONTACT_THRESHOLD_N,
            np.minimum(magnitude / _DRIFT_TIME_CONSTANT_S, _MAX_FREE_DRIFT_RATE_N_S),
            _CONTACT_DRIFT_RATE_N_S,
        )
        step_s = min(interval_s, _FILTER_TIME_CONSTANT_S)
        self._drift += self._filtered_force / magnitude * drift_rate * step_s
        self._drift /= np.maximum(
            np.linalg.norm(self._drift, axis=1, keepdims=True) / MAX_DRIFT_N, 1
        )
        self._unwind_upward_drift()
        return force

    def _unwind_upward_drift(self) -> None:
        """Remove the upward drift that would otherwise read as a downward force on the hand.

        A long press is indistinguishable from upward drift. Once it ends, the reading falls below
        the offset, and the guard would block the lift.
        """
        correction = np.clip(
            -_CONTACT_THRESHOLD_N - self._filtered_force[:, 2], 0, self._drift[:, 2].clip(min=0)
        )
        self._drift[:, 2] -= correction
        self._filtered_force[:, 2] += correction
