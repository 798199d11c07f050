"""Alternatives to the point-cloud pose estimator: a depth CNN, a plug-in encoder, or no view."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from policy_runtime.perception.depth_patches import PATCH_SIZE
from policy_runtime.plugins import load_plugin
from policy_runtime.policy.inputs import CONTEXT_WIDTH
from policy_runtime.policy.manifest import Architecture
from policy_runtime.policy.networks.layers import create_mlp
from policy_runtime.policy.networks.pose_estimator import (
    ERROR_WIDTH,
    PoseEstimate,
    PoseEstimator,
    append_nominal_height,
)
from policy_runtime.policy.weight_keys import (
    DEPTH_ENCODER_KEYS,
    POSE_REGRESSOR_KEYS,
    register_stored_keys,
)

ENCODER_FEATURE_COUNT = 256
"""Width of an encoder's output for each frame."""


class DepthEncoder(nn.Module):
    """One CNN for each part's depth patch. It has the interface of a plug-in encoder."""

    def __init__(self, features: int) -> None:
        super().__init__()
        self.part_encoders = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(2, 24, 4, stride=2, padding=1),
                nn.SiLU(),
                nn.Conv2d(24, 32, 3, stride=2, padding=1),
                nn.SiLU(),
                nn.Conv2d(32, 48, 3, stride=2, padding=1),
                nn.SiLU(),
                nn.Flatten(),
                nn.Linear(48 * (PATCH_SIZE // 8) ** 2, features // 2),
                nn.SiLU(),
            )
            for _ in range(2)
        )
        register_stored_keys(self, DEPTH_ENCODER_KEYS)

    def forward(self, view: Tensor, context: Tensor) -> Tensor:
        """Map `view` (n, 2, 2, PATCH_SIZE, PATCH_SIZE) to (n, features)."""
        features = [cnn(view[:, index] / 16) for index, cnn in enumerate(self.part_encoders)]
        return torch.cat(features, dim=1)


class PoseRegressor(nn.Module):
    """Regresses a `PoseEstimate` from an encoder's features, or from the context alone."""

    def __init__(self, encoder: nn.Module | None) -> None:
        super().__init__()
        self.encoder = encoder
        input_width = 3 + CONTEXT_WIDTH + (0 if encoder is None else ENCODER_FEATURE_COUNT)
        self.head = create_mlp(input_width, 192, 192, 3 * ERROR_WIDTH)
        register_stored_keys(self, POSE_REGRESSOR_KEYS)

    def forward(self, view: Tensor | None, offset: Tensor, context: Tensor) -> PoseEstimate:
        features = [torch.tanh(offset / 5), context]
        if self.encoder is not None:
            features.append(self.encoder(view, context))
        outputs = self.head(torch.cat(features, dim=1)).float()
        tip_pose, rim_pose, log_uncertainty = outputs.chunk(3, dim=1)
        pose_error = append_nominal_height(functional.pad(offset, (0, 3))) + tip_pose - rim_pose
        return PoseEstimate(pose_error, log_uncertainty - 2, pose_error, rim_pose)


def create_vision_network(architecture: Architecture) -> nn.Module:
    """Return the module that maps (view, offset, context) to a `PoseEstimate`."""
    if architecture.encoder:
        return PoseRegressor(load_plugin("encoder", architecture.encoder)(ENCODER_FEATURE_COUNT))
    if architecture.sight == "clouds":
        return PoseEstimator(architecture.point_width)
    if architecture.sight == "depth":
        return PoseRegressor(DepthEncoder(ENCODER_FEATURE_COUNT))
    return PoseRegressor(None)
