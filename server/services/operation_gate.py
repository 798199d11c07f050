"""Decides whether an operation may begin, and serializes the operations that change the cell."""

import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from policy_runtime.errors import PegboardError
from policy_runtime.telemetry.blockers import BlockerCode
from server.cell.authorization import MotionAuthorization
from server.cell.blockers import BUSY_MESSAGES, BlockerInputs, Operation, compute_blockers
from server.cell.health_monitor import HealthMonitor
from server.cell.interface import Cell
from server.cell.motion_supervisor import MotionSupervisor
from server.cell.state_machine import CellStateMachine
from server.services.scene_state import SceneState
from server.setup.camera_monitor import CameraPoseMonitor
from server.setup.progress import SetupProgress
from server.storage.parts import PartRepository
from server.storage.policies import PolicyLibrary


class OperationGate:
    """Collects the current inputs of `compute_blockers`, and takes the operation lock."""

    def __init__(
        self,
        cell: Cell,
        state_machine: CellStateMachine,
        health_monitor: HealthMonitor,
        supervisor: MotionSupervisor,
        setup_progress: SetupProgress,
        camera_monitor: CameraPoseMonitor,
        scene_state: SceneState,
        policy_library: PolicyLibrary,
        part_repository: PartRepository,
    ) -> None:
        self._cell = cell
        self._state_machine = state_machine
        self._health_monitor = health_monitor
        self._supervisor = supervisor
        self._setup_progress = setup_progress
        self._camera_monitor = camera_monitor
        self._scene_state = scene_state
        self._policy_library = policy_library
        self._part_repository = part_repository

    def get_blockers(
        self, operation: Operation = Operation.START_TRIAL, policy_directory: Path | None = None
    ) -> dict[BlockerCode, str]:
        """Return the current blockers of `operation`, in priority order.

        `policy_directory` is the policy of a trial, by default the selected one.
        """
        self._health_monitor.poll_faults()
        server_blockers: dict[BlockerCode, str | None] = {
            "setup": self._setup_progress.get_blocker(),
            "stale": self._health_monitor.link_blocker,
            "disk": self._health_monitor.disk_blocker,
            "grasp": self._get_grasp_blocker(),
        }
        if operation is Operation.START_TRIAL:
            server_blockers["camera"] = self._camera_monitor.get_blocker(
                policy_directory or self._policy_library.selected_directory
            )
        snapshot = self._cell.read_snapshot()
        inputs = BlockerInputs(
            state=self._state_machine.state,
            fault=self._state_machine.fault,
            is_motion_enabled=self._state_machine.is_motion_enabled,
            snapshot_age_s=time.monotonic() - snapshot.time if snapshot else math.inf,
            control_blockers=snapshot.blockers if snapshot else {},
            server_blockers=server_blockers,
        )
        return compute_blockers(inputs, operation)

    def require_allowed(self, operation: Operation, policy_directory: Path | None = None) -> None:
        """Raise `PegboardError` with the first blocker of `operation`, if there is one."""
        for message in self.get_blockers(operation, policy_directory).values():
            raise PegboardError(message)

    @asynccontextmanager
    async def hold_lock(self) -> AsyncIterator[None]:
        """Hold the operation lock, for an operation that is allowed while the arm moves."""
        async with self._state_machine.operation_lock:
            yield

    @asynccontextmanager
    async def require_idle(
        self, action: str = "", authorization: MotionAuthorization | None = None
    ) -> AsyncIterator[None]:
        """Hold the operation lock, so that no motion can start. Raises if the arm is moving.

        Args:
            action: Completes "Cannot ... now." in the error message.
            authorization: Is checked after the wait for the lock, during which Stop may revoke it.
        """
        async with self.hold_lock():
            await self._supervisor.wait_for_motion_cleanup()
            if authorization:
                authorization.raise_if_revoked()
            if message := BUSY_MESSAGES.get(self._state_machine.state):
                raise PegboardError(f"Cannot {action} now. {message}" if action else message)
            yield

    def _get_grasp_blocker(self) -> str | None:
        if not self._scene_state.grasp.is_confirmed:
            return "No part is loaded. Open the hand, and load one."
        name, loaded_digest = self._scene_state.scene.part_name, self._scene_state.scene.part_digest
        if loaded_digest and self._part_repository.get_digest(name) not in (None, loaded_digest):
            return f"The hand holds an earlier shape of {name}. Press Reset to load the new one."
        return None
