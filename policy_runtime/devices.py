"""Sensor readings and device protocols, shared by simulated and hardware cells.

Units are SI. `a_from_b` is a 4×4 homogeneous transform that maps points from frame b to frame a.
The base frame has z up. A camera frame has x right, y down and z forward, and pixel centres lie at
integer coordinates. The end-effector (EE) frame lies between the fingertips, with z along the
approach direction. Times are seconds on the control loop's monotonic clock.
"""

from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np

FingerName = Literal["right", "left", "thumb"]
FINGER_NAMES: tuple[FingerName, ...] = ("right", "left", "thumb")
"""The order of the fingers in every per-finger array."""
SENSOR_DEVICES = ("camera", "tactile", "arm")
"""The devices that publish readings."""
FRAME_PERIOD_S = 1 / 30
"""The camera's nominal frame period, which is also the control loop's tick period."""


@dataclass(frozen=True)
class Intrinsics:
    """The image size, focal lengths and principal point of a pinhole camera, in pixels."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float

    @property
    def matrix(self) -> np.ndarray:
        """The 3×3 camera matrix K."""
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]])


@dataclass(frozen=True)
class CameraFrame:
    """An RGB image and its aligned depth image, with the camera's calibration."""

    time: float
    """The capture time, or the arrival time if the device reports no capture time."""
    rgb: np.ndarray
    """(height, width, 3) uint8."""
    depth: np.ndarray
    """(height, width) float32, in metres along the camera's z axis; NaN where there is none."""
    intrinsics: Intrinsics
    base_from_camera: np.ndarray
    """The calibrated pose, which includes the calibration error."""


@dataclass(frozen=True)
class TactileFrame:
    """One image from each fingertip sensor, in the order of `FINGER_NAMES`."""

    time: float
    images: np.ndarray
    """(3, height, width, 3) uint8 RGB."""
    references: np.ndarray
    """Contact-free images of the same shape, captured when the hand was last open."""


@dataclass(frozen=True)
class ArmState:
    """The measured EE pose and wrist force."""

    time: float
    base_from_ee: np.ndarray
    force: np.ndarray
    """(3,) external force on the hand, in newtons and base axes. It is noisy and not tared."""
    simulated_time: float | None = None
    """The clock of a real-time simulator, which may fall behind `time`. None for hardware."""


class SensorSource(Protocol):
    """Non-blocking access to the newest images. Each method returns None before the first."""

    def get_camera_frame(self) -> CameraFrame | None: ...

    def get_tactile_frame(self) -> TactileFrame | None: ...


class ArmInterface(Protocol):
    """A velocity-controlled arm, addressed at its EE frame."""

    def get_arm_state(self) -> ArmState | None:
        """Return the newest state without blocking, or None before the first."""

    def send_twist(self, twist: np.ndarray) -> None:
        """Move the EE at (vx, vy, vz, wx, wy, wz), in base axes, until the next command."""
