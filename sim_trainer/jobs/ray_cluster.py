"""Runs the job in the current directory on a Ray cluster, without a shared file system.

The directory is copied to a node, which runs `python -m sim_trainer.jobs` in it. Changed files are
copied back every second, so if the node is lost, another can resume from the last checkpoint.
"""

import ctypes
import logging
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from policy_runtime.errors import PegboardError
from policy_runtime.plugins import import_optional
from policy_runtime.utils.atomic_files import write_atomic
from sim_trainer.jobs.schema import (
    GPU_MARKER_FILE,
    JOB_LOG_FILE,
    JOB_RESULT_FILE,
    JOB_SPEC_FILE,
    JobResult,
    JobSpec,
)

logger = logging.getLogger(__name__)

_MAX_WORKER_LOSSES = 5
_POLL_PERIOD_S = 1.0
_MAX_CPU_COUNT = 8
_UNSYNCHRONISED_FILES = {JOB_LOG_FILE, JOB_SPEC_FILE, JOB_RESULT_FILE, GPU_MARKER_FILE, "lock"}
_PR_SET_PDEATHSIG = 1
FileContents = dict[str, bytes]
"""By path relative to the job directory."""


class RayJobActor:
    """Runs one job as a child process, in a temporary directory on a cluster node."""

    def start(self, files: FileContents) -> None:
        self._temporary_directory = tempfile.TemporaryDirectory(prefix="pegboard-job-")
        self._directory = Path(self._temporary_directory.name)
        _write_files(files, self._directory)
        self._sent_versions, self._log_offset = _get_file_versions(self._directory), 0
        with (self._directory / JOB_LOG_FILE).open("wb") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-m", "sim_trainer.jobs"],
                cwd=self._directory,
                stdout=log,
                stderr=log,
                # Ray kills the actor when a job is cancelled, and the child must exit with it.
                preexec_fn=lambda: ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL),
            )

    def poll_updates(self) -> tuple[FileContents, bytes, int | None, bytes | None]:
        """Return the changed files, the new log text, the exit code and the result's JSON.

        The last two are None while the job runs. The result is also None if the job crashed.
        """
        exit_code, versions = self._process.poll(), _get_file_versions(self._directory)
        changed = [name for name in versions if self._sent_versions.get(name) != versions[name]]
        files = {name: (self._directory / name).read_bytes() for name in changed}
        log = (self._directory / JOB_LOG_FILE).read_bytes()[self._log_offset :]
        self._sent_versions, self._log_offset = versions, self._log_offset + len(log)
        if exit_code is None:
            return files, log, None, None
        with self._temporary_directory:
            result = (self._directory / JOB_RESULT_FILE).read_bytes() if exit_code == 0 else None
        return files, log, exit_code, result


def run_job_on_cluster(spec: JobSpec, address: str) -> JobResult:
    """Run the job to its end, on a new actor each time that one is lost."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    ray = import_optional("ray", "Install pegboard[ray] here and on the cluster's nodes.")
    _connect_to_cluster(ray, address)
    node_spec = spec.model_copy(update={"cluster": None}).model_dump_json().encode()
    for _ in range(_MAX_WORKER_LOSSES):
        actor = ray.remote(RayJobActor).options(**_choose_resources(ray)).remote()
        files = {name: Path(name).read_bytes() for name in _get_file_versions(Path())}
        # Otherwise Ray keeps a disconnected client's actor for 30 s, in case it reconnects.
        signal.signal(signal.SIGTERM, lambda *_, actor=actor: (ray.kill(actor), os._exit(1)))
        logger.info("Waiting for a node.")
        try:
            if result := _run_actor(ray, actor, files | {JOB_SPEC_FILE: node_spec}):
                return result
        except (ray.exceptions.RayActorError, ray.exceptions.ObjectLostError) as error:
            cause = f"Ray reports {type(error).__name__}."
        else:
            cause = "Its process was killed."
        logger.warning("The worker was lost. %s", cause)
        ray.kill(actor)
    raise PegboardError(
        f"The job's worker was lost {_MAX_WORKER_LOSSES} times. {cause} Each node needs this "
        "Pegboard."
    )


def _connect_to_cluster(ray: Any, address: str) -> None:
    """Try three times, because the head node's per-client server sometimes dies as it starts."""
    for remaining_attempts in (2, 1, 0):
        try:
            ray.init(address, log_to_driver=False, logging_level="ERROR")
            return
        except (ConnectionError, ValueError, RuntimeError) as error:
            logger.warning("%s", error)
            ray.shutdown()
            if not remaining_attempts:
                raise PegboardError(
                    "Cannot join the cluster. Check that its head is up, with the same Ray and "
                    "Python as here. The log has the details."
                ) from None


def _run_actor(ray: Any, actor: Any, files: FileContents) -> JobResult | None:
    """Start the job, and mirror its files and log here. Returns None if its process crashed."""
    ray.get(actor.start.remote(files))
    while True:
        time.sleep(_POLL_PERIOD_S)
        changed_files, log, exit_code, result = ray.get(actor.poll_updates.remote())
        _write_files(changed_files, Path())
        sys.stdout.buffer.write(log)
        sys.stdout.flush()
        if exit_code is not None:
            return JobResult.model_validate_json(result) if result else None


def _choose_resources(ray: Any) -> dict[str, float]:
    """Request a GPU if any node has one, and as many of that node's cores as a run can use."""
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    capacities = ((min(node.get("GPU", 0), 1), node.get("CPU", 0)) for node in nodes)
    gpu_count, cpu_count = max(capacities, default=(0, 1))
    return {"num_gpus": gpu_count, "num_cpus": min(max(cpu_count, 1), _MAX_CPU_COUNT)}


def _get_file_versions(directory: Path) -> dict[str, tuple[int, int]]:
    """Return the modification time and size of each file that is synchronised."""
    paths = (path for path in directory.rglob("*") if path.suffix != ".partial" and path.is_file())
    stats = {str(path.relative_to(directory)): path.stat() for path in paths}
    return {
        name: (stat.st_mtime_ns, stat.st_size)
        for name, stat in stats.items()
        if name not in _UNSYNCHRONISED_FILES
    }


def _write_files(files: FileContents, directory: Path) -> None:
    for name, data in files.items():
        if not (directory / name).resolve().is_relative_to(directory.resolve()):
            raise PegboardError("The cluster sent a file with a path outside the job's directory.")
        write_atomic(directory / name, data)
