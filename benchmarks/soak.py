"""Peak memory of a server and its child processes through an hour's campaign.

Viewers connect and disconnect at random. PEGBOARD_SOAK_MINUTES sets another duration.
"""

import asyncio
import os
import random
import time
from collections import defaultdict
from contextlib import suppress

import numpy as np
import psutil

from benchmarks.report import Report, build_reference_report
from benchmarks.session import BenchmarkSession
from benchmarks.viewers import SLOW_LINK_BITS_PER_SECOND, ViewerStatistics, watch_stream
from sim_trainer.assemblies.catalog import PAPER_PART_NAMES
from tests.support.polling import wait_until
from tests.support.server_process import ServerProcess

TARGET_MB = 3000.0
VIEWER_COUNT = 4
CAMPAIGN_PLAN = {
    "parts": [{"name": name} for name in PAPER_PART_NAMES],
    "policies": ["visuotactile", "point-cloud"],
    "trials": 30,
}


def run_benchmark(session: BenchmarkSession) -> Report:
    full_duration_s = 60 * float(os.environ.get("PEGBOARD_SOAK_MINUTES", 60))
    sample_period_s = session.select_size(full=10, tiny=0.2)
    sample_count = session.select_size(full=max(round(full_duration_s / 10), 2), tiny=2)
    with session.open_server() as server:
        server.click_parts()
        campaign_path = f"campaigns/{server.request_json('POST', 'campaigns', CAMPAIGN_PLAN)['id']}"
        server.request_json("POST", f"{campaign_path}/resume", {"unattended": True})
        start_time = time.monotonic()
        samples = asyncio.run(_sample_memory(server, campaign_path, sample_count, sample_period_s))
        duration_s = time.monotonic() - start_time
        server.request_json("POST", "stop")
        wait_until(lambda: server.request_json("GET", campaign_path)["state"] != "running")
        campaign = server.request_json("GET", campaign_path)
    totals_mb = np.array([sum(sample.values()) for sample in samples])
    sample_hours = np.linspace(0, duration_s / 3600, sample_count)
    # Caches fill during the first quarter, so the growth rate is fitted to the rest.
    warm_index = sample_count // 4
    return build_reference_report(
        totals_mb.max(),
        TARGET_MB,
        "MB",
        baseline_source="target",
        growth_mb_per_hour=np.polyfit(sample_hours[warm_index:], totals_mb[warm_index:], 1)[0],
        after_first_quarter_mb=samples[warm_index],
        final_mb=samples[-1],
        minutes=duration_s / 60,
        trials=campaign["counts"],
    )


async def _sample_memory(
    server: ServerProcess, campaign_path: str, sample_count: int, sample_period_s: float
) -> list[dict[str, float]]:
    viewers = [asyncio.create_task(_watch_intermittently(server, i)) for i in range(VIEWER_COUNT)]
    samples = []
    for _ in range(sample_count):
        await asyncio.sleep(sample_period_s)
        samples.append(await asyncio.to_thread(_measure_memory_mb, server))
        if (campaign := server.request_json("GET", campaign_path))["state"] != "running":
            raise RuntimeError(f"The campaign ended early. {campaign['message']}")
        if trial := server.request_json("GET", "status")["last_trial"]:
            await asyncio.to_thread(server.client.get, f"/api/trials/{trial['id']}/timeline")
    for viewer in viewers:
        if not viewer.cancel():
            viewer.result()  # Raises the exception that ended it.
    return samples


async def _watch_intermittently(server: ServerProcess, seed: int) -> None:
    rng = random.Random(seed)
    while True:
        with suppress(TimeoutError):
            bit_rate = rng.choice((None, SLOW_LINK_BITS_PER_SECOND))
            viewer = watch_stream(server.socket_url, server.headers, ViewerStatistics(), bit_rate)
            await asyncio.wait_for(viewer, rng.uniform(0.1, 15))
        await asyncio.sleep(rng.uniform(0, 15))


def _measure_memory_mb(server: ServerProcess) -> dict[str, float]:
    """Return the proportional set size by process name, so that a shared page counts once."""
    main_process, memory_mb = psutil.Process(server.process.pid), defaultdict[str, float](float)
    for process in (main_process, *main_process.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            memory_mb[process.name()] += process.memory_full_info().pss / 1e6
    return memory_mb
