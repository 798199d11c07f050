"""The training settings that match the cell's camera pose, tactile sensors and arm lag."""

import math
from typing import Any

from policy_runtime.calibration.viewpoint import CameraViewpoint
from server.messages.training import CellSettings
from sim_trainer.jobs.schema import CELL_DIRECTORY
from sim_trainer.physics.interface import TICK_S
from sim_trainer.task import TICKS_PER_STEP
from sim_trainer.world import LAG_TICKS

_CAMERA_DISTANCE_MARGIN_M = 0.03
_CAMERA_SWING_DEGREES = 12


def build_cell_settings(viewpoint: CameraViewpoint, lag_s: float | None) -> CellSettings:
    """Return a partial job config for this cell, and notes that explain it to the operator.

    Args:
        viewpoint: The camera's position relative to the socket.
        lag_s: The arm's response lag, or None if set-up has not measured it.
    """
    sensors = {
        "camera_bearing_degrees": round(viewpoint.bearing_degrees),
        "camera_elevation_degrees": round(viewpoint.elevation_degrees),
        "camera_distance": [
            round(viewpoint.distance + sign * _CAMERA_DISTANCE_MARGIN_M, 3) for sign in (-1, 1)
        ],
        "camera_swing_degrees": _CAMERA_SWING_DEGREES,
        "tactile_backgrounds": CELL_DIRECTORY,
    }
    config: dict[str, Any] = {"sensors": sensors}
    notes = [
        f"The camera is {viewpoint.distance * 1e3:.0f} mm from the socket, at a bearing of "
        f"{viewpoint.bearing_degrees:.0f}° and an elevation of {viewpoint.elevation_degrees:.0f}°.",
        "The fingertips' present references will be the tactile backgrounds.",
    ]
    if lag_s is not None:
        # Training samples an extra delay of 0 to `delay_ticks`; that range must cover the arm's.
        delay_ticks = max(math.ceil(lag_s / TICK_S - LAG_TICKS) + 1, 1)
        config["upsets"] = {"delay_ticks": min(delay_ticks, TICKS_PER_STEP)}
        warning = ", more than training can simulate" if delay_ticks > TICKS_PER_STEP + 1 else ""
        notes.append(f"The arm lags by {lag_s * 1e3:.0f} ms{warning}.")
    return CellSettings(config=config, notes=notes)
