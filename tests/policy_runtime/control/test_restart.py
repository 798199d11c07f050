"""Restarting a trial with the tip in the hole, checked against the simulator's ground truth."""

from itertools import cycle

import numpy as np
import pytest

from policy_runtime.control.commands import JogCommand, RetractCommand
from policy_runtime.control.policy_controller import PolicyController
from policy_runtime.devices import FRAME_PERIOD_S
from policy_runtime.errors import PegboardError
from sim_trainer.assemblies.catalog import PARTS
from sim_trainer.cell.simulator import get_socket_depth
from tests.support.control_loop_harness import (
    DEFAULT_POLICY_MODEL,
    ControlLoopHarness,
    TenHertzImages,
)


def stop_at_depth(part, seed, depth_m):
    """Return a harness whose trial has ended, by a stop if the tip reached `depth_m`."""
    harness = ControlLoopHarness(part, seed, make_devices=TenHertzImages)
    harness.start_trial()
    while harness.loop.active_motion and -harness.cell.get_true_error()[2] < depth_m:
        harness.run_for(FRAME_PERIOD_S)
    harness.stop_motion()
    harness.run_for(1.2)
    return harness


def retract_part(harness):
    """Return whether Retract both reports success and has lifted the part above the rim."""
    harness.loop.start_move(RetractCommand(harness.cell.socket_depth))
    return harness.run_to_end().outcome == "success" and harness.cell.get_true_error()[2] > 0.01


@pytest.mark.parametrize(("seed", "depth_m"), [(660574, 0.003), (874419, 0.007)])
def test_a_trial_restarted_in_the_hole_is_judged_seated(seed, depth_m):
    harness = stop_at_depth("ellipse-small", seed, depth_m)
    harness.loop.start_trial(harness.cell.socket_depth)
    result = harness.run_to_end()
    assert result.outcome == "success" and harness.cell.is_seated()
    assert result.depth == pytest.approx(-harness.cell.get_true_error()[2], abs=0.002)
    assert retract_part(harness)


def test_a_policy_that_never_observed_the_tip_cannot_start_in_the_hole():
    harness = stop_at_depth("ellipse-small", 874419, 0.007)
    harness.loop.policy_controller = PolicyController(DEFAULT_POLICY_MODEL)
    with pytest.raises(PegboardError, match="Retract first"):
        harness.loop.start_trial(harness.cell.socket_depth)
    assert retract_part(harness)
    assert not harness.loop.compute_blockers()


@pytest.mark.long
def test_retract_lifts_the_part_after_a_long_press():
    harness = stop_at_depth("ellipse-small", 874419, 0.015)
    # A jog is the cheapest way to press, and drift compensation treats it like a policy's press.
    harness.loop.start_move(JogCommand([0, 0, -1, 0, 0, 0]))
    harness.run_for(12.0)
    harness.stop_motion()
    assert harness.loop.sensor_state.wrist.force_since_tare > 8
    assert retract_part(harness)


@pytest.mark.long
def test_verdicts_after_200_restarts_equal_ground_truth():
    rng, parts = np.random.default_rng(15), cycle(PARTS)
    wrong_verdicts, failed_retracts, restart_count = [], [], 0
    while restart_count < 200:
        part, seed = next(parts), int(rng.integers(1_000_000))
        depth_m = rng.uniform(-0.1, 0.9) * get_socket_depth(seed)
        harness = stop_at_depth(part, seed, depth_m)
        if harness.loop.result.outcome != "stopped":
            continue
        restart_count += 1
        harness.loop.start_trial(harness.cell.socket_depth)
        result, is_seated = harness.run_to_end(), harness.cell.is_seated()
        case = part, seed, depth_m, result, is_seated
        if (result.outcome == "success") != is_seated:
            wrong_verdicts.append(case)
        harness.loop.clear_fault()
        if harness.cell.world.physics.is_grasped[0] and not retract_part(harness):
            failed_retracts.append((*case, harness.loop.result))
    assert len(wrong_verdicts) <= 2, wrong_verdicts
    assert not failed_retracts
