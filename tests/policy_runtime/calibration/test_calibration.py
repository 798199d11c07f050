"""The calibration algorithms, on simulated readings, against the simulator's ground truth."""

import math
from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from policy_runtime.calibration.board import (
    NOMINAL_SQUARE_SIZE_M,
    detect_board_corners,
    render_board_pdf,
)
from policy_runtime.calibration.hand_cloud import HandPointCloud
from policy_runtime.calibration.hand_eye import (
    CALIBRATION_POSE_DELTAS,
    CalibrationSample,
    solve_hand_eye,
)
from policy_runtime.calibration.tactile_contact import (
    compute_contact_bearings,
    detect_pressed_sensors,
)
from policy_runtime.calibration.viewpoint import CameraViewpoint, ViewpointRange
from policy_runtime.cell.force_convention import PUSH_DIRECTIONS, identify_force_convention
from policy_runtime.drivers.interface import FlangeState
from policy_runtime.errors import PegboardError
from policy_runtime.geometry.poses import apply_pose_delta, compute_pose_error
from policy_runtime.policy.library import DEFAULT_POLICY, find_bundle, read_manifest
from sim_trainer.cell.simulator import CellSimulator
from sim_trainer.sensors.depth import INTRINSICS
from tests.support.fakes.cell_files import START_POSE

CENTRE_POSE = apply_pose_delta(START_POSE, np.array([0, -0.05, -0.01, 0, 0, 0]))


def collect_samples(cell, pose_deltas):
    cell.camera.show_board(True)
    samples = []
    for delta in pose_deltas:
        cell.advance_to_pose(apply_pose_delta(CENTRE_POSE, delta))
        corners = detect_board_corners(cell.get_camera_frame().rgb)
        samples.append(CalibrationSample(cell.get_arm_state().base_from_ee, corners))
    return samples


def capture_hand_cloud(cell, yaw=0.0):
    """`yaw` is the hand's rotation relative to the reported end-effector pose, in radians."""
    pose = cell.get_arm_state().base_from_ee.copy()
    pose[:3, :3] @= Rotation.from_euler("z", -yaw).as_matrix()
    frame = replace(cell.get_camera_frame(), base_from_camera=cell.camera.mount.calibrated)
    return HandPointCloud(frame, pose, 0.015)


@pytest.mark.parametrize("seed", [0, 1])
def test_calibration_recovers_the_camera_pose_and_identifies_an_outlier(seed):
    cell = CellSimulator("cuboid", seed)
    samples = collect_samples(cell, CALIBRATION_POSE_DELTAS)
    solution = solve_hand_eye(samples, INTRINSICS, NOMINAL_SQUARE_SIZE_M)
    error = compute_pose_error(solution.base_from_camera, cell.camera.mount.base_from_camera)
    assert np.linalg.norm(error[:3]) < 0.002 and np.linalg.norm(error[3:]) < math.radians(0.3)
    assert solution.get_rejection_reason() is None and max(solution.residuals) < 0.4

    assert solve_hand_eye(samples, INTRINSICS, 0.9 * NOMINAL_SQUARE_SIZE_M).get_rejection_reason()
    displaced_pose = apply_pose_delta(samples[4].base_from_holder, np.array([0, 0.004, 0, 0, 0, 0]))
    samples[4] = replace(samples[4], base_from_holder=displaced_pose)
    solution = solve_hand_eye(samples, INTRINSICS, NOMINAL_SQUARE_SIZE_M)
    assert "View 5" in solution.get_rejection_reason()


@pytest.mark.parametrize("seed", [0, 1])
def test_calibration_is_correct_or_refused_for_any_error_in_the_boards_scale(seed):
    cell = CellSimulator("cuboid", seed)
    samples = collect_samples(cell, CALIBRATION_POSE_DELTAS)

    def assert_accurate(solution):
        error = compute_pose_error(solution.base_from_camera, cell.camera.mount.base_from_camera)
        assert np.linalg.norm(error[:3]) < 0.002 and np.linalg.norm(error[3:]) < math.radians(0.3)
        assert solution.get_rejection_reason() is None

    for entered_size in (0.0196, 0.0205):
        assert_accurate(solution := solve_hand_eye(samples, INTRINSICS, entered_size))
        assert solution.estimated_square_size_m == pytest.approx(0.02, abs=1e-4)
    for entered_size in (0.005, 0.015, 0.1):
        solution = solve_hand_eye(samples, INTRINSICS, entered_size)
        assert "square size of 20.0 mm" in solution.get_rejection_reason()

    # Equivalent to a board that was printed 2% short along one axis.
    stretched_samples = []
    for sample in samples:
        corners = replace(sample.corners, board_points=sample.corners.board_points * (1, 1.02, 1))
        stretched_samples.append(replace(sample, corners=corners))
    assert_accurate(solve_hand_eye(stretched_samples, INTRINSICS, NOMINAL_SQUARE_SIZE_M))


@pytest.mark.parametrize(
    ("axis_mask", "expected_message"),
    [
        ((1, 1, 1, 0, 0, 0), "one axis"),
        ((1, 1, 1, 0, 0, 1), "one axis"),
        ((0, 1, 0, 1, 1, 1), "one line"),
    ],
)
def test_degenerate_pose_sets_are_rejected(axis_mask, expected_message):
    samples = [
        CalibrationSample(apply_pose_delta(CENTRE_POSE, delta * axis_mask), None)
        for delta in CALIBRATION_POSE_DELTAS
    ]
    with pytest.raises(PegboardError, match=expected_message):
        solve_hand_eye(samples, INTRINSICS, NOMINAL_SQUARE_SIZE_M)
    with pytest.raises(PegboardError, match="Take 5 more"):
        solve_hand_eye(samples[:3], INTRINSICS, NOMINAL_SQUARE_SIZE_M)


def test_printed_board_has_its_stated_size():
    pdf = render_board_pdf()
    # 210 by 279 mm in points, filled by an image of 20 dots to the millimetre.
    assert b"/MediaBox [ 0 0 595.27" in pdf and b"/Width 4200" in pdf
    with pytest.raises(PegboardError, match="sees 0 of the board's corners"):
        detect_board_corners(CellSimulator().get_camera_frame().rgb)


def test_hand_cloud_gives_the_yaw_and_detects_a_moved_camera():
    cell = CellSimulator("cuboid", 2)
    cell.advance_to_pose(apply_pose_delta(CENTRE_POSE, np.array([-0.2, 0, 0, 0, 0, 0])))
    cell.set_grip(closed=False)
    cell.advance(0.6)
    cell.advance_to_pose(apply_pose_delta(CENTRE_POSE, np.array([0, 0, -0.03, 0, 0, 0])))
    for yaw in (0, 25, -160):
        estimated_yaw = capture_hand_cloud(cell, math.radians(yaw)).estimate_yaw()
        assert math.degrees(estimated_yaw) == pytest.approx(yaw, abs=3)
    reference = capture_hand_cloud(cell).sample_finger_points()
    cell.advance_to_pose(apply_pose_delta(CENTRE_POSE, np.array([-0.04, 0.05, 0, 0.1, 0, 0.2])))
    assert capture_hand_cloud(cell).measure_displacement(reference) < 0.004
    cell.bump_camera(math.radians(1.5))
    assert capture_hand_cloud(cell).measure_displacement(reference) > 0.005
    cell.advance_to_pose(apply_pose_delta(CENTRE_POSE, np.array([0, 0, 0.25, 0, 0, 0])))
    assert capture_hand_cloud(cell).measure_displacement(reference) is None


def test_contact_bearing_gives_the_sensor_roll():
    cell = CellSimulator("cylinder", 0)
    cell.world.start_episodes(
        cell.world.all_indices, cell.world.sample_grasps(cell.world.all_indices, spread=0)
    )
    frame = cell.get_tactile_frame()
    assert compute_contact_bearings(frame) == pytest.approx([0, 0, 0], abs=8)
    rotated = [
        np.array([cv2.rotate(image, cv2.ROTATE_90_COUNTERCLOCKWISE) for image in images])
        for images in (frame.images, frame.references)
    ]
    rolled = replace(frame, images=rotated[0], references=rotated[1])
    assert compute_contact_bearings(rolled) == pytest.approx([90, 90, 90], abs=8)


@pytest.mark.parametrize("row", [70, 170], ids=["upper half", "lower half"])
def test_press_is_detected_in_either_half_of_a_sensor(row):
    frame = CellSimulator().get_tactile_frame()
    images = frame.references.copy()
    imprint = cv2.circle(np.zeros_like(images[1]), (120, row), 25, (40, 40, 40), -1)
    images[1] = cv2.add(images[1], imprint)
    assert detect_pressed_sensors(replace(frame, images=images)).tolist() == [False, True, False]


@pytest.mark.parametrize("axes", ["base", "flange"])
@pytest.mark.parametrize("sign", [1, -1])
def test_three_noisy_pushes_identify_the_force_convention(axes, sign):
    rng = np.random.default_rng(0)
    rotation = START_POSE[:3, :3].T if axes == "flange" else np.eye(3)
    pushes = {
        name: FlangeState(
            0, START_POSE, sign * rotation @ (10 * np.array(direction) + rng.normal(0, 2, 3))
        )
        for name, direction in PUSH_DIRECTIONS.items()
    }
    calibration = identify_force_convention(pushes)
    assert (calibration.force_axes, calibration.force_sign) == (axes, sign)
    with pytest.raises(PegboardError, match="do not match"):
        identify_force_convention(dict.fromkeys(PUSH_DIRECTIONS, pushes["up"]))


@pytest.mark.parametrize(
    ("offset", "expected_message"),
    [
        ((0.3, 0.1, 0.2), None),
        ((0.1, -0.3, 0.2), "bearing from the socket is -72°"),
        ((-0.3, 0, 0.2), "bearing"),
        ((0.15, 0, 0.35), "elevation"),
        ((0.5, 0, 0.33), "distance from the socket is 599 mm"),
    ],
)
def test_viewpoint_outside_the_trained_range_is_reported(offset, expected_message):
    trained_range = ViewpointRange.from_manifest(read_manifest(find_bundle(DEFAULT_POLICY)))
    violation = trained_range.describe_violation(
        CameraViewpoint.from_positions(np.array(offset), np.zeros(3))
    )
    assert expected_message in violation if expected_message else violation is None
