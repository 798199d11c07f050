"""A fake Kinova Gen3 on loopback. Like the real arm, it holds its last twist until stopped."""

import select
import socket
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any, Self

import numpy as np
from scipy.spatial.transform import Rotation

from tests.support.fakes import kortex_protocol as protocol
from tests.support.fakes.kortex_protocol import ARM_STATES, MESSAGE_CLASSES

PASSWORD = "hunter-two-é"
_TOOL_TRANSFORM = (0.0, 0.0, 0.12, 0.0, 0.0, 0.0)
"""A tool frame left in the arm's own configuration, which the driver must compensate for."""
_COMMAND_LATENCY_S = 0.025
_INTEGRATION_PERIOD_S = 0.005
_BASE_REFERENCE_FRAME = 3
_FUNCTION_NAMES = {function_id: name for name, function_id in protocol.FUNCTION_IDS.items()}
_CONTROL_COMMANDS = {"SendTwistCommand", "Stop", "ClearFaults", "SetServoingMode"}


@dataclass
class _Session:
    session_id: int = 0
    """0 until the client has logged in."""
    inactivity_timeout_s: float = 0.0
    last_message_time: float = 0.0


class _RpcError(Exception):
    """Rejects a request. The argument is a key of `ERROR_SUB_CODES`."""


class FakeGen3:
    """Serves the Kortex protocol on free ports. Tests set public attributes to inject faults."""

    def __init__(self, base_from_flange: np.ndarray) -> None:
        self._tool_position = (base_from_flange @ (*_TOOL_TRANSFORM[:3], 1))[:3]
        self._rotation = Rotation.from_matrix(base_from_flange[:3, :3])
        self.force = np.zeros(3)
        """The external force in base axes. It is reported negated, in tool axes."""
        self.twist = np.zeros(6)
        """The latched command: the tool frame's velocity in base axes, in m/s and degrees/s."""
        self.calls: deque[tuple[float, str]] = deque(maxlen=100_000)
        """The arrival time and function name of every request except for feedback."""
        self.stop_events: list[tuple[float, str]] = []
        """The time and cause of each transition to a zero twist."""
        self.arm_state, self.fault_bits = ARM_STATES["ARMSTATE_SERVOING_READY"], 0
        self.reply_delay_s = 0.0
        self.ignores_requests = False
        self.enforces_timeout = True
        self.angular_gain = 1.0
        """Scales the angular velocity, to model an arm whose units differ from its driver's."""
        self.linear_gain = 1.0
        """Scales the linear velocity. 0 models an arm that has stalled at a joint limit."""
        self.velocity_error = np.zeros(6)
        """Added to any nonzero twist, in m/s and degrees/s, as near a singularity."""
        self.control_grace_period_s = 7.5
        """Other sessions' control commands are refused for this long after a session's last."""
        self.emergency_stop_requires_control = False
        """Kinova does not document whether a session without control may send one."""
        self.clear_duration_s = 0.0
        """From ClearFaults until its reply, and until the arm is ready."""
        self.dropped_connection_count = 0
        """Command connections destroyed for exceeding their inactivity timeout."""
        self._controlling_session_id, self._last_control_time = 0, -np.inf
        self._twist_session, self._session_ids = _Session(), count(1)
        self._twist_queue: deque[tuple[float, np.ndarray]] = deque([(0.0, self.twist)])
        """The twist in effect and those that follow, each with the time when it takes effect."""
        self._tcp_listener = socket.create_server(("127.0.0.1", 0))
        self._udp_socket = socket.socket(type=socket.SOCK_DGRAM)
        self._udp_socket.bind(("127.0.0.1", 0))
        self.command_port = self._tcp_listener.getsockname()[1]
        self.feedback_port = self._udp_socket.getsockname()[1]
        self._is_running = True
        for loop in (self._accept_connections, self._serve_udp, self._integrate_motion):
            _start_thread(loop)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception_info: object) -> None:
        self._is_running = False
        for server_socket in (self._tcp_listener, self._udp_socket):
            with suppress(OSError):
                server_socket.shutdown(socket.SHUT_RDWR)
            server_socket.close()

    @property
    def base_from_flange(self) -> np.ndarray:
        pose = np.eye(4)
        pose[:3, :3] = self._rotation.as_matrix()
        pose[:3, 3] = self._tool_position - pose[:3, :3] @ _TOOL_TRANSFORM[:3]
        return pose

    def raise_fault(self, name: str) -> None:
        """Stop, and enter the fault state. `name` is a key of `FAULT_BITS`."""
        self.arm_state, self.fault_bits = ARM_STATES["ARMSTATE_IN_FAULT"], protocol.FAULT_BITS[name]
        self._latch_twist(np.zeros(6), "fault")

    def take_control(self) -> None:
        """Model a control command from another client, such as the web app."""
        self._controlling_session_id = next(self._session_ids)
        self._last_control_time = time.monotonic()

    def build_feedback(self) -> Any:
        """Return the `Feedback` message for the current state."""
        pose = (*self._tool_position, *self._rotation.as_euler("xyz", degrees=True))
        force = -self._rotation.inv().apply(self.force)
        fields: dict[str, float] = {"active_state": self.arm_state, "fault_bank_a": self.fault_bits}
        for name, value in zip(protocol.POSE_FIELDS, pose, strict=True):
            fields[f"tool_pose_{name}"] = value
        for axis, value in zip("xyz", force, strict=True):
            fields[f"tool_external_wrench_force_{axis}"] = value
        return MESSAGE_CLASSES["Feedback"](base=fields)

    def _latch_twist(self, twist: np.ndarray, stop_cause: str) -> None:
        if self.twist.any() and not twist.any():
            self.stop_events.append((time.monotonic(), stop_cause))
        self.twist = twist
        self._twist_queue.append((time.monotonic() + _COMMAND_LATENCY_S, twist))

    def _integrate_motion(self) -> None:
        previous_time = time.monotonic()
        while self._is_running:
            time.sleep(_INTEGRATION_PERIOD_S)
            now, session = time.monotonic(), self._twist_session
            has_timed_out = now - session.last_message_time > session.inactivity_timeout_s
            if self.enforces_timeout and self.twist.any() and has_timed_out:
                self._latch_twist(np.zeros(6), "timeout")
            while len(self._twist_queue) > 1 and self._twist_queue[1][0] <= now:
                self._twist_queue.popleft()
            interval_s, previous_time = now - previous_time, now
            delta = self._twist_queue[0][1] * interval_s
            if delta.any():
                delta += self.velocity_error * interval_s
                self._tool_position = self._tool_position + delta[:3] * self.linear_gain
                rotation = Rotation.from_rotvec(delta[3:] * self.angular_gain, degrees=True)
                self._rotation = rotation * self._rotation

    def _accept_connections(self) -> None:
        while True:
            _start_thread(self._serve_tcp, self._tcp_listener.accept()[0])

    def _serve_tcp(self, connection: socket.socket) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        session, send_reply = _Session(), partial(protocol.send_tcp_frame, connection)
        with connection:
            while self._is_running:
                has_timeout = session.session_id and self.enforces_timeout
                timeout_s = session.inactivity_timeout_s if has_timeout else None
                if not select.select([connection], [], [], timeout_s)[0] and self.enforces_timeout:
                    self.dropped_connection_count += 1
                    return
                self._handle_frame(protocol.receive_tcp_frame(connection), session, send_reply)

    def _serve_udp(self) -> None:
        sessions: dict[Any, _Session] = {}
        while self._is_running:
            data, address = self._udp_socket.recvfrom(65536)
            session = sessions.setdefault(address, _Session())
            self._handle_frame(
                data, session, lambda frame, to=address: self._udp_socket.sendto(frame, to)
            )

    def _handle_frame(self, data: bytes, session: _Session, send_reply: Callable[..., Any]) -> None:
        if self.ignores_requests or not data:
            return
        frame = MESSAGE_CLASSES["Frame"].FromString(data)
        session.last_message_time = time.monotonic()
        function_id = frame.header.service_info & 0xFFF_FFFF
        name, payload, error_code = _FUNCTION_NAMES.get(function_id, "unknown"), b"", 0
        if name != "RefreshFeedback":
            self.calls.append((session.last_message_time, name))
        try:
            is_logged_in = 0 < session.session_id == frame.header.message_info >> 16
            if name != "CreateSession" and not is_logged_in:
                raise _RpcError("INVALID_USER_SESSION_ACCESS")
            if name in _CONTROL_COMMANDS or (
                name == "ApplyEmergencyStop" and self.emergency_stop_requires_control
            ):
                self._acquire_control(session)
            if result := self._execute_rpc(name, frame.payload, session):
                payload = result.SerializeToString()
        except _RpcError as error:
            error_code = protocol.ERROR_SUB_CODES[str(error)]
        message_info = session.session_id << 16 | frame.header.message_info & 0xFFFF
        response = protocol.encode_frame(
            protocol.RESPONSE_FRAME, message_info, function_id, payload, error_code
        )
        if delay_s := self.reply_delay_s + self.clear_duration_s * (name == "ClearFaults"):
            threading.Timer(delay_s, _start_thread, (send_reply, response)).start()
        else:
            send_reply(response)

    def _acquire_control(self, session: _Session) -> None:
        now = session.last_message_time
        is_reserved = now - self._last_control_time < self.control_grace_period_s
        if is_reserved and session.session_id != self._controlling_session_id:
            raise _RpcError("SESSION_NOT_IN_CONTROL")
        self._controlling_session_id, self._last_control_time = session.session_id, now

    def _clear_faults(self) -> None:
        self.arm_state, self.fault_bits = ARM_STATES["ARMSTATE_SERVOING_READY"], 0

    def _execute_rpc(self, name: str, payload: bytes, session: _Session) -> Any:
        """Return the response message, or None for a function without one."""
        match name:
            case "CreateSession":
                request = MESSAGE_CLASSES["CreateSessionInfo"].FromString(payload)
                if (request.username, request.password) != ("admin", PASSWORD):
                    raise _RpcError("INVALID_PASSWORD")
                session.session_id = next(self._session_ids)
                session.inactivity_timeout_s = request.connection_inactivity_timeout / 1e3
            case "SendTwistCommand":
                self._accept_twist(MESSAGE_CLASSES["TwistCommand"].FromString(payload), session)
            case "Stop":
                self._latch_twist(np.zeros(6), name)
            case "ApplyEmergencyStop":
                self.arm_state = ARM_STATES["ARMSTATE_IN_FAULT"]
                self.fault_bits = protocol.FAULT_BITS["EMERGENCY_STOP_ACTIVATED"]
                self._latch_twist(np.zeros(6), name)
            case "ClearFaults" if self.fault_bits:
                threading.Timer(self.clear_duration_s, self._clear_faults).start()
            case "SetServoingMode":
                self.arm_state = ARM_STATES["ARMSTATE_SERVOING_READY"]
            case "GetArmState":
                return MESSAGE_CLASSES["ArmStateInformation"](active_state=self.arm_state)
            case "GetToolConfiguration":
                transform = dict(zip(protocol.POSE_FIELDS, _TOOL_TRANSFORM, strict=True))
                return MESSAGE_CLASSES["ToolConfiguration"](tool_transform=transform)
            case "RefreshFeedback":
                return self.build_feedback()
            case "unknown":
                raise _RpcError("UNSUPPORTED_METHOD")
        return None

    def _accept_twist(self, command: Any, session: _Session) -> None:
        if self.fault_bits:
            raise _RpcError("ROBOT_IN_FAULT")
        if self.arm_state != ARM_STATES["ARMSTATE_SERVOING_READY"]:
            raise _RpcError("WRONG_SERVOING_MODE")
        if command.reference_frame != _BASE_REFERENCE_FRAME:
            raise _RpcError("UNSUPPORTED_METHOD")
        self._twist_session = session
        twist = np.array([getattr(command.twist, name) for name in protocol.TWIST_FIELDS])
        self._latch_twist(twist, "zero twist")


def _start_thread(function: Callable[..., Any], *arguments: Any) -> None:
    """Run `function` on a daemon thread, which ends silently when its socket is closed."""

    def run() -> None:
        with suppress(OSError):
            function(*arguments)

    threading.Thread(target=run, daemon=True).start()
