"""Every stored format opens without loss. The samples are never regenerated."""

import hashlib
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from policy_runtime.errors import PegboardError
from policy_runtime.policy.library import MANIFEST_FILENAME, read_manifest
from policy_runtime.policy.onnx_model import load_onnx_model
from policy_runtime.recording.reader import RecordingReader
from policy_runtime.recording.rerun import rerun_policy
from policy_runtime.telemetry.reason_codes import ReasonCode
from server.campaigns.schedule import build_scheduled_trials
from server.jobs.submission import ComputeTargets
from server.messages.trials import Filter, HistoryQuery
from server.results.replay import build_timeline
from server.results.tables import build_results
from server.storage.bundles import unpack_bundle
from server.storage.data_directory import DataDirectory
from sim_trainer.jobs.schema import JOB_SPEC_FILE, JobSpec
from tests.support.job_harness import open_job_harness
from tests.support.sample_paths import SAMPLES_DIRECTORY


def test_data_format_1_opens_without_loss(tmp_path):
    path = shutil.copytree(SAMPLES_DIRECTORY / "1", tmp_path / "data")
    with closing(sqlite3.connect(path / "trials.sqlite")) as connection:
        connection.row_factory = sqlite3.Row
        original_rows = [
            dict(row) for row in connection.execute("SELECT * FROM trials ORDER BY id DESC")
        ]
    for _ in range(2):
        with closing(DataDirectory(path)) as data_directory:
            trials = data_directory.trials.list_trials(HistoryQuery()).trials
            for trial, row in zip(trials, original_rows, strict=True):
                fields = trial.model_dump() | {"started": trial.started.isoformat()}
                assert row.items() <= fields.items() and trial.speed == 1
            assert data_directory.trials.find_recording(1, True).is_file()
            tally = build_results(data_directory.trials, Filter()).tables[0].rows[0].overall
            assert tally.trials == len(original_rows) == 3


def test_data_format_2_opens_without_loss(tmp_path):
    shutil.copytree(SAMPLES_DIRECTORY / "2", tmp_path / "data")
    with open_job_harness(tmp_path / "data", ComputeTargets()) as harness:
        (trial,) = harness.data_directory.trials.list_trials(HistoryQuery()).trials
        assert (trial.note, trial.verdict, trial.campaign) == ("é", "failure", 1)
        assert harness.data_directory.campaigns.get_campaign(1).plan.name == "Sample"
        assert harness.data_directory.settings.load_start_pose(None) == np.eye(4).tolist()
        assert harness.submit_job("eval") == 1


def test_data_format_3_opens_without_loss(tmp_path):
    with closing(
        DataDirectory(shutil.copytree(SAMPLES_DIRECTORY / "3", tmp_path / "data"))
    ) as data_directory:
        trial, job = data_directory.trials.get_trial(1), data_directory.jobs.get_job(1)
        assert (trial.outcome, trial.verdict, trial.note) == ("stopped", "failure", "Arrêté tôt")
        assert data_directory.campaigns.get_campaign(1).done == 1
        assert data_directory.parts.find_part("clé").clearance == pytest.approx(0.0004)
        assert (job.state, job.config["teacher"]["iterations"]) == ("cancelled", 2)
        spec = JobSpec.model_validate_json(
            (data_directory.jobs.get_directory(1) / JOB_SPEC_FILE).read_bytes()
        )
        assert spec.settings.parts == spec.own_parts[0].name == "clé"
        recording = RecordingReader(data_directory.trials.find_recording(1, True))
    assert len(build_timeline(recording).frames) == 5
    assert all(mask.sum() > 1000 for mask in recording.read_sensor_frame(4).masks)


def test_data_format_4_opens_without_loss(tmp_path):
    with closing(
        DataDirectory(shutil.copytree(SAMPLES_DIRECTORY / "4", tmp_path / "data"))
    ) as data_directory:
        first, second = data_directory.trials.get_trial(1), data_directory.trials.get_trial(2)
        campaign = data_directory.campaigns.get_campaign(1)
        assert (first.spread, first.version, second.continues) == (0.02, "0.1.0", 1)
        assert data_directory.trials.get_end_position(1) == [0.5, 0, 0.09]
        assert first.part_digest == data_directory.parts.get_digest("clé")
        assert data_directory.campaigns.get_part_digests(1) == {"clé": first.part_digest}
        assert (campaign.seed, campaign.unattended, campaign.done) == (7, True, 1)
        # A paused campaign must resume with the scenes that it started with.
        scheduled_trials = build_scheduled_trials(
            campaign, data_directory.campaigns.get_seed_and_policy_digests(1)[0]
        )
        assert scheduled_trials[0].scene_seed == scheduled_trials[1].scene_seed == first.seed
        assert build_results(data_directory.trials, Filter()).continuations == 1


def test_data_format_5_opens_without_loss(tmp_path):
    with closing(
        DataDirectory(shutil.copytree(SAMPLES_DIRECTORY / "5", tmp_path / "data"))
    ) as data_directory:
        reason_codes = [data_directory.trials.get_reason_code(trial_id) for trial_id in (1, 2)]
        assert reason_codes == [ReasonCode.STOP_REQUESTED, ReasonCode.SEATED]
        assert data_directory.campaigns.get_campaign(1).done == 1


@pytest.fixture
def bundle_directory(tmp_path):
    with (SAMPLES_DIRECTORY / "bundle-1.zip").open("rb") as zip_file:
        unpack_bundle(zip_file, tmp_path / "bundle")
    return tmp_path / "bundle"


def test_bundle_format_1_reproduces_its_original_action(bundle_directory):
    (path,) = (SAMPLES_DIRECTORY / "3/recordings").iterdir()
    (output,) = rerun_policy(RecordingReader(path), load_onnx_model(bundle_directory))
    expected_action = [-0.00015, -0.05159, 0.68614, 0.18045, -0.50429, 0.43802]
    assert output.action[0] == pytest.approx(expected_action, abs=2e-4)


def test_a_newer_bundle_format_is_refused(bundle_directory):
    text = (bundle_directory / MANIFEST_FILENAME).read_text()
    (bundle_directory / MANIFEST_FILENAME).write_text(
        text.replace('"format": 1', '"format": 2, "more": 1')
    )
    with pytest.raises(PegboardError, match="A newer Pegboard"):
        read_manifest(bundle_directory)


def test_a_new_part_cannot_take_the_name_of_one_that_has_trials(tmp_path):
    with closing(
        DataDirectory(shutil.copytree(SAMPLES_DIRECTORY / "3", tmp_path / "data"))
    ) as data_directory:
        part = data_directory.parts.get_part(1)
        trial_fields = {"simulated": True, "unattended": True, "policy": "a", "policy_digest": "a"}
        data_directory.trials.add_trial(part=part.name, **trial_fields)
        data_directory.parts.delete_part(1)
        with pytest.raises(PegboardError, match="results would mix the two"):
            data_directory.parts.add_part(part)


def test_migration_adds_custom_part_digests_to_trials_and_campaigns(tmp_path):
    directory = shutil.copytree(SAMPLES_DIRECTORY / "3", tmp_path / "data")
    with closing(sqlite3.connect(directory / "trials.sqlite")) as connection, connection:
        connection.execute("UPDATE trials SET part = 'clé'")
        connection.execute("UPDATE campaigns SET plan = replace(plan, 'ellipse-small', 'clé')")
    with closing(DataDirectory(directory)) as data_directory:
        part = data_directory.parts.get_part(1)
        assert data_directory.trials.get_trial(1).part_digest == part.digest
        assert data_directory.campaigns.get_part_digests(1) == {"clé": part.digest}
        values = [-10, -15, 10, -15, 12, 15, -10, 15, 70, 0.4, 0]
        assert part.digest == hashlib.sha256(np.array(values, "<f8").tobytes()).hexdigest()
        data_directory.parts.delete_part(1)
        data_directory.parts.add_part(part.model_copy(update={"clearance_mm": 1.0}))
        assert data_directory.parts.get_digest("clé") != part.digest


def test_recording_format_3_replays():
    recording = RecordingReader(SAMPLES_DIRECTORY / "recording-3.mcap")
    assert recording.metadata["format_version"] == 3 and not recording.is_truncated
    assert len(recording.read_sensor_frame(0).policy_inputs.clouds[0]) == 128
    assert (
        len(rerun_policy(recording, load_onnx_model()))
        == len(recording.read_topic("/decision"))
        == 2
    )


@pytest.mark.parametrize("remaining", ["recordings", "jobs"])
@pytest.mark.parametrize("state", ["empty", "missing"])
def test_a_missing_database_beside_existing_data_is_refused_repeatedly(tmp_path, state, remaining):
    shutil.copytree(SAMPLES_DIRECTORY / "3" / remaining, tmp_path / remaining)
    database_path = tmp_path / "trials.sqlite"
    if state == "empty":
        database_path.touch()
    for _ in range(2):
        with pytest.raises(PegboardError, match=f"is {state}, but .*{remaining}: 1"):
            DataDirectory(tmp_path)
    shutil.rmtree(tmp_path / remaining)
    DataDirectory(tmp_path).close()
