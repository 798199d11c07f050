"""A worker process that starts at its first call, and is replaced if it exits or hangs."""

import logging
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from policy_runtime.ipc.worker import WorkerProcess, WorkerUnavailableError
from server.worker_proxy import call_service

logger = logging.getLogger(__name__)

CALL_TIMEOUT_S = 120.0
BACKGROUND_NICENESS = 5
"""Below the control loop's priority, but high enough for interactive use on a busy machine."""

ServiceT = TypeVar("ServiceT")
ResultT = TypeVar("ResultT")


class OnDemandWorker(Generic[ServiceT]):
    """Base class of the proxies to a service of type `ServiceT`.

    Args:
        name: The process name, used in messages.
        import_path: The service's `module:Class`, which only the child process imports.
        arguments: Passed to the service's constructor. They must be picklable.
    """

    def __init__(self, name: str, import_path: str, *arguments: Any) -> None:
        self._name = name
        self._import_path = import_path
        self._arguments = arguments
        self._process: WorkerProcess | None = None

    def start(self) -> WorkerProcess:
        """Start the process, unless it is running."""
        if not (self._process and self._process.is_alive):
            self.close()
            logger.info("Starting the %s process", self._name)
            self._process = WorkerProcess(
                self._name, self._import_path, *self._arguments, niceness=BACKGROUND_NICENESS
            )
        return self._process

    async def call(self, invoke: Callable[[ServiceT], ResultT]) -> ResultT:
        """Run the one method call that `invoke` makes in the process, and return its result."""
        process = self.start()
        try:
            return await call_service(process, invoke, CALL_TIMEOUT_S)
        except WorkerUnavailableError as error:
            # Calls run in order, so a hung process would make every later call time out too.
            logger.warning("Killing the %s process. %s", self._name, error)
            process.kill()
            raise

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.close()
