"""The control loop's state, as published after each tick."""

from dataclasses import dataclass

import numpy as np

from policy_runtime.telemetry.blockers import BlockerCode


@dataclass(frozen=True)
class InsertionEstimate:
    """The policy's estimate of the part's pose relative to the socket."""

    depth: float
    """Depth of the tip below the rim, in metres; negative above it."""
    horizontal_error: float
    """Horizontal distance of the tip from the socket's axis, in metres."""
    rotation_error: float
    """Magnitude of the orientation error, in radians."""
    seated_probability: float
    """Probability that the part is seated."""

    @staticmethod
    def from_policy_output(policy_output: dict[str, np.ndarray]) -> "InsertionEstimate":
        """Extract the estimate from the arrays of a single cell's `/decision` message."""
        pose_error = policy_output["error"][0]
        return InsertionEstimate(
            depth=float(policy_output["depth"][0]),
            horizontal_error=float(np.linalg.norm(pose_error[:2])),
            rotation_error=float(np.linalg.norm(pose_error[3:])),
            seated_probability=float(policy_output["seated"][0]),
        )


@dataclass(frozen=True)
class MotionTelemetry:
    """The twists and the force of one tick, in base axes. The twists are zero when idle."""

    desired_twist: np.ndarray
    """(6,) the desired twist, before the guard."""
    sent_twist: np.ndarray
    """(6,) the commanded twist, after the guard."""
    force: np.ndarray
    """(3,) the tared wrist force, in newtons."""


@dataclass(frozen=True)
class TrialProgress:
    """The progress of a trial. Times are seconds of cell time, excluding stalls."""

    elapsed: float
    time_limit: float
    estimate: InsertionEstimate | None
    """None before the policy's first step."""
    force: float
    """Magnitude of the tared wrist force, in newtons."""
    is_paused: bool
    """Whether the arm is paused because the tracker has lost a part."""


@dataclass(frozen=True)
class TrackingStatus:
    """The tracker's state for one part."""

    confidence: float
    is_lost: bool


@dataclass(frozen=True)
class FingerStatus:
    """The contact state of one fingertip sensor, from its `TactileFeatures`."""

    strength: float
    in_contact: bool
    has_drift: bool


@dataclass(frozen=True)
class ControlSnapshot:
    """The control loop's state after a tick."""

    time: float
    blockers: dict[BlockerCode, str]
    """The message of each blocker that the control loop knows of."""
    fault: str | None
    """The message of the latched fault."""
    is_moving: bool
    """Whether a trial or a scripted move is active."""
    motion: MotionTelemetry
    progress: TrialProgress | None
    """The progress of the active trial, or the final progress of the scene's last trial."""
    tracking: dict[str, TrackingStatus]
    """By part role; empty until masks are accepted."""
    fingers: list[FingerStatus]
    """In the order of `FINGER_NAMES`; empty before the first tactile frame."""
    reading_times: dict[str, float]
    """The timestamp of each device's newest reading."""
