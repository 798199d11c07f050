"""A job's process, which runs in its own session and outlives the server that started it.

The process holds a lock on the file `lock`, which contains its PID. A later server can therefore
test whether it is alive, and never signals an unrelated process that has reused the PID.
"""

import fcntl
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from sim_trainer.jobs.schema import JOB_LOG_FILE, JOB_RESULT_FILE

_EXIT_TIMEOUT_S = 0.9
"""The longest wait for the process to exit after each of SIGTERM and SIGKILL."""
_EXIT_POLL_PERIOD_S = 0.02


class JobProcess:
    """Handle to the process of the job in `job_directory`, whichever server started it."""

    def __init__(self, job_directory: Path) -> None:
        self._job_directory = job_directory
        self._lock_path = job_directory / "lock"
        self._temporary_directory = job_directory / "tmp"
        self._child: subprocess.Popen[bytes] | None = None

    @property
    def is_alive(self) -> bool:
        try:
            with self._lock_path.open() as lock_file:
                fcntl.flock(lock_file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        except FileNotFoundError:
            pass
        return False

    def start(self, is_local: bool) -> None:
        """Start or resume the job. `is_local` is False if the process submits it to a cluster."""
        (self._job_directory / JOB_RESULT_FILE).unlink(missing_ok=True)
        # The server limits its own libraries to one thread, and a job must not inherit that.
        environment = {
            name: value
            for name, value in os.environ.items()
            if not name.endswith(("_NUM_THREADS", "_THREADS_NUM"))
        }
        environment.pop("PEGBOARD_TOKEN", None)
        if is_local:
            # A cancelled job is killed, so it cannot remove its own temporary files.
            self._temporary_directory.mkdir(exist_ok=True)
            environment["TMPDIR"] = str(self._temporary_directory)
        with (
            self._lock_path.open("w") as lock_file,
            (self._job_directory / JOB_LOG_FILE).open("ab") as log_file,
        ):
            fcntl.flock(lock_file, fcntl.LOCK_EX)
            # The shell writes its PID and then execs the job, so the PID is recorded even if the
            # server crashes here.
            self._child = subprocess.Popen(
                ["sh", "-c", 'echo $$ > lock; exec "$0" -m sim_trainer.jobs', sys.executable],
                cwd=self._job_directory,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log_file,
                stderr=log_file,
                pass_fds=[lock_file.fileno()],
                start_new_session=True,
            )

    def send_signal(self, signal_number: int) -> None:
        """Signal the job's process group, if the job is alive."""
        # ValueError: the shell has not written its PID yet.
        with suppress(ProcessLookupError, ValueError):
            if self.is_alive:
                pid = self._child.pid if self._child else int(self._lock_path.read_text())
                os.killpg(pid, signal_number)

    def kill(self) -> None:
        """End the process group. SIGTERM comes first, so that a job can cancel its cluster run."""
        for signal_number in (signal.SIGTERM, signal.SIGKILL):
            deadline = time.monotonic() + _EXIT_TIMEOUT_S
            self.send_signal(signal_number)
            while self.is_alive and time.monotonic() < deadline:
                time.sleep(_EXIT_POLL_PERIOD_S)
        self.clean_up()

    def clean_up(self) -> int | None:
        """Reap the exited process, kill its remaining children, and delete its temporary files.

        Returns:
            The exit code, negative for a signal, or None if another server started the process.
        """
        exit_code = None
        if self._child:
            with suppress(ProcessLookupError):
                # The PID cannot be reused until the process is reaped.
                os.killpg(self._child.pid, signal.SIGKILL)
            exit_code, self._child = self._child.wait(), None
        shutil.rmtree(self._temporary_directory, ignore_errors=True)
        return exit_code


def format_exit_reason(exit_code: int | None) -> str:
    """Return the failure message for a job whose process exited without writing a result."""
    if exit_code is None:
        return "Its process was killed, or the computer restarted."
    if exit_code == -signal.SIGKILL:
        return "Its process was killed, as happens when memory runs out."
    status = signal.strsignal(-exit_code) if exit_code < 0 else f"exit code {exit_code}"
    return f"Its process ended ({status}). The log has the details."
