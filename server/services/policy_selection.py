"""Loads policies into the control process, selects one for trials, and deletes them safely."""

import asyncio
from contextlib import suppress

from policy_runtime.errors import PegboardError
from policy_runtime.ipc.worker import WorkerUnavailableError
from policy_runtime.telemetry.blockers import format_fault_blocker
from server.cell.health_monitor import HealthMonitor
from server.cell.proxies import ControlProxy
from server.cell.state_machine import CellStateMachine
from server.services.operation_gate import OperationGate
from server.services.policy_library import PolicyLibraryService
from server.setup.camera_monitor import load_trained_viewpoints
from server.storage.policies import PolicyLibrary


class PolicySelectionService:
    """Keeps the control process's policy consistent with the library."""

    def __init__(
        self,
        control: ControlProxy,
        state_machine: CellStateMachine,
        health_monitor: HealthMonitor,
        gate: OperationGate,
        policy_library: PolicyLibrary,
        library_service: PolicyLibraryService,
    ) -> None:
        self._control = control
        self._state_machine = state_machine
        self._health_monitor = health_monitor
        self._gate = gate
        self._policy_library = policy_library
        self._library_service = library_service

    async def select_policy(self, name: str) -> None:
        """Load a policy, and use it for the following trials outside campaigns."""
        await self.load_policy(name)
        self._policy_library.selected_directory = self._policy_library.find_directory(name)

    async def load_policy(self, name: str, is_blinded: bool = False) -> str:
        """Load a policy into the control process, and return the digest of its weights."""
        async with self._gate.require_idle("load a policy"):
            return await self.load_policy_under_lock(name, is_blinded)

    async def load_policy_under_lock(self, name: str, is_blinded: bool) -> str:
        """As `load_policy`, for a caller that is inside `OperationGate.require_idle`."""
        self._health_monitor.poll_faults()
        if fault := self._state_machine.process_fault:
            raise PegboardError(format_fault_blocker(fault.message))
        directory = self._policy_library.find_directory(name)
        return await self._control.select_policy(directory, is_blinded)

    async def reload_selected_policy(self) -> None:
        """Load the selected policy again if possible, so that the policy view shows its inputs."""
        with suppress(PegboardError):
            await self.load_policy(self._policy_library.selected_name)

    async def delete_policy(self, name: str) -> None:
        # No policy can be loaded while the lock is held.
        async with self._gate.require_idle("delete a policy"):
            directory = await asyncio.to_thread(self._library_service.delete_policy, name)
            # Both caches are keyed by the directory, which an import can reuse for other weights.
            load_trained_viewpoints.cache_clear()
            with suppress(WorkerUnavailableError):
                await self._control.evict_policy(directory)
