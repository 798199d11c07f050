"""Motion authorizations, and their revocation by Stop."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from weakref import WeakSet

from policy_runtime.errors import PegboardError
from policy_runtime.telemetry.motion_result import MotionResult
from policy_runtime.telemetry.reason_codes import ReasonCode

STOP_RESULT = MotionResult("stopped", ReasonCode.STOP_REQUESTED, "Stop was pressed.")
_VIEWER_LOST_RESULT = MotionResult(
    "stopped", ReasonCode.VIEWER_LOST, "The page that was watching was lost."
)
_EXPIRED_RESULT = MotionResult("stopped", ReasonCode.JOG_ENDED, "The jog lapsed.")
REQUEST_ARRIVAL_TIME = ContextVar("request_arrival_time", default=math.inf)
"""The monotonic time at which the first byte of the current HTTP request was received."""


class MotionAuthorization:
    """Permission for one request to move the arm or the hand. Revocation is permanent."""

    def __init__(self, is_attended: Callable[[], bool]) -> None:
        self._is_attended = is_attended
        self._expiry_time = math.inf
        self._revocation: MotionResult | None = None

    @property
    def remaining_s(self) -> float:
        """The time until it expires; infinite unless `expire_after` was called."""
        return self._expiry_time - time.monotonic()

    def expire_after(self, duration_s: float) -> None:
        self._expiry_time = time.monotonic() + duration_s

    def revoke(self, result: MotionResult) -> None:
        """Revoke it, with `result` as its motion's result. The first revocation is retained."""
        self._revocation = self._revocation or result

    def get_revocation(self) -> MotionResult | None:
        """Return why it was revoked, or None. A lost viewer or an expiry revokes it now."""
        if not self._is_attended():
            self.revoke(_VIEWER_LOST_RESULT)
        if self.remaining_s <= 0:
            self.revoke(_EXPIRED_RESULT)
        return self._revocation

    def raise_if_revoked(self) -> None:
        if revocation := self.get_revocation():
            raise PegboardError(revocation.reason)


class AuthorizationRegistry:
    """Creates every `MotionAuthorization`, so that Stop can revoke them all."""

    def __init__(self) -> None:
        self._authorizations: WeakSet[MotionAuthorization] = WeakSet()
        self._active_stop_count = 0
        self._last_stop_time = -math.inf
        self._last_stop_result = STOP_RESULT

    def create_authorization(
        self, is_attended: Callable[[], bool] = lambda: True
    ) -> MotionAuthorization:
        """Authorize the current request. If it began before the last stop ended, it is revoked."""
        authorization = MotionAuthorization(is_attended)
        if self._active_stop_count or REQUEST_ARRIVAL_TIME.get() <= self._last_stop_time:
            authorization.revoke(self._last_stop_result)
        self._authorizations.add(authorization)
        return authorization

    @contextmanager
    def revoke_requests(self, result: MotionResult) -> Iterator[None]:
        """Revoke every request whose first byte is received before this context exits."""
        self._active_stop_count += 1
        self._last_stop_result = result
        for authorization in self._authorizations:
            authorization.revoke(result)
        try:
            yield
        finally:
            self._active_stop_count -= 1
            self._last_stop_time = time.monotonic()
