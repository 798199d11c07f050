"""Stored reason codes, and their backfill from the sentences of earlier formats."""

import shutil
import sqlite3
from contextlib import closing

from policy_runtime.telemetry.reason_codes import ReasonCode
from server.messages.trials import Filter
from server.results.tables import build_results
from server.storage.data_directory import DataDirectory
from tests.support.sample_paths import SAMPLES_DIRECTORY
from tests.support.stored_trials import DEFAULT_TRIAL_FIELDS, add_finished_trials

DEADMAN_REASON = "The control process fell silent for 0.75 s, so the deadman stopped the arm."
FORMAT_3_TRIALS = [
    ("success", "The part is seated.", ReasonCode.SEATED),
    ("failure", "The part was dropped.", ReasonCode.DROPPED),
    ("failure", "The part was not seated within 20 s.", ReasonCode.TIMEOUT),
    ("stopped", "Stop was pressed.", ReasonCode.STOP_REQUESTED),
    ("stopped", "The page that was watching was lost.", ReasonCode.VIEWER_LOST),
    ("stopped", "The server was shut down.", ReasonCode.SERVER_SHUTDOWN),
    ("stopped", "The scene was reset.", ReasonCode.SCENE_RESET),
    ("fault", "The server ended during this trial.", ReasonCode.SERVER_ENDED),
    ("fault", "The wrist force was 58 N; the limit is 40 N.", ReasonCode.FORCE_FAULT),
    ("fault", "The camera lost the socket for 2 s.", ReasonCode.TRACKING_LOST),
    ("fault", "The policy gave an output that is not a number.", ReasonCode.INVALID_POLICY_OUTPUT),
    ("fault", "The control process ended the motion but gave no result.", ReasonCode.PROCESS_FAULT),
    ("fault", DEADMAN_REASON, ReasonCode.DEADMAN_TIMEOUT),
    ("fault", "No camera reading came for 0.75 s.", ReasonCode.SENSOR_TIMEOUT),
    ("fault", "A driver's own message.", None),
    ("fault", None, None),
]


def test_migration_derives_reason_codes_and_keeps_the_sentences(tmp_path):
    path = shutil.copytree(SAMPLES_DIRECTORY / "3", tmp_path / "data")
    with closing(sqlite3.connect(path / "trials.sqlite")) as connection, connection:
        connection.execute("DELETE FROM trials")
        connection.executemany(
            "INSERT INTO trials (id, started, part, simulated, unattended, policy, policy_digest, "
            "duration, outcome, reason) "
            "VALUES (?, '2027-01-04T12:00:00+00:00', 'cylinder', 1, 1, 'a', 'a', 4, ?, ?)",
            [(index, *trial[:2]) for index, trial in enumerate(FORMAT_3_TRIALS)],
        )
    with closing(DataDirectory(path)) as data_directory:
        trials = data_directory.trials
        for trial_id, expected in enumerate(FORMAT_3_TRIALS):
            trial = trials.get_trial(trial_id)
            assert (trial.outcome, trial.reason, trials.get_reason_code(trial_id)) == expected
        results = build_results(trials, Filter())
    assert results.timing_faults == 2
    failure_kinds = results.tables[0].rows[0].overall.failure_kinds
    assert failure_kinds == {"fault": 7, "stopped": 4, "dropped": 1, "timed out": 1}


def test_the_reason_code_of_a_result_is_stored(data_directory):
    trial = add_finished_trials(data_directory, "fault", reason_code=ReasonCode.TRACKING_LOST)
    assert data_directory.trials.get_reason_code(trial.id) is ReasonCode.TRACKING_LOST


def test_a_trial_interrupted_by_a_crash_gets_the_server_ended_code(tmp_path):
    with closing(DataDirectory(tmp_path)) as data_directory:
        trial_id = data_directory.trials.add_trial(**DEFAULT_TRIAL_FIELDS).id
        assert data_directory.trials.get_reason_code(trial_id) is None
    with closing(DataDirectory(tmp_path)) as data_directory:
        assert data_directory.trials.get_trial(trial_id).outcome == "fault"
        assert data_directory.trials.get_reason_code(trial_id) is ReasonCode.SERVER_ENDED
