"""Driver for the Stereolabs ZED Mini stereo camera."""

import time
from enum import Enum

import cv2
from pydantic import PositiveInt

from policy_runtime.devices import Intrinsics
from policy_runtime.drivers.interface import Device, Picture
from policy_runtime.errors import PegboardError
from policy_runtime.plugins import import_optional

_FRAME_RATE_HZ = 30
_TRANSFER_LATENCY_S = 2.5 / _FRAME_RATE_HZ
"""The SDK timestamps a frame when it reaches the computer, 2 to 3 frame periods after exposure."""
_MIN_DEPTH_M = 0.1
_ERROR_HINTS = {
    "CAMERA_NOT_DETECTED": "Check its cable, and camera.serial.",
    "LOW_USB_BANDWIDTH": "Give it a USB 3 port apart from the fingertips' hub.",
    "NO_GPU_COMPATIBLE": "It needs an NVIDIA GPU.",
    "CALIBRATION_FILE_NOT_AVAILABLE": "Open it once with this computer online.",
}


class ZedConfig(Device):
    """The `[camera]` table for `driver = "zed"`."""

    serial: PositiveInt
    """The camera's serial number, without quotes. ZED Explorer shows it."""

    def open(self) -> "ZedDriver":
        return ZedDriver(self)


class ZedDriver:
    """`CameraDriver` that returns the rectified left image and its depth map."""

    def __init__(self, config: ZedConfig) -> None:
        sl = import_optional("pyzed.sl", "Install the ZED SDK, and run its get_python_api.py.")
        self._sl = sl
        parameters = sl.InitParameters()
        parameters.set_from_serial_number(config.serial)
        parameters.camera_resolution = sl.RESOLUTION.VGA
        parameters.camera_fps = _FRAME_RATE_HZ
        parameters.coordinate_units = sl.UNIT.METER
        parameters.depth_minimum_distance = _MIN_DEPTH_M
        # The temporal filter would blur the depth of a moving part.
        parameters.depth_stabilization = 0
        # Self-calibration changes the intrinsics at each start, invalidating hand–eye calibration.
        parameters.camera_disable_self_calib = True
        self._camera = sl.Camera()
        self._image_buffer, self._depth_buffer = sl.Mat(), sl.Mat()
        self._raise_for_error(self._camera.open(parameters))
        configuration = self._camera.get_camera_information().camera_configuration
        self._left_camera = configuration.calibration_parameters.left_cam

    def read(self) -> Picture | None:
        sl, camera, left = self._sl, self._camera, self._left_camera
        error_code = camera.grab(sl.RuntimeParameters())
        self._raise_for_error(error_code)
        if error_code in (sl.ERROR_CODE.CORRUPTED_FRAME, sl.ERROR_CODE.CAMERA_REBOOTING):
            return None
        self._raise_for_error(camera.retrieve_image(self._image_buffer, sl.VIEW.LEFT))
        self._raise_for_error(camera.retrieve_measure(self._depth_buffer, sl.MEASURE.DEPTH))
        depth = self._depth_buffer.get_data(deep_copy=True)
        height, width = depth.shape
        rgb = cv2.cvtColor(self._image_buffer.get_data(), cv2.COLOR_BGRA2RGB)
        intrinsics = Intrinsics(width, height, left.fx, left.fy, left.cx, left.cy)
        return Picture(rgb, depth, intrinsics, self._get_capture_time())

    def close(self) -> None:
        self._camera.close()

    def _get_capture_time(self) -> float:
        """Convert the last frame's timestamp from the SDK's clock to `time.monotonic()`."""
        image_ns, current_ns = (
            self._camera.get_timestamp(reference).get_nanoseconds()
            for reference in (self._sl.TIME_REFERENCE.IMAGE, self._sl.TIME_REFERENCE.CURRENT)
        )
        return time.monotonic() - (current_ns - image_ns) / 1e9 - _TRANSFER_LATENCY_S

    def _raise_for_error(self, error_code: Enum) -> None:
        """Raise for a code above `SUCCESS`. Codes below it are warnings."""
        if error_code.value > self._sl.ERROR_CODE.SUCCESS.value:
            hint = _ERROR_HINTS.get(error_code.name, "Run ZED Diagnostic.")
            raise PegboardError(f"The ZED camera reports {error_code.name}. {hint}")
