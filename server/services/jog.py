"""Jogging. Each key press has a unique id, so that a late message cannot restart the arm."""

from collections.abc import Callable
from dataclasses import dataclass

from policy_runtime.control.commands import JogCommand
from policy_runtime.errors import PegboardError
from policy_runtime.telemetry.motion_result import MotionResult
from policy_runtime.telemetry.reason_codes import ReasonCode
from server.cell.authorization import AuthorizationRegistry, MotionAuthorization
from server.services.motion import MotionService

JOG_TIMEOUT_S = 0.2
"""A jog ends unless its request is repeated within this time."""
_MAX_REMEMBERED_PRESSES = 256


@dataclass(frozen=True)
class _Press:
    authorization: MotionAuthorization
    direction: list[float]


class JogService:
    """Moves the arm for as long as a key press is renewed."""

    def __init__(self, motion: MotionService, authorizations: AuthorizationRegistry) -> None:
        self._motion = motion
        self._authorizations = authorizations
        self._presses: dict[str, _Press] = {}

    async def hold_press(
        self, press_id: str, direction: list[float], authorize: Callable[[], MotionAuthorization]
    ) -> None:
        """Start or renew a jog. `authorize` is called for the first request of each `press_id`."""
        is_new_press = press_id not in self._presses
        press = self._get_or_create_press(press_id, direction, authorize)
        authorization = press.authorization
        if direction != press.direction:
            _end_jog(authorization, "A press cannot change its direction.")
        if revocation := authorization.get_revocation():
            raise PegboardError(f"{revocation.reason} Press again to jog.")
        authorization.expire_after(JOG_TIMEOUT_S)
        if is_new_press:
            try:
                task = await self._motion.start_move(authorization, JogCommand(direction))
            except PegboardError as error:
                _end_jog(authorization, str(error))
                raise
            task.add_done_callback(lambda done: authorization.revoke(done.result()))

    def release_press(self, press_id: str) -> None:
        """End a jog. An unknown id is remembered, in case the release overtook its press."""
        press = self._get_or_create_press(press_id, [], self._authorizations.create_authorization)
        _end_jog(press.authorization, "The jog was released.")

    def _get_or_create_press(
        self, press_id: str, direction: list[float], authorize: Callable[[], MotionAuthorization]
    ) -> _Press:
        if press_id not in self._presses:
            self._presses[press_id] = _Press(authorize(), direction)
            if len(self._presses) > _MAX_REMEMBERED_PRESSES:
                del self._presses[next(iter(self._presses))]
        return self._presses[press_id]


def _end_jog(authorization: MotionAuthorization, reason: str) -> None:
    authorization.revoke(MotionResult("stopped", ReasonCode.JOG_ENDED, reason))
