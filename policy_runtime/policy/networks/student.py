"""The student network: encoders for vision, touch and proprioception, and a causal transformer.

Each step is encoded alone into a history row (`encode_step`). The transformer then decodes a window
of rows (`decode_history`). Inputs are those of `InputBuilder`, and pose errors are in
`POSE_ERROR_UNITS`.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from policy_runtime.perception.tactile import TACTILE_IMAGE_SIZE
from policy_runtime.policy.inputs import CONTEXT_WIDTH, FITTED_AXES
from policy_runtime.policy.manifest import Architecture
from policy_runtime.policy.networks.encoders import create_vision_network
from policy_runtime.policy.networks.layers import create_mlp
from policy_runtime.policy.networks.pose_estimator import (
    ERROR_WIDTH,
    PoseEstimate,
    append_nominal_height,
)
from policy_runtime.policy.outline_fit import FIT_WIDTH
from policy_runtime.policy.weight_keys import (
    OUTLINE_FUSION_KEYS,
    STUDENT_KEYS,
    TRANSFORMER_BLOCK_KEYS,
    register_stored_keys,
)

CONTACT_WIDTH = 5
MULTISCALE_WIDTH = 18
_TACTILE_WIDTH, _PROPRIOCEPTION_WIDTH = 64, 32
_FEATURE_WIDTH = _TACTILE_WIDTH + _PROPRIOCEPTION_WIDTH
_ATTENTION_HEAD_COUNT = 4
_HISTORY_FIELD_WIDTHS = (ERROR_WIDTH, ERROR_WIDTH, ERROR_WIDTH, 6, 1, 1, _FEATURE_WIDTH)
"""A history row: pose error, its log uncertainty, the tip's motion, the last action, the part's
extra length, whether that is known, and features. The outline fit follows, if it is used."""
VISION_COLUMNS = slice(0, 2 * ERROR_WIDTH)
"""The columns of a history row that come from `StudentNetwork.encode_vision`."""


class StudentOutput(NamedTuple):
    """The outputs for every step of a window. The leading axes are (n, history)."""

    action: Tensor
    """Not yet clipped to [-1, 1]."""
    pose_error: Tensor
    depth: Tensor
    """The tip's depth below the rim, from the part's top and its remembered length."""
    seated_logit: Tensor
    contact: Tensor
    """The socket's force on the part and its point of application. Only training reads it."""


def encode_multiscale(pose_error: Tensor) -> Tensor:
    """Encode (..., 6) at three scales, because errors range from 100 mm down to 0.1 mm."""
    return torch.cat([pose_error / 5, torch.tanh(pose_error), torch.tanh(pose_error * 5)], dim=-1)


class TransformerBlock(nn.Module):
    """A pre-norm block of masked self-attention and a feed-forward network."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.qkv_projection = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.output_projection = nn.Linear(width, width)
        self.feed_forward = nn.Sequential(nn.LayerNorm(width), create_mlp(width, 2 * width, width))
        register_stored_keys(self, TRANSFORMER_BLOCK_KEYS)

    def forward(self, tokens: Tensor, attention_mask: Tensor) -> Tensor:
        qkv = self.qkv_projection(tokens).unflatten(2, (3 * _ATTENTION_HEAD_COUNT, -1))
        query, key, value = qkv.transpose(1, 2).chunk(3, dim=1)
        heads = functional.scaled_dot_product_attention(query, key, value, attention_mask[:, None])
        tokens = tokens + self.output_projection(heads.transpose(1, 2).flatten(2))
        return tokens + self.feed_forward(tokens)


class OutlineFitFusion(nn.Module):
    """Moves the vision estimate toward the outline fit, by a learned gain."""

    def __init__(self) -> None:
        super().__init__()
        self.gating_network = create_mlp(FIT_WIDTH + 2 * ERROR_WIDTH, 48, 48, 3 * len(FITTED_AXES))
        self.axis_selection: Tensor
        self.register_buffer("axis_selection", torch.eye(ERROR_WIDTH)[list(FITTED_AXES)], False)
        register_stored_keys(self, OUTLINE_FUSION_KEYS)

    def forward(
        self, pose_error: Tensor, log_uncertainty: Tensor, fit: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Return `pose_error` and `log_uncertainty`, corrected along FITTED_AXES."""
        fitted_error, quality = fit.split([len(FITTED_AXES), FIT_WIDTH - len(FITTED_AXES)], dim=2)
        has_fit = quality[..., -1:]
        innovation = has_fit * (fitted_error - pose_error @ self.axis_selection.T)
        features = torch.cat(
            [torch.tanh(3 * innovation), quality, torch.tanh(pose_error), log_uncertainty / 2 + 1],
            dim=2,
        )
        gain_logit, bias, uncertainty_change = self.gating_network(features).chunk(3, dim=2)
        correction = gain_logit.sigmoid() * innovation + 0.1 * has_fit * bias
        return (
            pose_error + correction @ self.axis_selection,
            log_uncertainty + uncertainty_change @ self.axis_selection,
        )


def _create_tactile_encoder(architecture: Architecture) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(3 if architecture.touch == "raw" else 6, 32, 4, stride=4),
        nn.SiLU(),
        nn.Conv2d(32, 32, 3, stride=2, padding=1),
        nn.SiLU(),
        nn.Flatten(),
        nn.Linear(32 * (TACTILE_IMAGE_SIZE // 16) * (TACTILE_IMAGE_SIZE // 8), _TACTILE_WIDTH),
    )


class StudentNetwork(nn.Module):
    """The policy network that runs on sensor data. Its `state_dict` has the stored key names."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        width, has_touch = architecture.width, architecture.touch != "none"
        self.pose_estimator = create_vision_network(architecture)
        self.outline_fusion = OutlineFitFusion() if architecture.fits_outlines else None
        self.tactile_encoder = _create_tactile_encoder(architecture) if has_touch else None
        self.proprioception_encoder = create_mlp(CONTEXT_WIDTH + 12, 64, _PROPRIOCEPTION_WIDTH)
        self.token_embedding = nn.Linear(_FEATURE_WIDTH + MULTISCALE_WIDTH + 2 * ERROR_WIDTH, width)
        self.blocks = nn.ModuleList(TransformerBlock(width) for _ in range(2))
        self.estimation_head = nn.Sequential(
            nn.LayerNorm(width), create_mlp(width, width, 2 * ERROR_WIDTH + CONTACT_WIDTH)
        )
        self.action_head = create_mlp(width + MULTISCALE_WIDTH + 6, 192, 128, 6)
        self.seated_head = create_mlp(width + 4, 32, 1)
        register_stored_keys(self, STUDENT_KEYS)

        self._field_widths = [*_HISTORY_FIELD_WIDTHS, *([FIT_WIDTH] if self.outline_fusion else [])]
        self.history_width = sum(self._field_widths)
        steps = torch.arange(architecture.history)
        phases = steps[:, None] * 100 ** -torch.linspace(0, 1, width // 2)
        positional_encoding = 0.3 * torch.hstack([phases.sin(), phases.cos()])
        self.positional_encoding: Tensor
        self.register_buffer("positional_encoding", positional_encoding, False)
        self.step_lags: Tensor
        """(history, history): how many steps column j precedes row i."""
        self.register_buffer("step_lags", steps[:, None] - steps, False)

    def estimate_pose(self, inputs: dict[str, Tensor]) -> PoseEstimate:
        """Estimate the pose error from each frame alone."""
        view = inputs["view"].float() if "view" in inputs else None
        return self.pose_estimator(view, inputs["offset"], inputs["context"])

    def encode_vision(self, inputs: dict[str, Tensor]) -> Tensor:
        """Return the VISION_COLUMNS of each step's history row."""
        estimate = self.estimate_pose(inputs)
        return torch.cat([estimate.pose_error, estimate.log_uncertainty], dim=1)

    def encode_step(self, inputs: dict[str, Tensor], vision: Tensor) -> Tensor:
        """Return history rows (n, history_width). `vision` is from `encode_vision`."""
        motion, last_action = inputs["motion"], inputs["action"]
        proprioception = self.proprioception_encoder(
            torch.cat([inputs["context"], 3 * motion, last_action], dim=1)
        )
        if self.tactile_encoder:
            tactile = self.tactile_encoder(inputs["touch"].float() / 10)
        else:
            # Zeros keep the shapes of the later layers, so their weights transfer.
            tactile = proprioception.new_zeros(proprioception.shape[0], _TACTILE_WIDTH)
        motion = append_nominal_height(motion)
        fields = [vision, motion, last_action, inputs["length"], tactile, proprioception]
        return torch.cat([*fields, inputs["fit"]] if self.outline_fusion else fields, dim=1)

    def decode_history(self, rows: Tensor, age: Tensor) -> StudentOutput:
        """Compute the outputs for every step of `rows` (n, history, history_width).

        `age` (n, history) counts the steps since each row's episode began. No step attends to an
        earlier episode.
        """
        fields = rows.split(self._field_widths, dim=2)
        frame_error, log_uncertainty, motion, last_action = fields[:4]
        extra_length, is_length_known, features, *fit = fields[4:]
        if self.outline_fusion:
            frame_error, log_uncertainty = self.outline_fusion(frame_error, log_uncertainty, *fit)
        attention_mask = (self.step_lags >= 0) & (self.step_lags <= age[..., None])

        # Filter: propagate earlier estimates by the known motion, and weight them by certainty.
        displacement = motion.cumsum(dim=1)
        weights, mask = (-log_uncertainty.clamp(-6, 3)).exp(), attention_mask.float()
        weighted_sum = mask @ (weights * (frame_error - displacement))
        filtered_error = displacement + weighted_sum / (mask @ weights)
        innovation = frame_error - filtered_error

        token_inputs = [
            features,
            encode_multiscale(filtered_error[..., :6]),
            torch.tanh(5 * innovation),
            log_uncertainty / 2 + 1,
        ]
        tokens = self.token_embedding(torch.cat(token_inputs, dim=2)) + self.positional_encoding
        for block in self.blocks:
            tokens = block(tokens, attention_mask)

        gain_logit, correction, contact = self.estimation_head(tokens).split(
            [ERROR_WIDTH, ERROR_WIDTH, CONTACT_WIDTH], dim=2
        )
        pose_error = filtered_error + gain_logit.sigmoid() * innovation + 0.1 * correction
        tip_error, nominal_height = pose_error.detach().split([6, 1], dim=2)
        action = self.action_head(torch.cat([tokens, encode_multiscale(tip_error), last_action], 2))
        depth_from_length = is_length_known * (extra_length - nominal_height)
        depth = depth_from_length - (1 - is_length_known) * tip_error[..., 2:3]
        tip_state = torch.cat([depth.clamp(min=-1), tip_error[..., :2].tanh(), is_length_known], 2)
        seated_logit = self.seated_head(torch.cat([tokens, 3 * tip_state], dim=2))
        return StudentOutput(action, pose_error, depth[..., 0], seated_logit[..., 0], contact)
