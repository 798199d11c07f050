"""Scheduling priority for runs that share a computer with a cell's control processes."""

import os
from contextlib import suppress
from pathlib import Path


def lower_priority() -> None:
    """Give this process idle priority. Call it before NumPy is imported."""
    # With only a high nice value, the scheduler would put the cell's processes on one core.
    os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
    # With autogrouping, Linux divides the cores between sessions regardless of process priority.
    if os.getsid(0) == os.getpid():
        with suppress(OSError):
            Path("/proc/self/autogroup").write_text("19")
    # The learner and the physics use all cores, and idle BLAS threads would busy-wait on them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
