"""The MuJoCo model and the simulated cell against the conditions of the standard trial."""

import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from policy_runtime.safety.guard import SafetyLimits, limit_twist
from sim_trainer.assemblies.catalog import PARTS
from sim_trainer.assemblies.triangulation import get_polygon_vertices
from sim_trainer.cell.simulator import CellSimulator
from sim_trainer.constants import MM
from sim_trainer.physics.backends.mujoco.backend import MujocoBackend
from sim_trainer.physics.backends.mujoco.model import build_model
from sim_trainer.physics.interface import AUDIT_TIMESTEP_S, TRAINING_TIMESTEP_S
from sim_trainer.physics.scene import SceneSpec
from sim_trainer.world import World

SOCKET_DEPTH = 0.02


def create_aligned_scene(part, height):
    """Return a model and data with the free part `height` above its rim, and the hand far away."""
    model = build_model(SceneSpec(part, SOCKET_DEPTH), AUDIT_TIMESTEP_S)
    data = mujoco.MjData(model)
    data.qpos[:3] = (1, 1, 1)
    data.qpos[-5] = SOCKET_DEPTH + height
    mujoco.mj_forward(model, data)
    return model, data


def measure_depth_under_30_newtons(part):
    model, data = create_aligned_scene(part, 0)
    # The force ramps up over 0.1 s, which is faster than the arm can load the fingers.
    for force in np.minimum(np.arange(600) * 0.3, 30):
        data.body("part").xfrc_applied[2] = -force
        mujoco.mj_step(model, data)
    return SOCKET_DEPTH - data.body("part").xpos[2]


@pytest.mark.parametrize("name", PARTS)
def test_only_a_part_with_positive_clearance_enters_under_30_newtons(name):
    oversized, fitting = (PARTS[name].with_clearance(clearance * MM) for clearance in (-0.2, 0.2))
    assert measure_depth_under_30_newtons(oversized) < 0.1 * MM
    assert measure_depth_under_30_newtons(fitting) == pytest.approx(SOCKET_DEPTH, abs=0.2 * MM)


@pytest.mark.parametrize(
    ("name", "x_mm", "y_mm", "clearance_mm"),
    [
        ("cylinder", 50, 50, 0.6),
        ("ellipse-small", 35, 50, 1.0),
        ("triangle", 41, 47, 0.7),
        ("trapezoid", 20, 60, 1.2),
        ("hexagon-small", 34.64, 40, 1.0),
        ("cuboid", 30, 32, 0.3),
        ("rectangle", 40, 60, 1.2),
        ("hexagon-large", 43.3, 50, 1.1),
        ("gum-box", 52, 52, 0.35),
        ("flower", 54.1, 60, 1.2),
        ("heavy-box", 45, 45, 2.0),
        ("ellipse-large", 40, 60, 1.35),
    ],
)
def test_collision_shapes_have_the_documented_size_and_clearance(name, x_mm, y_mm, clearance_mm):
    size_mm = np.ptp(get_polygon_vertices(PARTS[name].outline), axis=0) / MM
    assert size_mm == pytest.approx((x_mm, y_mm), abs=0.5 if name == "flower" else 0.01)
    model, data = create_aligned_scene(PARTS[name], -0.015)
    part_geoms, socket_geoms = (
        np.flatnonzero(model.geom_bodyid == model.body(body).id) for body in ("part", "socket")
    )
    wall_geoms = socket_geoms[model.geom_type[socket_geoms] != mujoco.mjtGeom.mjGEOM_PLANE]
    distance = min(
        mujoco.mj_geomDistance(model, data, part_geom, wall_geom, 0.01, None)
        for part_geom in part_geoms
        for wall_geom in wall_geoms
    )
    assert distance / MM == pytest.approx(clearance_mm, abs=0.03)


def test_initial_states_span_the_standard_ranges_with_every_part_grasped():
    scenes = [SceneSpec(part, 0.01) for part in PARTS.values()] * 12
    world = World(MujocoBackend(scenes, TRAINING_TIMESTEP_S), np.random.default_rng(0))
    grasps = world.sample_grasps(world.all_indices)
    fixture_wxyz = [data.mocap_quat[1] for data in world.physics.datas]
    angles = Rotation.from_quat(fixture_wxyz, scalar_first=True).as_euler("xyz", degrees=True)
    world.start_episodes(world.all_indices, grasps)
    error = world.error()
    assert world.physics.is_grasped.all()
    assert 0.095 < np.abs(error[:, :2]).max() <= 0.1
    assert np.abs(angles).max(0).min() > 19 and np.abs(angles).max() <= 20
    assert angles.std(0) == pytest.approx(40 / 12**0.5, rel=0.15)
    # The closing fingers reduce the part's tilt, but by less than half.
    assert (np.degrees(error[:, 3:5].std(0)) > angles[:, :2].std(0) / 2).all()
    heights = [
        (get_polygon_vertices(scene.part.outline) @ pose[2, :2]).min() + pose[2, 3] - 0.01
        for scene, pose in zip(scenes, world.physics.base_from_part, strict=True)
    ]
    assert 0.01 <= min(heights) < 0.015 and 0.095 < max(heights) <= 0.1
    grip_forces = np.linalg.norm(world.physics.finger_forces, axis=2).sum(1)
    assert np.median(grip_forces) == pytest.approx(20, abs=2)


def test_grasp_resists_5_newtons_and_slips_under_40():
    physics = CellSimulator("cylinder", 1).world.physics
    for force, is_grasped in ((5, True), (40, False)):
        physics.datas[0].body("part").xfrc_applied[2] = -force
        for _ in range(20):
            physics.tick(np.zeros((1, 6)))
        assert physics.is_grasped[0] == is_grasped


def test_arm_has_50_ms_of_latency_and_keeps_its_last_velocity():
    cell = CellSimulator("cuboid", 2)
    start = cell.get_arm_state().base_from_ee[:3, 3]
    cell.send_twist(np.array([0.01, 0, 0.02, 0, 0, 0]))
    cell.advance(0.05)
    assert cell.get_arm_state().base_from_ee[:3, 3] == pytest.approx(start, abs=1e-6)
    cell.advance(1.0)
    displacement = cell.get_arm_state().base_from_ee[:3, 3] - start
    assert displacement == pytest.approx((0.01, 0, 0.02), abs=5e-5)


def compute_vertical_socket_force(model, data):
    """Sum the solver's contact forces between part and socket, without using the sensors."""
    total, wrench = 0.0, np.zeros(6)
    for index in np.flatnonzero(data.contact.dim == 3):
        mujoco.mj_contactForce(model, data, index, wrench)
        contact = data.contact[index]
        sign = 1 if model.geom_bodyid[contact.geom2] == model.body("part").id else -1
        total += sign * (wrench[:3] @ contact.frame.reshape(3, 3))[2]
    return total


@pytest.mark.parametrize("name", ["cylinder", "cuboid", "flower"])
def test_pressing_on_the_rim_is_measured_correctly_and_penetrates_under_50_micrometres(name):
    cell = CellSimulator(name, 3)
    world, physics = cell.world, cell.world.physics
    model, data = physics.models[0], physics.datas[0]
    displacement = np.array([0.003, 0.002, 0]) - cell.get_true_error()[:3] * (1, 1, 0)
    displacement[2] = 0.002 - world.compute_height_above_rim(world.all_indices)[0]
    physics.translate_hand(world.all_indices, [displacement])
    tare, desired_twist = physics.wrist_force.copy(), np.array([[0, 0, -0.03, 0, 0, 0]])
    penetrations, readings, true_forces, reported_forces = [], [], [], []
    for _ in range(120):
        force = world.force_reading - tare
        world.tick(limit_twist(desired_twist, physics.base_from_ee, force, SafetyLimits()))
        # Fingertip contacts have four dimensions, and those with the socket three.
        if len(distances := data.contact.dist[data.contact.dim == 3]):
            penetrations.append(-distances.min())
        readings.append((world.force_reading - tare)[0, 2])
        true_forces.append(compute_vertical_socket_force(model, data))
        reported_forces.append(physics.socket_force[0, 2])
    assert model.opt.timestep <= 0.001
    assert len(penetrations) > 60
    assert np.percentile(penetrations, 99) < 0.05 * MM
    assert 3 < np.mean(readings[-40:]) < 20
    # The guard regulates the reading, so only the true force reveals a wrong gain.
    assert np.mean(readings[-40:]) == pytest.approx(np.mean(true_forces[-40:]), abs=0.7)
    assert reported_forces == pytest.approx(true_forces, abs=1e-6)
    assert not cell.is_seated()


def test_force_reading_has_50_ms_of_latency_and_1_newton_of_noise():
    world = CellSimulator("cylinder", 1).world
    true_forces, readings = [], []
    for tick in range(200):
        world.physics.datas[0].body("part").xfrc_applied[2] = -4 * (tick // 2 % 2)
        world.tick(np.zeros((1, 6)))
        true_forces.append(world.physics.wrist_force[0])
        readings.append(world.force_reading[0])
    noise = np.subtract(readings[2:], true_forces[:-2])
    assert np.std(true_forces, axis=0)[2] > 1.5
    assert noise.std(axis=0) == pytest.approx(np.ones(3), abs=0.15)


def test_reading_the_sensors_does_not_change_a_seeded_trial():
    cells = [CellSimulator("triangle", 4) for _ in range(2)]
    cells[0].get_camera_frame()
    cells[0].get_tactile_frame()
    for cell in cells:
        cell.send_twist(np.array([0.02, 0, 0, 0, 0.1, 0]))
        cell.advance(0.5)
    assert np.array_equal(cells[0].get_true_error(), cells[1].get_true_error())
    assert np.array_equal(cells[0].get_arm_state().force, cells[1].get_arm_state().force)


def test_part_does_not_creep_in_an_idle_hand():
    cell = CellSimulator("heavy-box", 5)
    initial_error = cell.get_true_error()
    cell.advance(600)
    assert cell.get_true_error()[:3] == pytest.approx(initial_error[:3], abs=1.5 * MM)
