"""The student's observations for a batch of scenes, for training and evaluation.

The renderers are the simulated cell's, and the preprocessing is the runtime's. Unlike in the cell,
depth is rendered only in a window around the part and one around the socket, and corrupted
ground-truth masks replace the tracker. A *target* is the part (0) or the socket (1).
"""

from functools import cache

import numpy as np
from scipy.spatial.transform import Rotation

from policy_runtime.geometry.pinhole import pack_intrinsics
from policy_runtime.perception.clouds import POINT_FEATURE_COUNT, sample_cloud
from policy_runtime.perception.depth_patches import PATCH_SIZE, compute_depth_patch
from policy_runtime.perception.rim_grid import RIM_GRID_SIZE, compute_rim_grid
from policy_runtime.perception.tactile import TACTILE_IMAGE_SIZE, TactilePreprocessor
from policy_runtime.policy.observation import Observation
from policy_runtime.utils.jit import jit_kernel
from sim_trainer.constants import MM
from sim_trainer.randomization import STANDARD_SENSORS, SensorRandomizationConfig
from sim_trainer.sensors import depth, tactile
from sim_trainer.sensors.backgrounds import sample_backgrounds
from sim_trainer.sensors.depth import INTRINSICS, NOISE_BANK_MARGIN, add_depth_noise
from sim_trainer.sensors.masks import corrupt_mask, occlude_depth
from sim_trainer.sensors.meshes import Surface, build_scene_mesh, get_body_poses
from sim_trainer.sensors.raster import project_triangles, rasterize_triangles
from sim_trainer.world import World

_IMAGE_WIDTH, _IMAGE_HEIGHT = INTRINSICS.width, INTRINSICS.height
TARGET_SURFACES = (int(Surface.PART), int(Surface.SOCKET))
_CAMERA_FRAMES_PER_STEP = 3
MASK_DRAW_COUNT = 7
"""Uniform samples per target, besides one per point: two for depth noise and five for the mask."""
NOISE_GAINS = np.array([1] * 3 + [100] * 6, np.float32)
"""The gain on a point's noise, per feature. Normals and edge directions come from planes fitted to
25 pixels, which 10 mm of noise tilts by 45°."""


class ObservationRenderer:
    """Renders an `Observation` of every scene in `world`, with randomized sensor errors."""

    def __init__(
        self, world: World, point_count: int, config: SensorRandomizationConfig = STANDARD_SENSORS
    ) -> None:
        self._physics, self._rng = world.physics, world.rng
        self._point_count, self._config = point_count, config
        count, size = len(world.all_indices), TACTILE_IMAGE_SIZE
        self.is_covered = np.zeros(count, bool)
        """(n,): set it to block a scene's camera."""
        self._meshes = list(map(cache(build_scene_mesh), world.scenes))
        self._depth_noise_bank = depth.get_noise_bank()
        directory = config.tactile_backgrounds
        backgrounds = sample_backgrounds(3 * count, size, self._rng, directory)
        if not config.tactile_variety:
            backgrounds[:] = sample_backgrounds(1, size, np.random.default_rng(0), directory)
        self._backgrounds = backgrounds.reshape(count, 3, size, size, 3)
        self._preprocessor = TactilePreprocessor(self._backgrounds)

        # `reset` samples these for each episode.
        self._mounts = np.zeros((2, count, 4, 4))
        """The true base_from_camera of each scene, then the calibrated one."""
        self._intrinsics = np.zeros((count, 4))
        self._lighting = np.zeros((count, 3, 1, 1), np.float32)
        """The relative brightness error of each fingertip."""
        self._warp = np.zeros((count, 3, 3), np.float32)
        """A rotation and scaling of both clouds about the rim."""
        self._mask_growth = np.zeros((count, 2), np.int64)
        self._mask_delay = np.zeros((count, 2))
        """For each target, in policy steps."""
        self._previous_vertex = np.zeros((count, 2, 2))
        """The pixel of one vertex of each target at the last step, to measure its image motion."""
        self._dropout, self._jitter = np.zeros((2, count, 1, 1), np.float32)
        self._point_noise = np.zeros((count, 1, 1, 1), np.float32)
        self._occlusion = np.zeros((count, 2))
        """The fraction and the heading that `occlude_depth` takes."""
        self.reset(world.all_indices)

    def reset(self, indices: np.ndarray) -> None:
        """Sample the camera mount, and the sensor errors that are constant within an episode."""
        rng, config, count = self._rng, self._config, len(indices)
        if count == 0:
            return
        for index in indices:
            mount = depth.sample_camera_mount(rng, config)
            self._mounts[:, index] = mount.base_from_camera, mount.calibrated
            field_of_view = depth.FIELD_OF_VIEW + rng.uniform(-1, 1) * config.field_of_view_degrees
            self._intrinsics[index] = pack_intrinsics(depth.create_intrinsics(field_of_view))
        has_growth = rng.random((count, 2)) < config.mask_growth_share
        self._mask_growth[indices] = has_growth * rng.choice((-1, 1), (count, 2))
        is_delayed = rng.random((count, 2)) < config.mask_delay_share
        self._mask_delay[indices] = is_delayed / _CAMERA_FRAMES_PER_STEP
        self._previous_vertex[indices] = np.nan
        self._lighting[indices] = rng.uniform(-1, 1, (count, 3, 1, 1)) * config.tactile_lighting
        rotation = rng.uniform(-1, 1, (count, 3)) * np.radians(config.point_rotation_degrees)
        scale = 1 + rng.uniform(-1, 1, (count, 1, 1)) * config.point_scale
        self._warp[indices] = Rotation.from_rotvec(rotation).as_matrix() * scale
        self._dropout[indices] = rng.random((count, 1, 1)) * config.point_dropout
        self._jitter[indices] = rng.random((count, 1, 1)) * config.point_jitter_mm * MM
        if config.poor_sight_share:
            is_noisy, is_occluded = rng.random((2, count)) < config.poor_sight_share
            noise_mm = is_noisy * rng.uniform(*config.poor_noise_mm, count)
            self._point_noise[indices, 0, 0, 0] = noise_mm * MM
            self._occlusion[indices, 0] = is_occluded * rng.uniform(*config.poor_hidden, count)
            self._occlusion[indices, 1] = rng.uniform(0, 2 * np.pi, count)

    def apply_calibration_error(self, positions: np.ndarray) -> np.ndarray:
        """Map true `positions` (n, 3) to where they appear in the clouds, including the warp."""
        error = self._mounts[1] @ np.linalg.inv(self._mounts[0])
        apparent = np.matvec(error[:, :3, :3], positions) + error[:, :3, 3]
        return self._apply_warp(apparent[:, None])[:, 0]

    def observe(self) -> Observation:
        """Render the current state. The full tactile features are left in `touch`."""
        count = len(self._meshes)
        rim = np.zeros((count, RIM_GRID_SIZE, RIM_GRID_SIZE), np.int8)
        rim_origin = np.full((count, 3), np.nan)
        patches = np.zeros((count, 2, 2, PATCH_SIZE, PATCH_SIZE), np.int8)
        clouds = self._render_clouds(rim, rim_origin, patches)
        self._add_cloud_errors(clouds)
        shading = tactile.render_contact_shading(self._physics, TACTILE_IMAGE_SIZE) + self._lighting
        noise_percent = 0.5 * self._config.tactile_noise
        images = tactile.compose_images(self._backgrounds, shading, self._rng, noise_percent)
        self.touch = self._preprocessor.compute_features(images)
        return Observation(
            clouds[:, 0, :-1],
            clouds[:, 0, -1, :3],
            clouds[:, 1, :-1],
            clouds[:, 1, -1, :3],
            self.touch.difference_images,
            self._physics.base_from_ee,
            self._mounts[1, :, :3, 3].copy(),
            rim,
            rim_origin,
            patches,
            self.touch.raw_images,
        )

    def _render_clouds(
        self, rim: np.ndarray, rim_origin: np.ndarray, patches: np.ndarray
    ) -> np.ndarray:
        """Return (n, 2, points + 1, features): each target's points, then its centre.

        The arguments are outputs. The cloud of a target that is not visible is NaN.
        """
        count, active = len(self._meshes), self._physics.active_indices
        true_poses, calibrated_poses = self._mounts
        camera_from_body = np.linalg.inv(true_poses)[:, None] @ get_body_poses(self._physics)
        clouds = np.full((count, 2, self._point_count + 1, POINT_FEATURE_COUNT), np.nan, np.float32)
        samples = self._rng.random((count, 2, MASK_DRAW_COUNT + self._point_count))
        mask_noise = float(self._config.mask_flips), float(self._config.occlusion)
        for i in active[~self.is_covered[active]]:
            mesh, intrinsics = self._meshes[i], self._intrinsics[i]
            _render_targets(
                project_triangles(mesh.vertices, mesh.bodies, camera_from_body[i], intrinsics),
                mesh.surfaces,
                intrinsics,
                true_poses[i],
                calibrated_poses[i],
                self._depth_noise_bank,
                self._mask_growth[i],
                self._mask_delay[i],
                self._previous_vertex[i],
                mask_noise,
                self._occlusion[i],
                samples[i],
                clouds[i],
                rim[i],
                rim_origin[i],
                patches[i],
            )
        return clouds

    def _add_cloud_errors(self, clouds: np.ndarray) -> None:
        """Apply dropout, noise, jitter and the episode's warp to `clouds`, in place."""
        rng, points = self._rng, clouds[:, :, :-1]
        # The network takes a fixed number of points, so a dropped one repeats its neighbour.
        is_dropped = rng.random(points.shape[:3]) < self._dropout
        points[is_dropped] = np.roll(points, 1, axis=2)[is_dropped]
        if len(indices := np.flatnonzero(self._point_noise)):
            noise = rng.standard_normal(points[indices].shape, np.float32)
            points[indices] += self._point_noise[indices] * noise * NOISE_GAINS
        positions = clouds.reshape(len(clouds), -1, POINT_FEATURE_COUNT)[..., :3]
        jitter = self._jitter * rng.standard_normal(positions.shape, np.float32)
        positions[:] = self._apply_warp(positions + jitter)

    def _apply_warp(self, points: np.ndarray) -> np.ndarray:
        rim = self._physics.base_from_socket[:, None, :3, 3].astype(np.float32)
        return (points - rim) @ self._warp + rim


@jit_kernel
def _render_targets(
    projected: np.ndarray,
    surfaces: np.ndarray,
    intrinsics: np.ndarray,
    true_pose: np.ndarray,
    calibrated_pose: np.ndarray,
    noise_bank: np.ndarray,
    mask_growth: np.ndarray,
    mask_delay: np.ndarray,
    previous_vertex: np.ndarray,
    mask_noise: tuple[float, float],
    occlusion: np.ndarray,
    target_samples: np.ndarray,
    clouds: np.ndarray,
    rim: np.ndarray,
    rim_origin: np.ndarray,
    patches: np.ndarray,
) -> None:
    """Render one scene's targets into the last four arguments, and update `previous_vertex`."""
    flip_probability, max_occlusion = mask_noise
    for target in range(2):
        is_target = np.append(surfaces == TARGET_SURFACES[target], False)
        vertices, samples = projected[is_target[:-1]], target_samples[target]
        lag = np.nan_to_num(mask_delay[target] * (vertices[0, 0, :2] - previous_vertex[target]))
        previous_vertex[target] = vertices[0, 0, :2]
        left = max(int(vertices[..., 0].min()) - 2, 0)
        top = max(int(vertices[..., 1].min()) - 2, 0)
        width = min(int(vertices[..., 0].max()) + 4, _IMAGE_WIDTH) - left
        height = min(int(vertices[..., 1].max()) + 4, _IMAGE_HEIGHT) - top
        if width <= 0 or height <= 0:
            continue
        inverse_depth, triangle_indices = rasterize_triangles(
            projected, intrinsics, true_pose, (left, top, width, height)
        )
        bank_row = int(samples[0] * NOISE_BANK_MARGIN)
        bank_column = int(samples[1] * NOISE_BANK_MARGIN)
        depth_image = add_depth_noise(inverse_depth, noise_bank, bank_row, bank_column)
        mask = corrupt_mask(
            is_target,
            triangle_indices,
            mask_growth[target],
            (round(lag[0]), round(lag[1])),
            flip_probability,
            max_occlusion,
            samples[2:MASK_DRAW_COUNT],
        )
        if occlusion[0]:
            occlude_depth(depth_image, mask, occlusion[0], occlusion[1])
        window_intrinsics = intrinsics - np.array([0, 0, left, top])
        points, centre = sample_cloud(
            depth_image, mask, window_intrinsics, calibrated_pose, samples[MASK_DRAW_COUNT:]
        )
        clouds[target, :-1], clouds[target, -1, :3] = points, centre
        patches[target] = compute_depth_patch(
            depth_image, mask, window_intrinsics, calibrated_pose, centre
        )
        if target == 1:
            rim[:], rim_origin[:] = compute_rim_grid(
                depth_image, mask, window_intrinsics, calibrated_pose, points, centre
            )
