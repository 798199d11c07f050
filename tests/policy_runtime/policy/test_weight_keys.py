"""Weights and checkpoints keep their stored keys, whatever the modules' attribute names are."""

import copy
import re

import pytest
import torch
from torch import nn

from policy_runtime.policy.bundle import load_bundle, save_bundle
from policy_runtime.policy.library import SHIPPED_BUNDLES_DIRECTORY, list_bundles
from policy_runtime.policy.manifest import Architecture
from policy_runtime.policy.networks.student import StudentNetwork

POINT_NET_MODULES = ("first", "context", "second", "attention", "head", "pose")
CLOUD_MODULES = [
    *(f"locator.{part}.{name}" for part in ("object", "socket") for name in POINT_NET_MODULES),
    *("locator.bearing", "locator.beside", "locator.around", "locator.joint"),
]
SHARED_MODULES = [
    *("touch", "pose", "embed"),
    *(f"blocks.{name}" for name in ("project", "merge", "feed") * 2),
    *("estimate", "act", "judge"),
]


class CollidingEncoder(nn.Module):
    """A plug-in encoder whose submodules have names that the built-in networks map."""

    def __init__(self, features):
        super().__init__()
        self.part_encoders, self.first, self.feed_forward = (nn.Linear(1, 1) for _ in range(3))


def list_stored_modules(network):
    """Return the stored module paths in parameter order, without layer indices or repeats."""
    keys_by_id = {id(tensor): key for key, tensor in network.state_dict(keep_vars=True).items()}
    paths = []
    for parameter in network.parameters():
        path = re.sub(r"\.(\d+|weight$|bias$)", "", keys_by_id[id(parameter)])
        if paths[-1:] != [path]:
            paths.append(path)
    return paths


@pytest.mark.parametrize("name", list_bundles(SHIPPED_BUNDLES_DIRECTORY))
def test_saving_a_shipped_policy_reproduces_its_weights_file(tmp_path, name):
    bundle = load_bundle(name)
    save_bundle(tmp_path, bundle.manifest, copy.deepcopy(bundle.network))
    expected = (SHIPPED_BUNDLES_DIRECTORY / name / "weights.safetensors").read_bytes()
    assert (tmp_path / "weights.safetensors").read_bytes() == expected


@pytest.mark.parametrize(
    ("settings", "vision_modules"),
    [
        ({"fits_outlines": True}, [*CLOUD_MODULES, "blend.weigh"]),
        ({"sight": "depth"}, ["locator.encoder.parts", "locator.head"]),
        ({"sight": "socket-position"}, ["locator.head"]),
        (
            {"encoder": "colliding"},
            [
                *(f"locator.encoder.{name}" for name in ("part_encoders", "first", "feed_forward")),
                "locator.head",
            ],
        ),
    ],
)
def test_stored_keys_and_parameter_order_are_those_of_existing_checkpoints(
    monkeypatch, settings, vision_modules
):
    monkeypatch.setattr(
        "policy_runtime.policy.networks.encoders.load_plugin", lambda group, name: CollidingEncoder
    )
    source, destination = (StudentNetwork(Architecture(**settings)) for _ in range(2))
    assert list_stored_modules(source) == vision_modules + SHARED_MODULES
    destination.load_state_dict(source.state_dict())
    assert all(map(torch.equal, source.parameters(), destination.parameters()))
