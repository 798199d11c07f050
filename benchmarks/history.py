"""Time to open History and Results in Chromium with 10,000 stored trials, and to seek in Replay."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from playwright.sync_api import Page

from benchmarks.browser import open_browser
from benchmarks.live_trials import TINY_TRIAL_DURATION_S, record_trial
from benchmarks.report import Report, build_reference_report
from benchmarks.session import BenchmarkSession
from benchmarks.stored_data import insert_trials

STORED_TRIAL_COUNT = 10_000
OPEN_TARGET_MS, SEEK_TARGET_MS = 300.0, 100.0
_TIME_NAVIGATION_SCRIPT = """async ([hash, selector]) => {
    const startTime = performance.now();
    location.hash = hash;
    while (!document.querySelector(selector)) {
        if (performance.now() - startTime > 60000) throw new Error(`No ${selector} on ${hash}`);
        await new Promise(requestAnimationFrame);
    }
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    return performance.now() - startTime;
}"""
_TIME_SEEK_SCRIPT = """(frameIndex) => new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error(`Frame ${frameIndex} was not drawn`)), 60000);
    const context = document.querySelector(".recorded canvas").getContext("2d");
    const startTime = performance.now();
    context.drawImage = (...args) => {
        delete context.drawImage;
        context.drawImage(...args);
        resolve(performance.now() - startTime);
    };
    const slider = document.querySelector("[type=range]");
    const valueProperty = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value");
    valueProperty.set.call(slider, frameIndex);
    slider.dispatchEvent(new Event("input", { bubbles: true }));
})"""


@dataclass(frozen=True)
class Size:
    repeat_count: int
    seek_count: int
    settling_time_ms: int
    """The wait after a page load, so that the load is not part of the next measurement."""
    max_trial_duration_s: float | None


FULL_SIZE = Size(repeat_count=9, seek_count=60, settling_time_ms=1500, max_trial_duration_s=None)
TINY_SIZE = Size(
    repeat_count=1, seek_count=2, settling_time_ms=0, max_trial_duration_s=TINY_TRIAL_DURATION_S
)


def run_benchmark(session: BenchmarkSession) -> Report:
    """Report the slower of the two pages' medians. The simulated cell runs throughout."""
    size = session.select_size(FULL_SIZE, TINY_SIZE)
    populate = partial(insert_trials, trial_count=STORED_TRIAL_COUNT)
    with session.open_server(populate) as server, open_browser() as browser:
        server.reset_scene("flower", 1)
        trial_id = record_trial(server, size.max_trial_duration_s, speed=0.25)
        frame_count = len(server.request_json("GET", f"trials/{trial_id}/timeline")["frames"])
        page = browser.new_page()
        page.goto(f"{server.link}#/campaigns")
        history_ms = _time_navigations(page, "#/history", "tbody tr:nth-child(50)", size)
        results_ms = _time_navigations(page, "#/results", ".comparison", size)
        page.goto(f"{server.url}/#/replay?trial={trial_id}")
        page.wait_for_selector(".recorded canvas[width='672']")
        page.wait_for_timeout(2 * size.settling_time_ms)
        frame_indices = np.random.default_rng(0).permutation(np.arange(1, frame_count)).tolist()
        seek_ms = [page.evaluate(_TIME_SEEK_SCRIPT, i) for i in frame_indices[: size.seek_count]]
    medians_ms = {"history_ms": np.median(history_ms), "results_ms": np.median(results_ms)}
    return build_reference_report(
        max(medians_ms.values()),
        OPEN_TARGET_MS,
        "ms",
        baseline_source="target",
        **medians_ms,
        slowest_ms={"history": max(history_ms), "results": max(results_ms)},
        seek_ms={
            "median": np.median(seek_ms),
            "95%": np.percentile(seek_ms, 95),
            "target": SEEK_TARGET_MS,
        },
    )


def _time_navigations(page: Page, url_hash: str, selector: str, size: Size) -> list[float]:
    """Return the milliseconds until `selector` is painted. A reload first empties the caches."""
    durations_ms = []
    for _ in range(size.repeat_count):
        page.evaluate("location.hash = '#/campaigns'")
        page.reload()
        page.wait_for_timeout(size.settling_time_ms)
        durations_ms.append(page.evaluate(_TIME_NAVIGATION_SCRIPT, [url_hash, selector]))
    return durations_ms
