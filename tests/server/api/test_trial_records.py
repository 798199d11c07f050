"""Continuations, part identity, paired campaigns and storage faults, on a running server."""

import io
import json
import resource

import numpy as np
import pytest
from mcap.reader import make_reader

from tests.support.api_helpers import (
    UNATTENDED,
    add_box_part,
    expect_error,
    get_blocker_codes,
    get_status,
    get_twist,
    run_and_stop_trial,
)
from tests.support.polling import wait_until

POLICIES = ["visuotactile", "point-cloud"]


def run_campaign(live_server, plan):
    """Run `plan` to its end, and return its trials, oldest first."""
    path = f"campaigns/{(campaign_id := live_server.request_json('POST', 'campaigns', plan)['id'])}"
    live_server.request_json("POST", f"{path}/resume", UNATTENDED)
    wait_until(lambda: live_server.request_json("GET", path)["state"] != "running")
    assert (campaign := live_server.request_json("GET", path))["state"] == "done", campaign[
        "message"
    ]
    return live_server.request_json("GET", f"trials?campaign={campaign_id}")["trials"][::-1]


def read_start_position(live_server, trial):
    recording = live_server.client.get(f"/api/trials/{trial['id']}/recording").content
    _, _, message = next(make_reader(io.BytesIO(recording)).iter_messages(topics=["/command"]))
    return np.array(json.loads(message.data)["base_from_ee"])[:3, 3]


def test_continuation_is_recorded_and_excluded_from_the_success_rates(live_server):
    live_server.reset_scene("ellipse-small", 3)
    live_server.click_parts()
    live_server.request_json("PUT", "arm/start-pose")
    first = run_and_stop_trial(live_server, "knock")
    assert get_status(live_server)["continues"] == first["id"]
    second = run_and_stop_trial(live_server)
    assert (first["continues"], second["continues"]) == (None, first["id"])
    assert second["disturbed"]
    results = live_server.client.get("/api/results", params={"since": first["started"]}).json()
    assert results["continuations"] == 1
    assert [table["rows"][0]["overall"]["trials"] for table in results["tables"]] == [1]

    assert live_server.request_json("POST", "arm/go-to-start", UNATTENDED)["outcome"] == "success"
    third = run_and_stop_trial(live_server)
    assert (third["continues"], third["disturbed"]) == (None, False)
    live_server.reset_scene("ellipse-small", 3)
    assert get_status(live_server)["continues"] is None


def test_a_part_that_is_replaced_under_its_name_is_a_different_part(live_server):
    live_server.reset_scene()
    original = add_box_part(live_server, "bracket", 24)
    plan = {"parts": [{"name": "bracket"}], "policies": ["visuotactile"], "trials": 1}
    campaign_path = f"campaigns/{live_server.request_json('POST', 'campaigns', plan)['id']}"
    live_server.reset_scene("bracket", 3)
    live_server.click_parts()
    original_trial = run_and_stop_trial(live_server)
    live_server.request_json("DELETE", f"parts/{original['id']}")
    replacement = add_box_part(live_server, "bracket", 44)
    try:
        assert "earlier shape of bracket" in expect_error(live_server, "POST", "trials", UNATTENDED)
        status = live_server.request_json("POST", "sim/reset", {"seed": 3, "keep_masks": True})
        (listed,) = (part for part in status["parts"] if part["name"] == "bracket")
        assert status["part_digest"] == listed["digest"] != original_trial["part_digest"]
        assert get_blocker_codes(live_server) == ["masks"]
        live_server.click_parts()
        run_and_stop_trial(live_server)
        (table,) = live_server.request_json("GET", "results?part=bracket")["tables"]
        expected = {f"bracket ({d[:6]})" for d in (listed["digest"], original_trial["part_digest"])}
        assert {column["label"] for column in table["columns"]} == expected

        live_server.request_json("POST", f"{campaign_path}/resume", UNATTENDED)
        wait_until(lambda: live_server.request_json("GET", campaign_path)["state"] != "running")
        campaign = live_server.request_json("GET", campaign_path)
        assert campaign["done"] == 0 and "deleted or replaced" in campaign["message"]
        live_server.request_json("POST", f"{campaign_path}/cancel")
    finally:
        live_server.request_json("DELETE", f"parts/{replacement['id']}")


@pytest.mark.long
def test_a_simulated_campaign_gives_each_policy_the_same_starts_within_its_spread(live_server):
    live_server.reset_scene()
    plan = {"parts": [{"name": "ellipse-small"}], "policies": POLICIES, "trials": 3}
    plan |= {"grasp_every": 2, "seed": 7, "spread": 0.01}
    trials = run_campaign(live_server, plan)
    first, second = ([trial for trial in trials if trial["policy"] == name] for name in POLICIES)
    assert len(first) == len(second) == 3
    for trial, paired_trial in zip(first, second, strict=True):
        assert (trial["seed"], trial["socket_depth"]) == (
            paired_trial["seed"],
            paired_trial["socket_depth"],
        )
        # Within a grasp, the start is relative to the socket and the part as the camera sees them.
        expected = pytest.approx(read_start_position(live_server, paired_trial), abs=0.006)
        assert read_start_position(live_server, trial) == expected
    assert first[0]["seed"] == first[1]["seed"] != first[2]["seed"]
    (repeated,) = run_campaign(live_server, plan | {"policies": POLICIES[:1], "trials": 1})
    assert repeated["seed"] == first[0]["seed"]
    (table,) = live_server.request_json("GET", f"results?campaign={repeated['campaign']}")["tables"]
    assert table["title"] == "Simulated, starts within 10 mm"


def test_a_new_grasp_starts_within_the_spread(live_server):
    live_server.reset_scene()
    positions = []
    for spread in (0, 0.05, 0.1):
        plan = {"parts": [{"name": "cylinder"}], "policies": POLICIES[:1], "trials": 2}
        campaign = live_server.request_json(
            "POST", "campaigns", plan | {"seed": 1, "spread": spread}
        )
        path = f"campaigns/{campaign['id']}"
        live_server.request_json("POST", f"{path}/resume", UNATTENDED)
        trial = wait_until(lambda: get_status(live_server)["trial"])
        wait_until(lambda: any(get_twist(live_server)))
        live_server.request_json("POST", "stop")
        wait_until(lambda path=path: live_server.request_json("GET", path)["state"] != "running")
        assert live_server.request_json("POST", f"{path}/cancel")["unattended"]
        positions.append(read_start_position(live_server, trial))
    centred, half, full = positions
    live_server.reset_scene(
        "cylinder", live_server.request_json("GET", f"trials/{trial['id']}")["seed"]
    )
    standard = np.array(live_server.request_json("GET", "sim/truth")["base_from_ee"])[:3, 3]
    assert full == pytest.approx(standard, abs=0.001)
    assert np.linalg.norm(full - centred) > 0.04
    assert half == pytest.approx((centred + full) / 2, abs=0.001)


def test_a_campaign_can_be_resumed_and_cancelled_after_the_database_refused_writes(live_server):
    live_server.reset_scene()
    plan = {"parts": [{"name": "cylinder"}], "policies": POLICIES[:1], "trials": 5}
    path = f"campaigns/{live_server.request_json('POST', 'campaigns', plan)['id']}"
    live_server.request_json("POST", f"{path}/resume", UNATTENDED)
    for done_count, next_command in enumerate(("resume", "cancel"), start=1):
        wait_until(lambda: get_status(live_server)["trial"])
        # A file size limit of 0 makes the server's writes fail, as a full disk does.
        limits = resource.prlimit(live_server.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(live_server.process.pid, resource.RLIMIT_FSIZE, (0, limits[1]))
        try:
            live_server.request_json("POST", "stop")
            wait_until(lambda: get_status(live_server)["campaign"]["state"] != "running")
            assert "could not be stored" in get_status(live_server)["fault"]
            assert live_server.request_json("GET", path)["state"] == "paused"
        finally:
            resource.prlimit(live_server.process.pid, resource.RLIMIT_FSIZE, limits)
        assert live_server.request_json("POST", "fault/clear")["campaign"]["done"] == done_count
        live_server.request_json("POST", f"{path}/{next_command}", UNATTENDED)
    assert live_server.request_json("GET", path)["state"] == "cancelled"
