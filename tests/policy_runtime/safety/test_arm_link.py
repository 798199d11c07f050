"""The arm link's permits and deadman, on a stepped simulator."""

import time

import numpy as np
import pytest

from policy_runtime.ipc.channels import ArmLinkChannels, TwistCommand
from policy_runtime.safety.arm_link import ArmLink
from policy_runtime.telemetry.reason_codes import ReasonCode
from sim_trainer.cell.simulator import CellSimulator

UPWARD_TWIST = np.array([0, 0, 0.02, 0, 0, 0])
TICK_S = 0.025
NO_MOTION = pytest.approx(0, abs=1e-5)


class ArmLinkHarness:
    """An arm link that runs on the simulator's clock."""

    def __init__(self):
        self.cell, self.channels = CellSimulator("cuboid", 0), ArmLinkChannels()
        self.link = ArmLink(self.cell, self.channels, lambda: self.cell.time)

    def measure_lift(self, duration_s, motion_id=None, renew=True):
        """Return how far the arm rises, with upward commands from `motion_id` unless it is None."""
        start_height = self.cell.get_arm_state().base_from_ee[2, 3]
        for _ in range(round(duration_s / TICK_S)):
            self.cell.advance(TICK_S)
            if motion_id is not None:
                self.channels.command.write(TwistCommand(motion_id, self.cell.time, UPWARD_TWIST))
            if renew:
                self.link.renew_permit()
            self.link.tick()
        return self.cell.get_arm_state().base_from_ee[2, 3] - start_height


@pytest.fixture
def harness():
    """A harness whose arm is rising under the permit of motion 1."""
    harness = ArmLinkHarness()
    harness.link.grant_permit(1)
    assert harness.measure_lift(0.5, motion_id=1) > 0.008
    return harness


def test_the_arm_does_not_move_without_a_permit():
    assert ArmLinkHarness().measure_lift(0.5, motion_id=1) == NO_MOTION


@pytest.mark.parametrize(
    ("interruption", "source"),
    [({"motion_id": None}, "control process"), ({"motion_id": 1, "renew": False}, "server")],
)
def test_an_interruption_stops_the_arm_and_a_long_one_revokes_the_permit(
    harness, interruption, source
):
    assert harness.measure_lift(0.3, **interruption) < 0.02 * 0.25
    assert harness.measure_lift(0.6, **interruption) == NO_MOTION
    revocation = harness.channels.revocation.read()
    assert (revocation.motion_id, revocation.reason_code) == (1, ReasonCode.DEADMAN_TIMEOUT)
    assert source in revocation.reason
    assert harness.measure_lift(0.5, motion_id=1) == NO_MOTION


def test_a_short_interruption_only_pauses_the_arm(harness):
    harness.measure_lift(0.4)
    assert harness.measure_lift(0.5, motion_id=1) > 0.008
    assert harness.channels.revocation.read() is None


def test_a_wall_clock_jump_revokes_the_permit(harness, monkeypatch):
    get_wall_time = time.time
    monkeypatch.setattr(time, "time", lambda: get_wall_time() + 1)
    harness.measure_lift(0.1, motion_id=1)
    assert harness.channels.revocation.read().reason_code == ReasonCode.CLOCK_JUMP
    assert harness.measure_lift(0.5, motion_id=1) == NO_MOTION


def test_commands_of_a_stopped_motion_are_ignored_under_the_next_permit(harness):
    harness.link.stop()
    harness.measure_lift(0.1, motion_id=1)
    harness.link.grant_permit(2)
    assert harness.measure_lift(0.5, motion_id=1) == NO_MOTION


def test_receipts_report_how_long_the_deadman_held_the_arm(harness):
    def get_total_hold_s():
        return harness.channels.receipt.read().get_total_hold_s(harness.cell.time)

    initial_hold_s = get_total_hold_s()
    harness.measure_lift(0.5, motion_id=1)
    assert get_total_hold_s() == pytest.approx(initial_hold_s)
    harness.measure_lift(0.5, motion_id=1, renew=False)
    assert get_total_hold_s() - initial_hold_s == pytest.approx(0.35, abs=0.03)
    harness.measure_lift(0.5, motion_id=1)
    assert get_total_hold_s() - initial_hold_s == pytest.approx(0.35, abs=0.06)
