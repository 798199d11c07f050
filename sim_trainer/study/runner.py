"""Runs or resumes a study."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from policy_runtime.errors import PegboardError
from policy_runtime.perception.tactile import TACTILE_IMAGE_SIZE
from policy_runtime.policy.library import (
    DEFAULT_POLICY,
    MANIFEST_FILENAME,
    find_bundle,
    read_manifest,
)
from policy_runtime.policy.manifest import Score
from policy_runtime.policy.onnx_model import load_onnx_model
from policy_runtime.utils.atomic_files import write_atomic
from sim_trainer.assemblies.prism import Part
from sim_trainer.evaluation.student import StudentActionSource, get_standard_sensors
from sim_trainer.jobs.schema import REPORT_FILE, STUDENTS_DIRECTORY
from sim_trainer.learning.config import StudyConfig
from sim_trainer.learning.engine_settings import fill_engine_settings
from sim_trainer.learning.feasibility import check_feasibility
from sim_trainer.learning.pipeline import run_training
from sim_trainer.learning.progress_log import ProgressLog, read_progress_log
from sim_trainer.learning.run_directory import SETTINGS_FILE, claim_directory, has_matching_settings
from sim_trainer.learning.run_inputs import RunInputs
from sim_trainer.learning.student import SNAPSHOTS_DIRECTORY
from sim_trainer.learning.teacher import Teacher
from sim_trainer.sensors.backgrounds import read_backgrounds
from sim_trainer.study.plan import EvaluationSpec, StudentSpec, list_evaluations, list_students
from sim_trainer.study.report import write_report
from sim_trainer.study.results import Measurement, StudyResults
from sim_trainer.study.score_cache import CachedEvaluator

RESULTS_FILE = "results.json"
_SHARED_SETTINGS_FILE = "study.json"
"""The training settings that a directory's students share. Other settings may change on resume."""


def run_study(
    config: StudyConfig, output_directory: Path, inputs: RunInputs, scored_parts: Sequence[Part]
) -> StudyResults:
    """Train and evaluate whatever `output_directory` lacks, then write the results and report."""
    config = fill_engine_settings(config, inputs.engine.name)
    runner = _StudyRunner(config, output_directory, inputs, scored_parts)
    shared_settings = StudentSpec("visuotactile", 0).build_run_config(config)
    with claim_directory(output_directory, _SHARED_SETTINGS_FILE, shared_settings):
        for student in list_students(config):
            runner.train_student(student)
            for evaluation in list_evaluations(config, student.variant):
                runner.evaluate_student(student, evaluation)
        runner.evaluate_references()
        results = runner.results
        write_atomic(output_directory / RESULTS_FILE, results.model_dump_json(indent=1).encode())
        write_report(results, output_directory / REPORT_FILE)
    return results


class _StudyRunner:
    """Accumulates `results`. In the progress log, a training round or an evaluation is one step."""

    def __init__(
        self, config: StudyConfig, directory: Path, inputs: RunInputs, scored_parts: Sequence[Part]
    ) -> None:
        if not inputs.teacher:
            raise PegboardError("A study needs a teacher. Train one first.")
        self._config, self._inputs = config, inputs
        self._students_directory = directory / STUDENTS_DIRECTORY
        self._teacher = Teacher.load(inputs.teacher)
        self._teacher_digest = hashlib.sha256(inputs.teacher.read_bytes()).hexdigest()
        backgrounds = np.empty(0)
        if config.real_backgrounds:
            backgrounds = read_backgrounds(config.real_backgrounds, TACTILE_IMAGE_SIZE)
        check_feasibility(config, None)
        self._backgrounds_digest = hashlib.sha256(backgrounds.tobytes()).hexdigest()
        self._evaluator = CachedEvaluator(directory / "trials", scored_parts)
        self._progress_log, self._completed_steps = ProgressLog(directory), 0
        self._total_steps = sum(
            config.student.rounds + len(list_evaluations(config, student.variant))
            for student in list_students(config)
        )
        self.results = StudyResults(config=config, backgrounds=len(backgrounds))

    def train_student(self, student: StudentSpec) -> None:
        directory = self._students_directory / student.name
        run_config = student.build_run_config(self._config)
        is_trained = (directory / MANIFEST_FILENAME).exists() and read_manifest(directory).scores
        if not (is_trained and has_matching_settings(directory / SETTINGS_FILE, run_config)):
            print(f"Training {student.name}", flush=True)
            run_training(run_config, directory, self._inputs, self._log_progress)
        self._completed_steps += run_config.student.rounds
        records = read_progress_log(directory)
        durations_s = [record["took"] for record in records if record["stage"] == "student"]
        self.results.minutes[student.name] = float(np.median(durations_s)) * len(durations_s) / 60

    def evaluate_student(self, student: StudentSpec, evaluation: EvaluationSpec) -> None:
        directory = self._students_directory / student.name
        if evaluation.kind == "snapshot":
            directory = directory / SNAPSHOTS_DIRECTORY / f"{evaluation.level:.0f}"
        episode_count = evaluation.count_episodes(self._config, student)
        self._evaluate_bundle(directory, student.variant, student.seed, evaluation, episode_count)
        self._completed_steps += 1
        self._log_progress()

    def evaluate_references(self) -> None:
        """Evaluate the teacher and the shipped policy, where the report shows them."""
        config, final = self._config, EvaluationSpec("final")
        if config.only in ("all", "figure-5"):
            factory, key = self._teacher.create_action_source, {"teacher": self._teacher_digest}
            scores = self._evaluator.evaluate(factory, key, config.episodes, config.seed)
            self._add_measurement("teacher", config.seed, final, scores)
        if config.only in ("all", "table-1"):
            directory = find_bundle(DEFAULT_POLICY)
            self._evaluate_bundle(directory, "shipped", config.seed, final, config.episodes)

    def _evaluate_bundle(
        self,
        directory: Path,
        variant: str,
        seed: int,
        evaluation: EvaluationSpec,
        episode_count: int,
    ) -> None:
        model = load_onnx_model(directory.resolve())
        overrides = evaluation.get_sensor_overrides(self._config)
        sensors = get_standard_sensors(model.manifest).model_copy(update=overrides)
        key = {
            "policy": model.digest,
            "sensors": sensors.model_dump(mode="json", exclude={"tactile_backgrounds"}),
            # The frames' contents identify the evaluation, and their directory does not.
            "backgrounds": self._backgrounds_digest if sensors.tactile_backgrounds else None,
        }
        factory = StudentActionSource(model, sensors)
        scores = self._evaluator.evaluate(factory, key, episode_count, seed)
        self._add_measurement(variant, seed, evaluation, scores)

    def _add_measurement(
        self, variant: str, seed: int, evaluation: EvaluationSpec, scores: dict[str, Score]
    ) -> None:
        kind, level = evaluation.kind, evaluation.level
        measurement = Measurement(variant=variant, seed=seed, kind=kind, level=level, parts=scores)
        self.results.measurements.append(measurement)
        label, score = f"{kind} {level:g}" if level else kind, measurement.score
        print(f"{variant}-{seed}, {label}: {score.successes} of {score.episodes}", flush=True)

    def _log_progress(self, rounds_in_progress: int = 0) -> None:
        completed_steps = self._completed_steps + rounds_in_progress
        self._progress_log.append_record("study", completed_steps, self._total_steps)
