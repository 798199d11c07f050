"""Recent EE poses, for pairing a camera frame with the pose at its capture time."""

from bisect import bisect_right
from collections import deque

import numpy as np

from policy_runtime.devices import ArmState
from policy_runtime.geometry.poses import apply_pose_delta, compute_pose_error

_MAX_STATE_COUNT = 64
"""About two seconds of control ticks, which is longer than any frame is used."""


class PoseHistory:
    """A bounded sequence of arm states, in order of time."""

    def __init__(self) -> None:
        self._states: deque[ArmState] = deque(maxlen=_MAX_STATE_COUNT)

    def add_state(self, state: ArmState) -> None:
        """Append `state`, after discarding any states that are not older than it."""
        while self._states and self._states[-1].time >= state.time:
            self._states.pop()
        self._states.append(state)

    def interpolate_pose(self, timestamp: float) -> np.ndarray:
        """Return `base_from_ee` at `timestamp`; outside the history, the nearest pose."""
        index = bisect_right(self._states, timestamp, key=lambda state: state.time)
        if index in (0, len(self._states)):
            return self._states[max(index - 1, 0)].base_from_ee
        before, after = self._states[index - 1], self._states[index]
        fraction = (timestamp - before.time) / (after.time - before.time)
        delta = compute_pose_error(after.base_from_ee, before.base_from_ee)
        return apply_pose_delta(before.base_from_ee, fraction * delta)
