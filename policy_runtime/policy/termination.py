"""Detection of a seated or dropped part, from signals that a real cell can observe."""

import numpy as np

MIN_GRASP_CONTACT_COUNT = 2
"""The part is grasped while at least this many fingers are in contact."""
_SEATED_DEPTH_FRACTION = 0.86
"""Between the success criterion, 80% of the socket's depth, and the socket's floor."""
_FINGER_COMPLIANCE_M = 0.005
"""The estimated depth may exceed the hand's descent by this much, because the fingers deflect."""
_CONFIRMATION_STEPS = 3
"""A condition must hold for this many consecutive policy steps."""


class TerminationDetector:
    """Decides when the trials of a batch of scenes end. `socket_depth` is (n,), in metres."""

    def __init__(self, socket_depth: np.ndarray) -> None:
        self._required_depth = _SEATED_DEPTH_FRACTION * socket_depth
        self._seated_steps, self._ungrasped_steps = np.zeros((2, len(socket_depth)), int)
        self._hand_height_at_rim = np.full(len(socket_depth), np.inf)
        """The hand's height with the tip at the rim, from the last step with the tip above it.

        For a trial that starts in the hole, it is from the first estimate of the depth.
        """

    def update(
        self, depth: np.ndarray, in_contact: np.ndarray, hand_height: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Advance one policy step, and return whether each part is seated and whether dropped.

        Args:
            depth: (n,) estimated depth of the tip below the rim in metres; -inf if unknown.
            in_contact: (n, 3) whether each finger is in contact.
            hand_height: (n,) z of the EE in the base frame, in metres.
        """
        # A depth of exactly zero is a placeholder for a tip that seems to be beside the hole.
        is_first_depth = np.isinf(self._hand_height_at_rim) & (depth > 0)
        is_reference = np.isfinite(depth) & ((depth < 0) | is_first_depth)
        self._hand_height_at_rim = np.where(
            is_reference, hand_height + depth, self._hand_height_at_rim
        )
        # A mask that includes the fingers can increase the estimated depth while the hand is still.
        depth = np.minimum(depth, self._hand_height_at_rim - hand_height + _FINGER_COMPLIANCE_M)
        is_grasped = in_contact.sum(axis=1) >= MIN_GRASP_CONTACT_COUNT
        is_seated = is_grasped & (depth >= self._required_depth)
        self._seated_steps = np.where(is_seated, self._seated_steps + 1, 0)
        self._ungrasped_steps = np.where(is_grasped, 0, self._ungrasped_steps + 1)
        return (
            self._seated_steps >= _CONFIRMATION_STEPS,
            self._ungrasped_steps >= _CONFIRMATION_STEPS,
        )
