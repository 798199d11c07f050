"""Recordings, as third-party readers and `RecordingReader` read them."""

import json
import shutil
import subprocess
import sys
from dataclasses import asdict, fields
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import safetensors.numpy
from google.protobuf.wrappers_pb2 import BytesValue
from mcap.reader import make_reader
from mcap_protobuf.decoder import DecoderFactory

from policy_runtime.policy.bundle import load_bundle
from policy_runtime.policy.observation import Observation
from policy_runtime.policy.runner import PolicyOutput
from policy_runtime.recording import schema
from policy_runtime.recording.reader import RecordingReader
from policy_runtime.recording.recorder import Recorder
from policy_runtime.recording.rerun import rerun_policy
from policy_runtime.safety.guard import SafetyLimits
from policy_runtime.version import get_version
from tests.support.control_loop_harness import DEFAULT_POLICY_MODEL, ControlLoopHarness
from tests.support.metrics import compute_iou

RERUN_EXECUTABLE = Path(sys.executable).with_name("rerun")
FORMAT_1_SAMPLE = next((Path(__file__).parents[2] / "samples" / "1" / "recordings").glob("*.mcap"))
ARRAY_KEYS = {
    "/memory": {"extra_length", "sightings", "rim_solid", "rim_views", "rim_origin"},
    "/observation": {
        *("object_points", "object_centre", "socket_points", "socket_centre", "touch", "raw_touch"),
        *("base_from_ee", "camera_position", "rim", "rim_origin", "patches"),
    },
    "/decision": {"action", "twist", "error", "depth", "seated"},
}
FOXGLOVE_TOPICS = {
    *("/camera", "/depth", "/masks/object", "/masks/socket", "/clouds/object", "/clouds/socket"),
    *("/tactile/right", "/tactile/left", "/tactile/thumb", "/pose", "/tf", "/calibration"),
    *("/action/linear", "/action/angular", "/log"),
}


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    """Record the second half of an insertion, so that the policy starts with a filled memory."""
    harness = ControlLoopHarness("triangle", 1)
    path = tmp_path_factory.mktemp("recording") / "trial.mcap"
    harness.start_trial()
    harness.run_for(2.5)
    harness.stop_motion()
    harness.start_trial(path)
    result = harness.run_to_end()
    assert result.outcome == "success" and harness.cell.is_seated()
    assert result.depth == pytest.approx(-harness.cell.get_true_error()[2], abs=0.002)
    return SimpleNamespace(path=path, harness=harness, result=result)


def read_recorded_actions(recording):
    return np.array([output.action for _, output in recording.read_policy_outputs()])


def compute_rerun_actions(recording, model):
    return np.array([output.action for output in rerun_policy(recording, model)])


def read_last_messages(path):
    """Return the metadata, and each topic's schema name and last payload, with `mcap` alone."""
    with path.open("rb") as file:
        reader = make_reader(file)
        (record,) = reader.iter_metadata()
        assert record.name == "pegboard"
        messages = {
            channel.topic: (message_schema.name, message.data)
            for message_schema, channel, message in reader.iter_messages()
        }
    return {key: json.loads(value) for key, value in record.metadata.items()}, messages


def test_a_trial_writes_exactly_the_keys_of_format_3(trial):
    metadata, messages = read_last_messages(trial.path)
    assert set(messages) == {*ARRAY_KEYS, *FOXGLOVE_TOPICS, "/command", "/event"}
    for topic, expected_keys in ARRAY_KEYS.items():
        payload = BytesValue.FromString(messages[topic][1]).value
        assert set(safetensors.numpy.load(payload)) == expected_keys
    for topic, expected_name, expected_keys in (
        ("/command", "pegboard.Command", {"frame_age", "wanted", "twist", "base_from_ee", "force"}),
        ("/event", "pegboard.Event", {"kind", "detail"}),
    ):
        name, payload = messages[topic]
        assert (name, set(json.loads(payload))) == (expected_name, expected_keys)
    assert set(metadata) == {
        *("format_version", "version", "policy", "policy_digest", "policy_takes"),
        *("socket_depth", "limits", "intrinsics", "base_from_camera"),
    }
    assert metadata["format_version"] == 3
    assert metadata["policy_takes"] == {"sight": "clouds", "touch": "difference"}
    assert set(metadata["intrinsics"]) == {"width", "height", "fx", "fy", "cx", "cy"}
    assert set(metadata["limits"]) == {
        *("speed", "turn_rate", "box_low", "box_high", "part_reach", "finger_reach"),
        *("braking_time", "tilt", "press_force", "side_force", "fault_force"),
    }
    assert list(metadata["limits"].values()) == json.loads(
        json.dumps(list(asdict(SafetyLimits()).values()))
    )


def test_a_delivery_is_written_with_its_delay(tmp_path):
    recorder = Recorder(tmp_path / "trial.mcap", {}, 0.0)
    recorder.write_delivery(0.0, 0.25)
    recorder.close()
    _, messages = read_last_messages(tmp_path / "trial.mcap")
    assert messages == {"/delivery": ("pegboard.Delivery", b'{"delay": 0.25}')}


@pytest.mark.parametrize(
    ("record_type", "encode", "decode"),
    [
        (Observation, schema.encode_observation, schema.decode_observation),
        (PolicyOutput, schema.encode_policy_output, schema.decode_policy_output),
        (schema.CommandRecord, schema.encode_command, schema.decode_command),
        (schema.EventRecord, schema.encode_event, schema.decode_event),
    ],
)
def test_every_field_of_a_record_survives_encoding(record_type, encode, decode):
    record = record_type(*range(len(fields(record_type))))
    assert decode(encode(record)) == record


def test_the_mcap_library_decodes_the_scene_with_foxglove_schemas(trial):
    cell = trial.harness.cell
    with trial.path.open("rb") as file:
        reader = make_reader(file, validate_crcs=True, decoder_factories=[DecoderFactory()])
        channels = reader.get_summary().channels.values()
        topics = [channel.topic for channel in channels if channel.message_encoding == "protobuf"]
        schema_names, messages = {}, {}
        for message_schema, channel, _, message in reader.iter_decoded_messages(topics):
            schema_names[channel.topic], messages[channel.topic] = message_schema.name, message
        (record,) = reader.iter_metadata()
    assert set(messages) == {*ARRAY_KEYS, *FOXGLOVE_TOPICS}
    assert safetensors.numpy.load(messages["/decision"].value)["twist"].shape == (1, 6)
    assert all(schema_names[topic].startswith("foxglove.") for topic in FOXGLOVE_TOPICS)
    assert json.loads(record.metadata["version"]) == get_version()
    assert DEFAULT_POLICY_MODEL.digest in record.metadata["policy_digest"]
    assert messages["/log"].message == trial.result.reason
    position, expected_position = messages["/pose"].pose.position, trial.harness.base_from_ee[:3, 3]
    assert (position.x, position.y, position.z) == pytest.approx(expected_position, abs=0.002)
    mask = np.frombuffer(messages["/masks/socket"].data, np.uint8).reshape(376, 672) > 0
    assert compute_iou(mask, cell.get_true_masks()[1]) > 0.9
    depth_mm = np.frombuffer(messages["/depth"].data, "<u2").reshape(376, 672)
    assert np.nanmedian(np.abs(depth_mm - 1e3 * cell.get_camera_frame().depth)[mask]) < 2
    cloud = np.frombuffer(messages["/clouds/socket"].data, "<f4").reshape(-1, 3)
    assert np.median(cloud[:, 2]) == pytest.approx(cell.socket_depth, abs=0.01)


def test_every_topic_has_an_encoding_and_a_schema_that_viewers_can_parse(trial):
    definitions = {}
    with trial.path.open("rb") as file:
        for message_schema, channel, message in make_reader(file).iter_messages():
            encodings = channel.message_encoding, message_schema.encoding
            assert encodings in (("json", "jsonschema"), ("protobuf", "protobuf"))
            if channel.message_encoding == "json":
                definition = definitions.setdefault(channel.topic, json.loads(message_schema.data))
                patterns = (pattern.strip("^$") for pattern in definition["patternProperties"])
                assert {*definition["properties"], *patterns} == set(json.loads(message.data))
    assert definitions["/command"]["properties"]["force"]["items"] == {"type": "number"}
    assert definitions["/event"]["properties"]["kind"] == {"type": "string"}
    for definition in definitions.values():
        for field in definition["properties"].values():
            assert field.get("items", field)["type"] in ("number", "string", "boolean")


def test_the_rerun_viewer_converts_images_clouds_poses_and_text(trial, tmp_path):
    def run_rerun(*arguments):
        command, environment = [RERUN_EXECUTABLE, *arguments], {"HOME": str(tmp_path)}
        return subprocess.run(command, check=True, capture_output=True, env=environment)

    run_rerun("analytics", "disable")
    run_rerun("mcap", "convert", trial.path, "--output", tmp_path / "trial.rrd")
    listing = run_rerun("rrd", "print", tmp_path / "trial.rrd").stdout.decode()
    for archetype in ("EncodedImage", "Image", "Points3D", "InstancePoses3D", "Pinhole", "TextLog"):
        assert f" {archetype}:" in listing.replace("[", " ")


def test_the_same_policy_reproduces_the_recorded_actions_and_another_does_not(trial):
    recording = RecordingReader(trial.path)
    recorded_actions = read_recorded_actions(recording)
    assert len(recorded_actions) == pytest.approx(10 * trial.result.duration, abs=2)
    assert np.array_equal(compute_rerun_actions(recording, DEFAULT_POLICY_MODEL), recorded_actions)
    other_actions = compute_rerun_actions(recording, load_bundle("visuotactile-unfitted"))
    assert np.abs(other_actions - recorded_actions).max() > 0.05


@pytest.mark.parametrize("kept_fraction", [0.0, 0.0001, 0.31, 0.77, 0.999])
def test_a_file_truncated_anywhere_keeps_its_earlier_frames(trial, tmp_path, kept_fraction):
    complete, data = RecordingReader(trial.path), trial.path.read_bytes()
    path, truncated_data = tmp_path / "truncated.mcap", data[: int(kept_fraction * len(data))]
    path.write_bytes(truncated_data)
    truncated = RecordingReader(path)
    frame_count = len(truncated.frame_times)
    # The last 0.1% is the index, without which no message is lost.
    assert not complete.is_truncated and truncated.is_truncated == (kept_fraction < 0.999)
    assert frame_count >= kept_fraction * len(complete.frame_times) - 2
    assert truncated.frame_times == complete.frame_times[:frame_count]
    if frame_count:
        assert np.array_equal(
            truncated.read_sensor_frame(frame_count - 1).camera_frame.rgb,
            complete.read_sensor_frame(frame_count - 1).camera_frame.rgb,
        )
    with path.open("rb") as file:
        assert make_reader(file).get_summary()
    assert (tmp_path / "truncated.torn").read_bytes() == truncated_data


def test_a_format_1_recording_replays(tmp_path):
    recording = RecordingReader(Path(shutil.copy(FORMAT_1_SAMPLE, tmp_path)))
    assert not recording.is_truncated
    sensor_frame = recording.read_sensor_frame(len(recording.frame_times) - 1)
    assert sensor_frame.camera_frame.rgb.shape == (376, 672, 3)
    assert len(sensor_frame.policy_inputs.clouds[0]) == 128
    bundle = load_bundle("visuotactile-unfitted")
    assert bundle.digest == recording.policy_digest
    expected_actions = read_recorded_actions(recording)
    assert compute_rerun_actions(recording, bundle) == pytest.approx(expected_actions, abs=1e-4)
    assert np.isfinite(compute_rerun_actions(recording, DEFAULT_POLICY_MODEL)).all()
