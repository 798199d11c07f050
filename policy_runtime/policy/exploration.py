"""Action noise for a policy that has stalled on the socket's rim.

While the camera's view is constant, so is the policy's estimation error. Without noise, a policy
that is a millimetre off would press on the same point indefinitely.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d

_STALL_STEPS = 8
"""The noise starts after this many steps at the rim."""
_RAMP_STEPS = 20
"""It then takes this many steps to reach its full amplitude."""
_RIM_DEPTH_TOLERANCE_M = 0.0025
# NumPy guarantees RandomState's stream across versions, so recordings remain reproducible.
_NOISE_TABLE = gaussian_filter1d(
    np.random.RandomState(0).normal(size=(400, 6)), 1.5, 0, mode="wrap"
)
_NOISE_TABLE *= (1, 1, 0, 0, 0, 2) / _NOISE_TABLE.std(axis=0)


class ExplorationNoise:
    """Deterministic, smooth noise for each scene: `noise_std` in x and y, and twice that in yaw."""

    def __init__(self, scene_count: int, noise_std: float) -> None:
        self._noise_std = noise_std
        self._stalled_steps = np.zeros(scene_count, int)

    def compute_noise(
        self, age: np.ndarray, depth: np.ndarray, is_over_hole: np.ndarray
    ) -> np.ndarray:
        """Advance one policy step, and return the noise (n, 6) to add to the actions.

        Args:
            age: Steps since each scene's history started.
            depth: The policy's estimate of the tip's depth below the rim, in metres.
            is_over_hole: Whether the policy estimates that the tip is above the hole.
        """
        is_at_rim = is_over_hole & (np.abs(depth) < _RIM_DEPTH_TOLERANCE_M)
        should_reset = (age == 0) | (depth >= _RIM_DEPTH_TOLERANCE_M)
        self._stalled_steps = np.where(should_reset, 0, self._stalled_steps + is_at_rim)
        ramp = np.clip((self._stalled_steps - _STALL_STEPS) / _RAMP_STEPS, 0, 1)
        amplitude = self._noise_std * is_at_rim * ramp
        return amplitude[:, None] * _NOISE_TABLE[self._stalled_steps % len(_NOISE_TABLE)]
