"""The writer of a trial's recording."""

import json
import os
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from google.protobuf.wrappers_pb2 import BytesValue
from mcap.writer import Writer
from mcap_protobuf.schema import register_schema

from policy_runtime.errors import PegboardError
from policy_runtime.policy.observation import Observation
from policy_runtime.policy.runner import PolicyOutput
from policy_runtime.recording import foxglove, schema
from policy_runtime.recording.json_schema import infer_json_schema
from policy_runtime.telemetry.sensor_frame import SensorFrame
from policy_runtime.version import get_version

_PEGBOARD_VERSION = get_version()
"""Read at import, because it may run git, which must not delay the start of a trial."""
_SYNC_PERIOD_S = 0.5
"""A killed process loses what followed the last sensor frame. A power cut loses this much more."""


class Recorder:
    """Writes one MCAP file on a background thread, so that a slow disk delays no control tick.

    The `write_*` methods only enqueue, and the caller must not modify their arguments afterwards.
    No message is dropped: only the trial's time limit bounds the queue. Timestamps are in seconds
    on the control loop's clock, which reads `now` at construction.
    """

    def __init__(self, path: Path, metadata: Mapping[str, Any], now: float) -> None:
        self.error_message: str | None = None
        """Describes the first write that failed."""
        try:
            self._file = path.open("xb")
        except OSError as error:
            raise PegboardError(_format_write_error(error)) from error
        self._unix_time_offset, self._last_sync_time = time.time() - now, now
        self._writer = Writer(self._file, chunk_size=2**24)
        self._channel_ids: dict[str, int] = {}
        self._executor = ThreadPoolExecutor(1, "recorder")
        versions = schema.encode_version_metadata(_PEGBOARD_VERSION)
        self._enqueue(self._start_file, {**metadata, **versions})

    def write_command(self, timestamp: float, command: schema.CommandRecord) -> None:
        fields = schema.encode_command(command)
        self._enqueue(self._add_json, schema.COMMAND_TOPIC, timestamp, fields)

    def write_delivery(self, issue_time: float, delay_s: float) -> None:
        """Record that the command issued at `issue_time` reached the arm `delay_s` later."""
        fields = schema.encode_delivery(delay_s)
        self._enqueue(self._add_json, schema.DELIVERY_TOPIC, issue_time, fields)

    def write_event(self, timestamp: float, kind: str, detail: str = "") -> None:
        event = schema.EventRecord(kind, detail)
        self._enqueue(self._add_json, schema.EVENT_TOPIC, timestamp, schema.encode_event(event))
        self._enqueue(self._add_protobuf, timestamp, foxglove.encode_log_messages(event))

    def write_memory(self, timestamp: float, memory: schema.Arrays) -> None:
        """Record a copy of `InputBuilder.get_memory()`."""
        arrays = schema.encode_memory(memory)
        self._enqueue(self._add_arrays, schema.MEMORY_TOPIC, timestamp, arrays)

    def write_policy_step(
        self, timestamp: float, observation: Observation, output: PolicyOutput
    ) -> None:
        for topic, arrays in (
            (schema.OBSERVATION_TOPIC, schema.encode_observation(observation)),
            (schema.POLICY_OUTPUT_TOPIC, schema.encode_policy_output(output)),
        ):
            self._enqueue(self._add_arrays, topic, timestamp, arrays)

    def write_sensor_frame(
        self, timestamp: float, sensor_frame: SensorFrame, twist: np.ndarray
    ) -> None:
        """Record images, masks, clouds and poses, with the `twist` that was sent to the arm."""
        self._enqueue(self._add_sensor_frame, timestamp, sensor_frame, twist)

    def close(self) -> None:
        """Block until everything is on disk, or `error_message` is set."""
        for operation in (self._writer.finish, self._sync_file, self._file.close):
            self._enqueue(operation)
        self._executor.shutdown()

    def _enqueue(self, operation: Callable[..., None], *arguments: Any) -> None:
        def run_operation() -> None:
            try:
                operation(*arguments)
            except Exception as error:
                self.error_message = self.error_message or _format_write_error(error)

        self._executor.submit(run_operation)

    # The methods below run on the background thread.

    def _start_file(self, metadata: schema.JsonObject) -> None:
        self._writer.start()
        entries = {key: _dump_json(value) for key, value in metadata.items()}
        self._writer.add_metadata(schema.METADATA_RECORD_NAME, entries)
        self._sync_file()

    def _sync_file(self) -> None:
        self._file.flush()
        os.fsync(self._file.fileno())

    def _add_sensor_frame(
        self, timestamp: float, sensor_frame: SensorFrame, twist: np.ndarray
    ) -> None:
        """Images get separate chunks, so that a reader of the other topics can skip them."""
        for messages in (
            foxglove.encode_motion_messages(sensor_frame, twist),
            foxglove.encode_image_messages(sensor_frame),
        ):
            self._add_protobuf(timestamp, messages)
            self._writer.flush()
        if timestamp - self._last_sync_time >= _SYNC_PERIOD_S:
            self._last_sync_time = timestamp
            self._sync_file()

    def _add_json(self, topic: str, timestamp: float, fields: schema.JsonObject) -> None:
        text = _dump_json(fields)
        if topic not in self._channel_ids:
            definition = _dump_json(infer_json_schema(json.loads(text))).encode()
            name = schema.JSON_SCHEMA_NAMES[topic]
            schema_id = self._writer.register_schema(name, "jsonschema", definition)
            self._channel_ids[topic] = self._writer.register_channel(topic, "json", schema_id)
        self._add_message(topic, timestamp, text.encode())

    def _add_arrays(self, topic: str, timestamp: float, arrays: schema.Arrays) -> None:
        """Viewers report an error for an unknown message encoding, so protobuf wraps the bytes."""
        contiguous = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
        self._add_protobuf(timestamp, {topic: BytesValue(value=safetensors.numpy.save(contiguous))})

    def _add_protobuf(self, timestamp: float, messages: foxglove.MessagesByTopic) -> None:
        for topic, message in messages.items():
            if topic not in self._channel_ids:
                schema_id = register_schema(self._writer, type(message))
                channel_id = self._writer.register_channel(topic, "protobuf", schema_id)
                self._channel_ids[topic] = channel_id
            if hasattr(message, "timestamp"):
                message.timestamp.FromNanoseconds(self._convert_to_unix_ns(timestamp))
            self._add_message(topic, timestamp, message.SerializeToString())

    def _add_message(self, topic: str, timestamp: float, data: bytes) -> None:
        time_ns = self._convert_to_unix_ns(timestamp)
        self._writer.add_message(self._channel_ids[topic], time_ns, data, time_ns)

    def _convert_to_unix_ns(self, timestamp: float) -> int:
        return round(self._unix_time_offset * 1e9) + round(timestamp * 1e9)


def _dump_json(value: Any) -> str:
    return json.dumps(value, default=lambda array: array.tolist())


def _format_write_error(error: Exception) -> str:
    return f"The recording could not be written ({error}). Free disk space in the data directory."
