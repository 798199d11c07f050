"""The sender's CPU use for four images and two clouds at 30 Hz to ten viewers, against viser.

Each side replays the same frames in a separate process. Pegboard also computes the clouds, and
sends masks and status; viser does not. viser pins an older websockets, so it is installed into a
separate environment inside this one. A tiny run installs nothing, and so has no baseline.
"""

import asyncio
import pickle
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from websockets.asyncio.client import connect
from websockets.typing import Subprotocol

from benchmarks.report import Report, build_comparison_report, build_reference_report
from benchmarks.session import BenchmarkSession
from benchmarks.viewers import SLOW_LINK_BITS_PER_SECOND, ViewerStatistics, watch_stream
from policy_runtime.perception.clouds import compute_masked_cloud
from policy_runtime.telemetry.sensor_frame import SensorFrame
from server.streaming.frame_codec import QUALITY_SETTINGS
from sim_trainer.cell.simulator import CellSimulator
from tests.support.tracking_cases import TRACKING_CASES, render_sequence

VIEWER_COUNT = 10
VISER_ENVIRONMENT = Path(sys.prefix) / "viser"
ViewerFunction = Callable[[str, ViewerStatistics], Coroutine[Any, Any, None]]


@dataclass(frozen=True)
class Size:
    frame_count: int
    warm_up_s: float
    duration_s: float


FULL_SIZE = Size(frame_count=60, warm_up_s=3, duration_s=15)
TINY_SIZE = Size(frame_count=2, warm_up_s=0, duration_s=0.5)


def run_benchmark(session: BenchmarkSession) -> Report:
    size = session.select_size(FULL_SIZE, TINY_SIZE)
    frames = render_sensor_frames(size.frame_count)
    command = [sys.executable, "-m", "benchmarks.senders.pegboard_sender"]
    slow_viewer = partial(_watch_pegboard, bits_per_second=SLOW_LINK_BITS_PER_SECOND)
    (cpu_percent, viewers), (_, (slow, fast)) = _measure_sender(
        command, frames, size, [_watch_pegboard] * VIEWER_COUNT, [slow_viewer, _watch_pegboard]
    )
    ages_s = np.concatenate([viewer.frame_ages_s for viewer in viewers])
    details: dict[str, Any] = {
        "slowest_viewer_hz": min(len(viewer.frame_ages_s) for viewer in viewers) / size.duration_s,
        "age_95_ms": np.percentile(ages_s, 95) * 1e3,
        "mb_per_second": _compute_mb_per_second(viewers, size),
        "at_2_mbit": {
            "hz": len(slow.frame_ages_s) / size.duration_s,
            "age_95_ms": np.percentile(slow.frame_ages_s, 95) * 1e3,
            "low_quality_fraction": slow.low_quality_count / len(slow.frame_ages_s),
            "other_viewer_hz": len(fast.frame_ages_s) / size.duration_s,
        },
    }
    if session.is_tiny:
        return build_reference_report(
            cpu_percent, None, "% of a core", baseline_source="viser; not run", **details
        )
    baseline_cpu_percent, baseline_viewers = measure_viser(frames, size)
    return build_comparison_report(
        cpu_percent,
        baseline_cpu_percent,
        "% of a core",
        baseline_source="viser, sending the same images and clouds",
        higher_is_better=False,
        baseline_mb_per_second=_compute_mb_per_second(baseline_viewers, size),
        **details,
    )


def render_sensor_frames(frame_count: int) -> list[SensorFrame]:
    tactile_images = CellSimulator("flower").get_tactile_frame().images
    return [
        SensorFrame(labelled.frame, labelled.base_from_ee, labelled.truth, tactile_images)
        for labelled in render_sequence(TRACKING_CASES["plain"], "flower", 0, frame_count)
    ]


def measure_viser(frames: list[SensorFrame], size: Size) -> tuple[float, list[ViewerStatistics]]:
    """Install viser, and return its CPU use in percent of a core and what each viewer received."""
    python = str(VISER_ENVIRONMENT / "bin" / "python")
    # viser encodes JPEGs faster if OpenCV is installed.
    opencv = f"opencv-python-headless=={version('opencv-python-headless')}"
    subprocess.run([sys.executable, "-m", "venv", VISER_ENVIRONMENT], check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", "viser", opencv], check=True)
    point_count = QUALITY_SETTINGS["high"].max_point_count
    arrays = [
        (
            [frame.camera_frame.rgb, *frame.tactile_images],
            [compute_masked_cloud(frame.camera_frame, mask, point_count) for mask in frame.masks],
        )
        for frame in frames
    ]
    command = [python, "-m", "benchmarks.senders.viser_sender"]
    return _measure_sender(command, arrays, size, [_watch_viser] * VIEWER_COUNT)[0]


def _compute_mb_per_second(viewers: list[ViewerStatistics], size: Size) -> float:
    return float(np.mean([viewer.byte_count for viewer in viewers])) / size.duration_s / 1e6


def _measure_sender(
    command: list[str], frames: object, size: Size, *viewer_groups: list[ViewerFunction]
) -> list[tuple[float, list[ViewerStatistics]]]:
    """Start a sender, and measure it with each group of viewers in turn."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.NamedTemporaryFile() as frames_file:
        pickle.dump(frames, frames_file)
        frames_file.flush()
        arguments = [*command, frames_file.name, str(port)]
        with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as sender:
            try:
                urls = (line.strip() for line in sender.stdout or () if line.startswith("ws://"))
                if not (url := next(urls, None)):
                    raise RuntimeError(f"{command[-1]} exited before it printed its URL.")
                return [asyncio.run(_sample(sender.pid, url, g, size)) for g in viewer_groups]
            finally:
                sender.kill()


async def _sample(
    sender_pid: int, url: str, viewer_functions: list[ViewerFunction], size: Size
) -> tuple[float, list[ViewerStatistics]]:
    viewers, sender = [ViewerStatistics() for _ in viewer_functions], psutil.Process(sender_pid)
    async with asyncio.TaskGroup() as group:
        tasks = [
            group.create_task(watch(url, viewer))
            for watch, viewer in zip(viewer_functions, viewers, strict=True)
        ]
        await _wait_for_frames(viewers)
        await asyncio.sleep(size.warm_up_s)
        for viewer in viewers:
            viewer.reset()
        sender.cpu_percent()  # Starts the interval that the next call reports.
        await asyncio.sleep(size.duration_s)
        await _wait_for_frames(viewers)  # On a busy computer, a tiny run may have none yet.
        cpu_percent = sender.cpu_percent()
        for task in tasks:
            task.cancel()
    return cpu_percent, viewers


async def _wait_for_frames(viewers: list[ViewerStatistics]) -> None:
    async with asyncio.timeout(60):
        while not all(viewer.byte_count for viewer in viewers):
            await asyncio.sleep(0.02)


async def _watch_pegboard(
    url: str, statistics: ViewerStatistics, bits_per_second: float | None = None
) -> None:
    await watch_stream(url, {}, statistics, bits_per_second)


async def _watch_viser(url_and_subprotocol: str, statistics: ViewerStatistics) -> None:
    url, subprotocol = url_and_subprotocol.split()
    async with connect(
        url, subprotocols=[Subprotocol(subprotocol)], proxy=None, max_size=None
    ) as connection:
        async for message in connection:
            statistics.byte_count += len(message)
