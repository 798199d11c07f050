"""The following error: how far the arm's measured motion is from its commanded motion.

A displacement is a 6-vector in base axes: a translation in metres and a rotation in radians.
"""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from policy_runtime.geometry.poses import compute_pose_error
from policy_runtime.telemetry.motion_result import MotionResult
from policy_runtime.telemetry.reason_codes import ReasonCode

MAX_LAG_S = 0.3
"""The arm may execute a command up to this long after it was issued."""
_WINDOW_DURATION_S = 3.0
_TOLERANCES = np.array([0.005, math.radians(3)])
"""The allowed position error in metres, and the allowed orientation error in radians."""
_PATH_TOLERANCE = 0.1
"""The fraction of the commanded path length that is added to `_TOLERANCES`."""


@dataclass(frozen=True)
class _CommandSample:
    cell_time: float
    displacement: np.ndarray
    """The integral of the commanded twists until `cell_time`."""


@dataclass(frozen=True)
class _OffsetSample:
    """Bounds on the measured displacement minus the commanded one, over all allowed lags."""

    cell_time: float
    path_lengths: np.ndarray
    """The commanded linear and angular path length until `cell_time`."""
    lower: np.ndarray
    upper: np.ndarray


class FollowingMonitor:
    """Compares the integral of the commanded twists with the integral of the pose changes.

    The two differ by a constant offset if the arm follows. Because the lag is unknown, each pose
    sample only bounds that offset on each axis. The following error is the distance between the
    bounds of the newest sample and those of any other sample in the window.
    """

    def __init__(self) -> None:
        self._commands: deque[_CommandSample] = deque()
        self._twist = np.zeros(6)
        self._measured_displacement, self._path_lengths = np.zeros(6), np.zeros(2)
        self._last_pose: np.ndarray | None = None
        self._samples: deque[_OffsetSample] = deque()
        self._resume_time = -math.inf

    def record_command(self, cell_time: float, twist: np.ndarray) -> None:
        """Record the twist that is in force from `cell_time` on."""
        displacement = np.zeros(6)
        if self._commands:
            step = self._twist * (cell_time - self._commands[-1].cell_time)
            displacement = self._commands[-1].displacement + step
            self._path_lengths = self._path_lengths + _compute_norms(step)
        self._commands.append(_CommandSample(cell_time, displacement))
        self._twist = twist
        window_start_time = cell_time - _WINDOW_DURATION_S
        while len(self._commands) > 1 and self._commands[1].cell_time < window_start_time:
            self._commands.popleft()

    def suspend(self, cell_time: float) -> None:
        """Discard the history, because commands until `cell_time` may not have reached the arm."""
        self._samples.clear()
        self._resume_time = cell_time + MAX_LAG_S

    def check_pose(self, cell_time: float, base_from_ee: np.ndarray) -> MotionResult | None:
        """Return a fault if the pose measured at `cell_time` is inconsistent with the commands."""
        if self._last_pose is None:
            self.suspend(cell_time)
        else:
            self._measured_displacement += compute_pose_error(base_from_ee, self._last_pose)
        self._last_pose = base_from_ee.copy()
        if cell_time < self._resume_time or not self._commands:
            return None

        commanded_displacements = self._get_displacements(cell_time - MAX_LAG_S, cell_time)
        offsets = self._measured_displacement - commanded_displacements
        lower, upper = offsets.min(axis=0), offsets.max(axis=0)
        self._samples.append(_OffsetSample(cell_time, self._path_lengths, lower, upper))
        while self._samples[0].cell_time < cell_time - _WINDOW_DURATION_S:
            self._samples.popleft()
        path_lengths = np.array([sample.path_lengths for sample in self._samples])
        lowers = np.array([sample.lower for sample in self._samples])
        uppers = np.array([sample.upper for sample in self._samples])
        errors = _compute_norms(np.maximum(lower - uppers, lowers - upper).clip(min=0))
        if (errors <= _TOLERANCES + _PATH_TOLERANCE * (self._path_lengths - path_lengths)).all():
            return None
        distance, angle = errors.max(axis=0)
        return MotionResult(
            "fault",
            ReasonCode.FOLLOWING_ERROR,
            f"The arm deviated from its commanded motion by {distance * 1e3:.0f} mm and "
            f"{math.degrees(angle):.0f}°. It may be near a singularity or a joint limit.",
        )

    def _get_displacements(self, start_time: float, end_time: float) -> np.ndarray:
        """Return the commanded displacement at both times and at each command between them."""
        times = np.array([command.cell_time for command in self._commands] + [math.inf])
        times[-1] = max(end_time, times[-2])
        rows = [command.displacement for command in self._commands]
        rows.append(rows[-1] + self._twist * (times[-1] - times[-2]))
        query_times = np.append(times[(times > start_time) & (times < end_time)], end_time)
        query_times = np.append(query_times, start_time)
        return np.column_stack([np.interp(query_times, times, axis) for axis in np.array(rows).T])


def _compute_norms(vectors: np.ndarray) -> np.ndarray:
    """Return the linear and the angular norm (..., 2) of 6-vectors (..., 6)."""
    return np.linalg.norm(vectors.reshape(*vectors.shape[:-1], 2, 3), axis=-1)
