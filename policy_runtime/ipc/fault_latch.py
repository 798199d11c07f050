"""Fault reporting from a device process to the server."""

from collections.abc import Iterator
from contextlib import contextmanager

from policy_runtime.errors import PegboardError
from policy_runtime.ipc.shared_value import SharedValue


class DeviceFaultLatch:
    """Shared-memory latch for a device fault.

    The device process writes it and the server reads it. The first fault is retained until
    `clear_fault` is called; later faults are ignored.
    """

    def __init__(self) -> None:
        self._message = SharedValue[str | None]()

    @property
    def fault_message(self) -> str | None:
        return self._message.read()

    def clear_fault(self) -> None:
        self._message.write(None)

    @contextmanager
    def latch_errors(self) -> Iterator[None]:
        """Suppress a `PegboardError` from the block, and latch its message."""
        try:
            yield
        except PegboardError as error:
            if not self.fault_message:
                self._message.write(str(error))
