"""The shared-memory channels between the real-time processes, and the arm link's messages.

The server creates the channels and passes them to each worker process. Times are seconds on the
monotonic clock.
"""

from dataclasses import dataclass

import numpy as np

from policy_runtime.devices import ArmState, CameraFrame, TactileFrame
from policy_runtime.ipc.shared_value import SharedValue
from policy_runtime.telemetry.reason_codes import ReasonCode
from policy_runtime.telemetry.sensor_frame import SensorFrame, ViewMode
from policy_runtime.telemetry.snapshot import ControlSnapshot

CAMERA_CAPACITY_BYTES = 3_000_000
TACTILE_CAPACITY_BYTES = 2_000_000
SENSOR_FRAME_CAPACITY_BYTES = 5_000_000


class SensorChannels:
    """The newest reading of each device, written by its process. Implements `SensorSource`."""

    def __init__(self) -> None:
        self.camera = SharedValue[CameraFrame](CAMERA_CAPACITY_BYTES)
        self.tactile = SharedValue[TactileFrame](TACTILE_CAPACITY_BYTES)
        self.arm = SharedValue[ArmState]()
        self.simulated_force = SharedValue[np.ndarray]()
        """(3,) force on a simulated hand, which a hardware arm's link adds to its own reading."""

    def get_camera_frame(self) -> CameraFrame | None:
        return self.camera.read()

    def get_tactile_frame(self) -> TactileFrame | None:
        return self.tactile.read()


@dataclass(frozen=True)
class TwistCommand:
    """A guarded EE twist (6,) in base axes, tagged with the motion that issued it."""

    motion_id: int
    issue_time: float
    twist: np.ndarray


@dataclass(frozen=True)
class CommandReceipt:
    """The arm link's confirmation that it has forwarded a `TwistCommand` to the arm."""

    issue_time: float
    delivery_time: float
    expiry_time: float
    """When the deadman stops the arm unless another command follows."""
    total_hold_s: float
    """For how long no command was in force, from the link's start until `delivery_time`."""

    def get_total_hold_s(self, now: float) -> float:
        """Return `total_hold_s` extended to `now`, given that no later command was forwarded."""
        return self.total_hold_s + max(now - self.expiry_time, 0.0)


EMPTY_RECEIPT = CommandReceipt(0.0, 0.0, 0.0, 0.0)
"""Stands in for the receipt until the first command is forwarded."""


@dataclass(frozen=True)
class PermitRevocation:
    """The arm link's notice that it has revoked a motion's permit because of a fault."""

    motion_id: int
    reason_code: ReasonCode
    reason: str
    """Display text for the operator."""


class ArmLinkChannels:
    """The control process writes `command`. The arm link writes `receipt` and `revocation`."""

    def __init__(self) -> None:
        self.command = SharedValue[TwistCommand]()
        self.receipt = SharedValue[CommandReceipt]()
        self.revocation = SharedValue[PermitRevocation]()


class TelemetryChannels:
    """The control process writes `snapshot` and `sensor_frame`, and the server reads them."""

    def __init__(self) -> None:
        self.snapshot = SharedValue[ControlSnapshot]()
        self.sensor_frame = SharedValue[SensorFrame](SENSOR_FRAME_CAPACITY_BYTES)
        self.requested_views = SharedValue[set[ViewMode]]()
        """Written by the server. No sensor frames are published while it is empty."""
