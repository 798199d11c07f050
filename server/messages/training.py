"""Messages about custom parts, jobs and the policy library."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, JsonValue

from policy_runtime.policy.manifest import Ancestor, Score
from server.messages.base import Message, Name
from sim_trainer.assemblies.custom.description import CustomPart, Shape
from sim_trainer.jobs.kinds import JobKindName

JobState = Literal["queued", "running", "done", "failed", "cancelled"]


def _validate_directory_name(name: str) -> str:
    if name.startswith(".") or set(name) & set("/\\") or len(name.encode()) > 200:
        raise ValueError(
            "a policy's name cannot begin with a dot, contain a slash, or exceed 200 bytes"
        )
    return name


PolicyName = Annotated[Name, AfterValidator(_validate_directory_name)]


class Draft(Message):
    """A prism within the hand's size limits, not yet stored."""

    shape: Shape
    width_mm: tuple[float, float]
    symmetry: int
    """The order of its rotational symmetry about its axis, or 0 if it is round."""
    plastic_grams: float
    """Its mass if it were solid plastic."""
    plate_mm: list[list[tuple[float, float]]]
    """The socket plate's top view, as rings of x, y: the exterior, then the hole."""


class NewPart(CustomPart):
    """A request to store a custom part."""

    name: Name


class StoredPart(Draft):
    """A stored custom part."""

    id: int
    name: str
    clearance_mm: float
    mass_g: float


class JobRequest(Message):
    """A request to queue a job."""

    kind: JobKindName
    config: dict[str, Any] = {}
    """The settings that `GET /api/job-kinds` describes for `kind`. Omitted ones take defaults."""
    name: PolicyName | None = None
    """The name of the job, and of the policy that it produces."""
    engine: Name | None = None
    """`mujoco`, `mujoco-warp`, or the label of one of the server's Isaac Gym interpreters.

    The default is `mujoco`.
    """
    cluster: Name | None = None
    """The label of one of the server's Ray clusters. If omitted, the job runs on the server."""


class JobProgress(Message):
    """A job's progress: `done` of the `steps` of its current stage."""

    stage: str
    done: int
    steps: int
    seconds_left: float | None
    """The estimated time until the whole job ends. Null unless it is running."""


class Job(Message):
    """A stored job."""

    id: int
    created: datetime
    name: str
    kind: JobKindName
    config: dict[str, JsonValue]
    """The job's settings, with every default filled in."""
    engine: str | None
    cluster: str | None
    state: JobState
    cause: str | None
    """The error message of a failed job."""
    scores: dict[str, Score]
    """By part, or by variant for a study. From simulated trials with corrupted ground-truth masks.
    """
    trials: str = "trials of unknown conditions"
    """`standard trials`, or how the trials behind `scores` differ from those."""
    part_labels: dict[str, str] = {}
    """By name, a label for each custom part that has since been deleted or replaced."""
    policy: str | None
    """The library name of the policy that the job produced."""
    progress: JobProgress | None = None
    waiting: bool = False
    """Whether the job is suspended or deferred because a hardware trial is running."""
    clip: int | None = None
    """The modification time of the job's clip, in Unix seconds. Null if there is no clip."""


class Curve(Message):
    """One training metric over the steps of a stage."""

    name: str
    steps: list[int]
    values: list[float]


class Log(Message):
    """The output of a job's process."""

    text: str
    """The last 20 kB."""


class JobKinds(Message):
    """The options for a `JobRequest`."""

    schemas: dict[JobKindName, dict[str, Any]]
    """The JSON Schema of each kind's config, with its defaults."""
    engines: list[str]
    """The Isaac Gym labels. `mujoco` and `mujoco-warp` are always valid too."""
    clusters: list[str]


class CellSettings(Message):
    """The training settings that match this cell."""

    config: dict[str, Any]
    """A partial config, to merge into that of a job that trains a student."""
    notes: list[str]


class ScoreSheet(Message):
    """The scores of one evaluation of a policy."""

    source: str
    clearance_mm: float | None
    """The clearance used for all parts. Null if each part had its default."""
    scores: dict[str, Score]
    trials: str
    """`standard trials`, or how the trials behind `scores` differ from those."""
    part_labels: dict[str, str]
    """By name, a label for each custom part that this server lacks, or has in another shape."""
    verified: bool
    """Whether a digest ties the scores to these weights. Older manifests have none."""


class PolicyEntry(Message):
    """A policy in the library."""

    name: str
    shipped: bool
    problem: str | None = None
    """Why the policy cannot be used. The fields below are then empty."""
    digest: str = ""
    inputs: list[str] = []
    lineage: list[Ancestor] = []
    engine: str = ""
    version: str | None = None
    """The Pegboard version that saved the bundle, if recorded."""
    parts: str = ""
    """The parts of its most recent training, apart from generated outlines."""
    sheets: list[ScoreSheet] = []
