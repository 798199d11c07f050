"""Running the two mask trackers on the same simulated sequences."""

import json
from collections.abc import Iterator, Sequence

import numpy as np

from benchmarks.session import BenchmarkSession
from policy_runtime.perception.segmentation.model_files import DEFAULT_SAM_MODEL, resolve_model_path
from policy_runtime.perception.tracking.factory import create_tracker
from policy_runtime.perception.tracking.interface import Tracker
from tests.support.tracking_cases import (
    TRACKING_CASES,
    LabelledFrame,
    evaluate_tracker,
    render_sequence,
)

_CASE_NAMES = ("slip", "moved socket", "covered camera", "parts of one colour")
_TINY_INPUT_SIZE = 128


def render_comparison_sequences(
    session: BenchmarkSession, part_names: Iterator[str], frame_stride: int = 1
) -> list[list[LabelledFrame]]:
    """Return every `frame_stride`th frame of four 40-frame sequences; two frames if tiny."""
    frame_count = session.select_size(full=40, tiny=frame_stride + 1)
    sequences = (
        render_sequence(TRACKING_CASES[name], next(part_names), 800, frame_count)
        for name in session.select_size(_CASE_NAMES, _CASE_NAMES[:1])
    )
    return [list(sequence)[::frame_stride] for sequence in sequences]


def measure_tracker(
    tracker: Tracker, sequences: Sequence[Sequence[LabelledFrame]]
) -> tuple[float, float]:
    """Return the rate in Hz and the mean IoU."""
    durations_ms, ious = np.hstack([evaluate_tracker(tracker, frames) for frames in sequences])
    return 1e3 / durations_ms.mean(), ious.mean()


def create_sam2_tracker(session: BenchmarkSession) -> Tracker:
    """Load SAM 2.1 video. A 1024-pixel frame takes seconds on a CPU, so a tiny run shrinks it."""
    if not session.is_tiny:
        return create_tracker("sam2", DEFAULT_SAM_MODEL)
    source_directory, directory = resolve_model_path(DEFAULT_SAM_MODEL), session.create_directory()
    config = json.loads((source_directory / "config.json").read_text())
    feature_sizes = [[_TINY_INPUT_SIZE // stride] * 2 for stride in (4, 8, 16)]
    config["image_size"] = config["prompt_encoder_config"]["image_size"] = _TINY_INPUT_SIZE
    config["vision_config"]["backbone_feature_sizes"] = feature_sizes
    config["memory_attention_rope_feat_sizes"] = feature_sizes[-1]
    (directory / "config.json").write_text(json.dumps(config))
    (directory / "model.safetensors").symlink_to(source_directory / "model.safetensors")
    return create_tracker("sam2", str(directory))
