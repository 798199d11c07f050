"""Runs the job in the current directory on this computer."""

from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import cast

from policy_runtime.policy.library import TEACHER_FILENAME, list_bundles
from policy_runtime.policy.onnx_model import load_onnx_model
from policy_runtime.utils.compute_device import get_default_device
from sim_trainer.assemblies.catalog import select_parts
from sim_trainer.assemblies.prism import Part
from sim_trainer.evaluation.clips import record_clip
from sim_trainer.evaluation.runner import evaluate_parts
from sim_trainer.evaluation.student import StudentActionSource, derive_seed
from sim_trainer.evaluation.summary import compute_part_scores
from sim_trainer.jobs.kinds import JOB_KINDS
from sim_trainer.jobs.schema import (
    CLIP_FILE,
    GPU_MARKER_FILE,
    INITIAL_POLICY_DIRECTORY,
    RUN_DIRECTORY,
    JobResult,
    JobSpec,
)
from sim_trainer.learning.config import EvalConfig, RunConfig, StudyConfig
from sim_trainer.learning.progress_log import ProgressLog
from sim_trainer.learning.run_inputs import RunInputs
from sim_trainer.physics.registry import select_engine


def run_job(spec: JobSpec) -> JobResult:
    return resolve_name(JOB_KINDS[spec.kind].runner)(spec)


def run_evaluation_job(spec: JobSpec) -> JobResult:
    config, output_directory = cast(EvalConfig, spec.settings), Path(RUN_DIRECTORY)
    parts = _select_job_parts(spec, config.parts)
    output_directory.mkdir(exist_ok=True)
    bundle_directory = _find_initial_policy()
    assert bundle_directory
    model = load_onnx_model(bundle_directory)
    seed = derive_seed(model.digest) if config.seed is None else config.seed
    factory = StudentActionSource(model)
    record_clip(factory, parts[0], seed, output_directory / CLIP_FILE)
    report_progress = partial(ProgressLog(output_directory).append_record, "scores")
    results = evaluate_parts(factory, parts, config.episodes, seed, report_progress)
    return JobResult(scores=compute_part_scores(results), digest=model.digest)


def run_training_job(spec: JobSpec) -> JobResult:
    inputs = _prepare_run_inputs(spec)
    # Imported here, because an evaluation job needs neither torch nor the learners.
    from sim_trainer.learning.pipeline import run_training

    config = cast(RunConfig, spec.settings)
    return JobResult(scores=run_training(config, Path(RUN_DIRECTORY), inputs))


def run_study_job(spec: JobSpec) -> JobResult:
    inputs = _prepare_run_inputs(spec)
    from sim_trainer.study.runner import run_study

    config = cast(StudyConfig, spec.settings)
    scored_parts = _select_job_parts(spec, config.scored_parts)
    results = run_study(config, Path(RUN_DIRECTORY), inputs, scored_parts)
    return JobResult(scores=results.sum_final_scores())


def _prepare_run_inputs(spec: JobSpec) -> RunInputs:
    """Also writes `GPU_MARKER_FILE` if the run will use the GPU."""
    parts = _select_job_parts(spec, spec.settings.parts)
    engine = select_engine(spec.engine, spec.isaac)
    if spec.isaac or get_default_device().type == "cuda":
        Path(GPU_MARKER_FILE).touch()
    return RunInputs(parts, _find_initial_policy(), Path(TEACHER_FILENAME), engine)


def _select_job_parts(spec: JobSpec, names: str) -> list[Part]:
    custom_parts = [part.to_part() for part in spec.own_parts]
    return select_parts(names, custom_parts, spec.settings.clearance_mm)


def _find_initial_policy() -> Path | None:
    return next(iter(list_bundles(Path(INITIAL_POLICY_DIRECTORY)).values()), None)
