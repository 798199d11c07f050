"""The reader of recordings, in the current format and all earlier ones."""

import base64
import json
import time
from bisect import bisect_right
from functools import cached_property
from pathlib import Path
from typing import Any, get_args

import numpy as np
import safetensors.numpy
from google.protobuf.wrappers_pb2 import BytesValue
from mcap.reader import SeekingReader

from policy_runtime.devices import CameraFrame
from policy_runtime.errors import PegboardError
from policy_runtime.policy.runner import PolicyOutput
from policy_runtime.recording import foxglove, schema
from policy_runtime.recording.repair import repair_recording
from policy_runtime.telemetry.motion_result import MotionOutcome
from policy_runtime.telemetry.sensor_frame import PolicyInputs, SensorFrame
from policy_runtime.utils.images import convert_tactile_to_grey, decode_jpeg

_CACHED_TOPICS = (
    schema.EVENT_TOPIC,
    schema.COMMAND_TOPIC,
    schema.POLICY_OUTPUT_TOPIC,
    schema.OBSERVATION_TOPIC,
    schema.MEMORY_TOPIC,
    schema.POSE_TOPIC,
)
"""These are read once and held in memory. Images are read on demand."""


class RecordingReader:
    """Reads one recording, and first repairs it if it is truncated.

    The `read_*` methods for topics return (time, content) pairs, in seconds from the trial's start.
    """

    def __init__(self, path: Path) -> None:
        repair_recording(path)
        self._file = path.open("rb")
        self._reader = SeekingReader(self._file, validate_crcs=True)
        record = next(iter(self._reader.iter_metadata()), None)
        entries = record.metadata if record else {}
        self.metadata = {key: json.loads(value) for key, value in entries.items()}
        self._format_version = schema.decode_format_version(self.metadata)
        if self._format_version > schema.FORMAT_VERSION:
            raise PegboardError(f"A newer Pegboard wrote {path.name}. Upgrade to replay it.")
        self._frame_topic = schema.POSE_TOPIC if self._format_version > 1 else schema.CAMERA_TOPIC

    def __del__(self) -> None:
        if hasattr(self, "_file"):
            self._file.close()

    @property
    def policy_digest(self) -> str | None:
        """The SHA-256 of the weights that ran the trial."""
        return schema.decode_policy_digest(self.metadata)

    @property
    def is_truncated(self) -> bool:
        """Whether the outcome event, which is the last that a trial records, is missing."""
        return not any(event.kind in get_args(MotionOutcome) for _, event in self.read_events())

    @cached_property
    def frame_times(self) -> list[float]:
        """The time of each sensor frame, in seconds from the trial's start."""
        return [(time_ns - self._start_time_ns) / 1e9 for time_ns in self._frame_times_ns]

    def read_topic(self, topic: str) -> list[tuple[float, dict[str, Any]]]:
        """Return the messages of a JSON or safetensors topic, with their stored keys."""
        decode: Any = json.loads if topic in schema.JSON_SCHEMA_NAMES else self._decode_arrays
        return [
            ((time_ns - self._start_time_ns) / 1e9, decode(data))
            for time_ns, data in self._cached_messages[topic]
        ]

    def read_events(self) -> list[tuple[float, schema.EventRecord]]:
        messages = self.read_topic(schema.EVENT_TOPIC)
        return [(time_s, schema.decode_event(fields)) for time_s, fields in messages]

    def read_commands(self) -> list[tuple[float, schema.CommandRecord]]:
        messages = self.read_topic(schema.COMMAND_TOPIC)
        return [(time_s, schema.decode_command(fields)) for time_s, fields in messages]

    def read_policy_outputs(self) -> list[tuple[float, PolicyOutput]]:
        messages = self.read_topic(schema.POLICY_OUTPUT_TOPIC)
        return [(time_s, schema.decode_policy_output(arrays)) for time_s, arrays in messages]

    def read_sensor_frame(self, index: int) -> SensorFrame:
        """Return the frame at `frame_times[index]`, with the policy's latest inputs by then."""
        time_ns = self._frame_times_ns[index]
        messages = self._reader.iter_messages(starting_at=time_ns, ending_at=time_ns)
        payloads = {channel.topic: message.data for _, channel, message in messages}
        command = self._find_latest_payload(schema.COMMAND_TOPIC, time_ns)
        pose = schema.decode_command(json.loads(command)).base_from_ee if command else np.eye(4)
        inputs = self._read_policy_inputs(time_ns)
        intrinsics, base_from_camera = schema.decode_calibration(self.metadata)
        if self._format_version > 1:
            rgb = foxglove.decode_rgb(payloads[schema.CAMERA_TOPIC])
            depth = foxglove.decode_depth(payloads[schema.DEPTH_TOPIC])
            masks = tuple(foxglove.decode_mask(payloads[topic]) for topic in schema.MASK_TOPICS)
            tactile = np.array([foxglove.decode_rgb(payloads[t]) for t in schema.TACTILE_TOPICS])
        else:
            # Format 1 has only the colour image, as JSON, and the policy's inputs.
            rgb = decode_jpeg(base64.b64decode(json.loads(payloads[schema.CAMERA_TOPIC])["data"]))
            depth, masks = np.zeros((intrinsics.height, intrinsics.width), np.float32), (None, None)
            tactile = np.repeat(convert_tactile_to_grey(inputs.tactile)[..., None], 3, axis=3)
        # The recording has Unix times, but a frame's time is on this computer's monotonic clock.
        monotonic_time = time_ns / 1e9 - time.time() + time.monotonic()
        camera_frame = CameraFrame(monotonic_time, rgb, depth, intrinsics, base_from_camera)
        return SensorFrame(camera_frame, pose, masks, tactile, inputs)

    def _read_policy_inputs(self, time_ns: int) -> PolicyInputs:
        """Before the policy's first step, its inputs are blank."""
        if not (payload := self._find_latest_payload(schema.OBSERVATION_TOPIC, time_ns)):
            return PolicyInputs.create_blank()
        sight, touch = schema.decode_policy_modalities(self.metadata)
        return PolicyInputs.from_observation(self._decode_arrays(payload), sight, touch)

    @cached_property
    def _cached_messages(self) -> dict[str, list[tuple[int, bytes]]]:
        """By topic, each message's Unix time in nanoseconds and its payload."""
        messages: dict[str, list[tuple[int, bytes]]] = {
            topic: [] for topic in (*_CACHED_TOPICS, self._frame_topic)
        }
        for _, channel, message in self._reader.iter_messages(list(messages)):
            messages[channel.topic].append((message.log_time, message.data))
        return messages

    @cached_property
    def _start_time_ns(self) -> int:
        first_times = (messages[0][0] for messages in self._cached_messages.values() if messages)
        return min(first_times, default=0)

    @cached_property
    def _frame_times_ns(self) -> list[int]:
        """The last frame is omitted if a crash came between its pose and its images."""
        times = [time_ns for time_ns, _ in self._cached_messages[self._frame_topic]]
        is_complete = not times or any(
            self._reader.iter_messages([schema.CAMERA_TOPIC], starting_at=times[-1])
        )
        return times if is_complete else times[:-1]

    def _decode_arrays(self, data: bytes) -> schema.Arrays:
        """Formats 1 and 2 have no protobuf wrapper."""
        payload = BytesValue.FromString(data).value if self._format_version >= 3 else data
        return safetensors.numpy.load(payload)

    def _find_latest_payload(self, topic: str, time_ns: int) -> bytes | None:
        """Return the last message of a cached topic at or before `time_ns`."""
        messages = self._cached_messages[topic]
        index = bisect_right(messages, time_ns, key=lambda message: message[0])
        return messages[index - 1][1] if index else None
