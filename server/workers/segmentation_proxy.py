"""The typed proxy for the process that runs Segment Anything."""

from asyncio import Task
from collections.abc import Callable
from typing import TYPE_CHECKING, Literal

import numpy as np

from policy_runtime.ipc.worker import WorkerProcess
from policy_runtime.perception.segmentation.prompts import Click, SegmentationPrompt
from server.messages.masks import Candidate, Mask, ModelStatus
from server.worker_proxy import ResultT, call_service
from server.workers.on_demand import BACKGROUND_NICENESS

if TYPE_CHECKING:
    from server.workers.segmentation import SegmentationWorker


class SegmentationProxy:
    """Owns the segmenter's process. Calls have no timeout: a large model is slow on a CPU."""

    _worker: WorkerProcess

    def __init__(self, model_name: str) -> None:
        self._model_name = model_name
        self._loading_task: Task[None] | None = None

    def start(self) -> None:
        """Start the process, which begins to load the model."""
        self._worker = WorkerProcess(
            "segmenter",
            "server.workers.segmentation:SegmentationWorker",
            self._model_name,
            niceness=BACKGROUND_NICENESS,
        )
        self._loading_task = self._call(lambda service: service.confirm_ready())

    def restart_if_failed(self) -> None:
        if self.get_model_status().state == "failed":
            self._worker.close()
            self.start()

    def close(self) -> None:
        if self._loading_task:
            self._loading_task.cancel()
            self._worker.kill()

    def get_model_status(self) -> ModelStatus:
        state: Literal["loading", "ready", "failed"] = "ready"
        message = None
        if not (self._loading_task and self._loading_task.done()):
            state = "loading"
        elif error := self._loading_task.exception():
            state, message = "failed", str(error)
        elif not self._worker.is_alive:
            state = "failed"
            message = "The segmenter's process has ended. The next annotation restarts it."
        return ModelStatus(name=self._model_name, state=state, message=message)

    async def wait_until_loaded(self) -> None:
        """Raises the error with which the model failed to load, if it did."""
        if self._loading_task:
            await self._loading_task

    def encode_image(self, rgb: np.ndarray) -> Task[None]:
        return self._call(lambda service: service.encode_image(rgb))

    def predict_masks(self, prompt: SegmentationPrompt) -> Task[list[Candidate]]:
        return self._call(lambda service: service.predict_masks(prompt))

    def edit_mask(self, mask: Mask, clicks: tuple[Click, ...]) -> Task[Mask]:
        return self._call(lambda service: service.edit_mask(mask, clicks))

    def _call(self, invoke: Callable[["SegmentationWorker"], ResultT]) -> Task[ResultT]:
        return call_service(self._worker, invoke, timeout_s=None)
