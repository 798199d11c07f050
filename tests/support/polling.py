"""Waiting for a condition that another thread or process will satisfy."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")
WAIT_TIMEOUT_S = 120.0
"""Only prevents a failing test from hanging. It is long enough for a heavily loaded machine."""
_POLL_PERIOD_S = 0.05


def wait_until(condition: Callable[[], T | None]) -> T:
    """Poll `condition`, and return its first truthy value."""
    deadline = time.monotonic() + WAIT_TIMEOUT_S
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"The condition was still {value!r} after {WAIT_TIMEOUT_S:g} s.")
        time.sleep(_POLL_PERIOD_S)
    return value
