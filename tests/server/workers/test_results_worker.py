"""Replay of blinded and truncated recordings, and the encoding and columns of exports."""

import csv
import io
import shutil
from pathlib import Path

import pytest

from policy_runtime.version import get_version
from server.messages.campaigns import Plan
from server.messages.replay import Timeline
from server.messages.trials import Filter
from server.streaming.frame_codec import decode_frame
from server.workers.results import ResultsWorker
from tests.support.sample_paths import SAMPLES_DIRECTORY
from tests.support.stored_trials import add_finished_trials

(SAMPLE_RECORDING,) = (SAMPLES_DIRECTORY / "3/recordings").glob("*.mcap")


def add_recorded_trial(data_directory, **fields):
    """Store a trial that has the sample recording. Return its id and the recording's path."""
    trial = add_finished_trials(data_directory, "stopped", part="Ø20", **fields)
    return trial.id, Path(
        shutil.copy(SAMPLE_RECORDING, data_directory.trials.get_recording_path(trial))
    )


def test_a_blinded_trial_replays_only_the_raw_view_until_it_is_revealed(data_directory):
    plan = Plan(parts=[{"name": "cylinder"}], policies=["a", "b"], trials=1, blinded=True)
    campaign = data_directory.campaigns.add_campaign(plan, {})
    trial_id, _ = add_recorded_trial(data_directory, campaign=campaign.id)
    worker = ResultsWorker(data_directory.database)
    header, payload = decode_frame(worker.read_frame(trial_id, 4, "policy"))
    assert header.view == "raw"
    assert payload == decode_frame(worker.read_frame(trial_id, 4, "raw"))[1]
    data_directory.campaigns.set_state(campaign.id, "cancelled", "")
    data_directory.campaigns.reveal_campaign(campaign.id)
    assert decode_frame(worker.read_frame(trial_id, 4, "policy"))[0].view == "policy"


def test_a_recording_is_reported_as_truncated_until_it_is_restored(data_directory):
    (trial_id, path), worker = (
        add_recorded_trial(data_directory),
        ResultsWorker(data_directory.database),
    )

    def read_timeline():
        timeline = Timeline.model_validate_json(worker.read_timeline_json(trial_id))
        return timeline.truncated, len(timeline.frames)

    assert read_timeline() == (False, 5)
    path.write_bytes(SAMPLE_RECORDING.read_bytes()[: SAMPLE_RECORDING.stat().st_size // 2])
    # The first read repairs the file's index.
    assert read_timeline() == read_timeline() == (True, 2)
    shutil.copy(SAMPLE_RECORDING, path)
    assert read_timeline() == (False, 5)


@pytest.mark.parametrize("name", ["trials.csv", "results.csv"])
def test_a_csv_export_has_a_byte_order_mark_and_the_version(data_directory, name):
    add_recorded_trial(data_directory)
    content = ResultsWorker(data_directory.database).render_export(name, Filter()).encode()
    assert content.startswith(b"\xef\xbb\xbf")
    (row,) = csv.DictReader(io.StringIO(content.decode("utf-8-sig")))
    assert (row["part"], row["export_version"], row["simulated"]) == ("Ø20", get_version(), "1")


@pytest.mark.parametrize(
    ("name", "expected_header"),
    [
        (
            "trials.csv",
            "id,started,part,seed,simulated,unattended,policy,policy_digest,outcome,reason,duration,"
            "depth,peak_force,start_tilt,socket_depth,speed,disturbed,campaign,blinded,verdict,"
            "provisional,tag,note,counted,continues,part_digest,spread,version,timing_fault,"
            "export_version",
        ),
        (
            "results.csv",
            "simulated,speed,disturbed,policy,policy_digest,part,trials,success,failure,stopped,"
            "fault,overruled,provisional,rate,rate_low,rate_high,median_seconds,spread,part_digest,"
            "export_version",
        ),
    ],
)
def test_csv_columns_keep_their_positions(data_directory, name, expected_header):
    content = ResultsWorker(data_directory.database).render_export(name, Filter())
    assert content.removeprefix("\ufeff").splitlines() == [expected_header]


@pytest.mark.parametrize("name", ["results.tex", "report.html"])
def test_a_document_export_has_the_version(data_directory, name):
    document = ResultsWorker(data_directory.database).render_export(name, Filter())
    assert f"Exported by Pegboard {get_version()}" in document
