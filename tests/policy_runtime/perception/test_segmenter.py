"""Segment Anything on simulated frames, checked against the simulator's true masks."""

import os
import pickle

import cv2
import pytest
import torch
from segment_anything import sam_model_registry

from policy_runtime.errors import PegboardError
from policy_runtime.perception.segmentation.prompts import Click, SegmentationPrompt
from policy_runtime.perception.segmentation.segmenter import load_segmenter
from sim_trainer.cell.simulator import CellSimulator
from tests.support.metrics import compute_iou


@pytest.fixture(scope="module")
def scene():
    cell, segmenter = CellSimulator("hexagon-small", 4), load_segmenter()
    segmenter.set_image(cell.get_camera_frame().rgb)
    return cell, segmenter


def test_one_click_or_a_box_selects_the_whole_part(scene):
    cell, segmenter = scene
    for pixel, true_mask in zip(cell.get_true_pixels(), cell.get_true_masks(), strict=True):
        x, y, width, height = cv2.boundingRect(true_mask.view("u1"))
        for prompt in (
            SegmentationPrompt((Click(*pixel),)),
            SegmentationPrompt(box=(x, y, x + width, y + height)),
        ):
            assert compute_iou(segmenter.predict_masks(prompt)[0].mask, true_mask) > 0.85


def test_every_candidate_satisfies_every_click(scene):
    cell, segmenter = scene
    (x, y), (other_x, other_y) = cell.get_true_pixels()
    prompt = SegmentationPrompt(
        (Click(x, y), Click(other_x, other_y), Click(x, y + 8, include=False))
    )
    for candidate in segmenter.predict_masks(prompt):
        assert candidate.mask[[y, other_y, y + 8], [x, other_x, x]].tolist() == [True, True, False]


@pytest.mark.parametrize("size", [(301, 169), (1500, 1500)])
def test_masks_are_aligned_at_any_image_size(scene, size):
    cell, _ = scene
    segmenter = load_segmenter()
    segmenter.set_image(cv2.resize(cell.get_camera_frame().rgb, size))
    x, y = cell.get_true_pixels()[1]
    mask = segmenter.predict_masks(
        SegmentationPrompt((Click(x * size[0] / 672, y * size[1] / 376),))
    )[0].mask
    assert compute_iou(mask, cv2.resize(cell.get_true_masks()[1].astype("f4"), size) > 0.5) > 0.85


def test_a_checkpoint_with_pickled_code_is_rejected_without_running_it(tmp_path):
    class CodePayload:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "executed"),)

    (tmp_path / "sam.pth").write_bytes(pickle.dumps(CodePayload(), protocol=2))
    with pytest.raises(PegboardError, match="official checkpoint"):
        load_segmenter(str(tmp_path / "sam.pth"))
    assert not (tmp_path / "executed").exists()


@pytest.mark.long
def test_the_official_checkpoint_layout_loads_and_segments(tmp_path, scene):
    cell, _ = scene
    torch.save(sam_model_registry["vit_b"]().state_dict(), tmp_path / "sam_vit_b.pth")
    segmenter = load_segmenter(str(tmp_path / "sam_vit_b.pth"))
    segmenter.set_image(cell.get_camera_frame().rgb)
    mask = segmenter.predict_masks(SegmentationPrompt((Click(300, 200),)))[0].mask
    assert mask.shape == (376, 672) and mask[200, 300]
