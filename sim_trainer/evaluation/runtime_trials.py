"""Trials of the real control loop on a stepped simulator: deterministic, and not in real time."""

from pathlib import Path

import numpy as np

from policy_runtime.control.loop import ControlLoop
from policy_runtime.control.policy_controller import PolicyController
from policy_runtime.devices import FRAME_PERIOD_S
from policy_runtime.perception.tracking.interface import Tracker
from policy_runtime.policy.onnx_model import OnnxPolicyModel
from policy_runtime.telemetry.motion_result import MotionResult
from sim_trainer.cell.simulator import CellSimulator


def run_runtime_trial(
    cell: CellSimulator,
    model: OnnxPolicyModel,
    tracker: Tracker,
    masks: tuple[np.ndarray, np.ndarray],
    recording_path: Path | None = None,
) -> MotionResult:
    """Run one standard trial on a newly reset `cell`, from the object's and socket's `masks`.

    The result is the control loop's own verdict; `cell.is_seated()` gives the ground truth. Raises
    PegboardError where a live cell would refuse to start.
    """
    loop = ControlLoop(lambda: cell.time, cell, cell, tracker, PolicyController(model))
    loop.tick()
    frame, base_from_ee = cell.get_camera_frame(), cell.get_arm_state().base_from_ee
    loop.sensor_state.start_tracking(frame, base_from_ee, *masks)
    loop.start_trial(cell.socket_depth, recording_path)
    while loop.result is None:
        cell.advance(FRAME_PERIOD_S)
        loop.tick()
    return loop.result
