"""Mirrors `sensors.tactile` and `TactilePreprocessor`: imprints and preprocessing."""

import numpy as np
import torch
import warp as wp

from policy_runtime.perception.tactile import GEL_MASK, TACTILE_IMAGE_SIZE, TactilePreprocessor
from sim_trainer.device.launch import launch_kernel, upload
from sim_trainer.physics.hand import DISTAL_LENGTH, TIP_RADIUS
from sim_trainer.sensors.tactile import (
    DRAG_PER_N,
    IMPRINT_RADIUS,
    INDENT_AT_1_N,
    NOISE_BANK,
    compute_gel_points,
    compute_tip_contacts,
)
from sim_trainer.world import World


class DeviceTactileRenderer:
    """Renders and preprocesses the three fingertips of every scene in `world`."""

    def __init__(
        self,
        world: World,
        backgrounds: np.ndarray,
        reader: TactilePreprocessor,
        device: torch.device,
    ) -> None:
        """`backgrounds` is (n, 3, SIZE, SIZE, 3) uint8; `reader` has them as its references."""
        self._physics, self._rng, self._device = world.physics, world.rng, device
        self._outlines = upload(world.outlines[world.shape_index], device)
        self._lengths = upload(world.part_length, device)
        self._gel_points = upload(compute_gel_points(TACTILE_IMAGE_SIZE), device)
        self._backgrounds = upload(
            backgrounds.reshape(-1, TACTILE_IMAGE_SIZE, TACTILE_IMAGE_SIZE, 3), device
        )
        self._noise_bank = upload(NOISE_BANK, device)
        self._references = upload(reader.references, device)
        self._disc = upload(GEL_MASK, device)
        self._median_pixels = upload(np.flatnonzero(GEL_MASK[::3, ::3]), device, torch.int64)
        x, y, radius = reader.circles.T
        edges = np.stack([y, x], 1)[..., None] + 0.5
        edges = edges + np.linspace(-radius, radius, TACTILE_IMAGE_SIZE + 1, axis=1)[:, None]
        self._cell_edges = upload(
            np.rint(edges).clip(0, TACTILE_IMAGE_SIZE - 1), device, torch.int32
        )

    def render(self, lighting: np.ndarray, noise: float) -> tuple[torch.Tensor, torch.Tensor]:
        """Return the difference and raw images. `lighting` is each finger's gain error."""
        finger_count, device = len(self._backgrounds), self._device
        contacts = [upload(array, device) for array in compute_tip_contacts(self._physics)]
        indents, grey, resampled = torch.zeros(
            3, finger_count, TACTILE_IMAGE_SIZE, TACTILE_IMAGE_SIZE, device=device
        )
        shape = self._gel_points, self._outlines, self._lengths
        launch_kernel(_compute_indents, indents.shape, *shape, *contacts, indents)
        starts = self._rng.integers(
            len(NOISE_BANK) - TACTILE_IMAGE_SIZE * TACTILE_IMAGE_SIZE, size=finger_count
        )
        light = self._backgrounds, upload(lighting.ravel(), device)
        sensor_noise = self._noise_bank, upload(starts, device, torch.int32), 0.01 * noise
        launch_kernel(_shade_gels, grey.shape, indents, *light, *sensor_noise, grey)
        launch_kernel(_resample_gels, grey.shape, grey, self._cell_edges, resampled)

        change = resampled - self._references
        samples = change[:, ::3, ::3].flatten(1)[:, self._median_pixels]
        offsets = samples.quantile(0.5, dim=1)[:, None, None]
        images, raw = (
            quantise_levels((levels * self._disc)[:, TACTILE_IMAGE_SIZE // 2 :]).unflatten(
                0, (-1, 3)
            )
            for levels in (change - offsets, resampled - 128)
        )
        return images, raw


def quantise_levels(grey: torch.Tensor) -> torch.Tensor:
    return grey.round().clip(-127, 127).to(torch.int8)


@wp.func
def _compute_gel_normal(point: wp.vec3) -> wp.vec3:
    return wp.normalize(wp.vec3(point[0], point[1], wp.max(point[2] - DISTAL_LENGTH, 0.0)))


@wp.func
def _compute_prism_distance(outline: wp.array[wp.vec2], length: float, point: wp.vec3) -> float:
    """Signed, negative inside. `outline` may end with repeats of its last corner."""
    squared_distance, crossing_count = float(1.0), int(0)
    start = outline[outline.shape[0] - 1]
    for index in range(outline.shape[0]):
        end = outline[index]
        edge, offset = end - start, wp.vec2(point[0], point[1]) - start
        fraction = wp.clamp(wp.dot(offset, edge) / wp.max(wp.length_sq(edge), 1e-20), 0.0, 1.0)
        squared_distance = wp.min(squared_distance, wp.length_sq(offset - fraction * edge))
        is_left = (offset[0] * edge[1] < offset[1] * edge[0]) == (edge[1] > 0.0)
        if (start[1] > point[1]) != (end[1] > point[1]) and is_left:
            crossing_count += 1
        start = end
    side = wp.sqrt(squared_distance) * wp.where(crossing_count % 2 == 1, -1.0, 1.0)
    cap = wp.max(-point[2], point[2] - length)
    if side > 0.0 and cap > 0.0:
        return wp.length(wp.vec2(side, cap))
    return wp.max(side, cap)


@wp.kernel
def _compute_indents(
    gel_points: wp.array2d[wp.vec3],
    outlines: wp.array2d[wp.vec2],
    lengths: wp.array[float],
    part_from_tip: wp.array2d[wp.mat44],
    forces: wp.array2d[wp.vec3],
    contacts: wp.array2d[wp.vec3],
    indents: wp.array3d[float],
) -> None:
    index, row, column = wp.tid()
    scene, finger = index // 3, index % 3
    force, contact_normal = forces[scene, finger], _compute_gel_normal(contacts[scene, finger])
    normal_force = -wp.dot(force, contact_normal)
    offset = gel_points[row, column] - contacts[scene, finger]
    radial_fraction = wp.length_sq(offset) / (IMPRINT_RADIUS * IMPRINT_RADIUS)
    if normal_force <= 0.0 or radial_fraction > 1.0:
        return
    drag = DRAG_PER_N * (force + normal_force * contact_normal)
    source = gel_points[row, column] - drag
    point = _compute_gel_normal(source) * TIP_RADIUS
    point += wp.vec3(0.0, 0.0, wp.min(source[2], DISTAL_LENGTH))
    point = wp.transform_point(part_from_tip[scene, finger], point)
    gap = _compute_prism_distance(outlines[scene], lengths[scene], point)
    depth_mm = wp.max(INDENT_AT_1_N * wp.pow(normal_force, 2.0 / 3.0) - gap, 0.0) * 1e3
    gain = wp.exp(wp.dot(offset, drag) * 6e4) * wp.min(4.0 - 4.0 * radial_fraction, 1.0)
    indents[index, row, column] = depth_mm * depth_mm / (depth_mm + 0.4) * gain


@wp.kernel
def _shade_gels(
    indents: wp.array3d[float],
    backgrounds: wp.array3d[wp.vec3],
    lighting: wp.array[float],
    noise_bank: wp.array[float],
    noise_starts: wp.array[int],
    noise_scale: float,
    grey: wp.array3d[float],
) -> None:
    index, row, column = wp.tid()
    gain = 1.0 + lighting[index]
    gain += noise_scale * noise_bank[noise_starts[index] + row * TACTILE_IMAGE_SIZE + column]
    if wp.min(row, column) > 0 and wp.max(row, column) < TACTILE_IMAGE_SIZE - 1:
        outward = wp.normalize(
            wp.vec2(
                float(2 * row + 1 - TACTILE_IMAGE_SIZE), float(2 * column + 1 - TACTILE_IMAGE_SIZE)
            )
        )
        gradient = wp.vec2(
            indents[index, row + 1, column] - indents[index, row - 1, column],
            indents[index, row, column + 1] - indents[index, row, column - 1],
        )
        light = 0.22 * indents[index, row, column] - 0.011 * wp.dot(gradient, outward) * float(
            TACTILE_IMAGE_SIZE
        )
        gain += light / (1.0 + wp.abs(light))
    rgb = backgrounds[index, row, column] * gain
    for channel in range(3):
        rgb[channel] = wp.floor(wp.clamp(rgb[channel] + 0.5, 0.0, 255.0))
    grey[index, row, column] = wp.dot(rgb, wp.vec3(77.0, 150.0, 29.0)) / 256.0


@wp.kernel
def _resample_gels(
    grey: wp.array3d[float], cell_edges: wp.array3d[int], resampled: wp.array3d[float]
) -> None:
    """Average `grey` between the row and column edges of each cell of the gel's square."""
    index, row, column = wp.tid()
    top, left = cell_edges[index, 0, row], cell_edges[index, 1, column]
    bottom = wp.max(cell_edges[index, 0, row + 1], top + 1)
    right = wp.max(cell_edges[index, 1, column + 1], left + 1)
    total = float(0.0)
    for y in range(top, bottom):
        for x in range(left, right):
            total += grey[index, y, x]
    resampled[index, row, column] = total / float((bottom - top) * (right - left))
