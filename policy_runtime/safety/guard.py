"""The guard: speed, force, tilt and workspace limits on every twist, in training and live control.

The functions are batched over n cells. Units are SI, and vectors are in base axes.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

# The finger envelope is a cylinder about the EE's z axis, approximated by an enclosing prism.
_ENVELOPE_SIDE_COUNT = 12
_ENVELOPE_VERTEX_ANGLES = np.tile(
    np.arange(_ENVELOPE_SIDE_COUNT) * 2 * np.pi / _ENVELOPE_SIDE_COUNT, 2
)
_ENVELOPE_VERTEX_Z_M = np.repeat([0.01, -0.11], _ENVELOPE_SIDE_COUNT)
"""In the EE frame: one end face at the open fingertips, and one at the fingers' base joints."""
_ENVELOPE_MARGIN_M = 0.004
"""Covers the difference between a rotating vertex's arc and the tangent that the guard assumes."""
_FORCE_SPEED_FRACTIONS = (1, 0.04, 0)
"""The allowed fraction of the speed limit at each of three force thresholds."""


@dataclass(frozen=True)
class SafetyLimits:
    """The guard's parameters. The defaults are those of training and of a simulated cell."""

    max_linear_speed: float = 0.05
    """Maximum linear speed of the EE, in m/s."""
    max_angular_speed: float = math.radians(25)
    """Maximum angular speed, in rad/s."""
    box_low: tuple[float, float, float] = (0.25, -0.25, 0.03)
    box_high: tuple[float, float, float] = (0.75, 0.25, 0.32)
    """The workspace's corners in the base frame. It bounds the EE, the part and the fingers."""
    part_reach: float = 0.0
    """Radius of a sphere about the EE that encloses the part in any orientation."""
    finger_reach: float = 0.0
    """Radius of the finger envelope, which encloses open and closed fingers. 0 disables it."""
    braking_time: float = 0.6
    """The speed toward a limit is at most the remaining distance divided by this time.

    It is three times the sum of the arm's lag and the deadman timeout, to prevent overshoot.
    """
    max_tilt: float = math.radians(50)
    """Maximum angle between the approach direction and straight down."""
    vertical_force_thresholds: tuple[float, float, float] = (1.2, 2.7, 4.5)
    """Vertical forces at which motion against the force starts to slow, creeps, and is blocked.

    During the arm's lag, the force rises by about 1 N per mm/s, so slowing must start early.
    """
    horizontal_force_thresholds: tuple[float, float, float] = (4.0, 6.0, 10.0)
    """The same three thresholds for the horizontal force."""
    fault_force: float = 40.0
    """A force of greater magnitude is a fault."""

    def scale_speeds(self, fraction: float) -> "SafetyLimits":
        """Return a copy whose linear and angular speed limits are multiplied by `fraction`."""
        return replace(
            self,
            max_linear_speed=fraction * self.max_linear_speed,
            max_angular_speed=fraction * self.max_angular_speed,
        )


def limit_twist(
    twist: np.ndarray, base_from_ee: np.ndarray, force: np.ndarray, limits: SafetyLimits
) -> np.ndarray:
    """Return the safe part (n, 6) of each desired twist.

    Args:
        twist: Desired EE twists, shape (n, 6).
        base_from_ee: EE poses, shape (n, 4, 4).
        force: Tared wrist forces, shape (n, 3).
        limits: Applied to all n cells. A cell with any non-finite input gets a zero twist.
    """
    is_valid = np.isfinite(twist.sum(1) + base_from_ee.sum((1, 2)) + force.sum(1))[:, None]
    twist, force = np.where(is_valid, twist, 0.0), np.where(is_valid, force, 0.0)
    base_from_ee = np.where(is_valid[..., None], base_from_ee, 0.0)

    linear, angular = _limit_speed(twist, limits)
    linear, angular = _limit_by_force(linear, angular, force, limits)
    angular = _limit_tilt(angular, base_from_ee[:, :3, 2], limits)
    return np.hstack(_limit_to_workspace(linear, angular, base_from_ee, limits))


def detect_force_fault(
    force: np.ndarray, force_since_tare: np.ndarray, limits: SafetyLimits
) -> np.ndarray:
    """Return, for each of n cells, whether its wrist force exceeds `limits.fault_force`.

    `force` (n, 3) is from `ForceTare.update_force`. `force_since_tare` (n, 3) is the reading minus
    `ForceTare.initial_offset`, so that drift compensation cannot conceal a slow press.
    """
    magnitude = np.maximum(_compute_norms(force), _compute_norms(force_since_tare))
    return magnitude[:, 0] > limits.fault_force


def compute_position_bounds(
    base_from_ee: np.ndarray, limits: SafetyLimits
) -> tuple[np.ndarray, np.ndarray]:
    """Return the lowest and highest EE position (3,) allowed at the orientation of one pose."""
    low, high = _shrink_workspace(limits, limits.part_reach)
    if limits.finger_reach:
        vertex_offsets = _compute_envelope_offsets(base_from_ee[None], limits)[0]
        envelope_low, envelope_high = _shrink_workspace(limits, _ENVELOPE_MARGIN_M)
        low = np.maximum(low, envelope_low - vertex_offsets.min(0))
        high = np.minimum(high, envelope_high - vertex_offsets.max(0))
    return low, high


def _limit_speed(twist: np.ndarray, limits: SafetyLimits) -> tuple[np.ndarray, np.ndarray]:
    """Return the linear and angular velocities (n, 3), scaled to within the speed limits."""
    # A common factor for both velocities preserves the centre of rotation.
    overspeed_ratio = np.maximum(
        _compute_norms(twist[:, :3]) / limits.max_linear_speed,
        _compute_norms(twist[:, 3:]) / limits.max_angular_speed,
    )
    twist = twist / np.maximum(overspeed_ratio, 1.0)
    return twist[:, :3], twist[:, 3:]


def _limit_by_force(
    linear: np.ndarray, angular: np.ndarray, force: np.ndarray, limits: SafetyLimits
) -> tuple[np.ndarray, np.ndarray]:
    """Slow translation against the force, and all rotation. Retreating is never limited."""
    for axis_mask, thresholds in (
        ((0, 0, 1), limits.vertical_force_thresholds),
        ((1, 1, 0), limits.horizontal_force_thresholds),
    ):
        component = force * axis_mask
        speed_fraction = np.interp(_compute_norms(component), thresholds, _FORCE_SPEED_FRACTIONS)
        linear = _clamp_component(linear, -component, limits.max_linear_speed * speed_fraction)
    rotation_fraction = np.interp(_compute_norms(force), _get_rotation_forces(limits), (1, 0))
    return linear, angular * rotation_fraction


def _get_rotation_forces(limits: SafetyLimits) -> tuple[float, float]:
    """Return the force at which rotation starts to slow, and the force that blocks it.

    The wrist measures no torque, so no direction of rotation is known to relieve the force.
    """
    blocking_force = min(
        2 * max(limits.vertical_force_thresholds[-1], limits.horizontal_force_thresholds[-1]),
        limits.fault_force / 2,
    )
    return blocking_force / 2, blocking_force


def _limit_tilt(angular: np.ndarray, approach: np.ndarray, limits: SafetyLimits) -> np.ndarray:
    """Near the tilt limit, slow all rotation except the component that reduces the tilt."""
    tilt = np.arccos(np.clip(-approach[:, 2:], -1, 1))
    tilt_axis = approach[:, [1, 0, 2]] * (1, -1, 0)
    restoring = angular - _clamp_component(angular, -tilt_axis, 0)
    # After the arm's lag, rotation about any other axis may increase the tilt too.
    fraction = np.clip(
        (limits.max_tilt - tilt) / (limits.max_angular_speed * limits.braking_time), 0, 1
    )
    return restoring + fraction * (angular - restoring)


def _limit_to_workspace(
    linear: np.ndarray, angular: np.ndarray, base_from_ee: np.ndarray, limits: SafetyLimits
) -> tuple[np.ndarray, np.ndarray]:
    """Slow the motion that takes the part's sphere or the finger envelope toward a boundary."""
    position = base_from_ee[:, :3, 3]
    min_linear, max_linear = _compute_velocity_bounds(position, limits.part_reach, limits)
    if limits.finger_reach:
        vertex_offsets = _compute_envelope_offsets(base_from_ee, limits)
        min_vertex, max_vertex = _compute_velocity_bounds(
            position[:, None] + vertex_offsets, _ENVELOPE_MARGIN_M, limits
        )
        # Each vertex's velocity due to the rotation alone, shape (n, vertex_count, 3).
        tangential = np.cross(angular[:, None], vertex_offsets)
        # The rotation must be safe with the EE at rest, so that no boundary forces a translation.
        max_speed = np.where(tangential > 0, max_vertex, -min_vertex) + 1e-12
        fraction = (max_speed / np.maximum(np.abs(tangential), max_speed)).min((1, 2))[:, None]
        angular, tangential = angular * fraction, tangential * fraction[..., None]
        min_linear = np.maximum(min_linear, np.minimum((min_vertex - tangential).max(1), 0))
        max_linear = np.minimum(max_linear, np.maximum((max_vertex - tangential).min(1), 0))
    return np.clip(linear, min_linear, max_linear), angular


def _shrink_workspace(limits: SafetyLimits, margin: float) -> tuple[np.ndarray, np.ndarray]:
    return np.add(limits.box_low, margin), np.subtract(limits.box_high, margin)


def _compute_velocity_bounds(
    points: np.ndarray, margin: float, limits: SafetyLimits
) -> tuple[np.ndarray, np.ndarray]:
    """Return per-axis velocity bounds that keep `points` (..., 3) `margin` inside the workspace.

    The bounds always include zero, so a point that is already outside may rest or return.
    """
    low, high = _shrink_workspace(limits, margin)
    braking_time = limits.braking_time
    return np.minimum(low - points, 0) / braking_time, np.maximum(high - points, 0) / braking_time


def _compute_envelope_offsets(base_from_ee: np.ndarray, limits: SafetyLimits) -> np.ndarray:
    """Return the vectors (n, vertex_count, 3) from the EE to the finger envelope's vertices."""
    radius = limits.finger_reach / np.cos(np.pi / _ENVELOPE_SIDE_COUNT)
    angles = _ENVELOPE_VERTEX_ANGLES
    vertices = np.column_stack(
        [radius * np.cos(angles), radius * np.sin(angles), _ENVELOPE_VERTEX_Z_M]
    )
    return vertices @ base_from_ee[:, :3, :3].swapaxes(1, 2)


def _compute_norms(vectors: np.ndarray) -> np.ndarray:
    """Return the Euclidean norms (n, 1) of `vectors` (n, 3)."""
    return np.sqrt((vectors * vectors).sum(1, keepdims=True))


def _clamp_component(
    velocity: np.ndarray, direction: np.ndarray, max_speed: np.ndarray | float
) -> np.ndarray:
    """Return `velocity` with its component along `direction` reduced to at most `max_speed`."""
    unit = direction / np.maximum(_compute_norms(direction), 1e-9)
    return velocity - unit * np.maximum((velocity * unit).sum(1, keepdims=True) - max_speed, 0)
