"""The size at which benchmarks run, and the servers and temporary files that they use."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Self, TypeVar

from tests.support.server_process import ServerProcess

Size = TypeVar("Size")


class BenchmarkSession:
    """Passed to each benchmark. Leaving its `with` block releases all that it created."""

    def __init__(self, is_tiny: bool) -> None:
        self.is_tiny = is_tiny
        self._exit_stack = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception_info: object) -> None:
        self._exit_stack.close()

    def select_size(self, full: Size, tiny: Size) -> Size:
        return tiny if self.is_tiny else full

    def create_directory(self) -> Path:
        """Return a new temporary directory."""
        return Path(self._exit_stack.enter_context(tempfile.TemporaryDirectory()))

    @contextmanager
    def open_server(
        self, populate: Callable[[Path], None] = lambda data_directory: None
    ) -> Iterator[ServerProcess]:
        """Start a server of the simulated cell, after `populate` has filled its data directory.

        Start-up would dominate a tiny run, so those share one server, which has a small amount of
        every kind of stored data. Each leaves it with no campaign or job running.
        """
        if self.is_tiny:
            self._shared_server.reset_scene()
            yield self._shared_server
            return
        with tempfile.TemporaryDirectory() as directory:
            populate(Path(directory, "data"))
            with ServerProcess(Path(directory)) as server:
                yield server

    @cached_property
    def _shared_server(self) -> ServerProcess:
        from benchmarks.stored_data import populate_data_directory

        directory = self.create_directory()
        populate_data_directory(directory / "data", scale=1)
        return self._exit_stack.enter_context(ServerProcess(directory))
