"""A stub of Kinova's client for use without its wheel, with the same names and wire protocol."""

import socket
import sys
import threading
from concurrent.futures import Future
from contextlib import suppress
from itertools import count
from types import SimpleNamespace
from typing import Any

from tests.support.fakes import kortex_protocol as protocol
from tests.support.fakes.kortex_protocol import MESSAGE_CLASSES

__path__: list[str] = []
_RESPONSE_TYPES = {
    "GetArmState": "ArmStateInformation",
    "GetToolConfiguration": "ToolConfiguration",
    "RefreshFeedback": "Feedback",
}


class TCPTransport:
    socket_type = socket.SOCK_STREAM
    router: "RouterClient"

    def connect(self, address: str, port: int) -> None:
        self.socket = socket.socket(type=self.socket_type)
        self.socket.connect((address, port))
        self.socket.settimeout(None)
        threading.Thread(target=self._receive_responses, daemon=True).start()

    def disconnect(self) -> None:
        self.socket.shutdown(socket.SHUT_RDWR)
        self.socket.close()

    def send_frame(self, frame: bytes) -> None:
        protocol.send_tcp_frame(self.socket, frame)

    def receive_frame(self) -> bytes:
        return protocol.receive_tcp_frame(self.socket)

    def _receive_responses(self) -> None:
        with suppress(OSError):
            while True:
                frame = MESSAGE_CLASSES["Frame"].FromString(self.receive_frame())
                self.router.handle_response(frame)


class UDPTransport(TCPTransport):
    socket_type = socket.SOCK_DGRAM

    def send_frame(self, frame: bytes) -> None:
        self.socket.send(frame)

    def receive_frame(self) -> bytes:
        return self.socket.recv(65536)


class KServerException(Exception):
    def get_error_sub_code(self) -> int:
        return self.args[0]


class RouterClient:
    """Matches responses to requests by message id."""

    def __init__(self, transport: TCPTransport, on_error: Any) -> None:
        transport.router, self._transport = self, transport
        self._session_id, self._message_ids = 0, count(1)
        self._pending_responses: dict[int, Future[bytes]] = {}

    def send_request(self, function_name: str, payload: bytes) -> Future[bytes]:
        message_id = next(self._message_ids) & 0xFFFF
        response = self._pending_responses[message_id] = Future()
        message_info = self._session_id << 16 | message_id
        function_id = protocol.FUNCTION_IDS[function_name]
        self._transport.send_frame(
            protocol.encode_frame(protocol.REQUEST_FRAME, message_info, function_id, payload)
        )
        return response

    def handle_response(self, frame: Any) -> None:
        self._session_id, message_id = divmod(frame.header.message_info, 1 << 16)
        response = self._pending_responses.pop(message_id)
        if error_code := frame.header.frame_info & 0xFFF:
            response.set_exception(KServerException(error_code))
        else:
            response.set_result(frame.payload)


class _ServiceClient:
    """Any RPC service. `options` is required, since the real client's default timeout is 10 s."""

    def __init__(self, router: RouterClient) -> None:
        self._router = router

    def __getattr__(self, name: str) -> Any:
        def call_rpc(message: Any = None, *, options: Any) -> Any:
            payload = message.SerializeToString() if message else b""
            response = self._router.send_request(name, payload).result(options.timeout_ms / 1000)
            if name not in _RESPONSE_TYPES:
                return None
            return MESSAGE_CLASSES[_RESPONSE_TYPES[name]].FromString(response)

        return call_rpc


def _make_protobuf_enum(values: dict[str, int]) -> SimpleNamespace:
    names = {value: name for name, value in values.items()}
    return SimpleNamespace(Name=names.get, items=values.items)


_BASE_PB2 = SimpleNamespace(
    **MESSAGE_CLASSES,
    **protocol.ARM_STATES,
    ArmState=_make_protobuf_enum(protocol.ARM_STATES),
    SafetyIdentifier=_make_protobuf_enum(protocol.FAULT_BITS),
    CARTESIAN_REFERENCE_FRAME_BASE=3,
    SINGLE_LEVEL_SERVOING=2,
)
_SUBMODULES: dict[str, Any] = {
    "TCPTransport": {"TCPTransport": TCPTransport},
    "UDPTransport": {"UDPTransport": UDPTransport},
    "RouterClient": {"RouterClient": RouterClient, "RouterClientSendOptions": SimpleNamespace},
    "autogen": {},
    "autogen.client_stubs": {},
    "autogen.messages": {"Base_pb2": _BASE_PB2},
    "autogen.messages.Session_pb2": MESSAGE_CLASSES,
    "autogen.messages.Errors_pb2": {"SubErrorCodes": _make_protobuf_enum(protocol.ERROR_SUB_CODES)},
} | {
    f"autogen.client_stubs.{service}ClientRpc": {f"{service}Client": _ServiceClient}
    for service in ("Base", "BaseCyclic", "ControlConfig", "Session")
}
for _name, _members in _SUBMODULES.items():
    sys.modules[f"{__name__}.{_name}"] = SimpleNamespace(__path__=[], **_members)  # type: ignore[assignment]
