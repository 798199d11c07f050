"""A hung worker process is replaced, and a shutdown leaves no temporary files."""

import asyncio
import os
import signal
import tempfile
import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from policy_runtime.ipc.worker import WorkerService, WorkerUnavailableError
from server.workers.on_demand import OnDemandWorker
from tests.support.server_process import ServerProcess


class SleepingService(WorkerService):
    def get_pid_after(self, delay_s):
        time.sleep(delay_s)
        return os.getpid()


def test_a_worker_that_timed_out_is_replaced(monkeypatch):
    async def run_calls():
        import_path = "tests.server.workers.test_worker_cleanup:SleepingService"
        with closing(OnDemandWorker("sleeping", import_path)) as worker:
            first_pid = await worker.call(lambda service: service.get_pid_after(0))
            with (
                monkeypatch.context() as patch,
                pytest.raises(WorkerUnavailableError, match="not answer"),
            ):
                patch.setattr("server.workers.on_demand.CALL_TIMEOUT_S", 0.05)
                await worker.call(lambda service: service.get_pid_after(1000))
            assert not psutil.pid_exists(first_pid)
            assert await worker.call(lambda service: service.get_pid_after(0)) != first_pid

    asyncio.run(run_calls())


@pytest.mark.long
@pytest.mark.parametrize(
    ("signal_number", "exit_code"),
    [(signal.SIGINT, 130), (signal.SIGTERM, -signal.SIGTERM), (signal.SIGHUP, -signal.SIGHUP)],
)
def test_a_shutdown_leaves_no_temporary_files(tmp_path, monkeypatch, signal_number, exit_code):
    monkeypatch.delenv("TORCHINDUCTOR_CACHE_DIR", raising=False)
    # tmp_path is too long for the path of a Unix socket.
    with (
        tempfile.TemporaryDirectory() as directory,
        ServerProcess(tmp_path, environment={"TMPDIR": directory}) as live_server,
    ):
        live_server.reset_scene()
        live_server.click_parts()
        assert any(Path(directory).iterdir())
        live_server.process.send_signal(signal_number)
        assert live_server.process.wait() == exit_code
        assert not list(Path(directory).iterdir())
