"""The stored names of the student network's submodules.

A tensor's key in a bundle or a checkpoint is a path of stored names, such as `blocks.0.merge.bias`.
These names must never change: the digest of a weights file identifies its policy in trials,
campaigns and lineage, and seeds its evaluation.

Each table maps one class's attribute names to stored names. A submodule without an entry is stored
under its attribute name, and so is everything inside a plug-in encoder.
"""

from collections.abc import Mapping
from functools import partial
from typing import Any

from torch import nn

STUDENT_KEYS = {
    "pose_estimator": "locator",
    "outline_fusion": "blend",
    "tactile_encoder": "touch",
    "proprioception_encoder": "pose",
    "token_embedding": "embed",
    "blocks": "blocks",
    "estimation_head": "estimate",
    "action_head": "act",
    "seated_head": "judge",
}
TRANSFORMER_BLOCK_KEYS = {
    "qkv_projection": "project",
    "output_projection": "merge",
    "feed_forward": "feed",
}
OUTLINE_FUSION_KEYS = {"gating_network": "weigh"}
POSE_ESTIMATOR_KEYS = {
    "object_encoder": "object",
    "socket_encoder": "socket",
    "bearing_embedding": "bearing",
    "neighbour_mixer": "beside",
    "global_mixer": "around",
    "refinement_head": "joint",
}
POINT_NET_KEYS = {
    "point_layer": "first",
    "context_layer": "context",
    "hidden_layer": "second",
    "attention_layer": "attention",
    "feature_head": "head",
    "pose_head": "pose",
}
POSE_REGRESSOR_KEYS = {"encoder": "encoder", "head": "head"}
DEPTH_ENCODER_KEYS = {"part_encoders": "parts"}


def register_stored_keys(module: nn.Module, stored_names: Mapping[str, str]) -> None:
    """Make `module.state_dict()` return stored names, and `load_state_dict()` accept them."""
    attribute_names = {stored: attribute for attribute, stored in stored_names.items()}
    module.register_state_dict_post_hook(partial(_rename_children, stored_names))
    module.register_load_state_dict_pre_hook(partial(_rename_children, attribute_names))


def _rename_children(
    new_names: Mapping[str, str], module: nn.Module, state: dict[str, Any], prefix: str, *_: Any
) -> None:
    """Replace, in place and in order, the path component that follows `prefix` in each key."""
    for key in [key for key in state if key.startswith(prefix)]:
        name, separator, suffix = key.removeprefix(prefix).partition(".")
        state[prefix + new_names.get(name, name) + separator + suffix] = state.pop(key)
