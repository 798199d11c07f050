"""Driver for three AllSight fingertip sensors, which are USB video (UVC) cameras."""

import re
import threading
from pathlib import Path

import cv2
import numpy as np
from pydantic import field_validator

from policy_runtime.drivers.interface import Device, FilePath
from policy_runtime.errors import PegboardError

_READ_TIMEOUT_S = 0.1


class AllSightConfig(Device):
    """The `[tactile]` table for `driver = "allsight"`."""

    paths: tuple[FilePath, FilePath, FilePath]
    """Three paths under /dev/v4l/by-id that end in video-index0, in any order."""

    @field_validator("paths")
    @classmethod
    def _require_persistent_paths(cls, paths: tuple[Path, ...]) -> tuple[Path, ...]:
        for path in paths:
            if re.fullmatch(r"/dev/video\d+", str(path)):
                raise ValueError(f"{path} may be another camera after a reboot")
        if len(set(paths)) < len(paths):
            raise ValueError("a path is given twice")
        return paths

    def open(self) -> "AllSightDriver":
        return AllSightDriver(self)


class AllSightDriver:
    """`TactileDriver` that returns the latest image of each sensor.

    One thread per sensor reads continuously; otherwise OpenCV's queue would return stale frames.
    """

    def __init__(self, config: AllSightConfig) -> None:
        self.names = tuple(map(str, config.paths))
        self._image_arrived = threading.Condition()
        self._is_closing = False
        self._unread_images: dict[str, np.ndarray] = {}
        self._failed_sensor: str | None = None
        captures = {name: _open_capture(name) for name in self.names}
        for name, capture in captures.items():
            threading.Thread(target=self._capture_images, args=(name, capture), daemon=True).start()

    def read(self) -> list[np.ndarray] | None:
        with self._image_arrived:
            has_all_images = self._image_arrived.wait_for(
                lambda: len(self._unread_images) == len(self.names), _READ_TIMEOUT_S
            )
            if self._failed_sensor:
                raise PegboardError(
                    f"The tactile sensor {self._failed_sensor} stopped sending. Check its cable, "
                    "and that its USB hub is not short of bandwidth."
                )
            if not has_all_images:
                return None
            images = [self._unread_images.pop(name) for name in self.names]
        return [cv2.cvtColor(image, cv2.COLOR_BGR2RGB) for image in images]

    def close(self) -> None:
        self._is_closing = True

    def _capture_images(self, name: str, capture: cv2.VideoCapture) -> None:
        while not self._is_closing:
            succeeded, image = capture.read()
            if not succeeded:
                self._failed_sensor = name
                break
            with self._image_arrived:
                self._unread_images[name] = image
                self._image_arrived.notify()
        capture.release()


def _open_capture(path: str) -> cv2.VideoCapture:
    capture = cv2.VideoCapture(path, cv2.CAP_V4L2)
    if not capture.isOpened():
        raise PegboardError(
            f"Cannot open the tactile sensor {path}. Check tactile.paths against /dev/v4l/by-id, "
            "that no other program has it, and that you are in the video group."
        )
    # The pixel format must be set before the size. The firmware offers only MJPEG, up to 30 Hz.
    capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, 640)
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, 480)
    capture.set(cv2.CAP_PROP_FPS, 30)
    return capture
