"""Writes trial results to the database, and retries a write that failed."""

import asyncio
from collections.abc import Callable
from functools import partial

from policy_runtime.errors import PegboardError
from policy_runtime.telemetry.motion_result import MotionResult
from policy_runtime.telemetry.reason_codes import ReasonCode
from server.cell.state_machine import CellStateMachine, Fault, FaultCode
from server.messages.trials import HistoryQuery, Trial
from server.storage.trials import TrialRepository


class TrialRecordService:
    """Holds a result that the database refused, as on a full disk, under a latched fault."""

    def __init__(self, trial_repository: TrialRepository, state_machine: CellStateMachine) -> None:
        self._trial_repository = trial_repository
        self._state_machine = state_machine
        self._pending_write: Callable[[], Trial] | None = None
        self._last_trial = self._read_last_trial()

    @property
    def last_trial(self) -> Trial | None:
        """The newest trial that has ended."""
        return self._last_trial

    async def reload_last_trial(self) -> None:
        self._last_trial = await asyncio.to_thread(self._read_last_trial)

    async def store_result(
        self,
        trial_id: int,
        result: MotionResult,
        end_position: list[float] | None = None,
        is_disturbed: bool = False,
    ) -> None:
        """Store a trial's result. If that fails, latch a fault and keep the result for a retry."""
        self._pending_write = partial(
            self._trial_repository.finish_trial, trial_id, result, end_position, is_disturbed
        )
        try:
            await self.flush_pending_result()
        except PegboardError as error:
            message = f"The trial's result could not be stored. {error}"
            self._state_machine.latch_fault(Fault(FaultCode.STORAGE, "server", message))

    async def flush_pending_result(self) -> None:
        """Write the pending result, if any, and release the storage fault. Raises on failure."""
        if self._pending_write:
            self._last_trial = await asyncio.to_thread(self._pending_write)
        self._pending_write = None
        self._state_machine.release_faults(FaultCode.STORAGE)

    async def delete_refused_trial(self, trial_id: int, reason: str) -> None:
        """Delete a refused trial's row. If that fails, end it, so that it does not stay running."""
        try:
            await asyncio.to_thread(self._trial_repository.delete_refused_trial, trial_id)
        except PegboardError:
            result = MotionResult("fault", ReasonCode.START_REFUSED, reason)
            await self.store_result(trial_id, result)

    def _read_last_trial(self) -> Trial | None:
        # At most one trial is running, so the newest two include the last that ended.
        trials = self._trial_repository.list_trials(HistoryQuery(limit=2)).trials
        return next((trial for trial in trials if trial.outcome), None)
