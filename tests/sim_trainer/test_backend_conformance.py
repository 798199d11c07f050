"""Every registered physics backend against the `PhysicsBackend` contract.

Isaac Gym is a fake, which follows its drive targets and simulates no contact.
"""

from typing import get_args

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from sim_trainer.assemblies.catalog import PARTS
from sim_trainer.physics.conformance import run_conformance_checks
from sim_trainer.physics.registry import EngineName, EngineSpec
from sim_trainer.physics.scene import SceneSpec
from sim_trainer.world import World
from tests.support.fakes.isaac_interpreter import create_isaac_interpreter

# On a CPU, MuJoCo Warp compiles its kernels for minutes.
ENGINE_NAMES = [
    pytest.param(name, marks=[pytest.mark.long] if name == "mujoco-warp" else [])
    for name in get_args(EngineName)
]
FIRST_SCENE = np.array([0])


@pytest.fixture(scope="module", params=ENGINE_NAMES)
def engine(request, tmp_path_factory):
    if request.param == "isaac-gym":
        return EngineSpec("isaac-gym", create_isaac_interpreter(tmp_path_factory.mktemp("isaac")))
    return EngineSpec(request.param)


@pytest.fixture
def physics(engine):
    """Two scenes, each with its part grasped upright and 10 mm above its socket."""
    scenes = [SceneSpec(PARTS["cuboid"], 0.01), SceneSpec(PARTS["triangle"], 0.02)]
    world = World(engine.create_physics(scenes), np.random.default_rng(0))
    world.start_episodes(world.all_indices, world.sample_grasps(world.all_indices, 0), 0)
    return world.physics


def test_conformance_checks_pass_unless_the_backend_lacks_contact(engine):
    assert run_conformance_checks(engine.create_physics) == {
        "the grasp holds": True,
        "an aligned peg enters": True,
        "an oversized peg stays out": engine.name != "isaac-gym",
    }


def test_readouts_have_the_documented_shapes(physics):
    expected_shapes = {
        "base_from_ee": (2, 4, 4),
        "base_from_part": (2, 4, 4),
        "base_from_socket": (2, 4, 4),
        "base_from_links": (2, 6, 4, 4),
        "finger_angles": (2, 6),
        "finger_forces": (2, 3, 3),
        "finger_contacts": (2, 3, 3),
        "wrist_force": (2, 3),
        "socket_force": (2, 3),
        "socket_contact": (2, 3),
        "is_grasped": (2,),
    }
    assert {name: getattr(physics, name).shape for name in expected_shapes} == expected_shapes


def test_each_hand_follows_its_own_twist_in_base_axes(physics):
    twists, start = (
        np.array([[0.02, 0, 0.01, 0, 0, 0], [0, 0, 0, 0.1, 0, 0.2]]),
        physics.base_from_ee,
    )
    for _ in range(8):
        physics.tick(twists)
    end, expected = physics.base_from_ee, 0.2 * twists
    rotations = Rotation.from_matrix(end[:, :3, :3] @ start[:, :3, :3].swapaxes(1, 2))
    # MuJoCo's poses are one timestep old, which is 2.5% of the motion.
    assert end[:, :3, 3] - start[:, :3, 3] == pytest.approx(expected[:, :3], abs=2e-4)
    assert rotations.as_rotvec() == pytest.approx(expected[:, 3:], abs=2e-3)


def test_instantaneous_moves_affect_only_the_selected_scene(physics):
    names = "base_from_ee", "base_from_part", "base_from_socket"
    ee, part, socket = (getattr(physics, name).copy() for name in names)
    physics.translate_hand(FIRST_SCENE, np.array([[0.01, -0.02, 0.03]]))
    physics.place_socket(FIRST_SCENE, np.array([[0.4, 0.1]]), np.array([0.3]))
    for pose in (ee, part):
        pose[0, :3, 3] += (0.01, -0.02, 0.03)
    socket[0, :3, :3], socket[0, :3, 3] = (
        Rotation.from_euler("z", 0.3).as_matrix(),
        (0.4, 0.1, 0.01),
    )
    for name, expected in zip(names, (ee, part, socket), strict=True):
        assert getattr(physics, name) == pytest.approx(expected, abs=1e-5)
