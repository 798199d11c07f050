"""The socket's mask must not jump to a similar object. The frames are synthetic top views."""

import numpy as np
import pytest

from policy_runtime.devices import CameraFrame, Intrinsics
from policy_runtime.perception.tracking.depth_colour.tracker import DepthColourTracker

CAMERA_HEIGHT_M, PIXELS_PER_METRE = 0.5, 600
GREY, SHADOWED_GREY = (95, 95, 100), (20, 20, 28)


def make_square_mask(x_m, y_m=0.0, side_m=0.06):
    rows, columns = np.indices((240, 640))
    x, y = (columns - 120) / PIXELS_PER_METRE, (rows - 150) / PIXELS_PER_METRE
    return np.maximum(np.abs(x - x_m), np.abs(y - y_m)) < side_m / 2


OBJECT_MASK = make_square_mask(0, -0.15, 0.05)


def render_frame(*plates):
    """Each plate is its x position in metres and its colour."""
    rng = np.random.default_rng(0)
    rgb, depth = np.full((240, 640, 3), 200.0), np.full((240, 640), CAMERA_HEIGHT_M)
    rgb[OBJECT_MASK], depth[OBJECT_MASK] = (220, 60, 30), CAMERA_HEIGHT_M - 0.1
    for x_m, colour in plates:
        mask = make_square_mask(x_m)
        rgb[mask], depth[mask] = colour, CAMERA_HEIGHT_M - 0.015
    base_from_camera = np.diag([1.0, -1, -1, 1])
    base_from_camera[2, 3] = CAMERA_HEIGHT_M
    return CameraFrame(
        0.0,
        rng.normal(rgb, 2).clip(0, 255).astype(np.uint8),
        rng.normal(depth, 0.001).astype(np.float32),
        Intrinsics(640, 240, 300, 300, 319.5, 119.5),
        base_from_camera,
    )


def track_socket(first_plates, later_plates):
    """Start with the socket at x = 0. Return its results in the later frame, then in the first."""
    tracker, first_frame = DepthColourTracker(), render_frame((0, GREY), *first_plates)
    tracker.start(first_frame, np.eye(4), OBJECT_MASK, make_square_mask(0))
    frames = render_frame(*later_plates), first_frame
    return [tracker.update(frame, np.eye(4))[1] for frame in frames]


@pytest.mark.parametrize("distance_m", [0.1, 0.6])
@pytest.mark.parametrize("socket_plates", [[(0, SHADOWED_GREY)], []], ids=["shadowed", "removed"])
def test_a_similar_object_is_not_mistaken_for_the_socket(distance_m, socket_plates):
    distractor = distance_m, GREY
    socket, restored_socket = track_socket([distractor], [distractor, *socket_plates])
    assert not socket.mask[make_square_mask(distance_m)].any()
    assert restored_socket.mask[make_square_mask(0)].mean() > 0.9


def test_a_socket_is_tracked_nearby_and_lost_far_away():
    nearby_socket, _ = track_socket([], [(0.1, GREY)])
    assert nearby_socket.mask[make_square_mask(0.1)].mean() > 0.9
    distant_socket, _ = track_socket([], [(0.3, GREY)])
    assert distant_socket.is_lost
