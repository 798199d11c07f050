"""The studies' student variants: the inputs that each uses, and the sensor errors that it gets."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import torch
from pydantic import ValidationError

from policy_runtime.errors import PegboardError
from policy_runtime.perception.depth_patches import compute_depth_patch
from policy_runtime.policy.bundle import Bundle, load_bundle
from policy_runtime.policy.manifest import Architecture, Manifest
from policy_runtime.policy.networks.student import StudentNetwork
from policy_runtime.policy.onnx_export import export_onnx
from policy_runtime.policy.onnx_model import OnnxPolicyModel, load_onnx_model
from policy_runtime.policy.runner import Policy
from policy_runtime.recording.reader import RecordingReader
from policy_runtime.recording.rerun import rerun_policy
from policy_runtime.telemetry.motion_result import MotionResult
from policy_runtime.telemetry.reason_codes import ReasonCode
from sim_trainer.cell.simulator import CellSimulator
from sim_trainer.learning.config import StudyConfig
from sim_trainer.randomization import STANDARD_SENSORS
from sim_trainer.sensors.masks import occlude_depth
from sim_trainer.sensors.observation_renderer import ObservationRenderer
from sim_trainer.study.plan import EvaluationSpec, StudentSpec
from tests.support.control_loop_harness import ControlLoopHarness

EXPECTED_INPUTS = {
    "pose": set(),
    "tactile": {"touch"},
    "depth": {"object_centre", "patches"},
    "point-cloud": {"object_centre", "object_points"},
    "visuotactile": {"object_centre", "object_points", "touch"},
    "raw-touch": {"object_centre", "object_points", "raw_touch"},
}
STOPPED = MotionResult("stopped", ReasonCode.STOP_REQUESTED, "Stopped by the test.")


def create_untrained_bundle(variant):
    torch.manual_seed(0)
    config = StudentSpec(variant, 0).build_run_config(StudyConfig())
    architecture, training = config.student.architecture, config.model_dump(mode="json")
    manifest = Manifest(rate_hz=10, architecture=architecture, training=training)
    return Bundle(variant, manifest, StudentNetwork(architecture).eval(), variant)


@cache
def get_untrained_onnx_model(variant):
    bundle = create_untrained_bundle(variant)
    return OnnxPolicyModel(variant, bundle.manifest, bundle.digest, export_onnx(bundle))


def create_world_and_renderer(**sensor_overrides):
    world = CellSimulator("hexagon-small", 2).world
    sensors = STANDARD_SENSORS.model_copy(update=sensor_overrides)
    return world, ObservationRenderer(world, 128, sensors)


@pytest.fixture(scope="module")
def observation():
    return create_world_and_renderer()[1].observe()


@pytest.mark.parametrize("variant", EXPECTED_INPUTS)
def test_action_depends_on_the_variants_inputs_and_on_no_others(observation, variant):
    bundle = create_untrained_bundle(variant)
    base_action, effective_inputs = Policy(bundle).step(observation).action, set()
    for name in set().union(*EXPECTED_INPUTS.values()):
        value = getattr(observation, name)
        changed = replace(observation, **{name: value + (9 if value.dtype == np.int8 else 0.01)})
        if not np.array_equal(Policy(bundle).step(changed).action, base_action):
            effective_inputs.add(name)
    assert effective_inputs == EXPECTED_INPUTS[variant]


def test_student_without_vision_keeps_one_noisy_socket_position():
    world, renderer = create_world_and_renderer()
    policy, errors = Policy(create_untrained_bundle("pose")), []
    for _ in range(30):
        renderer.reset(world.all_indices)
        policy.reset()
        policy.step(observation := renderer.observe())
        errors.append(policy.input_builder.socket_centre - world.physics.base_from_socket[:, :3, 3])
    initial_position = policy.input_builder.socket_centre.copy()
    policy.step(replace(observation, socket_points=observation.socket_points + 0.01))
    assert np.array_equal(policy.input_builder.socket_centre, initial_position)
    assert np.std(errors, axis=0).min() > 0.001 and np.abs(np.mean(errors, axis=0)).max() < 0.006


@pytest.mark.parametrize("variant", ["pose", "depth", "raw-touch"])
def test_rerun_of_a_recorded_trial_reproduces_its_actions(variant, tmp_path):
    model, path = get_untrained_onnx_model(variant), tmp_path / "trial.mcap"
    harness = ControlLoopHarness(bundle=model)
    harness.start_trial(path)
    assert harness.run_for(0.5) > 0
    harness.loop.end_motion(STOPPED)
    recording = RecordingReader(path)
    actions = [decision["action"] for _, decision in recording.read_topic("/decision")]
    assert len(actions) >= 3
    assert np.array_equal([output.action for output in rerun_policy(recording, model)], actions)
    # An untrained network cannot estimate the depth, so this must come from the verdict policy.
    height = harness.cell.world.error()[0, 2]
    assert harness.loop.result.depth == pytest.approx(-height, abs=0.005)


@pytest.mark.parametrize("variant", ["raw-touch", "depth"])
def test_policy_view_shows_only_the_variants_inputs(variant, tmp_path):
    harness = ControlLoopHarness(bundle=get_untrained_onnx_model(variant))
    harness.start_trial(tmp_path / "trial.mcap")
    harness.run_for(0.3)
    live_inputs = harness.loop.get_sensor_frame(policy_inputs=True).policy_inputs
    harness.loop.end_motion(STOPPED)
    recording = RecordingReader(tmp_path / "trial.mcap")
    recorded_inputs = recording.read_sensor_frame(len(recording.frame_times) - 1).policy_inputs
    for inputs in (live_inputs, recorded_inputs):
        if variant == "depth":
            assert not inputs.tactile.any() and not any(map(len, inputs.clouds))
        else:
            expected = harness.loop.sensor_state.get_tactile_features().raw_images.astype(int)
            assert np.abs(inputs.tactile - expected).mean() < 4
            assert all(map(len, inputs.clouds))


def test_rerun_of_an_old_recording_names_the_missing_input(request):
    (path,) = (request.config.rootpath / "tests/samples/1/recordings").iterdir()
    with pytest.raises(PegboardError, match="kept no patches, which depth needs"):
        rerun_policy(RecordingReader(path), get_untrained_onnx_model("depth"))


def test_depth_patch_shows_a_plate_at_its_true_size_and_distance():
    depth, mask = np.full((200, 200), 0.4, np.float32), np.zeros((200, 200), bool)
    mask[65:135, 30:170] = True
    intrinsics, centre = np.array([400, 400, 100, 100.0]), np.array([0, 0, 0.39], np.float32)
    coverage, relative_depth = compute_depth_patch(depth, mask, intrinsics, np.eye(4), centre)
    # 70 mm tall and wider than the patch, in cells of 3.5 mm; 10 mm behind, in half millimetres.
    assert coverage.sum(axis=0) / 64 == pytest.approx(np.full(32, 70 / 3.5 * 0.39 / 0.4), abs=0.3)
    assert set(relative_depth[coverage > 0]) == {20}


@pytest.mark.parametrize("fraction", [0.3, 0.7])
def test_occlusion_covers_the_requested_fraction(fraction):
    mask = np.hypot(*(np.indices((90, 120)) - 45)) < 40
    for heading in range(6):
        depth = np.ones(mask.shape, np.float32)
        occlude_depth(depth, mask, fraction, float(heading))
        assert np.isnan(depth[mask]).mean() == pytest.approx(fraction, abs=0.02)


def test_cloud_noise_has_the_requested_standard_deviation():
    def render_object_points(noise_mm):
        overrides = EvaluationSpec("noise", noise_mm).get_sensor_overrides(StudyConfig())
        return create_world_and_renderer(**overrides)[1].observe().object_points

    noise = render_object_points(10) - render_object_points(1e-6)
    assert np.std(noise[..., :3]) == pytest.approx(0.01, rel=0.1)


def test_without_augmentation_every_finger_has_the_same_background():
    def count_background_levels(variant):
        sensors = StudentSpec(variant, 0).build_run_config(StudyConfig()).sensors
        raw_images = ObservationRenderer(CellSimulator().world, 8, sensors).observe().raw_touch[0]
        return len(set(raw_images[:, 0, 3].tolist()))

    assert count_background_levels("raw-touch") == 1 < count_background_levels("visuotactile")


def test_outline_fitting_requires_point_clouds():
    with pytest.raises(ValidationError, match="fitted to clouds"):
        Architecture(sight="depth", fits_outlines=True)


def test_onnx_model_of_a_depth_student_matches_torch(observation):
    expected = Policy(create_untrained_bundle("depth")).step(observation).action
    actual = Policy(get_untrained_onnx_model("depth")).step(observation).action
    assert actual == pytest.approx(expected, abs=1e-4)


def test_shipped_point_cloud_policy_inserts_a_part_without_touch():
    bundle = load_bundle("point-cloud")
    assert bundle.network.tactile_encoder is None and "touch" not in bundle.manifest.inputs
    harness = ControlLoopHarness(bundle=load_onnx_model("point-cloud"))
    harness.start_trial()
    assert harness.run_to_end().outcome == "success" and harness.cell.is_seated()
