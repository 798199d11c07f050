"""The twelve built-in parts, and the selection of parts by name."""

from collections.abc import Sequence

import numpy as np

from policy_runtime.errors import PegboardError
from sim_trainer.assemblies.interface import ROUND_SYMMETRY
from sim_trainer.assemblies.prism import Part, create_prism_part
from sim_trainer.assemblies.triangulation import polar_to_cartesian
from sim_trainer.constants import MM


def _divide_circle(angle_count: int) -> np.ndarray:
    return np.arange(angle_count) * 2 * np.pi / angle_count


def _build_ellipse(x_diameter: float, y_diameter: float) -> np.ndarray:
    # 72 sides stay within 0.03 mm of the curve at these sizes.
    return polar_to_cartesian(_divide_circle(72), 0.5) * (x_diameter, y_diameter)


def _build_trapezoid(height: float, near_base: float, far_base: float) -> np.ndarray:
    """Return a trapezoid whose height is along x. `near_base` is the side at the lower x."""
    vertices = [(0, -near_base), (2 * height, -far_base), (2 * height, far_base), (0, near_base)]
    return np.array(vertices) / 2


def _build_hexagon(width_across_corners: float) -> np.ndarray:
    return polar_to_cartesian(_divide_circle(6) + np.pi / 6, width_across_corners / 2)


def _build_flower() -> np.ndarray:
    """Return six lobes between diameters of 30 and 60 mm."""
    angles = _divide_circle(60)
    radii = 15 + 15 * np.abs(np.cos(3 * angles)).round(9) ** 0.7
    return polar_to_cartesian(angles + np.pi / 6, radii)


PARTS = {
    part.name: part
    for part in (
        # Name, outline in mm, clearance in mm, symmetry order.
        create_prism_part("cylinder", _build_ellipse(50, 50), 0.6, ROUND_SYMMETRY),
        create_prism_part("ellipse-small", _build_ellipse(35, 50), 1.0, 2),
        create_prism_part("triangle", np.array([(0, -23.5), (41, 0), (0, 23.5)]), 0.7, 1),
        create_prism_part("trapezoid", _build_trapezoid(20, 60, 30), 1.2, 1),
        create_prism_part("hexagon-small", _build_hexagon(40), 1.0, 6),
        create_prism_part("cuboid", _build_trapezoid(30, 32, 32), 0.3, 2),
        create_prism_part("rectangle", _build_trapezoid(40, 60, 60), 1.2, 2),
        create_prism_part("hexagon-large", _build_hexagon(50), 1.1, 6),
        create_prism_part("gum-box", _build_ellipse(52, 52), 0.35, ROUND_SYMMETRY),
        create_prism_part("flower", _build_flower(), 1.2, 6),
        create_prism_part("heavy-box", _build_trapezoid(45, 45, 45), 2.0, 4, mass=0.4),
        create_prism_part("ellipse-large", _build_ellipse(40, 60), 1.35, 2),
    )
}
TRAINED_PART_NAMES = tuple(PARTS)[:6]
HELD_OUT_PART_NAMES = tuple(PARTS)[6:]
"""No shipped policy was trained or tuned on these."""
PAPER_PART_NAMES = tuple(name for name in PARTS if name != "cuboid")
"""The eleven parts of the paper's Table I."""
PART_GROUPS = {
    "paper": PAPER_PART_NAMES,
    "trained": TRAINED_PART_NAMES,
    "held-out": HELD_OUT_PART_NAMES,
    "all": tuple(PARTS),
}


def find_part(name: str, custom_parts: Sequence[Part] = ()) -> Part:
    parts = PARTS | {part.name: part for part in custom_parts}
    if name not in parts:
        raise PegboardError(f"There is no part named {name!r}. Choose from: {', '.join(parts)}.")
    return parts[name]


def select_parts(
    names: str, custom_parts: Sequence[Part] = (), clearance_mm: float | None = None
) -> list[Part]:
    """Return the parts for comma-separated part and group `names`, in order and without repeats.

    `clearance_mm`, if given, replaces each part's clearance.
    """
    tokens = [token.strip() for token in names.split(",")]
    part_names = dict.fromkeys(name for token in tokens for name in PART_GROUPS.get(token, [token]))
    parts = [find_part(name, custom_parts) for name in part_names]
    if clearance_mm is None:
        return parts
    return [part.with_clearance(clearance_mm * MM) for part in parts]
