"""The interface between the student trainer and a source of training data."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np
import torch

from policy_runtime.policy.networks.student import StudentNetwork

Rollout = dict[str, torch.Tensor]
"""The student's network inputs and their labels, each of shape (scenes, steps, ...).

The labels are float32. Poses are in `POSE_ERROR_UNITS`.

- `teacher_action` (6): the action to imitate.
- `pose_error` (7): `World.error`, then the height that a part of nominal length would have.
- `rim_pose` (4): the rim's position relative to the socket cloud's centre, and its yaw.
- `vision_features`: the output of the student's vision network during collection.
- `contact` (5): `World.compute_contact_features`.
- `is_seated`, `is_visible`: 0 or 1. A step without visible parts contributes no loss.
"""


class Batch(NamedTuple):
    """The data of one training round."""

    rollout: Rollout
    episode_successes: list[bool]
    """Whether each episode that ended in the rollout was seated."""
    metrics: dict[str, float]
    """Values to report with the round's losses."""


class BatchSource(Protocol):
    """Supplies one `Batch` per round. Every rollout of a source has the same shape."""

    def update_weights(self, network: StudentNetwork) -> None:
        """Copy the student's current weights. Never called during `collect_batch`."""

    def collect_batch(self, round_index: int) -> Batch:
        """Runs on a separate thread, while the trainer updates its own network."""


BatchSourceFactory = Callable[[StudentNetwork, np.random.Generator], BatchSource]
"""Creates a source from the initial network, and the generator for all its random draws."""
