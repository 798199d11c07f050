"""The AllSight driver, with OpenCV's video capture replaced by one that reads published frames."""

from pathlib import Path
from typing import Any

import cv2

from policy_runtime.drivers.tactile.allsight import AllSightConfig, AllSightDriver
from tests.support.fakes.frame_files import FrameSubscriber, is_published

_MJPEG_PROPERTY = cv2.CAP_PROP_FOURCC, int.from_bytes(b"MJPG", "little")


class FakeVideoCapture:
    """The part of `cv2.VideoCapture` that the driver uses."""

    def __init__(self, path: str, backend: int) -> None:
        self._is_open = is_published(Path(path)) and backend == cv2.CAP_V4L2
        self._subscriber = FrameSubscriber(Path(path))
        self._properties: dict[int, float] = {}

    def isOpened(self) -> bool:
        return self._is_open

    def set(self, property_id: int, value: float) -> None:
        self._properties[property_id] = value

    def read(self) -> tuple[bool, Any]:
        """Fail unless MJPEG, the firmware's only format, was the first property set."""
        first_property = next(iter(self._properties.items()))
        bgr = self._subscriber.wait_for_frame()
        return first_property == _MJPEG_PROPERTY and bgr is not None, bgr

    def release(self) -> None:
        self._is_open = False


class FakeAllSightConfig(AllSightConfig):
    """The plug-in driver `fake-allsight`, whose `paths` are files for `publish_frame`."""

    def open(self) -> AllSightDriver:
        original_class = cv2.VideoCapture
        cv2.VideoCapture = FakeVideoCapture  # type: ignore[misc, assignment]
        try:
            return super().open()
        finally:
            cv2.VideoCapture = original_class  # type: ignore[misc]
