"""Emptying the bin when the database or the disk fails."""

from contextlib import closing, suppress

import pytest

from policy_runtime.errors import PegboardError
from server.storage.data_directory import DataDirectory
from tests.support.stored_trials import add_finished_trials, list_trial_ids


def add_binned_trial(data_directory):
    trial = add_finished_trials(data_directory)
    (path := data_directory.trials.get_recording_path(trial)).write_bytes(b"recording")
    data_directory.trials.set_binned(trial.id, is_binned=True)
    return path


def test_a_failed_transaction_keeps_the_recordings(data_directory):
    path = add_binned_trial(data_directory)
    with data_directory.database.transaction() as connection:
        connection.execute(
            "CREATE TRIGGER fail BEFORE UPDATE ON trials WHEN new.place = 'erased' "
            "BEGIN SELECT raise(ABORT, 'disk I/O error'); END"
        )
    with pytest.raises(PegboardError, match="disk I/O error"):
        data_directory.trials.empty_bin()
    data_directory.trials.set_binned(1, is_binned=False)
    assert list_trial_ids(data_directory) == [1] and path.read_bytes() == b"recording"


def test_a_failed_file_deletion_is_retried_when_the_bin_is_next_emptied(data_directory):
    path = add_binned_trial(data_directory)
    path.unlink()
    path.mkdir()
    with pytest.raises(PegboardError, match=f"Cannot delete .*{path.name}"):
        data_directory.trials.empty_bin()
    path.rmdir()
    path.touch()
    data_directory.trials.empty_bin()
    assert list_trial_ids(data_directory, binned=True) == [] and not path.exists()


def test_emptying_the_bin_deletes_the_leftovers_of_a_repair(data_directory):
    path = add_binned_trial(data_directory)
    kept_path = data_directory.trials.get_recording_path(add_finished_trials(data_directory))
    for recording_path in (path, kept_path):
        for suffix in (".torn", ".mending", ".mcap.123.partial"):
            recording_path.with_suffix(suffix).touch()
    data_directory.trials.empty_bin()
    remaining_stems = [file.name.partition(".")[0] for file in path.parent.iterdir()]
    assert remaining_stems == [kept_path.stem] * 3


@pytest.mark.long
def test_the_bin_can_be_emptied_on_a_full_disk(small_disk):
    with closing(DataDirectory(small_disk)) as data_directory:
        paths = [add_binned_trial(data_directory) for _ in range(100)]
        with suppress(OSError), (small_disk / "filler").open("wb", buffering=0) as filler:
            while True:
                filler.write(bytes(2**20))
        data_directory.trials.empty_bin()
        assert list_trial_ids(data_directory, binned=True) == [] and not any(
            path.exists() for path in paths
        )
