"""The `settings` table: passed set-up steps and taught start poses, each stored as JSON.

The row `set-up` maps each step's name to an object with the keys `for`, `note` and, if measured,
`lag` or `fingers`. Earlier releases stored `{}` for a step that failed. Each row named
`<arm fingerprint> start pose` holds a 4×4 `base_from_ee`, row by row.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from server.messages.setup import StepName
from server.storage.database import Database

_SETUP_NAME = "set-up"


@dataclass(frozen=True)
class SetupPass:
    """The record of a set-up step that passed."""

    fingerprint: str | None
    """Hash of the cell-file keys that the step depends on. The pass expires if it changes."""
    note: str
    """The result, as shown to the operator."""
    lag_s: float | None = None
    """The arm's response lag, measured by the `axes` step."""
    finger_positions: list[list[float]] | None = None
    """Points (n, 3) on the open fingers, in metres in the EE frame, from the `hand` step."""


class SettingsRepository:
    """Reads and writes the `settings` table. Its methods block, and any thread may call them."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def load_setup_passes(self) -> dict[StepName, SetupPass]:
        """Return the steps whose latest run passed."""
        records = self._load_value(_SETUP_NAME) or {}
        return {step: _decode_setup_pass(record) for step, record in records.items() if record}

    def save_setup_passes(self, passes: Mapping[StepName, SetupPass]) -> None:
        """Replace all stored passes."""
        records = {step: _encode_setup_pass(setup_pass) for step, setup_pass in passes.items()}
        self._save_value(_SETUP_NAME, records)

    def load_start_pose(self, arm_fingerprint: str | None) -> list[list[float]] | None:
        """Return the `base_from_ee` that was taught on this arm. None names the simulated arm."""
        return self._load_value(_get_start_pose_name(arm_fingerprint))

    def save_start_pose(self, arm_fingerprint: str | None, base_from_ee: list[list[float]]) -> None:
        self._save_value(_get_start_pose_name(arm_fingerprint), base_from_ee)

    def _load_value(self, name: str) -> Any:
        with self._database.transaction() as connection:
            row = connection.execute("SELECT value FROM settings WHERE name = ?", [name]).fetchone()
        return row and json.loads(row["value"])

    def _save_value(self, name: str, value: object) -> None:
        with self._database.transaction() as connection:
            query = "REPLACE INTO settings (name, value) VALUES (?, ?)"
            connection.execute(query, [name, json.dumps(value)])


def _get_start_pose_name(arm_fingerprint: str | None) -> str:
    return f"{arm_fingerprint or 'simulated'} start pose"


def _encode_setup_pass(setup_pass: SetupPass) -> dict[str, Any]:
    measurements = {"lag": setup_pass.lag_s, "fingers": setup_pass.finger_positions}
    return {"for": setup_pass.fingerprint, "note": setup_pass.note} | {
        key: value for key, value in measurements.items() if value is not None
    }


def _decode_setup_pass(record: dict[str, Any]) -> SetupPass:
    return SetupPass(
        fingerprint=record["for"],
        note=record["note"],
        lag_s=record.get("lag"),
        finger_positions=record.get("fingers"),
    )
