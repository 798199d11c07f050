"""The student's losses.

The vision network trains on independent single frames, since the frames of one window are highly
correlated. The rest of the network trains on windows of consecutive steps, using the vision
features that were stored when they were collected.
"""

import torch
from torch.nn import functional

from policy_runtime.policy.networks.student import StudentNetwork
from policy_runtime.utils.compute_device import autocast_bfloat16
from sim_trainer.learning.sources.interface import Rollout


def compute_vision_loss(network: StudentNetwork, frames: Rollout) -> torch.Tensor:
    """Return the mean pose estimation loss. Each entry of `frames` is (frames, ...)."""
    true_error = frames["pose_error"]
    with autocast_bfloat16(true_error.device):
        estimate = network.estimate_pose(frames)
    rim_pose = torch.hstack([estimate.rim_pose[:, :3], estimate.rim_pose[:, 5:6]])
    pose_loss = (
        _compute_smooth_l1(estimate.pose_error, true_error)
        + 0.3 * _compute_smooth_l1(estimate.coarse_pose_error, true_error)
        + 0.3 * _compute_smooth_l1(rim_pose, frames["rim_pose"])
    )
    # A Laplace negative log-likelihood, plus a constant. It trains only the uncertainty.
    log_scale = estimate.log_uncertainty.clamp(min=-6)
    residual = (estimate.pose_error.detach() - true_error).abs()
    uncertainty_loss = (log_scale + residual * (-log_scale).exp()).sum(1) + 28
    loss = _compute_proximity_weight(true_error) * pose_loss + 0.01 * uncertainty_loss
    return (loss * frames["is_visible"]).mean()


def compute_imitation_loss(network: StudentNetwork, windows: Rollout, history: int) -> torch.Tensor:
    """Return the mean loss over every step of every window, each given the steps before it.

    Each entry of `windows` is (windows × `history`, ...).
    """
    true_error, teacher_action = windows["pose_error"], windows["teacher_action"]
    with autocast_bfloat16(true_error.device):
        encodings = network.encode_step(windows, windows["vision_features"])
    outputs = network.decode_history(
        encodings.unflatten(0, (-1, history)), windows["age"].view(-1, history)
    )
    action, pose_error, _, seated_logit, contact = (output.flatten(0, 1) for output in outputs)
    # An action beyond a saturated teacher action is clipped to the same value, so it has no error.
    is_saturated = (teacher_action.abs() == 1) & (action * teacher_action > 1)
    loss = (
        _compute_proximity_weight(true_error) * _compute_smooth_l1(pose_error, true_error)
        + 0.5 * ((action - teacher_action) * ~is_saturated).square().sum(1)
        + 0.3 * (contact - windows["contact"]).square().sum(1)
        + 0.1
        * functional.binary_cross_entropy_with_logits(
            seated_logit, windows["is_seated"], reduction="none"
        )
    )
    return (loss * windows["is_visible"]).mean()


def _compute_proximity_weight(pose_error: torch.Tensor) -> torch.Tensor:
    """Return 1.2 at the rim, falling to 0.2 far away, where a small error does not matter."""
    return 0.2 + 1 / (1 + pose_error[:, :3].square().sum(1) / 9)


def _compute_smooth_l1(estimate: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
    return functional.smooth_l1_loss(estimate, target, reduction="none", beta=0.02).sum(1)
