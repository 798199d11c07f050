"""Isaac Gym's assets against independent loaders, and its worker against a fake of the engine."""

import ast
import re
import sys
from importlib.metadata import files
from pathlib import Path

import mujoco
import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from policy_runtime.errors import PegboardError
from policy_runtime.policy.bundle import load_bundle
from sim_trainer.assemblies.catalog import PARTS
from sim_trainer.learning.config import TrainConfig
from sim_trainer.learning.pipeline import run_training
from sim_trainer.learning.run_inputs import RunInputs
from sim_trainer.physics import hand
from sim_trainer.physics.backends.isaac_gym import assets, worker
from sim_trainer.physics.backends.isaac_gym.backend import IsaacGymBackend
from sim_trainer.physics.backends.mujoco.backend import MujocoBackend
from sim_trainer.physics.interface import TRAINING_TIMESTEP_S
from sim_trainer.physics.registry import select_engine
from sim_trainer.physics.scene import SceneSpec
from tests.support.fakes.isaac_interpreter import WORKER_INTERPRETER, create_isaac_interpreter

SCENE, INDICES = SceneSpec(PARTS["flower"], 0.02), np.array([0])


@pytest.fixture
def isaac_python(tmp_path):
    return create_isaac_interpreter(tmp_path / "isaac")


@pytest.fixture(scope="module")
def reference():
    """A MuJoCo scene with the part grasped, and the hand slightly rotated."""
    physics = MujocoBackend([SCENE], TRAINING_TIMESTEP_S)
    physics.grasp_parts(INDICES, Rotation.from_euler("xyz", [(0.2, -0.1, 0.3)]))
    for _ in range(20):
        physics.tick(np.array([[0.02, 0, -0.01, 0.3, -0.2, 0.4]]))
    physics.restore_states(INDICES, physics._get_states(INDICES))
    return physics


def test_hand_urdf_has_the_same_fingertip_positions_as_the_mujoco_model(tmp_path, reference):
    assets.write_hand_urdf(tmp_path / "hand.urdf")
    model = mujoco.MjModel.from_xml_path(str(tmp_path / "hand.urdf"))
    data, ee = mujoco.MjData(model), reference.base_from_ee[0]
    arm_angles = Rotation.from_matrix(ee[:3, :3] @ hand.HAND_DOWN_ROTATION.T).as_euler("XYZ")
    data.qpos = (*ee[:3, 3], *arm_angles, *reference.datas[0].qpos[7:16])
    mujoco.mj_kinematics(model, data)
    is_tip = model.geom_type == mujoco.mjtGeom.mjGEOM_SPHERE
    expected = reference.base_from_links[0, 3:] @ (0, 0, hand.DISTAL_LENGTH, 1)
    assert data.geom_xpos[is_tip] == pytest.approx(expected[:, :3], abs=1e-7)
    assert model.geom_size[is_tip, 0] == pytest.approx(0.013)


def test_part_and_socket_assets_are_watertight_with_the_right_clearance(tmp_path):
    assets.write_assembly_urdfs(SCENE.assembly, tmp_path / "part.urdf", tmp_path / "socket.urdf")
    part, socket = (trimesh.load_mesh(tmp_path / f"{name}.obj") for name in ("part", "socket"))
    assert part.is_volume and socket.is_volume and socket.euler_number == 0
    assert part.extents[2] == pytest.approx(0.076)
    assert socket.bounds[:, 2] == pytest.approx((-0.02, 0))
    plate_half_width = socket.vertices[:, :2].round(6).max()
    assert plate_half_width == pytest.approx(part.bounds.max(0)[1] + 0.018, abs=1e-6)
    part_radii, socket_radii = (np.hypot(*mesh.vertices[:, :2].T) for mesh in (part, socket))
    clearance = socket_radii[socket_radii < 0.04].max() - part_radii.max()
    assert clearance == pytest.approx(0.0012, abs=3e-5)
    assert '<sdf resolution="256"/></collision>' in (tmp_path / "socket.urdf").read_text()


def test_state_vector_gives_the_same_poses_in_both_backends(isaac_python, reference):
    isaac = IsaacGymBackend([SCENE], isaac_python)
    isaac.restore_states(INDICES, np.hstack([reference._get_states(INDICES), np.zeros((1, 12))]))
    for name in ("base_from_ee", "base_from_part", "base_from_links", "finger_angles"):
        assert getattr(isaac, name) == pytest.approx(getattr(reference, name), abs=1e-7)
    assert np.linalg.norm(isaac.finger_contacts - reference.finger_contacts, axis=2).max() < 0.008

    initial_part, initial_ee = isaac.base_from_part[0], reference.base_from_ee[0]
    isaac.tick(np.array([[0.04, 0, 0, 0, 0, 0.4]]))
    assert isaac.base_from_part[0, :3, :3] == pytest.approx(initial_part[:3, :3], abs=1e-6)
    expected_rotation = Rotation.from_rotvec((0, 0, 0.01)).as_matrix() @ initial_ee[:3, :3]
    assert isaac.base_from_ee[0, :3, :3] == pytest.approx(expected_rotation, abs=1e-6)
    assert isaac.base_from_ee[0, 0, 3] - initial_ee[0, 3] == pytest.approx(1e-3, abs=1e-6)


def test_interpreter_without_isaac_gym_raises_an_error_that_names_the_module():
    with pytest.raises(PegboardError, match=r"No module named 'isaacgym'.*Python 3\.8"):
        IsaacGymBackend([SCENE], Path(sys.executable))


def test_worker_uses_only_names_and_signatures_from_the_isaac_gym_stubs():
    (stub_file,) = (file for file in files("isaacgym-stubs") if file.name == "gymapi.pyi")
    stubs = stub_file.read_text().replace("def lambda(", "def lambda_(")
    source = Path(worker.__file__).read_text()
    classes = {node.name: node for node in ast.parse(stubs).body if isinstance(node, ast.ClassDef)}
    methods = {n.name: n.args for n in classes["Gym"].body if isinstance(n, ast.FunctionDef)}
    calls = [
        node
        for node in ast.walk(ast.parse(source, feature_version=(3, 8)))
        if isinstance(node, ast.Call)
        and re.fullmatch(r"(self\._)?gym\.\w+", ast.unparse(node.func))
    ]
    assert len(calls) > 20
    for call in calls:
        signature = methods[call.func.attr]
        max_count = len(signature.args) - 1
        min_count = max_count - len(signature.defaults)
        assert signature.vararg or min_count <= len(call.args) <= max_count
    assert set(re.findall(r"gym\.(\w+)", source)) <= set(methods)
    for name in re.findall(r"api\.(\w+)", source):
        assert re.search(rf"^(class |def )?{name}\b", stubs, re.MULTILINE), name
    variable_classes = {
        "parameters": "SimParams",
        "physx": "PhysXParams",
        "options": "AssetOptions",
        "ground": "PlaneParams",
        "surface": "RigidShapeProperties",
    }
    for variable, class_name in variable_classes.items():
        attributes = re.findall(rf"\b{variable}\.(\w+)", source)
        assert attributes, variable
        for name in attributes:
            assert re.search(rf"\b{name}\b", ast.unparse(classes[class_name])), name


@pytest.mark.long
def test_short_training_run_completes_with_the_worker_under_python_3_8(isaac_python, tmp_path):
    if Path(sys.executable) == WORKER_INTERPRETER:
        pytest.skip("there is no Python 3.8; see PEGBOARD_TEST_PYTHON38")
    config = TrainConfig(
        parts="cuboid",
        teacher={"scenes": 70, "iterations": 2, "horizon": 4},
        student={"scenes": 3, "rounds": 2, "horizon": 8, "updates": 2, "frames": 4, "windows": 2},
        score_episodes=1,
    )
    inputs = RunInputs([PARTS["cuboid"]], engine=select_engine(None, isaac_python))
    run_training(config, tmp_path / "run", inputs)
    manifest = load_bundle(tmp_path / "run").manifest
    assert (manifest.engine, list(manifest.scores)) == ("isaac-gym", ["cuboid"])
