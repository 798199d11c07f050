"""Messages about the cell: its status, and the commands that change it."""

from typing import Annotated, Literal

from pydantic import Field

from policy_runtime.devices import FingerName
from policy_runtime.telemetry.blockers import BlockerCode
from policy_runtime.telemetry.motion_result import MotionOutcome
from server.messages.base import Matrix, Message, Name
from server.messages.campaigns import Campaign
from server.messages.masks import ModelStatus
from server.messages.setup import Hardware
from server.messages.trials import Trial


class Blocker(Message):
    """A condition that prevents a trial from starting."""

    code: BlockerCode
    message: str


class PartInfo(Message):
    """A part that the simulated cell can load."""

    name: str
    trained: bool
    """Whether the shipped policies were trained on this part."""
    own: bool = False
    """Whether this is a custom part."""
    clearance: float
    """Between the part and its socket, per side, in metres."""
    digest: str | None = None
    """The content digest of a custom part."""


class Estimate(Message):
    """The policy's estimate of the part's pose relative to the socket."""

    depth: float
    """The depth of the part's tip in the socket, in metres. Negative above the rim."""
    sideways: float
    """The lateral distance from the tip to the socket's axis, in metres."""
    turn: float
    """The rotation angle to an orientation that fits, in radians."""
    seated: float
    """The probability that the part is seated."""


class Progress(Message):
    """The state of the running trial. Times are in seconds."""

    id: int
    elapsed: float
    time_limit: float
    estimate: Estimate | None
    """Null before the policy's first step."""
    force: float
    """The magnitude of the tared wrist force, in newtons."""
    holding: bool
    """Whether the arm is held stationary while the tracker searches for a lost mask."""


class Tracking(Message):
    """The tracker's state for one mask."""

    confidence: float
    lost: bool


class Finger(Message):
    """The state of one fingertip's tactile sensor."""

    name: FingerName
    strength: float
    contact: bool
    drift: bool


class Ages(Message):
    """Seconds since each device's latest reading. Null before its first reading."""

    camera: float | None
    tactile: float | None
    arm: float | None


class Rates(Message):
    """Each device's reading rate and the control loop's tick rate, in hertz."""

    camera: float = 0
    tactile: float = 0
    arm: float = 0
    control: float = 0


class Drive(Message):
    """The commanded twists and the wrist force, in base axes."""

    wanted: list[float]
    """The twist before the guard: vx, vy, vz in m/s, then wx, wy, wz in rad/s."""
    sent: list[float]
    """The twist after the guard, as sent to the arm."""
    force: list[float]
    """The tared wrist force, in newtons."""


class Control(Message):
    """Control ownership. Viewers are identified by the `number` in their `Hello`."""

    holder: int | None = None
    """The viewer that has control."""
    asker: int | None = None
    """The viewer that has requested control."""
    may_take: bool = False
    """Whether the request has timed out, so that `asker` may take control."""


class Status(Message):
    """The state of the cell and of the server."""

    type: Literal["status"] = "status"
    state: Literal["starting", "idle", "running", "moving", "fault"]
    """`running` is a trial; `moving` is any other motion."""
    blockers: list[Blocker]
    """The conditions that prevent a trial from starting, in order of priority."""
    fault: str | None
    simulated: bool
    """Whether any device is simulated."""
    hardware: Hardware | None
    """Null if every device is simulated."""
    part: str
    """The name of the loaded part. Empty until a part is loaded into a real hand."""
    part_digest: str | None
    """The content digest of the loaded part, if it is a simulated custom part."""
    seed: int | None
    scene: int
    """A counter that increases at each reset."""
    parts: list[PartInfo]
    socket_depth: float | None
    policy: str
    model: ModelStatus
    annotation: int | None
    """The open annotation's id."""
    trial: Progress | None
    last_trial: Trial | None
    """The most recent finished trial."""
    continues: int | None = None
    """The id of the trial that a start from this pose would continue."""
    object: Tracking | None
    """Null until masks are accepted."""
    socket: Tracking | None
    """Null until masks are accepted."""
    fingers: list[Finger]
    """Empty before the first tactile frame."""
    ages: Ages
    rates: Rates
    drive: Drive
    hand_closed: bool
    start_taught: bool
    control: Control
    campaign: Campaign | None
    """The running campaign, or else the one most recently run or created."""


class Reset(Message):
    """A request for a new simulated scene."""

    part: str | None = Field(default=None, max_length=100)
    """The loaded part if omitted."""
    seed: int | None = Field(default=None, ge=0, lt=2**32)
    """Random if omitted."""
    keep_masks: bool = False
    """Continue tracking, if the part is unchanged. Without `seed`, the socket is kept too."""


class Truth(Message):
    """The simulator's ground truth."""

    object_pixel: tuple[int, int] | None
    """The x, y of a pixel on the object. Null if none is visible."""
    socket_pixel: tuple[int, int] | None
    """The x, y of a pixel on the socket. Null if none is visible."""
    seated: bool
    """Whether the part is seated. After a trial, its value at the trial's end, until the next
    reset.
    """
    base_from_ee: Matrix
    base_from_camera: Matrix
    twist: list[float]
    """The last command that the simulated arm received."""


class Disturbance(Message):
    """A request to perturb the simulated cell."""

    kind: Literal["knock", "move", "cover", "bump"]
    """Knock the object 10°, move the socket 20 mm, cover the camera for 1 s, or bump it 3°."""


class Jog(Message):
    """A request to move the arm manually."""

    direction: list[Annotated[float, Field(ge=-1, le=1)]] = Field(min_length=6, max_length=6)
    """Translation along, then rotation about, the base's x, y and z. 1 is 20 mm/s or 10°/s."""


class Moved(Message):
    """The result of a scripted move."""

    outcome: MotionOutcome
    reason: str


class Grip(Message):
    """A request to open or close the hand."""

    closed: bool


class PolicyChoice(Message):
    """A request to select the policy for trials outside campaigns."""

    name: Name


class ControlRequest(Message):
    """A request to change control ownership."""

    action: Literal["ask", "keep", "release"]
    """`ask` takes control if it is free. `release` passes it to the requester, or frees it."""


class ViewLink(Message):
    """The parts of a view-only link."""

    token: str
    """Opens the page at `/?token=…`, with permission only to watch and to stop."""
    network_url: str | None
    """The base URL at which other computers reach the server; null if it listens on loopback."""
