"""Messages for replay. Times are seconds since the trial's start; twists are in base axes."""

from server.messages.base import Message, Name
from server.messages.cell import Drive, Estimate


class Tick(Drive):
    """One tick of the control loop."""

    time: float


class Step(Message):
    """One step of the policy."""

    time: float
    twist: list[float]
    """The twist that the policy commanded, before the guard, in m/s and rad/s."""
    estimate: Estimate


class Event(Message):
    """A recorded event, such as a disturbance."""

    time: float
    kind: str
    detail: str


class Timeline(Message):
    """The time series of one recording."""

    frames: list[float]
    """The time of each camera frame."""
    ticks: list[Tick]
    steps: list[Step]
    events: list[Event]
    truncated: bool
    """Whether the end of the recording is missing, after a crash or an incomplete copy."""


class RerunRequest(Message):
    """A request to run a policy on a recording's observations."""

    policy: Name


class Rerun(Message):
    """A policy's outputs for a recording's observations."""

    policy: str
    same_weights: bool
    """Whether the trial was recorded with these weights."""
    steps: list[Step]
    largest_difference: float
    """The largest absolute difference from the recorded actions, whose range is −1 to 1."""
