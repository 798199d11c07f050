"""Trials through the control loop: starting, stopping, faults and failures."""

from dataclasses import replace

import numpy as np
import pytest

from policy_runtime.devices import FRAME_PERIOD_S
from policy_runtime.errors import PegboardError
from policy_runtime.telemetry.reason_codes import ReasonCode
from tests.support.control_loop_harness import ControlLoopHarness


@pytest.fixture
def harness():
    """A harness whose trial is active, with the arm in motion."""
    harness = ControlLoopHarness()
    harness.start_trial()
    assert harness.run_for(0.8) > 0.01
    return harness


def test_a_trial_cannot_start_twice_or_without_masks(harness):
    with pytest.raises(PegboardError, match="already running"):
        harness.loop.start_trial(0.01)
    idle_harness = ControlLoopHarness()
    with pytest.raises(PegboardError, match="Click the object and the socket"):
        idle_harness.loop.start_trial(0.01)
    assert idle_harness.is_arm_stationary()


def test_stop_halts_the_arm_and_the_next_trial_succeeds(harness):
    result = harness.stop_motion()
    assert (result.outcome, result.reason_code) == ("stopped", ReasonCode.STOP_REQUESTED)
    assert harness.is_arm_stationary()
    harness.loop.start_trial(harness.cell.socket_depth)
    result = harness.run_to_end()
    assert (result.outcome, result.reason_code) == ("success", ReasonCode.SEATED)
    assert harness.cell.is_seated()


def test_a_brief_occlusion_holds_the_arm_and_the_trial_resumes(harness):
    harness.cell.cover_camera(True)
    assert harness.is_arm_stationary()
    snapshot = harness.loop.build_snapshot()
    assert snapshot.progress.is_paused and snapshot.tracking["socket"].is_lost
    assert [finger.in_contact for finger in snapshot.fingers] == [True] * 3
    harness.cell.cover_camera(False)
    assert harness.run_to_end().outcome == "success" and harness.cell.is_seated()


def test_a_long_occlusion_latches_a_fault(harness):
    harness.cell.cover_camera(True)
    result = harness.run_to_end()
    assert result.reason_code == ReasonCode.TRACKING_LOST and "lost" in result.reason
    harness.cell.cover_camera(False)
    assert harness.is_arm_stationary()
    with pytest.raises(PegboardError, match="clear the fault"):
        harness.loop.start_trial(0.01)
    harness.loop.clear_fault()
    assert harness.is_arm_stationary() and not harness.loop.compute_blockers()


@pytest.mark.parametrize(
    ("getter_name", "device"),
    [("get_camera_frame", "camera"), ("get_tactile_frame", "tactile"), ("get_arm_state", "arm")],
)
def test_a_frozen_sensor_is_a_fault(harness, monkeypatch, getter_name, device):
    frozen_reading = getattr(harness.cell, getter_name)()
    monkeypatch.setattr(harness.cell, getter_name, lambda: frozen_reading)
    result = harness.run_to_end()
    monkeypatch.undo()
    assert (result.outcome, result.reason_code) == ("fault", ReasonCode.SENSOR_TIMEOUT)
    assert f"No {device} reading" in result.reason
    assert harness.is_arm_stationary()


def test_a_non_finite_arm_reading_times_out_like_a_missing_one(harness, monkeypatch):
    get_state, invalid_force = harness.cell.get_arm_state, np.full(3, np.nan)
    monkeypatch.setattr(
        harness.cell, "get_arm_state", lambda: replace(get_state(), force=invalid_force)
    )
    assert harness.run_to_end().reason_code == ReasonCode.SENSOR_TIMEOUT
    assert harness.is_arm_stationary()


def test_a_force_spike_is_a_fault(harness, monkeypatch):
    get_state = harness.cell.get_arm_state
    monkeypatch.setattr(
        harness.cell, "get_arm_state", lambda: replace(get_state(), force=get_state().force + 30)
    )
    harness.run_for(FRAME_PERIOD_S)
    assert harness.loop.result.reason_code == ReasonCode.FORCE_FAULT
    assert "wrist force" in harness.loop.fault and harness.is_arm_stationary()


def test_a_dropped_part_is_a_failure(harness):
    harness.cell.world.physics.open_hands(harness.cell.world.all_indices)
    result = harness.run_to_end()
    assert (result.outcome, result.reason_code) == ("failure", ReasonCode.DROPPED)
    assert result.reason == "The part was dropped."
    assert "grasp" in harness.loop.compute_blockers()


def test_a_slowed_trial_obeys_its_speed_limit_and_has_a_longer_time_limit():
    harness = ControlLoopHarness()
    harness.start_trial(speed=0.25)
    harness.run_for(0.5)
    assert 0.008 < harness.run_for(1.0) <= 0.0126
    assert harness.loop.build_snapshot().progress.time_limit == 80
