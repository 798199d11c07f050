"""Messages about trials, their verdicts and their history."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import AwareDatetime, ConfigDict, Field, PlainSerializer

from policy_runtime.telemetry.motion_result import MotionOutcome
from server.messages.base import MAX_ID, Message, Speed

Verdict = Literal["success", "failure"]
Tag = Literal["missed", "on the rim", "jammed", "slipped", "dropped", "lost from view", "other"]
Text = Annotated[str, Field(max_length=200)]
Timestamp = Annotated[
    AwareDatetime,
    Field(gt=datetime(1, 1, 3, tzinfo=UTC), lt=datetime(9999, 12, 29, tzinfo=UTC)),
    # The stored format, in which text order equals time order.
    PlainSerializer(lambda timestamp: timestamp.astimezone(UTC).isoformat(), str),
]
BLINDED = "blinded"
"""Replaces a policy's name and digest until its campaign is revealed."""


class Attendance(Message):
    """The supervision that a motion requires."""

    unattended: bool = False
    """Allow the motion to run with no viewer connected."""
    viewer: str | None = Field(default=None, max_length=64)
    """From `Hello`. The arm stops if this viewer is lost or, if omitted, when all viewers are."""


class TrialRequest(Attendance):
    """A request to start a trial."""

    speed: Speed = 1.0


class Trial(Message):
    """A stored trial."""

    id: int
    started: datetime
    part: str
    seed: int | None
    simulated: bool
    unattended: bool
    policy: str
    policy_digest: str
    outcome: MotionOutcome | None = None
    """The automatic outcome. Null while the trial is running."""
    reason: str | None = None
    """A sentence that explains the outcome, for display."""
    duration: float | None = None
    """In seconds."""
    depth: float | None = None
    """The policy's last estimate of the insertion depth, in metres. Negative above the rim."""
    peak_force: float | None = None
    """The largest tared wrist force, in newtons."""
    start_tilt: float | None = None
    """The policy's first estimate of the part's tilt from vertical, in radians."""
    socket_depth: float | None = None
    """In metres."""
    speed: float = 1.0
    """A fraction of the guard's speed limits."""
    disturbed: bool = False
    """Whether the simulated cell was deliberately perturbed during the trial."""
    campaign: int | None = None
    blinded: bool = False
    verdict: Verdict | None = None
    """The operator's verdict. Results count it in place of `outcome`, which is kept."""
    provisional: bool = False
    """Whether this hardware trial's success or failure still awaits the operator's verdict."""
    tag: Tag | None = None
    note: str = ""
    binned: bool = False
    continues: int | None = None
    """The id of the trial from whose end pose this one started. Results exclude continuations."""
    part_digest: str | None = None
    """The content digest of a simulated custom part."""
    spread: float | None = None
    """The campaign's largest start offset in x and y, in metres. Null if none was recorded."""
    version: str | None = None
    """The Pegboard version that ran the trial. Null if it was not recorded."""
    timing_fault: bool = False
    """Whether a slow computer or a sensor timeout ended the trial, and it has no `verdict`.

    Results exclude such trials.
    """


class Review(Message):
    """The operator's changes to a trial. An omitted field is unchanged; null clears a field."""

    verdict: Verdict | None = None
    tag: Tag | None = None
    note: str = Field(default="", max_length=2000)


class Filter(Message):
    """Conditions on trials. A trial must match every field that is given."""

    part: Text | None = None
    policy: Text | None = None
    outcome: MotionOutcome | None = None
    """Matches the operator's verdict if there is one, and otherwise the automatic outcome."""
    campaign: int | None = Field(default=None, ge=0, le=MAX_ID)
    simulated: bool | None = None
    since: Timestamp | None = None
    until: Timestamp | None = None
    text: Text | None = None
    """A case-insensitive substring of the part's name, the reason, the tag or the note."""


class HistoryQuery(Filter):
    """A filter, and the page of matching trials to return."""

    model_config = ConfigDict(extra="ignore")

    binned: bool = False
    """List the trials in the bin instead."""
    limit: int = Field(default=50, ge=1, le=1000)
    before: int | None = Field(default=None, ge=0, le=MAX_ID)
    after: int | None = Field(default=None, ge=0, le=MAX_ID)
    """List the `limit` trials that directly follow this id, still newest first."""


class TrialPage(Message):
    """One page of the trials that match a query."""

    trials: list[Trial]
    """Newest first."""
    total: int
    """The number of matching trials on all pages."""
    next_before: int | None
    """Pass as `before` for the next page; null on the last."""


class Names(Message):
    """The part and policy names that occur in stored trials."""

    parts: list[str]
    policies: list[str]
