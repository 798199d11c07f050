"""Estimation of the part's pose error from one pair of point clouds.

A PointNet for each cloud locates the part's tip and the socket's rim. Around those two points, the
outlines are sampled by bearing and compared, which works in the same way for any shape.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from policy_runtime.perception.clouds import POINT_FEATURE_COUNT
from policy_runtime.policy.inputs import CLOUD_UNIT_M, CONTEXT_WIDTH, POSE_ERROR_UNITS
from policy_runtime.policy.networks.layers import create_mlp
from policy_runtime.policy.weight_keys import (
    POINT_NET_KEYS,
    POSE_ESTIMATOR_KEYS,
    register_stored_keys,
)

ERROR_WIDTH = 7
"""Columns of an estimated pose error, in `POSE_ERROR_UNITS` and base axes: the tip's offset from
the rim's centre (3), the part's rotation error (3), and the nominal tip height. That is the height
that the tip of a part of nominal length would have, so it is observable with the tip occluded."""
_KEYPOINT_COUNT = 8
_OUTLINE_COUNT = 2
"""Learned outlines in each cloud."""
_BEARING_COUNT = 24
_BEARING_FEATURE_COUNT = 8
_CLOUD_FEATURE_COUNT = 128
_BEARING_CONCENTRATION = 40
"""Of the von Mises kernel that assigns points to bearings."""


class PoseEstimate(NamedTuple):
    """The estimate from a single frame. Each tensor is (n, ERROR_WIDTH)."""

    pose_error: Tensor
    log_uncertainty: Tensor
    """The logarithm of the expected absolute error of each column of `pose_error`."""
    coarse_pose_error: Tensor
    """`pose_error` before refinement. Only training reads it."""
    rim_pose: Tensor
    """Relative to the socket cloud's centre. Only training reads it."""


def append_nominal_height(pose_error: Tensor) -> Tensor:
    """Extend (n, 6) to (n, ERROR_WIDTH), with the z column as the nominal tip height."""
    return torch.cat([pose_error, pose_error[:, 2:3]], dim=1)


class PointNet(nn.Module):
    """Encodes one cloud. Mean and attention pooling average out noise, which max pooling keeps."""

    def __init__(self, width: int) -> None:
        super().__init__()
        pooled_width = width + POINT_FEATURE_COUNT * _KEYPOINT_COUNT + CONTEXT_WIDTH
        self.point_layer = nn.Linear(POINT_FEATURE_COUNT, width, bias=False)
        self.context_layer = nn.Linear(CONTEXT_WIDTH, width)
        self.hidden_layer = nn.Linear(width, width)
        self.attention_layer = nn.Linear(width, _KEYPOINT_COUNT + _OUTLINE_COUNT)
        self.feature_head = create_mlp(pooled_width, _CLOUD_FEATURE_COUNT, _CLOUD_FEATURE_COUNT)
        self.pose_head = nn.Linear(_CLOUD_FEATURE_COUNT, ERROR_WIDTH)
        nn.init.normal_(self.point_layer.weight, std=0.6)
        register_stored_keys(self, POINT_NET_KEYS)

    def forward(self, points: Tensor, context: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Encode `points` (n, points, POINT_FEATURE_COUNT), given `context` (n, CONTEXT_WIDTH).

        Returns:
            The cloud's features, the pose (n, ERROR_WIDTH) of its tip or rim relative to its
            centre, and each point's weight in each outline, (n, outlines, points).
        """
        hidden = (self.point_layer(points) + self.context_layer(context)[:, None]).relu_()
        # Flattened, because an in-place operation on a view makes the backward pass copy it.
        hidden = self.hidden_layer(hidden.flatten(0, 1)).relu_().unflatten(0, points.shape[:2])
        logits = 4 * self.attention_layer(hidden).transpose(1, 2).contiguous()
        keypoints = logits[:, :_KEYPOINT_COUNT].softmax(dim=2) @ points
        pooled = [hidden.sum(dim=1) * (4 / points.shape[1]), 2 * keypoints.flatten(1), context]
        features = functional.silu(self.feature_head(torch.cat(pooled, dim=1)))
        with torch.autocast(points.device.type, enabled=False):
            features = features.float()
            return features, self.pose_head(features), logits[:, _KEYPOINT_COUNT:].float().sigmoid()


class PoseEstimator(nn.Module):
    """Estimates the pose error from the two clouds, and refines it by comparing their outlines."""

    def __init__(self, width: int) -> None:
        super().__init__()
        bearing_width = 2 * _OUTLINE_COUNT * _BEARING_FEATURE_COUNT + _OUTLINE_COUNT**2 + 2
        summary_width = 2 * _CLOUD_FEATURE_COUNT + 3 + 3 * width
        self.object_encoder, self.socket_encoder = PointNet(width), PointNet(width)
        self.bearing_embedding = nn.Linear(bearing_width, width)
        self.neighbour_mixer = nn.Linear(3 * width, width)
        self.global_mixer = nn.Linear(2 * width, width)
        self.refinement_head = create_mlp(summary_width, 192, 192, 2 * ERROR_WIDTH)
        angles = torch.arange(_BEARING_COUNT) * (2 * math.pi / _BEARING_COUNT)
        self.bearings: Tensor
        """(bearings, 2) horizontal unit vectors."""
        self.register_buffer("bearings", torch.stack([angles.cos(), angles.sin()], 1), False)
        register_stored_keys(self, POSE_ESTIMATOR_KEYS)

    def forward(self, clouds: Tensor, offset: Tensor, context: Tensor) -> PoseEstimate:
        """The arguments are the inputs `view`, `offset` and `context` of `InputBuilder`."""
        object_features, tip_pose, object_weights = self.object_encoder(clouds[:, 0], context)
        socket_features, rim_pose, socket_weights = self.socket_encoder(clouds[:, 1], context)
        # Half precision has three significant digits, which is too few for the geometry.
        with torch.autocast(clouds.device.type, enabled=False):
            tilt = torch.stack([tip_pose[:, 4], -tip_pose[:, 3]], dim=1).detach()
            tilt = POSE_ERROR_UNITS[3] * tilt
            object_outlines = self._sample_outlines(
                clouds[:, 0], tip_pose[:, :3].detach(), tilt, object_weights
            )
            hole_outlines = self._sample_outlines(
                clouds[:, 1], rim_pose[:, :3].detach(), 0 * tilt, socket_weights
            )
            radius_differences = torch.tanh(
                10 * (object_outlines[..., :1] - hole_outlines[:, :, None, :, 0])
            )
        bearings = self.bearings.expand(clouds.shape[0], -1, -1)
        outline_features = object_outlines, hole_outlines, radius_differences
        hidden = torch.cat([*(values.flatten(2) for values in outline_features), bearings], dim=2)
        hidden = functional.silu(self.bearing_embedding(hidden))
        neighbours = torch.cat([hidden, hidden.roll(1, 1), hidden.roll(-1, 1)], dim=2)
        hidden = hidden + functional.silu(self.neighbour_mixer(neighbours))
        global_mean = hidden.mean(dim=1, keepdim=True).expand_as(hidden)
        hidden = functional.silu(self.global_mixer(torch.cat([hidden, global_mean], dim=2)))
        # The constant, cosine and sine Fourier coefficients over the bearings.
        fourier_basis = functional.pad(self.bearings.T, (0, 0, 1, 0), value=1.0)
        coefficients = fourier_basis * (4 / _BEARING_COUNT) @ hidden
        summary = torch.cat(
            [object_features, socket_features, torch.tanh(offset / 5), coefficients.flatten(1)], 1
        )
        correction, log_uncertainty = self.refinement_head(summary).float().chunk(2, dim=1)
        # The offset of up to 100 mm is added directly, so the network regresses only millimetres.
        coarse_error = append_nominal_height(functional.pad(offset, (0, 3))) + tip_pose - rim_pose
        pose_error = coarse_error + 0.3 * correction
        return PoseEstimate(pose_error, log_uncertainty - 2, coarse_error, rim_pose)

    def _sample_outlines(
        self, points: Tensor, origin: Tensor, tilt: Tensor, weights: Tensor
    ) -> Tensor:
        """Average the points' cylindrical coordinates by bearing, around an axis through `origin`.

        `tilt` (n, 2) is the axis's horizontal displacement per unit of height. Returns
        (n, bearings, outlines, _BEARING_FEATURE_COUNT), with the radius as the first feature.
        """
        positions = points[..., :3] - origin[:, None] * (POSE_ERROR_UNITS[0] / CLOUD_UNIT_M)
        horizontal = positions[..., :2] - positions[..., 2:] * tilt[:, None]
        radius = horizontal.square().sum(dim=2, keepdim=True).sqrt() + 1e-3
        radial_direction = horizontal / radius
        cos, sin = radial_direction[..., :1], radial_direction[..., 1:]
        # The normal and the edge direction, rotated into radial and tangential components.
        vectors_x, vectors_y = points[..., 3::3], points[..., 4::3]
        rotated = [vectors_x * cos + vectors_y * sin, vectors_y * cos - vectors_x * sin]
        values = torch.cat(
            [radius, radial_direction, positions[..., 2:], *rotated, torch.ones_like(radius)], 2
        )
        similarity = self.bearings @ radial_direction.transpose(1, 2)
        bearing_weights = (_BEARING_CONCENTRATION * (similarity - 1)).clamp(min=-30).exp()
        weighted_values = (weights.transpose(1, 2)[..., None] * values[:, :, None]).flatten(2)
        sums = (bearing_weights @ weighted_values).unflatten(2, (_OUTLINE_COUNT, -1))
        total_weight = sums[..., -1:]
        means, bearings = sums[..., :-1] / (total_weight + 0.02), self.bearings[:, None]
        tangential = means[..., 2:3] * bearings[..., :1] - means[..., 1:2] * bearings[..., 1:]
        return torch.cat(
            [means[..., :1], 5 * tangential, means[..., 3:], total_weight / (total_weight + 0.3)], 3
        )
