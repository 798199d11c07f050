"""The stored names of a recording: its topics, array keys, JSON fields and metadata entries.

Every string literal here is part of the file format, and changing one needs a new FORMAT_VERSION.
The functions map them to Python attributes, which can therefore be renamed freely.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, TypedDict

import numpy as np

from policy_runtime.devices import CameraFrame, Intrinsics
from policy_runtime.policy.observation import Observation
from policy_runtime.policy.runner import PolicyOutput
from policy_runtime.safety.guard import SafetyLimits

Arrays = dict[str, np.ndarray]
JsonObject = dict[str, Any]
"""Its values may include NumPy arrays, which are stored as nested lists."""

FORMAT_VERSION = 3
METADATA_RECORD_NAME = "pegboard"

# Safetensors payloads.
MEMORY_TOPIC = "/memory"
OBSERVATION_TOPIC = "/observation"
POLICY_OUTPUT_TOPIC = "/decision"

# JSON messages.
COMMAND_TOPIC = "/command"
DELIVERY_TOPIC = "/delivery"
EVENT_TOPIC = "/event"
JSON_SCHEMA_NAMES = {
    COMMAND_TOPIC: "pegboard.Command",
    DELIVERY_TOPIC: "pegboard.Delivery",
    EVENT_TOPIC: "pegboard.Event",
}

# Foxglove's protobuf messages. The tuples are for (object, socket) and (right, left, thumb).
CAMERA_TOPIC = "/camera"
DEPTH_TOPIC = "/depth"
MASK_TOPICS = ("/masks/object", "/masks/socket")
CLOUD_TOPICS = ("/clouds/object", "/clouds/socket")
TACTILE_TOPICS = ("/tactile/right", "/tactile/left", "/tactile/thumb")
POSE_TOPIC = "/pose"
LINEAR_VELOCITY_TOPIC = "/action/linear"
ANGULAR_VELOCITY_TOPIC = "/action/angular"
TRANSFORM_TOPIC = "/tf"
CALIBRATION_TOPIC = "/calibration"
LOG_TOPIC = "/log"

_MEMORY_KEYS = ("extra_length", "sightings", "rim_solid", "rim_views", "rim_origin")


class TrialMetadata(TypedDict, total=False):
    """The metadata entries that the server adds to those of `encode_control_metadata`."""

    id: int
    started: str
    policy: str
    speed: float
    unattended: bool
    campaign: int | None
    part: str | None
    part_digest: str | None
    socket_depth: float
    spread: float | None
    seed: int | None
    simulated: bool
    continues: int | None
    disturbed: bool


@dataclass(frozen=True)
class CommandRecord:
    """One tick of the control loop. Twists are (6,) in m/s and rad/s; all is in base axes."""

    frame_age_s: float
    desired_twist: np.ndarray
    """Before the guard."""
    sent_twist: np.ndarray
    base_from_ee: np.ndarray
    force: np.ndarray
    """(3,) tared wrist force, in newtons."""


@dataclass(frozen=True)
class EventRecord:
    """A discrete event. `kind` is `start`, `lost`, `found`, `disturbance` or an outcome."""

    kind: str
    detail: str


def encode_command(command: CommandRecord) -> JsonObject:
    return {
        "frame_age": command.frame_age_s,
        "wanted": command.desired_twist,
        "twist": command.sent_twist,
        "base_from_ee": command.base_from_ee,
        "force": command.force,
    }


def decode_command(fields: JsonObject) -> CommandRecord:
    return CommandRecord(
        frame_age_s=fields["frame_age"],
        desired_twist=np.array(fields["wanted"]),
        sent_twist=np.array(fields["twist"]),
        base_from_ee=np.array(fields["base_from_ee"]),
        force=np.array(fields["force"]),
    )


def encode_delivery(delay_s: float) -> JsonObject:
    return {"delay": delay_s}


def encode_event(event: EventRecord) -> JsonObject:
    return {"kind": event.kind, "detail": event.detail}


def decode_event(fields: JsonObject) -> EventRecord:
    return EventRecord(kind=fields["kind"], detail=fields["detail"])


def encode_memory(memory: Arrays) -> Arrays:
    """Select from `InputBuilder.get_memory()`. Only a policy that fits outlines has a rim."""
    return {key: memory[key] for key in _MEMORY_KEYS if key in memory}


def encode_observation(observation: Observation) -> Arrays:
    return {
        "object_points": observation.object_points,
        "object_centre": observation.object_centre,
        "socket_points": observation.socket_points,
        "socket_centre": observation.socket_centre,
        "touch": observation.touch,
        "base_from_ee": observation.base_from_ee,
        "camera_position": observation.camera_position,
        "rim": observation.rim,
        "rim_origin": observation.rim_origin,
        "patches": observation.patches,
        "raw_touch": observation.raw_touch,
    }


def decode_observation(arrays: Arrays) -> Observation:
    """Arrays that an earlier release did not record take the defaults of `Observation`."""
    observation = Observation(
        object_points=arrays["object_points"],
        object_centre=arrays["object_centre"],
        socket_points=arrays["socket_points"],
        socket_centre=arrays["socket_centre"],
        touch=arrays["touch"],
        base_from_ee=arrays["base_from_ee"],
        camera_position=arrays["camera_position"],
    )
    return replace(
        observation,
        rim=arrays.get("rim", observation.rim),
        rim_origin=arrays.get("rim_origin", observation.rim_origin),
        patches=arrays.get("patches", observation.patches),
        raw_touch=arrays.get("raw_touch", observation.raw_touch),
    )


def find_missing_observation_keys(arrays: Arrays, sight: str, touch: str) -> list[str]:
    """Return the keys that `arrays` lacks, for an `Architecture` with this `sight` and `touch`."""
    is_required = {"patches": sight == "depth", "raw_touch": touch == "raw"}
    return [key for key in is_required if is_required[key] and key not in arrays]


def encode_policy_output(output: PolicyOutput) -> Arrays:
    return {
        "action": output.action,
        "twist": output.twist,
        "error": output.pose_error,
        "depth": output.depth,
        "seated": output.seated_probability,
    }


def decode_policy_output(arrays: Arrays) -> PolicyOutput:
    return PolicyOutput(
        action=arrays["action"],
        twist=arrays["twist"],
        pose_error=arrays["error"],
        depth=arrays["depth"],
        seated_probability=arrays["seated"],
    )


def encode_version_metadata(pegboard_version: str) -> JsonObject:
    return {"format_version": FORMAT_VERSION, "version": pegboard_version}


def encode_control_metadata(
    *,
    policy_name: str,
    policy_digest: str,
    sight: str,
    touch: str,
    socket_depth: float,
    limits: SafetyLimits,
    camera_frame: CameraFrame | None,
) -> JsonObject:
    """Return the control loop's entries. `sight` and `touch` are the policy's `Architecture`'s."""
    return {
        "policy": policy_name,
        "policy_digest": policy_digest,
        "policy_takes": {"sight": sight, "touch": touch},
        "socket_depth": socket_depth,
        "limits": _encode_limits(limits),
        "intrinsics": _encode_intrinsics(camera_frame.intrinsics) if camera_frame else None,
        "base_from_camera": camera_frame.base_from_camera if camera_frame else None,
    }


def decode_format_version(metadata: Mapping[str, Any]) -> int:
    """A file that was truncated before its metadata is read as the current format."""
    return metadata.get("format_version", FORMAT_VERSION)


def decode_policy_digest(metadata: Mapping[str, Any]) -> str | None:
    return metadata.get("policy_digest")


def decode_policy_modalities(metadata: Mapping[str, Any]) -> tuple[str, str]:
    """Return the policy's `sight` and `touch`. Releases that did not record them had one choice."""
    modalities = metadata.get("policy_takes", {})
    return modalities.get("sight", "clouds"), modalities.get("touch", "difference")


def decode_calibration(metadata: Mapping[str, Any]) -> tuple[Intrinsics, np.ndarray]:
    """Return the camera's intrinsics and `base_from_camera` at the start of the trial."""
    fields = metadata["intrinsics"]
    intrinsics = Intrinsics(
        width=fields["width"],
        height=fields["height"],
        fx=fields["fx"],
        fy=fields["fy"],
        cx=fields["cx"],
        cy=fields["cy"],
    )
    return intrinsics, np.array(metadata["base_from_camera"])


def _encode_intrinsics(intrinsics: Intrinsics) -> JsonObject:
    return {
        "width": intrinsics.width,
        "height": intrinsics.height,
        "fx": intrinsics.fx,
        "fy": intrinsics.fy,
        "cx": intrinsics.cx,
        "cy": intrinsics.cy,
    }


def _encode_limits(limits: SafetyLimits) -> JsonObject:
    return {
        "speed": limits.max_linear_speed,
        "turn_rate": limits.max_angular_speed,
        "box_low": limits.box_low,
        "box_high": limits.box_high,
        "part_reach": limits.part_reach,
        "finger_reach": limits.finger_reach,
        "braking_time": limits.braking_time,
        "tilt": limits.max_tilt,
        "press_force": limits.vertical_force_thresholds,
        "side_force": limits.horizontal_force_thresholds,
        "fault_force": limits.fault_force,
    }
