"""Time to render one 224×224 tactile image on one thread.

The contact shading is computed at `SHADING_SIZE` pixels and upsampled. TACTO renders at full
resolution and is not run here, so there is no ratio.
"""

import cv2
import numpy as np

from benchmarks.report import Report, build_reference_report
from benchmarks.session import BenchmarkSession
from benchmarks.timing import measure_median_durations_ms
from policy_runtime.devices import FINGER_NAMES
from sim_trainer.assemblies.catalog import PARTS
from sim_trainer.cell.simulator import SHADING_SIZE, CellSimulator
from sim_trainer.sensors.backgrounds import sample_backgrounds
from sim_trainer.sensors.tactile import compose_images, render_contact_shading

TACTO_MS = 45.0
IMAGE_SIZE = 224


def run_benchmark(session: BenchmarkSession) -> Report:
    """Report the mean over the built-in parts."""
    cv2.setNumThreads(1)
    rng = np.random.default_rng(0)
    backgrounds = sample_backgrounds(len(FINGER_NAMES), IMAGE_SIZE, rng)

    def measure_image_ms(part_name: str) -> float:
        physics = CellSimulator(part_name).world.physics
        (all_fingers_ms,) = measure_median_durations_ms(
            lambda: compose_images(backgrounds, render_contact_shading(physics, SHADING_SIZE), rng),
            round_count=session.select_size(full=10, tiny=1),
            calls_per_round=session.select_size(full=50, tiny=1),
        )
        return all_fingers_ms / len(FINGER_NAMES)

    durations_ms = list(map(measure_image_ms, session.select_size(list(PARTS), ["cylinder"])))
    return build_reference_report(
        float(np.mean(durations_ms)),
        TACTO_MS,
        "ms",
        baseline_source="TACTO at full resolution; quoted",
        shading_size_px=SHADING_SIZE,
        slowest_part_ms=max(durations_ms),
    )
