"""The default tracker's rate, IoU and memory growth on one core, against SAM 2.1 tiny video."""

from dataclasses import dataclass
from itertools import cycle, islice

import cv2
import numpy as np
import psutil
from threadpoolctl import threadpool_limits

from benchmarks.report import Report, build_comparison_report
from benchmarks.session import BenchmarkSession
from benchmarks.tracker_comparison import (
    create_sam2_tracker,
    measure_tracker,
    render_comparison_sequences,
)
from policy_runtime.perception.tracking.depth_colour.tracker import DepthColourTracker
from sim_trainer.assemblies.catalog import PARTS
from tests.support.tracking_cases import TRACKING_CASES, evaluate_tracker, render_sequence


@dataclass(frozen=True)
class Size:
    case_names: tuple[str, ...]
    sequences_per_case: int
    frames_per_sequence: int
    memory_test_frame_count: int


FULL_SIZE = Size(tuple(TRACKING_CASES), 3, frames_per_sequence=60, memory_test_frame_count=10_000)
TINY_SIZE = Size(("plain",), 1, frames_per_sequence=2, memory_test_frame_count=2)


def run_benchmark(session: BenchmarkSession) -> Report:
    """Compare both trackers on a sample of frames; `all_cases` has the default tracker alone.

    The baseline takes seconds per frame even on all cores, so the sample is every fifth frame.
    """
    size = session.select_size(FULL_SIZE, TINY_SIZE)
    cv2.setNumThreads(1)
    part_names, durations_ms, iou_by_case = cycle(PARTS), [], {}
    with threadpool_limits(1):
        for case_index, name in enumerate(size.case_names):
            case_ious, first_seed = [], 900 + 10 * case_index
            for seed in range(first_seed, first_seed + size.sequences_per_case):
                frames = render_sequence(
                    TRACKING_CASES[name], next(part_names), seed, size.frames_per_sequence
                )
                frame_durations_ms, frame_ious = evaluate_tracker(DepthColourTracker(), frames)
                durations_ms += frame_durations_ms
                case_ious += frame_ious
            iou_by_case[name] = float(np.mean(case_ious))
        memory_growth_mb = _measure_memory_growth_mb(size)
        sample = render_comparison_sequences(session, part_names, frame_stride=5)
        rate_hz, iou = measure_tracker(DepthColourTracker(), sample)
    baseline_rate_hz, baseline_iou = measure_tracker(create_sam2_tracker(session), sample)
    return build_comparison_report(
        rate_hz,
        baseline_rate_hz,
        "Hz",
        baseline_source="SAM 2.1 tiny video, on the same frames",
        higher_is_better=True,
        iou=iou,
        baseline_iou=baseline_iou,
        all_cases={
            "rate_hz": 1e3 / np.mean(durations_ms),
            "frame_95_ms": np.percentile(durations_ms, 95),
            "iou": np.mean(list(iou_by_case.values())),
            "iou_by_case": iou_by_case,
        },
        memory_growth_mb=memory_growth_mb,
    )


def _measure_memory_growth_mb(size: Size) -> float:
    """Play one sequence backward and forward repeatedly, and return the change in resident size."""
    frames = list(render_sequence(TRACKING_CASES["slip"], "flower", 1, size.frames_per_sequence))
    tracker = DepthColourTracker()
    evaluate_tracker(tracker, frames)
    initial_bytes = psutil.Process().memory_info().rss
    for labelled_frame in islice(cycle(frames[::-1] + frames), size.memory_test_frame_count):
        tracker.update(labelled_frame.frame, labelled_frame.base_from_ee)
    return (psutil.Process().memory_info().rss - initial_bytes) / 1e6
