"""Timing of short functions."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tests.support.metrics import time_call


def measure_median_durations_ms(
    *functions: Callable[[], Any], round_count: int, calls_per_round: int = 50
) -> list[float]:
    """Return each function's median duration, after one more round for warm-up.

    The functions alternate within each round, so that changes in machine load affect all equally.
    """
    durations_ms = [
        [[time_call(function)[0] for _ in range(calls_per_round)] for function in functions]
        for _ in range(round_count + 1)
    ]
    return np.median(durations_ms[1:], axis=(0, 2)).tolist()
