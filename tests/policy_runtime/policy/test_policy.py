"""Loading and running the shipped policy."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch

from policy_runtime.errors import PegboardError
from policy_runtime.policy import onnx_model
from policy_runtime.policy.bundle import load_bundle
from policy_runtime.policy.library import SHIPPED_BUNDLES_DIRECTORY
from policy_runtime.policy.onnx_model import load_onnx_model
from policy_runtime.policy.runner import Policy
from sim_trainer.cell.simulator import CellSimulator
from sim_trainer.learning.config import TrainConfig
from sim_trainer.learning.engine_settings import fill_engine_settings
from sim_trainer.sensors.observation_renderer import ObservationRenderer

BUNDLE_DIRECTORY = SHIPPED_BUNDLES_DIRECTORY / "visuotactile"


def test_the_shipped_bundle_is_small_and_has_the_default_settings():
    assert sum(path.stat().st_size for path in BUNDLE_DIRECTORY.iterdir()) < 5e6
    expected = fill_engine_settings(TrainConfig(), "mujoco")
    assert TrainConfig.model_validate(load_bundle().manifest.training) == expected


def test_an_onnx_step_matches_the_training_forward_pass_on_a_window():
    bundle, cell = load_bundle(), CellSimulator("hexagon-small", 2)
    renderer, policy = ObservationRenderer(cell.world, 128), Policy(load_onnx_model())
    history_length, step_inputs = bundle.manifest.architecture.history, []
    for _ in range(history_length + 5):
        output = policy.step(renderer.observe())
        step_inputs.append(policy.last_inputs)
        cell.send_twist(output.twist[0])
        cell.advance(0.1)
    window = {
        key: torch.from_numpy(np.concatenate([step[key] for step in step_inputs[-history_length:]]))
        for key in step_inputs[0]
    }
    with torch.no_grad():
        rows = bundle.network.encode_step(window, bundle.network.encode_vision(window))
        action = bundle.network.decode_history(rows[None], window["age"][None]).action[0, -1]
    assert np.abs(output.action).max() > 0.1
    assert output.action[0] == pytest.approx(action.clamp(-1, 1).numpy(), abs=1e-4)


def test_empty_clouds_give_a_zero_twist():
    renderer = ObservationRenderer(CellSimulator().world, 128)
    renderer.is_covered[:] = True
    output = Policy(load_bundle()).step(renderer.observe())
    assert not output.twist.any() and output.depth <= 0 and output.seated_probability == 0


def update_manifest(directory, **changes):
    manifest = json.loads((directory / "manifest.json").read_text())
    (directory / "manifest.json").write_text(json.dumps(manifest | changes))


@pytest.mark.parametrize(
    ("corrupt_bundle", "expected_message"),
    [
        (lambda path: (path / "weights.safetensors").unlink(), "no policy at"),
        (lambda path: (path / "weights.safetensors").write_bytes(b"half"), "damaged"),
        (lambda path: update_manifest(path, format=2), "Upgrade to read its format"),
        (lambda path: update_manifest(path, unknown_key=1), "unknown_key"),
        (lambda path: update_manifest(path, architecture={"width": 64}), "do not match"),
    ],
)
def test_a_corrupt_bundle_is_rejected_with_the_cause(tmp_path, corrupt_bundle, expected_message):
    corrupt_bundle(shutil.copytree(BUNDLE_DIRECTORY, tmp_path / "policy"))
    with pytest.raises(PegboardError, match=expected_message):
        load_bundle(tmp_path / "policy")


def test_a_change_to_the_network_code_invalidates_the_cached_graph(tmp_path, monkeypatch):
    source_directory = shutil.copytree(
        onnx_model._SOURCE_DIRECTORY, tmp_path / "policy", ignore=shutil.ignore_patterns("bundles")
    )
    monkeypatch.setattr(onnx_model, "_SOURCE_DIRECTORY", source_directory)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    def load_and_count_graphs():
        load_onnx_model()
        return len(list((tmp_path / "cache").rglob("*.onnx")))

    assert [load_and_count_graphs(), load_and_count_graphs()] == [1, 1]
    with (source_directory / "networks" / "student.py").open("a") as file:
        file.write("# Changed.\n")
    assert load_and_count_graphs() == 2


def test_importing_onnx_runtime_writes_no_device_id_or_telemetry(tmp_path):
    code = "import policy_runtime.policy.onnx_model"
    subprocess.run([sys.executable, "-c", code], env={"HOME": str(tmp_path)}, check=True)
    assert not list(tmp_path.iterdir())
