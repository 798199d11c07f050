"""Latency from camera frame to arm command, in live trials with five viewers and a training run."""

import asyncio
import io
import json
import subprocess
from dataclasses import dataclass

import numpy as np
from mcap.reader import make_reader

from benchmarks.live_trials import TINY_TRIAL_DURATION_S, record_trial
from benchmarks.report import Report, build_reference_report
from benchmarks.session import BenchmarkSession
from benchmarks.viewers import ViewerStatistics, watch_stream
from policy_runtime.devices import FRAME_PERIOD_S
from sim_trainer.assemblies.catalog import PARTS
from tests.support.polling import wait_until
from tests.support.server_process import PEGBOARD_EXECUTABLE, ServerProcess

PAPER_TRACKING_PERIOD_MS = 100.0
VIEWER_COUNT = 5
LATE_INTERVAL_S = 1.5 * FRAME_PERIOD_S
"""A command is late if it reaches the arm this long after the previous one."""


@dataclass(frozen=True)
class Size:
    part_names: tuple[str, ...]
    """One trial is run with each."""
    max_trial_duration_s: float | None
    waits_for_training: bool
    """Whether the trials begin only after the training run has finished its start-up."""


FULL_SIZE = Size(tuple(PARTS), max_trial_duration_s=None, waits_for_training=True)
TINY_SIZE = Size(("cylinder",), TINY_TRIAL_DURATION_S, waits_for_training=False)


def run_benchmark(session: BenchmarkSession) -> Report:
    """Report the 95th percentile over all control ticks."""
    size, run_directory = session.select_size(FULL_SIZE, TINY_SIZE), session.create_directory()
    command = [PEGBOARD_EXECUTABLE, "train", "--out", str(run_directory)]
    with (
        session.open_server() as server,
        subprocess.Popen(command, stderr=subprocess.DEVNULL) as training,
    ):
        try:
            if size.waits_for_training:
                wait_until((run_directory / "curves").exists)
            trials = asyncio.run(_run_trials_with_viewers(server, size))
            if training.poll() is not None:
                raise RuntimeError(f"The training run exited early, with code {training.poll()}.")
        finally:
            training.kill()
    latencies_ms = np.concatenate([latencies_s for latencies_s, _ in trials]) * 1e3
    intervals_s = np.concatenate([np.diff(arrival_times) for _, arrival_times in trials])
    return build_reference_report(
        float(np.percentile(latencies_ms, 95)),
        PAPER_TRACKING_PERIOD_MS,
        "ms",
        baseline_source="the paper's tracking period; quoted",
        median_ms=np.median(latencies_ms),
        late_fraction=np.mean(intervals_s > LATE_INTERVAL_S),
        tick_count=len(latencies_ms),
    )


async def _run_trials_with_viewers(
    server: ServerProcess, size: Size
) -> list[tuple[np.ndarray, np.ndarray]]:
    viewers = [
        asyncio.create_task(watch_stream(server.socket_url, server.headers, ViewerStatistics()))
        for _ in range(VIEWER_COUNT)
    ]
    trials = [
        await asyncio.to_thread(_measure_trial, server, part_name, size.max_trial_duration_s)
        for part_name in size.part_names
    ]
    for viewer in viewers:
        if not viewer.cancel():
            viewer.result()  # Raises the exception that ended it.
    return trials


def _measure_trial(
    server: ServerProcess, part_name: str, max_duration_s: float | None
) -> tuple[np.ndarray, np.ndarray]:
    """Return, per command, its frame's age on arrival at the arm and the arrival time, in s."""
    server.reset_scene(part_name, 600)
    trial_id = record_trial(server, max_duration_s)
    reader = make_reader(io.BytesIO(server.client.get(f"/api/trials/{trial_id}/recording").content))

    def read_field(topic: str, key: str) -> np.ndarray:
        """Return (2, message_count): the log times in seconds, and the field's values."""
        messages = [message for _, _, message in reader.iter_messages([topic])]
        return np.array([(m.log_time / 1e9, json.loads(m.data)[key]) for m in messages]).T

    command_times, frame_ages_s = read_field("/command", "frame_age")
    send_times, delays_s = read_field("/delivery", "delay")
    capture_times, arrival_times = command_times - frame_ages_s, send_times + delays_s
    command_indices = np.abs(send_times[:, None] - command_times).argmin(axis=1)
    return arrival_times - capture_times[command_indices], arrival_times
