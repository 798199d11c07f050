"""Measures of duration and of mask quality."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np


def time_call(function: Callable[[], Any]) -> tuple[float, Any]:
    """Call `function`, and return its duration in milliseconds and its result."""
    start_time = time.perf_counter()
    result = function()
    return (time.perf_counter() - start_time) * 1e3, result


def compute_iou(mask: np.ndarray, true_mask: np.ndarray) -> float:
    """Return the intersection over union; 1 if both are empty, as for a fully occluded part."""
    union = np.count_nonzero(mask | true_mask)
    return np.count_nonzero(mask & true_mask) / union if union else 1.0
