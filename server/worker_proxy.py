"""Type-checked calls to a service that runs in a worker process.

A call is written as `lambda service: service.method(argument)`. With the service class imported
under `TYPE_CHECKING`, mypy checks the call and an editor finds its definition, while only the
worker process imports the implementation.
"""

import asyncio
from collections.abc import Callable
from typing import Any, TypeVar, cast

from policy_runtime.ipc.worker import WorkerProcess

ServiceT = TypeVar("ServiceT")
ResultT = TypeVar("ResultT")


class _CallRecorder:
    """Stands in for a service: any method returns its own name and positional arguments."""

    def __getattr__(self, method_name: str) -> Callable[..., tuple[str, tuple[Any, ...]]]:
        return lambda *arguments: (method_name, arguments)


def call_service(
    worker: WorkerProcess, invoke: Callable[[ServiceT], ResultT], timeout_s: float | None
) -> asyncio.Task[ResultT]:
    """Enqueue one method call on `worker` immediately, so that calls run in the order made.

    Args:
        worker: The process that runs the service.
        invoke: Calls exactly one method of its argument, with positional arguments only.
        timeout_s: When the task fails with `WorkerUnavailableError`; None waits indefinitely.
    """
    method_name, arguments = cast(Any, invoke)(_CallRecorder())
    return worker.call(method_name, *arguments, timeout=timeout_s)
