"""Rejection of masks that mark the wrong parts."""

import numpy as np
import pytest

from policy_runtime.errors import PegboardError
from tests.support.control_loop_harness import ControlLoopHarness


def split_mask(mask, axis):
    """Return the two halves of a mask."""
    indices = np.indices(mask.shape)[axis]
    is_first_half = indices < np.median(indices[mask])
    return mask & is_first_half, mask & ~is_first_half


@pytest.mark.parametrize(("part", "seed"), [("cylinder", 0), ("flower", 9), ("cuboid", 5)])
def test_masks_are_rejected_unless_the_object_is_at_the_hand_and_the_socket_is_not(part, seed):
    harness = ControlLoopHarness(part, seed)
    frame = harness.cell.get_camera_frame()
    object_mask, socket_mask = harness.cell.get_true_masks()
    upper_half, _ = split_mask(object_mask, axis=0)
    for masks, expected_message in (
        ((socket_mask, object_mask), "swapped"),
        ((object_mask, object_mask), "same mask"),
        ((object_mask, upper_half), "socket's mask is on the hand"),
        ((upper_half, object_mask), "socket's mask is on the hand"),
        (split_mask(object_mask, axis=1), "socket's mask is on the hand"),
        (split_mask(socket_mask, axis=1), "mm from the fingertips"),
    ):
        with pytest.raises(PegboardError, match=expected_message):
            harness.loop.sensor_state.start_tracking(frame, harness.base_from_ee, *masks)
        assert "masks" in harness.loop.compute_blockers()
    harness.start_tracking()
    assert not harness.loop.compute_blockers()
