"""Evaluation episodes: what they depend on, and which rules end them."""

import json
import os
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from policy_runtime.policy.onnx_model import load_onnx_model
from policy_runtime.version import get_version
from sim_trainer.assemblies.catalog import PARTS
from sim_trainer.evaluation.episode import EpisodeSpec, run_episode
from sim_trainer.evaluation.runner import evaluate_parts, run_episodes
from sim_trainer.evaluation.student import StudentActionSource
from sim_trainer.task import TaskConfig
from tests.support.server_process import PEGBOARD_EXECUTABLE

CUBOID = PARTS["cuboid"]


@pytest.fixture(scope="module")
def student():
    return StudentActionSource(load_onnx_model())


def create_zero_action_source(task):
    return lambda: np.zeros((1, 6))


def test_an_episode_depends_only_on_the_seed_the_part_and_its_index(student):
    alone = evaluate_parts(student, [CUBOID], 1, seed=1)
    among_others = evaluate_parts(student, [PARTS["triangle"], CUBOID], 2, seed=1)
    assert among_others[2] == alone[0]
    assert len({str(result.start_pose) for result in among_others}) == 4


def test_every_policy_gets_the_same_start(student):
    other_student = StudentActionSource(load_onnx_model("point-cloud"))
    config = TaskConfig(time_limit_s=0.2)
    for index in (0, 26, 1000):
        first, *others = (
            run_episode(factory, EpisodeSpec(CUBOID, index, 1, config)).start_pose
            for factory in (student, other_student, create_zero_action_source)
        )
        assert others == [first, first]
        assert (
            first
            != run_episode(
                create_zero_action_source, EpisodeSpec(CUBOID, index, 2, config)
            ).start_pose
        )


@pytest.mark.parametrize(("spike_n", "reason_code"), [(30, "seated"), (58, "force_fault")])
def test_a_force_reading_over_40_n_fails_a_seated_episode(student, spike_n, reason_code):
    def create_source_with_spike(task):
        compute_actions = student(task)

        def add_spike_once_seated():
            task.world.force_reading[:, 0] += spike_n * task.world.is_seated()
            return compute_actions()

        return add_spike_once_seated

    result = run_episode(create_source_with_spike, EpisodeSpec(PARTS["cylinder"], 0, 1))
    assert (result.reason_code, result.success) == (reason_code, reason_code == "seated")


@dataclass
class KillFirstWorker:
    marker_path: Path

    def __call__(self, task):
        if not self.marker_path.exists():
            self.marker_path.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return lambda: np.full((1, 6), 0.1)


def test_results_survive_a_killed_worker_and_ignore_the_worker_count(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2])
    factory = KillFirstWorker(tmp_path / "killed")
    specs = [EpisodeSpec(CUBOID, index, 1, TaskConfig(time_limit_s=0.5)) for index in range(4)]
    in_workers = run_episodes(factory, specs, worker_count=2)
    assert factory.marker_path.exists()
    assert in_workers == run_episodes(factory, specs, worker_count=1)
    assert [(result.index, result.reason_code) for result in in_workers] == [
        (index, "timeout") for index in range(4)
    ]


def test_json_report_has_its_provenance_and_every_episode():
    options = ["--parts", "cylinder", "--episodes", "2", "--seed", "1", "--json"]
    command = [PEGBOARD_EXECUTABLE, "eval", *options]
    report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert (report["trial"], report["policy"]) == ("standard", "visuotactile")
    assert (report["policy_digest"], report["version"]) == (load_onnx_model().digest, get_version())
    assert [episode["index"] for episode in report["episode_results"]] == [0, 1]
    for episode in report["episode_results"]:
        start_pose = episode.pop("start_pose")
        offset = np.subtract(start_pose["part_position_m"], start_pose["socket_position_m"])
        assert np.abs(offset[:2]).max() <= 0.1 and 0.01 <= offset[2] < 0.12
        assert 1 < episode.pop("duration_s") < 20 and 0 <= episode.pop("peak_force_n") < 40
        del episode["index"]
        assert episode == {"part": "cylinder", "success": True, "reason_code": "seated"}
