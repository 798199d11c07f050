"""Brings the cell into a working state: at start-up, after a fault and on a scene reset."""

from server.cell.authorization import MotionAuthorization
from server.cell.blockers import Operation
from server.cell.health_monitor import HealthMonitor
from server.cell.interface import Cell
from server.cell.state_machine import CellEvent, CellStateMachine
from server.messages.campaigns import STANDARD_SPREAD
from server.messages.cell import Reset
from server.services.grasp import GraspService
from server.services.operation_gate import OperationGate
from server.services.scene import SceneRequest, SceneService
from server.services.trial_records import TrialRecordService


class CellLifecycleService:
    """The only service that puts the cell in the state `starting`, and starts its processes."""

    def __init__(
        self,
        cell: Cell,
        state_machine: CellStateMachine,
        health_monitor: HealthMonitor,
        gate: OperationGate,
        scenes: SceneService,
        grasp: GraspService,
        trial_records: TrialRecordService,
    ) -> None:
        self._cell = cell
        self._state_machine = state_machine
        self._health_monitor = health_monitor
        self._gate = gate
        self._scenes = scenes
        self._grasp = grasp
        self._trial_records = trial_records

    async def start_cell(self) -> None:
        await self._restart_cell()

    async def clear_fault(self) -> None:
        """Clear all faults, restarting processes where necessary. Motion is left disabled."""
        async with self._gate.require_idle("clear a fault"):
            self._state_machine.set_motion_enabled(False)
            await self._trial_records.flush_pending_result()
            self._health_monitor.poll_faults()
            if self._state_machine.process_fault:
                await self._restart_cell(clear_device_faults=True)
            await self._cell.control.clear_fault()
            self._health_monitor.poll_faults()

    async def reset_scene(
        self, authorization: MotionAuthorization, reset: Reset, spread: float = STANDARD_SPREAD
    ) -> None:
        """Load a simulated scene that starts within `spread` metres of the socket in x and y."""
        self._cell.require_simulation()
        async with self._gate.require_idle("reset", authorization):
            request = self._scenes.build_request(reset.part, reset.seed, spread, reset.keep_masks)
            if not self._cell.capabilities.reset_clears_faults:
                self._gate.require_allowed(Operation.RESET_HARDWARE_SCENE)
            await self._trial_records.flush_pending_result()
            await self._restart_cell(request)

    async def _restart_cell(
        self, scene_request: SceneRequest | None = None, clear_device_faults: bool = False
    ) -> None:
        """Start the processes that are missing or faulty, and load a scene if one is needed."""
        cell = self._cell
        self._state_machine.handle_event(CellEvent.RESTART_BEGAN)
        try:
            self._health_monitor.kill_faulted_workers()
            started_keys = await cell.processes.start_workers(cell.build_worker_specs())
            if clear_device_faults:
                await cell.arm.clear_faults()
                await cell.hand.clear_faults()
            # New tactile references invalidate the contact readings that confirmed the grasp.
            if started_keys & {"hand", "tactile"}:
                await self._grasp.read_hand_state()
            if scene_request:
                await self._scenes.load_scene(scene_request)
            elif "simulator" in started_keys:
                await self._scenes.reload_scene()
        finally:
            self._health_monitor.reset_timeouts()
            self._health_monitor.poll_faults()
            self._state_machine.handle_event(CellEvent.RESTART_ENDED)
