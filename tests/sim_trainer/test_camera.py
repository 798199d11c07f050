"""The simulated camera against MuJoCo's ray casting, and the rendered arm against its datasheet."""

import cv2
import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from policy_runtime.perception.clouds import back_project_mask
from sim_trainer.cell.simulator import CellSimulator
from sim_trainer.physics import hand
from sim_trainer.sensors import gen3
from sim_trainer.sensors.meshes import PALM_HEIGHT

PLANE = mujoco.mjtGeom.mjGEOM_PLANE
MEDIAN_ABSOLUTE_DEVIATION_PER_SIGMA = 0.6745


def erode_mask(mask, kernel_size=5):
    return cv2.erode(mask.astype(np.uint8), np.ones((kernel_size, kernel_size))).astype(bool)


@pytest.mark.parametrize(("name", "seed"), [("flower", 1), ("trapezoid", 2)])
def test_depth_matches_ray_casting_with_1_mm_of_noise(name, seed):
    cell = CellSimulator(name, seed)
    frame, physics = cell.get_camera_frame(), cell.world.physics
    pose, intrinsics = cell.camera.mount.base_from_camera, frame.intrinsics
    model, data, geom_id = physics.models[0], physics.datas[0], np.zeros(1, np.int32)
    for mask, body in zip(cell.get_true_masks(), ("part", "socket"), strict=True):
        errors, hit_bodies = [], []
        for row, column in np.argwhere(erode_mask(mask))[::5]:
            x, y = (column - intrinsics.cx) / intrinsics.fx, (row - intrinsics.cy) / intrinsics.fy
            origin, direction = pose[:3, 3].copy(), pose[:3, :3] @ (x, y, 1)
            expected_depth = mujoco.mj_ray(model, data, origin, direction, None, 1, -1, geom_id)
            errors.append(frame.depth[row, column] - expected_depth)
            is_table = model.geom_type[geom_id[0]] == PLANE
            hit_bodies.append(0 if is_table else model.geom_bodyid[geom_id[0]])
        assert np.mean(np.array(hit_bodies) == model.body(body).id) > 0.99
        noise_std = np.nanmedian(np.abs(errors)) / MEDIAN_ABSOLUTE_DEVIATION_PER_SIGMA
        assert noise_std == pytest.approx(0.001, rel=0.3)


def test_depth_has_holes_at_edges_and_spatially_correlated_noise():
    cell = CellSimulator("cylinder", 0)
    first, second = cell.get_camera_frame().depth, cell.get_camera_frame().depth
    mask = cell.get_true_masks()[0]
    edge, interior = mask & ~erode_mask(mask, 3), erode_mask(mask)
    assert np.isnan(first[edge]).mean() > 0.1 > 0.02 > np.isnan(first[interior]).mean()
    noise = np.nan_to_num(first - second)[300:]
    assert np.corrcoef(noise[:, :-1].ravel(), noise[:, 1:].ravel())[0, 1] > 0.7


def test_socket_cloud_lies_on_the_socket_within_the_calibration_error():
    cell = CellSimulator("cuboid", 0)
    frame, socket_mask = cell.get_camera_frame(), cell.get_true_masks()[1]
    cloud = back_project_mask(frame.depth, socket_mask, frame.intrinsics, frame.base_from_camera)
    rim = cell.world.physics.base_from_socket[0, :3, 3]
    assert np.abs(cloud - rim).max(0) == pytest.approx((0.035, 0.036, cell.socket_depth), abs=0.012)


def test_gen3_forward_kinematics_match_the_manufacturers_values():
    upright = gen3.compute_link_poses(np.zeros(7))[-1]
    assert upright[:3, 3] == pytest.approx((0, -0.0248, 1.1874), abs=1e-4)
    home = gen3.compute_link_poses(np.radians([0, 15, 180, 230, 0, 55, 90]))[-1]
    assert home[:3, 3] == pytest.approx((0.4567, 0.0014, 0.4337), abs=1e-4)
    euler = Rotation.from_matrix(home[:3, :3]).as_euler("xyz", degrees=True)
    assert euler == pytest.approx((90, 0, 90), abs=0.01)


def test_inverse_kinematics_put_the_flange_on_the_hand():
    base_from_ee = CellSimulator("cuboid", 6).get_arm_state().base_from_ee
    angles = gen3.solve_inverse_kinematics(gen3.HAND_DOWN_JOINT_ANGLES, base_from_ee)
    expected = base_from_ee[:3, 3] - (0, 0, hand.PALM_Z - PALM_HEIGHT)
    assert gen3.compute_link_poses(angles)[-1, :3, 3] == pytest.approx(expected, abs=5e-4)
