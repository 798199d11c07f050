"""Live trials while one of the server's processes gets too little CPU time."""

import threading
import time
from contextlib import contextmanager

import psutil
import pytest

pytestmark = pytest.mark.long


@contextmanager
def throttle_process(live_server, process_name, suspended_s, running_s):
    """Alternately suspend and resume one of the server's processes until the context exits."""
    children = psutil.Process(live_server.process.pid).children(recursive=True)
    process = next(child for child in children if child.name() == process_name)
    finished = threading.Event()

    def run_duty_cycle():
        while not finished.wait(running_s):
            process.suspend()
            time.sleep(suspended_s)
            process.resume()

    thread = threading.Thread(target=run_duty_cycle)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()


def test_a_trial_on_a_slow_simulator_succeeds_in_simulated_time(live_server):
    live_server.reset_scene("ellipse-small", 3)
    live_server.click_parts()
    with throttle_process(live_server, "simulated cell", suspended_s=0.18, running_s=0.02):
        start_time = time.monotonic()
        trial = live_server.wait_for_trial(live_server.start_trial())
        wall_duration_s = time.monotonic() - start_time
    assert trial["outcome"] == "success", trial["reason"]
    assert live_server.request_json("GET", "sim/truth")["seated"]
    assert trial["duration"] < min(10, wall_duration_s / 2)


def test_a_slow_control_process_ends_the_trial_in_a_fault(live_server):
    live_server.reset_scene("ellipse-small", 3)
    live_server.click_parts()
    with throttle_process(live_server, "control", suspended_s=0.4, running_s=0.05):
        trial = live_server.wait_for_trial(live_server.start_trial())
    assert trial["outcome"] == "fault"
    assert "could not keep its rate" in trial["reason"]
