"""One click repairs a tracked mask, judged against the simulator's true masks."""

import numpy as np

from policy_runtime.perception.segmentation.prompts import Click
from policy_runtime.perception.segmentation.segmenter import load_segmenter
from server.workers.mask_editing import apply_click
from sim_trainer.cell.simulator import CellSimulator, find_innermost_pixel


def test_one_click_repairs_a_missing_or_leaked_region_and_changes_nothing_else():
    cell, segmenter = CellSimulator("ellipse-small", 3), load_segmenter()
    segmenter.set_image(cell.get_camera_frame().rgb)
    object_mask, socket_mask = cell.get_true_masks()
    rows, columns = np.nonzero(socket_mask)
    left_half, with_table = socket_mask.copy(), socket_mask.copy()
    left_half[:, int(np.median(columns)) :] = False
    with_table[rows.min() + 10 : rows.max() - 10, columns.max() - 10 : columns.max() + 30] = True

    for tracked, include in (
        (left_half, True),
        (with_table, False),
        (socket_mask | object_mask, False),
    ):
        errors = tracked ^ socket_mask
        edited = apply_click(segmenter, tracked, [Click(*find_innermost_pixel(errors), include)])
        assert (edited ^ socket_mask).sum() < 0.15 * errors.sum()
        assert (edited[tracked == include] == include).all()
