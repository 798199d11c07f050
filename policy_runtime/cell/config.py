"""The schema of a cell file. Keys name their units; all derived values are in SI units.

A field's docstring is shown to the operator as the hint in its validation errors. Stored
fingerprints hash the serialized tables, so adding, renaming or reordering a field in a table
invalidates the recorded set-up steps and the taught start pose.
"""

import hashlib
import math
from dataclasses import replace
from operator import attrgetter
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, SerializeAsAny, ValidationInfo, field_validator, model_validator
from scipy.spatial.transform import Rotation

from policy_runtime.drivers.interface import ConfigTable, Device
from policy_runtime.drivers.registry import (
    DEVICE_KINDS,
    SIMULATED_DRIVER,
    DeviceKind,
    load_config_class,
    resolve_driver_name,
)
from policy_runtime.geometry.poses import make_pose
from policy_runtime.safety.guard import SafetyLimits

Millimetres = Annotated[float, Field(ge=-3000, le=3000)]
PositionMm = tuple[Millimetres, Millimetres, Millimetres]
Degrees = Annotated[float, Field(ge=-360, le=360)]
_DEFAULT_LIMITS = SafetyLimits()


class ToolConfig(ConfigTable):
    """The `[tool]` table: the geometry of the hand and of the parts that it holds."""

    offset_mm: tuple[Millimetres, Millimetres, Annotated[float, Field(ge=50, le=600)]]
    """From the flange to the centre of the closed fingertips: x, y and z, in millimetres."""
    finger_reach_mm: float = Field(default=110, ge=20, le=300)
    """From the hand's axis to the outside of its open fingers."""
    part_reach_mm: float = Field(default=70, ge=20, le=300)
    """From the centre of the fingertips to the farthest corner of any part."""


class WorkspaceConfig(ConfigTable):
    """The `[workspace]` table: the box that the guard enforces, in the base frame."""

    low_mm: PositionMm
    """The minimum x, y and z of the fingers and the part, in millimetres from the arm's base."""
    high_mm: PositionMm
    """The maximum x, y and z, in millimetres."""
    socket_mm: PositionMm
    """The approximate centre of a socket's rim: x, y and z, in millimetres."""

    @model_validator(mode="after")
    def _check_extent(self) -> Self:
        if (np.subtract(self.high_mm, self.low_mm) < (250, 250, 150)).any():
            raise ValueError("high_mm must exceed low_mm by 250 mm in x and y, and by 150 mm in z")
        if not (np.clip(self.socket_mm, self.low_mm, self.high_mm) == self.socket_mm).all():
            raise ValueError("socket_mm must lie between low_mm and high_mm")
        return self


class LimitsConfig(ConfigTable):
    """The `[limits]` table: the guard's speed, tilt and force limits."""

    speed_mm_s: float = Field(default=50, ge=10, le=50)
    turn_degrees_s: float = Field(default=25, ge=5, le=25)
    tilt_degrees: float = Field(default=50, ge=25, le=50)
    """The maximum tilt of the hand from pointing down."""
    press_newtons: float = Field(default=_DEFAULT_LIMITS.vertical_force_thresholds[-1], ge=3, le=20)
    """The vertical force that blocks motion against it."""
    side_newtons: float = Field(
        default=_DEFAULT_LIMITS.horizontal_force_thresholds[-1], ge=3, le=20
    )
    """The horizontal force that blocks motion against it."""
    fault_newtons: float = Field(default=_DEFAULT_LIMITS.fault_force, ge=20, le=60)


class CalibrationConfig(ConfigTable):
    """The `[calibration]` table, which the Set-up page writes. None means not yet measured."""

    force_axes: Literal["base", "flange"] = "base"
    force_sign: Literal[1, -1] | None = None
    camera_position_mm: PositionMm | None = None
    camera_rotation_xyzw: tuple[float, float, float, float] | None = None
    hand_yaw_degrees: Degrees | None = None
    finger_sensors: tuple[str, str, str] | None = None
    """The sensors of the right finger, the left finger and the thumb."""
    finger_roll_degrees: tuple[Degrees, Degrees, Degrees] | None = None

    @model_validator(mode="after")
    def _check_camera_pose(self) -> Self:
        quaternion = self.camera_rotation_xyzw
        if (quaternion is None) != (self.camera_position_mm is None):
            raise ValueError("give both camera_position_mm and camera_rotation_xyzw, or neither")
        if quaternion and abs(math.hypot(*quaternion) - 1) > 0.01:
            raise ValueError("camera_rotation_xyzw must be a quaternion of length 1")
        return self

    @property
    def base_from_camera(self) -> np.ndarray | None:
        if not (self.camera_position_mm and self.camera_rotation_xyzw):
            return None
        rotation = Rotation.from_quat(self.camera_rotation_xyzw)
        return make_pose(np.divide(self.camera_position_mm, 1000), rotation)


class CellConfig(ConfigTable):
    """A validated cell file. A device that is None is simulated."""

    format: Literal[1] = 1
    """Write format = 1."""
    allow_unattended: bool = False
    """Write true or false."""
    arm: SerializeAsAny[Device | None]
    """Add the table [arm], with a driver."""
    hand: SerializeAsAny[Device | None]
    """Add the table [hand], with a driver."""
    camera: SerializeAsAny[Device | None]
    """Add the table [camera], with a driver."""
    tactile: SerializeAsAny[Device | None]
    """Add the table [tactile], with a driver."""
    tool: ToolConfig
    """Add the table [tool], with offset_mm."""
    workspace: WorkspaceConfig
    """Add the table [workspace], with low_mm, high_mm and socket_mm."""
    limits: LimitsConfig = LimitsConfig()
    calibration: CalibrationConfig = CalibrationConfig()

    @field_validator(*DEVICE_KINDS, mode="plain")
    @classmethod
    def _validate_device(cls, table: Any, info: ValidationInfo) -> Device | None:
        """Validate a device's table with the configuration class of the driver that it names."""
        kind = info.field_name or ""
        driver_name = resolve_driver_name(
            kind, table.get("driver") if isinstance(table, dict) else None
        )
        if driver_name == SIMULATED_DRIVER:
            return None
        return load_config_class(kind, driver_name).model_validate(
            table | {"driver": driver_name}, context=info.context
        )

    @property
    def hardware_devices(self) -> dict[DeviceKind, Device]:
        """The configuration of each device that is not simulated."""
        return {kind: device for kind in DEVICE_KINDS if (device := getattr(self, kind))}

    @property
    def socket_position(self) -> np.ndarray:
        """The nominal centre (3,) of a socket's rim, in the base frame."""
        return np.divide(self.workspace.socket_mm, 1000)

    @property
    def flange_from_ee(self) -> np.ndarray:
        """The tool offset, combined with the hand's calibrated mounting yaw."""
        yaw = Rotation.from_euler("z", self.calibration.hand_yaw_degrees or 0, degrees=True)
        return make_pose(np.divide(self.tool.offset_mm, 1000), yaw)

    @property
    def safety_limits(self) -> SafetyLimits:
        """The guard's limits, from the `[limits]`, `[workspace]` and `[tool]` tables."""
        limits = self.limits
        return replace(
            _DEFAULT_LIMITS,
            max_linear_speed=limits.speed_mm_s / 1000,
            max_angular_speed=math.radians(limits.turn_degrees_s),
            max_tilt=math.radians(limits.tilt_degrees),
            box_low=tuple(np.divide(self.workspace.low_mm, 1000).tolist()),
            box_high=tuple(np.divide(self.workspace.high_mm, 1000).tolist()),
            finger_reach=self.tool.finger_reach_mm / 1000,
            part_reach=self.tool.part_reach_mm / 1000,
            vertical_force_thresholds=_scale_thresholds(
                _DEFAULT_LIMITS.vertical_force_thresholds, limits.press_newtons
            ),
            horizontal_force_thresholds=_scale_thresholds(
                _DEFAULT_LIMITS.horizontal_force_thresholds, limits.side_newtons
            ),
            fault_force=limits.fault_newtons,
        )

    def compute_fingerprint(self, *keys: str) -> str:
        """Hash the values at `keys`, each a table ("tool") or a dotted key ("tool.offset_mm")."""
        values = [attrgetter(key)(self) for key in keys]
        serialized_values = [
            value.model_dump_json() if isinstance(value, ConfigTable) else value for value in values
        ]
        return hashlib.sha256(repr(serialized_values).encode()).hexdigest()[:16]


def _scale_thresholds(thresholds: tuple[float, ...], blocking_force: float) -> Any:
    """Scale the guard's force `thresholds` so that the last equals `blocking_force`."""
    return tuple(threshold * blocking_force / thresholds[-1] for threshold in thresholds)
