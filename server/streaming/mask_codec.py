"""Run-length encoding of masks."""

import numpy as np

from server.messages.masks import Mask


def encode_mask(pixels: np.ndarray) -> Mask:
    """Encode a boolean (height, width) array. The first run is outside, and may be empty."""
    flat_pixels = pixels.ravel()
    edge_indices = np.flatnonzero(flat_pixels[1:] != flat_pixels[:-1]) + 1
    start_indices = [0, 0] if flat_pixels[0] else [0]
    runs = np.diff(np.concatenate([start_indices, edge_indices, [flat_pixels.size]]))
    height, width = pixels.shape
    area = int(runs[1::2].sum())
    return Mask.model_construct(width=width, height=height, area=area, runs=runs.tolist())


def decode_mask(mask: Mask) -> np.ndarray:
    """Return the boolean (height, width) array that `mask` encodes."""
    is_inside = np.arange(len(mask.runs)) % 2 == 1
    return np.repeat(is_inside, mask.runs).reshape(mask.height, mask.width)
