"""The original SAM, checked against segment-anything's predictor with the same random weights."""

from functools import partial

import cv2
import numpy as np
import pytest
import torch
from segment_anything import SamPredictor, sam_model_registry
from segment_anything.build_sam import _build_sam

from policy_runtime.perception.segmentation.prompts import SegmentationPrompt
from policy_runtime.perception.segmentation.segmenter import load_segmenter
from tests.support.metrics import compute_iou


@pytest.mark.parametrize(("width", "height"), [(672, 376), (301, 500)])
def test_masks_match_the_reference_predictor_on_non_square_images(
    tmp_path, monkeypatch, width, height
):
    # ViT-B without its transformer blocks, which are slow and do not affect the geometry.
    build_model = partial(_build_sam, 768, 0, 12, [])
    monkeypatch.setitem(sam_model_registry, "vit_b", build_model)
    torch.manual_seed(0)
    model = build_model()
    torch.save(model.state_dict(), tmp_path / "sam.pth")
    colours = np.random.default_rng(0).integers(0, 256, (6, 8, 3), np.uint8)
    rgb = cv2.resize(colours, (width, height), interpolation=cv2.INTER_NEAREST)
    box = (40, 60, 250, 300)

    predictor = SamPredictor(model)
    predictor.set_image(rgb)
    expected_masks, _, _ = predictor.predict(box=np.array(box))
    segmenter = load_segmenter(str(tmp_path / "sam.pth"))
    segmenter.set_image(rgb)
    candidates = segmenter.predict_masks(SegmentationPrompt(box=box))

    assert 0.1 < expected_masks.mean() < 0.9
    for expected_mask in expected_masks:
        assert max(compute_iou(candidate.mask, expected_mask) for candidate in candidates) > 0.97
