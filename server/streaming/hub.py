"""Serves the stream. A frame is encoded once for all viewers, and not at all without any."""

import asyncio
import time
from collections.abc import Callable
from functools import lru_cache
from itertools import count

from fastapi import WebSocket, WebSocketDisconnect, status
from pydantic import BaseModel, TypeAdapter, ValidationError

from policy_runtime.devices import FRAME_PERIOD_S
from policy_runtime.ipc.channels import TelemetryChannels
from policy_runtime.telemetry.sensor_frame import ViewMode
from server.messages.stream import Acknowledge, Alive, Hello, ViewerMessage
from server.streaming.frame_codec import Quality, encode_frame
from server.streaming.viewer import Viewer

MAX_VIEWERS = 32
MAX_MESSAGE_BYTES = 4096
STATUS_PERIOD_S = 0.1
_VIEWER_MESSAGE_ADAPTER: TypeAdapter[ViewerMessage] = TypeAdapter(ViewerMessage)


class StreamHub:
    """Distributes the newest sensor frame and the status to the connected viewers."""

    def __init__(self, telemetry: TelemetryChannels, get_status: Callable[[], BaseModel]) -> None:
        self._telemetry = telemetry
        self._get_status_json = lru_cache(1)(lambda status_index: get_status().model_dump_json())
        self._wakeup_events: dict[Viewer, asyncio.Event] = {}
        self._viewer_numbers = count(1)
        self._frame_sequence = 0
        self._encoded_frames: dict[tuple[ViewMode, Quality], bytes | None] = {}
        self._status_index = 0
        self._next_status_time = 0.0

    def start(self) -> None:
        """Begin to follow the sensor frames and the status timer, on the running event loop."""
        loop = asyncio.get_running_loop()
        self._status_timer = loop.call_soon(self._wake_senders)
        loop.add_reader(self._telemetry.sensor_frame.wakeup_signal, self._handle_new_frame)

    def is_viewer_present(self, viewer_id: str | None) -> bool:
        """Return whether this viewer, or given None any viewer, is connected and replying."""
        now = time.monotonic()
        return any(
            viewer_id in (None, viewer.id) and viewer.is_present(now)
            for viewer in self._wakeup_events
        )

    def find_viewer(self, viewer_id: str | None) -> Viewer | None:
        return next((viewer for viewer in self._wakeup_events if viewer.id == viewer_id), None)

    async def serve_viewer(self, socket: WebSocket, is_view_only: bool = False) -> None:
        """Accept `socket`, and serve it until it disconnects."""
        await socket.accept()
        if len(self._wakeup_events) >= MAX_VIEWERS:
            reason = f"{MAX_VIEWERS} viewers are watching. Close one."
            await socket.close(status.WS_1013_TRY_AGAIN_LATER, reason)
            return
        is_view_only = is_view_only or "view-only" in socket.query_params
        viewer = Viewer(time.monotonic(), next(self._viewer_numbers), is_view_only)
        self._wakeup_events[viewer] = asyncio.Event()
        try:
            hello = Hello(viewer=viewer.id, number=viewer.number, view_only=is_view_only)
            await socket.send_text(hello.model_dump_json())
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._receive_messages(socket, viewer))
                tasks.create_task(self._send_messages(socket, viewer))
        except* WebSocketDisconnect:
            pass
        except* ValidationError:
            reason = "Send only ack, alive and watch; see /openapi.json."
            await socket.close(status.WS_1008_POLICY_VIOLATION, reason)
        finally:
            del self._wakeup_events[viewer]
            self._publish_requested_views()

    async def _receive_messages(self, socket: WebSocket, viewer: Viewer) -> None:
        while (event := await socket.receive())["type"] != "websocket.disconnect":
            message = _VIEWER_MESSAGE_ADAPTER.validate_json(event.get("text") or "")
            viewer.last_message_time = now = time.monotonic()
            if isinstance(message, Alive):
                viewer.record_status_reply(now)
            elif isinstance(message, Acknowledge):
                viewer.record_frame_acknowledgement(message.sequence, now)
                if message.sequence != self._frame_sequence:
                    self._wakeup_events[viewer].set()
            else:
                viewer.view_mode = message.view
                self._publish_requested_views()
        raise WebSocketDisconnect

    async def _send_messages(self, socket: WebSocket, viewer: Viewer) -> None:
        wakeup_event = self._wakeup_events[viewer]
        sent_sequence, sent_status_index = self._frame_sequence, -1
        while True:
            if sent_status_index != self._status_index and viewer.can_receive_status:
                sent_status_index = self._status_index
                viewer.record_status_sent(time.monotonic())
                await socket.send_text(self._get_status_json(sent_status_index))
            has_new_frame = sent_sequence != self._frame_sequence
            if viewer.view_mode and viewer.can_receive_frame and has_new_frame:
                sent_sequence = self._frame_sequence
                if message := self._get_encoded_frame(viewer.view_mode, viewer.quality):
                    viewer.record_frame_sent(sent_sequence, time.monotonic())
                    await socket.send_bytes(message)
            await wakeup_event.wait()
            wakeup_event.clear()

    def _get_encoded_frame(self, view_mode: ViewMode, quality: Quality) -> bytes | None:
        """Encode on the event loop: it takes about 2 ms, and a thread would add 1 ms."""
        if (view_mode, quality) not in self._encoded_frames:
            self._encoded_frames[view_mode, quality] = self._telemetry.sensor_frame.read_zero_copy(
                lambda frame: encode_frame(frame, self._frame_sequence, view_mode, quality)
            )
        return self._encoded_frames[view_mode, quality]

    def _handle_new_frame(self) -> None:
        self._telemetry.sensor_frame.wakeup_signal.drain()
        self._frame_sequence += 1
        self._encoded_frames = {}
        self._wake_senders()

    def _wake_senders(self) -> None:
        """A status that is almost due is sent with a frame, which saves a write and a wake-up."""
        now = time.monotonic()
        if now >= self._next_status_time - FRAME_PERIOD_S:
            self._status_index += 1
            self._next_status_time = max(self._next_status_time, now) + STATUS_PERIOD_S
            self._status_timer.cancel()
            self._status_timer = asyncio.get_running_loop().call_later(
                self._next_status_time - now, self._wake_senders
            )
        for wakeup_event in self._wakeup_events.values():
            wakeup_event.set()

    def _publish_requested_views(self) -> None:
        view_modes = {viewer.view_mode for viewer in self._wakeup_events if viewer.view_mode}
        self._telemetry.requested_views.write(view_modes)
