"""The files of a job directory.

The file names and the models' field names are a stored format without a version number. Jobs
outlive the server, and a Ray node may run another release, so none of them may change.
"""

from pathlib import Path

from pydantic import BaseModel, JsonValue

from policy_runtime.policy.manifest import Score
from sim_trainer.assemblies.custom.description import CustomPart
from sim_trainer.jobs.kinds import JOB_KINDS, JobKindName
from sim_trainer.learning.config import PartSelectionConfig
from sim_trainer.physics.registry import EngineOption

JOB_SPEC_FILE = "order.json"
JOB_RESULT_FILE = "result.json"
JOB_LOG_FILE = "log.txt"
INITIAL_POLICY_DIRECTORY = "start"
"""Holds a copy of the bundle that the job fine-tunes or evaluates, under the bundle's name."""
CELL_DIRECTORY = "cell"
"""Holds the cell's tactile reference frames."""
GPU_MARKER_FILE = "on-gpu"
"""An empty file that exists if the job uses this computer's GPU."""
RUN_DIRECTORY = "run"
"""Holds the job's outputs, including the three below. The last two are a study's."""
CLIP_FILE = "clip.webp"
REPORT_FILE = "report.html"
STUDENTS_DIRECTORY = "students"


class JobSpec(BaseModel):
    """The contents of `JOB_SPEC_FILE`."""

    kind: JobKindName
    config: dict[str, JsonValue]
    own_parts: list[CustomPart] = []
    """The custom parts that `config` names."""
    engine: EngineOption | None = None
    """None selects MuJoCo, unless `isaac` is set."""
    isaac: Path | None = None
    """The Python interpreter that has Isaac Gym, to train on that engine."""
    cluster: str | None = None
    """The address of the Ray cluster to run on. None runs the job on this computer."""

    @property
    def settings(self) -> PartSelectionConfig:
        """`config`, validated as the config class of `kind`."""
        return JOB_KINDS[self.kind].config_class.model_validate(self.config)


class JobResult(BaseModel):
    """The contents of `JOB_RESULT_FILE`."""

    scores: dict[str, Score] = {}
    """By part name, or for a study by student variant."""
    digest: str | None = None
    """The digest of the evaluated policy's weights."""
    error: str | None = None
    version: str | None = None
    """The Pegboard version that ran the job."""
