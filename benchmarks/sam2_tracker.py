"""The `sam2` tracker's rate and IoU, against the default tracker. The full size needs a GPU."""

from itertools import cycle

from benchmarks.report import Report, build_comparison_report
from benchmarks.session import BenchmarkSession
from benchmarks.tracker_comparison import (
    create_sam2_tracker,
    measure_tracker,
    render_comparison_sequences,
)
from policy_runtime.perception.tracking.depth_colour.tracker import DepthColourTracker
from policy_runtime.utils.compute_device import detect_compute_device
from sim_trainer.assemblies.catalog import PARTS


def run_benchmark(session: BenchmarkSession) -> Report:
    sequences = render_comparison_sequences(session, cycle(PARTS))
    measurements = []
    for tracker in (create_sam2_tracker(session), DepthColourTracker()):
        measure_tracker(tracker, sequences[:1])  # Warm-up.
        measurements.append(measure_tracker(tracker, sequences))
    (rate_hz, iou), (baseline_rate_hz, baseline_iou) = measurements
    return build_comparison_report(
        rate_hz,
        baseline_rate_hz,
        "Hz",
        baseline_source="the depth-colour tracker on the CPU, on the same frames",
        higher_is_better=True,
        iou=iou,
        baseline_iou=baseline_iou,
        device=detect_compute_device().description,
    )
