"""Pairs a camera frame with the arm's pose at the frame's capture time."""

import asyncio
import time

import numpy as np

from policy_runtime.devices import ArmState, CameraFrame
from policy_runtime.errors import PegboardError
from policy_runtime.telemetry.blockers import NO_ARM_STATE_MESSAGE, NO_CAMERA_FRAME_MESSAGE
from server.cell.interface import Cell

CAMERA_SILENT_MESSAGE = "No camera readings are arriving. Check that device."
_TIMEOUT_S = 2.0
_POLL_PERIOD_S = 0.01


async def capture_frame_with_pose(cell: Cell) -> tuple[CameraFrame, np.ndarray]:
    """Return a frame and the `base_from_ee` that was measured nearest to its capture time.

    A hardware camera's newest frame may predate the end of a motion, so this records arm states
    until a frame arrives that was captured after the first of them.
    """
    sensors = cell.channels.sensors
    arm_states: list[ArmState] = []
    deadline = time.monotonic() + _TIMEOUT_S
    while time.monotonic() < deadline:
        if not (arm_state := sensors.arm.read()):
            raise PegboardError(NO_ARM_STATE_MESSAGE)
        arm_states.append(arm_state)
        if not (frame := sensors.get_camera_frame()):
            raise PegboardError(NO_CAMERA_FRAME_MESSAGE)
        if not cell.camera.has_capture_latency or frame.time >= arm_states[0].time:
            break
        await asyncio.sleep(_POLL_PERIOD_S)
    else:
        raise PegboardError(CAMERA_SILENT_MESSAGE)
    capture_time = frame.time
    return frame, min(arm_states, key=lambda state: abs(state.time - capture_time)).base_from_ee
