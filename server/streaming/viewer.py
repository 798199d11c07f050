"""Flow control for one viewer: how much may be sent to it, and at what quality."""

import math
import secrets
from collections import deque

from policy_runtime.telemetry.sensor_frame import ViewMode
from server.streaming.frame_codec import Quality

MAX_FRAMES_IN_FLIGHT = 2
MAX_STATUSES_IN_FLIGHT = 10
PRESENCE_TIMEOUT_S = 0.9
"""A viewer that sends no message for this long no longer counts as attending a motion."""
# A delay is the time from sending a frame to its acknowledgement, minus the link's round trip. At
# 2 Mbit/s a high-quality frame alone takes 0.25 s, and a low-quality one 0.06 s.
DOWNGRADE_DELAY_S = 0.2
UPGRADE_DELAY_S = 0.05
MIN_LOW_QUALITY_DURATION_S = 5.0
"""Keeps a link of intermediate speed from oscillating between the two qualities."""


class Viewer:
    """One stream connection. Each `now` is a monotonic time in seconds."""

    def __init__(self, now: float, number: int = 0, is_view_only: bool = False) -> None:
        self.id = secrets.token_hex(8)
        """Identifies its HTTP requests. Only this viewer is told it."""
        self.number = number
        """Identifies it to other viewers."""
        self.is_view_only = is_view_only
        self.view_mode: ViewMode | None = None
        self.quality: Quality = "high"
        self.last_message_time = now
        self._frame_send_times: dict[int, float] = {}
        self._status_send_times: deque[float] = deque()
        self._min_round_trip_s = math.inf
        self._delays_s: deque[float] = deque(maxlen=3)
        self._downgrade_time = now

    def is_present(self, now: float) -> bool:
        return now - self.last_message_time < PRESENCE_TIMEOUT_S

    @property
    def can_receive_frame(self) -> bool:
        return self.view_mode is not None and len(self._frame_send_times) < MAX_FRAMES_IN_FLIGHT

    @property
    def can_receive_status(self) -> bool:
        return len(self._status_send_times) < MAX_STATUSES_IN_FLIGHT

    def record_status_sent(self, now: float) -> None:
        self._status_send_times.append(now)

    def record_status_reply(self, now: float) -> None:
        if self._status_send_times:
            round_trip_s = now - self._status_send_times.popleft()
            self._min_round_trip_s = min(self._min_round_trip_s, round_trip_s)

    def record_frame_sent(self, sequence: int, now: float) -> None:
        self._frame_send_times[sequence] = now

    def record_frame_acknowledgement(self, sequence: int, now: float) -> None:
        """Acknowledge frame `sequence` and all earlier ones, and adapt the quality."""
        send_time = self._frame_send_times.get(sequence)
        self._frame_send_times = {s: t for s, t in self._frame_send_times.items() if s > sequence}
        if send_time is None:
            return
        round_trip_s = 0 if math.isinf(self._min_round_trip_s) else self._min_round_trip_s
        self._delays_s.append(now - send_time - round_trip_s)
        if len(self._delays_s) != self._delays_s.maxlen:
            return
        may_upgrade = now - self._downgrade_time > MIN_LOW_QUALITY_DURATION_S
        if self.quality == "high" and min(self._delays_s) > DOWNGRADE_DELAY_S:
            self.quality, self._downgrade_time = "low", now
        elif max(self._delays_s) < UPGRADE_DELAY_S and may_upgrade:
            self.quality = "high"
