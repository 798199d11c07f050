"""Dynamixel servos on one serial port, using protocol 1 (RX and MX) or protocol 2 (XM)."""

import fcntl
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from policy_runtime.errors import PegboardError
from policy_runtime.plugins import import_optional

_CONTROL_TABLES = {
    1: {
        "torque_enable": (24, 1),
        "goal_position": (30, 2),
        "effort_limit": (34, 2),
        "present_position": (36, 2),
        "temperature": (43, 1),
    },
    2: {
        "operating_mode": (11, 1),
        "current_limit": (38, 2),
        "torque_enable": (64, 1),
        "hardware_error": (70, 1),
        "effort_limit": (102, 2),
        "goal_position": (116, 4),
        "present_position": (132, 4),
        "temperature": (146, 1),
    },
}
"""By protocol: each register's address and size in bytes.

`effort_limit` is Torque Limit in protocol 1, and Goal Current in protocol 2.
"""
_FULL_SCALE_EFFORTS = {1: 1023, 2: 648}
"""By protocol: the raw `effort_limit` that Yale's software treats as an effort of 1."""
_MAX_POSITION_TICKS = {1: {28: 1023, 64: 1023, 29: 4095, 310: 4095}, 2: {1020: 4095, 1030: 4095}}
"""By protocol and model number: RX-28, RX-64, MX-28, MX-64; the XM430s. Others use other units."""
_FAULTS_BY_BIT = {
    0: "a wrong supply voltage",
    2: "overheating",
    3: "an encoder fault",
    5: "overload",
}
_SHUTDOWN_BITS = 0b100101
"""The bits of protocol 1's error byte that report a shutdown. The rest concern the last packet."""
_CURRENT_BASED_POSITION_MODE = 5
_COMM_SUCCESS = 0
_MAX_ATTEMPT_COUNT = 3
_LATE_REPLY_TIMEOUT_S = 0.1
_REBOOT_DURATION_S = 0.5


class DynamixelBus:
    """An exclusively locked serial port to which the servos are connected."""

    def __init__(self, path: Path, baud_rate: int, protocol: int) -> None:
        sdk = import_optional("dynamixel_sdk", "Install Pegboard again.")
        self.protocol, self._path = protocol, path
        self._port = sdk.PortHandler(str(path))
        self._packet_handler = sdk.PacketHandler(float(protocol))
        try:
            self._port.setBaudRate(baud_rate)
            fcntl.flock(self._port.ser, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise PegboardError(f"Another program is using the hand at {path}. Stop it.") from None
        except OSError as error:
            raise PegboardError(
                f"Cannot open the hand's port ({error}). Check hand.port, and that you are in the "
                "dialout group."
            ) from None

    def send_request(self, method_name: str, servo_id: int, *arguments: int) -> list[int]:
        """Call a `PacketHandler` method, with retries. Return its values, then the error byte."""
        method = getattr(self._packet_handler, method_name)
        try:
            for attempt_index in range(_MAX_ATTEMPT_COUNT):
                result = None
                # The SDK raises IndexError for a reply that is shorter than it expects.
                with suppress(IndexError):
                    *values, result, error_byte = method(self._port, servo_id, *arguments)
                if result != _COMM_SUCCESS or attempt_index > 0:
                    self._discard_late_replies()
                if result == _COMM_SUCCESS:
                    return [*values, error_byte]
        # pyserial propagates `termios.error`, which is not an OSError.
        except Exception as error:
            raise PegboardError(f"The hand's port failed ({error}). Check its cable.") from None
        raise PegboardError(
            f"Servo {servo_id} of the hand does not answer on {self._path}. Check its power and "
            "cable, and hand.ids, hand.baud and hand.protocol."
        )

    def close(self) -> None:
        self._port.closePort()

    def _discard_late_replies(self) -> None:
        """A reply does not identify its request, so a late one would answer the next request."""
        time.sleep(_LATE_REPLY_TIMEOUT_S)
        self._port.ser.reset_input_buffer()


@dataclass
class DynamixelServo:
    """One servo on a bus.

    Positions are fractions of the encoder's range. Efforts are fractions of `_FULL_SCALE_EFFORTS`.
    """

    bus: DynamixelBus
    servo_id: int

    def __post_init__(self) -> None:
        model_number = self.bus.send_request("ping", self.servo_id)[0]
        max_ticks_by_model = _MAX_POSITION_TICKS[self.bus.protocol]
        if model_number not in max_ticks_by_model:
            raise PegboardError(
                f"Servo {self.servo_id} is Dynamixel model {model_number}. The hand's driver "
                "supports RX-28, RX-64, MX-28 and MX-64 with protocol 1, and XM430 with protocol 2."
            )
        self._max_ticks = max_ticks_by_model[model_number]
        # An XM rejects a Goal Current above the Current Limit in its EEPROM.
        is_xm = self.bus.protocol == 2
        self._max_raw_effort = (
            self._read_register("current_limit") if is_xm else _FULL_SCALE_EFFORTS[1]
        )

    def is_torque_enabled(self) -> bool:
        return bool(self._read_register("torque_enable"))

    def read_position(self) -> float:
        ticks = self._read_register("present_position")
        # The SDK returns the signed 32-bit register as unsigned.
        return (ticks - 2**32 * (ticks >= 2**31)) / self._max_ticks

    def read_temperature_c(self) -> int:
        return self._read_register("temperature")

    def read_fault(self) -> str | None:
        """Return the cause of a shutdown as a noun phrase, or None if there is no shutdown."""
        if self.bus.protocol == 2:
            fault_bits = self._read_register("hardware_error")
        else:
            torque_limit, error_byte = self._read_register_and_error("effort_limit")
            fault_bits = error_byte & _SHUTDOWN_BITS
            # A shutdown zeroes Torque Limit, which stays zero after the error condition ends.
            if not fault_bits and torque_limit == 0:
                return "an alarm that set its Torque Limit to 0"
        faults = (fault for bit, fault in _FAULTS_BY_BIT.items() if fault_bits >> bit & 1)
        return next(faults, "an electrical fault") if fault_bits else None

    def clear_fault(self, effort: float) -> None:
        """Reset a servo that has shut down, leaving its torque off.

        An RX or MX stays shut down until its Torque Limit is rewritten, here to `effort`.
        """
        if self.bus.protocol == 2:
            self.bus.send_request("reboot", self.servo_id)
            time.sleep(_REBOOT_DURATION_S)
        else:
            self._write_register("torque_enable", 0)
            self.set_effort_limit(effort)

    def move_to(self, position: float, effort: float) -> None:
        """Limit the effort, enable torque and set the goal position, in that order."""
        is_enabled = self.is_torque_enabled()
        if (
            self.bus.protocol == 2
            and self._read_register("operating_mode") != _CURRENT_BASED_POSITION_MODE
        ):
            # Plain position mode ignores Goal Current, and the mode changes only with torque off.
            self._write_register("torque_enable", 0)
            is_enabled = False
            self._write_register("operating_mode", _CURRENT_BASED_POSITION_MODE)
        self.set_effort_limit(effort)
        if not is_enabled:
            self._write_register("torque_enable", 1)
        self._write_register("goal_position", round(min(max(position, 0), 1) * self._max_ticks))

    def set_effort_limit(self, effort: float) -> None:
        raw_effort = max(round(effort * _FULL_SCALE_EFFORTS[self.bus.protocol]), 1)
        self._write_register("effort_limit", min(raw_effort, self._max_raw_effort))

    def _read_register(self, register: str) -> int:
        return self._read_register_and_error(register)[0]

    def _read_register_and_error(self, register: str) -> list[int]:
        address, size = _CONTROL_TABLES[self.bus.protocol][register]
        return self.bus.send_request(f"read{size}ByteTxRx", self.servo_id, address)

    def _write_register(self, register: str, value: int) -> None:
        address, size = _CONTROL_TABLES[self.bus.protocol][register]
        (error_byte,) = self.bus.send_request(f"write{size}ByteTxRx", self.servo_id, address, value)
        # Shutdown flags (bit 7 in protocol 2) do not mean that this write failed.
        if error_byte & (0x7F if self.bus.protocol == 2 else ~_SHUTDOWN_BITS):
            raise PegboardError(
                f"Servo {self.servo_id} of the hand rejected {register} = {value} (address "
                f"{address}). Check its limits in Dynamixel Wizard."
            )
