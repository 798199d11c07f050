"""Jogging, control ownership, campaigns and crashes, on a running server."""

import io
import itertools
import json
import math
import re
import ssl
import subprocess
import time

import httpx
import psutil
import pytest
from mcap.reader import make_reader
from websockets.sync.client import connect

from server.client import Client
from server.messages.campaigns import Plan
from server.messages.trials import Filter
from server.streaming.frame_codec import decode_frame
from tests.support.api_helpers import (
    JOG_UP,
    UNATTENDED,
    connect_viewer,
    expect_error,
    get_twist,
    is_recording,
)
from tests.support.polling import wait_until
from tests.support.server_process import ServerProcess
from tests.support.stored_trials import compute_reference_wilson_interval


def jog_until_moving(live_server, press_prefix):
    """Return the path of a jog that moves the arm. Under load, a press may expire before that."""
    for attempt in range(20):
        while live_server.client.put(
            path := f"/api/jogs/{press_prefix}{attempt}", json=JOG_UP
        ).is_success:
            if any(get_twist(live_server)):
                return path
        time.sleep(0.3)
    pytest.fail("The arm never moved.")


@pytest.mark.parametrize("end_cause", ["silence", "release", "stop"])
def test_late_renewal_does_not_restart_an_ended_jog(live_server, end_cause):
    live_server.reset_scene()
    path = jog_until_moving(live_server, end_cause)
    if end_cause == "silence":
        wait_until(lambda: not any(get_twist(live_server)))
    elif end_cause == "release":
        live_server.client.delete(path)
    else:
        live_server.request_json("POST", "stop")
    assert "Press again" in live_server.client.put(path, json=JOG_UP).json()["detail"]
    assert live_server.is_arm_stationary()


def test_a_view_only_token_can_watch_and_stop_and_nothing_else(live_server):
    headers = {"Authorization": f"Bearer {live_server.request_json('GET', 'view-link')['token']}"}
    paths = live_server.client.get("/openapi.json").json()["paths"]
    allowed = {
        (method, path)
        for path in paths
        for method in paths[path]
        if live_server.client.request(method, path, headers=headers).status_code != 403
    }
    assert allowed == {("get", "/api/status"), ("post", "/api/stop")}
    with connect(live_server.socket_url, additional_headers=headers, proxy=None) as socket:
        assert json.loads(socket.recv())["view_only"]


def test_only_the_viewer_with_control_can_change_the_cell(live_server):
    def change_control(headers, action):
        return live_server.client.post("/api/control", json={"action": action}, headers=headers)

    def can_reset(headers):
        return live_server.client.post("/api/sim/reset", headers=headers).is_success

    with connect_viewer(live_server) as first, connect_viewer(live_server) as second:
        assert can_reset(first) and not can_reset(second) and not can_reset({})
        assert change_control(second, "release").status_code == 409
        assert change_control(second, "ask").json()["asker"] and not can_reset(second)
        assert live_server.client.post("/api/stop", headers=second).is_success
        assert change_control(first, "keep").json()["asker"] is None
        change_control(second, "ask")
        change_control(first, "release")
        assert can_reset(second) and not can_reset(first)
    wait_until(lambda: can_reset({}))


@pytest.mark.long
def test_a_crash_leaves_no_process_keeps_the_recording_and_pauses_the_campaign(live_server):
    live_server.reset_scene()
    plan = {"parts": [{"name": "flower"}], "policies": ["visuotactile"], "trials": 2, "speed": 0.25}
    path = f"campaigns/{live_server.request_json('POST', 'campaigns', plan)['id']}"
    assert "unattended" in expect_error(live_server, "POST", f"{path}/resume")
    live_server.request_json("POST", f"{path}/resume", UNATTENDED)
    wait_until(
        lambda: (live_server.request_json("GET", "status")["trial"] or {}).get("elapsed", 0) > 2
    )
    assert "Pause it first" in expect_error(live_server, "PUT", "jogs/x", JOG_UP)
    children = psutil.Process(live_server.process.pid).children(True)
    (control_process,) = filter(is_recording, children)
    trial, earlier_trials = (
        live_server.request_json("GET", "status")["trial"],
        live_server.request_json("GET", "trials")["trials"][1:],
    )
    control_process.kill()
    live_server.process.kill()
    wait_until(lambda: not any(c.is_running() and c.status() != "zombie" for c in children))
    live_server.restart()

    assert live_server.request_json("GET", "trials")["trials"][1:] == earlier_trials
    campaign = live_server.request_json("GET", path)
    assert (campaign["state"], campaign["done"], campaign["counts"]["fault"]) == ("paused", 1, 1)
    assert live_server.is_arm_stationary()
    frames = live_server.request_json("GET", f"trials/{trial['id']}/timeline")["frames"]
    assert frames[-1] > trial["elapsed"] - 1
    last_frame = live_server.client.get(f"/api/trials/{trial['id']}/frames/{len(frames) - 1}")
    assert decode_frame(last_frame.content)[0].object_mask.area > 1000
    recording = live_server.client.get(f"/api/trials/{trial['id']}/recording").content
    assert make_reader(io.BytesIO(recording)).get_summary()

    live_server.request_json("POST", f"{path}/resume", UNATTENDED)
    # The arm first moves to the second trial's seeded start.
    wait_until(lambda: live_server.request_json("GET", "status")["state"] == "running")
    wait_until(lambda: any(get_twist(live_server)))
    live_server.request_json("POST", "stop")
    wait_until(lambda: live_server.request_json("GET", path)["state"] != "running")
    assert (
        live_server.request_json("GET", path)["counts"]["stopped"] == 1
        and live_server.is_arm_stationary()
    )


@pytest.mark.long
@pytest.mark.parametrize(
    ("parts", "trial_count"), [(["cylinder"], 3), (["cylinder", "triangle", "flower"], 10)]
)
def test_unattended_campaign_produces_a_correct_report(live_server, parts, trial_count):
    live_server.reset_scene()
    policies = ["visuotactile", "visuotactile-unfitted"]
    plan = Plan(parts=[{"name": name} for name in parts], policies=policies, trials=trial_count)
    with Client(live_server.link) as client:
        campaign_id, is_seated = client.create_campaign(plan).id, {}
        live_server.request_json("POST", f"campaigns/{campaign_id}/resume", UNATTENDED)
        while (status := client.status()).campaign.state == "running":
            if status.campaign.message == "Lifting the part out.":
                is_seated.setdefault(status.last_trial.id, client.truth().seated)
            time.sleep(0.1)
        campaign = status.campaign
        assert (campaign.state, campaign.done) == ("done", plan.total), campaign.message
        trial_filter = Filter(campaign=campaign_id)
        trials = list(client.trials(trial_filter))
        assert [t.outcome == "success" for t in trials] == [is_seated[t.id] for t in trials]
        assert len({t.seed for t in trials}) == len(parts) * math.ceil(trial_count / 5)

        # Nearly all trials succeed. Overruling a different number of them in each table cell makes
        # the counts differ, so that a swapped or constant cell is detected.
        success_counts = {}
        for index, key in enumerate(itertools.product(policies, parts), start=1):
            trial_ids = [t.id for t in trials if (t.policy, t.part) == key]
            for trial_id in trial_ids[:index]:
                live_server.request_json("PATCH", f"trials/{trial_id}", {"verdict": "failure"})
            success_counts[key] = sum(is_seated[trial_id] for trial_id in trial_ids[index:])
        (table,) = client.results(trial_filter).tables
        report = client.export("report.html", trial_filter).decode()

    assert sorted(row.policy for row in table.rows) == policies
    expected_fractions = []
    for row in table.rows:
        counts = [success_counts[row.policy, part] for part in parts]
        for count, cell in zip(counts, row.cells, strict=True):
            assert (cell.success, cell.trials) == (count, trial_count)
            expected_interval = compute_reference_wilson_interval(count, trial_count)
            assert cell.interval == pytest.approx(expected_interval, abs=1e-6)
        expected_fractions += [f"{count}/{trial_count}" for count in counts]
        expected_fractions.append(f"{sum(counts)}/{len(parts) * trial_count}")
    assert re.findall(r"<small>(\d+/\d+)</small>", report) == expected_fractions


@pytest.mark.long
def test_https_server_sets_a_secure_cookie_and_a_full_disk_blocks_trials(tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    command = "openssl req -x509 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost"
    subprocess.run([*command.split(), "-keyout", key, "-out", certificate], check=True)
    options = ["--tls-cert", certificate, "--tls-key", key, "--name", "localhost"]
    with ServerProcess(tmp_path, *options, "--reserve-mb", str(10**9)) as server:
        ssl_context = ssl.create_default_context(cafile=certificate)
        with httpx.Client(verify=ssl_context, trust_env=False) as browser:
            assert "Secure" in browser.get(server.link).headers["set-cookie"]
            api = httpx.URL(server.link).join("/api/")
            blockers = browser.get(api.join("status")).json()["blockers"]
            assert "disk" in [blocker["code"] for blocker in blockers]
            assert browser.post(api.join("trials"), json=UNATTENDED).status_code == 409
