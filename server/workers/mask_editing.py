"""Edits a tracked mask with clicks. Such a mask has no prompt that would reproduce it."""

from collections.abc import Sequence

import cv2
import numpy as np

from policy_runtime.perception.segmentation.prompts import Click, SegmentationPrompt
from policy_runtime.perception.segmentation.segmenter import Segmenter

MAX_CONTEXT_CLICKS = 16


def apply_click(segmenter: Segmenter, mask: np.ndarray, clicks: Sequence[Click]) -> np.ndarray:
    """Add or remove the region under the last of `clicks`; `mask` already obeys the others.

    The model segments the part again with the click. Of the difference from `mask`, only the
    connected component under the click is applied, so the rest of `mask` is unchanged.
    """
    click = clicks[-1]
    if mask[click.pixel] == click.include:
        return mask
    context = [c for c in clicks[-MAX_CONTEXT_CLICKS:-1] if mask[c.pixel] == c.include]
    context = [c for c in context if c.pixel != click.pixel]
    anchor = _find_anchor(mask, click)
    if anchor is None and not click.include:
        return np.zeros_like(mask)
    box = None
    if not click.include:
        # Without the extent, the model may keep only the face under the anchor.
        x, y, width, height = cv2.boundingRect(mask.astype(np.uint8))
        box = (x, y, x + width, y + height)
    points = (*([anchor] if anchor else []), *context, click)
    prediction = segmenter.predict_masks(SegmentationPrompt(points, box))[0]
    difference = (prediction.mask == click.include) & (mask != click.include)
    difference[click.pixel] = True
    _, labels = cv2.connectedComponents(difference.astype(np.uint8), connectivity=4)
    return mask ^ (labels == labels[click.pixel])


def _find_anchor(mask: np.ndarray, click: Click) -> Click | None:
    """Return an include click at the mask's pixel farthest from both its boundary and `click`."""
    interior = mask.astype(np.uint8)
    interior[click.pixel] = 0
    distances = cv2.distanceTransform(np.pad(interior, 1), cv2.DIST_L2, 3)[1:-1, 1:-1]
    row, column = np.unravel_index(distances.argmax(), distances.shape)
    return Click(int(column), int(row)) if interior.any() else None
