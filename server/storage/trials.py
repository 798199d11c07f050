"""Stored trials, their recording files, and the bin that holds deleted trials."""

import json
import os
import sqlite3
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from policy_runtime.errors import PegboardError
from policy_runtime.telemetry.motion_result import MotionResult
from policy_runtime.telemetry.reason_codes import SERVER_ENDED_REASON, ReasonCode
from policy_runtime.version import get_version
from server.errors import InvalidInputError, NotFoundError
from server.messages.trials import Filter, HistoryQuery, Names, Review, Trial, TrialPage
from server.storage.database import Database
from server.storage.trial_schema import (
    EXPORT_COLUMNS,
    FILTER_CONDITIONS,
    GROUP_COLUMNS,
    GROUP_KEY,
    TRIAL_COLUMNS,
    TRIAL_VIEW,
    TrialGroup,
    decode_trial,
    decode_trial_group,
)

_RECORDING_SUFFIXES = (".mcap", ".torn", ".partial", ".mending")
"""A recording, and the files that a repair can leave. Earlier releases wrote `.mending`."""
_BIN_RESERVE_BYTES = 4_000_000


class TrialRepository:
    """Reads and writes the `trials` table. Its methods block, and any thread may call them."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._recordings_directory = database.path.parent / "recordings"
        self._reserve_path = database.path.parent / "bin-reserve"

    def add_trial(
        self,
        *,
        part: str,
        policy: str,
        policy_digest: str,
        simulated: bool,
        unattended: bool,
        part_digest: str | None = None,
        seed: int | None = None,
        socket_depth: float | None = None,
        speed: float = 1.0,
        spread: float | None = None,
        disturbed: bool = False,
        campaign: int | None = None,
        continues: int | None = None,
    ) -> Trial:
        """Insert a running trial that starts now. `Trial` documents the parameters."""
        row = {
            "started": datetime.now(UTC).isoformat(),
            "version": get_version(),
            "part": part,
            "part_digest": part_digest,
            "policy": policy,
            "policy_digest": policy_digest,
            "simulated": simulated,
            "unattended": unattended,
            "seed": seed,
            "socket_depth": socket_depth,
            "speed": speed,
            "spread": spread,
            "disturbed": disturbed,
            "campaign": campaign,
            "continues": continues,
        }
        return self.get_trial(self._database.insert_row("trials", row))

    def delete_refused_trial(self, trial_id: int) -> None:
        """Delete the row of a trial that was refused before any motion."""
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM trials WHERE id = ?", [trial_id])

    def finish_trial(
        self,
        trial_id: int,
        result: MotionResult,
        end_position: list[float] | None = None,
        is_disturbed: bool = False,
    ) -> Trial:
        """Store a trial's result.

        Args:
            end_position: The EE's final x, y, z in metres, in the base frame.
            is_disturbed: Marks the trial as disturbed. False does not clear an earlier mark.
        """
        changes: dict[str, object] = {
            "outcome": result.outcome,
            "reason_code": result.reason_code.value,
            "reason": result.reason,
            "duration": result.duration,
            "depth": result.depth,
            "peak_force": result.peak_force,
            "start_tilt": result.start_tilt,
            "end_position": end_position and json.dumps(end_position),
        }
        if is_disturbed:
            changes["disturbed"] = True
        return self._update_trial(trial_id, changes)

    def finish_interrupted_trials(self) -> None:
        """Store a fault for each trial that was still running when the previous server ended."""
        with self._database.transaction() as connection:
            connection.execute(
                "UPDATE trials SET outcome = 'fault', reason_code = ?, reason = ? "
                "WHERE outcome IS NULL",
                [ReasonCode.SERVER_ENDED.value, SERVER_ENDED_REASON],
            )

    def mark_disturbed(self, trial_id: int) -> None:
        self._update_trial(trial_id, {"disturbed": True})

    def review_trial(self, trial_id: int, review: Review) -> Trial:
        """Store the fields that are set in `review`. A success cannot have a tag."""
        trial = self._get_finished_trial(trial_id)
        values = {"verdict": review.verdict, "tag": review.tag, "note": review.note}
        changes: dict[str, object] = {
            column: value for column, value in values.items() if column in review.model_fields_set
        }
        if (changes.get("verdict", trial.verdict) or trial.outcome) == "success":
            if review.tag:
                raise InvalidInputError(
                    "A tag names a kind of failure. Give the verdict `failure` with it."
                )
            changes["tag"] = None
        return self._update_trial(trial_id, changes) if changes else trial

    def set_binned(self, trial_id: int, is_binned: bool) -> Trial:
        """Move a finished trial to the bin, or restore it."""
        self._get_finished_trial(trial_id)
        trial = self._update_trial(trial_id, {"place": "bin" if is_binned else "kept"})
        if is_binned:
            self._allocate_reserve()
        return trial

    def empty_bin(self) -> None:
        """Erase the trials in the bin.

        The transaction commits before any file is deleted, so that a restorable trial always has
        its recording.
        """
        with suppress(OSError):
            self._reserve_path.unlink()
        try:
            with self._database.transaction() as connection:
                connection.execute(
                    "UPDATE trials SET place = 'erased', note = '' WHERE place = 'bin'"
                )
        except PegboardError:
            self._allocate_reserve()
            raise
        self.delete_erased_recordings()

    def delete_erased_recordings(self) -> None:
        """Delete the files of all erased trials, including those that a crash left behind."""
        rows = self._select_rows(TRIAL_COLUMNS, Filter(), "place = 'erased'")
        erased_stems = {self.get_recording_path(decode_trial(row)).stem for row in rows}
        try:
            for path in self._recordings_directory.iterdir():
                stem = path.name.partition(".")[0]
                if stem in erased_stems and path.suffix in _RECORDING_SUFFIXES:
                    path.unlink(missing_ok=True)
        except OSError as error:
            raise PegboardError(
                f"Cannot delete {error.filename} ({error.strerror}). Correct that, then empty the "
                "bin again."
            ) from error

    def get_trial(self, trial_id: int) -> Trial:
        return decode_trial(self._get_row(TRIAL_COLUMNS, trial_id))

    def get_reason_code(self, trial_id: int) -> ReasonCode | None:
        """Return None for a running trial, or if migration did not recognise the stored reason."""
        (value,) = self._get_row("reason_code", trial_id)
        return ReasonCode(value) if value else None

    def get_end_position(self, trial_id: int) -> list[float] | None:
        """Return the EE's final x, y, z in metres, in the base frame, if it was recorded."""
        with self._database.transaction() as connection:
            query = "SELECT end_position FROM trials WHERE id = ?"
            (value,) = connection.execute(query, [trial_id]).fetchone()
        return value and json.loads(value)

    def list_trials(self, query: HistoryQuery) -> TrialPage:
        """Return one page of the history, or of the bin, newest first."""
        condition = "place = 'bin'" if query.binned else "place = 'kept'"
        ((total,),) = self._select_rows("count(*)", query, condition)
        if query.after is not None:
            if query.before is not None:
                raise InvalidInputError("Give either `before` or `after`, not both.")
            rows = self._select_rows(
                TRIAL_COLUMNS, query, f"{condition} AND id > :after", "ORDER BY id LIMIT :limit"
            )
            trials = [decode_trial(row) for row in reversed(rows)]
            return TrialPage(trials=trials, total=total, next_before=None)
        if query.before is not None:
            condition += " AND id < :before"
        # The extra row shows whether another page follows.
        rows = self._select_rows(
            TRIAL_COLUMNS, query, condition, "ORDER BY id DESC LIMIT :limit + 1"
        )
        trials = [decode_trial(row) for row in rows[: query.limit]]
        next_before = trials[-1].id if len(rows) > query.limit else None
        return TrialPage(trials=trials, total=total, next_before=next_before)

    def list_names(self) -> Names:
        pairs = self._select_rows("DISTINCT part, policy", Filter(), "place != 'erased'")
        return Names(
            parts=sorted({part for part, _ in pairs}),
            policies=sorted({policy for _, policy in pairs}),
        )

    def list_groups(self, trial_filter: Filter) -> list[TrialGroup]:
        """Group the finished trials that match `trial_filter`, including deleted ones."""
        rows = self._select_rows(
            GROUP_COLUMNS, trial_filter, "outcome IS NOT NULL", f"GROUP BY {GROUP_KEY}"
        )
        return [decode_trial_group(row) for row in rows]

    def list_export_rows(self, trial_filter: Filter) -> list[tuple[object, ...]]:
        """Return the values of `EXPORT_COLUMNS` for each matching kept trial, oldest first."""
        columns = ", ".join(EXPORT_COLUMNS)
        rows = self._select_rows(columns, trial_filter, "place = 'kept'", "ORDER BY id")
        return [tuple(row) for row in rows]

    def get_recording_path(self, trial: Trial) -> Path:
        """Return the path for the recording of `trial`, whether or not the file exists."""
        return self._recordings_directory / f"{trial.started:%Y%m%dT%H%M%SZ}-trial-{trial.id}.mcap"

    def find_recording(self, trial_id: int, reveals_policy: bool) -> Path:
        """Return the path of a finished trial's existing recording.

        Args:
            reveals_policy: Whether the caller's output identifies the trial's policy. If so, a
                blinded trial is refused.
        """
        trial = self._get_finished_trial(trial_id)
        if trial.blinded and reveals_policy:
            raise PegboardError(
                f"That would show the policy. Reveal campaign {trial.campaign} first."
            )
        path = self.get_recording_path(trial)
        if not path.is_file():
            raise NotFoundError(
                f"The recording of trial {trial_id}, {path.name}, is not in the data directory."
            )
        return path

    def _allocate_reserve(self) -> None:
        """Reserve disk space for the journal of `empty_bin`, which must commit on a full disk."""
        with suppress(OSError), self._reserve_path.open("ab") as file:
            os.posix_fallocate(file.fileno(), 0, _BIN_RESERVE_BYTES)

    def _get_finished_trial(self, trial_id: int) -> Trial:
        trial = self.get_trial(trial_id)
        if trial.outcome is None:
            raise PegboardError(f"Trial {trial_id} is still running. Ask again when it has ended.")
        return trial

    def _get_row(self, columns: str, trial_id: int) -> sqlite3.Row:
        with self._database.transaction() as connection:
            query = f"SELECT {columns} FROM {TRIAL_VIEW} WHERE id = ? AND place != 'erased'"
            row = connection.execute(query, [trial_id]).fetchone()
        if row is None:
            raise NotFoundError(f"There is no trial {trial_id}.")
        return row

    def _select_rows(
        self, columns: str, trial_filter: Filter, condition: str, clauses: str = ""
    ) -> list[sqlite3.Row]:
        """Query `TRIAL_VIEW`. User input is bound from `trial_filter`; the strings are SQL."""
        parameters = trial_filter.model_dump(mode="json", exclude_none=True)
        conditions = [sql for name, sql in FILTER_CONDITIONS.items() if name in parameters]
        where = " AND ".join([*conditions, condition])
        with self._database.transaction() as connection:
            query = f"SELECT {columns} FROM {TRIAL_VIEW} WHERE {where} {clauses}"
            return connection.execute(query, parameters).fetchall()

    def _update_trial(self, trial_id: int, changes: dict[str, object]) -> Trial:
        """Set the columns named by the keys of `changes`, which must be literals."""
        assignments = ", ".join(f"{column} = :{column}" for column in changes)
        with self._database.transaction() as connection:
            query = f"UPDATE trials SET {assignments} WHERE id = :id AND place != 'erased'"
            connection.execute(query, changes | {"id": trial_id})
        return self.get_trial(trial_id)
