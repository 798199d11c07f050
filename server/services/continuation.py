"""Decides whether a trial continues the previous one instead of starting from a new pose."""

import math
from collections.abc import Sequence

MIN_NEW_START_DISTANCE_M = 0.02
"""Less than the lift of a retraction from the rim, and more than the arm's stopping distance."""


class ContinuationTracker:
    """A trial is a continuation if it starts with the grasp and near the end pose of another.

    Positions are those of the EE, in metres, in the base frame.
    """

    def __init__(self) -> None:
        self._is_disturbed = False
        self._trial_id: int | None = None
        self._end_position: Sequence[float] = ()

    @property
    def is_disturbed(self) -> bool:
        """Whether the cell was disturbed since the last trial that was not a continuation began."""
        return self._is_disturbed

    def get_continued_trial_id(self, position: Sequence[float] | None) -> int | None:
        """Return the id of the trial that a start at `position` would continue."""
        if self._trial_id is None or position is None:
            return None
        is_near = math.dist(position, self._end_position) < MIN_NEW_START_DISTANCE_M
        return self._trial_id if is_near else None

    def record_start(self, is_disturbed: bool) -> None:
        self._trial_id, self._is_disturbed = None, is_disturbed

    def record_disturbance(self) -> None:
        self._is_disturbed = True

    def record_end(self, trial_id: int, end_position: Sequence[float] | None) -> None:
        if end_position is not None:
            self._trial_id, self._end_position = trial_id, end_position

    def reset(self) -> None:
        """Call after a new grasp, a new scene or a move to a start pose."""
        self._trial_id = None
