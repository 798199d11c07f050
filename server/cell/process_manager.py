"""Starts, restarts and closes the cell's worker processes."""

import asyncio
import logging
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from policy_runtime.drivers.registry import DeviceKind
from policy_runtime.errors import PegboardError
from policy_runtime.ipc.worker import WorkerProcess, WorkerService
from server.worker_proxy import call_service

logger = logging.getLogger(__name__)

WorkerKey = DeviceKind | Literal["control", "simulator"]
"""Identifies a process. `arm` is the arm link, which exists for a simulated arm too."""


@dataclass(frozen=True)
class WorkerSpec:
    """How to start one worker process."""

    name: str
    """Shown in fault messages and by `ps`."""
    service_path: str
    """The service class as "module:Class"."""
    arguments: tuple[Any, ...]
    is_forked: bool = False
    """Start from the fork server, which has done the slow imports. A process that is not forked
    is independent of the fork server, so it can always be killed."""


class ProcessManager:
    """Holds the current process for each `WorkerKey`."""

    def __init__(self) -> None:
        self._workers: dict[WorkerKey, WorkerProcess] = {}

    def get_worker(self, key: WorkerKey) -> WorkerProcess:
        return self._workers[key]

    def find_exited_workers(self) -> dict[WorkerKey, str]:
        """Return the names of the processes that have exited, by key."""
        return {key: worker.name for key, worker in self._workers.items() if not worker.is_alive}

    async def start_workers(self, specs: Mapping[WorkerKey, WorkerSpec]) -> set[WorkerKey]:
        """Start each process that is not running, and return their keys once all are ready.

        Raises:
            PegboardError: A service failed to initialize. Its process has been killed.
        """
        started: dict[WorkerKey, WorkerProcess] = {}
        for key, spec in specs.items():
            if key not in self._workers or not self._workers[key].is_alive:
                logger.info("Starting the %s process", spec.name)
                started[key] = self._workers[key] = WorkerProcess(
                    spec.name, spec.service_path, *spec.arguments, forked=spec.is_forked
                )
        replies = await asyncio.gather(
            *(wait_until_ready(worker) for worker in started.values()), return_exceptions=True
        )
        errors = {key: str(error) for key, error in zip(started, replies, strict=True) if error}
        for key, message in errors.items():
            logger.info("The %s process failed to start: %s", started[key].name, message)
            started[key].kill()
        if errors:
            raise PegboardError(" ".join(errors.values()))
        return set(started)

    def kill_worker(self, key: WorkerKey) -> None:
        worker = self._workers[key]
        worker.kill()
        logger.info("Killed the %s process", worker.name)

    def close(self) -> None:
        """Close the processes in the order in which they were first started."""
        for worker in self._workers.values():
            worker.close()


def wait_until_ready(worker: WorkerProcess) -> asyncio.Task[None]:
    """Return a task that completes when the worker's service has initialized and responds."""

    def confirm_ready(service: WorkerService) -> None:
        return service.confirm_ready()

    return call_service(worker, confirm_ready, timeout_s=None)
