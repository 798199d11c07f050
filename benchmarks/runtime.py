"""Simulated standard trials through the real control loop, from one click on each part.

One JSON line for each failed or misjudged trial precedes the report.
"""

import json
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, dataclass
from functools import cache

import cv2
import torch

from benchmarks.insertion import PAPER_SUCCESS_PERCENT, PAPER_SUCCESS_SOURCE
from benchmarks.report import Report, build_reference_report
from benchmarks.session import BenchmarkSession
from policy_runtime.errors import PegboardError
from policy_runtime.perception.segmentation.prompts import Click, SegmentationPrompt
from policy_runtime.perception.segmentation.segmenter import Segmenter, load_segmenter
from policy_runtime.perception.tracking.depth_colour.tracker import DepthColourTracker
from policy_runtime.policy.onnx_model import OnnxPolicyModel, load_onnx_model
from sim_trainer.assemblies.catalog import PAPER_PART_NAMES
from sim_trainer.cell.simulator import CellSimulator
from sim_trainer.evaluation.runtime_trials import run_runtime_trial
from sim_trainer.evaluation.statistics import compute_wilson_interval
from sim_trainer.evaluation.student import derive_seed
from sim_trainer.physics.interface import PHYSICS_THREAD_COUNT

TRIALS_PER_PART = 20


@dataclass(frozen=True)
class ClickedTrial:
    part: str
    seed: int
    is_seated: bool
    """By the simulator's ground truth."""
    is_judged_seated: bool
    """By the control loop's verdict."""
    reason: str


def run_benchmark(session: BenchmarkSession) -> Report:
    part_names = [name for name in PAPER_PART_NAMES for _ in range(TRIALS_PER_PART)]
    first_seed = derive_seed(load_onnx_model().digest)
    if session.is_tiny:
        trials = [run_clicked_trial(part_names[0], first_seed)]
    else:
        seeds = range(first_seed, first_seed + len(part_names))
        context = multiprocessing.get_context("spawn")
        with ProcessPoolExecutor(PHYSICS_THREAD_COUNT, context) as pool:
            trials = list(pool.map(run_clicked_trial, part_names, seeds))
    for trial in trials:
        if not (trial.is_seated and trial.is_judged_seated):
            print(json.dumps(asdict(trial)))
    seated_parts = [trial.part for trial in trials if trial.is_seated]
    return build_reference_report(
        100 * len(seated_parts) / len(trials),
        PAPER_SUCCESS_PERCENT,
        "%",
        baseline_source=PAPER_SUCCESS_SOURCE,
        simulated=True,
        trial_count=len(trials),
        interval=compute_wilson_interval(len(seated_parts), len(trials)),
        correct_verdict_count=sum(trial.is_seated == trial.is_judged_seated for trial in trials),
        seated={trial.part: seated_parts.count(trial.part) for trial in trials},
    )


def run_clicked_trial(part_name: str, seed: int) -> ClickedTrial:
    """Run one trial on a stepped clock. No mask is corrected, so a refused start is a failure."""
    (model, segmenter), cell = _load_models(), CellSimulator(part_name, seed)
    segmenter.set_image(cell.get_camera_frame().rgb)
    try:
        clicks = [Click(*pixel) for pixel in cell.get_true_pixels() if pixel]
        if len(clicks) < 2:
            raise PegboardError("The object or the socket is out of view.")
        object_mask, socket_mask = (
            segmenter.predict_masks(SegmentationPrompt((click,)))[0].mask for click in clicks
        )
        result = run_runtime_trial(cell, model, DepthColourTracker(), (object_mask, socket_mask))
        is_judged_seated, reason = result.outcome == "success", result.reason
    except PegboardError as error:
        is_judged_seated, reason = False, str(error)
    return ClickedTrial(part_name, seed, cell.is_seated(), is_judged_seated, reason)


@cache
def _load_models() -> tuple[OnnxPolicyModel, Segmenter]:
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    return load_onnx_model(), load_segmenter()
