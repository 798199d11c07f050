"""Calls to a worker process: their order, their errors, and the worker's log."""

import asyncio
import logging
import time
from contextlib import closing

import pytest

from policy_runtime.errors import PegboardError
from policy_runtime.ipc.worker import WorkerProcess, WorkerService, WorkerUnavailableError
from policy_runtime.utils.logging_setup import configure_logging

SERVICE_PATH = "tests.policy_runtime.ipc.test_worker:ListService"


class ListService(WorkerService):
    def __init__(self):
        self._items = []

    def append_item(self, item, delay_s=0):
        time.sleep(delay_s)
        logging.getLogger("policy_runtime.example").info("Appended %s.", item)
        self._items.append(item)
        return self._items

    def raise_error(self, error):
        raise error


def test_calls_run_in_order_even_if_they_time_out_or_are_cancelled():
    async def make_calls():
        with closing(WorkerProcess("example", SERVICE_PATH)) as worker:
            slow_call = worker.call("append_item", "slow", 0.1, timeout=0.01)
            worker.call("append_item", "cancelled").cancel()
            with pytest.raises(WorkerUnavailableError, match="does not answer"):
                await slow_call
            with pytest.raises(PegboardError, match="Refused"):
                await worker.call("raise_error", PegboardError("Refused."))
            return await worker.call("append_item", "last")

    assert asyncio.run(make_calls()) == ["slow", "cancelled", "last"]


def test_a_worker_writes_its_records_and_its_crash_to_the_parents_log_file(tmp_path):
    async def crash_worker():
        with closing(WorkerProcess("example", SERVICE_PATH)) as worker:
            await worker.call("append_item", "first")
            with pytest.raises(WorkerUnavailableError, match="has ended"):
                await worker.call("raise_error", ValueError("A defect."))

    with configure_logging(tmp_path / "server.log"):
        asyncio.run(crash_worker())
    log_text = (tmp_path / "server.log").read_text()
    assert "INFO example policy_runtime.example: Appended first." in log_text
    assert "The example process failed." in log_text and "ValueError: A defect." in log_text
