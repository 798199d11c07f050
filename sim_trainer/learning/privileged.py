"""The teacher's observation, in named groups of features scaled to about ±1.

- `proprioception`: the hand's orientation and the last two actions. A real cell has only this.
- `task`: the part's pose error, its contact with the socket, and the state of the grasp.
- `physical`: the scene's dimensions and materials.
- `pose_noise`: the noise that was added to the pose error. Only the critic receives it.
"""

from functools import lru_cache
from typing import Any

import numpy as np
import torch
from tensordict import TensorDict

from policy_runtime.policy.inputs import POSE_ERROR_UNITS
from policy_runtime.policy.networks.student import MULTISCALE_WIDTH, encode_multiscale
from sim_trainer.learning.config import TeacherConfig
from sim_trainer.task import Task
from sim_trainer.world import World

GROUP_WIDTHS = {"proprioception": 15, "task": MULTISCALE_WIDTH + 18, "physical": 9, "pose_noise": 6}
POSE_NOISE_PER_MM = np.array([1e-3, 1e-3, 0.7e-3, 0.015, 0.015, 0.025])
"""The pose noise's standard deviation, in metres and radians, per unit of `misjudgement_mm`."""


def build_privileged_observation(
    task: Task, config: TeacherConfig, pose_noise: np.ndarray | float = 0.0
) -> TensorDict:
    """Return each group as (n, width). `pose_noise` (n, 6) is added to `World.error`."""
    world, physics = task.world, task.world.physics
    ee, part = physics.base_from_ee, physics.base_from_part
    true_error, contact = world.error(), world.compute_contact_features()
    noisy_error = true_error + pose_noise
    noisy_error[world.is_round, 5] = 0
    task_features: list[Any] = [
        encode_multiscale(torch.tensor(noisy_error / POSE_ERROR_UNITS)).numpy(),
        contact,
        contact.any(axis=1, keepdims=True),
        (part[:, :3, 3] - ee[:, :3, 3] + (0, 0, task.action_scale.pivot_below_ee)) / 0.02,
        physics.finger_angles * 3,
        np.linalg.norm(physics.finger_forces, axis=2) / 6 - 1,
    ]
    proprioception = [ee[:, :2, 2] * 3, ee[:, :1, 0] * 3, task.actions.reshape(-1, 12)]
    groups = {
        "proprioception": np.hstack(proprioception),
        "task": np.hstack(task_features) * config.task_vector,
        "physical": _compute_physical_features(world) * config.physical_vector,
        "pose_noise": (noisy_error - true_error) / POSE_NOISE_PER_MM,
    }
    tensors = {name: torch.tensor(values).float() for name, values in groups.items()}
    return TensorDict(tensors, [len(true_error)])


@lru_cache(1)
def _compute_physical_features(world: World) -> np.ndarray:
    rows = [
        (
            *(half_width * 50 - 1 for half_width in scene.part.outline.bounds[2:]),
            scene.part.length * 50 - 3.8,
            scene.part.clearance * 1e3,
            scene.part.mass * 5,
            scene.socket_depth * 100 - 1.5,
            scene.socket_friction,
            scene.finger_friction - 1,
            scene.finger_stiffness - 1,
        )
        for scene in world.scenes
    ]
    return np.array(rows)
