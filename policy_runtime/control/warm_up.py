"""Runs perception and the policy on synthetic frames before the first trial.

First calls compile Numba kernels and initialize the networks. That takes seconds, which would
exceed the deadman timeout during a trial.
"""

from dataclasses import dataclass, replace

import numpy as np

from policy_runtime.control.policy_controller import PolicyController
from policy_runtime.control.sensor_state import SensorState
from policy_runtime.devices import ArmState, CameraFrame, Intrinsics, TactileFrame
from policy_runtime.perception.tracking.interface import Tracker

_BASE_FROM_EE = np.eye(4)
_BASE_FROM_EE[:3, 3] = -0.05, 0.0, 0.1
"""At the synthetic object, so that its mask passes the role check."""


@dataclass
class _SyntheticDevices:
    """Implements `SensorSource` and `ArmInterface` with constant readings."""

    camera_frame: CameraFrame

    def get_camera_frame(self) -> CameraFrame:
        return self.camera_frame

    def get_tactile_frame(self) -> TactileFrame:
        images = np.full((3, 64, 64, 3), 128, np.uint8)
        return TactileFrame(0.0, images, images)

    def get_arm_state(self) -> ArmState:
        return ArmState(0.0, _BASE_FROM_EE, np.zeros(3))

    def send_twist(self, twist: np.ndarray) -> None:
        """Ignore the command."""


def warm_up_pipeline(tracker: Tracker, controller: PolicyController) -> None:
    """Track two blocks from above, step the policy, then lose the blocks and reacquire them."""
    rgb, depth = np.full((120, 160, 3), 128, np.uint8), np.full((120, 160), 0.4, np.float32)
    object_mask, socket_mask = np.zeros((2, 120, 160), bool)
    object_mask[40:70, 30:60] = socket_mask[40:80, 90:130] = True
    rgb[object_mask], depth[object_mask] = (200, 60, 40), 0.3
    rgb[socket_mask], depth[socket_mask] = (40, 60, 200), 0.38
    base_from_camera = np.diag([1.0, -1.0, -1.0, 1.0])
    base_from_camera[2, 3] = 0.4
    frame = CameraFrame(0.0, rgb, depth, Intrinsics(160, 120, 200, 200, 80, 60), base_from_camera)

    devices = _SyntheticDevices(frame)
    sensor_state = SensorState(devices, devices, tracker)
    sensor_state.update(0.0)
    sensor_state.start_tracking(frame, _BASE_FROM_EE, object_mask, socket_mask)
    sensor_state.measure_clearance()
    for _ in range(2):
        controller.run_step(sensor_state)
    controller.reset_part_memory()
    for timestamp, depth_image in enumerate((np.full_like(depth, np.nan), depth, depth), start=1):
        devices.camera_frame = replace(frame, time=timestamp, depth=depth_image)
        sensor_state.update(timestamp)
