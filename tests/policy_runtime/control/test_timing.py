"""A slow computer or a late camera never counts as a failure of the policy."""

from collections import deque
from dataclasses import replace

import numpy as np
import pytest

from policy_runtime.control.commands import JogCommand
from policy_runtime.devices import FRAME_PERIOD_S
from policy_runtime.telemetry.reason_codes import TIMING_FAULT_CODES, ReasonCode
from tests.support.control_loop_harness import ControlLoopHarness, DeviceProxy, FrozenImages


class SlowSimulator(DeviceProxy):
    """A live simulator that needs five seconds of the loop's clock for each simulated second."""

    @property
    def time(self):
        return 5 * self.cell.time

    def get_camera_frame(self):
        return replace(self.cell.get_camera_frame(), time=self.time)

    def get_tactile_frame(self):
        return replace(self.cell.get_tactile_frame(), time=self.time)

    def get_arm_state(self):
        return replace(self.cell.get_arm_state(), time=self.time, simulated_time=self.cell.time)


def assert_is_rate_fault(result, expected_cause):
    assert (result.outcome, result.reason_code) == ("fault", ReasonCode.CONTROL_RATE)
    assert f"could not keep its rate: {expected_cause}" in result.reason
    assert result.reason_code in TIMING_FAULT_CODES


def test_a_slow_simulator_is_timed_in_simulated_seconds():
    harness = ControlLoopHarness(make_devices=SlowSimulator)
    harness.start_trial()
    result = harness.run_to_end()
    assert result.outcome == "success" and harness.cell.is_seated()
    assert harness.devices.time > 20
    assert result.duration == pytest.approx(harness.cell.time, abs=0.15)


def test_a_low_tick_rate_is_a_fault():
    harness = ControlLoopHarness()
    harness.start_trial()
    while harness.loop.active_motion:
        harness.cell.advance(0.4)
        harness.loop.tick()
    assert_is_rate_fault(harness.loop.result, "commands reached the arm late")


def test_a_low_frame_rate_is_a_fault_that_names_the_camera():
    class SlowCamera(FrozenImages):
        def get_camera_frame(self):
            return replace(super().get_camera_frame(), time=self.time // 0.6 * 0.6)

    harness = ControlLoopHarness(make_devices=SlowCamera)
    harness.start_trial()
    assert_is_rate_fault(harness.run_to_end(), "camera readings arrived late")


@pytest.mark.parametrize(("hold_fraction", "is_fault"), [(0.6, False), (0.9, True)])
def test_deadman_holds_are_a_fault_only_if_they_take_most_of_the_time(hold_fraction, is_fault):
    harness = ControlLoopHarness(make_devices=FrozenImages)
    harness.start_trial(speed=0.05)
    for _ in range(45):
        harness.cell.advance(0.1)
        harness.loop.tick(hold_duration_s=0.1 * hold_fraction)
    assert (harness.loop.active_motion is None) == is_fault
    if is_fault:
        assert_is_rate_fault(harness.loop.result, "commands reached the arm late")


def test_a_hold_is_excluded_from_the_elapsed_time_and_a_later_failure_is_a_fault():
    harness = ControlLoopHarness()
    harness.start_trial()
    harness.run_for(0.5)
    for _ in range(20):
        harness.cell.advance(FRAME_PERIOD_S)
        harness.loop.tick(hold_duration_s=FRAME_PERIOD_S)
    assert harness.loop.build_snapshot().progress.elapsed == pytest.approx(0.5)
    harness.cell.set_grip(closed=False)
    assert_is_rate_fault(harness.run_to_end(), "commands reached the arm late")


class LateCamera(DeviceProxy):
    """Delivers each frame four frame periods after its capture."""

    def __init__(self, cell):
        super().__init__(cell)
        self._frames = deque(maxlen=5)
        self.pose_by_capture_time = {}

    def get_camera_frame(self):
        self._frames.append(self.cell.get_camera_frame())
        self.pose_by_capture_time[self.time] = self.cell.get_arm_state().base_from_ee
        return self._frames[0]


def test_a_late_frame_is_paired_with_the_pose_at_its_capture_time():
    harness = ControlLoopHarness(make_devices=LateCamera)
    harness.start_trial()
    harness.run_for(1.0)
    sensor_frame = harness.loop.get_sensor_frame()
    expected_pose = harness.devices.pose_by_capture_time[sensor_frame.camera_frame.time]
    assert np.linalg.norm(expected_pose[:3, 3] - harness.base_from_ee[:3, 3]) > 0.004
    assert sensor_frame.base_from_ee == pytest.approx(expected_pose)
    result = harness.run_to_end()
    assert result.outcome == "success" and harness.cell.is_seated()
    assert result.duration == pytest.approx(harness.cell.time, abs=0.15)


def test_the_pose_is_interpolated_between_arm_readings():
    class OffsetCamera(FrozenImages):
        def get_camera_frame(self):
            return replace(super().get_camera_frame(), time=self.time - 0.0875)

    harness = ControlLoopHarness(make_devices=OffsetCamera)
    harness.loop.start_move(JogCommand([0, 1, 0, 0, 0, 0]))
    for _ in range(30):
        harness.cell.advance(0.025)
        harness.loop.tick()
    lag_distance = harness.base_from_ee[1, 3] - harness.loop.get_sensor_frame().base_from_ee[1, 3]
    assert lag_distance == pytest.approx(0.02 * 0.0875, abs=5e-5)
