"""`python -m sim_trainer.jobs` runs or resumes the job in the current directory."""

import faulthandler
import json
import logging
import os
import sys
import textwrap
from pathlib import Path

from sim_trainer.jobs.priority import lower_priority

logger = logging.getLogger("sim_trainer.jobs")


def main() -> None:
    # The priority must be set before NumPy starts its threads, so the spec is first read as plain
    # JSON. A process that only monitors a cluster keeps its priority, to be cancelled quickly.
    if not json.loads(Path("order.json").read_bytes())["cluster"]:
        lower_priority()
    faulthandler.enable()
    _configure_job_log()
    from policy_runtime.errors import PegboardError
    from policy_runtime.utils.atomic_files import write_atomic
    from policy_runtime.version import get_version
    from sim_trainer.jobs.schema import JOB_RESULT_FILE, JOB_SPEC_FILE, JobResult, JobSpec

    logger.info("Pegboard %s", get_version())
    try:
        spec = JobSpec.model_validate_json(Path(JOB_SPEC_FILE).read_bytes())
        if spec.cluster:
            from sim_trainer.jobs.ray_cluster import run_job_on_cluster

            result = run_job_on_cluster(spec, spec.cluster)
        else:
            from sim_trainer.jobs.local import run_job

            result = run_job(spec)
    except PegboardError as error:
        result = JobResult(error=str(error))
    except Exception as error:
        logger.exception("The job raised an unexpected exception.")
        summary = textwrap.shorten(str(error).partition("\n")[0], 200).rstrip(".:")
        result = JobResult(error=f"{type(error).__name__}: {summary}. The log has the details.")
    # A result from a cluster has the version of the node that computed it.
    result.version = result.version or get_version()
    logger.info("%s", result.error or "Done.")
    write_atomic(Path(JOB_RESULT_FILE), result.model_dump_json().encode())


def _configure_job_log() -> None:
    """Log to standard output, which the parent process redirects to the job's log file."""
    package_logger = logging.getLogger("sim_trainer")
    package_logger.addHandler(logging.StreamHandler(sys.stdout))
    package_logger.setLevel(logging.INFO)
    package_logger.propagate = False
    # Progress bars redraw themselves, which is unreadable in a file.
    os.environ["TQDM_DISABLE"] = "1"


if __name__ == "__main__":
    main()
