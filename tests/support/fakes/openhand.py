"""A fake OpenHand: four Dynamixel servos behind a pseudo-terminal, in either protocol."""

import os
import threading
import time
import tty
from contextlib import suppress
from typing import Self

MOTOR_MINIMUMS = (0.0, 0.22, 0.13, 0.27)
_OPEN_POSITIONS = (0.0, 0.22, 0.83, 0.27)
"""As fractions of the encoder's range. The left finger's servo is reversed."""
_MAX_TICKS = 4095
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
"""Not imported from the driver, so that a wrong address there fails a test."""
_PING, _READ, _REBOOT, _STATUS = 1, 2, 8, 0x55
_DATA_LIMIT_ERROR, _ACCESS_ERROR = 6, 7
_OVERLOAD_BIT = 1 << 5
_YALE_CURRENT_LIMITS = {1: 25, 2: 259, 3: 259, 4: 259}
"""By servo id, as Yale's software leaves them in EEPROM: 0.04 and 0.4 of 648, rounded down."""


class FakeOpenHand:
    """XM430s in protocol 2, or MX-28s in protocol 1. Each reaches its goal position at once."""

    def __init__(self, protocol: int = 2) -> None:
        self._protocol = protocol
        self._register_names = {
            address: name for name, (address, _) in _CONTROL_TABLES[protocol].items()
        }
        self.servos = {
            servo_id: {
                "operating_mode": 3,
                "torque_enable": 0,
                "hardware_error": 0,
                "effort_limit": 1023,
                "temperature": 35,
                "present_position": round(_MAX_TICKS * position),
                "goal_position": round(_MAX_TICKS * position),
            }
            for servo_id, position in enumerate(_OPEN_POSITIONS, 1)
        }
        """By servo id, the raw value of each register."""
        if protocol == 2:
            for servo_id, limit in _YALE_CURRENT_LIMITS.items():
                self.servos[servo_id] |= {"current_limit": limit, "effort_limit": limit}
        self.model_number = 1020 if protocol == 2 else 29
        self.writes: list[tuple[int, str, int]] = []
        """The servo id, register and value of each accepted write."""
        self.reply_delays_s: list[float] = []
        """One for each of the next replies, as a busy computer or USB hub delays them."""
        self._master_fd, self._slave_fd = os.openpty()
        tty.setraw(self._slave_fd)
        self.port = os.ttyname(self._slave_fd)
        threading.Thread(target=self._serve_packets, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception_info: object) -> None:
        os.close(self._slave_fd)

    @property
    def is_closed(self) -> bool:
        thumb, threshold = self.servos[4], _MAX_TICKS * (_OPEN_POSITIONS[3] + 0.1)
        return bool(thumb["torque_enable"]) and thumb["present_position"] > threshold

    def overload_servo(self, servo_id: int) -> None:
        """Cause a shutdown, which disables an XM's torque and zeroes an MX's Torque Limit."""
        zeroed_register = "torque_enable" if self._protocol == 2 else "effort_limit"
        self.servos[servo_id] |= {"hardware_error": _OVERLOAD_BIT, zeroed_register: 0}

    def _serve_packets(self) -> None:
        header_size, checksum_size = (7, 2) if self._protocol == 2 else (4, 1)
        with suppress(OSError), os.fdopen(self._master_fd, "rb") as port:
            while header := port.read(header_size):
                servo_id, length = (
                    (header[4], _decode_integer(header[5:])) if self._protocol == 2 else header[2:]
                )
                body = port.read(length)
                is_valid = self._append_checksum(header + body[:-checksum_size]) == header + body
                if is_valid and servo_id in self.servos:
                    error_code, data = self._execute_instruction(
                        servo_id, body[0], body[1:-checksum_size]
                    )
                    if self.reply_delays_s:
                        time.sleep(self.reply_delays_s.pop(0))
                    os.write(self._master_fd, self._encode_status(servo_id, error_code, data))

    def _execute_instruction(
        self, servo_id: int, instruction: int, parameters: bytes
    ) -> tuple[int, bytes]:
        """Return the reply's error code and data. An unlisted instruction is taken as a write."""
        registers, is_xm = self.servos[servo_id], self._protocol == 2
        address_size = 2 if is_xm else 1
        address, data = _decode_integer(parameters[:address_size]), parameters[address_size:]
        name = self._register_names.get(address, "model_number")
        if instruction == _PING:
            return 0, (self.model_number.to_bytes(2, "little") + b"\x2e" if is_xm else b"")
        if instruction == _READ:
            size = _decode_integer(data)
            return 0, (registers.get(name, self.model_number) % 256**size).to_bytes(size, "little")
        if instruction == _REBOOT:
            registers |= {"hardware_error": 0, "torque_enable": 0}
            return 0, b""
        value = _decode_integer(data)
        is_locked = name == "operating_mode" and registers["torque_enable"]
        if len(data) != _CONTROL_TABLES[self._protocol][name][1] or is_locked:
            return _ACCESS_ERROR, b""
        if is_xm and name == "effort_limit" and value > registers["current_limit"]:
            return _DATA_LIMIT_ERROR, b""
        registers[name] = value
        self.writes.append((servo_id, name, value))
        if name == "goal_position" and registers["torque_enable"] and registers["effort_limit"]:
            registers["present_position"] = value
        if name == "operating_mode":
            registers["effort_limit"] = registers["current_limit"]
        if not is_xm and name == "effort_limit" and value:
            registers["hardware_error"] = 0
        return 0, b""

    def _encode_status(self, servo_id: int, error_code: int, data: bytes) -> bytes:
        shutdown_bits = self.servos[servo_id]["hardware_error"]
        if self._protocol == 1:
            error_byte = shutdown_bits | 8 * bool(error_code)
            header = bytes([255, 255, servo_id, len(data) + 2, error_byte])
            return self._append_checksum(header + data)
        error_byte = error_code | 0x80 * bool(shutdown_bits)
        header = bytes([255, 255, 253, 0, servo_id]) + (len(data) + 4).to_bytes(2, "little")
        return self._append_checksum(header + bytes([_STATUS, error_byte]) + data)

    def _append_checksum(self, packet: bytes) -> bytes:
        if self._protocol == 1:
            return packet + bytes([~sum(packet[2:]) & 255])
        crc = 0
        for byte in packet:
            crc ^= byte << 8
            for _ in range(8):
                crc = (crc << 1 ^ 0x8005 * (crc >> 15)) & 0xFFFF
        return packet + crc.to_bytes(2, "little")


def _decode_integer(data: bytes) -> int:
    return int.from_bytes(data, "little")
