"""The commissioning motions, on a stepped simulator."""

import numpy as np
import pytest

from policy_runtime.control.commands import NewStartCommand
from policy_runtime.errors import PegboardError
from policy_runtime.telemetry.reason_codes import ReasonCode
from tests.support.control_loop_harness import ControlLoopHarness, FrozenImages, TenHertzImages

SPEED = 0.25


def test_the_axis_check_measures_the_lag_and_returns_to_its_start():
    harness = ControlLoopHarness(make_devices=FrozenImages)
    start_pose = harness.base_from_ee
    harness.loop.start_commissioning("axes", SPEED)
    assert harness.run_to_end().reason_code == ReasonCode.MOVE_COMPLETED
    # The simulated arm lags by 50 ms, and the measurement has a resolution of one tick.
    assert harness.loop.measured_lag_s == pytest.approx(0.05, abs=0.035)
    assert harness.base_from_ee == pytest.approx(start_pose, abs=0.015)


def test_the_axis_check_stops_an_inverted_axis_within_its_test_amplitude():
    class InvertedArm(FrozenImages):
        def send_twist(self, twist):
            self.cell.send_twist(-twist)

    harness = ControlLoopHarness(make_devices=InvertedArm)
    harness.loop.start_commissioning("axes", SPEED)
    assert harness.run_for(2.0) < 0.01
    assert harness.loop.result.reason_code == ReasonCode.MOVE_FAILED
    assert "along z, the arm moved otherwise" in harness.loop.result.reason


def test_the_rehearsal_keeps_the_arm_stationary_and_the_approach_stops_above_the_socket():
    harness = ControlLoopHarness(make_devices=TenHertzImages)
    with pytest.raises(PegboardError, match="no masks"):
        harness.loop.start_commissioning("rehearsal", SPEED)
    harness.start_tracking()
    harness.loop.start_move(NewStartCommand(0.02, [0.05, -0.04], 0.3, harness.base_from_ee[:3, :3]))
    assert harness.run_to_end().outcome == "success"
    assert harness.is_arm_stationary()

    harness.loop.start_commissioning("rehearsal", SPEED)
    assert harness.run_for(2.5) < 1e-5
    assert harness.loop.result.outcome == "success", harness.loop.result.reason

    harness.loop.start_commissioning("approach", SPEED)
    assert harness.run_to_end().outcome == "success", harness.loop.result.reason
    x, y, height = harness.cell.get_true_error()[:3]
    assert np.hypot(x, y) < 0.012 and height > 0.008
