"""One simulated cell with the interfaces of real devices. Its time passes only in `advance`."""

from dataclasses import replace

import cv2
import numpy as np

from policy_runtime.devices import ArmState, CameraFrame, TactileFrame
from policy_runtime.geometry.poses import apply_pose_delta, compute_pose_error
from sim_trainer.assemblies.catalog import find_part
from sim_trainer.assemblies.prism import Part
from sim_trainer.physics.backends.mujoco.backend import MujocoBackend
from sim_trainer.physics.interface import AUDIT_TIMESTEP_S, CLOSING_TICKS, TICK_S
from sim_trainer.physics.scene import SceneSpec
from sim_trainer.sensors import tactile
from sim_trainer.sensors.backgrounds import sample_backgrounds
from sim_trainer.sensors.camera import AppearanceConfig, SimulatedCamera
from sim_trainer.sensors.depth import INTRINSICS
from sim_trainer.sensors.meshes import Surface
from sim_trainer.world import LAG_TICKS, MAX_START_OFFSET, World, sample_socket_depth

TACTILE_SIZE = 240
"""The side of a tactile frame, in pixels."""
SHADING_SIZE = 96
"""The side at which contact shading is rendered, before it is resized to `TACTILE_SIZE`."""
_IDLE_TICKS_BEFORE_SLEEP = 40
_MAX_RESTING_SPEED = 0.001
_MAX_CONVERGENCE_TICKS = 400
_MAX_FOLLOWING_SPEEDS = np.repeat([0.15, 1.0], 3)
"""In m/s and rad/s, for each axis of a twist."""
_FOLLOWING_DEADBAND = 0.005
"""As a fraction of `_MAX_FOLLOWING_SPEEDS`."""


def find_innermost_pixel(mask: np.ndarray) -> tuple[int, int]:
    """Return the (x, y) farthest from the mask's boundary, which approximates a user's click."""
    distances = cv2.distanceTransform(np.pad(mask, 1).astype(np.uint8), cv2.DIST_L2, 3)
    x, y = cv2.minMaxLoc(distances)[3]
    return x - 1, y - 1


def get_socket_depth(seed: int) -> float:
    """Return the depth of the socket that `CellSimulator.reset` creates for `seed`."""
    return sample_socket_depth(np.random.default_rng(seed))


class CellSimulator:
    """Implements `SensorSource` and `ArmInterface` for one MuJoCo scene at the audit timestep.

    `is_seated` and the `get_true_*` methods return ground truth, for scoring and tests only.
    """

    def __init__(
        self,
        part: str | Part = "cylinder",
        seed: int = 0,
        appearance: AppearanceConfig | None = None,
    ) -> None:
        self.appearance = appearance or AppearanceConfig()
        self.time = 0.0
        """Simulated seconds since construction. `reset` does not change it."""
        self.reset(part, seed)

    def reset(self, part: str | Part, seed: int, spread: float = MAX_START_OFFSET) -> None:
        """Set up a trial, with the part within `spread` metres of the socket in x and in y.

        The default is the standard trial. The grasp and the height depend only on `seed`.
        """
        # The sensors have a separate generator, so that reading them never changes the physics.
        world_rng, self._sensor_rng = np.random.default_rng(seed).spawn(2)
        part = find_part(part) if isinstance(part, str) else part
        self.part, self.socket_depth = part.name, get_socket_depth(seed)
        physics = MujocoBackend([SceneSpec(part, self.socket_depth)], AUDIT_TIMESTEP_S)
        self.world = world = World(physics, world_rng)
        world.start_episodes(world.all_indices, world.sample_grasps(world.all_indices))
        if spread != MAX_START_OFFSET:
            displacement = world.error()[:, :3] * (spread / MAX_START_OFFSET - 1) * (1, 1, 0)
            physics.translate_hand(world.all_indices, displacement)
        self.camera = SimulatedCamera(physics, self.appearance, self._sensor_rng)
        self._tactile_backgrounds = sample_backgrounds(3, TACTILE_SIZE, self._sensor_rng)
        self._tactile_references = tactile.compose_images(
            self._tactile_backgrounds, np.zeros((3, 1, 1), np.float32), self._sensor_rng
        )
        self._twist = np.zeros(6)
        self._pending_time_s = 0.0
        self._idle_ticks = self._remaining_closing_ticks = 0
        self._is_camera_covered = False
        self._followed_pose: np.ndarray | None = None

    def advance(self, seconds: float) -> None:
        """Simulate `seconds`. Any remainder shorter than a tick carries over to the next call."""
        self.time += seconds
        self._pending_time_s += seconds
        while self._pending_time_s >= TICK_S - 1e-9:
            self._pending_time_s -= TICK_S
            self._tick()

    def get_camera_frame(self) -> CameraFrame:
        rgb, depth = self.camera.capture()
        if self._is_camera_covered:
            rgb, depth = rgb // 32, np.full_like(depth, np.nan)
        return CameraFrame(self.time, rgb, depth, INTRINSICS, self.camera.mount.calibrated)

    def get_tactile_frame(self) -> TactileFrame:
        shading = tactile.render_contact_shading(self.world.physics, SHADING_SIZE)[0]
        images = tactile.compose_images(self._tactile_backgrounds, shading, self._sensor_rng)
        return TactileFrame(self.time, images, self._tactile_references)

    def get_arm_state(self) -> ArmState:
        return ArmState(self.time, self.world.physics.base_from_ee[0], self.world.force_reading[0])

    def send_twist(self, twist: np.ndarray) -> None:
        self._twist = np.array(twist, float)

    def follow_pose(self, base_from_ee: np.ndarray) -> None:
        """Track another arm's pose without latency, and ignore twists until the next `reset`."""
        self._followed_pose = base_from_ee

    def advance_to_pose(self, base_from_ee: np.ndarray) -> None:
        """Follow `base_from_ee`, and advance until the hand has stopped there, or for 10 s."""
        self.follow_pose(base_from_ee)
        for _ in range(_MAX_CONVERGENCE_TICKS):
            self.advance(TICK_S)
            if self._idle_ticks > LAG_TICKS:
                break

    def set_grip(self, closed: bool) -> None:
        """Start closing or opening the hand. The fingers move as the simulation advances."""
        self._remaining_closing_ticks, self._idle_ticks = CLOSING_TICKS * closed, 0
        if not closed:
            self.world.physics.open_hands(self.world.all_indices)

    def is_seated(self) -> bool:
        return bool(self.world.is_seated()[0])

    def get_true_error(self) -> np.ndarray:
        """Return the part's pose error (6,), as `World.error` defines it."""
        return self.world.error()[0]

    def get_true_masks(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the boolean masks of the object and of the socket in the camera image."""
        surfaces, is_visible = self.camera.render_surfaces(), not self._is_camera_covered
        return (surfaces == Surface.PART) & is_visible, (surfaces == Surface.SOCKET) & is_visible

    def get_true_pixels(self) -> tuple[tuple[int, int] | None, ...]:
        """Return an (x, y) on the object and one on the socket; None for one that is hidden."""
        masks = self.get_true_masks()
        return tuple(find_innermost_pixel(mask) if mask.any() else None for mask in masks)

    def perturb_object(self, angle: float) -> None:
        """Rotate the part in its grasp by `angle` radians, about a random horizontal axis."""
        self.world.perturb_part(self.world.all_indices, np.array([angle]))
        self._idle_ticks = 0

    def move_socket(self, dx: float, dy: float) -> None:
        self.world.move_socket(self.world.all_indices, np.array([[dx, dy]]))
        self._idle_ticks = 0

    def cover_camera(self, covered: bool) -> None:
        """While the camera is covered, its image is dark and has no depth."""
        self._is_camera_covered = covered

    def bump_camera(self, angle: float) -> None:
        """Rotate the camera by `angle` radians about z, without updating its calibration."""
        mount = self.camera.mount
        rotated = apply_pose_delta(mount.base_from_camera, np.array([0, 0, 0, 0, 0, angle]))
        self.camera.set_mount(replace(mount, base_from_camera=rotated))

    def _tick(self) -> None:
        physics = self.world.physics
        if self._remaining_closing_ticks:
            self._remaining_closing_ticks -= 1
            physics.tighten_grip(0)
        if self._followed_pose is not None:
            self._twist = _compute_following_twist(self._followed_pose, physics.base_from_ee[0])
        self._idle_ticks = 0 if self._twist.any() else self._idle_ticks + 1
        # MuJoCo's friction lets a held part creep and real friction does not, so a scene at rest
        # is not stepped.
        is_idle = self._idle_ticks > _IDLE_TICKS_BEFORE_SLEEP
        if is_idle and physics.part_speed[0] < _MAX_RESTING_SPEED:
            self.world.sample_force_reading()
        else:
            self.world.tick(self._twist[None], has_latency=self._followed_pose is None)


def _compute_following_twist(target: np.ndarray, pose: np.ndarray) -> np.ndarray:
    """Return the twist that reaches `target` in one tick, scaled down to the speed limits."""
    twist = compute_pose_error(target, pose) / TICK_S
    speed_ratio = float(np.abs(twist / _MAX_FOLLOWING_SPEEDS).max())
    # A real arm's pose is noisy. Without a deadband the scene would never rest, and would creep.
    return twist / max(speed_ratio, 1) if speed_ratio > _FOLLOWING_DEADBAND else np.zeros(6)
