"""Driver for an Intel RealSense depth camera, or for playback of a recording from one."""

import time
from typing import Any, Self

import cv2
import numpy as np
from pydantic import Field, model_validator

from policy_runtime.devices import Intrinsics
from policy_runtime.drivers.interface import Device, FilePath, Picture
from policy_runtime.errors import PegboardError
from policy_runtime.plugins import import_optional

_READ_TIMEOUT_MS = 100
_FRAME_RATE_HZ = 30
_DISTORTION_GRID_STEP_PX = 8
"""Distortion is evaluated on a grid and interpolated, because each point takes one SDK call."""


class RealSenseConfig(Device):
    """The `[camera]` table for `driver = "realsense"`."""

    serial: str | None = Field(default=None, pattern=r"^\w+$")
    """The camera's serial number, in quotes. rs-enumerate-devices shows it."""
    recording: FilePath | None = None
    """A file to play in place of a camera."""
    size: tuple[int, int] = (640, 360)
    """A width and height at which it offers both colour and depth."""

    @model_validator(mode="after")
    def _require_one_source(self) -> Self:
        if (self.serial is None) == (self.recording is None):
            raise ValueError("give either serial, the camera's serial number, or recording")
        return self

    def open(self) -> "RealSenseDriver":
        return RealSenseDriver(self)


class RealSenseDriver:
    """`CameraDriver` that aligns depth to the colour image, and undistorts both."""

    def __init__(self, config: RealSenseConfig) -> None:
        self._rs = rs = import_optional("pyrealsense2", "Install it with pip; it needs libusb.")
        try:
            stream_config, self._pipeline = rs.config(), rs.pipeline()
            if config.recording:
                stream_config.enable_device_from_file(str(config.recording), False)
            else:
                stream_config.enable_device(config.serial)
            width, height = config.size
            for stream, pixel_format in (
                (rs.stream.depth, rs.format.z16),
                (rs.stream.color, rs.format.rgb8),
            ):
                stream_config.enable_stream(stream, width, height, pixel_format, _FRAME_RATE_HZ)
            profile = self._pipeline.start(stream_config)
        except RuntimeError as error:
            raise PegboardError(
                f"Cannot start the RealSense camera ({error}). Check its USB 3 cable, "
                "camera.serial and camera.size."
            ) from None
        self._is_playback = config.recording is not None
        self._aligner = rs.align(rs.stream.color)
        model = profile.get_stream(rs.stream.color).as_video_stream_profile().get_intrinsics()
        self._intrinsics = Intrinsics(
            model.width, model.height, model.fx, model.fy, model.ppx, model.ppy
        )
        self._undistortion_maps = (
            self._compute_undistortion_maps(model) if any(model.coeffs) else None
        )

    def read(self) -> Picture | None:
        try:
            has_frames, frames = self._pipeline.try_wait_for_frames(_READ_TIMEOUT_MS)
            if not (has_frames and frames.get_color_frame() and frames.get_depth_frame()):
                return None
            capture_time = self._get_capture_time(frames.get_depth_frame())
            frames = self._aligner.process(frames)
        except RuntimeError as error:
            raise PegboardError(f"The RealSense camera failed ({error}). Check it.") from None
        depth_frame = frames.get_depth_frame()
        rgb = np.array(frames.get_color_frame().get_data())
        depth = np.asarray(depth_frame.get_data()) * np.float32(depth_frame.get_units())
        if self._undistortion_maps is not None:
            rgb = cv2.remap(rgb, *self._undistortion_maps, cv2.INTER_LINEAR)
            depth = cv2.remap(depth, *self._undistortion_maps, cv2.INTER_NEAREST)
        return Picture(rgb, depth, self._intrinsics, capture_time)

    def close(self) -> None:
        self._pipeline.stop()

    def _get_capture_time(self, frame: Any) -> float | None:
        """Convert a frame's timestamp to `time.monotonic()`; None if it is on another clock.

        The global time domain, which is the default, gives the start of the sensor's readout. The
        system time domain gives the arrival in the kernel. Both use the current system clock.
        """
        domain = frame.get_frame_timestamp_domain()
        if self._is_playback or domain == self._rs.timestamp_domain.hardware_clock:
            return None
        return time.monotonic() - (time.time() - frame.get_timestamp() / 1000)

    def _compute_undistortion_maps(self, model: Any) -> tuple[np.ndarray, np.ndarray]:
        """Return the (height, width) source x and y of each pinhole pixel, for `cv2.remap`.

        Args:
            model: The colour stream's `rs.intrinsics`, which include the distortion coefficients.
        """
        size, step = np.array([model.width, model.height]), _DISTORTION_GRID_STEP_PX
        grid = np.indices(size[::-1] // step + 2)[::-1].transpose(1, 2, 0) * step
        rays = (grid.reshape(-1, 2) - (model.ppx, model.ppy)) / (model.fx, model.fy)
        pixels = [self._rs.rs2_project_point_to_pixel(model, [x, y, 1]) for x, y in rays.tolist()]
        distorted_grid = np.array(pixels, np.float32).reshape(grid.shape)
        rows, columns = np.indices((model.height, model.width), np.float32) / step
        map_x, map_y = cv2.split(cv2.remap(distorted_grid, columns, rows, cv2.INTER_LINEAR))
        return map_x, map_y
