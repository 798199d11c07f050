"""The teacher's reward functions."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from policy_runtime.plugins import load_plugin
from sim_trainer.task import Outcome, Task
from sim_trainer.world import World

DISCOUNT = 0.98
RewardTerm = Callable[[Task, Outcome], np.ndarray]
"""A `pegboard.reward` plug-in, which returns one value per scene."""


class Reward(Protocol):
    """Called before and after each `Task.step`, before finished episodes are reset."""

    def before_step(self, task: Task) -> None: ...

    def after_step(
        self, task: Task, action: np.ndarray, outcome: Outcome, force_penalty_scale: float
    ) -> np.ndarray:
        """Return the rewards (n,) for the unclipped `action` (n, 6).

        `force_penalty_scale` rises from 0 to 1 early in training.
        """


class LogDistanceReward:
    """Rewards the decrease in log distance, so that the last millimetres have a large weight."""

    def before_step(self, task: Task) -> None:
        self._previous_potential = _compute_potential(task.world)

    def after_step(
        self, task: Task, action: np.ndarray, outcome: Outcome, force_penalty_scale: float
    ) -> np.ndarray:
        action_change = np.square(task.actions[:, 0] - task.actions[:, 1]).sum(1)
        action_excess = np.square(np.maximum(np.abs(action) - 1, 0)).sum(1)
        return (
            np.clip(_compute_potential(task.world) - self._previous_potential, -1, 1)
            + 3.0 * outcome.seated
            - 3.0 * outcome.dropped
            # With this penalty from the start, a teacher learns to hover and never finds the hole.
            - 0.03 * force_penalty_scale * np.clip(task.hardest_touch - 8, 0, 25)
            - 0.01 * action_change
            - 0.02 * action_excess
            - 0.005
        )


class PaperReward:
    """The paper's terms: keypoint distance, engagement, orientation, action size, action change."""

    def before_step(self, task: Task) -> None:
        """Do nothing: the reward depends only on the state after the step."""

    def after_step(
        self, task: Task, action: np.ndarray, outcome: Outcome, force_penalty_scale: float
    ) -> np.ndarray:
        world, error = task.world, task.world.error()
        depth = world.socket_depth[:, None, None]
        # Four keypoints on the part's axis, and their positions when it is seated.
        offsets = np.linspace(0, 1, 4)[:, None] * depth
        keypoints = error[:, None, :3] + offsets * world.physics.base_from_part[:, None, :3, 2]
        distance = np.linalg.norm(keypoints - (offsets - depth) * (0, 0, 1), axis=2).sum(1)
        angle = np.linalg.norm(error[:, 3:], axis=1)
        is_engaged = (error[:, 2] < 0) & (np.hypot(error[:, 0], error[:, 1]) < 0.005)
        engagement = 0.4 * (1 / (error[:, 2] + world.socket_depth + 0.095) + 1 / (angle + 0.1))
        terms = (
            -0.9 * distance
            + is_engaged * engagement
            - 0.5 * 2 * np.sin(angle / 4)
            - 0.1 * is_engaged * np.linalg.norm(task.actions[:, 0], axis=1)
            - 0.1 * is_engaged * np.linalg.norm(task.actions[:, 0] - task.actions[:, 1], axis=1)
        )
        # The paper's episodes continue once seated. Ours end, so the discounted sum is added.
        return 0.1 * (terms + outcome.seated * engagement / (1 - DISCOUNT)) - outcome.dropped


REWARDS: dict[str, type[Reward]] = {"log-distance": LogDistanceReward, "paper": PaperReward}


def load_extra_rewards(terms: str) -> list[tuple[RewardTerm, float]]:
    """Return the plug-in and the weight for each term in `TeacherConfig.extra_rewards`."""
    pairs = (term.partition("=") for term in terms.split(",") if term.strip())
    return [(load_plugin("reward", name.strip()), float(weight or 1)) for name, _, weight in pairs]


def _compute_potential(world: World) -> np.ndarray:
    """Return the shaping potential (n,), which increases toward the seated pose."""
    error = world.error()
    lateral = np.hypot(error[:, 0], error[:, 1])
    angle = np.linalg.norm(error[:, 3:], axis=1)
    # Descending below the rim reduces the distance only over the hole. Elsewhere it adds to it.
    height = np.where(lateral < 0.008, error[:, 2], np.abs(error[:, 2] - 0.005) + 0.005)
    distance = height + world.socket_depth + 2 * lateral + 0.05 * angle
    return -np.log(distance + 0.01) - 0.4 * np.log(lateral + 0.002) - 0.4 * np.log(angle + 0.08)
