"""Latency from sending Stop until it reaches a moving fake Gen3, with every core busy."""

import os
import subprocess
import sys
import time
from contextlib import ExitStack

import numpy as np

from benchmarks.report import Report, build_reference_report
from benchmarks.session import BenchmarkSession
from tests.support.fakes.cell_files import KORTEX_CLIENT_PATH, STUB_PACKAGE_DIRECTORY
from tests.support.fakes.gen3 import FakeGen3
from tests.support.operator_actions import create_fake_arm, enable_motion, start_server_with_arm
from tests.support.polling import wait_until
from tests.support.server_process import ServerProcess

MOVEIT_SERVO_TIMEOUT_MS = 100.0


def run_benchmark(session: BenchmarkSession) -> Report:
    """Report the 99th percentile. The load is mask tracking, and busy loops at normal priority."""
    rng, stop_count = np.random.default_rng(0), session.select_size(full=300, tiny=2)
    with ExitStack() as stack:
        arm = stack.enter_context(create_fake_arm())
        server = stack.enter_context(start_server_with_arm(arm, session.create_directory()))
        if not session.is_tiny:
            server.click_parts()
            for _ in range(os.cpu_count() or 1):
                stack.callback(subprocess.Popen([sys.executable, "-c", "while True: pass"]).kill)
        enable_motion(server)
        latencies_ms = [_measure_stop_ms(server, arm, index, rng) for index in range(stop_count)]
    return build_reference_report(
        float(np.percentile(latencies_ms, 99)),
        MOVEIT_SERVO_TIMEOUT_MS,
        "ms",
        baseline_source="MoveIt Servo's command timeout; quoted",
        median_ms=np.median(latencies_ms),
        max_ms=max(latencies_ms),
        client="stub" if KORTEX_CLIENT_PATH == STUB_PACKAGE_DIRECTORY else "kortex_api",
    )


def _measure_stop_ms(
    server: ServerProcess, arm: FakeGen3, jog_index: int, rng: np.random.Generator
) -> float:
    """Jog along y, in alternating directions, and send Stop at a random phase of the loop."""
    path, body = f"jogs/{jog_index}", {"direction": [0, (-1) ** jog_index, 0, 0, 0, 0]}
    while not arm.twist.any():
        server.request_json("PUT", path, body)
        time.sleep(0.02)
    server.request_json("PUT", path, body)
    time.sleep(rng.uniform(0, 0.04))
    send_time = time.monotonic()
    server.request_json("POST", "stop")
    arrival_times = wait_until(
        lambda: [t for t, method in list(arm.calls) if t > send_time and method == "Stop"]
    )
    return (min(arrival_times) - send_time) * 1e3
