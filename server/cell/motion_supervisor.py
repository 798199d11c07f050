"""Permits one arm motion at a time, for as long as its authorization is valid; and Stop."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from itertools import count

from policy_runtime.ipc.worker import WorkerUnavailableError
from policy_runtime.safety.arm_link import DEADMAN_TIMEOUT_S, FAULT_TIMEOUT_S
from policy_runtime.telemetry.motion_result import MotionResult
from policy_runtime.telemetry.reason_codes import ReasonCode
from server.cell.authorization import STOP_RESULT, AuthorizationRegistry, MotionAuthorization
from server.cell.health_monitor import HealthMonitor
from server.cell.interface import Cell
from server.cell.state_machine import CellEvent, CellStateMachine

logger = logging.getLogger(__name__)

PERMIT_RENEWAL_PERIOD_S = 0.04
_IDLE_STOP_TIMEOUT_S = 0.03
_SOCKET_DRAIN_S = 0.002
"""Lets the event loop accept and read the connections that were pending when Stop arrived."""

ResultHandler = Callable[[MotionResult], Awaitable[None]]


class MotionSupervisor:
    """The only grantor of the arm link's permit, without which no twist reaches the arm."""

    def __init__(
        self,
        cell: Cell,
        state_machine: CellStateMachine,
        health_monitor: HealthMonitor,
        authorizations: AuthorizationRegistry,
    ) -> None:
        self._cell = cell
        self._state_machine = state_machine
        self._health_monitor = health_monitor
        self._authorizations = authorizations
        self._motion_ids = count(1)
        self._task: asyncio.Task[MotionResult] | None = None
        """Supervises the active motion, until its result has been handled."""
        self._authorization: MotionAuthorization | None = None
        self._end_result: MotionResult | None = None
        """Set once the server has decided to end the active motion."""

    async def stop_motion(self, result: MotionResult = STOP_RESULT) -> None:
        """Revoke all authorizations, and return once the arm has been commanded to stop.

        This takes no lock, and does not wait for the control process.
        """
        with self._authorizations.revoke_requests(result):
            if self._state_machine.state != "starting":
                await self._send_stop(is_moving=self._task is not None)
            await asyncio.sleep(_SOCKET_DRAIN_S)
        logger.info("Stop: %s", result.reason)

    async def wait_for_motion_cleanup(self) -> None:
        """If the active motion is ending, wait until its result has been handled."""
        if self._task and (
            self._end_result or (self._authorization and self._authorization.get_revocation())
        ):
            await asyncio.wait([self._task])

    async def start_motion(
        self,
        authorization: MotionAuthorization,
        start_in_control: Callable[[int], Awaitable[None]],
        handle_result: ResultHandler | None = None,
        trial_id: int | None = None,
    ) -> asyncio.Task[MotionResult]:
        """Start a motion, and return the task that supervises it. Hold the operation lock.

        Args:
            authorization: The motion ends when this is revoked.
            start_in_control: Starts the motion with the given id in the control process.
            handle_result: Runs after the arm has stopped, before the cell becomes idle.
            trial_id: Set if the motion is a trial.

        Raises:
            PegboardError: `authorization` is revoked, or the control process refused.
        """
        authorization.raise_if_revoked()
        motion_id, end_result = next(self._motion_ids), None
        try:
            await start_in_control(motion_id)
        except WorkerUnavailableError as error:
            end_result = _create_fault_result(str(error))
        event = CellEvent.MOVE_BEGAN if trial_id is None else CellEvent.TRIAL_BEGAN
        self._state_machine.handle_event(event, trial_id)
        self._authorization, self._end_result = authorization, end_result
        self._task = asyncio.create_task(self._supervise(motion_id, authorization, handle_result))
        return self._task

    async def _supervise(
        self,
        motion_id: int,
        authorization: MotionAuthorization,
        handle_result: ResultHandler | None,
    ) -> MotionResult:
        arm_link, has_permit = self._cell.arm_link, False
        try:
            # No `await` separates the check from the call, so a permit never follows a Stop.
            while not (end_result := self._find_end_result(motion_id, authorization)):
                await self._wait_for_link(
                    arm_link.renew_permit() if has_permit else arm_link.grant_permit(motion_id)
                )
                has_permit = True
                await asyncio.sleep(min(PERMIT_RENEWAL_PERIOD_S, authorization.remaining_s))
            self._end_result = end_result
            await self._wait_for_link(arm_link.stop_arm())
            result = await self._end_in_control(end_result)
            if handle_result:
                await handle_result(result)
            return result
        finally:
            self._task = None
            self._state_machine.handle_event(CellEvent.MOTION_ENDED)

    def _find_end_result(
        self, motion_id: int, authorization: MotionAuthorization
    ) -> MotionResult | None:
        """Return why the motion must end, or None if it may continue.

        If the control loop has already ended the motion, its own result replaces this one.
        """
        if end_result := self._end_result or authorization.get_revocation():
            return end_result
        self._health_monitor.poll_faults()
        if fault := self._state_machine.process_fault:
            return _create_fault_result(fault.message)
        revocation = self._cell.channels.arm_link.revocation.read()
        if revocation and revocation.motion_id == motion_id:
            return MotionResult("fault", revocation.reason_code, revocation.reason)
        snapshot = self._cell.read_snapshot()
        if snapshot and not snapshot.is_moving:
            return _create_fault_result("The control process ended the motion but gave no result.")
        return None

    async def _end_in_control(self, end_result: MotionResult) -> MotionResult:
        """Return the control process's result. A process that does not reply is killed."""
        with suppress(WorkerUnavailableError):
            return await self._cell.control.end_motion(end_result)
        self._cell.control.kill_process()
        return end_result

    async def _wait_for_link(self, reply: asyncio.Task[None]) -> None:
        """Wait for the arm link. The arm keeps its last velocity, so a late link is bypassed."""
        arm, arm_link = self._cell.arm, self._cell.arm_link
        if not await _is_done_within(reply, DEADMAN_TIMEOUT_S):
            await arm.halt_without_link()
            if not await _is_done_within(reply, FAULT_TIMEOUT_S - DEADMAN_TIMEOUT_S):
                arm_link.kill_process()
        try:
            await reply
        except WorkerUnavailableError:
            arm_link.kill_process()
            await arm.halt_without_link()

    async def _send_stop(self, is_moving: bool) -> None:
        """Return once the arm has been commanded to stop, even if the link is frozen.

        After `DEADMAN_TIMEOUT_S` without a twist, a hardware arm's driver has sent Stop by itself.
        An idle link has no permit, so its reply is not essential.
        """
        reply = self._cell.arm_link.stop_arm()
        await asyncio.wait(
            [reply], timeout=DEADMAN_TIMEOUT_S if is_moving else _IDLE_STOP_TIMEOUT_S
        )
        if is_moving and (not reply.done() or reply.exception()):
            await self._cell.arm.halt_without_link()


async def _is_done_within(task: asyncio.Task[None], timeout_s: float) -> bool:
    """Wait for `task` without cancelling it on a timeout."""
    done, _ = await asyncio.wait([task], timeout=timeout_s)
    return bool(done)


def _create_fault_result(reason: str) -> MotionResult:
    return MotionResult("fault", ReasonCode.PROCESS_FAULT, reason)
