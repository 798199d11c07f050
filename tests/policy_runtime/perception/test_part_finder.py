"""Masks found from geometry alone, checked against the simulator's true masks."""

import pytest

from policy_runtime.errors import PegboardError
from policy_runtime.perception.segmentation.part_finder import find_part_masks
from policy_runtime.perception.tracking.depth_colour.tracker import DepthColourTracker
from sim_trainer.cell.simulator import CellSimulator
from tests.support.metrics import compute_iou


@pytest.mark.parametrize(("part", "seed"), [("flower", 0), ("trapezoid", 1), ("heavy-box", 2)])
def test_both_parts_are_tracked_without_a_click(part, seed):
    cell, tracker = CellSimulator(part, seed), DepthColourTracker()
    frame, pose = cell.get_camera_frame(), cell.get_arm_state().base_from_ee
    tracker.start(frame, pose, *find_part_masks(frame, pose, (0.5, 0.0)))
    results = tracker.update(frame, pose)
    for result, true_mask in zip(results, cell.get_true_masks(), strict=True):
        assert compute_iou(result.mask, true_mask) > 0.95


def test_a_covered_camera_raises_an_error_that_asks_for_clicks():
    cell = CellSimulator()
    cell.cover_camera(True)
    with pytest.raises(PegboardError, match="Click the object"):
        find_part_masks(cell.get_camera_frame(), cell.get_arm_state().base_from_ee, (0.5, 0.0))
