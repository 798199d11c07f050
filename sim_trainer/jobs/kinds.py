"""The kinds of job: for each, its settings, inputs, runner and output. This imports no torch."""

from dataclasses import dataclass
from typing import Literal

from sim_trainer.learning.config import (
    EvalConfig,
    FinetuneConfig,
    PartSelectionConfig,
    StudentRunConfig,
    StudyConfig,
    TeacherRunConfig,
    TrainConfig,
)

JobKindName = Literal["train", "teacher", "student", "finetune", "eval", "study"]


@dataclass(frozen=True)
class JobKind:
    """What the server and the job process need to know about one kind of job."""

    config_class: type[PartSelectionConfig]
    runner: str
    """The `module:function` that takes the `JobSpec` and returns the `JobResult`."""
    output: Literal["policy", "students", "teacher", "scores"]
    """What the run directory holds at the end. The server installs a policy, or each student."""
    needs_policy: bool = False
    """Whether `config.policy` names a bundle, which is copied into the job with its teacher."""
    needs_teacher: bool = False
    """Whether `config.teacher_of` names a teacher, which is copied into the job."""

    @property
    def trains(self) -> bool:
        """Whether the job can use any physics engine. Evaluation always uses MuJoCo."""
        return self.output != "scores"


_TRAINING_RUNNER = "sim_trainer.jobs.local:run_training_job"
_EVALUATION_RUNNER = "sim_trainer.jobs.local:run_evaluation_job"
_STUDY_RUNNER = "sim_trainer.jobs.local:run_study_job"
JOB_KINDS: dict[JobKindName, JobKind] = {
    "finetune": JobKind(FinetuneConfig, _TRAINING_RUNNER, "policy", needs_policy=True),
    "train": JobKind(TrainConfig, _TRAINING_RUNNER, "policy"),
    "teacher": JobKind(TeacherRunConfig, _TRAINING_RUNNER, "teacher"),
    "student": JobKind(StudentRunConfig, _TRAINING_RUNNER, "policy", needs_teacher=True),
    "eval": JobKind(EvalConfig, _EVALUATION_RUNNER, "scores", needs_policy=True),
    "study": JobKind(StudyConfig, _STUDY_RUNNER, "students", needs_teacher=True),
}
