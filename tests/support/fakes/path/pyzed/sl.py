"""A stub of the ZED SDK, with its default units, its BGRA channel order and its error codes."""

import os
import time
from enum import Enum
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np

from tests.support.fakes.frame_files import FrameSubscriber

_SERIAL_NUMBER = 12345678
UNIT = Enum("UNIT", {"MILLIMETER": 1000, "METER": 1})
RESOLUTION = Enum("RESOLUTION", "AUTO VGA")
VIEW, MEASURE = Enum("VIEW", "LEFT RIGHT"), Enum("MEASURE", "DEPTH XYZ")
TIME_REFERENCE = Enum("TIME_REFERENCE", "IMAGE CURRENT")
ERROR_CODE = Enum(
    "ERROR_CODE",
    {
        "POTENTIAL_CALIBRATION_ISSUE": -5,
        "CORRUPTED_FRAME": -2,
        "CAMERA_REBOOTING": -1,
        "SUCCESS": 0,
        "CAMERA_NOT_DETECTED": 4,
        "LOW_USB_BANDWIDTH": 7,
    },
)
RuntimeParameters = SimpleNamespace


class InitParameters:
    __slots__ = (
        "camera_disable_self_calib",
        "camera_fps",
        "camera_resolution",
        "coordinate_units",
        "depth_minimum_distance",
        "depth_stabilization",
        "serial",
    )

    def __init__(self) -> None:
        self.coordinate_units, self.serial = UNIT.MILLIMETER, 0

    def set_from_serial_number(self, serial: int) -> None:
        self.serial = serial


class Mat:
    def __init__(self) -> None:
        self._data = np.empty(0)

    def fill(self, data: np.ndarray) -> None:
        """Overwrite the buffer in place, so that a caller's uncopied array changes too."""
        if self._data.shape != data.shape:
            self._data = np.empty_like(data)
        self._data[:] = data

    def get_data(self, deep_copy: bool = False) -> np.ndarray:
        return self._data.copy() if deep_copy else self._data


class Camera:
    """Reads tuples from `$FAKE_LAB/zed`: an error code's name, RGB, depth in metres, intrinsics."""

    def open(self, parameters: InitParameters) -> Any:
        path = Path(os.environ["FAKE_LAB"], "zed")
        self._units_per_metre = parameters.coordinate_units.value
        self._subscriber = FrameSubscriber(path)
        is_connected = parameters.serial == _SERIAL_NUMBER
        self._frame: Any = FrameSubscriber(path).wait_for_frame() if is_connected else None
        return ERROR_CODE.SUCCESS if self._frame else ERROR_CODE.CAMERA_NOT_DETECTED

    def get_camera_information(self) -> Any:
        calibration = SimpleNamespace(left_cam=self._frame[3])
        configuration = SimpleNamespace(calibration_parameters=calibration)
        return SimpleNamespace(camera_configuration=configuration)

    def grab(self, parameters: Any) -> Any:
        self._frame = self._subscriber.wait_for_frame()
        return ERROR_CODE[self._frame[0]] if self._frame else ERROR_CODE.CAMERA_NOT_DETECTED

    def get_timestamp(self, reference: Any) -> Any:
        """As in the SDK, IMAGE is when the frame reached the computer, not when it was exposed."""
        is_image = reference == TIME_REFERENCE.IMAGE
        nanoseconds = self._subscriber.arrival_time_ns if is_image else time.time_ns()
        return SimpleNamespace(get_nanoseconds=lambda: nanoseconds)

    def retrieve_image(self, mat: Mat, view: Any) -> Any:
        mat.fill(cv2.cvtColor(self._frame[1], cv2.COLOR_RGB2BGRA))
        return ERROR_CODE.SUCCESS

    def retrieve_measure(self, mat: Mat, measure: Any) -> Any:
        mat.fill(self._frame[2] * np.float32(self._units_per_metre))
        return ERROR_CODE.SUCCESS

    def close(self) -> None:
        self._frame = None
