"""The worker that runs the Segment Anything model."""

import os

import numpy as np
import torch

from policy_runtime.ipc.worker import WorkerService
from policy_runtime.perception.segmentation.prompts import Click, SegmentationPrompt
from policy_runtime.perception.segmentation.segmenter import load_segmenter
from server.messages.masks import Candidate, Mask
from server.streaming.mask_codec import decode_mask, encode_mask
from server.workers.mask_editing import apply_click


class SegmentationWorker(WorkerService):
    """Segments one image at a time. `model` is a hub name, a directory or a checkpoint file."""

    def __init__(self, model: str) -> None:
        # With more threads than free cores, they contend, and each prediction takes longer.
        torch.set_num_threads(max(1, (os.cpu_count() or 1) // 2))
        self._segmenter = load_segmenter(model)

    def encode_image(self, rgb: np.ndarray) -> None:
        """Compute the embedding of `rgb`, (height, width, 3) uint8, for the calls that follow."""
        self._segmenter.set_image(rgb)
        self._segmenter.encode_image()

    def predict_masks(self, prompt: SegmentationPrompt) -> list[Candidate]:
        """Return the candidate masks, best first."""
        return [
            Candidate(mask=encode_mask(candidate.mask), score=candidate.score)
            for candidate in self._segmenter.predict_masks(prompt)
        ]

    def edit_mask(self, mask: Mask, clicks: tuple[Click, ...]) -> Mask:
        """Apply the last of `clicks` to `mask`, which already includes the earlier ones."""
        return encode_mask(apply_click(self._segmenter, decode_mask(mask), clicks))
