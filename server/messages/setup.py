"""Messages about the set-up and commissioning of a cell."""

from typing import Literal

from pydantic import Field

from policy_runtime.drivers.registry import DeviceKind
from server.messages.base import Matrix, Message, Name

StepName = Literal[
    "force", "drift", "axes", "camera", "hand", "fingers", "roll", "rehearsal", "approach"
]
Push = Literal["up", "back", "left"]
Commission = Literal["axes", "rehearsal", "approach"]


class Hardware(Message):
    """The state of a cell that has at least one real device."""

    real: list[DeviceKind]
    enabled: bool | None
    """Whether motion is enabled. Null if neither the arm nor the hand is real."""
    most_speed: float
    """The maximum `speed` of a trial. Below 1 until the cell is commissioned."""
    unattended_allowed: bool


class Enable(Message):
    """A request to enable or disable motion."""

    enabled: bool


class Load(Message):
    """A request to grasp a part. `socket_depth` is in metres."""

    part: Name
    socket_depth: float = Field(ge=0.002, le=0.1)


class SetupStep(Message):
    """The state of one set-up step."""

    name: StepName
    needed: bool
    """False if any device that the step needs is simulated."""
    done: bool
    note: str
    """The result of the step's last run, or its progress."""


class Viewpoint(Message):
    """The camera's position relative to the socket. `distance` is in metres."""

    bearing_degrees: float
    elevation_degrees: float
    distance: float


class Viewpoints(Message):
    """A range of viewpoints, as the minimum and maximum of each coordinate."""

    bearing_degrees: tuple[float, float]
    elevation_degrees: tuple[float, float]
    distance: tuple[float, float]


class Mounting(Message):
    """The camera's viewpoint, compared with the policy's training range."""

    trained: Viewpoints
    """The viewpoints that the selected policy was trained for."""
    actual: Viewpoint | None
    """Null until the camera is calibrated."""
    objection: str | None
    """Why the camera's mounting blocks trials. Null if it does not."""


class BoardView(Message):
    """One image of the calibration board."""

    corners: int
    """The number of detected corners."""
    residual: float | None
    """The reprojection error, in pixels. Null until there is a solution."""


class HandEye(Message):
    """The state of the hand-eye calibration. Lengths are in metres."""

    square: float
    estimated_square: float | None
    """The side of a board square, estimated from the arm's motion. Null until there is a solution.
    """
    views: list[BoardView]
    base_from_camera: Matrix | None
    doubt: tuple[float, float] | None
    """The standard errors of the camera's position, in metres, and direction, in radians."""
    objection: str | None
    """Why the solution cannot be saved yet."""


class Setup(Message):
    """The state of the cell's set-up."""

    drivers: dict[DeviceKind, str]
    steps: list[SetupStep]
    mounting: Mounting
    hand_eye: HandEye


class Square(Message):
    """A request to set the calibration board's scale."""

    square: float = Field(ge=0.005, le=0.1)
    """The side of one square of the printed board, in metres."""


class Board(Message):
    """A request to show or hide a calibration board on the simulated hand."""

    shown: bool
