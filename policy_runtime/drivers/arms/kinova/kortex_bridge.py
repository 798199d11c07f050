"""The only process that communicates with a Gen3. A standalone script for Python 3.8 or later.

It logs in through the bare session stub. `SessionManager` would add a keep-alive thread, which
hides a hung loop from the arm's inactivity timeout. Here all traffic on the command connection
comes from one loop, and while the arm moves that traffic consists only of twists.

The arm destroys a connection that is silent for `inactivity_ms`, so the loop never blocks for
that long. It also refuses a session's control commands for 7.5 s after another session's last one.

Messages are JSON objects, one per packet, on the socket whose descriptor is the only argument.
The driver first sends the `[arm]` table and `stop_first`, and then requests, by `type`:

- "twist", with `twist` (of the tool frame, in base axes, in m/s and degrees/s) and `issue_time`.
- "stop", "acquire" (a stop that waits for control) and "clear", each with a `request_id`.

Every message to the driver has `fault`, the latched fault or null. It may also have `state`, a
feedback reading, or the `request_id` of a completed request.
"""

from __future__ import annotations

import json
import os
import select
import socket
import sys
import threading
import time
from concurrent.futures import TimeoutError as ReplyTimeoutError
from contextlib import suppress
from typing import Any

_DEADMAN_TIMEOUT_S = 0.15
"""A moving arm is stopped if no request arrives for this long, or if a twist is this old."""
_REPLY_TIMEOUT_MS = 150
_FEEDBACK_PERIOD_S = 0.02
_HANG_TIMEOUT_S = 0.75
_LOGIN_TIMEOUT_MS = 3000
_CLEAR_TIMEOUT_S = 5.0
_HEARTBEAT_PERIOD_S = 0.05
_CONTROL_TIMEOUT_S = 9.0
"""Longer than the arm's 7.5 s grace period for the session that last had control."""
_NOT_IN_CONTROL_MESSAGE = (
    "another session has control: stop using the arm's web app, gamepad and other clients, then "
    "clear the fault"
)
_SESSION_NOT_IN_CONTROL = 130
_AXES = ("x", "y", "z")
_POSE_FIELDS = (*_AXES, "theta_x", "theta_y", "theta_z")
_TWIST_FIELDS = [f"{kind}_{axis}" for kind in ("linear", "angular") for axis in _AXES]


class KortexBridge:
    """Relays the driver's requests to the arm over TCP, and the arm's UDP feedback in return."""

    def __init__(self, driver_socket: socket.socket, config: dict[str, Any]) -> None:
        from kortex_api.autogen.client_stubs.BaseCyclicClientRpc import BaseCyclicClient
        from kortex_api.autogen.client_stubs.ControlConfigClientRpc import ControlConfigClient
        from kortex_api.autogen.messages import Base_pb2
        from kortex_api.UDPTransport import UDPTransport

        self._driver_socket, self._config, self._base_pb2 = driver_socket, config, Base_pb2
        self._fault: str | None = None
        self._is_moving = False
        self._is_heartbeat_suspended = False
        """While true, no heartbeat is sent, so that the arm's inactivity timeout expires."""
        # The client's `connect` has no timeout of its own.
        socket.setdefaulttimeout(_LOGIN_TIMEOUT_MS / 1000)
        router = self._open_command_connection()
        if config["stop_first"]:
            self._stop_previous_session()
        tool = ControlConfigClient(router).GetToolConfiguration(
            options=_make_send_options(_LOGIN_TIMEOUT_MS)
        )
        self._flange_from_tool = [getattr(tool.tool_transform, name) for name in _POSE_FIELDS]
        # Over TCP, each reading would delay a twist by one of the arm's 25 ms cycles.
        router, self._feedback_session = self._log_in(UDPTransport(), config["feedback_port"], 2000)
        self._cyclic_client = BaseCyclicClient(router)
        self._last_loop_time = time.monotonic()

    def run(self) -> None:
        """Serve requests until the driver disconnects; then stop the arm and log out."""
        threading.Thread(target=self._publish_feedback, daemon=True).start()
        try:
            while self._process_requests():
                self._last_loop_time = time.monotonic()
                # Feedback messages also carry the fault, but feedback may have stopped.
                if self._fault:
                    _send_message(self._driver_socket, fault=self._fault)
        finally:
            if self._is_moving:
                self._stop_arm()
            for session in (self._command_session, self._feedback_session):
                with suppress(Exception):
                    session.CloseSession(options=_make_send_options(_REPLY_TIMEOUT_MS))

    def _process_requests(self) -> bool:
        """Run one loop iteration. Return False once the driver has disconnected."""
        requests: list[dict[str, Any]] = []
        timeout_s = _DEADMAN_TIMEOUT_S if self._is_moving else self._get_heartbeat_delay()
        while select.select([self._driver_socket], [], [], 0 if requests else timeout_s)[0]:
            packet = self._driver_socket.recv(4096)
            if not packet:
                return False
            requests.append(json.loads(packet))
        if not requests:
            self._stop_arm() if self._is_moving else self._send_heartbeat()
        for request in requests:
            if request["type"] == "twist":
                # Any later request supersedes a twist.
                if request is requests[-1]:
                    self._send_twist(request)
                continue
            if request["type"] == "clear":
                self._clear_faults()
            else:
                self._stop_arm(wait_for_control=request["type"] == "acquire")
            _send_message(self._driver_socket, request_id=request["request_id"], fault=self._fault)
        return True

    def _send_twist(self, request: dict[str, Any]) -> None:
        if self._fault or time.monotonic() - request["issue_time"] > _DEADMAN_TIMEOUT_S:
            self._stop_arm()
            return
        command = self._base_pb2.TwistCommand()
        command.reference_frame = self._base_pb2.CARTESIAN_REFERENCE_FRAME_BASE
        for index, name in enumerate(_TWIST_FIELDS):
            setattr(command.twist, name, request["twist"][index])
        # A zero twist ends the motion only once the arm has accepted it.
        self._is_moving = self._is_moving or any(request["twist"])
        if self._send_command("a twist", self._base_client.SendTwistCommand, command):
            self._is_moving = any(request["twist"])
        else:
            self._stop_arm()

    def _stop_arm(self, wait_for_control: bool = False) -> None:
        """Send Stop. If a moving arm does not accept it, let the inactivity timeout stop it."""
        is_accepted = self._send_command(
            "Stop", self._base_client.Stop, wait_for_control=wait_for_control
        )
        self._is_heartbeat_suspended = not is_accepted and (
            self._is_moving or self._is_heartbeat_suspended
        )
        self._is_moving = False

    def _stop_previous_session(self) -> None:
        """Stop a motion of the bridge that this one replaces, whose session may have control."""
        if self._send_command("Stop", self._base_client.Stop):
            return
        # Kinova's ROS 2 driver sends two, having found a single emergency stop unreliable.
        results = [
            self._send_command("an emergency stop", self._base_client.ApplyEmergencyStop)
            for _ in range(2)
        ]
        if not all(results):
            self._stop_arm(wait_for_control=True)

    def _get_heartbeat_delay(self) -> float:
        """Return the time until the next heartbeat is due, in seconds."""
        if self._is_heartbeat_suspended:
            return _HEARTBEAT_PERIOD_S
        return max(self._last_rpc_time + _HEARTBEAT_PERIOD_S - time.monotonic(), 0)

    def _send_heartbeat(self) -> None:
        """Send a heartbeat. If two in a row fail, the connection is lost: log in again."""
        if self._is_heartbeat_suspended:
            return
        for _ in range(2):
            with suppress(Exception):
                self._call_rpc(self._command_session.KeepAlive)
                return
        with suppress(Exception):
            self._transport.disconnect()
        try:
            self._open_command_connection()
        except Exception as error:
            self._fault = self._fault or f"The arm does not answer ({_describe_error(error)})."
            self._is_heartbeat_suspended = True

    def _clear_faults(self) -> None:
        if self._is_moving:
            self._stop_arm()
        self._is_heartbeat_suspended = False
        self._send_heartbeat()
        try:
            # Waiting longer for a slow reply would exceed the inactivity timeout.
            with suppress(ReplyTimeoutError):
                self._call_rpc(self._base_client.ClearFaults, wait_for_control=True)
            if self._wait_until_ready():
                self._fault = None
            else:
                self._fault = "The arm would not become ready. Release its emergency stop."
        except Exception as error:
            self._fault = f"The arm's fault could not be cleared ({_describe_error(error)})."

    def _wait_until_ready(self) -> bool:
        """Poll until the arm has been ready for longer than feedback can be in transit."""
        mode = self._base_pb2.ServoingModeInformation()
        mode.servoing_mode = self._base_pb2.SINGLE_LEVEL_SERVOING
        deadline, ready_time = time.monotonic() + _CLEAR_TIMEOUT_S, None
        while time.monotonic() < deadline:
            with suppress(ReplyTimeoutError):
                state = self._call_rpc(self._base_client.GetArmState).active_state
                if state == self._base_pb2.ARMSTATE_SERVOING_LOW_LEVEL:
                    self._call_rpc(self._base_client.SetServoingMode, mode)
                if state != self._base_pb2.ARMSTATE_SERVOING_READY:
                    ready_time = None
                elif ready_time is None:
                    ready_time = time.monotonic()
                elif time.monotonic() - ready_time > _REPLY_TIMEOUT_MS / 1000:
                    return True
            time.sleep(self._get_heartbeat_delay())
        return False

    def _send_command(
        self, description: str, method: Any, *arguments: Any, wait_for_control: bool = False
    ) -> bool:
        """Return whether the arm accepted a command. If it did not, latch a fault."""
        try:
            self._call_rpc(method, *arguments, wait_for_control=wait_for_control)
        except Exception as error:
            # The arm has stopped itself, and only its feedback gives the cause.
            if "in fault" in _describe_error(error):
                with suppress(Exception):
                    self._detect_faults(self._read_feedback())
            self._fault = (
                self._fault or f"The arm did not accept {description} ({_describe_error(error)})."
            )
            return False
        return True

    def _call_rpc(self, method: Any, *arguments: Any, wait_for_control: bool = False) -> Any:
        """Make an RPC. With `wait_for_control`, retry while another session has control."""
        deadline = time.monotonic() + _CONTROL_TIMEOUT_S * wait_for_control
        while True:
            self._last_rpc_time = time.monotonic()
            try:
                return method(*arguments, options=_make_send_options(_REPLY_TIMEOUT_MS))
            except Exception as error:
                if (
                    _describe_error(error) != _NOT_IN_CONTROL_MESSAGE
                    or time.monotonic() >= deadline
                ):
                    raise
            time.sleep(self._get_heartbeat_delay())

    def _publish_feedback(self) -> None:
        while True:
            poll_time = time.monotonic()
            # A lost reading is not reported: the control loop detects that the last one is stale.
            with suppress(Exception):
                feedback = self._read_feedback()
                self._detect_faults(feedback)
                pose = [getattr(feedback, f"tool_pose_{name}") for name in _POSE_FIELDS]
                force = [getattr(feedback, f"tool_external_wrench_force_{axis}") for axis in _AXES]
                state = {
                    "time": poll_time,
                    "pose": pose,
                    "force": force,
                    "tool": self._flange_from_tool,
                }
                _send_message(self._driver_socket, state=state, fault=self._fault)
            time.sleep(max(poll_time + _FEEDBACK_PERIOD_S - time.monotonic(), 0.001))

    def _read_feedback(self) -> Any:
        return self._cyclic_client.RefreshFeedback(
            options=_make_send_options(_REPLY_TIMEOUT_MS // 2)
        ).base

    def _detect_faults(self, feedback: Any) -> None:
        """Latch a fault if the arm is not ready, or if the request loop hangs during a motion."""
        base_pb2 = self._base_pb2
        ready_states = (
            base_pb2.ARMSTATE_SERVOING_READY,
            base_pb2.ARMSTATE_SERVOING_MANUALLY_CONTROLLED,
        )
        if feedback.active_state not in ready_states:
            state = base_pb2.ArmState.Name(feedback.active_state)[len("ARMSTATE_") :]
            causes = [
                name
                for name, bit in base_pb2.SafetyIdentifier.items()
                if bit & feedback.fault_bank_a
            ]
            self._fault = f"The arm reports: {_format_enum_name(', '.join([state, *causes]))}."
        elif self._is_moving and time.monotonic() - self._last_loop_time > _HANG_TIMEOUT_S:
            self._fault = self._fault or "The arm's driver hung."

    def _open_command_connection(self) -> Any:
        """Log in over TCP, and return the connection's router."""
        from kortex_api.autogen.client_stubs.BaseClientRpc import BaseClient
        from kortex_api.TCPTransport import TCPTransport

        self._transport, self._last_rpc_time = TCPTransport(), time.monotonic()
        router, self._command_session = self._log_in(
            self._transport, self._config["port"], self._config["inactivity_ms"]
        )
        self._base_client = BaseClient(router)
        return router

    def _log_in(self, transport: Any, port: int, inactivity_ms: int) -> tuple[Any, Any]:
        """Connect and create a session. Return the router and the session client."""
        from kortex_api.autogen.client_stubs.SessionClientRpc import SessionClient
        from kortex_api.autogen.messages.Session_pb2 import CreateSessionInfo
        from kortex_api.RouterClient import RouterClient

        # The error callback runs on the receiving thread, which any exception would terminate.
        router = RouterClient(transport, lambda error: None)
        transport.connect(self._config["address"], port)
        session_info = CreateSessionInfo(
            username=self._config["username"],
            password=self._config["password"],
            session_inactivity_timeout=10_000,
            connection_inactivity_timeout=inactivity_ms,
        )
        session = SessionClient(router)
        session.CreateSession(session_info, options=_make_send_options(_LOGIN_TIMEOUT_MS))
        return router, session


def _make_send_options(timeout_ms: int) -> Any:
    """Return RPC options that replace the client's default timeout of 10 s."""
    from kortex_api.RouterClient import RouterClientSendOptions

    options = RouterClientSendOptions()
    options.timeout_ms = timeout_ms
    return options


def _describe_error(error: Exception) -> str:
    if hasattr(error, "get_error_sub_code"):
        from kortex_api.autogen.messages.Errors_pb2 import SubErrorCodes

        if error.get_error_sub_code() == _SESSION_NOT_IN_CONTROL:
            return _NOT_IN_CONTROL_MESSAGE
        return _format_enum_name(SubErrorCodes.Name(error.get_error_sub_code()))
    return getattr(error, "strerror", None) or str(error) or "no reply in time"


def _format_enum_name(name: str) -> str:
    return name.lower().replace("_", " ")


def _send_message(driver_socket: socket.socket, **fields: Any) -> None:
    """Send without blocking, so that a suspended driver process cannot block this one."""
    with suppress(OSError):
        driver_socket.send(json.dumps(fields).encode(), socket.MSG_DONTWAIT)


def main() -> None:
    driver_socket = socket.socket(fileno=int(sys.argv[1]))
    config = json.loads(driver_socket.recv(65536))
    try:
        bridge = KortexBridge(driver_socket, config)
    except (ImportError, TypeError, AttributeError) as error:
        hint = "Give arm.wheel, or an arm.interpreter that has it with protobuf 3.20."
        _send_message(
            driver_socket, fault=f"Cannot import kortex_api ({str(error).splitlines()[0]}). {hint}"
        )
    except Exception as error:
        hint = "Check its power and cable, and arm.address, arm.username and arm.password."
        _send_message(
            driver_socket,
            fault=f"Cannot log in to the arm at {config['address']} ({_describe_error(error)}). "
            f"{hint}",
        )
    else:
        with suppress(ConnectionError):
            bridge.run()
    # A normal exit would join the client's threads, and one spins once the arm disconnects.
    os._exit(0)


if __name__ == "__main__":
    main()
