"""A job queue on a real data directory, without the web server."""

from contextlib import closing, contextmanager

import psutil

from server.jobs.queue import JobQueue
from server.jobs.submission import submit_job
from server.messages.training import JobRequest
from server.storage.data_directory import DataDirectory
from server.storage.policies import PolicyLibrary
from tests.support.polling import wait_until

TINY_STUDENT = {"scenes": 2, "rounds": 2, "horizon": 8, "updates": 2, "frames": 4, "windows": 2}
TINY_TEACHER = {"scenes": 2, "iterations": 2, "horizon": 4}


class JobQueueHarness:
    """Submits real jobs. The queue advances only in `poll_job` and `wait_for_job`."""

    def __init__(self, data_directory, compute_targets):
        self.data_directory = data_directory
        self.compute_targets = compute_targets
        self.jobs = data_directory.jobs
        self.policies = PolicyLibrary(data_directory.path, "visuotactile")
        self.queue = JobQueue(self.jobs, self.policies)

    def submit_job(self, kind, config=None, tactile_references=None, **request_fields):
        """Queue a job and return its id."""
        request = JobRequest(kind=kind, config=config or {}, **request_fields)
        return submit_job(
            request, self.data_directory, self.policies, self.compute_targets, tactile_references
        ).id

    def poll_job(self, job_id, is_gpu_reserved=False):
        """Poll the queue once, and return the stored job."""
        self.queue.poll_jobs(is_gpu_reserved)
        return self.jobs.get_job(job_id)

    def wait_for_job(self, job_id):
        wait_until(lambda: self.poll_job(job_id).state not in ("queued", "running"))
        return self.poll_job(job_id)

    def get_job_process(self, job_id):
        lock_path = self.jobs.get_directory(job_id) / "lock"
        return psutil.Process(int(wait_until(lock_path.read_text)))


@contextmanager
def open_job_harness(data_path, compute_targets):
    """Yield a `JobQueueHarness`, and cancel its unfinished jobs afterwards."""
    with closing(DataDirectory(data_path)) as data_directory:
        harness = JobQueueHarness(data_directory, compute_targets)
        try:
            yield harness
        finally:
            for job in harness.jobs.list_unfinished():
                harness.queue.cancel_job(job.id)


def has_exited(process):
    """Return whether a `psutil.Process` has exited, even if it has not been reaped."""
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
