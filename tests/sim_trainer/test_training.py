"""Training runs: checkpoints, resumption, the run directory and the data source."""

import shutil
from contextlib import closing

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from policy_runtime.errors import PegboardError
from policy_runtime.policy.bundle import load_bundle
from sim_trainer.assemblies.catalog import TRAINED_PART_NAMES, select_parts
from sim_trainer.learning import run_directory
from sim_trainer.learning.config import FinetuneConfig, TeacherRunConfig, TrainConfig
from sim_trainer.learning.engine_settings import fill_engine_settings
from sim_trainer.learning.pipeline import run_training
from sim_trainer.learning.progress_log import read_progress_log
from sim_trainer.learning.run_directory import RunDirectory, TrainingStage
from sim_trainer.learning.run_inputs import RunInputs
from sim_trainer.learning.sources.interface import Batch
from sim_trainer.learning.sources.simulation import RolloutCollector
from sim_trainer.learning.student import train_student
from sim_trainer.learning.teacher import Teacher, train_teacher

TINY_CONFIG = TrainConfig(
    teacher={"scenes": 4, "iterations": 2, "horizon": 4},
    student={"scenes": 6, "rounds": 5, "horizon": 8, "updates": 25, "frames": 16, "windows": 4},
    score_episodes=1,
)
TEACHER_CHECKPOINT = "teacher.checkpoint.safetensors"


@pytest.mark.long
def test_interrupted_run_resumes_and_produces_a_scored_bundle(tmp_path, monkeypatch):
    report_metrics = TrainingStage.report_metrics

    def interrupt_fourth_step(stage, **metrics):
        if stage.completed_steps == 3:
            raise KeyboardInterrupt
        report_metrics(stage, **metrics)

    monkeypatch.setattr(run_directory, "CHECKPOINT_PERIOD_S", 0)
    monkeypatch.setattr(TrainingStage, "report_metrics", interrupt_fourth_step)
    with pytest.raises(KeyboardInterrupt):
        run_training(TINY_CONFIG, tmp_path)
    teacher_checkpoint = (tmp_path / TEACHER_CHECKPOINT).read_bytes()
    monkeypatch.undo()
    run_training(TINY_CONFIG, tmp_path)

    assert (tmp_path / TEACHER_CHECKPOINT).read_bytes() == teacher_checkpoint
    assert load_file(tmp_path / "student.checkpoint.safetensors")["optimiser/0/0/step"] == 5 * 25
    manifest = load_bundle(tmp_path).manifest
    assert tuple(manifest.scores) == tuple(manifest.teacher_scores) == TRAINED_PART_NAMES
    losses = EventAccumulator(str(tmp_path / "curves")).Reload().Scalars("student/sight_loss")
    assert [event.step for event in losses] == [0, 1, 2, 3, 4]
    assert losses[-1].value < 0.7 * losses[0].value


def test_partly_trained_run_from_the_first_release_resumes(tmp_path, request):
    """The sample is a teacher run that was interrupted in the third of four iterations."""
    directory = shutil.copytree(request.config.rootpath / "tests/samples/run-1", tmp_path / "run")
    before, completed_steps = load_file(directory / TEACHER_CHECKPOINT), []
    teacher_settings = {"scenes": 2, "iterations": 4, "horizon": 4}
    config = TeacherRunConfig(parts="cuboid", score_episodes=1, teacher=teacher_settings)
    inputs = RunInputs(select_parts("cuboid"))
    scores = run_training(config, directory, inputs, completed_steps.append)

    after = load_file(directory / TEACHER_CHECKPOINT)
    assert completed_steps == [3, 4] and scores["cuboid"].episodes == 1
    assert {key: after[key].shape for key in after} == {key: before[key].shape for key in before}
    assert after["optimiser/0/0/step"] == 2 * before["optimiser/0/0/step"]
    records = read_progress_log(directory)
    assert [record["done"] for record in records if record["stage"] == "teacher"] == [1, 2, 3, 4]


def test_checkpoint_from_the_first_release_restores_every_actor_weight(tmp_path, request):
    sample = request.config.rootpath / "tests/samples/run-1" / TEACHER_CHECKPOINT
    # The checkpoint has completed two iterations, so this run trains no further.
    config = TeacherRunConfig(teacher={"scenes": 2, "iterations": 2, "horizon": 4})
    with closing(RunDirectory(tmp_path, config)) as run:
        shutil.copy(sample, tmp_path)
        weights, expected = train_teacher(run, config, 1).actor.state_dict(), load_file(sample)
    assert all(torch.equal(value, expected[f"network/0.{key}"]) for key, value in weights.items())


def test_stage_restores_its_weights_from_the_checkpoint(tmp_path):
    networks = [torch.nn.Linear(2, 2) for _ in range(2)]
    for network in networks:
        with closing(RunDirectory(tmp_path, TINY_CONFIG)) as run:
            list(TrainingStage(run, "only", 1, network, []))
    assert torch.equal(networks[0].weight, networks[1].weight)


def test_student_trains_from_any_batch_source(tmp_path):
    settings = {"scenes": 2, "rounds": 3, "horizon": 8, "updates": 10, "frames": 8, "windows": 2}
    config, bundle, calls = TrainConfig(student=settings), load_bundle(), []
    teacher, rng = Teacher(config.teacher), np.random.default_rng(0)
    rollout, _ = RolloutCollector(config, teacher, bundle, rng, 1).collect_rollout(8, 0.0)

    class FixedSource:
        def update_weights(self, network):
            calls.append("update")

        def collect_batch(self, round_index):
            calls.append(round_index)
            return Batch(rollout, [True, False], {"round_index": round_index})

    torch.manual_seed(0)
    with closing(RunDirectory(tmp_path, config)) as run:
        train_student(run, config.student, bundle.manifest, lambda network, rng: FixedSource())
    assert calls == [0, "update", 1, "update", 2, "update", 3]
    metrics = [record["figures"] for record in read_progress_log(tmp_path)]
    assert [(m["round_index"], m["seated"]) for m in metrics] == [(1, 0.5), (2, 0.5), (3, 0.5)]
    assert metrics[-1]["sight_loss"] < metrics[0]["sight_loss"]


def test_directory_in_use_is_rejected_and_left_unchanged(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(PegboardError, match="other files"):
        run_training(TINY_CONFIG, tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
    with closing(RunDirectory(tmp_path / "run", fill_engine_settings(TINY_CONFIG, "mujoco"))):
        with pytest.raises(PegboardError, match="Another run"):
            run_training(TINY_CONFIG, tmp_path / "run")
        with pytest.raises(PegboardError, match="other settings"):
            run_training(TrainConfig(), tmp_path / "run")


def test_empty_backgrounds_directory_is_rejected_before_training(tmp_path):
    with pytest.raises(PegboardError, match="0 PNG or JPEG"):
        run_training(TrainConfig(sensors={"tactile_backgrounds": tmp_path}), tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("policy", "config_class"), [("visuotactile", TrainConfig), ("point-cloud", FinetuneConfig)]
)
def test_mujoco_defaults_are_the_batch_sizes_of_the_shipped_policies(policy, config_class):
    stored = config_class.model_validate(load_bundle(policy).manifest.training)
    filled = fill_engine_settings(config_class(), "mujoco")
    for name in ("scenes", "frames", "windows", "new_scenes_every"):
        assert getattr(filled.student, name) == getattr(stored.student, name)
    assert getattr(filled, "teacher", None) == getattr(stored, "teacher", None)


def test_explicit_batch_size_overrides_the_engines_default():
    filled = fill_engine_settings(TrainConfig(teacher={"scenes": 256}), "mujoco-warp")
    assert filled.teacher.scenes == 256 and filled.student.scenes > 256
