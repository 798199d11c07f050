"""Studies: their plan, resumption, score cache and report. Also the documented plug-in example."""

import re
from dataclasses import replace

import numpy as np
import pytest
import torch

from policy_runtime.errors import PegboardError
from policy_runtime.policy.actions import ActionScale
from policy_runtime.policy.bundle import load_bundle
from policy_runtime.policy.library import (
    DEFAULT_POLICY,
    SHIPPED_BUNDLES_DIRECTORY,
    TEACHER_FILENAME,
)
from policy_runtime.policy.manifest import Score
from policy_runtime.policy.onnx_model import load_onnx_model
from sim_trainer.assemblies.catalog import PAPER_PART_NAMES, select_parts
from sim_trainer.assemblies.prism import Part
from sim_trainer.cell.simulator import CellSimulator
from sim_trainer.learning.config import StudyConfig, TeacherRunConfig, TrainConfig
from sim_trainer.learning.pipeline import run_training
from sim_trainer.learning.reward import load_extra_rewards
from sim_trainer.learning.run_inputs import RunInputs
from sim_trainer.learning.teacher import Teacher
from sim_trainer.study import paper
from sim_trainer.study.plan import EvaluationSpec, list_evaluations, list_students
from sim_trainer.study.report import TouchComparison, write_report
from sim_trainer.study.results import Measurement, StudyResults
from sim_trainer.study.runner import run_study
from sim_trainer.study.score_cache import compute_cache_key
from sim_trainer.task import Task, TaskConfig
from tests.support.control_loop_harness import ControlLoopHarness
from tests.support.job_harness import TINY_STUDENT, TINY_TEACHER

PARTS = select_parts("cuboid")
INPUTS = RunInputs(PARTS, teacher=SHIPPED_BUNDLES_DIRECTORY / DEFAULT_POLICY / TEACHER_FILENAME)
TINY_STUDY = {"parts": "cuboid", "scored_parts": "cuboid", "episodes": 1, "sweep_episodes": 1}
TINY_STUDY |= {"seeds": 1, "noise_mm": [0], "occlusion": [0], "student": TINY_STUDENT}


def test_default_study_has_the_papers_variants_with_equal_budgets_and_20_trials_per_part():
    config, episode_counts = StudyConfig(), {}
    for student in list_students(config):
        count = EvaluationSpec("final").count_episodes(config, student)
        episode_counts.setdefault(student.variant, []).append(count)
    assert episode_counts == {"point-cloud": [7, 7, 6], "visuotactile": [7, 7, 6]} | {
        variant: [20] for variant in ("raw-touch", "depth", "tactile", "pose")
    }
    budgets = {
        student.build_run_config(config).student.model_dump_json(exclude={"architecture"})
        for student in list_students(config)
    }
    assert len(budgets) == 1


def test_interrupted_study_resumes_without_repeating_work(tmp_path, monkeypatch, capsys):
    config, directory = StudyConfig(**TINY_STUDY, only="figure-6"), tmp_path / "study"

    def interrupt_second_student(run_config, *arguments):
        if run_config.student.architecture.touch != "none":
            raise KeyboardInterrupt
        run_training(run_config, *arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("sim_trainer.study.runner.run_training", interrupt_second_student)
        run_study(config, directory, INPUTS, PARTS)
    first_student = directory / "students/point-cloud-0"
    existing_paths = [*(directory / "trials").iterdir(), first_student / "weights.safetensors"]
    modification_times = [path.stat().st_mtime_ns for path in existing_paths]
    results = run_study(config, directory, INPUTS, PARTS)

    assert [path.stat().st_mtime_ns for path in existing_paths] == modification_times
    # At level 0, a student's noise and occlusion evaluations are the same one.
    assert len(list((directory / "trials").iterdir())) == 2
    assert re.findall("Training (.*)", capsys.readouterr().out).count("point-cloud-0") == 1
    assert StudyResults.model_validate_json((directory / "results.json").read_bytes()) == results
    assert [m.score for m in results.measurements] == [Score(episodes=1, successes=0)] * 4
    assert load_bundle(first_student).manifest.inputs[-2:] == ("socket_cloud", "pose")
    assert "No real tactile frames were given" in (directory / "report.html").read_text()
    with pytest.raises(PegboardError, match="other settings"):
        run_study(StudyConfig(**TINY_STUDY | {"student": {"rounds": 3}}), directory, INPUTS, PARTS)


def test_cache_key_depends_on_every_value_and_on_no_class_name():
    class RenamedPart(Part):
        pass

    (part,), source = PARTS, {"policy": "abc"}
    key = compute_cache_key(source, [part], 3, 0)
    assert compute_cache_key(source, [RenamedPart(**vars(part))], 3, 0) == key
    changes = {"name": "x", "clearance": 1e-3, "symmetry": 1, "mass": 1.0, "length": 0.06}
    changes["outline"] = part.with_scale(1.001).outline
    assert changes.keys() == vars(part).keys()
    other_keys = [
        *(compute_cache_key(source, [replace(part, **{k: v})], 3, 0) for k, v in changes.items()),
        compute_cache_key({"policy": "abd"}, [part], 3, 0),
        compute_cache_key(source, [part], 4, 0),
        compute_cache_key(source, [part], 3, 1),
    ]
    assert key not in other_keys


def test_report_shows_simulated_and_paper_scores_and_escapes_part_names(tmp_path):
    config, html_name = StudyConfig(), "<img src=x>"
    scores = {name: Score(episodes=10, successes=9) for name in (*PAPER_PART_NAMES, html_name)}
    cases = [
        (student.variant, student.seed, evaluation)
        for student in list_students(config)
        for evaluation in list_evaluations(config, student.variant)
    ]
    cases += [(variant, 0, EvaluationSpec("final")) for variant in ("teacher", "shipped")]
    measurements = [
        Measurement(variant=variant, seed=seed, **vars(evaluation), parts=scores)
        for variant, seed, evaluation in cases
    ]
    path = tmp_path / "report.html"
    write_report(StudyResults(config=config, backgrounds=8, measurements=measurements), path)
    body = "".join(path.read_text().partition("<body>")[1:])
    assert html_name not in body and "&lt;img" in body and "<script src" not in body
    assert body.count("Paper, real") == 3 and body.count("Ours, simulated") == 4
    # The means of Table I's rows: 69.5%, 60.9% and 83.6%.
    assert all(f"{count}/220" in body for count in (153, 134, 184))
    assert paper.SUCCESS_COUNTS["visuotactile"]["trapezoid"] == 13


@pytest.mark.parametrize(
    ("without_touch", "with_touch", "expected_text"),
    [(60, 80, "halves"), (40, 60, "under half"), (96, 98, "No difference"), (80, 60, "adds")],
)
def test_conclusion_reports_only_a_significant_difference(without_touch, with_touch, expected_text):
    scores = (Score(episodes=100, successes=count) for count in (without_touch, with_touch))
    assert expected_text in TouchComparison("", *scores).conclusion


@pytest.mark.long
def test_documented_reward_term_and_encoder_train_and_run(tmp_path, install_example):
    settings = {"parts": "cuboid", "score_episodes": 1}
    config = TrainConfig(
        **settings,
        teacher=TINY_TEACHER | {"extra_rewards": "upright=0.5"},
        student=TINY_STUDENT | {"architecture": {"encoder": "max-pool"}},
    )
    plugin_run, default_run = tmp_path / "plugin", tmp_path / "default"
    with pytest.raises(PegboardError, match="No installed package has the encoder 'max-pool'"):
        run_training(config, plugin_run, RunInputs(PARTS))
    install_example("own-method")
    run_training(config, plugin_run, RunInputs(PARTS))
    run_training(TeacherRunConfig(**settings, teacher=TINY_TEACHER), default_run, RunInputs(PARTS))

    plugin_weights, default_weights = (
        Teacher.load(run / TEACHER_FILENAME).actor.state_dict() for run in (plugin_run, default_run)
    )
    assert any(not torch.equal(plugin_weights[key], default_weights[key]) for key in plugin_weights)
    assert type(load_bundle(plugin_run).network.pose_estimator.encoder).__name__ == "MaxPool"
    harness = ControlLoopHarness(bundle=load_onnx_model(plugin_run))
    harness.start_trial()
    assert harness.run_for(0.5) > 0


def test_documented_reward_term_is_the_example_and_penalises_tilt(install_example, request):
    install_example("own-method")
    ((compute_reward, weight),) = load_extra_rewards("upright=0.5")
    task = Task(CellSimulator("cuboid", 0).world, TaskConfig(), ActionScale())
    reward = compute_reward(task, task.step(np.zeros((1, 6))))
    tilt = np.arccos(task.world.physics.base_from_part[:, 2, 2])
    assert weight == 0.5 and reward == pytest.approx(-tilt, rel=0.05)
    assert (task.hardest_touch.shape, task.actions.shape) == ((1,), (1, 2, 6))
    manual = (request.config.rootpath / "docs/extending.md").read_text()
    for filename in ("own_method.py", "pyproject.toml"):
        assert (request.config.rootpath / "examples/own-method" / filename).read_text() in manual
