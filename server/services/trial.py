"""Starts trials, and records how they end."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from policy_runtime.control.commands import TrialCommand
from policy_runtime.errors import PegboardError
from policy_runtime.ipc.worker import WorkerUnavailableError
from policy_runtime.telemetry.motion_result import MotionResult
from policy_runtime.telemetry.reason_codes import ReasonCode
from server.cell.authorization import MotionAuthorization
from server.cell.interface import Cell
from server.cell.motion_supervisor import MotionSupervisor
from server.messages.trials import Trial
from server.services.operation_gate import OperationGate
from server.services.pretrial_checks import PretrialCheckService
from server.services.scene_state import SceneState
from server.services.trial_records import TrialRecordService
from server.setup.progress import SetupProgress
from server.storage.trials import TrialRepository

if TYPE_CHECKING:
    from policy_runtime.recording.schema import TrialMetadata


@dataclass(frozen=True)
class TrialParameters:
    """What a request or a campaign specifies for one trial."""

    policy_name: str
    speed: float
    """A fraction of the guard's speed limits."""
    is_unattended: bool
    is_blinded: bool = False
    campaign_id: int | None = None
    part_name: str | None = None
    """None means the loaded part."""
    socket_depth: float | None = None
    """In metres. None means the loaded socket's depth."""
    spread: float | None = None
    """The campaign's bound on the start offset in x and y, in metres."""


class TrialService:
    """Takes a trial from its start request to its stored result."""

    def __init__(
        self,
        cell: Cell,
        supervisor: MotionSupervisor,
        gate: OperationGate,
        pretrial_checks: PretrialCheckService,
        setup_progress: SetupProgress,
        scene_state: SceneState,
        trial_repository: TrialRepository,
        trial_records: TrialRecordService,
    ) -> None:
        self._cell = cell
        self._supervisor = supervisor
        self._gate = gate
        self._pretrial_checks = pretrial_checks
        self._setup_progress = setup_progress
        self._scene_state = scene_state
        self._trial_repository = trial_repository
        self._trial_records = trial_records

    async def start_trial(
        self, authorization: MotionAuthorization, parameters: TrialParameters
    ) -> tuple[Trial, asyncio.Task[MotionResult]]:
        """Start a trial. Returns its row, and a task that completes once its result is stored."""
        async with self._gate.require_idle(authorization=authorization):
            policy_digest = await self._pretrial_checks.run_checks(
                parameters.policy_name, parameters.is_blinded
            )
            if parameters.speed > (max_speed := self._setup_progress.max_speed):
                raise PegboardError(
                    f"Until the cell is commissioned, trials run at {max_speed:.0%} speed at most. "
                    "Choose that, or finish the Set-up page."
                )
            socket_depth = parameters.socket_depth or self._scene_state.scene.socket_depth
            trial = await self._add_trial(parameters, policy_digest, socket_depth)
            command = TrialCommand(
                socket_depth,
                self._trial_repository.get_recording_path(trial),
                _build_recording_metadata(trial, parameters.policy_name, socket_depth),
                parameters.speed,
            )
            try:
                task = await self._supervisor.start_motion(
                    authorization,
                    lambda motion_id: self._cell.control.start_trial(motion_id, command),
                    partial(self._finish_trial, trial.id),
                    trial.id,
                )
            except PegboardError as error:
                await self._trial_records.delete_refused_trial(trial.id, str(error))
                raise
            self._scene_state.record_trial_start(socket_depth, trial.disturbed)
            return trial, task

    def get_continued_trial_id(self) -> int | None:
        """Return the id of the trial that a start from the current pose would continue."""
        return self._scene_state.continuation.get_continued_trial_id(self._cell.get_ee_position())

    def restore_last_trial(self) -> None:
        """Call at start-up: a hardware arm and hand keep their pose and grasp across a restart."""
        trial = self._trial_records.last_trial
        if not trial or trial.simulated or self._cell.capabilities.is_simulated:
            return
        if self._scene_state.grasp.is_closed:
            end_position = self._trial_repository.get_end_position(trial.id)
            if self._trial_repository.get_reason_code(trial.id) is ReasonCode.SERVER_ENDED:
                end_position = end_position or self._cell.get_ee_position()
            self._scene_state.restore_trial(trial.id, end_position, trial.socket_depth or 0.0)

    async def _add_trial(
        self, parameters: TrialParameters, policy_digest: str, socket_depth: float
    ) -> Trial:
        scene_state, continued_trial_id = self._scene_state, self.get_continued_trial_id()
        part_name = parameters.part_name or scene_state.scene.part_name
        return await asyncio.to_thread(
            self._trial_repository.add_trial,
            part=part_name,
            part_digest=scene_state.get_part_digest(part_name),
            policy=parameters.policy_name,
            policy_digest=policy_digest,
            simulated=self._cell.capabilities.is_simulated,
            unattended=parameters.is_unattended,
            seed=scene_state.scene.seed,
            speed=parameters.speed,
            socket_depth=socket_depth,
            campaign=parameters.campaign_id,
            spread=parameters.spread,
            continues=continued_trial_id,
            disturbed=continued_trial_id is not None and scene_state.continuation.is_disturbed,
        )

    async def _finish_trial(self, trial_id: int, result: MotionResult) -> None:
        if self._cell.simulation:
            with suppress(WorkerUnavailableError):
                await self._cell.simulation.record_true_outcome()
        continuation, end_position = self._scene_state.continuation, self._cell.get_ee_position()
        continuation.record_end(trial_id, end_position)
        await self._trial_records.store_result(
            trial_id, result, end_position, continuation.is_disturbed
        )


def _build_recording_metadata(
    trial: Trial, policy_name: str, socket_depth: float
) -> "TrialMetadata":
    """`policy_name` is passed separately because the row of a blinded trial conceals it."""
    return {
        "id": trial.id,
        "started": trial.model_dump(mode="json")["started"],
        "policy": policy_name,
        "speed": trial.speed,
        "unattended": trial.unattended,
        "campaign": trial.campaign,
        "part": trial.part,
        "part_digest": trial.part_digest,
        "socket_depth": socket_depth,
        "spread": trial.spread,
        "seed": trial.seed,
        "simulated": trial.simulated,
        "continues": trial.continues,
        "disturbed": trial.disturbed,
    }
