"""Starts and resets the control process's tracking of the object and the socket."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from policy_runtime.devices import FRAME_PERIOD_S
from server.cell.blockers import Operation
from server.cell.proxies import ControlProxy
from server.messages.masks import Annotation
from server.services.annotation import AnnotationService
from server.services.operation_gate import OperationGate
from sim_trainer.constants import NOMINAL_SOCKET_XY


class TrackingService:
    """Connects annotations to the tracker."""

    def __init__(
        self, control: ControlProxy, gate: OperationGate, annotations: AnnotationService
    ) -> None:
        self._control = control
        self._gate = gate
        self._annotations = annotations

    async def open_annotation(self, viewer_id: str | None) -> Annotation:
        """Capture the current frame with its tracked masks, for the viewer to edit."""
        async with self._gate.hold_lock():
            return self._annotations.open_annotation(await self._control.capture_frame(), viewer_id)

    async def accept_annotation(self, annotation_id: int) -> None:
        """Start tracking the annotation's masks, and close it."""
        async with self._gate.require_idle("change the masks"):
            sensor_frame, masks = self._annotations.get_frame_and_masks(annotation_id)
            await self._control.start_tracking(sensor_frame, masks)
            self._annotations.discard_annotation(annotation_id)

    async def detect_parts(self) -> None:
        """Find both parts in the depth image and start tracking them, without an annotation."""
        async with self._gate.require_idle("change the masks"):
            await self._control.find_and_track_parts(tuple(NOMINAL_SOCKET_XY))

    async def reset_tracking(self, keep_masks: bool) -> None:
        """Discard the annotation and the control loop's scene state. Hold the operation lock."""
        self._annotations.discard_annotation(self._annotations.open_annotation_id)
        await self._control.reset_scene(keep_masks)

    @asynccontextmanager
    async def change_calibration(self) -> AsyncIterator[None]:
        """Keep the arm idle while a calibration changes.

        The masks and the tare depend on the calibration, so they are reset once readings with the
        new calibration arrive.
        """
        async with self._gate.require_idle("calibrate"):
            self._gate.require_allowed(Operation.CALIBRATE)
            yield
            await asyncio.sleep(3 * FRAME_PERIOD_S)
            await self.reset_tracking(keep_masks=False)
