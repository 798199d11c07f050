"""A student policy as the action source of evaluation episodes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from policy_runtime.policy.manifest import Manifest
from policy_runtime.policy.onnx_model import OnnxPolicyModel
from policy_runtime.policy.runner import Policy
from sim_trainer.randomization import STANDARD_SENSORS, SensorRandomizationConfig
from sim_trainer.sensors.observation_renderer import ObservationRenderer
from sim_trainer.task import Task


@dataclass(frozen=True)
class StudentActionSource:
    """An `ActionSourceFactory` that runs the deployed ONNX graph on corrupted true masks."""

    model: OnnxPolicyModel
    sensors: SensorRandomizationConfig | None = None
    """By default, those of `get_standard_sensors`."""
    covered_step_count: int = 0
    """The camera is covered for this many steps once the part is near the rim."""

    def __call__(self, task: Task) -> Callable[[], np.ndarray]:
        manifest, scene_count = self.model.manifest, len(task.world.all_indices)
        task.action_scale = manifest.action_scale
        sensors = self.sensors or get_standard_sensors(manifest)
        renderer = ObservationRenderer(task.world, manifest.architecture.points, sensors)
        policy, steps_near_rim = Policy(self.model, scene_count), np.zeros(scene_count, int)

        def compute_actions() -> np.ndarray:
            steps_near_rim[task.has_reached_rim] += 1
            renderer.is_covered = task.has_reached_rim & (steps_near_rim <= self.covered_step_count)
            return policy.step(renderer.observe()).action

        return compute_actions


def get_standard_sensors(manifest: Manifest) -> SensorRandomizationConfig:
    """Return the standard trial's sensors, with the camera where the policy was trained for it."""
    ranges = {"camera_swing_degrees", "camera_rise_degrees"}
    return STANDARD_SENSORS.model_copy(update=manifest.camera.model_dump(exclude=ranges))


def derive_seed(weights_digest: str) -> int:
    """Return the default evaluation seed, which cannot be known until training has ended."""
    return int(weights_digest[:8], 16)
