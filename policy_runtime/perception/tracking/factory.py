"""Construction of a tracker by name."""

from typing import Literal

from policy_runtime.perception.tracking.depth_colour.tracker import DepthColourTracker
from policy_runtime.perception.tracking.interface import Tracker

TrackerKind = Literal["depth-colour", "sam2"]


def create_tracker(kind: TrackerKind, model: str) -> Tracker:
    """Return a new tracker. Only `sam2` loads `model`, a SAM 2.1 hub name or directory."""
    if kind == "sam2":
        # This imports torch, which the default tracker must not load.
        from policy_runtime.perception.tracking.sam2_tracker import Sam2VideoTracker

        return Sam2VideoTracker(model)
    return DepthColourTracker()
