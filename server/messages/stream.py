"""The messages of the stream socket, other than `Status`."""

from typing import Annotated, Literal

from pydantic import Field

from policy_runtime.telemetry.sensor_frame import ViewMode
from server.messages.base import Matrix, Message
from server.messages.cell import Status
from server.messages.masks import Mask


class Hello(Message):
    """The first message on the socket."""

    type: Literal["hello"] = "hello"
    viewer: str
    """The viewer's id, to send in the `Pegboard-Viewer` header."""
    number: int
    """The number that identifies this viewer to other viewers."""
    view_only: bool


class Span(Message):
    """A byte range of a binary message, counted from the start of its payload."""

    offset: int
    length: int


class Camera(Message):
    """The camera's pinhole intrinsics, in pixels, and its pose."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    base_from_camera: Matrix


class FrameHeader(Message):
    """The header of one binary message."""

    sequence: int
    captured: float
    """The capture time, in seconds since the Unix epoch, on the server's clock."""
    view: ViewMode
    quality: Literal["high", "low"]
    camera: Camera
    base_from_ee: Matrix
    object_mask: Mask | None
    socket_mask: Mask | None
    object_cloud: Span
    """Little-endian float32 x, y, z, in metres in the base frame."""
    socket_cloud: Span
    """Encoded like `object_cloud`."""
    image: Span
    """The colour image, as JPEG. At low quality it is smaller than the camera's size."""
    tactile: list[Span]
    """The right, left and thumb images: JPEG in the raw view, greyscale PNG in the policy view."""


class Acknowledge(Message):
    """Sent by a viewer when it has drawn or skipped a binary message."""

    type: Literal["ack"]
    sequence: int


class Alive(Message):
    """Sent by a viewer in response to each status."""

    type: Literal["alive"]


class Watch(Message):
    """Sent by a viewer to select its view. No frames are sent before it, or after a null view."""

    type: Literal["watch"]
    view: ViewMode | None


ViewerMessage = Annotated[Acknowledge | Alive | Watch, Field(discriminator="type")]
SOCKET_MESSAGES = (Hello, Status, FrameHeader, Acknowledge, Alive, Watch)
