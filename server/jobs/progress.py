"""A job's progress, training curves and log, read from its directory."""

import os
from collections import defaultdict
from pathlib import Path

from server.messages.training import Curve, Job, JobProgress, Log
from sim_trainer.assemblies.catalog import PART_GROUPS
from sim_trainer.jobs.eta import estimate_remaining_seconds
from sim_trainer.jobs.kinds import JOB_KINDS
from sim_trainer.jobs.schema import CLIP_FILE, JOB_LOG_FILE, RUN_DIRECTORY
from sim_trainer.learning.progress_log import read_progress_log

_LOG_TAIL_BYTES = 20_000
_MAX_CURVE_POINT_COUNT = 500


def add_progress(job: Job, job_directory: Path, is_waiting: bool) -> Job:
    """Return a copy of `job` with `progress`, `clip` and `waiting` filled in."""
    run_directory = job_directory / RUN_DIRECTORY
    clip_path = run_directory / CLIP_FILE
    return job.model_copy(
        update={
            "waiting": is_waiting,
            "clip": int(clip_path.stat().st_mtime) if clip_path.exists() else None,
            "progress": _read_progress(job, run_directory),
        }
    )


def _read_progress(job: Job, run_directory: Path) -> JobProgress | None:
    if job.state == "done" or not (records := read_progress_log(run_directory)):
        return None
    remaining_s = None
    if job.state == "running":
        config = JOB_KINDS[job.kind].config_class.model_validate(job.config)
        names = config.parts.split(",")
        part_count = sum(len(PART_GROUPS.get(name.strip(), [name])) for name in names)
        remaining_s = estimate_remaining_seconds(config, part_count, records)
    latest = records[-1]
    return JobProgress(
        stage=latest["stage"], done=latest["done"], steps=latest["steps"], seconds_left=remaining_s
    )


def read_curves(job_directory: Path) -> list[Curve]:
    """Return one curve, named `stage/metric`, for each logged metric, subsampled uniformly."""
    points_by_name = defaultdict(list)
    for record in read_progress_log(job_directory / RUN_DIRECTORY):
        for metric, value in record["figures"].items():
            points_by_name[f"{record['stage']}/{metric}"].append((record["done"], value))
    curves = []
    for name, points in points_by_name.items():
        stride = len(points) // _MAX_CURVE_POINT_COUNT + 1
        steps, values = zip(*points[::stride], strict=True)
        curves.append(Curve(name=name, steps=list(steps), values=list(values)))
    return curves


def read_log(job_directory: Path) -> Log:
    """Return the tail of the job's standard output and standard error."""
    path = job_directory / JOB_LOG_FILE
    if not path.exists():
        return Log(text="")
    with path.open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - _LOG_TAIL_BYTES, 0))
        return Log(text=file.read().decode(errors="replace"))
