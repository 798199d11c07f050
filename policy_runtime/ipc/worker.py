"""Runs a service object in a child process, and calls its methods from asyncio."""

import asyncio
import gc
import logging
import multiprocessing
import os
import pkgutil
import signal
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

from policy_runtime.errors import PegboardError
from policy_runtime.ipc.shared_value import WakeupSignal
from policy_runtime.utils.logging_setup import configure_logging, get_log_path

EXIT_TIMEOUT_S = 2.0
"""How long a worker may take to exit after it is closed, or after its parent has died."""
logger = logging.getLogger(__name__)


class WorkerUnavailableError(PegboardError):
    """A worker process has exited, or has not answered a call within its timeout."""


class WorkerService:
    """Base class of the objects that a `WorkerProcess` hosts.

    Calls and ticks all run on the child's main thread. A `PegboardError` from a call is raised in
    the caller; any other exception terminates the process.
    """

    wakeup_signals: Sequence[WakeupSignal] = ()
    """A notification on any of these triggers a tick."""

    def tick(self) -> float | None:
        """Do periodic work. This also runs after each call and each wake-up signal.

        Returns:
            The maximum time in seconds until the next tick, or None for no limit.
        """
        return None

    def confirm_ready(self) -> None:
        """Do nothing. The reply shows that the service is constructed and responsive."""

    def close(self) -> None:
        """Release resources. This runs when the parent closes the worker, or dies."""


class WorkerProcess:
    """The parent's handle on a child process that hosts one `WorkerService`."""

    def __init__(
        self, name: str, service_path: str, *arguments: Any, niceness: int = 0, forked: bool = False
    ) -> None:
        """Start the process.

        Args:
            name: Identifies the process in error messages, the log and `ps`.
            service_path: The service class as "module:Class", so that only the child imports it.
            arguments: Passed to the service's constructor.
            niceness: Added to the child's scheduling niceness.
            forked: Start from the fork server, with the modules that it has preloaded.
        """
        self.name = name
        self._connection, child_connection = multiprocessing.Pipe()
        context: Any = multiprocessing.get_context("forkserver" if forked else "spawn")
        self._process = context.Process(
            target=_run_worker,
            args=(child_connection, service_path, arguments, niceness, get_log_path()),
            name=name,
            daemon=True,
        )
        # The child inherits the signal mask, which protects it until it has ignored SIGINT.
        previous_mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            self._process.start()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, previous_mask)
        child_connection.close()
        self._executor = ThreadPoolExecutor(1, name)

    @property
    def is_alive(self) -> bool:
        return self._process.is_alive()

    def call(
        self, method_name: str, *arguments: Any, timeout: float | None = 60
    ) -> asyncio.Task[Any]:
        """Enqueue a method call immediately, and return a task for its result.

        Calls run in the order in which they were enqueued. A call still runs if its task is
        cancelled, or if it fails with `WorkerUnavailableError` after `timeout` seconds.
        """
        reply = asyncio.wrap_future(self._executor.submit(self._send_call, method_name, arguments))
        return asyncio.create_task(self._wait_for_reply(reply, timeout))

    def kill(self) -> None:
        """Send SIGKILL and wait for the exit. The service's `close` does not run."""
        self._process.kill()
        self._process.join()

    def close(self) -> None:
        """Let the process finish its queued calls and exit. Kill it after `EXIT_TIMEOUT_S`."""
        self._executor.submit(self._connection.close)
        self._process.join(EXIT_TIMEOUT_S)
        self.kill()

    async def _wait_for_reply(self, reply: asyncio.Future[Any], timeout: float | None) -> Any:
        # Unlike `wait_for`, `wait` does not cancel the queued call on a timeout.
        if not (await asyncio.wait([reply], timeout=timeout))[0]:
            raise WorkerUnavailableError(f"The {self.name} process does not answer. Try again.")
        result = reply.result()
        if isinstance(result, PegboardError):
            raise result
        return result

    def _send_call(self, method_name: str, arguments: tuple[Any, ...]) -> Any:
        """Block until the child replies. An error is returned as the reply, and not raised."""
        try:
            self._connection.send((method_name, arguments))
            return self._connection.recv()
        except (EOFError, OSError):
            return WorkerUnavailableError(
                f"The {self.name} process has ended. See the server's terminal."
            )


@contextmanager
def suspend_gc() -> Iterator[None]:
    """Disable garbage collection in the block, then exempt all existing objects from it.

    Collections would take a fifth of the import time, and later last for several control ticks.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _run_worker(
    connection: Connection,
    service_path: str,
    arguments: tuple[Any, ...],
    niceness: int,
    log_path: Path | None,
) -> None:
    """The child's entry point."""
    # Ctrl-C reaches every process of the terminal, but the parent must end them in a safe order.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for signal_number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(signal_number, lambda *_: sys.exit())
    os.nice(niceness)
    # Distinguishes the processes in `top` and `ps`.
    process_name = multiprocessing.current_process().name
    Path("/proc/self/comm").write_text(process_name)
    threading.Thread(target=_exit_after_parent, daemon=True).start()
    with configure_logging(log_path, is_worker=True):
        try:
            _run_service(connection, service_path, arguments)
        except (EOFError, ConnectionError):
            pass  # The parent has closed the pipe, or died.
        except Exception:
            logger.exception("The %s process failed.", process_name)
            sys.exit(1)


def _run_service(connection: Connection, service_path: str, arguments: tuple[Any, ...]) -> None:
    """Construct the service and serve it. A constructor's error is the first call's reply."""
    try:
        with suspend_gc():
            service = pkgutil.resolve_name(service_path)(*arguments)
    except PegboardError as error:
        connection.recv()
        connection.send(error)
        return
    with closing(service):
        _serve_calls(connection, service)


def _serve_calls(connection: Connection, service: WorkerService) -> None:
    sources: list[Any] = [connection, *service.wakeup_signals]
    while True:
        for source in wait(sources, service.tick()):
            if isinstance(source, WakeupSignal):
                source.drain()
                continue
            method_name, arguments = connection.recv()
            try:
                reply = getattr(service, method_name)(*arguments)
            except PegboardError as error:
                reply = error
            connection.send(reply)


def _exit_after_parent() -> None:
    """End the process if its parent dies. A busy service would not notice the closed pipe."""
    if parent := multiprocessing.parent_process():
        parent.join()
        time.sleep(EXIT_TIMEOUT_S)
        os._exit(1)
