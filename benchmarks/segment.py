"""Time from an image to its first mask, against unmodified SAM 2.1 tiny in transformers."""

from functools import partial
from typing import Any

import numpy as np
import torch
from transformers import Sam2Model, Sam2Processor

from benchmarks.report import Report, build_comparison_report
from benchmarks.session import BenchmarkSession
from policy_runtime.perception.segmentation.model_files import DEFAULT_SAM_MODEL
from policy_runtime.perception.segmentation.prompts import Click, SegmentationPrompt
from policy_runtime.perception.segmentation.segmenter import load_segmenter
from policy_runtime.utils.compute_device import get_default_device
from sim_trainer.assemblies.catalog import PARTS
from sim_trainer.cell.simulator import CellSimulator, find_innermost_pixel
from tests.support.metrics import compute_iou, time_call
from tests.support.real_data import REAL_DATA_DIRECTORY

LabelledImage = tuple[np.ndarray, list[np.ndarray]]
"""An RGB image, and the ground-truth mask of each object in it."""


class PegboardModel:
    def __init__(self) -> None:
        self._segmenter = load_segmenter()

    def encode_image(self, rgb: np.ndarray) -> None:
        self._segmenter.set_image(rgb)
        self._segmenter.encode_image()

    def predict_mask(self, *pixels: tuple[int, int]) -> np.ndarray:
        prompt = SegmentationPrompt(tuple(Click(*pixel) for pixel in pixels))
        return self._segmenter.predict_masks(prompt)[0].mask


class BaselineModel:
    def __init__(self) -> None:
        self._model: Any = Sam2Model.from_pretrained(DEFAULT_SAM_MODEL).eval()
        self._model.to(get_default_device())
        self._processor: Any = Sam2Processor.from_pretrained(DEFAULT_SAM_MODEL)

    @torch.inference_mode()
    def encode_image(self, rgb: np.ndarray) -> None:
        inputs = self._processor(images=rgb, return_tensors="pt")
        self._original_sizes = inputs["original_sizes"]
        self._embedding = self._model.get_image_embeddings(
            inputs["pixel_values"].to(get_default_device())
        )

    @torch.inference_mode()
    def predict_mask(self, *pixels: tuple[int, int]) -> np.ndarray:
        inputs = self._processor(
            input_points=[[[list(pixel) for pixel in pixels]]],
            input_labels=[[[1] * len(pixels)]],
            original_sizes=self._original_sizes,
            return_tensors="pt",
        ).to(get_default_device())
        output = self._model(
            input_points=inputs["input_points"],
            input_labels=inputs["input_labels"],
            image_embeddings=self._embedding,
        )
        masks = self._processor.post_process_masks(output.pred_masks, self._original_sizes)[0][0]
        return masks[output.iou_scores.argmax()].cpu().numpy()


def run_benchmark(session: BenchmarkSession) -> Report:
    """Report the median of image encoding plus one click, and each model's IoU."""
    part_names = session.select_size(list(PARTS), ["cylinder"])
    cells = [CellSimulator(name, 700 + index) for index, name in enumerate(part_names)]
    datasets = {"simulated": [(c.get_camera_frame().rgb, list(c.get_true_masks())) for c in cells]}
    if REAL_DATA_DIRECTORY.is_dir() and not session.is_tiny:
        arrays = np.load(REAL_DATA_DIRECTORY / "rgbd" / "data.npz")
        datasets["real"] = [(arrays["rgb"], list(arrays["masks"] == 1))]
    first_mask_ms, details = _evaluate_model(PegboardModel(), datasets)
    baseline_first_mask_ms, baseline_details = _evaluate_model(BaselineModel(), datasets)
    return build_comparison_report(
        first_mask_ms,
        baseline_first_mask_ms,
        "ms",
        baseline_source="SAM 2.1 tiny in transformers, on the same images and clicks",
        higher_is_better=False,
        our_details=details,
        baseline_details=baseline_details,
    )


def _encode_and_synchronise(model: PegboardModel | BaselineModel, rgb: np.ndarray) -> None:
    model.encode_image(rgb)
    if get_default_device().type == "cuda":
        torch.cuda.synchronize()


def _evaluate_model(
    model: PegboardModel | BaselineModel, datasets: dict[str, list[LabelledImage]]
) -> tuple[float, dict[str, Any]]:
    """Return the median milliseconds to the first mask, and the other figures by name."""
    first_mask_ms, click_ms, details = [], [], {}
    for dataset_name, images in datasets.items():
        ious = []
        for rgb, true_masks in images:
            encoding_ms, _ = time_call(partial(_encode_and_synchronise, model, rgb))
            for true_mask in true_masks:
                x, y = find_innermost_pixel(true_mask)
                one_click_ms, mask = time_call(partial(model.predict_mask, (x, y)))
                two_clicks_ms, _ = time_call(partial(model.predict_mask, (x, y), (x + 2, y + 2)))
                first_mask_ms.append(encoding_ms + one_click_ms)
                click_ms += [one_click_ms, two_clicks_ms]
                ious.append(compute_iou(mask, true_mask))
        details[f"iou_{dataset_name}"] = np.mean(ious)
    details["later_click_95_ms"] = np.percentile(click_ms, 95)
    return float(np.median(first_mask_ms)), details
