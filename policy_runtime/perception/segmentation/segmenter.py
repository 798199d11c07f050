"""Masks from prompts, with Segment Anything. Torch is imported only when a model is loaded."""

import math
from dataclasses import dataclass
from typing import Any, Protocol

import cv2
import numpy as np

from policy_runtime.errors import PegboardError
from policy_runtime.perception.segmentation.model_files import DEFAULT_SAM_MODEL, resolve_model_path
from policy_runtime.perception.segmentation.prompts import Click, SegmentationPrompt

_FALLBACK_DISC_RADIUS_PX = 4


@dataclass(frozen=True)
class MaskCandidate:
    """One interpretation of a prompt."""

    mask: np.ndarray
    """(height, width) bool, at the image's size."""
    score: float
    """Ranking score, from 0 to 1."""


class SegmentationNetwork(Protocol):
    """A promptable model, split into a slow image encoder and a fast mask decoder."""

    def get_resized_size(self, width: int, height: int) -> tuple[int, int]:
        """Return the (width, height) of an image in the network's input, excluding padding."""

    def encode_image(self, rgb: np.ndarray) -> Any:
        """Return the embedding of a (height, width, 3) uint8 image."""

    def decode_masks(
        self, embedding: Any, points: np.ndarray, labels: np.ndarray, box: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return mask logits (n, h, w) that span the image, and scores (n,).

        `points` and `box` are in pixels of the resized image.
        """


class Segmenter:
    """Segments one image at a time. All prompts on that image share one embedding."""

    def __init__(self, network: SegmentationNetwork) -> None:
        self._network = network
        self._rgb: np.ndarray | None = None
        self._embedding: Any = None

    def set_image(self, rgb: np.ndarray) -> None:
        """Replace the image with `rgb`, (height, width, 3) uint8."""
        self._rgb = rgb.copy()
        self._embedding = None

    def encode_image(self) -> None:
        """Compute the embedding if it is missing. Call this early to speed up the first prompt."""
        if self._embedding is None:
            self._embedding = self._network.encode_image(self._require_image())

    def predict_masks(self, prompt: SegmentationPrompt) -> list[MaskCandidate]:
        """Return candidate masks, best first. Each satisfies every click of `prompt`."""
        height, width = self._require_image().shape[:2]
        prompt.validate(width, height)
        self.encode_image()
        is_single_click = prompt.box is None and len(prompt.points) == 1
        best, *alternatives = self._decode_prompt(prompt, prefer_whole_object=is_single_click)
        if is_single_click and best.mask.any():
            # The model draws a more accurate outline when it is also given the bounding box.
            x, y, box_width, box_height = cv2.boundingRect(best.mask.view(np.uint8))
            box_prompt = SegmentationPrompt(prompt.points, (x, y, x + box_width, y + box_height))
            best = MaskCandidate(self._decode_prompt(box_prompt)[0].mask, best.score)
        best = MaskCandidate(self._enforce_clicks(best.mask, prompt), best.score)
        return [best, *(c for c in alternatives if not prompt.find_violated_clicks(c.mask))]

    def _decode_prompt(
        self, prompt: SegmentationPrompt, prefer_whole_object: bool = False
    ) -> list[MaskCandidate]:
        """Return the network's masks, ordered by fewest violated clicks and then by score."""
        height, width = self._require_image().shape[:2]
        scale = np.divide(self._network.get_resized_size(width, height), (width, height))
        points = np.array([(click.x, click.y) for click in prompt.points]).reshape(-1, 2)
        box = None if prompt.box is None else np.sort(np.reshape(prompt.box, (2, 2)), axis=0)
        logits, scores = self._network.decode_masks(
            self._embedding,
            ((points + 0.5) * scale - 0.5).astype(np.float32),
            np.array([click.include for click in prompt.points], np.int64),
            None if box is None else (box * scale).astype(np.float32),
        )
        scores = np.clip(scores, 0, 1)
        if prefer_whole_object:
            scores = _compute_whole_object_scores(logits, scores)
        candidates = [
            MaskCandidate(cv2.resize(mask_logits, (width, height)) > 0, float(score))
            for mask_logits, score in zip(logits, scores, strict=True)
        ]
        return sorted(
            candidates, key=lambda c: (len(prompt.find_violated_clicks(c.mask)), -c.score)
        )

    def _enforce_clicks(self, mask: np.ndarray, prompt: SegmentationPrompt) -> np.ndarray:
        """Add or remove the region under each violated click. The model treats clicks as hints."""
        mask = mask.copy()
        for click in prompt.points:
            if mask[click.pixel] == click.include:
                continue
            opposite_clicks = (
                Click(other.x, other.y, False)
                for other in prompt.points
                if other.include != click.include
            )
            region_prompt = SegmentationPrompt((Click(click.x, click.y), *opposite_clicks))
            region = self._decode_prompt(region_prompt)[0].mask
            if region_prompt.find_violated_clicks(region):
                region = _make_disc_mask(region_prompt, mask.shape)
            mask[region] = click.include
        return mask

    def _require_image(self) -> np.ndarray:
        if self._rgb is None:
            raise PegboardError("There is no image to segment. Freeze a camera frame first.")
        return self._rgb


def _compute_whole_object_scores(logits: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Rescore the masks of a single click, in favour of large masks with sharp edges.

    The model's own `scores` often prefer one face of a part, or a label printed on it. A mask
    that runs along the image's border is the background, however large and sharp.
    """
    inner_area, area, outer_area = (
        (logits > threshold).sum(axis=(1, 2)) + 1 for threshold in (1, 0, -1)
    )
    border = np.hstack([logits[:, 0], logits[:, -1], logits[:, :, 0], logits[:, :, -1]])
    clear_border_fraction = (border <= 0).mean(axis=1)
    stability = inner_area / outer_area
    return stability * (area / area.max()) ** 0.2 * clear_border_fraction**2 * scores**0.1


def _make_disc_mask(prompt: SegmentationPrompt, shape: tuple[int, ...]) -> np.ndarray:
    """Return a small disc around the first click of `prompt` that excludes its other clicks."""
    centre, *other_pixels = (click.pixel for click in prompt.points)
    half_distances = (math.dist(centre, pixel) / 2 for pixel in other_pixels)
    radius = min([_FALLBACK_DISC_RADIUS_PX, *half_distances])
    rows, columns = np.ogrid[: shape[0], : shape[1]]
    return (rows - centre[0]) ** 2 + (columns - centre[1]) ** 2 <= radius**2


def load_segmenter(model: str = DEFAULT_SAM_MODEL) -> Segmenter:
    """Load SAM 2.1 by hub name or directory, or the original SAM from an official checkpoint."""
    path = resolve_model_path(model)
    from policy_runtime.perception.segmentation.sam_networks import Sam2Network, SamNetwork

    return Segmenter(Sam2Network(path) if path.is_dir() else SamNetwork(path))
