"""A trial's clock, which excludes the time lost to a slow computer or a late sensor."""

from collections import defaultdict, deque
from dataclasses import dataclass

from policy_runtime.telemetry.motion_result import MotionResult
from policy_runtime.telemetry.reason_codes import ReasonCode

_WINDOW_DURATION_S = 4.0
_MAX_WINDOW_STALL_S = 3.2
_MAX_WINDOW_MISSED_S = 2.0
_MAX_FAILURE_STALL_FRACTION = 0.1
_MIN_FAILURE_STALL_S = 0.5


@dataclass(frozen=True)
class _Stall:
    cell_time: float
    duration_s: float
    missed_s: float
    """The part of `duration_s` in which the policy also missed its steps."""


class TrialTimer:
    """Measures a trial's duration and its stalls, in cell time.

    A stall is an interval in which the policy did not control the arm because a command or a
    sensor reading was late.
    """

    def __init__(self, cell_time: float, policy_period_s: float) -> None:
        self._start_time = self._cell_time = cell_time
        self._policy_period_s = policy_period_s
        self._stall_s = 0.0
        self._stall_s_by_cause: dict[str, float] = defaultdict(float)
        self._recent_stalls: deque[_Stall] = deque()

    @property
    def elapsed_s(self) -> float:
        """Time since the start, excluding stalls."""
        return max(self._cell_time - self._start_time - self._stall_s, 0.0)

    def update(self, cell_time: float, hold_fraction: float, stale_device: str | None) -> None:
        """Account for the interval since the previous tick.

        `hold_fraction` is the fraction of it for which the deadman held the arm. `stale_device`
        names the device whose reading is too old for the arm to move, if there is one.
        """
        interval_s, self._cell_time = cell_time - self._cell_time, cell_time
        missed_s = max(interval_s - self._policy_period_s, 0.0)
        cause = "commands reached the arm late"
        if stale_device:
            missed_s, cause = interval_s, f"{stale_device} readings arrived late"
        duration_s = max(interval_s * hold_fraction, missed_s)
        if duration_s > 1e-6:
            self._stall_s += duration_s
            self._stall_s_by_cause[cause] += duration_s
            self._recent_stalls.append(_Stall(cell_time, duration_s, missed_s))
        while self._recent_stalls and (
            self._recent_stalls[0].cell_time < cell_time - _WINDOW_DURATION_S
        ):
            self._recent_stalls.popleft()

    def find_rate_fault(self) -> MotionResult | None:
        """Return a fault if stalls take up too much of the last `_WINDOW_DURATION_S`.

        Holds alone have the higher limit: a policy that keeps its rate only advances more slowly.
        """
        stall_s = sum(stall.duration_s for stall in self._recent_stalls)
        missed_s = sum(stall.missed_s for stall in self._recent_stalls)
        if stall_s > _MAX_WINDOW_STALL_S or missed_s > _MAX_WINDOW_MISSED_S:
            return self._build_fault()
        return None

    def attribute_failure(self, failure: MotionResult) -> MotionResult:
        """Return `failure`, or a fault instead if stalls may have caused it."""
        total_s = self._cell_time - self._start_time
        max_stall_s = max(_MAX_FAILURE_STALL_FRACTION * total_s, _MIN_FAILURE_STALL_S)
        return self._build_fault() if self._stall_s > max_stall_s else failure

    def _build_fault(self) -> MotionResult:
        cause = max(self._stall_s_by_cause, key=self._stall_s_by_cause.__getitem__)
        return MotionResult(
            "fault",
            ReasonCode.CONTROL_RATE,
            f"The control loop could not keep its rate: {cause}, which cost {self._stall_s:.1f} s "
            f"of {self._cell_time - self._start_time:.1f} s. The computer is probably overloaded. "
            "Close other programs.",
        )
