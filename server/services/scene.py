"""Loads and disturbs simulated scenes."""

import asyncio
from dataclasses import dataclass, replace

from server.cell.authorization import MotionAuthorization
from server.cell.interface import Cell
from server.cell.state_machine import CellStateMachine
from server.messages.campaigns import STANDARD_SPREAD
from server.services.grasp import GraspService
from server.services.operation_gate import OperationGate
from server.services.scene_state import SceneState
from server.services.tracking import TrackingService
from server.setup.camera_monitor import CameraPoseMonitor
from server.setup.progress import SetupProgress
from server.storage.parts import PartRepository
from server.storage.trials import TrialRepository
from sim_trainer.assemblies.catalog import PARTS, TRAINED_PART_NAMES
from sim_trainer.assemblies.prism import Part

DEFAULT_PART_NAME = TRAINED_PART_NAMES[0]


@dataclass(frozen=True)
class SceneRequest:
    """Everything that determines a simulated scene."""

    part: Part
    part_digest: str | None = None
    seed: int | None = 0
    """None draws a random seed."""
    spread: float = STANDARD_SPREAD
    """The bound on the start's offset from the socket in x and y, in metres."""
    keep_masks: bool = False


class SceneService:
    """Changes the simulator's scene, and updates everything that depends on it."""

    def __init__(
        self,
        cell: Cell,
        scene_state: SceneState,
        part_repository: PartRepository,
        setup_progress: SetupProgress,
        camera_monitor: CameraPoseMonitor,
        tracking: TrackingService,
        grasp: GraspService,
    ) -> None:
        self._cell = cell
        self._scene_state = scene_state
        self._part_repository = part_repository
        self._setup_progress = setup_progress
        self._camera_monitor = camera_monitor
        self._tracking = tracking
        self._grasp = grasp
        self._loaded_request = SceneRequest(PARTS[DEFAULT_PART_NAME])

    def build_request(
        self, part_name: str | None, seed: int | None, spread: float, keep_masks: bool
    ) -> SceneRequest:
        """Resolve `part_name`. None means the loaded part, even if it has been deleted since."""
        loaded = self._loaded_request
        if part_name is None and self._part_repository.get_digest(loaded.part.name) is None:
            part, digest = loaded.part, loaded.part_digest
        else:
            name = loaded.part.name if part_name is None else part_name
            part, digest = self._part_repository.find_part_and_digest(name)
        return SceneRequest(part, digest, seed, spread, keep_masks and part == loaded.part)

    async def reload_scene(self) -> None:
        """Load the current scene into a simulator that has just started."""
        seed = self._scene_state.scene.seed
        await self.load_scene(replace(self._loaded_request, seed=seed, keep_masks=False))

    async def load_scene(self, request: SceneRequest) -> None:
        """Load a scene. The cell must be in the state `starting`."""
        seed, socket_depth = await self._cell.require_simulation().reset_scene(
            request.part, request.seed, request.keep_masks, request.spread
        )
        self._loaded_request = request
        self._scene_state.record_reset(request.part.name, request.part_digest, seed, socket_depth)
        if self._cell.camera.is_remounted_by_reset:
            self._setup_progress.discard_simulated_camera_results()
            self._camera_monitor.accept_camera_pose()
        await self._tracking.reset_tracking(request.keep_masks)
        await self._grasp.handle_scene_reset()


class DisturbanceService:
    """Disturbs the simulated scene, and marks the trials that this affects."""

    def __init__(
        self,
        cell: Cell,
        state_machine: CellStateMachine,
        gate: OperationGate,
        scene_state: SceneState,
        trial_repository: TrialRepository,
    ) -> None:
        self._cell = cell
        self._state_machine = state_machine
        self._gate = gate
        self._scene_state = scene_state
        self._trial_repository = trial_repository

    async def apply_disturbance(self, authorization: MotionAuthorization, kind: str) -> None:
        async with self._gate.hold_lock():
            authorization.raise_if_revoked()
            trial_id = self._state_machine.trial_id
            description = await self._cell.require_simulation().apply_disturbance(kind)
            self._scene_state.continuation.record_disturbance()
            if trial_id is not None:
                await self._cell.control.record_event("disturbance", description)
                await asyncio.to_thread(self._trial_repository.mark_disturbed, trial_id)
