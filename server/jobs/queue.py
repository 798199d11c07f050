"""The job queue: starts jobs in submission order, and collects their results."""

import logging
import signal
import threading
from collections import Counter
from pathlib import Path

from policy_runtime.errors import PegboardError
from policy_runtime.policy.library import list_bundles, read_manifest, write_manifest
from server.jobs.process import JobProcess, format_exit_reason
from server.jobs.score_labels import read_score_conditions
from server.messages.training import Job
from server.storage.jobs import JobRepository
from server.storage.policies import PolicyLibrary
from sim_trainer.jobs.kinds import JOB_KINDS
from sim_trainer.jobs.schema import (
    GPU_MARKER_FILE,
    JOB_RESULT_FILE,
    RUN_DIRECTORY,
    STUDENTS_DIRECTORY,
    JobResult,
)

logger = logging.getLogger(__name__)

MAX_LOCAL_JOB_COUNT = 1
MAX_CLUSTER_JOB_COUNT = 8
"""Concurrent jobs per cluster. Ray queues those for which it has no resources."""


class JobQueue:
    """Runs the stored jobs. Its methods block, and any thread may call them.

    All of its state is recoverable from the database and the job directories, so a new server
    takes over the jobs of the previous one.
    """

    def __init__(self, jobs: JobRepository, policy_library: PolicyLibrary) -> None:
        self._jobs = jobs
        self._policy_library = policy_library
        self._lock = threading.Lock()
        self._processes: dict[int, JobProcess] = {}
        self.waiting_job_ids: set[int] = set()
        """The jobs that the last poll suspended or did not start, because the GPU was reserved."""

    def poll_jobs(self, is_gpu_reserved: bool) -> None:
        """Collect the jobs that have exited, and start queued jobs for which there is a slot.

        Args:
            is_gpu_reserved: True during a hardware trial, whose camera may use the GPU. No local
                job starts then, and a running one that uses the GPU is suspended.
        """
        with self._lock:
            counts_by_cluster, waiting_job_ids = Counter[str | None](), set()
            # Running jobs come first, so that they are counted before any queued job starts.
            for job in sorted(self._jobs.list_unfinished(), key=lambda job: job.state == "queued"):
                process = self._get_process(job.id)
                must_wait = is_gpu_reserved and not job.cluster
                slot_count = MAX_CLUSTER_JOB_COUNT if job.cluster else MAX_LOCAL_JOB_COUNT
                if job.state == "running" and not process.is_alive:
                    self._collect_result(job, process)
                    continue
                if job.state == "running":
                    must_wait &= (self._jobs.get_directory(job.id) / GPU_MARKER_FILE).exists()
                    # SIGCONT is sent at every poll: a previous server may have suspended the job.
                    process.send_signal(signal.SIGSTOP if must_wait else signal.SIGCONT)
                elif counts_by_cluster[job.cluster] >= slot_count:
                    continue
                elif not must_wait:
                    self._start_job(job, process)
                counts_by_cluster[job.cluster] += 1
                if must_wait:
                    waiting_job_ids.add(job.id)
            self.waiting_job_ids = waiting_job_ids

    def continue_suspended_jobs(self) -> None:
        """Send SIGCONT to every job. Call this at shutdown, so that none stays suspended."""
        with self._lock:
            for process in self._processes.values():
                process.send_signal(signal.SIGCONT)

    def cancel_job(self, job_id: int) -> None:
        """Kill a queued or running job. Its checkpoints are kept."""
        with self._lock:
            state = self._jobs.get_job(job_id).state
            if state not in ("queued", "running"):
                raise PegboardError(f"Job {job_id} is {state}, so there is nothing to cancel.")
            self._get_process(job_id).kill()
            self._jobs.set_state(job_id, "cancelled")
            del self._processes[job_id]
        logger.info("Job %d cancelled", job_id)

    def resume_job(self, job_id: int) -> None:
        """Queue a failed or cancelled job again. It continues from its last checkpoint."""
        with self._lock:
            state = self._jobs.get_job(job_id).state
            if state not in ("failed", "cancelled"):
                raise PegboardError(
                    f"Job {job_id} is {state}. Only a failed or cancelled job can be resumed."
                )
            self._jobs.set_state(job_id, "queued")
        logger.info("Job %d queued again", job_id)

    def delete_job(self, job_id: int) -> None:
        """Delete a finished job and its directory. A policy that it installed is kept."""
        with self._lock:
            state = self._jobs.get_job(job_id).state
            if state in ("queued", "running"):
                raise PegboardError(f"Job {job_id} is {state}. Cancel it before you delete it.")
            self._processes.pop(job_id, None)
            self._jobs.delete_job(job_id)
        logger.info("Job %d deleted", job_id)

    def _get_process(self, job_id: int) -> JobProcess:
        return self._processes.setdefault(job_id, JobProcess(self._jobs.get_directory(job_id)))

    def _start_job(self, job: Job, process: JobProcess) -> None:
        try:
            # It is already alive if the previous server crashed before it stored the state.
            if not process.is_alive:
                process.start(is_local=not job.cluster)
        except OSError as error:
            self._jobs.set_state(job.id, "failed", f"It could not start: {error.strerror}.")
            logger.warning("Job %d could not start: %s", job.id, error.strerror)
        else:
            self._jobs.set_state(job.id, "running")
            logger.info("Job %d started", job.id)

    def _collect_result(self, job: Job, process: JobProcess) -> None:
        result_path = self._jobs.get_directory(job.id) / JOB_RESULT_FILE
        result, policy_name = JobResult(error=format_exit_reason(process.clean_up())), None
        try:
            if result_path.exists():
                result = JobResult.model_validate_json(result_path.read_bytes())
            if not result.error:
                policy_name = self._install_outputs(job)
        except (OSError, ValueError, PegboardError) as error:
            result = JobResult(
                error=f"Its result could not be stored ({error}). Free disk space, and resume."
            )
        self._jobs.finish_job(job.id, result, policy_name)
        del self._processes[job.id]
        # A cluster job's error can contain the cluster's address, so it is not logged.
        logger.info("Job %d %s", job.id, "failed" if result.error else "done")

    def _install_outputs(self, job: Job) -> str | None:
        """Install the job's bundles in the library. Return the name if its output is one policy."""
        run_directory = self._jobs.get_directory(job.id) / RUN_DIRECTORY
        output = JOB_KINDS[job.kind].output
        if output == "policy":
            return self._install_policy(job, run_directory, job.name)
        if output == "students":
            for name, directory in list_bundles(run_directory / STUDENTS_DIRECTORY).items():
                self._install_policy(job, directory, f"{job.name[:70]}-{name}")
        return None

    def _install_policy(self, job: Job, bundle_directory: Path, name: str) -> str:
        # The part digests go into the manifest, which outlives the job and moves between servers.
        if part_digests := read_score_conditions(self._jobs.get_directory(job.id)).part_digests:
            manifest = read_manifest(bundle_directory)
            update = {"part_digests": part_digests}
            write_manifest(bundle_directory, manifest.model_copy(update=update))
        return self._policy_library.install_bundle(bundle_directory, name)
