"""Estimates a job's remaining time from its progress log."""

from typing import cast

from sim_trainer.learning.config import (
    DaggerConfig,
    DistillationConfig,
    EvalConfig,
    PartSelectionConfig,
    RunConfig,
    StudyConfig,
    TeacherRunConfig,
)
from sim_trainer.learning.engine_settings import fill_engine_settings
from sim_trainer.learning.progress_log import ProgressRecord
from sim_trainer.study.plan import list_students

# Nominal durations on two cores. Only their ratios matter once the job's own speed is measured.
_TEACHER_STEP_S = 7.7e-4
_STUDENT_STEP_S = 2.6e-3
_TRAINING_FRAME_S = 2.5e-4
_EPISODE_S = 0.4
_RECENT_RECORD_COUNT = 8


def estimate_remaining_seconds(
    config: PartSelectionConfig, part_count: int, records: list[ProgressRecord]
) -> float | None:
    """Return None if there are no `records` yet.

    Later stages are assumed to differ from their nominal duration by the current stage's factor.
    """
    if not records:
        return None
    last, stage = records[-1], records[-1]["stage"]
    nominal_s = _compute_nominal_durations(fill_engine_settings(config, "mujoco"), part_count)
    recent = [record for record in records if record["stage"] == stage][-_RECENT_RECORD_COUNT - 1 :]
    # The first record's duration is left out, since it may include the stage's set-up.
    if len(recent) > 1:
        elapsed_s = sum(record["took"] for record in recent[1:])
        stage_s = elapsed_s / max(last["done"] - recent[0]["done"], 1) * last["steps"]
    else:
        stage_s = nominal_s[stage]
    stages = list(nominal_s)
    later_s = sum(nominal_s[name] for name in stages[stages.index(stage) + 1 :])
    slowdown = min(max(stage_s / nominal_s[stage], 0.1), 5)
    return stage_s * (1 - last["done"] / last["steps"]) + slowdown * later_s


def _compute_nominal_durations(config: PartSelectionConfig, part_count: int) -> dict[str, float]:
    """Return each stage's duration in seconds, in order, by its name in the progress log."""
    if isinstance(config, EvalConfig):
        return {"scores": config.episodes * part_count * _EPISODE_S}
    if isinstance(config, StudyConfig):
        return {"study": len(list_students(config)) * _compute_student_duration(config.student)}
    assert isinstance(config, RunConfig)
    durations, evaluation_s = {}, config.score_episodes * part_count * _EPISODE_S
    if isinstance(config, TeacherRunConfig):
        teacher = config.teacher
        step_count = teacher.iterations * cast(int, teacher.scenes) * cast(int, teacher.horizon)
        durations["teacher"] = step_count * _TEACHER_STEP_S
    if isinstance(config, DistillationConfig):
        durations["student"] = _compute_student_duration(config.student)
    if isinstance(config, TeacherRunConfig):
        durations["teacher's scores"] = evaluation_s
    if isinstance(config, DistillationConfig):
        durations["scores"] = evaluation_s
    return durations


def _compute_student_duration(config: DaggerConfig) -> float:
    collection_s = cast(int, config.scenes) * config.horizon * _STUDENT_STEP_S
    learning_s = config.updates * cast(int, config.frames) * _TRAINING_FRAME_S
    return config.rounds * (collection_s + learning_s)
