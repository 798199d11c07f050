"""Messages about campaigns: series of trials over a set of parts and policies."""

from datetime import datetime
from typing import Literal, Self

from pydantic import Field, model_validator

from server.messages.base import Message, Name, Speed

MAX_TRIAL_COUNT = 10_000
SEED_LIMIT = 2**32
STANDARD_SPREAD = 0.1
"""The standard trial's largest start offset from the socket, in metres along x and along y."""
CampaignState = Literal["paused", "running", "done", "cancelled"]


class CampaignPart(Message):
    """A part that a campaign inserts."""

    name: Name
    socket_depth: float | None = Field(default=None, ge=0.002, le=0.1)
    """In metres. Required if `by_hand`, and refused otherwise: the simulated cell samples it."""


class Plan(Message):
    """The definition of a campaign."""

    name: Name = "Campaign"
    parts: list[CampaignPart] = Field(min_length=1, max_length=100)
    policies: list[Name] = Field(min_length=1, max_length=20)
    trials: int = Field(ge=1, le=MAX_TRIAL_COUNT)
    """The number of trials of each part with each policy."""
    grasp_every: int = Field(default=5, ge=1, le=MAX_TRIAL_COUNT)
    """The number of trials per grasp. Each insertion straightens the part in the hand."""
    by_hand: bool = False
    """Pause for the operator to load each new grasp. Otherwise the simulator loads the parts."""
    blinded: bool = False
    """Hide each trial's policy until the campaign is revealed."""
    speed: Speed = 1.0
    spread: float = Field(default=STANDARD_SPREAD, ge=0, le=STANDARD_SPREAD)
    """The largest start offset from the socket, in metres along x and along y."""
    seed: int | None = Field(default=None, ge=0, lt=SEED_LIMIT)
    """Determines the start poses, and the simulated grasps and socket depths. Random if omitted."""

    @property
    def total(self) -> int:
        """The number of trials in the campaign."""
        return len(self.parts) * len(self.policies) * self.trials

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        for names in ([part.name for part in self.parts], self.policies):
            if duplicate := next((name for name in names if names.count(name) > 1), None):
                raise ValueError(f"{duplicate} is listed twice")
        if self.total > MAX_TRIAL_COUNT:
            raise ValueError(f"that makes {self.total} trials; the most is {MAX_TRIAL_COUNT}")
        for part in self.parts:
            if self.by_hand and part.socket_depth is None:
                raise ValueError(f"give the socket depth of {part.name}, as it is loaded by hand")
            if not self.by_hand and part.socket_depth is not None:
                raise ValueError(f"the simulated cell chooses the socket depth of {part.name}")
        return self


class Counts(Message):
    """Trial counts by outcome. The operator's verdict replaces the automatic outcome."""

    success: int = 0
    failure: int = 0
    stopped: int = 0
    fault: int = 0


class Campaign(Message):
    """A stored campaign and its progress."""

    id: int
    created: datetime
    plan: Plan
    seed: int | None
    """`plan.seed`, or the seed drawn in its place. Null if created before database format 4."""
    unattended: bool
    """Whether the campaign was last started or resumed unattended."""
    state: CampaignState
    message: str
    """The current step, or the reason for the pause and its remedy."""
    total: int
    done: int
    """The number of finished trials of any outcome, except timing faults, which are repeated."""
    counts: Counts
    """The outcomes of the finished trials that have not been deleted."""
    blinded: bool
    """Whether the policy of each trial is still hidden."""
