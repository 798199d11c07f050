"""Messages about annotations: prompts on a frozen camera frame, and the resulting masks."""

from typing import Literal

from pydantic import ConfigDict, Field, FiniteFloat

from server.messages.base import Message

Role = Literal["object", "socket"]
MAX_POINTS = 64


class Mask(Message):
    """A binary image, run-length encoded. Sizes are in pixels."""

    width: int
    height: int
    area: int
    runs: list[int]
    """Lengths of alternating outside and inside runs, row by row, starting outside."""


class Point(Message):
    """A click, in image pixels. Pixel centres have integer coordinates."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=False)

    x: FiniteFloat
    y: FiniteFloat
    include: bool = True
    """Whether the pixel is on the part."""


class Box(Message):
    """A bounding box, in image pixels."""

    left: FiniteFloat
    top: FiniteFloat
    right: FiniteFloat
    bottom: FiniteFloat


class Prompt(Message):
    """The complete prompt for one part. One with no points and no box clears the part's mask."""

    points: list[Point] = Field(default=[], max_length=MAX_POINTS)
    box: Box | None = None
    candidate: int | None = Field(default=None, ge=0)
    """The index of the candidate to use. The model's best if omitted."""
    edit_tracked: bool | None = None
    """Whether the points edit the tracked mask, instead of producing a new one.

    With no points, true restores the tracked mask. If omitted, it is true for a prompt that has
    only exclude points.
    """


class Candidate(Message):
    """A mask that the model proposes, with its score."""

    mask: Mask
    score: float


class Selection(Message):
    """One part's mask in an annotation."""

    mask: Mask | None = None
    candidates: list[Candidate] = Field(default=[])
    """Best first. Empty if the mask was cleared or carried over from tracking."""
    candidate: int | None = None
    points: list[Point] = Field(default=[])
    box: Box | None = None
    edit_tracked: bool = False
    """Whether the mask is the tracked one, with `points` applied to it."""


class Annotation(Message):
    """The masks selected on one frozen frame, whose size is given in pixels."""

    id: int
    width: int
    height: int
    object: Selection
    socket: Selection


class ModelStatus(Message):
    """The loading state of the segmentation model."""

    name: str
    state: Literal["loading", "ready", "failed"]
    message: str | None = None
