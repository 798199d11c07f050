"""Jogging, retracting and moving to a start pose, checked against the simulator's ground truth."""

import numpy as np
import pytest

from policy_runtime.control.commands import (
    GoToPoseCommand,
    JogCommand,
    NewStartCommand,
    RetractCommand,
)
from policy_runtime.control.primitives import MotionPrimitives
from policy_runtime.errors import PegboardError
from policy_runtime.safety.guard import SafetyLimits
from policy_runtime.telemetry.motion_result import MotionResult
from policy_runtime.telemetry.reason_codes import ReasonCode
from tests.support.control_loop_harness import ControlLoopHarness, FrozenImages

JOG_DOWN = JogCommand([0, 0, -1, 0, 0, 0])


def get_height_above_rim(harness):
    world = harness.cell.world
    return world.compute_height_above_rim(world.all_indices)[0]


def test_a_seated_part_is_retracted_vertically_and_moved_to_a_new_start():
    harness = ControlLoopHarness("hexagon-small", 2)
    loop, socket_depth = harness.loop, harness.cell.socket_depth
    start_rotation = harness.base_from_ee[:3, :3]
    true_tilt = np.hypot(*harness.cell.get_true_error()[3:5])
    harness.start_trial()
    assert harness.run_to_end().start_tilt == pytest.approx(true_tilt, abs=np.radians(2.5))
    assert "seated" in loop.compute_blockers()
    assert harness.is_arm_stationary()
    seated_pose = harness.base_from_ee

    loop.start_move(RetractCommand(socket_depth))
    assert harness.run_to_end() == MotionResult(
        "success", ReasonCode.MOVE_COMPLETED, "The part is clear of the socket."
    )
    assert harness.base_from_ee[:2] == pytest.approx(seated_pose[:2], abs=5e-4)
    assert 0.015 < get_height_above_rim(harness) < 0.04 and not loop.compute_blockers()

    loop.start_move(NewStartCommand(socket_depth, [0.06, -0.05], 0.5, start_rotation))
    assert harness.run_to_end().outcome == "success"
    socket_xy = harness.cell.world.physics.base_from_socket[0, :2, 3]
    assert harness.base_from_ee[:2, 3] - socket_xy == pytest.approx((0.06, -0.05), abs=0.02)
    assert harness.base_from_ee[:3, :3] == pytest.approx(start_rotation, abs=0.02)
    assert get_height_above_rim(harness) == pytest.approx(0.0625, abs=0.015)


@pytest.mark.parametrize(
    ("ceiling_above_ee", "expected_outcome"), [(0.2, "success"), (0.012, "failure")]
)
def test_go_to_pose_with_an_unknown_depth_lifts_clear_of_a_deep_socket(
    ceiling_above_ee, expected_outcome
):
    """As after a restart of the server: the loop has no masks, and the depth is 0."""
    harness = ControlLoopHarness("cylinder", 1, make_devices=FrozenImages)
    target_pose, initial_position = harness.base_from_ee.copy(), harness.base_from_ee[:3, 3].copy()
    target_pose[:2, 3] += 0.03
    socket_depth = 0.06
    limits = SafetyLimits(box_high=(0.75, 0.25, initial_position[2] + ceiling_above_ee))
    primitives = MotionPrimitives(harness.loop.sensor_state, limits)
    command = GoToPoseCommand(0, target_pose.tolist())
    harness.loop.start_scripted_motion(primitives.generate_twists(command))
    displacement = np.zeros(3)
    while harness.loop.active_motion and np.hypot(*displacement[:2]) < 0.001:
        harness.run_for(0.1)
        displacement = harness.base_from_ee[:3, 3] - initial_position
    assert harness.loop.active_motion is None or displacement[2] > socket_depth
    assert harness.run_to_end().outcome == expected_outcome


def test_a_new_start_fails_without_moving_sideways_if_the_part_stays_in_the_socket():
    harness = ControlLoopHarness("cylinder", 1)
    harness.start_trial()
    harness.run_to_end()
    harness.cell.set_grip(closed=False)
    harness.run_for(0.5)
    initial_pose = harness.base_from_ee
    harness.loop.start_move(NewStartCommand(0.02, [0.05, 0.05], 0.5, initial_pose[:3, :3]))
    result = harness.run_to_end()
    assert (result.outcome, result.reason_code) == ("failure", ReasonCode.MOVE_FAILED)
    assert harness.base_from_ee[:2, 3] == pytest.approx(initial_pose[:2, 3], abs=1e-3)


def test_releasing_and_regrasping_a_seated_part_is_detected():
    harness = ControlLoopHarness("cylinder", 1)
    harness.start_trial()
    harness.run_to_end()
    for is_closed in (False, True):
        harness.cell.set_grip(is_closed)
        harness.run_for(1.0)
        assert harness.cell.world.physics.is_grasped[0] == is_closed
        assert harness.loop.sensor_state.is_grasping() == is_closed


def test_jogging_needs_no_masks_and_repeated_jogs_do_not_accumulate_force():
    harness = ControlLoopHarness("cuboid", 4)
    harness.run_for(0.3)
    harness.loop.start_move(JogCommand([0, 1, 0, 0, 0, 0]))
    harness.run_for(0.2)
    assert harness.run_for(0.5) == pytest.approx(0.01, abs=0.001)
    harness.stop_motion()
    physics = harness.cell.world.physics
    harness.loop.start_move(JOG_DOWN)
    while not physics.socket_force.any():
        harness.run_for(0.1)
    for _ in range(8):
        harness.stop_motion()
        harness.run_for(0.3)
        harness.loop.start_move(JOG_DOWN)
        harness.run_for(0.2)
    assert np.linalg.norm(physics.socket_force) < 15


def test_moves_are_refused_during_a_trial_and_during_a_fault():
    harness = ControlLoopHarness()
    harness.start_trial()
    with pytest.raises(PegboardError, match="already running"):
        harness.loop.start_move(JOG_DOWN)
    harness.loop.end_motion(MotionResult("fault", ReasonCode.PROCESS_FAULT, "A test fault."))
    with pytest.raises(PegboardError, match="clear the fault"):
        harness.loop.start_move(RetractCommand(0.01))
    assert harness.is_arm_stationary()
