"""The trackers, checked against the simulator's true masks."""

from dataclasses import replace

import numpy as np
import pytest

from policy_runtime.errors import PegboardError
from policy_runtime.perception.segmentation.model_files import DEFAULT_SAM_MODEL
from policy_runtime.perception.tracking.depth_colour.tracker import DepthColourTracker
from policy_runtime.perception.tracking.factory import create_tracker
from sim_trainer.assemblies.catalog import PARTS
from tests.support.metrics import compute_iou
from tests.support.tracking_cases import TRACKING_CASES, evaluate_tracker, render_sequence


def start_tracker(sample, tracker=None):
    tracker = tracker or DepthColourTracker()
    tracker.start(sample.frame, sample.base_from_ee, *sample.truth)
    return tracker


@pytest.mark.parametrize(
    ("seed", "case", "part"), list(zip(range(99), TRACKING_CASES, PARTS, strict=False))
)
def test_masks_stay_accurate_in_every_tracking_case(seed, case, part):
    samples = render_sequence(TRACKING_CASES[case], part, seed)
    _, ious = evaluate_tracker(DepthColourTracker(), samples)
    assert np.mean(ious) > 0.9
    assert ious[-1] > 0.8


def test_parts_are_lost_while_the_camera_is_covered_and_then_detected_again():
    samples = list(render_sequence(TRACKING_CASES["covered camera"], "cuboid", 1, 17))
    tracker = start_tracker(samples[0])
    for index, sample in enumerate(samples):
        for result in tracker.update(sample.frame, sample.base_from_ee):
            assert result.is_lost == (3 <= index < 15)
            assert (result.confidence > 0.2) == result.mask.any() == (not result.is_lost)


def test_masks_that_cannot_be_tracked_are_rejected_with_the_cause():
    sample = next(render_sequence(TRACKING_CASES["plain"], "cylinder", 0))
    object_mask, socket_mask = sample.truth
    for masks, expected_message in (
        ((object_mask, object_mask), "same mask"),
        ((object_mask, socket_mask[1:]), "camera's size"),
        ((object_mask, ~object_mask), "Drag a box"),
    ):
        with pytest.raises(PegboardError, match=expected_message):
            start_tracker(replace(sample, truth=masks))


@pytest.mark.long
def test_the_sam2_tracker_tracks_both_parts_and_evicts_old_frames():
    first_sample, *later_samples = render_sequence(TRACKING_CASES["plain"], "cylinder", 0, 3)
    tracker = create_tracker("sam2", DEFAULT_SAM_MODEL)
    tracker.retained_frame_count = 1
    start_tracker(first_sample, tracker)
    for sample in later_samples:
        results = tracker.update(sample.frame, sample.base_from_ee)
    assert min(map(compute_iou, (result.mask for result in results), sample.truth)) > 0.8
    assert not tracker.session.processed_frames
    for outputs in tracker.session.output_dict_per_obj.values():
        assert list(outputs["non_cond_frame_outputs"]) == [2]
