"""Simulated AllSight images: the part indents a gel, which an axial camera views from inside.

In an image, the sensor's tip is at the centre, and the side that faces the grasp is at the bottom.
The *tip* frame is the distal link's.
"""

from functools import cache, lru_cache

import cv2
import numpy as np

from policy_runtime.utils.jit import jit_kernel
from sim_trainer.assemblies.triangulation import get_polygon_vertices
from sim_trainer.physics import hand
from sim_trainer.physics.interface import PhysicsBackend

_CAMERA_Z = hand.DISTAL_LENGTH - hand.GEL_LENGTH - 0.004
_HALF_FIELD_OF_VIEW = np.radians(59)
INDENT_AT_1_N = 0.3e-3
"""The indentation at 1 N, in metres. It scales with force to the power 2/3 (Hertzian contact)."""
DRAG_PER_N = 0.25e-3
"""The imprint's displacement per newton of shear force, in metres."""
IMPRINT_RADIUS = 0.013
"""The gel is undeformed beyond this distance from the contact point."""
NOISE_BANK = np.random.default_rng(0).normal(0, 1, 1 << 18).astype(np.float32)

_get_cached_vertices = lru_cache(1024)(get_polygon_vertices)


def compute_tip_contacts(physics: PhysicsBackend) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return part_from_tip (n, 3, 4, 4), then each finger's force and contact point (n, 3, 3).

    The last two are in the tip frame.
    """
    base_from_tip = physics.base_from_links[:, 3:]
    part_from_tip = np.linalg.inv(physics.base_from_part)[:, None] @ base_from_tip
    to_tip_axes = base_from_tip[..., :3, :3].swapaxes(2, 3)
    forces = np.matvec(to_tip_axes, physics.finger_forces)
    contacts = np.matvec(to_tip_axes, physics.finger_contacts - base_from_tip[..., :3, 3])
    return part_from_tip, forces, contacts


def render_contact_shading(physics: PhysicsBackend, size: int) -> np.ndarray:
    """Return (n, 3, size, size): each fingertip pixel's relative brightness change from contact."""
    part_from_tip, forces, contacts = compute_tip_contacts(physics)
    shading = np.zeros((len(forces), 3, size, size), np.float32)
    for index in physics.active_indices.tolist():
        part = physics.scenes[index].part
        _shade_fingertips(
            compute_gel_points(size),
            _get_cached_vertices(part.outline),
            part.length,
            part_from_tip[index],
            forces[index],
            contacts[index],
            shading[index],
        )
    return shading


def compose_images(
    backgrounds: np.ndarray,
    shading: np.ndarray,
    rng: np.random.Generator,
    noise_percent: float = 1.0,
) -> np.ndarray:
    """Apply `shading` (..., k, k) and pixel noise to RGB `backgrounds` (..., size, size, 3) uint8.

    `shading` is resized if k differs from size.
    """
    size = backgrounds.shape[-2]
    layers = shading.reshape(-1, *shading.shape[-2:])
    if layers.shape[-1] != size:
        layers = np.array([cv2.resize(layer, (size, size)) for layer in layers])
    noise_offsets = rng.integers(len(NOISE_BANK) - size * size, size=len(layers))
    images = _apply_shading(
        backgrounds.reshape(len(layers), -1, 3),
        layers.reshape(len(layers), -1),
        NOISE_BANK,
        noise_offsets,
        noise_percent,
    )
    return images.reshape(backgrounds.shape)


@cache
def compute_gel_points(size: int) -> np.ndarray:
    """Return (size, size, 3): the point of the gel at each pixel, in the tip frame."""
    y, x = (np.indices((size, size)) + 0.5) / size * 2 - 1
    radius = np.hypot(x, y)
    sine, cosine = np.sin(radius * _HALF_FIELD_OF_VIEW), np.cos(radius * _HALF_FIELD_OF_VIEW)
    sphere_z = hand.DISTAL_LENGTH - _CAMERA_Z
    cylinder_range = hand.TIP_RADIUS / sine
    half_chord = np.sqrt(np.maximum(hand.TIP_RADIUS**2 - (sphere_z * sine) ** 2, 0))
    sphere_range = sphere_z * cosine + half_chord
    ray_length = np.where(cylinder_range * cosine < sphere_z, cylinder_range, sphere_range)
    radial_scale = ray_length * sine / radius
    return np.dstack([radial_scale * y, -radial_scale * x, _CAMERA_Z + ray_length * cosine])


@jit_kernel
def _shade_fingertips(
    gel_points: np.ndarray,
    outline: np.ndarray,
    length: float,
    part_from_tip: np.ndarray,
    forces: np.ndarray,
    contacts: np.ndarray,
    shading: np.ndarray,
) -> None:
    """Write one scene's `shading` (3, size, size), for the prism of `outline` and `length`."""
    size = len(gel_points)
    for finger in range(3):
        contact, pose = contacts[finger], part_from_tip[finger]
        normal = _compute_gel_normal(contact[0], contact[1], contact[2])
        normal_force = -(forces[finger] * np.array(normal)).sum()
        if normal_force <= 0:
            continue
        drag = DRAG_PER_N * (forces[finger] + normal_force * np.array(normal))
        indents = np.zeros((size, size))
        max_indent = INDENT_AT_1_N * normal_force ** (2 / 3)
        for row in range(size):
            for column in range(size):
                x, y = gel_points[row, column, 0], gel_points[row, column, 1]
                z = gel_points[row, column, 2]
                dx, dy, dz = x - contact[0], y - contact[1], z - contact[2]
                if dx * dx + dy * dy + dz * dz > IMPRINT_RADIUS**2:
                    continue
                # Undo the shear displacement, and project back onto the gel's surface.
                nx, ny, nz = _compute_gel_normal(x - drag[0], y - drag[1], z - drag[2])
                x, y = nx * hand.TIP_RADIUS, ny * hand.TIP_RADIUS
                z = min(z - drag[2], hand.DISTAL_LENGTH) + nz * hand.TIP_RADIUS
                distance = _compute_prism_distance(
                    outline,
                    length,
                    pose[0, 0] * x + pose[0, 1] * y + pose[0, 2] * z + pose[0, 3],
                    pose[1, 0] * x + pose[1, 1] * y + pose[1, 2] * z + pose[1, 3],
                    pose[2, 0] * x + pose[2, 1] * y + pose[2, 2] * z + pose[2, 3],
                )
                depth_mm = max(max_indent - distance, 0.0) * 1e3
                # Gel accumulates in the direction of shear, and its skin rounds the imprint's edge.
                shear_gain = np.exp((dx * drag[0] + dy * drag[1] + dz * drag[2]) * 6e4)
                falloff = min(4 - 4 * (dx * dx + dy * dy + dz * dz) / IMPRINT_RADIUS**2, 1.0)
                indents[row, column] = depth_mm * depth_mm / (depth_mm + 0.4) * shear_gain * falloff
        for row in range(1, size - 1):
            for column in range(1, size - 1):
                # The LEDs form a ring at the base, so slopes that face outward are brighter.
                offset_y, offset_x = row + 0.5 - size / 2, column + 0.5 - size / 2
                slope = (indents[row + 1, column] - indents[row - 1, column]) * offset_y
                slope += (indents[row, column + 1] - indents[row, column - 1]) * offset_x
                slope *= size / np.sqrt(offset_y * offset_y + offset_x * offset_x)
                brightness = 0.22 * indents[row, column] - 0.011 * slope
                shading[finger, row, column] = brightness / (1 + abs(brightness))


@jit_kernel
def _compute_gel_normal(x: float, y: float, z: float) -> tuple[float, float, float]:
    """Return the outward unit normal of the gel nearest to a point in the tip frame."""
    z = max(z - hand.DISTAL_LENGTH, 0.0)
    norm = np.sqrt(x * x + y * y + z * z) + 1e-12
    return x / norm, y / norm, z / norm


@jit_kernel
def _compute_prism_distance(
    outline: np.ndarray, length: float, x: float, y: float, z: float
) -> float:
    """Return the signed distance from a point in the part's frame to the prism; negative inside."""
    min_squared, is_inside = 1.0, False
    ax, ay = outline[-1, 0], outline[-1, 1]
    for index in range(len(outline)):
        bx, by = outline[index, 0], outline[index, 1]
        ex, ey, px, py = bx - ax, by - ay, x - ax, y - ay
        fraction = min(max((px * ex + py * ey) / (ex * ex + ey * ey), 0.0), 1.0)
        min_squared = min(min_squared, (px - fraction * ex) ** 2 + (py - fraction * ey) ** 2)
        if (ay > y) != (by > y) and (px * ey < py * ex) == (ey > 0):
            is_inside = not is_inside
        ax, ay = bx, by
    radial = -np.sqrt(min_squared) if is_inside else np.sqrt(min_squared)
    axial = max(-z, z - length)
    return np.hypot(radial, axial) if radial > 0 and axial > 0 else max(radial, axial)


@jit_kernel
def _apply_shading(
    backgrounds: np.ndarray,
    shading: np.ndarray,
    noise_bank: np.ndarray,
    noise_offsets: np.ndarray,
    noise_percent: float,
) -> np.ndarray:
    images = np.empty_like(backgrounds)
    for index in range(len(images)):
        for pixel in range(images.shape[1]):
            noise = 0.01 * noise_percent * noise_bank[noise_offsets[index] + pixel]
            gain = 1 + shading[index, pixel] + noise
            for channel in range(3):
                level = backgrounds[index, pixel, channel] * gain + 0.5
                images[index, pixel, channel] = min(max(level, 0.0), 255.0)
    return images
