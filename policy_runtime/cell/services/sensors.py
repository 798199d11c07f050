"""The worker services of a hardware camera and of hardware tactile sensors."""

import time
from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from policy_runtime.calibration.viewpoint import compute_nominal_camera_pose
from policy_runtime.cell.config import CellConfig
from policy_runtime.devices import CameraFrame, Intrinsics, TactileFrame
from policy_runtime.drivers.interface import Picture
from policy_runtime.drivers.registry import DeviceKind
from policy_runtime.errors import PegboardError
from policy_runtime.ipc.channels import SensorChannels
from policy_runtime.ipc.fault_latch import DeviceFaultLatch
from policy_runtime.ipc.worker import WorkerService
from policy_runtime.perception.tactile import find_gel_circle

MAX_CAMERA_PIXEL_COUNT = 672 * 384
"""A larger image is downscaled to this size, for which the tracker and the channels are sized."""
TACTILE_FRAME_SIZE_PX = 240
_FIRST_FRAME_TIMEOUT_S = 10.0
_MIN_FRAME_AGE_S, _MAX_FRAME_AGE_S = -0.02, 1.0
"""A capture time outside this range is invalid. The minimum allows for clock conversion error."""
_MAX_INVALID_FRAME_COUNT = 15
"""A step of the system clock invalidates a few frames, which are dropped without a fault."""


class SensorService(WorkerService, ABC):
    """Reads an image sensor's driver continuously, and publishes each new reading."""

    kind: DeviceKind

    def __init__(
        self, channels: SensorChannels, cell: CellConfig, fault_latch: DeviceFaultLatch
    ) -> None:
        """Open the device, and block until its first reading is published."""
        fault_latch.clear_fault()
        self._driver = cell.hardware_devices[self.kind].open()
        self._channels, self._fault_latch = channels, fault_latch
        self._last_images: list[np.ndarray] = []
        self.apply_calibration(cell)
        deadline = time.monotonic() + _FIRST_FRAME_TIMEOUT_S
        while not self._forward_reading():
            if time.monotonic() > deadline:
                raise PegboardError(
                    f"No {self.kind} image arrived within {_FIRST_FRAME_TIMEOUT_S:g} s. Check that "
                    "device."
                )

    @abstractmethod
    def apply_calibration(self, cell: CellConfig) -> None:
        """Use the calibration of `cell` for the following readings."""

    def close(self) -> None:
        self._driver.close()

    def tick(self) -> float | None:
        if self._fault_latch.fault_message:
            return None
        with self._fault_latch.latch_errors():
            self._forward_reading()
        return 0

    @abstractmethod
    def _publish_reading(self, reading: Any, timestamp: float) -> None: ...

    def _get_timestamp(self, reading: Any, arrival_time: float) -> float | None:
        """Return the time to publish the reading with, or None to drop it."""
        return arrival_time

    def _forward_reading(self) -> bool:
        """Read the driver once, and return whether a reading was published."""
        reading, now = self._driver.read(), time.monotonic()
        if reading is None:
            return False
        images = [reading.rgb] if isinstance(reading, Picture) else reading
        # A working sensor has noise. A repeated image is from a frozen one, which must time out.
        if any(map(np.array_equal, images, self._last_images)):
            return False
        self._last_images = [image.copy() for image in images]
        if (timestamp := self._get_timestamp(reading, now)) is None:
            return False
        self._publish_reading(reading, timestamp)
        return True


class CameraService(SensorService):
    """Publishes RGB-D frames with validated capture times and the calibrated camera pose."""

    kind = "camera"
    _last_timestamp, _invalid_frame_count = -np.inf, 0

    def apply_calibration(self, cell: CellConfig) -> None:
        """An uncalibrated camera gets the nominal pose for display. No policy runs with it."""
        pose = cell.calibration.base_from_camera
        self._base_from_camera = (
            compute_nominal_camera_pose(cell.socket_position) if pose is None else pose
        )

    def _get_timestamp(self, reading: Picture, arrival_time: float) -> float | None:
        capture_time = arrival_time if reading.capture_time is None else reading.capture_time
        age_s, timestamp = arrival_time - capture_time, min(capture_time, arrival_time)
        if _MIN_FRAME_AGE_S <= age_s <= _MAX_FRAME_AGE_S and timestamp > self._last_timestamp:
            self._last_timestamp, self._invalid_frame_count = timestamp, 0
            return timestamp
        self._invalid_frame_count += 1
        if self._invalid_frame_count > _MAX_INVALID_FRAME_COUNT:
            raise PegboardError(
                f"The camera's capture times are invalid: the last frame's age is {age_s:.3g} s. "
                f"They must increase, and be at most {_MAX_FRAME_AGE_S:g} s old by "
                "time.monotonic(). Check the camera's connection and its driver's capture_time."
            )
        return None

    def _publish_reading(self, reading: Picture, timestamp: float) -> None:
        image = _downscale_image(reading)
        is_valid = np.isfinite(image.depth) & (image.depth > 0)
        depth = np.where(is_valid, image.depth, np.nan).astype(np.float32)
        rgb = np.ascontiguousarray(image.rgb)
        frame = CameraFrame(timestamp, rgb, depth, image.intrinsics, self._base_from_camera)
        self._channels.camera.write(frame)


class TactileService(SensorService):
    """Publishes rectified tactile images, in the order of `FINGER_NAMES`.

    Rectification centres and scales each gel, and rotates it so that a grasp's contact is at the
    bottom of the image.
    """

    kind = "tactile"
    _raw_references: list[np.ndarray] | None = None

    def apply_calibration(self, cell: CellConfig) -> None:
        sensor_names, finger_sensors = self._driver.names, cell.calibration.finger_sensors
        if finger_sensors and sorted(finger_sensors) != sorted(sensor_names):
            raise PegboardError(
                "calibration.finger_sensors names other sensors than [tactile] does. Delete it "
                "and finger_roll_degrees from the cell file, and set the fingers up again."
            )
        self._sensor_indices = [sensor_names.index(name) for name in finger_sensors or sensor_names]
        self._rolls_deg = cell.calibration.finger_roll_degrees or (0, 0, 0)
        if self._raw_references:
            self._set_references(self._raw_references)

    def get_sensor_names(self) -> list[str]:
        """Return the driver's sensor names, in the order in which their images are published."""
        return [self._driver.names[index] for index in self._sensor_indices]

    def capture_references(self) -> None:
        """Use the newest images as the contact-free references. The hand must be open."""
        self._set_references(self._last_images)

    def _set_references(self, raw_images: list[np.ndarray]) -> None:
        """Locate each gel in `raw_images`, and derive the affine warps that rectify them."""
        warps, size = [], TACTILE_FRAME_SIZE_PX
        for index, roll_deg in zip(self._sensor_indices, self._rolls_deg, strict=True):
            x, y, radius = find_gel_circle(raw_images[index])
            warp = cv2.getRotationMatrix2D((x, y), -roll_deg, (size / 2 - 1) / radius)
            warp[:, 2] += (size - 1) / 2 - np.array([x, y])
            warps.append(warp)
        self._raw_references, self._warps = raw_images, warps
        self._rectified_references = self._rectify_images(raw_images)

    def _rectify_images(self, raw_images: list[np.ndarray]) -> np.ndarray:
        return np.array(
            [
                cv2.warpAffine(raw_images[index], warp, (TACTILE_FRAME_SIZE_PX,) * 2)
                for index, warp in zip(self._sensor_indices, self._warps, strict=True)
            ]
        )

    def _publish_reading(self, reading: list[np.ndarray], timestamp: float) -> None:
        # If the hand holds a part at start-up, no contact is detected until it has been opened.
        if self._raw_references is None:
            self.capture_references()
        frame = TactileFrame(timestamp, self._rectify_images(reading), self._rectified_references)
        self._channels.tactile.write(frame)


def _downscale_image(image: Picture) -> Picture:
    """Return `image` with at most `MAX_CAMERA_PIXEL_COUNT` pixels, and matching intrinsics."""
    intrinsics = image.intrinsics
    scale = (MAX_CAMERA_PIXEL_COUNT / (intrinsics.width * intrinsics.height)) ** 0.5
    if scale >= 1:
        return image
    size = int(intrinsics.width * scale), int(intrinsics.height * scale)
    scale_x, scale_y = size[0] / intrinsics.width, size[1] / intrinsics.height
    focal_lengths = intrinsics.fx * scale_x, intrinsics.fy * scale_y
    # Pixel centres lie at integer coordinates, so the image's corner is at (-0.5, -0.5).
    principal_point = (intrinsics.cx + 0.5) * scale_x - 0.5, (intrinsics.cy + 0.5) * scale_y - 0.5
    return replace(
        image,
        rgb=cv2.resize(image.rgb, size, interpolation=cv2.INTER_AREA),
        depth=cv2.resize(image.depth, size, interpolation=cv2.INTER_NEAREST_EXACT),
        intrinsics=Intrinsics(*size, *focal_lengths, *principal_point),
    )
