"""Randomized training scenes: variations of given parts, and procedurally generated outlines."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from shapely import MultiPoint, affinity

from sim_trainer.assemblies.catalog import HELD_OUT_PART_NAMES, PARTS, TRAINED_PART_NAMES
from sim_trainer.assemblies.interface import ROUND_SYMMETRY
from sim_trainer.assemblies.prism import PLASTIC_DENSITY, Part, create_prism_part
from sim_trainer.assemblies.triangulation import get_polygon_vertices, polar_to_cartesian
from sim_trainer.constants import MM
from sim_trainer.physics.scene import SceneSpec
from sim_trainer.randomization import SceneRandomizationConfig

MAX_HELD_OUT_OVERLAP = 0.88
"""The largest intersection over union of a generated outline with a held-out part's."""
_TRAINED_PARTS = tuple(PARTS[name] for name in TRAINED_PART_NAMES)
_SIMPLIFICATION_TOLERANCE = 0.3 * MM
"""Training outlines are simplified to this tolerance, since each side adds a contact to solve."""
_MIN_AREA = 500 * MM**2
_MIN_YAW_SENSITIVITY = 3.5 * MM


def generate_training_scenes(
    scene_count: int,
    config: SceneRandomizationConfig,
    rng: np.random.Generator,
    parts: Sequence[Part] = _TRAINED_PARTS,
) -> list[SceneSpec]:
    """Return scenes that cycle through `parts`, followed by scenes with generated outlines."""
    scenes = []
    for index in range(scene_count):
        if index < scene_count * (1 - config.generated_share):
            part = parts[index % len(parts)]
            ranges = config if part in _TRAINED_PARTS else _narrow_ranges_to_part(part, config)
            part = part.with_scale(rng.uniform(*ranges.size))
        else:
            part, ranges = generate_part(rng, config.lopsided_share), config
        length = rng.uniform(*ranges.length_mm) * MM
        # Log-uniform, because small clearances need the most training.
        clearance = np.exp(rng.uniform(*np.log(ranges.clearance_mm))) * MM
        # A simplified round part must still fit at any yaw.
        facet_allowance = _SIMPLIFICATION_TOLERANCE / 2 if part.symmetry == ROUND_SYMMETRY else 0
        part = replace(
            part,
            outline=part.outline.simplify(_SIMPLIFICATION_TOLERANCE),
            clearance=clearance + facet_allowance,
            mass=PLASTIC_DENSITY * part.outline.area * length * rng.uniform(*ranges.mass),
            length=length,
        )
        scenes.append(
            SceneSpec(
                part,
                socket_depth=rng.uniform(*config.socket_depth_mm) * MM,
                margins=tuple(np.tile(rng.uniform(14, 22, 2), 2) * MM),
                socket_friction=rng.uniform(*config.socket_friction),
                finger_friction=rng.uniform(*config.finger_friction),
                finger_stiffness=rng.uniform(*config.finger_stiffness),
            )
        )
    return scenes


def _narrow_ranges_to_part(
    part: Part, config: SceneRandomizationConfig
) -> SceneRandomizationConfig:
    """Return ranges close to `part`'s own values, for a part that the user asked to train on."""
    relative_density = part.mass / (PLASTIC_DENSITY * part.outline.area * part.length)
    ranges = {
        "size": (0.98, 1.02),
        "length_mm": np.multiply((0.95, 1.05), part.length / MM),
        "clearance_mm": np.multiply((0.6, 1.4), part.clearance / MM),
        "mass": np.multiply((0.8, 1.1), relative_density),
    }
    return config.model_copy(update=ranges)


def generate_part(rng: np.random.Generator, asymmetry_probability: float) -> Part:
    """Return a part 25–60 mm across that resembles no held-out part.

    With `asymmetry_probability` its outline is asymmetric and has a random orientation. Otherwise
    it is mirror-symmetric about the x axis.
    """
    is_asymmetric = rng.random() < asymmetry_probability
    samplers = _sample_convex_polygon, _sample_superellipse, _sample_lobed_outline
    while True:
        points = samplers[rng.choice(3, p=(0.5, 0.25, 0.25))](rng)
        if is_asymmetric:
            points = _break_symmetry(points, rng)
        points *= rng.uniform(25, 60, 2) / np.ptp(points, axis=0)
        part = create_prism_part("generated", points, 0.5, symmetry=1)
        if (
            part.outline.area > _MIN_AREA
            and _compute_yaw_sensitivity(part) > _MIN_YAW_SENSITIVITY
            and not resembles_held_out_part(part)
        ):
            return part


def resembles_held_out_part(part: Part) -> bool:
    """Return whether `part` exceeds `MAX_HELD_OUT_OVERLAP` at a yaw of 0°, 30°, 45° or 90°."""
    outlines = [affinity.rotate(part.outline, angle, origin=(0, 0)) for angle in (0, 30, 45, 90)]
    return any(
        outline.intersection(held_out).area > MAX_HELD_OUT_OVERLAP * outline.union(held_out).area
        for outline in outlines
        for held_out in (PARTS[name].outline for name in HELD_OUT_PART_NAMES)
    )


def _compute_yaw_sensitivity(part: Part) -> float:
    """Return the outline's mean normal displacement per radian of yaw, in metres.

    Near zero, the part's yaw is unobservable.
    """
    points = get_polygon_vertices(part.outline.segmentize(2 * MM))
    edges = np.roll(points, -1, axis=0) - points
    return float(np.abs(((points + edges / 2) * edges).sum(1)).sum() / part.outline.length)


def _break_symmetry(points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Enlarge the outline by up to 20% in one random direction, and rotate it randomly."""
    angles = np.arctan2(points[:, 1], points[:, 0])
    rotation, bulge_angle = rng.uniform(0, 2 * np.pi, 2)
    radii = np.hypot(*points.T) * (1 + 0.2 * np.cos(angles - bulge_angle))
    return polar_to_cartesian(angles + rotation, radii)


def _sample_convex_polygon(rng: np.random.Generator) -> np.ndarray:
    side_count = rng.choice((3, 4, 4, 4, 5, 6, 6))
    angles = (np.arange(side_count) + rng.choice((0, 0.5, 0.5))) * 2 * np.pi / side_count
    points = polar_to_cartesian(angles, 1.0)
    # Half of the polygons taper along x.
    points[:, 1] *= 1 + rng.choice((0, 0.4)) * rng.uniform(-1, 1) * points[:, 0]
    points[:, 0] *= rng.choice((-1, 1))
    return np.array(MultiPoint(points).convex_hull.exterior.coords)[:-1]


def _sample_superellipse(rng: np.random.Generator) -> np.ndarray:
    points = polar_to_cartesian(np.arange(24) * np.pi / 12, 1.0)
    return np.sign(points) * np.abs(points).round(9) ** rng.uniform(0.4, 1.2)


def _sample_lobed_outline(rng: np.random.Generator) -> np.ndarray:
    lobe_count = rng.choice((3, 4, 5, 6))
    angles = np.arange(6 * lobe_count) * np.pi / (3 * lobe_count)
    amplitude = rng.uniform(0.1, 0.35) * rng.choice((-1, 1))
    return polar_to_cartesian(angles, 1 + amplitude * np.cos(lobe_count * angles))
