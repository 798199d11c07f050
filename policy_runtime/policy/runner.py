"""Step-by-step execution of a policy: on many scenes in training, and on one in a live cell."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.special import expit

from policy_runtime.policy.actions import convert_action_to_twist
from policy_runtime.policy.exploration import ExplorationNoise
from policy_runtime.policy.inputs import POSE_ERROR_UNITS, InputBuilder
from policy_runtime.policy.manifest import Manifest
from policy_runtime.policy.observation import Observation

_OVER_HOLE_RADIUS_M = 0.006
"""The tip counts as over the hole if its horizontal error is smaller."""
_NON_VERTICAL_AXES = [0, 1, 3, 4, 5]
_DECELERATION_DEPTHS_M = (-0.01, -0.002)
"""Between these depths, the descent limit falls from full speed to `Manifest.landing_speed`."""
_TIP_VISIBLE_DEPTH_M = -0.002

StepFunction = Callable[[dict[str, np.ndarray]], Sequence[np.ndarray]]
"""Takes the inputs of `InputBuilder`, and the history as `rows`. Returns the new history, and the
newest step's action, pose error, depth and seated logit, in the network's units."""


class PolicyModel(Protocol):
    """A network and its manifest: a `Bundle` on torch, or an `OnnxPolicyModel`."""

    @property
    def manifest(self) -> Manifest: ...

    @property
    def run_step(self) -> StepFunction: ...

    @property
    def history_width(self) -> int: ...


@dataclass(frozen=True)
class PolicyOutput:
    """The result of one step, with one row for each scene. Vectors are in base axes."""

    action: np.ndarray
    """(n, 6), in [-1, 1]."""
    twist: np.ndarray
    """(n, 6) desired EE twist in m/s and rad/s, before the guard."""
    pose_error: np.ndarray
    """(n, 6) estimated offset of the tip from the rim's centre (m), and rotation error (rad)."""
    depth: np.ndarray
    """(n,) estimated depth of the tip below the rim (m); at most zero beside the hole."""
    seated_probability: np.ndarray
    """(n,) estimated probability that the part is seated."""


class Policy:
    """Runs a model on a batch of scenes, and post-processes its actions."""

    def __init__(self, model: PolicyModel, scene_count: int = 1) -> None:
        self._manifest, self._run_network_step = model.manifest, model.run_step
        self.input_builder = InputBuilder(scene_count, model.manifest)
        self._exploration = ExplorationNoise(scene_count, model.manifest.exploration)
        self._is_length_frozen = np.zeros(scene_count, bool)
        self.last_inputs: dict[str, np.ndarray] = {}
        history_shape = scene_count, model.manifest.architecture.history, model.history_width
        self.history = np.zeros(history_shape, np.float32)
        """The encoded recent steps, newest last."""

    def reset(self, scene_indices: np.ndarray | slice = slice(None)) -> None:
        """Clear the history and the memory of the given scenes, for a new grasp."""
        self.input_builder.reset(scene_indices)

    def step(self, observation: Observation) -> PolicyOutput:
        """Run one step. A scene with an empty cloud gets a zero action and restarts its history."""
        manifest, builder, is_visible = self._manifest, self.input_builder, observation.is_visible
        self.last_inputs = builder.build_inputs(observation)
        self.history, raw_action, raw_error, raw_depth, seated_logit = self._run_network_step(
            self.last_inputs | {"rows": self.history}
        )
        pose_error = raw_error[:, :6] * POSE_ERROR_UNITS
        depth = raw_depth.astype(float) * POSE_ERROR_UNITS[2]
        seated_probability = expit(seated_logit) * is_visible
        horizontal_error = np.hypot(pose_error[:, 0], pose_error[:, 1])
        is_over_hole = is_visible & (horizontal_error < _OVER_HOLE_RADIUS_M)

        noise = self._exploration.compute_noise(self.last_inputs["age"], depth, is_over_hole)
        action = raw_action + noise
        max_descent = np.interp(depth, _DECELERATION_DEPTHS_M, (1, manifest.landing_speed))
        action[:, 2] = np.maximum(action[:, 2], -max_descent)
        action = np.where(is_visible[:, None], action.clip(-1, 1), 0)
        action[:, _NON_VERTICAL_AXES] *= 1 - manifest.settling * seated_probability[:, None]

        builder.last_action, builder.last_pose_error = action.copy(), pose_error.copy()
        is_tip_above_rim = is_visible & (pose_error[:, 2] > 0)
        self._update_part_length(raw_error[:, 6] - raw_error[:, 2], depth, is_tip_above_rim)
        builder.restart_history(~is_visible)
        return PolicyOutput(
            action=action,
            twist=convert_action_to_twist(action, manifest.action_scale),
            pose_error=pose_error,
            depth=np.where(is_over_hole, depth, np.minimum(depth, 0)),
            seated_probability=seated_probability,
        )

    def _update_part_length(
        self, extra_length: np.ndarray, depth: np.ndarray, is_tip_above_rim: np.ndarray
    ) -> None:
        """Update the remembered length from the steps in which the tip is visible.

        Without a history, the network mistakes the rim for the tip of a part that is in the hole.
        After a restart there, the length is therefore frozen until `depth` is above the rim again.
        """
        is_first_step = self.last_inputs["age"] == 0
        is_length_known = self.input_builder.is_part_length_known
        self._is_length_frozen[is_first_step] = is_length_known[is_first_step]
        self._is_length_frozen &= depth > _TIP_VISIBLE_DEPTH_M
        is_tip_visible = is_tip_above_rim & ~self._is_length_frozen
        self.input_builder.update_part_length(extra_length, is_tip_visible)
