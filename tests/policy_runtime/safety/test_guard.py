"""The guard's speed, force, tilt and workspace limits."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from policy_runtime.safety.guard import SafetyLimits, detect_force_fault, limit_twist

LIMITS = SafetyLimits()
TICK_S = 0.025
LAG_TICK_COUNT = 8


def make_downward_poses(pose_count):
    """Return EE poses in the centre of the workspace that point straight down."""
    poses = np.tile(np.diag([1.0, -1, -1, 1]), (pose_count, 1, 1))
    poses[:, :3, 3] = (0.5, 0, 0.15)
    return poses


def limit_single_twist(twist, force=(0, 0, 0)):
    twists, forces = np.array([twist], float), np.array([force], float)
    return limit_twist(twists, make_downward_poses(1), forces, LIMITS)[0]


def integrate_twists(poses, twists):
    """Advance `poses` in place by one tick, and check the speed limits."""
    poses[:, :3, 3] += twists[:, :3] * TICK_S
    poses[:, :3, :3] = Rotation.from_rotvec(twists[:, 3:] * TICK_S).as_matrix() @ poses[:, :3, :3]
    assert np.linalg.norm(twists[:, :3], axis=1).max() <= 0.05 + 1e-9
    assert np.linalg.norm(twists[:, 3:], axis=1).max() <= np.radians(25) + 1e-9


def test_a_twist_within_the_limits_is_unchanged():
    twist = (0.01, -0.02, -0.03, 0.1, 0, -0.2)
    assert limit_single_twist(twist) == pytest.approx(twist)


def test_force_blocks_motion_against_it_and_allows_retreat():
    pressing_twist = limit_single_twist((0.01, 0, -0.03, 0, 0, 0), (0, 0, 8))
    assert pressing_twist[:3] == pytest.approx((0.01, 0, 0))
    assert limit_single_twist((0, 0, 0.03, 0, 0, 0), (0, 0, 8))[2] == pytest.approx(0.03)
    assert limit_single_twist((0.02, 0.02, 0, 0, 0, 0), (-11, 0, 0))[:2] == pytest.approx((0, 0.02))


@pytest.mark.parametrize("force_axis", range(3))
@pytest.mark.parametrize(("force_n", "expected_fraction"), [(8, 1), (15, 0.5), (20, 0), (39, 0)])
def test_force_slows_and_then_blocks_rotation(force_axis, force_n, expected_fraction):
    force = force_n * np.eye(3)[force_axis]
    retreat, rotation = 0.02 * np.eye(3)[force_axis], np.array([0.2, -0.2, 0.3])
    twist = limit_single_twist((*retreat, *rotation), force)
    assert twist == pytest.approx((*retreat, *(expected_fraction * rotation)))


def test_force_fault_is_detected_with_or_without_drift_compensation():
    force = np.array([[0, 0, 39], [30, 0, 30], [0, 0, 30], [0, 0, 41.0]])
    force_since_tare = np.array([[0, 0, 39], [30, 0, 30], [0, 0, 42], [0, 0, 31.0]])
    assert detect_force_fault(force, force_since_tare, LIMITS).tolist() == [False, True, True, True]


def test_force_alone_never_moves_the_arm():
    assert not limit_single_twist(np.zeros(6), (30, -30, 30)).any()


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_non_finite_input_gives_a_zero_twist(value):
    assert not limit_single_twist((0.01, value, 0, 0, 0, 0)).any()
    assert not limit_single_twist((0.01, 0, 0, 0, 0, 0), (0, 0, value)).any()
    poses = make_downward_poses(2)
    poses[0, 1, 3] = value
    twists = limit_twist(np.full((2, 6), 0.01), poses, np.zeros((2, 3)), LIMITS)
    assert twists.tolist() == [[0] * 6, [0.01] * 6]


def test_random_commands_keep_a_lagging_arm_within_its_limits():
    rng, arm_count = np.random.default_rng(0), 100
    poses = make_downward_poses(arm_count)
    pending_twists = [np.zeros((arm_count, 6))] * LAG_TICK_COUNT
    for step in range(1200):
        if step % 300 == 0:
            desired_twists = rng.normal(size=(arm_count, 6)) * (1, 1, 1, 5, 5, 5)
            desired_twists *= rng.choice((0.05, 1e3))
        forces = rng.normal(0, 3, (arm_count, 3))
        pending_twists.append(limit_twist(desired_twists, poses, forces, LIMITS))
        integrate_twists(poses, pending_twists.pop(0))
        assert (poses[:, :3, 3] >= LIMITS.box_low).all()
        assert (poses[:, :3, 3] <= LIMITS.box_high).all()
        assert np.arccos(-poses[:, 2, 2]).max() <= LIMITS.max_tilt


def test_random_commands_keep_the_fingers_and_the_part_in_the_workspace():
    limits = SafetyLimits(box_low=(0.25, -0.26, -0.03), box_high=(0.75, 0.26, 0.42))
    limits = replace(limits, finger_reach=0.11, part_reach=0.07)
    rng, arm_count = np.random.default_rng(1), 60
    circle = np.exp(1j * rng.uniform(0, 7, 40)) * 0.11
    finger_points = np.column_stack([circle.real, circle.imag, rng.choice((0.01, -0.11), 40)])
    part_points = Rotation.random(40, rng=rng).apply((0, 0, 0.07))
    ee_points = np.vstack([finger_points, part_points])
    poses, min_margin = make_downward_poses(arm_count), 1
    pending_twists = [np.zeros((arm_count, 6))] * LAG_TICK_COUNT
    for step in range(1200):
        # Long translations reach the boundary, where fast rotations would cross it with a finger.
        if step % 400 == 0:
            linear = rng.normal(size=(arm_count, 3))
        if step % 20 == 0:
            angular = rng.normal(size=(arm_count, 3)) * rng.choice((1, 8, 100))
        forces = rng.normal(0, 3, (arm_count, 3))
        pending_twists.append(limit_twist(np.hstack([linear, angular]), poses, forces, limits))
        integrate_twists(poses, pending_twists.pop(0))
        points = ee_points @ poses[:, :3, :3].swapaxes(1, 2) + poses[:, None, :3, 3]
        margins = (points - limits.box_low).min(), (limits.box_high - points).min()
        min_margin = min(min_margin, *margins)
    assert 0 <= min_margin < 0.005
