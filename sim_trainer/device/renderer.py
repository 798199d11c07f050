"""Mirrors `sensors.observation_renderer`, with the large arrays on the device."""

from functools import partial
from typing import Any

import numpy as np
import torch

from policy_runtime.policy.observation import Observation
from sim_trainer.device import corruption, raster
from sim_trainer.device.clouds import (
    MaskedDepth,
    compute_depth_patches,
    compute_rim_grids,
    sample_clouds,
)
from sim_trainer.device.launch import launch_kernel, upload
from sim_trainer.device.tactile import DeviceTactileRenderer
from sim_trainer.device.windows import WindowLayout
from sim_trainer.randomization import SensorRandomizationConfig
from sim_trainer.sensors.depth import INTRINSICS, NOISE_BANK_MARGIN
from sim_trainer.sensors.masks import OCCLUDED_FRAME_FRACTION
from sim_trainer.sensors.meshes import get_body_poses
from sim_trainer.sensors.observation_renderer import (
    MASK_DRAW_COUNT,
    NOISE_GAINS,
    TARGET_SURFACES,
    ObservationRenderer,
)
from sim_trainer.world import World


class DeviceObservationRenderer(ObservationRenderer):
    """Draws each episode's sensor faults on the host, and renders on `device`.

    In its observations, the points, `touch`, `rim`, `patches` and `raw_touch` are tensors.
    """

    def __init__(
        self,
        world: World,
        point_count: int,
        faults: SensorRandomizationConfig,
        device: torch.device,
    ) -> None:
        super().__init__(world, point_count, faults)
        self._device = device
        self._floats = partial(upload, device=device)
        self._integers = partial(upload, device=device, dtype=torch.int32)
        self._generator = torch.Generator(device)
        self._generator.manual_seed(int(world.rng.spawn(1)[0].integers(2**63)))
        self._tactile = DeviceTactileRenderer(world, self._backgrounds, self._preprocessor, device)
        self._noise_bank = self._floats(self._depth_noise_bank)

        _, first_scenes = np.unique(world.shape_index, return_index=True)
        meshes = [self._meshes[scene] for scene in first_scenes]
        # The padding is triangles of no area, which are not drawn.
        shape = len(meshes), max(len(mesh.vertices) for mesh in meshes)
        vertices, bodies, surfaces = np.zeros((*shape, 3, 3)), np.zeros(shape), np.zeros(shape)
        for row, mesh in enumerate(meshes):
            filled = np.s_[row, : len(mesh.vertices)]
            vertices[filled], bodies[filled] = mesh.vertices, mesh.bodies
            surfaces[filled] = mesh.surfaces
        is_target = np.array([surfaces == surface for surface in TARGET_SURFACES])
        self._vertices, self._bodies = self._floats(vertices), self._integers(bodies)
        self._targets = self._integers(np.select(list(is_target), [0, 1], -1))
        self._shape_index = self._integers(world.shape_index)
        first_triangles = is_target.argmax(axis=2).T[world.shape_index]
        self._first_triangles = upload(first_triangles, device, torch.int64)[..., None]

    def observe(self) -> Observation:
        scene_count = len(self._meshes)
        draws = self._rng.random((2 * scene_count, MASK_DRAW_COUNT + self._point_count))
        images = self._render_images(draws[:, :MASK_DRAW_COUNT])
        clouds = sample_clouds(images, self._floats(draws[:, MASK_DRAW_COUNT:]))
        patches = compute_depth_patches(images, clouds).unflatten(0, (-1, 2))
        rim, rim_origin = compute_rim_grids(images, clouds)
        clouds = self._perturb_clouds(clouds.unflatten(0, (-1, 2)))
        touch, raw_touch = self._tactile.render(self._lighting, 0.5 * self._config.tactile_noise)
        centres = clouds[:, :, -1, :3].cpu().numpy()
        tensors: dict[str, Any] = {
            "object_points": clouds[:, 0, :-1],
            "socket_points": clouds[:, 1, :-1],
            "touch": touch,
            "rim": rim,
            "patches": patches,
            "raw_touch": raw_touch,
        }
        return Observation(
            object_centre=centres[:, 0],
            socket_centre=centres[:, 1],
            base_from_ee=self._physics.base_from_ee,
            camera_position=self._mounts[1, :, :3, 3].copy(),
            rim_origin=rim_origin.cpu().numpy(),
            **tensors,
        )

    def _render_images(self, draws: np.ndarray) -> MaskedDepth:
        """`draws` is (2n, MASK_DRAW_COUNT), uniform, and used as in `_render_targets`."""
        true_pose, calibrated_pose = self._mounts
        projected, origins, sizes = self._project_scenes()
        layout = WindowLayout.from_sizes(sizes, self._device)
        indices = layout.windows, layout.row_windows
        intrinsics = self._floats(
            self._intrinsics.repeat(2, axis=0) - np.pad(origins, ((0, 0), (2, 0)))
        )

        pixels, depth = layout.create_image(torch.int32), layout.create_image(torch.float32)
        camera = intrinsics, self._floats(true_pose)
        launch_kernel(raster.draw_background, layout.shape, *indices, *camera, pixels)
        threads = len(sizes), projected.shape[1], raster.THREADS_PER_TRIANGLE
        triangles = self._floats(origins), projected, self._targets, self._shape_index
        launch_kernel(raster.draw_triangles, threads, layout.windows, *triangles, pixels)
        noise = self._noise_bank, self._integers(draws[:, :2] * NOISE_BANK_MARGIN)
        launch_kernel(corruption.measure_depth, layout.shape, *indices, pixels, *noise, depth)

        mask = self._draw_masks(layout, pixels, sizes, self._update_lags(projected), draws[:, 2:])
        if self._occlusion[:, 0].any():
            self._hide_depth(layout, depth, mask)
        return MaskedDepth(layout, depth, mask, intrinsics, self._floats(calibrated_pose))

    def _project_scenes(self) -> tuple[torch.Tensor, np.ndarray, np.ndarray]:
        """Return the projected triangles, and each window's (left, top) and (width, height)."""
        poses = np.linalg.inv(self._mounts[0])[:, None] @ get_body_poses(self._physics)
        projected = self._vertices.new_empty(len(poses), *self._vertices.shape[1:])
        bounds = self._floats([[np.inf], [-np.inf]]).repeat(len(poses), 2, 1, 2)
        meshes = self._vertices, self._bodies, self._targets, self._shape_index
        camera = self._floats(poses), self._floats(self._intrinsics)
        outputs = projected, bounds
        launch_kernel(raster.project_triangles, projected.shape[:3], *meshes, *camera, *outputs)
        low, high = bounds.flatten(0, 1).transpose(0, 1).int().cpu().numpy()
        origins = np.maximum(low - 2, 0)
        sizes = np.minimum(high + 4, (INTRINSICS.width, INTRINSICS.height)) - origins
        is_drawn = (sizes > 0).all(axis=1) & ~self.is_covered.repeat(2)
        return projected, origins, sizes * is_drawn[:, None]

    def _update_lags(self, projected: torch.Tensor) -> np.ndarray:
        """Return how far each late mask lags behind its target: (2n, 2) pixels, right and down."""
        corners = projected[:, :, 0, :2].take_along_dim(self._first_triangles, 1).cpu().numpy()
        lags = np.nan_to_num(self._mask_delay[..., None] * (corners - self._previous_vertex))
        self._previous_vertex[~self.is_covered] = corners[~self.is_covered]
        return np.rint(lags).reshape(-1, 2)

    def _draw_masks(
        self,
        layout: WindowLayout,
        pixels: torch.Tensor,
        sizes: np.ndarray,
        lags: np.ndarray,
        draws: np.ndarray,
    ) -> torch.Tensor:
        """`draws` is (2n, 5), and used as `masks.corrupt_mask` uses them."""
        is_occluded = draws[:, :1] < OCCLUDED_FRAME_FRACTION
        box_sides = is_occluded * np.sqrt(self._config.occlusion * draws[:, 3:4])
        boxes = self._integers(np.hstack([draws[:, (2, 1)] * sizes, box_sides * sizes]))
        mask, indices = layout.create_image(torch.bool), (layout.windows, layout.row_windows)
        errors = self._integers(lags), self._integers(self._mask_growth.ravel()), boxes
        launch_kernel(corruption.draw_masks, layout.shape, *indices, pixels, *errors, mask)
        flip_counts = self._config.mask_flips * sizes.prod(axis=1)
        flips = self._integers(draws[:, 4] * 2**31), self._integers(flip_counts), boxes
        launch_kernel(corruption.flip_mask_pixels, [len(sizes)], layout.windows, *flips, mask)
        return mask

    def _hide_depth(self, layout: WindowLayout, depth: torch.Tensor, mask: torch.Tensor) -> None:
        indices, headings = (
            (layout.windows, layout.row_windows),
            self._floats(self._occlusion[:, 1]),
        )
        bin_count = 2 * (INTRINSICS.width + INTRINSICS.height)
        histograms = layout.windows.new_zeros(len(layout.windows), bin_count)
        launch_kernel(
            corruption.count_mask_along_heading, layout.shape, *indices, mask, headings, histograms
        )
        counts = histograms.cumsum(1).float()
        fractions = self._floats(self._occlusion[:, :1].repeat(2, axis=0))
        edges = torch.searchsorted(counts, fractions * counts[:, -1:])[:, 0].float()
        launch_kernel(
            corruption.blank_depth_behind_edge, layout.shape, *indices, headings, edges, depth
        )

    def _perturb_clouds(self, clouds: torch.Tensor) -> torch.Tensor:
        """Apply dropout, noise, jitter and the episode's warp to (n, 2, points + 1, width)."""
        points, positions = clouds[:, :, :-1], clouds[..., :3]
        options: dict[str, Any] = {"generator": self._generator, "device": self._device}
        is_dropped = torch.rand(points.shape[:3], **options) < self._floats(self._dropout)
        points[:] = points.roll(1, 2).where(is_dropped[..., None], points)
        if self._point_noise.any():
            points += self._floats(self._point_noise * NOISE_GAINS) * torch.randn(
                points.shape, **options
            )
        positions += self._floats(self._jitter)[..., None] * torch.randn(positions.shape, **options)
        rim = self._floats(self._physics.base_from_socket[:, None, None, :3, 3])
        positions[:] = (positions - rim) @ self._floats(self._warp)[:, None] + rim
        return clouds
