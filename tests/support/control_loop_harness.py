"""Runs the control loop on a stepped simulator, with the shipped policy and the default tracker."""

from dataclasses import replace

import numpy as np

from policy_runtime.control.loop import ControlLoop
from policy_runtime.control.policy_controller import PolicyController
from policy_runtime.devices import FRAME_PERIOD_S
from policy_runtime.perception.tracking.depth_colour.tracker import DepthColourTracker
from policy_runtime.policy.onnx_model import load_onnx_model
from policy_runtime.telemetry.motion_result import MotionResult
from policy_runtime.telemetry.reason_codes import ReasonCode
from sim_trainer.cell.simulator import CellSimulator

DEFAULT_POLICY_MODEL = load_onnx_model()


class DeviceProxy:
    """Forwards every attribute that a subclass does not override to the simulator."""

    def __init__(self, cell):
        self.cell = cell

    def __getattr__(self, name):
        return getattr(self.cell, name)


class FrozenImages(DeviceProxy):
    """Renders once, for tests that need only the arm. Rendering is most of a tick's cost."""

    def __init__(self, cell):
        super().__init__(cell)
        self._camera_frame, self._tactile_frame = cell.get_camera_frame(), cell.get_tactile_frame()

    def get_camera_frame(self):
        return replace(self._camera_frame, time=self.time)

    def get_tactile_frame(self):
        return replace(self._tactile_frame, time=self.time)


class TenHertzImages(DeviceProxy):
    """Renders at the policy's rate, which makes a trial three times cheaper."""

    _render_time = -np.inf

    def get_camera_frame(self):
        if self.time - self._render_time > 0.099:
            self._render_time = self.time
            self._camera_frame = self.cell.get_camera_frame()
            self._tactile_frame = self.cell.get_tactile_frame()
        return self._camera_frame

    def get_tactile_frame(self):
        return self._tactile_frame


class ControlLoopHarness:
    """A `ControlLoop` and the `CellSimulator` that it controls. Time passes only in `run_for`."""

    def __init__(
        self, part="ellipse-small", seed=3, bundle=DEFAULT_POLICY_MODEL, make_devices=None
    ):
        """`make_devices(cell)` returns a proxy that the loop uses instead of the simulator."""
        self.cell = cell = CellSimulator(part, seed)
        self.devices = devices = make_devices(cell) if make_devices else cell
        self.loop = ControlLoop(
            lambda: devices.time, devices, devices, DepthColourTracker(), PolicyController(bundle)
        )
        self.loop.tick()

    @property
    def base_from_ee(self):
        return self.cell.get_arm_state().base_from_ee

    def start_tracking(self):
        """Initialize the tracker with the simulator's ground-truth masks."""
        self.loop.sensor_state.start_tracking(
            self.cell.get_camera_frame(), self.base_from_ee, *self.cell.get_true_masks()
        )

    def start_trial(self, recording_path=None, speed=1.0):
        self.start_tracking()
        self.loop.start_trial(self.cell.socket_depth, recording_path, speed=speed)

    def stop_motion(self):
        """End the active motion as Stop does, and return its result."""
        return self.loop.end_motion(MotionResult("stopped", ReasonCode.STOP_REQUESTED, ""))

    def run_for(self, duration_s):
        """Tick at the frame rate, and return the EE's displacement in metres."""
        start_position = self.base_from_ee[:3, 3]
        for _ in range(round(duration_s / FRAME_PERIOD_S)):
            self.cell.advance(FRAME_PERIOD_S)
            self.loop.tick()
        return np.linalg.norm(self.base_from_ee[:3, 3] - start_position)

    def run_to_end(self):
        """Run until the active motion ends, and return its result."""
        while self.loop.active_motion:
            self.run_for(0.1)
        return self.loop.result

    def is_arm_stationary(self):
        """Wait out the arm's lag, then return whether it stays in position for 0.3 s."""
        self.run_for(0.15)
        return self.run_for(0.3) < 1e-5
