"""Trials on a running server with the simulated cell, driven over HTTP."""

import io

import numpy as np
import psutil
import pytest
from mcap.reader import make_reader

from sim_trainer.assemblies.catalog import TRAINED_PART_NAMES
from tests.support.api_helpers import UNATTENDED, expect_error, get_twist, is_recording
from tests.support.polling import wait_until


@pytest.fixture
def running_trial_id(live_server):
    """The id of a trial in which the arm is moving."""
    live_server.reset_scene("ellipse-small", 3)
    live_server.click_parts()
    trial_id = live_server.start_trial()
    wait_until(lambda: any(get_twist(live_server)))
    return trial_id


def test_refused_requests_explain_the_remedy(live_server):
    live_server.reset_scene()
    assert "Click the object and the socket" in expect_error(
        live_server, "POST", "trials", UNATTENDED
    )
    annotation_path = f"annotations/{live_server.request_json('POST', 'annotations')['id']}"
    out_of_bounds_prompt = {"points": [{"x": 672, "y": 5, "include": True}]}
    assert "x from 0 to 671" in expect_error(
        live_server, "PUT", f"{annotation_path}/object", out_of_bounds_prompt, 422
    )
    assert "Click on the object" in expect_error(live_server, "POST", f"{annotation_path}/accept")
    assert "Choose from" in expect_error(live_server, "POST", "sim/reset", {"part": "teapot"}, 422)
    live_server.click_parts()
    assert "unattended" in expect_error(live_server, "POST", "trials")


def test_trial_from_clicked_masks_succeeds_and_is_recorded(live_server, running_trial_id):
    assert "press Stop" in expect_error(live_server, "POST", "trials", UNATTENDED)
    assert "press Stop" in expect_error(live_server, "POST", "sim/reset")
    trial = live_server.wait_for_trial(running_trial_id)
    assert trial["outcome"] == "success" and live_server.request_json("GET", "sim/truth")["seated"]
    recording = live_server.client.get(f"/api/trials/{running_trial_id}/recording").content
    channels = make_reader(io.BytesIO(recording)).get_summary().channels.values()
    assert {"/observation", "/command", "/camera"} <= {channel.topic for channel in channels}


def test_stop_holds_the_arm_and_the_masks_carry_over_to_the_next_trial(
    live_server, running_trial_id
):
    live_server.request_json("POST", "stop")
    assert live_server.request_json("GET", f"trials/{running_trial_id}")["outcome"] == "stopped"
    assert live_server.is_arm_stationary()
    assert live_server.wait_for_trial(live_server.start_trial())["outcome"] == "success"


def test_the_deadman_stops_the_arm_when_the_control_process_hangs(live_server, running_trial_id):
    (control_process,) = filter(
        is_recording, psutil.Process(live_server.process.pid).children(True)
    )
    control_process.suspend()
    try:
        assert live_server.is_arm_stationary()
        wait_until(lambda: live_server.request_json("GET", "status")["state"] == "fault")
    finally:
        if control_process.is_running():
            control_process.resume()
    trial = live_server.wait_for_trial(running_trial_id)
    assert trial["outcome"] == "fault" and "deadman" in trial["reason"]
    assert "clear the fault" in expect_error(live_server, "POST", "trials", UNATTENDED)
    live_server.request_json("POST", "fault/clear")
    assert live_server.is_arm_stationary()


@pytest.mark.long
def test_18_of_20_standard_trials_succeed_from_clicks(live_server):
    seated, reported_successes = [], []
    for index in range(20):
        live_server.reset_scene(TRAINED_PART_NAMES[index % len(TRAINED_PART_NAMES)], 5000 + index)
        live_server.click_parts()
        reported_successes.append(
            live_server.wait_for_trial(live_server.start_trial())["outcome"] == "success"
        )
        seated.append(live_server.request_json("GET", "sim/truth")["seated"])
    print(
        f"{sum(seated)} of 20 seated; {np.equal(seated, reported_successes).sum()} verdicts agree"
    )
    assert sum(seated) >= 18 and np.logical_and(seated, reported_successes).sum() >= 18


def test_log_file_records_state_transitions_stops_and_faults(live_server):
    live_server.reset_scene()
    log_path = live_server.data_directory / "server.log"
    start_offset = len(log_path.read_text())
    live_server.request_json("POST", "arm/retract", UNATTENDED)
    live_server.request_json("POST", "stop")
    children = psutil.Process(live_server.process.pid).children(recursive=True)
    next(child for child in children if child.name() == "arm link").kill()
    # No request is sent here, so the health monitor alone must detect the exit.
    wait_until(lambda: "PROCESS_EXITED in arm" in log_path.read_text()[start_offset:])
    assert live_server.request_json("POST", "fault/clear")["state"] == "idle"
    wait_until(lambda: "starting -> idle" in log_path.read_text().rpartition("PROCESS_EXITED")[2])
    log_text = log_path.read_text()[start_offset:]
    for expected in ("idle -> moving", "Stop was pressed", "Starting the arm link process"):
        assert expected in log_text
