"""Job submission: config defaults, engine selection, and the requests that are refused."""

import json
import sys

import pytest

from policy_runtime.policy.library import find_bundle
from server.errors import InvalidInputError
from server.jobs.progress import add_progress
from server.jobs.submission import ComputeTargets
from server.messages.training import JobRequest
from sim_trainer.jobs.kinds import JOB_KINDS
from sim_trainer.jobs.schema import JOB_SPEC_FILE, JobSpec
from sim_trainer.learning.progress_log import ProgressLog
from tests.support.job_harness import open_job_harness

SHIPPED_BUNDLE = find_bundle("visuotactile")


@pytest.fixture
def harness(tmp_path):
    compute_targets = ComputeTargets({"gym": tmp_path}, {"lab": "unused"})
    with open_job_harness(tmp_path / "data", compute_targets) as harness:
        yield harness


def submit_and_read_spec(harness, kind, **request_fields):
    directory = harness.jobs.get_directory(harness.submit_job(kind, **request_fields))
    return JobSpec.model_validate_json((directory / JOB_SPEC_FILE).read_bytes())


def test_the_engine_is_stored_in_the_job_spec(harness, tmp_path, monkeypatch):
    (tmp_path / "mujoco_warp.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    for name in (None, "mujoco", "mujoco-warp"):
        spec = submit_and_read_spec(harness, "train", engine=name)
        assert (spec.engine, spec.isaac) == (name, None)
    assert submit_and_read_spec(harness, "eval", engine="mujoco").engine == "mujoco"
    harness.compute_targets.isaac_interpreters["mujoco"] = tmp_path
    for label in ("gym", "mujoco"):
        spec = submit_and_read_spec(harness, "train", engine=label)
        assert (spec.engine, spec.isaac) == (None, tmp_path)


@pytest.mark.parametrize("engine", ["mujoco-warp", "gym"])
def test_an_eval_job_accepts_only_mujoco(harness, engine):
    with pytest.raises(InvalidInputError, match="Scores always come from MuJoCo"):
        harness.submit_job("eval", engine=engine, cluster="lab")


def test_only_a_local_job_needs_the_warp_extra_on_this_computer(harness, monkeypatch):
    monkeypatch.setitem(sys.modules, "mujoco_warp", None)
    with pytest.raises(InvalidInputError, match="Install the `warp` extra"):
        harness.submit_job("train", engine="mujoco-warp")
    spec = submit_and_read_spec(harness, "train", engine="mujoco-warp", cluster="lab")
    assert spec.engine == "mujoco-warp"


@pytest.mark.parametrize(
    ("kind", "config", "expected"),
    [
        *[
            (kind, {"student": {"horizon": 4}}, "horizon is 4. Give its history, 8")
            for kind in ("train", "student", "finetune", "study")
        ],
        ("train", {"student": {"architecture": {"history": 25}}}, "Give its history, 25"),
        ("train", {"student": {"architecture": {"encoder": "absent"}}}, "the encoder 'absent'"),
        ("teacher", {"teacher": {"extra_rewards": "absent = 2"}}, "the reward 'absent'"),
    ],
)
def test_an_infeasible_job_is_refused_at_submission(harness, kind, config, expected):
    with pytest.raises(InvalidInputError, match=expected):
        harness.submit_job(kind, config)
    assert not harness.jobs.list_newest(1)


def test_a_stored_infeasible_job_is_still_listed(harness):
    job = harness.jobs.get_job(harness.submit_job("train", {"student": {"horizon": 8}}))
    job.config["student"]["horizon"] = 4
    with harness.data_directory.database.transaction() as connection:
        connection.execute(
            "UPDATE jobs SET config = ?, state = 'running'", [json.dumps(job.config)]
        )
    directory = harness.jobs.get_directory(job.id)
    (directory / "run").mkdir()
    ProgressLog(directory / "run").append_record("teacher", 1, 2)
    listed_job = add_progress(harness.jobs.get_job(job.id), directory, is_waiting=False)
    assert listed_job.config["student"]["horizon"] == 4 and listed_job.progress.done == 1


@pytest.mark.parametrize("kind", JOB_KINDS)
def test_an_empty_config_gives_the_defaults(harness, kind):
    job = harness.jobs.get_job(harness.submit_job(kind))
    config_class = JOB_KINDS[kind].config_class
    assert config_class.model_validate(job.config) == config_class() and job.state == "queued"


def test_a_partial_config_group_keeps_its_other_defaults(harness):
    job_id = harness.submit_job("train", {"student": {"architecture": {"history": 4}}})
    assert harness.jobs.get_job(job_id).config["student"]["architecture"]["fits_outlines"]


@pytest.mark.parametrize(
    ("kind", "config", "request_fields", "expected_message"),
    [
        ("train", {"student": {"round": 3}}, {}, r"config\.student\.round: .*did you mean rounds"),
        ("finetune", {"teacher": {}}, {}, "A finetune job has no such setting"),
        ("teacher", {"teacher": {"scenes": 5000}}, {}, r"teacher\.scenes: .*4096"),
        ("eval", {"parts": "/etc/part.stl"}, {}, "no part named"),
        ("eval", {"policy": str(SHIPPED_BUNDLE)}, {}, "no policy named"),
        ("train", {"sensors": {"tactile_backgrounds": "/tmp"}}, {}, "Give 'cell'"),
        ("student", {"teacher_of": "job 7"}, {}, "no job 7"),
        ("student", {"teacher_of": "visuotactile-unfitted"}, {}, "no trained teacher"),
        ("train", {}, {"engine": "/usr/bin/python"}, "Choose from: gym"),
        ("train", {}, {"cluster": "ray://127.0.0.1:1"}, "Start it with --clusters"),
    ],
)
def test_an_invalid_request_is_refused_with_its_cause_and_stores_nothing(
    harness, kind, config, request_fields, expected_message
):
    harness.compute_targets.cluster_addresses.clear()
    with pytest.raises(InvalidInputError, match=expected_message):
        harness.submit_job(kind, config, **request_fields)
    assert not harness.jobs.list_newest(1)


@pytest.mark.parametrize("name", ["../up", ".hidden", "a/b", "é" * 100 + "é"])
def test_a_job_name_must_be_a_plain_directory_name(name):
    with pytest.raises(ValueError, match="name"):
        JobRequest(kind="train", name=name)
