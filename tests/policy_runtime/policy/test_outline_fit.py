"""The fit of the part's wall to the hole, checked against the simulator's true pose error."""

import numpy as np
import pytest

from policy_runtime.policy.outline_fit import OutlineFit
from sim_trainer.assemblies.generation import generate_part
from sim_trainer.physics.backends.mujoco.backend import MujocoBackend
from sim_trainer.physics.interface import TRAINING_TIMESTEP_S
from sim_trainer.physics.scene import SceneSpec
from sim_trainer.sensors.observation_renderer import ObservationRenderer
from sim_trainer.world import World

INITIAL_ESTIMATE_BIAS = np.array([0.002, -0.002, 0, 0, 0, np.radians(8)])


class OutlineFitHarness:
    """Asymmetric parts, each rotated in its grasp, that start well above their sockets."""

    def __init__(self, scene_count=12):
        rng = np.random.default_rng(3)
        scenes = [SceneSpec(generate_part(rng, 1), 0.02) for _ in range(scene_count)]
        self.world = world = World(MujocoBackend(scenes, TRAINING_TIMESTEP_S), rng)
        world.start_episodes(world.all_indices, world.sample_grasps(world.all_indices, 0.3))
        self.renderer, self._outline_fit = ObservationRenderer(world, 128), OutlineFit(scene_count)
        self.centre_above_rim(0.07)

    def centre_above_rim(self, height_m):
        world = self.world
        rise = height_m - world.compute_height_above_rim(world.all_indices)
        translation = np.column_stack([-world.error()[:, :2], rise])
        world.physics.translate_hand(world.all_indices, translation)

    def compute_fit(self, initial_error):
        observation = self.renderer.observe()
        return self._outline_fit.compute_fit(
            observation.rim,
            observation.rim_origin,
            observation.object_points,
            observation.base_from_ee[:, :3, 3],
            observation.camera_position,
            initial_error,
        )

    def measure_fit_errors(self):
        """Return the absolute errors in x, y (mm) and yaw (degrees) of the mean of six fits."""
        true_error = self.world.error()
        fits = [self.compute_fit(true_error + INITIAL_ESTIMATE_BIAS) for _ in range(6)]
        return np.abs(np.mean(fits, axis=0)[:, :3] - true_error[:, (0, 1, 5)]) * (1e3, 1e3, 57.3)


def test_the_fit_stays_accurate_when_the_part_occludes_the_hole():
    harness = OutlineFitHarness()
    assert (np.median(harness.measure_fit_errors(), axis=0) < (1.5, 1.5, 2)).all()
    harness.centre_above_rim(0.0005)
    assert (np.median(harness.measure_fit_errors(), axis=0) < (1.2, 1.2, 1.5)).all()


def test_the_rim_memory_restarts_when_the_socket_moves():
    harness = OutlineFitHarness()
    harness.measure_fit_errors()
    harness.world.move_socket(harness.world.all_indices, np.array([0.0, 0.004]))
    assert np.median(harness.measure_fit_errors()[:, 1]) < 1.5


@pytest.mark.filterwarnings("error")
def test_a_covered_camera_gives_no_fit():
    harness = OutlineFitHarness(1)
    harness.renderer.is_covered[:] = True
    assert not harness.compute_fit(np.zeros((1, 6))).any()
