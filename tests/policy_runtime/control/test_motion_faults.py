"""The force limit of jogs, and the comparison of commanded with measured motion."""

from collections import deque
from dataclasses import replace

import numpy as np
import pytest

from policy_runtime.control.commands import JogCommand
from policy_runtime.devices import FRAME_PERIOD_S
from policy_runtime.telemetry.reason_codes import ReasonCode
from tests.support.control_loop_harness import ControlLoopHarness, DeviceProxy, FrozenImages

JOG_UP = JogCommand([0, 0, 1, 0, 0, 0])


class LoadedWrist(FrozenImages):
    """Reports a constant upward force of `force_n`."""

    force_n = 0.0

    def get_arm_state(self):
        return replace(self.cell.get_arm_state(), force=np.array([0, 0, self.force_n]))


def jog_under_load(harness, force_n):
    """Return the outcome of a short upward jog."""
    harness.devices.force_n = force_n
    harness.run_for(0.1)
    harness.loop.clear_fault()
    harness.loop.start_move(JOG_UP)
    harness.run_for(0.1)
    return harness.stop_motion().outcome


def test_repeated_jogs_do_not_raise_the_fault_limit():
    harness = ControlLoopHarness(make_devices=LoadedWrist)
    harness.run_for(0.3)
    outcomes = [jog_under_load(harness, force_n) for force_n in (42, 46, 50, 50, 45)]
    assert outcomes == ["stopped", "stopped", "fault", "fault", "stopped"]


def test_the_fault_limit_is_restored_once_a_jog_has_relieved_the_force():
    harness = ControlLoopHarness(make_devices=LoadedWrist)
    harness.run_for(0.3)
    harness.devices.force_n = 60
    harness.run_for(0.1)
    harness.loop.start_move(JOG_UP)
    for force_n in (60, 10, 45):
        assert harness.loop.active_motion
        harness.devices.force_n = force_n
        harness.run_for(0.1)
    assert "wrist force was 45 N" in harness.loop.fault


class DeviatingArm(DeviceProxy):
    """Multiplies each non-zero twist by `gain`, and adds `error`."""

    gain, error = 1.0, np.zeros(6)

    def send_twist(self, twist):
        self.cell.send_twist(self.gain * twist + self.error * twist.any())


@pytest.mark.parametrize(
    ("gain", "error"),
    [
        pytest.param(0, (0, 0, 0, 0, 0, 0), id="joint limit"),
        pytest.param(1, (0, 0, 0.04, 0, 0, 0), id="translation"),
        pytest.param(1, (0, 0, 0, 0, 0, 0.4), id="rotation"),
    ],
)
def test_an_arm_that_deviates_during_a_trial_is_a_fault(gain, error):
    harness = ControlLoopHarness(make_devices=DeviatingArm)
    harness.start_trial()
    harness.run_for(0.4)
    harness.devices.gain, harness.devices.error = gain, np.array(error)
    harness.run_for(1.0)
    assert "deviated from its commanded motion" in (harness.loop.fault or "")
    assert harness.loop.result.reason_code == ReasonCode.FOLLOWING_ERROR
    assert harness.is_arm_stationary()


class LaggingArm(FrozenImages):
    """Adds 0.2 s to the simulated arm's own lag."""

    def __init__(self, cell):
        super().__init__(cell)
        self._twists = deque([np.zeros(6)] * 6)

    def send_twist(self, twist):
        self._twists.append(twist)
        self.cell.send_twist(self._twists.popleft())


def test_lag_is_not_a_deviation():
    def generate_reversals():
        for sign in (1, -1, 1, -1):
            yield from [sign * np.array([0.05, 0, 0, 0, 0, 0.4])] * 20
        return "Done."

    harness = ControlLoopHarness(make_devices=LaggingArm)
    harness.loop.start_scripted_motion(generate_reversals())
    assert harness.run_to_end().outcome == "success"


def test_a_deadman_hold_is_not_a_deviation():
    class HeldArm(FrozenImages, DeviatingArm):
        pass

    harness = ControlLoopHarness(make_devices=HeldArm)
    harness.loop.start_scripted_motion(iter([np.array([0, 0.05, 0, 0, 0, 0])] * 100))
    harness.run_for(0.7)
    harness.devices.gain = 0
    for _ in range(18):
        harness.cell.advance(FRAME_PERIOD_S)
        harness.loop.tick(hold_duration_s=FRAME_PERIOD_S)
    harness.devices.gain = 1
    assert harness.run_for(1.0) > 0.04
    assert harness.loop.active_motion
