"""The result of a trial or a scripted move."""

from dataclasses import dataclass
from typing import Literal

from policy_runtime.telemetry.reason_codes import ReasonCode

MotionOutcome = Literal["success", "failure", "stopped", "fault"]
TRIAL_TIME_LIMIT_S = 20.0
"""A full-speed trial fails after this long. A slowed trial gets proportionally longer."""


@dataclass(frozen=True)
class MotionResult:
    """How a motion ended. Only trials have the measurements after `reason`."""

    outcome: MotionOutcome
    reason_code: ReasonCode
    reason: str
    """Display text for the operator. Programs compare `reason_code` instead."""
    duration: float | None = None
    """Seconds of cell time, excluding stalls."""
    depth: float | None = None
    """The policy's last estimate of the insertion depth, in metres."""
    peak_force: float | None = None
    """The largest magnitude of the tared wrist force, in newtons."""
    start_tilt: float | None = None
    """The policy's first estimate of the part's tilt from the socket's axis, in radians."""
