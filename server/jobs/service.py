"""The job operations of the API, and the background task that polls the job queue."""

import asyncio
import logging
from collections.abc import Callable
from pathlib import Path

import numpy as np

from policy_runtime.errors import PegboardError
from server.errors import NotFoundError
from server.jobs.progress import add_progress, read_curves, read_log
from server.jobs.queue import JobQueue
from server.jobs.score_labels import add_score_labels
from server.jobs.submission import ComputeTargets, submit_job
from server.messages.training import Curve, Job, JobKinds, JobRequest, Log
from server.storage.data_directory import DataDirectory
from server.storage.policies import PolicyLibrary
from sim_trainer.jobs.kinds import JOB_KINDS
from sim_trainer.jobs.schema import CLIP_FILE, REPORT_FILE, RUN_DIRECTORY

logger = logging.getLogger(__name__)

_POLL_PERIOD_S = 0.25
_RETRY_DELAY_S = 10.0


class JobService:
    """Submits, lists and controls jobs. Call all methods but `start` and `close` from a thread.

    Args:
        get_tactile_references: Returns the cell's no-contact tactile images, (3, height, width, 3)
            uint8 RGB, or None before the first tactile frame.
        is_tactile_simulated: Whether those images come from the simulator.
        is_hardware_trial_running: Called on the event loop. While it is true, local jobs do not
            start or use the GPU.
    """

    def __init__(
        self,
        data_directory: DataDirectory,
        policy_library: PolicyLibrary,
        compute_targets: ComputeTargets,
        get_tactile_references: Callable[[], np.ndarray | None],
        is_tactile_simulated: bool,
        is_hardware_trial_running: Callable[[], bool],
    ) -> None:
        self._data_directory = data_directory
        self._jobs = data_directory.jobs
        self._policy_library = policy_library
        self._compute_targets = compute_targets
        self._get_tactile_references = get_tactile_references
        self._is_tactile_simulated = is_tactile_simulated
        self._is_hardware_trial_running = is_hardware_trial_running
        self._queue = JobQueue(data_directory.jobs, policy_library)
        self._poll_task: asyncio.Task[None] | None = None

    def start(self) -> None:
        self._poll_task = asyncio.create_task(self._poll_periodically())

    def close(self) -> None:
        """Stop polling. Running jobs continue, and the next server collects their results."""
        if self._poll_task:
            self._poll_task.cancel()
        self._queue.continue_suspended_jobs()

    def list_job_kinds(self) -> JobKinds:
        return JobKinds(
            schemas={
                name: kind.config_class.model_json_schema() for name, kind in JOB_KINDS.items()
            },
            engines=list(self._compute_targets.isaac_interpreters),
            clusters=list(self._compute_targets.cluster_addresses),
        )

    def submit_job(self, request: JobRequest) -> Job:
        return submit_job(
            request,
            self._data_directory,
            self._policy_library,
            self._compute_targets,
            self._get_tactile_references(),
            self._is_tactile_simulated,
        )

    def list_jobs(self, limit: int) -> list[Job]:
        """Return the newest `limit` jobs, newest first."""
        return [self._add_derived_fields(job) for job in self._jobs.list_newest(limit)]

    def get_job(self, job_id: int) -> Job:
        return self._add_derived_fields(self._jobs.get_job(job_id))

    def cancel_job(self, job_id: int) -> Job:
        self._queue.cancel_job(job_id)
        return self.get_job(job_id)

    def resume_job(self, job_id: int) -> Job:
        self._queue.resume_job(job_id)
        return self.get_job(job_id)

    def delete_job(self, job_id: int) -> None:
        self._queue.delete_job(job_id)

    def read_curves(self, job_id: int) -> list[Curve]:
        return read_curves(self._find_directory(job_id))

    def read_log(self, job_id: int) -> Log:
        return read_log(self._find_directory(job_id))

    def read_clip(self, job_id: int) -> bytes:
        """Return the animated WebP of the job's latest simulated trial."""
        path = self._jobs.get_directory(job_id) / RUN_DIRECTORY / CLIP_FILE
        if not path.is_file():
            raise NotFoundError(f"Job {job_id} has no clip yet.")
        return path.read_bytes()

    def read_report(self, job_id: int) -> bytes:
        """Return the HTML report of a completed study."""
        path = self._jobs.get_directory(job_id) / RUN_DIRECTORY / REPORT_FILE
        if not path.is_file():
            raise NotFoundError(f"Job {job_id} has no report. A study has one once it is done.")
        return path.read_bytes()

    def _find_directory(self, job_id: int) -> Path:
        """Return the job's directory, or raise `NotFoundError` for an unknown id."""
        return self._jobs.get_directory(self._jobs.get_job(job_id).id)

    def _add_derived_fields(self, job: Job) -> Job:
        """Fill in the fields that come from the job's directory and from the queue."""
        return add_progress(
            add_score_labels(job, self._data_directory),
            self._jobs.get_directory(job.id),
            is_waiting=job.id in self._queue.waiting_job_ids,
        )

    async def _poll_periodically(self) -> None:
        while True:
            is_gpu_reserved = self._is_hardware_trial_running()
            try:
                await asyncio.to_thread(self._queue.poll_jobs, is_gpu_reserved)
            except PegboardError as error:
                logger.error(
                    "Cannot poll the job queue; retrying in %g s. %s", _RETRY_DELAY_S, error
                )
                await asyncio.sleep(_RETRY_DELAY_S)
            await asyncio.sleep(_POLL_PERIOD_S)
