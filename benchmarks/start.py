"""Time from `pegboard serve` to live video in Chromium with warm caches; and that of `--help`."""

import statistics
import subprocess
import time

from benchmarks.browser import LIVE_VIDEO_SELECTOR, open_browser
from benchmarks.report import Report, build_reference_report
from benchmarks.session import BenchmarkSession
from tests.support.metrics import time_call
from tests.support.server_process import PEGBOARD_EXECUTABLE, ServerProcess

TARGET_S = 5.0
_MEASURED_START_COUNT = 3
_WAIT_FOR_SELECTOR_SCRIPT = """(selector) => new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error(`No ${selector}`)), 60000);
    setInterval(() => document.querySelector(selector) && resolve(), 20);
})"""


def run_benchmark(session: BenchmarkSession) -> Report:
    """Report the median of three starts, after one that fills the caches."""
    link_times_s, video_times_s, directory = [], [], session.create_directory()
    with open_browser() as browser:
        for _ in range(session.select_size(full=1 + _MEASURED_START_COUNT, tiny=1)):
            page, start_time = browser.new_page(), time.monotonic()
            with ServerProcess(directory) as server:
                link_times_s.append(time.monotonic() - start_time)
                page.goto(server.link, wait_until="commit")
                page.evaluate(_WAIT_FOR_SELECTOR_SCRIPT, LIVE_VIDEO_SELECTOR)
                video_times_s.append(time.monotonic() - start_time)
                page.close()
    help_times_ms = [
        time_call(lambda: subprocess.check_output([PEGBOARD_EXECUTABLE, "--help"]))[0]
        for _ in range(session.select_size(full=9, tiny=1))
    ]
    return build_reference_report(
        statistics.median(video_times_s[-_MEASURED_START_COUNT:]),
        TARGET_S,
        "s",
        baseline_source="target",
        link_s=statistics.median(link_times_s[-_MEASURED_START_COUNT:]),
        help_s=statistics.median(help_times_ms) / 1e3,
    )
