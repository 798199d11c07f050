"""`pegboard study`: run the paper's experiments in simulation."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from policy_runtime.errors import PegboardError
from policy_runtime.policy.library import TEACHER_FILENAME, find_bundle
from server.commands.mesh_options import UNPREFIXED
from sim_trainer.jobs.priority import lower_priority
from sim_trainer.learning.config import StudyConfig


@dataclass
class Study:
    out: Path
    """A new directory, or that of a study to resume or extend."""
    config: Annotated[StudyConfig, UNPREFIXED] = field(default_factory=StudyConfig)

    def run(self) -> None:
        lower_priority()
        config, teacher_path = self.config, Path(self.config.teacher_of, TEACHER_FILENAME)
        if not teacher_path.is_file():
            teacher_path = find_bundle(config.teacher_of) / TEACHER_FILENAME
        if not teacher_path.is_file():
            raise PegboardError(f"{config.teacher_of} has no {TEACHER_FILENAME}. Choose another.")
        from sim_trainer.assemblies.catalog import select_parts

        parts, scored_parts = (
            select_parts(names, clearance_mm=config.clearance_mm)
            for names in (config.parts, config.scored_parts)
        )
        from sim_trainer.jobs.schema import REPORT_FILE, STUDENTS_DIRECTORY
        from sim_trainer.learning.run_inputs import RunInputs
        from sim_trainer.study.runner import run_study

        # Store the name without the path, because bundles embed the config and are shared.
        config = config.model_copy(update={"teacher_of": teacher_path.resolve().parent.name})
        run_study(config, self.out, RunInputs(parts, teacher=teacher_path), scored_parts)
        report_path, students_directory = self.out / REPORT_FILE, self.out / STUDENTS_DIRECTORY
        print(f"Open {report_path}. Each directory in {students_directory} is a policy.")
