"""The rate at which training collects student data, with rendering, on the default engine."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import cast

import numpy as np
import torch

from benchmarks.report import Report, build_reference_report
from benchmarks.session import BenchmarkSession
from policy_runtime.policy.bundle import load_bundle
from policy_runtime.policy.library import DEFAULT_POLICY, find_bundle, find_teacher
from policy_runtime.utils.compute_device import get_default_device
from sim_trainer.learning.config import StudentConfig, TrainConfig
from sim_trainer.learning.engine_settings import fill_engine_settings
from sim_trainer.learning.run_inputs import RunInputs
from sim_trainer.learning.sources.simulation import RolloutCollector
from sim_trainer.learning.teacher import Teacher
from sim_trainer.physics.registry import select_engine
from tests.support.metrics import time_call

PAPER_STEPS_PER_SECOND = 41.0


@dataclass(frozen=True)
class Size:
    scene_count: int | None
    """Per collector. None selects the engine's default."""
    warm_up_step_count: int
    step_count: int


FULL_SIZE = Size(scene_count=None, warm_up_step_count=24, step_count=72)
TINY_SIZE = Size(scene_count=1, warm_up_step_count=1, step_count=1)


def run_benchmark(session: BenchmarkSession) -> Report:
    """Collect with the shipped student: one collector on a GPU, or one on each of two cores."""
    size = session.select_size(FULL_SIZE, TINY_SIZE)
    torch.set_num_threads(1)
    engine = select_engine("mujoco-warp" if get_default_device().type == "cuda" else "mujoco")
    bundle = load_bundle()
    config = TrainConfig(student=StudentConfig(scenes=size.scene_count))
    config = fill_engine_settings(config, engine.name)
    teacher = Teacher.load(find_teacher(find_bundle(DEFAULT_POLICY)))
    if engine.has_device_sensors:
        bundle.network.to(get_default_device())
    collectors = [
        RolloutCollector(config, teacher, bundle, rng, 1, RunInputs(engine=engine))
        for rng in np.random.default_rng(0).spawn(1 if engine.has_device_sensors else 2)
    ]
    for collector in collectors:
        collector.collect_rollout(size.warm_up_step_count, 0.0)
    with ThreadPoolExecutor(len(collectors)) as pool:
        duration_ms, _ = time_call(
            lambda: list(pool.map(lambda c: c.collect_rollout(size.step_count, 0.0), collectors))
        )
    total_step_count = size.step_count * cast(int, config.student.scenes) * len(collectors)
    return build_reference_report(
        1e3 * total_step_count / duration_ms,
        PAPER_STEPS_PER_SECOND,
        "steps/s",
        baseline_source="the paper's rate, which includes learning, on a GPU; quoted",
        engine=engine.name,
    )
