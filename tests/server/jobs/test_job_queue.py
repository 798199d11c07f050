"""The life cycle of real job processes, and their progress reports."""

import math

import numpy as np
import psutil
import pytest

from server.jobs.queue import JobQueue
from server.jobs.submission import ComputeTargets
from server.services.policy_library import build_policy_entry
from sim_trainer.jobs.eta import estimate_remaining_seconds
from sim_trainer.jobs.schema import GPU_MARKER_FILE
from sim_trainer.learning.config import TeacherRunConfig, TrainConfig
from sim_trainer.learning.progress_log import ProgressLog, read_progress_log
from sim_trainer.sensors.backgrounds import sample_backgrounds
from tests.support.fakes.isaac_interpreter import create_isaac_interpreter
from tests.support.job_harness import TINY_STUDENT, TINY_TEACHER, has_exited, open_job_harness
from tests.support.polling import wait_until


@pytest.fixture
def harness(tmp_path):
    compute_targets = ComputeTargets({"gym": create_isaac_interpreter(tmp_path / "gym")})
    with open_job_harness(tmp_path / "data", compute_targets) as harness:
        yield harness


def check_suspension_and_cancellation(harness, job_id):
    """Suspend, continue and cancel a running GPU job, and check all of its processes."""
    job_process = harness.get_job_process(job_id)
    processes = [job_process, *job_process.children(recursive=True)]
    # A new queue stands in for a restarted server, which has no handle to the process.
    harness.queue = JobQueue(harness.jobs, harness.policies)
    assert harness.poll_job(job_id, is_gpu_reserved=True).state == "running"
    wait_until(lambda: all(process.status() == psutil.STATUS_STOPPED for process in processes))
    harness.poll_job(job_id)
    wait_until(lambda: job_process.status() != psutil.STATUS_STOPPED)
    temporary_directory = harness.jobs.get_directory(job_id) / "tmp"
    assert temporary_directory.exists()
    harness.queue.cancel_job(job_id)
    assert not temporary_directory.exists()
    wait_until(lambda: all(map(has_exited, processes)))
    assert harness.poll_job(job_id).state == "cancelled"


def test_a_job_is_deferred_killed_resumed_suspended_and_cancelled(harness):
    config = {"teacher": TINY_TEACHER | {"iterations": 100_000}}
    first_id, second_id = (harness.submit_job("teacher", config, engine="gym") for _ in range(2))
    assert harness.poll_job(first_id, is_gpu_reserved=True).state == "queued"
    assert harness.queue.waiting_job_ids == {first_id}
    assert [harness.poll_job(job_id).state for job_id in (first_id, second_id)] == [
        "running",
        "queued",
    ]
    harness.get_job_process(first_id).kill()
    assert (
        "killed" in harness.wait_for_job(first_id).cause
        and harness.poll_job(second_id).state == "running"
    )
    harness.queue.cancel_job(second_id)

    harness.queue.resume_job(first_id)
    assert harness.poll_job(first_id).cause is None
    # The job would write this marker itself, after its slow imports.
    (harness.jobs.get_directory(first_id) / GPU_MARKER_FILE).touch()
    check_suspension_and_cancellation(harness, first_id)


@pytest.mark.long
def test_suspending_and_cancelling_a_job_reaches_its_child_processes(harness):
    config = {"teacher": TINY_TEACHER | {"iterations": 100_000}}
    job_id = harness.submit_job("teacher", config, engine="gym")
    harness.poll_job(job_id)
    job_directory = harness.jobs.get_directory(job_id)
    wait_until(lambda: read_progress_log(job_directory / "run"))
    children = harness.get_job_process(job_id).children(recursive=True)
    assert any("worker.py" in "".join(process.cmdline()) for process in children)
    assert any(job_directory.glob("tmp/pegboard-isaac-*"))
    check_suspension_and_cancellation(harness, job_id)


@pytest.mark.long
def test_teacher_student_and_eval_jobs_chain_for_a_cell(harness):
    base_config = {"parts": "cuboid", "score_episodes": 1}
    teacher_id = harness.submit_job("teacher", base_config | {"teacher": TINY_TEACHER})
    assert list(harness.wait_for_job(teacher_id).scores) == ["cuboid"]
    sensors = {"tactile_backgrounds": "cell", "camera_bearing_degrees": 50}
    config = base_config | {
        "teacher_of": f"job {teacher_id}",
        "student": TINY_STUDENT,
        "sensors": sensors,
    }
    references = sample_backgrounds(3, 240, np.random.default_rng(0))
    student_id = harness.submit_job("student", config, references, name="visuotactile")
    assert harness.wait_for_job(student_id).policy == "visuotactile-2"
    eval_config = {"policy": "visuotactile-2", "parts": "flower", "episodes": 2, "clearance_mm": 1}
    assert harness.wait_for_job(harness.submit_job("eval", eval_config)).state == "done"
    sheets = build_policy_entry(
        harness.policies.find_directory("visuotactile-2"), harness.data_directory
    ).sheets
    assert [(list(sheet.scores), sheet.clearance_mm) for sheet in sheets] == [
        (["cuboid"], None),
        (["flower"], 1),
    ]
    assert all("camera at bearing 50°" in sheet.trials and sheet.verified for sheet in sheets)
    failing_id = harness.submit_job("eval")
    weights_path = harness.jobs.get_directory(failing_id) / "start/visuotactile/weights.safetensors"
    weights_path.write_bytes(b"")
    assert "is damaged" in harness.wait_for_job(failing_id).cause


def test_the_progress_log_tolerates_a_truncated_line_and_a_resumed_stage(tmp_path):
    progress_log = ProgressLog(tmp_path)
    for done in (1, 2, 3):
        progress_log.append_record("teacher", done, 9, seated=0.1, loss=math.nan)
    with (tmp_path / "progress.jsonl").open("a") as file:
        file.write('\n{"stage": "tea')
    progress_log.append_record("teacher", 2, 9, seated=0.5)
    assert [(record["done"], record["figures"]) for record in read_progress_log(tmp_path)] == [
        (1, {"seated": 0.1}),
        (2, {"seated": 0.5}),
    ]


def test_the_remaining_time_uses_the_measured_step_time_and_later_stages():
    records = [
        {"stage": "teacher", "done": step, "steps": 120, "took": 60 if step == 1 else 4}
        for step in (1, 2, 3)
    ]
    assert 117 * 4 < estimate_remaining_seconds(TeacherRunConfig(), 6, records) < 117 * 4 + 60
    assert 35 * 60 < estimate_remaining_seconds(TrainConfig(), 6, records) < 55 * 60
