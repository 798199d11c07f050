"""Opens and closes the hand, and loads parts into it."""

import asyncio
import time

from policy_runtime.devices import FINGER_NAMES
from policy_runtime.errors import PegboardError
from server.cell.authorization import MotionAuthorization
from server.cell.blockers import Operation
from server.cell.interface import Cell
from server.services.operation_gate import OperationGate
from server.services.scene_state import SceneState
from server.setup.camera_monitor import CameraPoseMonitor

_SETTLING_DURATION_S = 0.4
"""For the fingertips' gel to settle, and for a tactile frame that shows it."""
_CONTACT_TIMEOUT_S = 1.5
_CONTACT_POLL_PERIOD_S = 0.05


class GraspService:
    """Commands the hand, and keeps `SceneState.grasp` consistent with it."""

    def __init__(
        self,
        cell: Cell,
        gate: OperationGate,
        scene_state: SceneState,
        camera_monitor: CameraPoseMonitor,
    ) -> None:
        self._cell = cell
        self._gate = gate
        self._scene_state = scene_state
        self._camera_monitor = camera_monitor

    async def move_hand(self, authorization: MotionAuthorization, is_closed: bool) -> None:
        scene_state = self._scene_state
        async with self._gate.require_idle("move the hand", authorization):
            self._gate.require_allowed(Operation.MOVE_HAND)
            is_closing = is_closed and not scene_state.grasp.is_closed
            if is_closing and not self._cell.hand.is_loaded_by_reset:
                # The hand may be closing on another part, in another socket.
                scene_state.invalidate_socket_depth()
            await self._set_grip(is_closed)
            if not is_closed:
                scene_state.reset_grasp_history()

    async def load_part(
        self, authorization: MotionAuthorization, part_name: str, socket_depth: float
    ) -> None:
        """Close the hand, require contact on all fingers, and record what the operator loaded."""
        async with self._gate.require_idle("load a part", authorization):
            self._gate.require_allowed(Operation.MOVE_HAND)
            await self._set_grip(is_closed=True)
            await self._wait_for_contact()
            self._scene_state.record_load(part_name, socket_depth)

    async def read_hand_state(self) -> None:
        """Adopt the state that the hand reports, after a restart or a failed command."""
        if (is_closed := await self._cell.hand.read_is_closed()) is not None:
            self._replace_grasp(is_closed)

    async def handle_scene_reset(self) -> None:
        if self._cell.hand.is_loaded_by_reset:
            self._replace_grasp(is_closed=True)
            if self._cell.capabilities.requires_camera_check:
                await self._camera_monitor.check_camera_pose(is_hand_closed=True)

    async def _set_grip(self, is_closed: bool) -> None:
        cell = self._cell
        # Closing a closed hand would briefly slacken the tendons.
        if is_closed and self._scene_state.grasp.is_closed:
            return
        if cell.simulation:
            await cell.simulation.set_grip(is_closed)
        try:
            await cell.hand.drive_motors(is_closed)
        except PegboardError:
            await self.read_hand_state()
            raise
        self._replace_grasp(is_closed)
        is_hand_emptied = not is_closed and not cell.hand.is_loaded_by_reset
        await cell.control.reset_grasp(is_hand_emptied)
        if cell.capabilities.requires_camera_check and not is_closed:
            await asyncio.sleep(_SETTLING_DURATION_S)
            await cell.tactile.capture_references()
            await self._camera_monitor.check_camera_pose(is_hand_closed=False)

    async def _wait_for_contact(self) -> None:
        await asyncio.sleep(_SETTLING_DURATION_S)
        deadline = time.monotonic() + _CONTACT_TIMEOUT_S
        while finger_names := self._list_fingers_without_contact():
            if time.monotonic() > deadline:
                raise PegboardError(
                    f"No contact is felt on: {', '.join(finger_names)}. Hold the part, open the "
                    "hand, and load it again between all three fingertips."
                )
            await asyncio.sleep(_CONTACT_POLL_PERIOD_S)

    def _list_fingers_without_contact(self) -> list[str]:
        snapshot = self._cell.read_snapshot()
        fingers = zip(FINGER_NAMES, snapshot.fingers if snapshot else (), strict=False)
        names_in_contact = {name for name, finger in fingers if finger.in_contact}
        return [name for name in FINGER_NAMES if name not in names_in_contact]

    def _replace_grasp(self, is_closed: bool) -> None:
        self._scene_state.replace_grasp(is_closed)
        self._camera_monitor.discard_closed_hand_reference()
