"""The shipped policy's simulated success rate, with corrupted ground-truth masks.

The report is for standard trials. One JSON line per part and per harder condition precedes it.
"""

import json
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.report import Report, build_reference_report
from benchmarks.session import BenchmarkSession
from policy_runtime.policy.onnx_model import load_onnx_model
from sim_trainer.assemblies.catalog import select_parts
from sim_trainer.assemblies.generation import generate_part
from sim_trainer.assemblies.prism import Part
from sim_trainer.constants import MM
from sim_trainer.evaluation.episode import EpisodeResult, EpisodeSpec
from sim_trainer.evaluation.runner import evaluate_parts, run_episodes
from sim_trainer.evaluation.student import StudentActionSource, derive_seed
from sim_trainer.evaluation.summary import group_by_part, summarise_episodes
from sim_trainer.randomization import NO_PERTURBATIONS, STANDARD_SENSORS
from sim_trainer.task import RATE_HZ, TaskConfig

PAPER_SUCCESS_PERCENT = 83.6
PAPER_SUCCESS_SOURCE = "the paper's rate on a real robot; not comparable with a simulated rate"
PERTURBATIONS: dict[str, dict[str, float]] = {
    "socket moved 20 mm": {"socket_move_share": 1, "socket_move_mm": 20},
    "object knocked 10°": {"knock_share": 1, "knock_degrees": 10},
    "force reading drifts 10 N": {"force_drift": 10},
}


@dataclass(frozen=True)
class Size:
    max_part_count: int | None
    standard_episodes_per_part: int
    tight_episodes_per_part: int
    perturbed_episodes_per_part: int
    generated_part_count: int
    harder_task_config: TaskConfig
    """The basis of every condition but the standard one."""


FULL_SIZE = Size(None, 100, 20, 10, 100, TaskConfig())
TINY_SIZE = Size(1, 1, 1, 1, 1, TaskConfig(time_limit_s=0.1))


def run_benchmark(session: BenchmarkSession) -> Report:
    size = session.select_size(FULL_SIZE, TINY_SIZE)
    model, paper_parts = load_onnx_model(), select_parts("paper")[: size.max_part_count]
    seed, student = derive_seed(model.digest), StudentActionSource(model)
    base_config = size.harder_task_config

    def build_specs(parts: list[Part], episode_count: int, config: TaskConfig) -> list[EpisodeSpec]:
        return [EpisodeSpec(part, i, seed, config) for part in parts for i in range(episode_count)]

    standard_results = evaluate_parts(student, paper_parts, size.standard_episodes_per_part, seed)
    for name, results in [*group_by_part(standard_results).items(), ("standard", standard_results)]:
        _print_summary(name, results)

    trained_parts = select_parts("trained")[: size.max_part_count]
    tight_parts = [part.with_clearance(0.125 * MM) for part in trained_parts]
    specs = build_specs(tight_parts, size.tight_episodes_per_part, base_config)
    _print_summary("0.125 mm", run_episodes(student, specs))

    rng = np.random.default_rng(seed)
    for name, asymmetric_fraction in (("new mirrored outlines", 0), ("new asymmetric outlines", 1)):
        specs = [
            EpisodeSpec(generate_part(rng, asymmetric_fraction), index, seed, base_config)
            for index in range(size.generated_part_count)
        ]
        _print_summary(name, run_episodes(student, specs))

    conditions = {}
    for name, settings in PERTURBATIONS.items():
        perturbations = NO_PERTURBATIONS.model_copy(update=settings)
        config = replace(base_config, perturbations=perturbations, min_perturbation_fraction=1)
        conditions[name] = student, config
    wide_sensors = STANDARD_SENSORS.model_copy(update={"camera_swing_degrees": 30})
    conditions["camera covered 1 s"] = replace(student, covered_step_count=RATE_HZ), base_config
    conditions["camera within ±30°"] = replace(student, sensors=wide_sensors), base_config
    for name, (action_source, config) in conditions.items():
        specs = build_specs(paper_parts, size.perturbed_episodes_per_part, config)
        _print_summary(name, run_episodes(action_source, specs))

    return build_reference_report(
        100 * float(np.mean([episode.success for episode in standard_results])),
        PAPER_SUCCESS_PERCENT,
        "%",
        baseline_source=PAPER_SUCCESS_SOURCE,
        simulated=True,
    )


def _print_summary(condition: str, results: list[EpisodeResult]) -> None:
    summary = {"condition": condition} | summarise_episodes(results)
    print(json.dumps(summary, ensure_ascii=False), flush=True)
