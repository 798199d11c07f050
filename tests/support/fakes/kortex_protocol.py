"""The subset of Kinova's Kortex wire protocol that Pegboard uses."""

import socket
from collections.abc import Iterable
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

REQUEST_FRAME, RESPONSE_FRAME = 1, 3
FUNCTION_IDS = {
    "CreateSession": 0x1_0001,
    "CloseSession": 0x1_0002,
    "KeepAlive": 0x1_0003,
    "Stop": 0x2_0070,
    "SendTwistCommand": 0x2_0079,
    "ApplyEmergencyStop": 0x2_0091,
    "ClearFaults": 0x2_0092,
    "SetServoingMode": 0x2_0098,
    "GetArmState": 0x2_00AF,
    "RefreshFeedback": 0x3_0003,
    "GetToolConfiguration": 0x10_0006,
}
ERROR_SUB_CODES = {
    "UNSUPPORTED_METHOD": 5,
    "INVALID_PASSWORD": 15,
    "ROBOT_IN_FAULT": 22,
    "INVALID_USER_SESSION_ACCESS": 54,
    "WRONG_SERVOING_MODE": 75,
    "SESSION_NOT_IN_CONTROL": 130,
}
ARM_STATES = {
    "ARMSTATE_IN_FAULT": 4,
    "ARMSTATE_SERVOING_LOW_LEVEL": 6,
    "ARMSTATE_SERVOING_READY": 7,
    "ARMSTATE_SERVOING_MANUALLY_CONTROLLED": 9,
}
FAULT_BITS = {"JOINT_FAULT": 1 << 4, "EMERGENCY_STOP_ACTIVATED": 1 << 23}
POSE_FIELDS = ("x", "y", "z", "theta_x", "theta_y", "theta_z")
TWIST_FIELDS = tuple(f"{kind}_{axis}" for kind in ("linear", "angular") for axis in "xyz")
_TCP_MAGIC = bytes.fromhex("07784574526f4b07")
_HEADER_FIELDS = ("frame_info", "message_info", "service_info", "payload_info")


def _declare_float_fields(
    names: Iterable[str], first_number: int, prefix: str = ""
) -> dict[str, tuple[int, str]]:
    return {prefix + name: (number, "float") for number, name in enumerate(names, first_number)}


_MESSAGE_SCHEMAS = {
    "Header": {name: (number, "fixed32") for number, name in enumerate(_HEADER_FIELDS, 1)},
    "Frame": {"header": (1, "Header"), "payload": (2, "bytes")},
    "CreateSessionInfo": {
        "username": (1, "string"),
        "session_inactivity_timeout": (2, "uint32"),
        "password": (3, "string"),
        "connection_inactivity_timeout": (4, "uint32"),
    },
    "Twist": _declare_float_fields(TWIST_FIELDS, 1),
    "TwistCommand": {"reference_frame": (1, "uint32"), "twist": (2, "Twist")},
    "ServoingModeInformation": {"servoing_mode": (1, "uint32")},
    "ArmStateInformation": {"active_state": (1, "uint32")},
    "CartesianTransform": _declare_float_fields(POSE_FIELDS, 1),
    "ToolConfiguration": {"tool_transform": (1, "CartesianTransform")},
    "BaseFeedback": {"active_state": (2, "uint32"), "fault_bank_a": (31, "fixed32")}
    | _declare_float_fields(POSE_FIELDS, 13, "tool_pose_")
    | _declare_float_fields("xyz", 25, "tool_external_wrench_force_"),
    "Feedback": {"base": (2, "BaseFeedback")},
}
"""By message name: each field's protobuf number and type."""


def _build_message_classes() -> dict[str, Any]:
    descriptor = descriptor_pb2.FileDescriptorProto(name="fake", syntax="proto3")
    for message_name, fields in _MESSAGE_SCHEMAS.items():
        message = descriptor.message_type.add(name=message_name)
        for name, (number, kind) in fields.items():
            if kind in _MESSAGE_SCHEMAS:
                message.field.add(name=name, number=number, type="TYPE_MESSAGE", type_name=kind)
            else:
                message.field.add(name=name, number=number, type=f"TYPE_{kind.upper()}")
    return message_factory.GetMessages([descriptor], descriptor_pool.DescriptorPool())


MESSAGE_CLASSES = _build_message_classes()


def encode_frame(
    frame_type: int, message_info: int, function_id: int, payload: bytes = b"", error_code: int = 0
) -> bytes:
    """Serialise a frame. `message_info` is the session id << 16, plus the message id."""
    frame_info = 1 << 28 | frame_type << 24 | (3 << 12 | error_code if error_code else 0)
    values = frame_info, message_info, 1 << 28 | function_id, len(payload)
    header = dict(zip(_HEADER_FIELDS, values, strict=True))
    return MESSAGE_CLASSES["Frame"](header=header, payload=payload).SerializeToString()


def send_tcp_frame(connection: socket.socket, frame: bytes) -> None:
    connection.sendall(_TCP_MAGIC + len(frame).to_bytes(4) + frame)


def receive_tcp_frame(connection: socket.socket) -> bytes:
    prefix = connection.recv(12, socket.MSG_WAITALL)
    if prefix[:8] != _TCP_MAGIC:
        raise ConnectionResetError
    return connection.recv(int.from_bytes(prefix[8:]), socket.MSG_WAITALL)
