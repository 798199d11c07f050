"""The camera check pairs a delayed frame with the arm's pose at its capture time."""

import asyncio
import time
from collections import deque
from pathlib import Path

import numpy as np

from policy_runtime.devices import ArmState, CameraFrame, Intrinsics
from server.cell.hardware import HardwareCameraAdapter
from server.cell.interface import ControlConfig
from server.cell.simulated import SimulatedCell
from server.setup import camera_monitor


def test_camera_check_uses_the_pose_at_the_frames_capture_time(monkeypatch):
    cell = SimulatedCell(ControlConfig(Path(), "depth-colour", ""))
    cell.camera = HardwareCameraAdapter(cell.processes, "camera")
    sensors, frames_in_transit = cell.channels.sensors, deque(maxlen=6)
    monkeypatch.setattr(camera_monitor, "HandPointCloud", lambda frame, pose, _: (frame, pose))

    def publish_step(step_index):
        """The arm's x is `step_index`. Frames show it as their depth, and arrive 5 steps late."""
        now, pose = time.monotonic(), np.eye(4)
        pose[0, 3] = step_index
        rgb, depth = np.zeros((1, 1, 3), np.uint8), np.full((1, 1), step_index, np.float32)
        frames_in_transit.append(CameraFrame(now, rgb, depth, Intrinsics(1, 1, 1, 1, 0, 0), pose))
        sensors.arm.write(ArmState(now, pose, np.zeros(3)))
        sensors.camera.write(frames_in_transit[0])

    async def capture_while_moving():
        for step_index in range(10):
            publish_step(step_index)
        monitor = camera_monitor.CameraPoseMonitor(cell, open_hand_reference=None)
        capture = asyncio.create_task(monitor.capture_hand_cloud())
        while not capture.done():
            await asyncio.sleep(0.025)
            publish_step(step_index := step_index + 1)
        return capture.result()

    frame, pose = asyncio.run(capture_while_moving())
    assert frame.depth[0, 0] == pose[0, 3]
