"""Driver for the Kinova Gen3 arm.

The Kortex API runs in a subprocess, `kortex_bridge.py`, which documents the messages exchanged.
This module converts Kortex's conventions (degrees, Euler angles and the tool frame configured in
the arm) to those of `ArmDriver`.
"""

import json
import os
import select
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import Any, Self

import numpy as np
from pydantic import Field, SecretStr, model_validator
from scipy.spatial.transform import Rotation

from policy_runtime.drivers.arms.kinova import kortex_bridge
from policy_runtime.drivers.interface import Device, FilePath, FlangeState
from policy_runtime.errors import PegboardError
from policy_runtime.geometry.poses import make_pose, shift_twist

_CONNECT_TIMEOUT_S = 20.0
_STOP_TIMEOUT_S = 0.4


class KinovaConfig(Device):
    """The `[arm]` table for `driver = "kinova"`."""

    address: str = Field(pattern=r"^[\w.-]+$")
    """The arm's IP address, in quotes."""
    username: str = Field(max_length=200)
    """As in the arm's web app."""
    password: SecretStr = Field(max_length=200)
    """As in the arm's web app, in quotes."""
    wheel: FilePath | None = None
    """The kortex_api wheel, as downloaded from Kinova."""
    interpreter: FilePath | None = None
    """A Python in which kortex_api is installed."""
    port: int = Field(default=10000, ge=1, lt=2**16)
    feedback_port: int = Field(default=10001, ge=1, lt=2**16)
    inactivity_ms: int = Field(default=200, ge=200, le=2000)
    """The arm stops by itself after this many milliseconds without a message."""

    @model_validator(mode="after")
    def _require_one_client(self) -> Self:
        if (self.wheel is None) == (self.interpreter is None):
            raise ValueError(
                "give either wheel, the path of Kinova's kortex_api wheel, or interpreter, a "
                "Python in which that is installed"
            )
        return self

    def open(self) -> "KinovaDriver":
        return KinovaDriver(self)


class KinovaDriver:
    """`ArmDriver` that starts and supervises the Kortex bridge subprocess.

    If the bridge exits or hangs, the driver latches a fault and starts one replacement bridge,
    whose only purpose is to stop the arm. That fault lasts until the driver is reopened.
    """

    def __init__(self, config: KinovaConfig) -> None:
        self._config = config
        self._request_ids, self._completed_request_id = count(1), 0
        self._state: FlangeState | None = None
        self._tool_position = np.zeros(3)
        """The origin of the arm's configured tool frame, in the base frame."""
        self._fault: str | None = None
        self._has_sent_command = False
        self._arm_lock = _acquire_arm_lock(config)
        self._start_bridge(is_replacement=False)
        self._receive_until(lambda: bool(self._state or self._fault), _CONNECT_TIMEOUT_S)
        if not self._state:
            self.close()
            message = f"The arm sends no feedback from UDP port {config.feedback_port}."
            raise PegboardError(self._fault or f"{message} Check the firewall.")

    def read(self) -> FlangeState | None:
        self._receive_messages(0)
        if self._fault:
            raise PegboardError(self._fault)
        return self._state

    def send_twist(self, twist: np.ndarray) -> None:
        if self._state and not self._fault:
            tool_twist = shift_twist(
                twist, self._tool_position - self._state.base_from_flange[:3, 3]
            )
            kortex_twist = [*tool_twist[:3].tolist(), *np.degrees(tool_twist[3:]).tolist()]
            self._has_sent_command = True
            self._send_message(type="twist", twist=kortex_twist, issue_time=time.monotonic())

    def stop(self) -> None:
        """Stop the arm. A connection's first command waits until no other session has control."""
        is_first_command, self._has_sent_command = not self._has_sent_command, True
        request = ("acquire", _CONNECT_TIMEOUT_S) if is_first_command else ("stop", _STOP_TIMEOUT_S)
        if not self._send_request(*request):
            self._replace_bridge("The arm's driver hung.")

    def clear_faults(self) -> None:
        self._send_request("clear", _CONNECT_TIMEOUT_S)
        self.read()

    def close(self) -> None:
        self._socket.close()
        with suppress(subprocess.TimeoutExpired):
            self._bridge.wait(1)
        self._bridge.kill()
        self._bridge.wait()
        self._arm_lock.close()

    def _start_bridge(self, is_replacement: bool) -> None:
        config, environment = self._config, dict(os.environ)
        for key, path in (("wheel", config.wheel), ("interpreter", config.interpreter)):
            if path and not path.exists():
                raise PegboardError(f"There is no {path}. Correct arm.{key} in the cell file.")
        if config.wheel:
            # The wheel is imported without installation. Its generated code is so old that only
            # protobuf's pure-Python implementation loads it.
            search_paths = str(config.wheel), environment.get("PYTHONPATH")
            environment["PYTHONPATH"] = os.pathsep.join(filter(None, search_paths))
            environment["PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION"] = "python"
        self._socket, bridge_socket = socket.socketpair(type=socket.SOCK_SEQPACKET)
        command = [config.interpreter or sys.executable, kortex_bridge.__file__]
        try:
            # In a new session the bridge survives Ctrl-C, and can stop the arm.
            self._bridge = subprocess.Popen(
                [*map(str, command), str(bridge_socket.fileno())],
                pass_fds=[bridge_socket.fileno()],
                env=environment,
                stdin=subprocess.DEVNULL,
                start_new_session=True,
            )
        except OSError as error:
            raise PegboardError(
                f"Cannot run {command[0]} ({error.strerror}). Correct arm.interpreter."
            ) from None
        finally:
            bridge_socket.close()
        self._is_bridge_replaced = is_replacement
        overrides = {"password": config.password.get_secret_value(), "stop_first": is_replacement}
        self._send_message(**config.model_dump(mode="json") | overrides)

    def _replace_bridge(self, fault: str) -> None:
        """Latch `fault`, and stop the arm from a new session in case its timeout did not."""
        self._fault = self._fault or fault
        if self._state and not self._is_bridge_replaced:
            self._bridge.kill()
            self._bridge.wait()
            self._socket.close()
            self._start_bridge(is_replacement=True)

    def _send_request(self, request_type: str, timeout_s: float) -> bool:
        """Return whether the bridge completed the request in time. A replacement is not awaited."""
        request_id = next(self._request_ids)
        self._send_message(type=request_type, request_id=request_id)
        return self._is_bridge_replaced or self._receive_until(
            lambda: self._completed_request_id == request_id, timeout_s
        )

    def _send_message(self, **fields: Any) -> None:
        with suppress(OSError):
            self._socket.send(json.dumps(fields).encode(), socket.MSG_DONTWAIT)

    def _receive_until(self, condition: Callable[[], bool], timeout_s: float) -> bool:
        deadline = time.monotonic() + timeout_s
        while not condition() and time.monotonic() < deadline and self._receive_messages(0.05):
            pass
        return condition()

    def _receive_messages(self, timeout_s: float) -> bool:
        """Process all pending messages, waiting only for the first. False if the bridge exited."""
        while select.select([self._socket], [], [], timeout_s)[0]:
            try:
                message, timeout_s = json.loads(self._socket.recv(65536)), 0
            except (ConnectionError, json.JSONDecodeError):
                self._replace_bridge("The arm's driver has ended.")
                return False
            self._completed_request_id = message.get("request_id", self._completed_request_id)
            if not self._is_bridge_replaced:
                self._fault = message["fault"]
            if state := message.get("state"):
                base_from_tool = _parse_pose(state["pose"])
                base_from_flange = base_from_tool @ np.linalg.inv(_parse_pose(state["tool"]))
                self._state = FlangeState(state["time"], base_from_flange, np.array(state["force"]))
                self._tool_position = base_from_tool[:3, 3]
        return True


def _parse_pose(values: list[float]) -> np.ndarray:
    """Convert Kortex's position in metres and extrinsic x-y-z angles in degrees to (4, 4)."""
    return make_pose(values[:3], Rotation.from_euler("xyz", values[3:], degrees=True))


def _acquire_arm_lock(config: KinovaConfig) -> socket.socket:
    """Bind an abstract socket named for the arm. The kernel frees it however this process exits."""
    lock = socket.socket(socket.AF_UNIX)
    try:
        lock.bind(f"\0pegboard {config.address[:80]}:{config.port}")
    except OSError:
        lock.close()
        raise PegboardError(
            f"Another Pegboard is connected to the arm at {config.address}. Stop it first."
        ) from None
    return lock
