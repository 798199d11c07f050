"""Arm motions outside trials, the taught start pose, and the motion enable."""

import asyncio

from policy_runtime.control.commands import (
    GoToPoseCommand,
    MoveCommand,
    NewStartCommand,
    RetractCommand,
)
from policy_runtime.errors import PegboardError
from policy_runtime.telemetry.motion_result import MotionResult
from server.cell.authorization import MotionAuthorization
from server.cell.blockers import Operation
from server.cell.health_monitor import HealthMonitor
from server.cell.interface import Cell
from server.cell.motion_supervisor import MotionSupervisor
from server.cell.state_machine import CellStateMachine
from server.services.operation_gate import OperationGate
from server.services.scene_state import SceneState
from server.setup.progress import SetupProgress
from server.storage.settings import SettingsRepository


class MotionService:
    """Runs the control loop's motion primitives under supervision."""

    def __init__(
        self,
        cell: Cell,
        supervisor: MotionSupervisor,
        gate: OperationGate,
        setup_progress: SetupProgress,
        scene_state: SceneState,
    ) -> None:
        self._cell = cell
        self._supervisor = supervisor
        self._gate = gate
        self._setup_progress = setup_progress
        self._scene_state = scene_state

    async def start_move(
        self, authorization: MotionAuthorization, command: MoveCommand, speed: float = 1.0
    ) -> asyncio.Task[MotionResult]:
        """Start a move, and return the task that supervises it.

        `speed` is a fraction of the guard's speed limits, and is reduced until set-up is complete.
        """

        async def handle_result(result: MotionResult) -> None:
            is_start_move = isinstance(command, GoToPoseCommand | NewStartCommand)
            if is_start_move and result.outcome == "success":
                self._scene_state.continuation.reset()

        async with self._gate.require_idle(authorization=authorization):
            self._gate.require_allowed(Operation.MOVE_ARM)
            allowed_speed = min(speed, self._setup_progress.max_speed)
            return await self._supervisor.start_motion(
                authorization,
                lambda motion_id: self._cell.control.start_move(motion_id, command, allowed_speed),
                handle_result,
            )

    async def run_move(
        self, authorization: MotionAuthorization, command: MoveCommand, speed: float = 1.0
    ) -> MotionResult:
        """Start a move, and return its result once the arm has stopped."""
        # Cancelling the caller, as a client's disconnect may, must not cancel the supervision.
        return await asyncio.shield(await self.start_move(authorization, command, speed))

    async def retract_part(self, authorization: MotionAuthorization) -> MotionResult:
        command = RetractCommand(self._scene_state.get_retraction_depth())
        return await self.run_move(authorization, command)

    async def go_to_pose(
        self, authorization: MotionAuthorization, base_from_ee: list[list[float]]
    ) -> MotionResult:
        """Retract the part, then move to `base_from_ee`."""
        command = GoToPoseCommand(self._scene_state.get_retraction_depth(), base_from_ee)
        return await self.run_move(authorization, command)


class StartPoseService:
    """Stores the taught start pose by arm fingerprint.

    A pose that was taught on another arm, or with another hand mounting, must not move this one.
    """

    def __init__(self, cell: Cell, settings: SettingsRepository) -> None:
        self._cell = cell
        self._settings = settings
        fingerprint = cell.compute_arm_fingerprint()
        self._poses_by_fingerprint = {fingerprint: settings.load_start_pose(fingerprint)}

    def get_start_pose(self) -> list[list[float]] | None:
        """Return the taught `base_from_ee`, shape (4, 4), or None."""
        return self._poses_by_fingerprint.get(self._cell.compute_arm_fingerprint())

    def require_start_pose(self) -> list[list[float]]:
        if (base_from_ee := self.get_start_pose()) is None:
            raise PegboardError("No start pose has been taught. Jog the arm there, and teach it.")
        return base_from_ee

    async def teach_start_pose(self) -> None:
        """Store the arm's current pose."""
        fingerprint = self._cell.compute_arm_fingerprint()
        base_from_ee = self._cell.get_ee_pose().tolist()
        await asyncio.to_thread(self._settings.save_start_pose, fingerprint, base_from_ee)
        self._poses_by_fingerprint[fingerprint] = base_from_ee


class MotionEnableService:
    """The operator's switch without which a hardware arm or hand does not move."""

    def __init__(
        self,
        state_machine: CellStateMachine,
        health_monitor: HealthMonitor,
        supervisor: MotionSupervisor,
        setup_progress: SetupProgress,
    ) -> None:
        self._state_machine = state_machine
        self._health_monitor = health_monitor
        self._supervisor = supervisor
        self._setup_progress = setup_progress

    def enable_motion(self, authorization: MotionAuthorization) -> None:
        """Enable motion until the next change of fault."""
        authorization.raise_if_revoked()
        # With the force's sign wrong, the guard would block a retreat and let the arm press on.
        self._setup_progress.require_steps("force")
        self._health_monitor.poll_faults()
        self._state_machine.set_motion_enabled(True)

    async def disable_motion(self) -> None:
        self._state_machine.set_motion_enabled(False)
        await self._supervisor.stop_motion()
