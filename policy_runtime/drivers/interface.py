"""The public driver API, for built-in drivers and plug-ins.

A driver has two classes: a `Device` subclass that declares its keys in the cell file, and the
object returned by its `open`, which implements one of the four driver protocols.

Each driver runs in its own process, and raises `PegboardError` for any failure that an operator
can correct. Calibration is applied above this layer, so a driver reports uncalibrated readings.
"""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Protocol, get_args, get_origin

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo, model_validator

from policy_runtime.devices import Intrinsics


def _resolve_path(path: Path, info: ValidationInfo) -> Path:
    """Expand `~`, and resolve `path` against the directory given as the validation context."""
    if path == Path():
        raise ValueError("give a path")
    try:
        return (info.context or Path()) / path.expanduser()
    except RuntimeError:
        raise ValueError("write a home folder as ~/") from None


FilePath = Annotated[Path, AfterValidator(_resolve_path)]
"""A path in the cell file. A relative path starts at the cell file's directory."""


def match_choice(value: Any, choices: Sequence[Any]) -> Any:
    """Return the one choice that a string spells, ignoring case and outer spaces, or `value`."""
    if not isinstance(value, str) or value in choices:
        return value
    matches = [choice for choice in choices if str(choice).lower() == value.strip().lower()]
    return matches[0] if len(matches) == 1 else value


def _list_literal_choices(annotation: Any) -> list[Any]:
    """Return the values of a `Literal` annotation, or of the `Literal` members of a union."""
    members = (annotation, *get_args(annotation))
    literals = [member for member in members if get_origin(member) is Literal]
    return [value for literal in literals for value in get_args(literal)]


class ConfigTable(BaseModel):
    """A TOML table of the cell file.

    A field's docstring is appended to that key's validation errors, so write it for the operator.
    Fingerprints hash the fields in order: adding or reordering one invalidates set-up results.
    """

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True
    )

    @model_validator(mode="before")
    @classmethod
    def _normalise_choices(cls, table: Any) -> Any:
        """Pydantic accepts a quoted number for a numeric field, but not for a `Literal` one."""
        if not isinstance(table, dict):
            return table
        return table | {
            key: match_choice(table[key], _list_literal_choices(field.annotation))
            for key, field in cls.model_fields.items()
            if key in table
        }


class Device(ConfigTable):
    """Base class of a device's configuration. A subclass's fields are the keys of its table."""

    driver: str

    @abstractmethod
    def open(self) -> Any:
        """Connect to the device without moving it, and return its driver."""


@dataclass(frozen=True)
class FlangeState:
    """One reading of the arm's tool flange."""

    time: float
    """When the reading was taken, by `time.monotonic()`."""
    base_from_flange: np.ndarray
    """(4, 4) pose in the base frame, in metres. The flange's z axis points out of the arm."""
    force: np.ndarray
    """(3,) external force in newtons. Set-up identifies its sign and its axes (base or flange)."""


@dataclass(frozen=True)
class Picture:
    """One RGB-D frame, as a camera driver returns it."""

    rgb: np.ndarray
    """(height, width, 3) uint8."""
    depth: np.ndarray
    """(height, width) in metres, aligned with `rgb`. Zero, NaN and infinities mean no reading."""
    intrinsics: Intrinsics
    """A pinhole model: the driver removes any lens distortion."""
    capture_time: float | None = None
    """When the sensor was exposed, by `time.monotonic()`. If None, the arrival time is used."""


class ArmDriver(Protocol):
    """A velocity-controlled arm. The arm must stop if the driver's process dies or hangs."""

    def read(self) -> FlangeState | None:
        """Return the latest state without blocking. Raise while the arm is in fault."""

    def send_twist(self, twist: np.ndarray) -> None:
        """Command the flange's velocity: shape (6,), in base axes, in m/s and then rad/s."""

    def stop(self) -> None:
        """Stop the arm, and return once the command has been delivered."""

    def clear_faults(self) -> None:
        """Reset the arm's faults without moving it."""

    def close(self) -> None:
        """Disconnect from the arm."""


class HandDriver(Protocol):
    """A hand with two commanded states, open and closed."""

    closed: bool
    """Whether the fingers are closed."""

    def grip(self, closed: bool) -> None:
        """Close or open the fingers, and return once they are stationary."""

    def check(self) -> None:
        """Raise if the hand is overloaded, overheated or not responding."""

    def clear_faults(self) -> None:
        """Reset the hand's faults."""

    def close(self) -> None:
        """Disconnect from the hand without releasing the part."""


class CameraDriver(Protocol):
    """An RGB-D camera."""

    def read(self) -> Picture | None:
        """Wait for the next frame. Return None if no valid one arrives within a short timeout."""

    def close(self) -> None:
        """Release the camera."""


class TactileDriver(Protocol):
    """Three camera-based tactile sensors, one on each fingertip."""

    names: tuple[str, ...]
    """One identifier per sensor. Set-up stores them, so they must not change after a reboot."""

    def read(self) -> list[np.ndarray] | None:
        """Wait for a new RGB image from each sensor, and return them in the order of `names`.

        Return None if they do not all arrive within a short timeout.
        """

    def close(self) -> None:
        """Release the sensors."""
