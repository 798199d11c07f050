"""A lab's own camera: another program keeps replacing a file with its newest frame."""

import time

import numpy as np

from policy_runtime.devices import Intrinsics
from policy_runtime.drivers.interface import Device, FilePath, Picture
from policy_runtime.errors import PegboardError


class NpzFile(Device):
    path: FilePath
    """The file that holds the arrays rgb, millimetres and lens."""

    def open(self) -> "NpzCamera":
        return NpzCamera(self)


class NpzCamera:
    def __init__(self, settings: NpzFile) -> None:
        self._path = settings.path

    def read(self) -> Picture:
        """Pegboard drops a picture that repeats the last."""
        time.sleep(0.01)
        try:
            with np.load(self._path) as frame:
                rgb, millimetres, lens = frame["rgb"], frame["millimetres"], frame["lens"]
        except OSError as error:
            raise PegboardError(f"Cannot read {self._path}. Start the camera's program.") from error
        height, width = millimetres.shape
        return Picture(rgb, millimetres / 1000, Intrinsics(width, height, *lens.tolist()))

    def close(self) -> None:
        """Nothing is held open."""
