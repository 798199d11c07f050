"""Accuracy of the policy's verdict against ground truth, on successes and on induced failures."""

from collections import Counter

import numpy as np
import torch

from benchmarks.report import Report, build_reference_report
from benchmarks.session import BenchmarkSession
from policy_runtime.policy.bundle import Bundle, load_bundle
from policy_runtime.policy.runner import Policy
from policy_runtime.policy.termination import TerminationDetector
from policy_runtime.telemetry.motion_result import TRIAL_TIME_LIMIT_S
from sim_trainer.assemblies.catalog import select_parts
from sim_trainer.assemblies.prism import Part
from sim_trainer.constants import MM
from sim_trainer.evaluation.student import derive_seed
from sim_trainer.physics.backends.mujoco.backend import MujocoBackend
from sim_trainer.physics.interface import AUDIT_TIMESTEP_S, PHYSICS_THREAD_COUNT
from sim_trainer.physics.scene import SceneSpec
from sim_trainer.sensors.observation_renderer import ObservationRenderer
from sim_trainer.task import RATE_HZ, Task, TaskConfig
from sim_trainer.world import World, sample_socket_depth

TARGET_PERCENT = 99.0
FULL_TRIALS_PER_PART = {"standard": 19, "rim rest": 6, "half-depth jam": 7, "drop": 6}
TINY_TRIALS_PER_PART = {"standard": 1, "drop": 1}


def run_benchmark(session: BenchmarkSession) -> Report:
    """Report the lower of the accuracy on true successes and that on true failures."""
    torch.set_num_threads(1)
    bundle, parts = load_bundle(), select_parts(session.select_size("paper", "cylinder"))
    rng = np.random.default_rng(derive_seed(bundle.digest))
    correct_counts, total_counts = Counter[str](), Counter[str]()
    for scenario, count in session.select_size(FULL_TRIALS_PER_PART, TINY_TRIALS_PER_PART).items():
        verdicts, truths = run_scenario(bundle, parts * count, scenario, rng)
        for is_judged_seated, is_seated in zip(verdicts, truths, strict=True):
            group = "successes" if is_seated else "failures"
            correct_counts[group] += int(is_judged_seated == is_seated)
            total_counts[group] += 1
    return build_reference_report(
        min(100 * correct_counts[group] / total for group, total in total_counts.items()),
        TARGET_PERCENT,
        "%",
        baseline_source="target",
        simulated=True,
        **{group: f"{correct_counts[group]} of {total}" for group, total in total_counts.items()},
    )


def run_scenario(
    bundle: Bundle, parts: list[Part], scenario: str, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Run one trial per part, until its verdict or the time limit.

    Returns:
        Whether each part was judged seated, and whether it was seated; both (part_count,) bool.
    """
    if scenario == "rim rest":
        parts = [part.with_clearance(-0.5 * MM) for part in parts]
    blocked_fraction = 0.5 if scenario == "half-depth jam" else 0
    scenes = [
        SceneSpec(part, sample_socket_depth(rng), blocked_fraction=blocked_fraction)
        for part in parts
    ]
    world = World(MujocoBackend(scenes, AUDIT_TIMESTEP_S, PHYSICS_THREAD_COUNT), rng)
    task, physics = Task(world, TaskConfig(), bundle.manifest.action_scale), world.physics
    renderer = ObservationRenderer(world, bundle.manifest.architecture.points)
    policy, detector = Policy(bundle, len(parts)), TerminationDetector(world.socket_depth)
    verdicts = np.zeros(len(parts), bool)
    for _ in range(round(TRIAL_TIME_LIMIT_S * RATE_HZ)):
        output = policy.step(renderer.observe())
        ee_heights, active_indices = physics.base_from_ee[:, 2, 3], physics.active_indices
        is_seated, is_dropped = detector.update(output.depth, renderer.touch.in_contact, ee_heights)
        verdicts[active_indices] = is_seated[active_indices]
        physics.active_indices = active_indices[~(is_seated | is_dropped)[active_indices]]
        if not len(physics.active_indices):
            break
        task.step(output.action)
        if scenario == "drop":
            physics.open_hands(np.flatnonzero(task.has_reached_rim))
    return verdicts, world.is_seated()
