"""The stored names and keys of set-up passes and start poses."""

import json

import numpy as np

from server.storage.settings import SetupPass

STORED_PASSES = {
    "axes": {"for": "0a1b", "note": "The arm follows.", "lag": 0.06},
    "hand": {"for": "2c3d", "note": "Mounted.", "fingers": [[0.01, 0.02, 0.03]]},
}
PASSES = {
    "axes": SetupPass("0a1b", "The arm follows.", lag_s=0.06),
    "hand": SetupPass("2c3d", "Mounted.", finger_positions=[[0.01, 0.02, 0.03]]),
}


def read_settings_table(data_directory):
    with data_directory.database.transaction() as connection:
        rows = connection.execute("SELECT name, value FROM settings")
        return {name: json.loads(value) for name, value in rows}


def test_setup_passes_of_earlier_releases_load(data_directory):
    records = STORED_PASSES | {"drift": {}, "approach": {"for": "4e", "note": "", "lag": None}}
    with data_directory.database.transaction() as connection:
        connection.execute("INSERT INTO settings VALUES ('set-up', ?)", [json.dumps(records)])
    assert data_directory.settings.load_setup_passes() == PASSES | {"approach": SetupPass("4e", "")}


def test_settings_are_written_with_the_released_names_and_keys(data_directory):
    settings, pose = data_directory.settings, np.eye(4).tolist()
    assert settings.load_setup_passes() == {}
    settings.save_setup_passes(PASSES)
    settings.save_start_pose("0a1b", pose)
    assert read_settings_table(data_directory) == {"set-up": STORED_PASSES, "0a1b start pose": pose}
    assert settings.load_start_pose("0a1b") == pose
    assert settings.load_start_pose("2c3d") is None and settings.load_start_pose(None) is None
