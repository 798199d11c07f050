"""A complete training run: teacher, student and evaluation, resumed from any checkpoint."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

import torch

from policy_runtime.errors import PegboardError
from policy_runtime.perception.tactile import TACTILE_IMAGE_SIZE
from policy_runtime.plugins import load_plugin
from policy_runtime.policy.bundle import load_bundle, save_bundle
from policy_runtime.policy.library import TEACHER_FILENAME
from policy_runtime.policy.manifest import Ancestor, Architecture, Manifest, Score
from policy_runtime.policy.onnx_model import load_onnx_model
from sim_trainer.evaluation.clips import record_clip
from sim_trainer.evaluation.episode import ActionSourceFactory
from sim_trainer.evaluation.runner import evaluate_parts
from sim_trainer.evaluation.student import StudentActionSource, derive_seed
from sim_trainer.evaluation.summary import compute_part_scores
from sim_trainer.jobs.schema import CLIP_FILE
from sim_trainer.learning.config import (
    DistillationConfig,
    FinetuneConfig,
    RunConfig,
    StudentConfig,
    TeacherRunConfig,
)
from sim_trainer.learning.engine_settings import fill_engine_settings
from sim_trainer.learning.feasibility import check_feasibility
from sim_trainer.learning.reward import load_extra_rewards
from sim_trainer.learning.run_directory import RunDirectory
from sim_trainer.learning.run_inputs import RunInputs
from sim_trainer.learning.sources.simulation import SimulationSource
from sim_trainer.learning.student import train_student
from sim_trainer.learning.teacher import Teacher, train_teacher
from sim_trainer.physics.interface import PHYSICS_THREAD_COUNT
from sim_trainer.sensors.backgrounds import read_backgrounds
from sim_trainer.task import RATE_HZ


def run_training(
    config: RunConfig,
    output_directory: Path,
    inputs: RunInputs | None = None,
    on_step: Callable[[int], None] = lambda completed_steps: None,
) -> dict[str, Score]:
    """Train and evaluate what `config` asks for, and save it in `output_directory`.

    Returns the student's scores by part, or the teacher's if the run trains no student.
    """
    inputs = inputs or RunInputs()
    config = fill_engine_settings(config, inputs.engine.name)
    manifest = _build_manifest(config, inputs) if isinstance(config, DistillationConfig) else None
    if isinstance(config, TeacherRunConfig):
        # A missing plug-in must fail before anything is written.
        load_extra_rewards(config.teacher.extra_rewards)
    # The student's updates and its rollouts run concurrently, on half of the cores each.
    thread_count = max(PHYSICS_THREAD_COUNT // 2, 1)
    torch.set_num_threads(thread_count)
    torch.manual_seed(config.seed)
    with closing(RunDirectory(output_directory, config, inputs, on_step)) as run:
        teacher = _train_or_load_teacher(run)
        teacher.save(output_directory / TEACHER_FILENAME)
        evaluate_teacher = partial(_evaluate, run, "teacher's scores", teacher.create_action_source)
        if not (manifest and isinstance(config, DistillationConfig)):
            return evaluate_teacher(config.seed)

        create_source = partial(SimulationSource, config, teacher, manifest, inputs, thread_count)
        network = train_student(run, config.student, manifest, create_source)
        save_bundle(output_directory, manifest, network)
        model = load_onnx_model(output_directory.resolve())
        seed, scores = derive_seed(model.digest), {}
        if isinstance(config, TeacherRunConfig):
            scores["teacher_scores"] = evaluate_teacher(seed)
        scores["scores"] = _evaluate(run, "scores", StudentActionSource(model), seed)
        save_bundle(output_directory, manifest.model_copy(update=scores), network)
    return scores["scores"]


def _train_or_load_teacher(run: RunDirectory) -> Teacher:
    if isinstance(run.config, TeacherRunConfig):
        return train_teacher(run, run.config, PHYSICS_THREAD_COUNT)
    if run.inputs.teacher:
        return Teacher.load(run.inputs.teacher)
    raise PegboardError("A student needs a teacher. Train one first.")


def _evaluate(
    run: RunDirectory, stage: str, factory: ActionSourceFactory, seed: int
) -> dict[str, Score]:
    """Record a clip, then score every part, logging progress under the name `stage`."""
    parts, episode_count = run.inputs.parts, run.config.score_episodes
    record_clip(factory, parts[0], seed, run.path / CLIP_FILE)
    report_progress = partial(run.progress_log.append_record, stage)
    return compute_part_scores(evaluate_parts(factory, parts, episode_count, seed, report_progress))


def _build_manifest(config: DistillationConfig, inputs: RunInputs) -> Manifest:
    """Also raises the errors that would otherwise appear only after the teacher has trained."""
    fields = {"rate_hz": RATE_HZ, **config.model_dump(include={"landing_speed", "settling"})}
    parent = load_bundle(inputs.policy) if inputs.policy else None
    check_feasibility(config, parent.manifest if parent else None)
    if parent:
        fields |= parent.manifest.model_dump(
            include={"architecture", "exploration", "action_scale"}
        )
        fields["lineage"] = (
            *parent.manifest.lineage,
            Ancestor(name=parent.name, digest=parent.digest),
        )
        if isinstance(config, FinetuneConfig) and config.drop_touch:
            fields["architecture"]["touch"] = "none"
    elif isinstance(config.student, StudentConfig):
        fields |= config.student.model_dump(include={"architecture", "exploration"})
    fields["engine"] = inputs.engine.name
    architecture = Architecture.model_validate(fields["architecture"])
    if architecture.touch == "raw":
        fields["touch_preprocessing"] = "raw-grey-half-48"
    if architecture.encoder:
        load_plugin("encoder", architecture.encoder)
    training = config.model_dump(mode="json")
    manifest = Manifest(**fields, inputs=architecture.inputs, training=training)
    if directory := config.sensors.tactile_backgrounds:
        read_backgrounds(directory, TACTILE_IMAGE_SIZE)
    return manifest
