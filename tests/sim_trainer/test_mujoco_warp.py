"""The MuJoCo Warp engine, on the GPU if there is one. On a CPU its kernels compile for minutes."""

import subprocess
import sys

import numpy as np
import pytest

from policy_runtime.policy.bundle import load_bundle
from sim_trainer.learning.progress_log import read_progress_log
from sim_trainer.learning.run_inputs import RunInputs
from sim_trainer.physics.registry import EngineSpec
from sim_trainer.randomization import SceneRandomizationConfig

pytestmark = pytest.mark.long
PEGBOARD = [sys.executable, "-c", "from server.cli import main; main()"]


def test_doctor_passes_the_conformance_checks():
    command = [*PEGBOARD, "doctor", "--engine", "mujoco-warp"]
    process = subprocess.run(command, capture_output=True, text=True)
    assert process.returncode == 0, process.stdout + process.stderr
    physics, compute = process.stdout.splitlines()
    assert physics.startswith("mujoco-warp ok") and physics.count(": yes") == 3
    assert compute.startswith("compute")


def press_on_rim(engine_name):
    """Lower eight different parts onto their rims, and press with 4 N."""
    inputs = RunInputs(engine=EngineSpec(engine_name))
    world = inputs.create_world(8, SceneRandomizationConfig(), np.random.default_rng(3), 1)
    world.start_episodes(
        world.all_indices, world.sample_grasps(world.all_indices, spread=0.3), spread=0
    )
    world.physics.translate_hand(world.all_indices, np.tile([0.005, 0, 0], (8, 1)))
    heights_at_start = world.compute_height_above_rim(world.all_indices)
    for _ in range(60):
        twist = np.zeros((8, 6))
        twist[:, 2] = -0.008 * (1 - world.physics.socket_force[:, 2] / 4)
        world.physics.tick(twist)
    assert heights_at_start == pytest.approx(0.01, abs=1e-5)
    return world.error(), world.physics.finger_forces, world.physics.socket_force


def test_each_world_matches_mujoco_with_its_own_part_and_materials():
    expected_error, expected_fingers, expected_socket = press_on_rim("mujoco")
    error, finger_forces, socket_force = press_on_rim("mujoco-warp")
    assert (expected_socket[:, 2] > 1).all()
    assert error[:, :3] == pytest.approx(expected_error[:, :3], abs=3e-4)
    assert error[:, 3:] == pytest.approx(expected_error[:, 3:], abs=0.01)
    assert finger_forces == pytest.approx(expected_fingers, abs=1)
    assert socket_force == pytest.approx(expected_socket, abs=1)


def test_a_tiny_run_ends_in_a_scored_bundle(tmp_path):
    options = (
        "--engine mujoco-warp --parts cuboid --score-episodes 1 --teacher.scenes 8 "
        "--teacher.iterations 2 --teacher.horizon 4 --student.scenes 8 --student.rounds 4 "
        "--student.horizon 8 --student.updates 30 --student.frames 16 --student.windows 4"
    )
    subprocess.run([*PEGBOARD, "train", "--out", tmp_path, *options.split()], check=True)
    manifest = load_bundle(tmp_path).manifest
    assert manifest.engine == "mujoco-warp" and manifest.scores["cuboid"].episodes == 1
    rows = read_progress_log(tmp_path)
    losses = [row["figures"]["sight_loss"] for row in rows if row["stage"] == "student"]
    assert len(losses) == 4 and losses[-1] < 0.7 * losses[0]
