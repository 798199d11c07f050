"""Simulated insertions that are difficult to track, with ground-truth masks for every frame.

In all of them the fingers occlude part of the peg, and the peg occludes and then enters the socket.
The arm is controlled from the simulator's ground truth, so that no case depends on a policy.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from policy_runtime.devices import CameraFrame
from policy_runtime.perception.tracking.interface import Tracker
from sim_trainer.cell.simulator import CellSimulator
from sim_trainer.sensors.camera import AppearanceConfig
from tests.support.metrics import compute_iou, time_call

_FRAME_PERIOD_S = 0.1
_DEFAULT_APPEARANCE = AppearanceConfig()
_PART_COLOUR = _DEFAULT_APPEARANCE.part
_SOCKET_COLOUR = _DEFAULT_APPEARANCE.socket
_TABLE_COLOUR = _DEFAULT_APPEARANCE.table


@dataclass(frozen=True)
class TrackingCase:
    """The appearance of a scene, and the disturbances that occur in it."""

    appearance: AppearanceConfig = _DEFAULT_APPEARANCE
    events: dict[int, Callable[[CellSimulator], None]] = field(default_factory=dict)
    """By frame index, a disturbance that is applied just before that frame is rendered."""


@dataclass(frozen=True)
class LabelledFrame:
    """A tracker's input for one frame, and its expected output."""

    frame: CameraFrame
    base_from_ee: np.ndarray
    truth: tuple[np.ndarray, np.ndarray]
    """The ground-truth masks of the object and of the socket."""


def _cover_camera_and_move_socket(cell: CellSimulator) -> None:
    cell.cover_camera(True)
    cell.move_socket(-0.02, 0.11)


def _start_next_trial(cell: CellSimulator) -> None:
    """Sample a new grasp, start pose and socket position, keeping the camera and the parts."""
    world = cell.world
    world.start_episodes(world.all_indices, world.sample_grasps(world.all_indices))


TRACKING_CASES = {
    "plain": TrackingCase(),
    "slip": TrackingCase(
        events={
            8: lambda cell: cell.perturb_object(0.25),
            18: lambda cell: cell.perturb_object(0.15),
        }
    ),
    "moved socket": TrackingCase(
        events={
            4: lambda cell: cell.move_socket(0.01, -0.1),
            12: lambda cell: cell.move_socket(-0.01, 0.03),
        }
    ),
    "covered camera": TrackingCase(
        events={3: _cover_camera_and_move_socket, 15: lambda cell: cell.cover_camera(False)}
    ),
    "next trial": TrackingCase(events={15: _start_next_trial}),
    "clutter like the peg": TrackingCase(AppearanceConfig(clutter=8, clutter_colour=_PART_COLOUR)),
    "clutter like the socket": TrackingCase(
        AppearanceConfig(clutter=8, clutter_colour=_SOCKET_COLOUR)
    ),
    "parts of one colour": TrackingCase(AppearanceConfig(part=_SOCKET_COLOUR)),
    "peg like the table": TrackingCase(AppearanceConfig(part=_TABLE_COLOUR)),
    "socket like the table": TrackingCase(AppearanceConfig(socket=_TABLE_COLOUR)),
    "all of one colour": TrackingCase(AppearanceConfig(part=_TABLE_COLOUR, socket=_TABLE_COLOUR)),
}


def render_sequence(
    case: TrackingCase, part: str, seed: int, frame_count: int = 60
) -> Iterator[LabelledFrame]:
    """Simulate an insertion of the named part, and yield its frames at 10 Hz."""
    cell = CellSimulator(part, seed, case.appearance)
    for frame_index in range(frame_count):
        if frame_index in case.events:
            case.events[frame_index](cell)
        yield LabelledFrame(
            cell.get_camera_frame(), cell.get_arm_state().base_from_ee.copy(), cell.get_true_masks()
        )
        cell.send_twist(_compute_insertion_twist(cell))
        cell.advance(_FRAME_PERIOD_S)


def evaluate_tracker(
    tracker: Tracker, sequence: Iterable[LabelledFrame]
) -> tuple[list[float], list[float]]:
    """Start `tracker` from the first frame's true masks, and track through the rest.

    Returns:
        For each later frame: the update's duration in milliseconds, and both masks' mean IoU.
    """
    durations_ms, ious = [], []
    for frame_index, sample in enumerate(sequence):
        if frame_index == 0:
            tracker.start(sample.frame, sample.base_from_ee, *sample.truth)
            continue
        duration_ms, results = time_call(partial(tracker.update, sample.frame, sample.base_from_ee))
        masks = [result.mask for result in results]
        durations_ms.append(duration_ms)
        ious.append(float(np.mean(list(map(compute_iou, masks, sample.truth)))))
    return durations_ms, ious


def _compute_insertion_twist(cell: CellSimulator) -> np.ndarray:
    """Proportional control that aligns the peg above the socket and then lowers it."""
    error = cell.get_true_error()
    is_aligned = np.hypot(*error[:2]) < 0.001 and np.abs(error[3:]).max() < 0.03
    target_height = -0.9 * cell.socket_depth if is_aligned or error[2] < -0.002 else 0.012
    angular_velocity = np.clip(-2.5 * error[3:], -0.4, 0.4)
    # Rotating about the hand also translates the peg's tip, which is 50 mm below it.
    tip_velocity = np.cross(angular_velocity, (0, 0, -0.05))
    linear_velocity = 3 * (np.array([0, 0, target_height]) - error[:3]) - tip_velocity
    return np.concatenate([np.clip(linear_velocity, -0.05, 0.05), angular_velocity])
