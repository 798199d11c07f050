"""Driver for the Yale OpenHand Model O: three tendon-driven fingers and a spread joint."""

import time
from typing import Annotated, Literal

from pydantic import Field, field_validator

from policy_runtime.drivers.hands.dynamixel import DynamixelBus, DynamixelServo
from policy_runtime.drivers.interface import Device, FilePath
from policy_runtime.errors import PegboardError

_SERVO_NAMES = ("spread", "right finger", "left finger", "thumb")
_SERVO_TRAVELS = (0.37, 0.7, 0.7, 0.7)
"""Each servo's travel from its motor minimum, as a fraction of the encoder's range."""
_REVERSED_SERVO = "left finger"
_SPREAD_EFFORTS = {1: 0.4, 2: 0.04}
"""By protocol, as in Yale's software: a fraction of torque on RX and MX, and of current on XM."""
_MAX_TEMPERATURE_C = 70
"""At 80 °C a servo shuts down, which drops the part."""
_OPEN_POSITION_TOLERANCE = 0.05
_TRAVEL_TIMEOUT_S = 5.0
_POLL_PERIOD_S = 0.15
_STATIONARY_TOLERANCE = 0.002
"""A servo is stationary if its position changes by less than this in one poll period."""
UnitFraction = Annotated[float, Field(ge=0, le=1)]
MotorMinimum = Annotated[float, Field(ge=-0.3, le=0.5)]
ServoId = Annotated[int, Field(ge=0, le=252)]


class OpenHandConfig(Device):
    """The `[hand]` table for `driver = "openhand"`."""

    port: FilePath
    """The U2D2's path, under /dev/serial/by-id."""
    ids: tuple[ServoId, ServoId, ServoId, ServoId]
    """Four servo ids: spread, right finger, left finger, thumb."""
    minimums: tuple[MotorMinimum, MotorMinimum, MotorMinimum, MotorMinimum]
    """This hand's tendon calibration, in the order of the ids: Yale's four motor minimums."""
    protocol: Literal[1, 2] = 2
    """2 for XM servos, 1 for RX and MX."""
    baud: Literal[9600, 57600, 115200, 1_000_000] = 57600
    spread: UnitFraction = 0.45
    """From 0, the two fingers facing each other, to 1, both facing the thumb."""
    closure: UnitFraction = 0.6
    """How far the fingers would close with no part in the hand, from 0 to 1."""
    grasp_effort: float = Field(default=0.4, gt=0, le=0.4)
    """The current limit while the fingers move. Robotis advises at most 0.4."""
    hold_effort: float = Field(default=0.2, gt=0, le=0.4)
    """The current limit while the fingers hold a part, lower so that the servos stay cool."""

    @field_validator("ids")
    @classmethod
    def _require_distinct_ids(cls, ids: tuple[int, ...]) -> tuple[int, ...]:
        if len(set(ids)) < len(ids):
            raise ValueError("an id is given twice")
        return ids

    def open(self) -> "OpenHandDriver":
        return OpenHandDriver(self)


class OpenHandDriver:
    """`HandDriver` for the Model O.

    Connecting and disconnecting write no register, so a part stays grasped through a restart.
    """

    def __init__(self, config: OpenHandConfig) -> None:
        self._config = config
        self._bus = DynamixelBus(config.port, config.baud, config.protocol)
        self._spread_effort = _SPREAD_EFFORTS[config.protocol]
        try:
            self._servos = {
                name: DynamixelServo(self._bus, servo_id)
                for name, servo_id in zip(_SERVO_NAMES, config.ids, strict=True)
            }
            self._finger_servos = {name: self._servos[name] for name in _SERVO_NAMES[1:]}
            self.closed = any(map(self._is_finger_closed, self._finger_servos))
        except PegboardError:
            self.close()
            raise

    def grip(self, closed: bool) -> None:
        config = self._config
        self._check_unpowered_positions()
        # Opening skips the health check, so that an overheated hand can release its part.
        if closed:
            self.check()
            spread_position = self._compute_position("spread", config.spread)
            self._servos["spread"].move_to(spread_position, self._spread_effort)
        closure = config.closure if closed else 0.0
        for name, servo in self._finger_servos.items():
            servo.move_to(self._compute_position(name, closure), config.grasp_effort)
        self.closed = closed
        self._wait_until_stationary()
        for servo in self._finger_servos.values():
            servo.set_effort_limit(config.hold_effort)

    def check(self) -> None:
        for name, servo in self._servos.items():
            if fault := servo.read_fault():
                raise PegboardError(f"The hand's {name} servo shut down from {fault}.")
            if (temperature := servo.read_temperature_c()) >= _MAX_TEMPERATURE_C:
                raise PegboardError(
                    f"The hand's {name} servo is at {temperature} °C. Open the hand and let it "
                    "cool."
                )
        self._check_unpowered_positions()

    def clear_faults(self) -> None:
        for name, servo in self._servos.items():
            if servo.read_fault():
                servo.clear_fault(
                    self._spread_effort if name == "spread" else self._config.hold_effort
                )
        self.check()

    def close(self) -> None:
        self._bus.close()

    def _compute_position(self, servo_name: str, closure: float) -> float:
        """Convert a closure, from 0 (open) to 1, to a fraction of the encoder's range."""
        index = _SERVO_NAMES.index(servo_name)
        travel_fraction = 1 - closure if servo_name == _REVERSED_SERVO else closure
        return self._config.minimums[index] + travel_fraction * _SERVO_TRAVELS[index]

    def _is_finger_closed(self, servo_name: str) -> bool:
        servo, open_position = self._servos[servo_name], self._compute_position(servo_name, 0)
        return (
            servo.is_torque_enabled()
            and abs(servo.read_position() - open_position) > _OPEN_POSITION_TOLERANCE
        )

    def _check_unpowered_positions(self) -> None:
        """Raise if an unpowered servo is past mid-range.

        Its encoder may have wrapped around, and it would then turn in the wrong direction.
        """
        for name, servo in self._servos.items():
            is_reversed = name == _REVERSED_SERVO
            if not servo.is_torque_enabled() and (servo.read_position() > 0.5) != is_reversed:
                raise PegboardError(
                    f"The hand's {name} servo rests past the middle of its range, and could shear "
                    "its gears. Turn it toward open by hand."
                )

    def _wait_until_stationary(self) -> None:
        """Return when no servo moves between two polls, or after `_TRAVEL_TIMEOUT_S`."""
        deadline = time.monotonic() + _TRAVEL_TIMEOUT_S
        previous_positions: list[float] = []
        while time.monotonic() < deadline:
            time.sleep(_POLL_PERIOD_S)
            positions = [servo.read_position() for servo in self._servos.values()]
            if previous_positions and all(
                abs(position - previous) < _STATIONARY_TOLERANCE
                for position, previous in zip(positions, previous_positions, strict=True)
            ):
                return
            previous_positions = positions
