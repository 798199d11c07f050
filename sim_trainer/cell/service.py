"""The worker service that runs the simulated cell in real time."""

import secrets
import time
from dataclasses import replace
from typing import Any

import numpy as np

from policy_runtime.devices import FRAME_PERIOD_S
from policy_runtime.errors import PegboardError
from policy_runtime.ipc.channels import SensorChannels
from policy_runtime.ipc.shared_value import SharedValue
from policy_runtime.ipc.worker import WorkerService
from sim_trainer.assemblies.prism import Part
from sim_trainer.cell.simulator import CellSimulator, get_socket_depth
from sim_trainer.constants import MM, NOMINAL_SOCKET_XY
from sim_trainer.physics.interface import TICK_S
from sim_trainer.world import MAX_START_OFFSET

OBJECT_ROTATION_DEGREES = 10
SOCKET_DISPLACEMENT_M = 20 * MM
CAMERA_COVER_DURATION_S = 1.0
CAMERA_ROTATION_DEGREES = 3
MAX_BACKLOG_S = 4 * TICK_S
"""On an overloaded computer, simulated time slows: working off more would starve the sensors."""
MAX_TICKS_PER_FRAME = 2
"""Keeps the camera at 20 Hz or more in simulated time, however slowly that passes."""


class SimulatorService(WorkerService):
    """Advances a `CellSimulator` on the wall clock, and publishes its readings to `channels`.

    Like a real arm, it keeps its last velocity and never waits for the controller. It does not
    publish for `hardware_devices`. If the arm is one of those, the simulated hand follows its pose.
    """

    def __init__(
        self, channels: SensorChannels, twists: SharedValue[np.ndarray], hardware_devices: set[str]
    ) -> None:
        self._channels, self._twists, self._hardware_devices = channels, twists, hardware_devices
        self._has_hardware_arm = "arm" in hardware_devices
        self._next_tick_time = self._next_frame_time = 0.0
        self._uncover_time = 0.0
        """In simulated time; the two above are on the monotonic clock."""
        self._simulator = CellSimulator()
        self._simulator.advance(TICK_S)
        self._start_scene()

    def reset(
        self, part: Part, seed: int | None, same_socket: bool, spread: float = MAX_START_OFFSET
    ) -> tuple[int, float]:
        """Set up a new scene and publish its readings. Returns the seed and the socket's depth.

        If `seed` is None a random one is chosen; with `same_socket`, one that keeps the depth.
        """
        while seed is None:
            candidate = secrets.randbelow(1_000_000)
            if not same_socket or get_socket_depth(candidate) == self._simulator.socket_depth:
                seed = candidate
        self._simulator.reset(part, seed, spread)
        if self._has_hardware_arm and (arm_state := self._channels.arm.read()):
            self._simulator.advance_to_pose(arm_state.base_from_ee)
        self._start_scene()
        return seed, self._simulator.socket_depth

    def halt(self) -> None:
        """Stop the arm and discard any pending twist. The server calls it if the arm link fails."""
        self._last_received_twist = self._twists.read()
        self._set_twist(np.zeros(6))

    def grip(self, closed: bool) -> None:
        self._simulator.set_grip(closed)

    def show_board(self, shown: bool) -> None:
        self._simulator.camera.show_board(shown)
        self._publish_frames()

    def calibrate(self, base_from_camera: np.ndarray) -> None:
        """Report `base_from_camera` with each frame, until `reset` samples a new camera mount."""
        camera = self._simulator.camera
        camera.set_mount(replace(camera.mount, calibrated=base_from_camera))
        self._publish_frames()

    def disturb(self, kind: str) -> str:
        """Apply a disturbance, and return a sentence that describes it.

        `kind` is `cover` or `bump` for the camera, or `knock` for the object. Any other moves the
        socket.
        """
        simulator, world = self._simulator, self._simulator.world
        if kind == "cover":
            simulator.cover_camera(True)
            self._uncover_time = simulator.time + CAMERA_COVER_DURATION_S
            return f"The camera was covered for {CAMERA_COVER_DURATION_S:g} s."
        if kind == "bump":
            simulator.bump_camera(np.radians(CAMERA_ROTATION_DEGREES))
            self._publish_frames()
            return f"The camera was bumped by {CAMERA_ROTATION_DEGREES}°."
        if world.compute_height_above_rim(world.all_indices)[0] < -MM:
            raise PegboardError("The part is too low: it would pass through the socket. Lift it.")
        if kind == "knock":
            simulator.perturb_object(np.radians(OBJECT_ROTATION_DEGREES))
            return f"The object was knocked by {OBJECT_ROTATION_DEGREES}°."
        # It moves toward a point near its nominal position, so that repeated moves keep it in view.
        goal = NOMINAL_SOCKET_XY + world.sample_horizontal_directions(1)[0] * SOCKET_DISPLACEMENT_M
        direction = goal - world.physics.base_from_socket[0, :2, 3]
        simulator.move_socket(*direction * SOCKET_DISPLACEMENT_M / np.linalg.norm(direction))
        return f"The socket was moved by {SOCKET_DISPLACEMENT_M / MM:g} mm."

    def record_true_outcome(self) -> None:
        """Record whether the part is seated, for `get_ground_truth`. Call it as a trial ends."""
        self._was_seated = self._simulator.is_seated()

    def get_ground_truth(self) -> dict[str, Any]:
        """Return the fields of the API's `Truth` message."""
        self._receive_commands()
        object_pixel, socket_pixel = self._simulator.get_true_pixels()
        return {
            "object_pixel": object_pixel,
            "socket_pixel": socket_pixel,
            "seated": self._was_seated,
            "base_from_ee": self._simulator.get_arm_state().base_from_ee.tolist(),
            "base_from_camera": self._simulator.camera.mount.base_from_camera.tolist(),
            "twist": self._twist.tolist(),
        }

    def tick(self) -> float:
        """Run the physics ticks and the frame that are due. Returns the seconds until the next."""
        now = time.monotonic()
        self._next_tick_time = max(self._next_tick_time, now - MAX_BACKLOG_S)
        tick_count = 0
        # A real arm does not slow down with the computer, so the hand must keep up with it.
        while self._next_tick_time <= now and (
            tick_count < MAX_TICKS_PER_FRAME or self._has_hardware_arm
        ):
            tick_count += 1
            self._receive_commands()
            self._simulator.advance(TICK_S)
            self._next_tick_time += TICK_S
            self._publish_arm_state()
        if self._uncover_time <= self._simulator.time:
            self._simulator.cover_camera(False)
        if self._next_frame_time <= now:
            self._next_frame_time = max(self._next_frame_time + FRAME_PERIOD_S, now)
            self._publish_frames()
        return min(self._next_tick_time, self._next_frame_time) - time.monotonic()

    def _start_scene(self) -> None:
        self._was_seated = False
        self.halt()
        self._publish_arm_state()
        self._publish_frames()
        self._next_tick_time = self._next_frame_time = time.monotonic()

    def _receive_commands(self) -> None:
        if self._has_hardware_arm and (arm_state := self._channels.arm.read()):
            self._simulator.follow_pose(arm_state.base_from_ee)
        # `read` returns the same object until the next write.
        twist = self._twists.read()
        if twist is not None and twist is not self._last_received_twist:
            self._last_received_twist = twist
            self._set_twist(twist)

    def _set_twist(self, twist: np.ndarray) -> None:
        self._twist = twist
        self._simulator.send_twist(twist)

    def _publish_arm_state(self) -> None:
        if not self._has_hardware_arm:
            state = replace(self._simulator.get_arm_state(), simulated_time=self._simulator.time)
            _publish_reading(self._channels.arm, state)
        elif "hand" not in self._hardware_devices:
            self._channels.simulated_force.write(self._simulator.get_arm_state().force)

    def _publish_frames(self) -> None:
        if "tactile" not in self._hardware_devices:
            _publish_reading(self._channels.tactile, self._simulator.get_tactile_frame())
        # The camera comes last, because its frame wakes the control loop.
        if "camera" not in self._hardware_devices:
            _publish_reading(self._channels.camera, self._simulator.get_camera_frame())


def _publish_reading(channel: SharedValue[Any], reading: Any) -> None:
    """Write `reading` with a timestamp from the monotonic clock instead of simulated time."""
    channel.write(replace(reading, time=time.monotonic()))
