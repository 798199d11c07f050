"""The interface that every tracker implements."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from policy_runtime.devices import CameraFrame

MAX_SOCKET_DISPLACEMENT_M = 0.15
"""A socket that is not within this distance of its last position is lost."""


@dataclass(frozen=True)
class TrackingResult:
    """One part's mask in one camera frame."""

    mask: np.ndarray
    """(height, width) bool; all False if the part is lost."""
    confidence: float
    """From 0 to 1."""
    is_lost: bool

    @staticmethod
    def create_lost(frame: CameraFrame) -> "TrackingResult":
        return TrackingResult(np.zeros(frame.depth.shape, bool), 0.0, True)


class Tracker(Protocol):
    """Tracks two parts: the object in the hand, and the socket."""

    def start(
        self,
        frame: CameraFrame,
        base_from_ee: np.ndarray,
        object_mask: np.ndarray,
        socket_mask: np.ndarray,
    ) -> None:
        """Initialise from an annotated `frame` of any age, and the EE pose at its capture time.

        Raises PegboardError if the masks cannot be tracked.
        """

    def update(
        self, frame: CameraFrame, base_from_ee: np.ndarray
    ) -> tuple[TrackingResult, TrackingResult]:
        """Return the results for the object and the socket in `frame`."""
