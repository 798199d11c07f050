"""The checks that precede every motion that runs a policy."""

from policy_runtime.errors import PegboardError
from server.cell.blockers import Operation
from server.cell.health_monitor import HealthMonitor
from server.cell.interface import Cell
from server.services.operation_gate import OperationGate
from server.services.policy_selection import PolicySelectionService
from server.setup.camera_monitor import CameraPoseMonitor
from server.storage.policies import PolicyLibrary


class PretrialCheckService:
    """Used by trials, and by the commissioning steps that rehearse one."""

    def __init__(
        self,
        cell: Cell,
        health_monitor: HealthMonitor,
        gate: OperationGate,
        camera_monitor: CameraPoseMonitor,
        policy_library: PolicyLibrary,
        policy_selection: PolicySelectionService,
    ) -> None:
        self._cell = cell
        self._health_monitor = health_monitor
        self._gate = gate
        self._camera_monitor = camera_monitor
        self._policy_library = policy_library
        self._policy_selection = policy_selection

    async def run_checks(self, policy_name: str | None = None, is_blinded: bool = False) -> str:
        """Load a policy, by default the selected one, and raise if anything blocks its trial.

        Call this inside `OperationGate.require_idle`. Returns the digest of the policy's weights.
        """
        policy_name = policy_name or self._policy_library.selected_name
        digest = await self._policy_selection.load_policy_under_lock(policy_name, is_blinded)
        policy_directory = self._policy_library.find_directory(policy_name)
        await self._health_monitor.poll_disk()
        self._gate.require_allowed(Operation.START_TRIAL, policy_directory)
        if self._cell.capabilities.requires_camera_check:
            await self._camera_monitor.check_camera_pose(is_hand_closed=True)
            socket_position = await self._cell.control.get_socket_position()
            if message := self._camera_monitor.get_blocker(policy_directory, socket_position):
                raise PegboardError(message)
        return digest
