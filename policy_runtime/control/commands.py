"""The motion requests that the server sends to the control process.

Lengths are in metres. A `socket_depth` of 0 in a move means that the depth is unknown. Importing
this module loads neither a policy nor a tracker.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np


@dataclass(frozen=True)
class TrialCommand:
    """Run the selected policy until the part is seated or the trial fails."""

    socket_depth: float
    recording_path: Path | None = None
    metadata: Mapping[str, Any] | None = None
    """Entries for the recording's metadata, in addition to those of the control loop."""
    speed: float = 1.0
    """The fraction of the guard's speed limits to allow."""


@dataclass(frozen=True)
class JogCommand:
    """Move at a constant twist until stopped."""

    direction: Sequence[float]
    """The twist (vx, vy, vz, wx, wy, wz) in base axes, as fractions of the jog speeds."""


@dataclass(frozen=True)
class RetractCommand:
    """Lift the part straight up, out of the socket."""

    socket_depth: float


@dataclass(frozen=True)
class GoToPoseCommand:
    """Retract, then travel to a stored start pose."""

    socket_depth: float
    base_from_ee: np.ndarray | list[list[float]]


@dataclass(frozen=True)
class NewStartCommand:
    """Retract, then travel to a start pose that is relative to the tracked socket."""

    socket_depth: float
    offset: Sequence[float]
    """The EE's x and y relative to the socket's centre, in base axes."""
    height_fraction: float
    """The part's height above the rim: 0 for the lowest start height, and 1 for the highest."""
    rotation: np.ndarray
    """The EE's orientation in the base frame, as a 3×3 matrix."""


@dataclass(frozen=True)
class VisitCommand:
    """Move directly to a pose, without retracting first."""

    base_from_ee: np.ndarray


MoveCommand = JogCommand | RetractCommand | GoToPoseCommand | NewStartCommand | VisitCommand
CommissioningStep = Literal["axes", "rehearsal", "approach"]
