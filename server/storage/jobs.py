"""Stored jobs. Each has a row, and a directory whose layout `sim_trainer.jobs.schema` defines."""

import json
import shutil
import sqlite3
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from policy_runtime.errors import PegboardError
from server.errors import NotFoundError
from server.messages.training import Job, JobRequest, JobState
from server.storage.database import Database
from sim_trainer.jobs.schema import JobResult

_COLUMNS = "id, created, name, kind, config, engine, cluster, state, cause, scores, policy"


class JobRepository:
    """Reads and writes the `jobs` table. Its methods block, and any thread may call them."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def get_directory(self, job_id: int) -> Path:
        """Return the path for the job's directory, whether or not the job exists."""
        return self._database.path.parent / "jobs" / str(job_id)

    def add_job(
        self, request: JobRequest, config: dict[str, Any], write_directory: Callable[[Path], None]
    ) -> Job:
        """Insert a queued job. The row is committed only if `write_directory` returns.

        Args:
            config: The request's config, with all defaults filled in.
            write_directory: Creates the job's directory at the given path.
        """
        created = datetime.now(UTC).isoformat()
        with self._database.transaction() as connection:
            cursor = connection.execute(
                "INSERT INTO jobs (created, name, kind, config, engine, cluster, state) "
                "VALUES (?, '', ?, ?, ?, ?, 'queued')",
                [created, request.kind, json.dumps(config), request.engine, request.cluster],
            )
            job_id = cursor.lastrowid or 0
            name = request.name or f"{request.kind}-{job_id}"
            connection.execute("UPDATE jobs SET name = ? WHERE id = ?", [name, job_id])
            write_directory(self.get_directory(job_id))
        return self.get_job(job_id)

    def get_job(self, job_id: int) -> Job:
        if jobs := self._select_jobs("WHERE id = ?", job_id):
            return jobs[0]
        raise NotFoundError(f"There is no job {job_id}.")

    def list_newest(self, limit: int) -> list[Job]:
        return self._select_jobs("ORDER BY id DESC LIMIT ?", limit)

    def list_unfinished(self) -> list[Job]:
        """Return the queued and running jobs, oldest first."""
        return self._select_jobs("WHERE state IN ('queued', 'running') ORDER BY id")

    def list_scoring_jobs(self, weights_digest: str) -> list[Job]:
        """Return the completed jobs that evaluated these weights, oldest first."""
        return self._select_jobs("WHERE state = 'done' AND digest = ? ORDER BY id", weights_digest)

    def set_state(self, job_id: int, state: JobState, cause: str | None = None) -> None:
        """Set the state, and replace the failure message with `cause`."""
        with self._database.transaction() as connection:
            query = "UPDATE jobs SET state = ?, cause = ? WHERE id = ?"
            connection.execute(query, [state, cause, job_id])

    def finish_job(self, job_id: int, result: JobResult, policy_name: str | None) -> None:
        """Store `result`, and the library name of the policy that the job produced, if any."""
        state = "failed" if result.error else "done"
        scores = json.dumps({name: score.model_dump() for name, score in result.scores.items()})
        with self._database.transaction() as connection:
            connection.execute(
                "UPDATE jobs SET state = ?, cause = ?, scores = ?, digest = ?, policy = ? "
                "WHERE id = ?",
                [state, result.error, scores, result.digest, policy_name, job_id],
            )

    def delete_job(self, job_id: int) -> None:
        """Delete the row and then the directory, so that a listed job always has its directory."""
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM jobs WHERE id = ?", [job_id])
        directory = self.get_directory(job_id)
        try:
            shutil.rmtree(directory)
        except FileNotFoundError:
            pass
        except OSError as error:
            raise PegboardError(
                f"Job {job_id} was deleted, but not all files in {directory} ({error})."
            ) from None

    def clear_policy(self, policy_name: str) -> None:
        """Unlink jobs from a policy that is being deleted, because its name can be reused."""
        with self._database.transaction() as connection:
            connection.execute("UPDATE jobs SET policy = NULL WHERE policy = ?", [policy_name])

    def _select_jobs(self, clauses: str, *parameters: object) -> list[Job]:
        with self._database.transaction() as connection:
            query = f"SELECT {_COLUMNS} FROM jobs {clauses}"
            rows = connection.execute(query, parameters).fetchall()
        return [_decode_job(row) for row in rows]


def _decode_job(row: sqlite3.Row) -> Job:
    return Job(
        id=row["id"],
        created=row["created"],
        name=row["name"],
        kind=row["kind"],
        config=json.loads(row["config"]),
        engine=row["engine"],
        cluster=row["cluster"],
        state=row["state"],
        cause=row["cause"],
        scores=json.loads(row["scores"]),
        policy=row["policy"],
    )
