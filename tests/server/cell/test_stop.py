"""Stop and Cancel against late, queued and concurrent requests, on a running server."""

import json
import random
import socket
import time
from contextlib import ExitStack
from http.client import HTTPResponse

import httpx
import pytest

from server.client import Client
from server.messages.campaigns import Plan
from tests.support.api_helpers import (
    UNATTENDED,
    get_blocker_codes,
    get_status,
    get_twist,
    suspend_worker,
)
from tests.support.polling import wait_until

PLAN = {"parts": [{"name": "cylinder"}], "policies": ["visuotactile"], "trials": 1000}


def encode_request(live_server, method, path, body):
    content = json.dumps(body)
    return (
        f"{method} /api/{path} HTTP/1.1\r\nHost: 127.0.0.1:{live_server.port}\r\n"
        f"Authorization: Bearer {live_server.token}\r\nContent-Type: application/json\r\n"
        f"Content-Length: {len(content)}\r\n\r\n{content}"
    ).encode()


def open_connection(live_server):
    return socket.create_connection(("127.0.0.1", live_server.port), timeout=60)


def read_response(connection):
    response = HTTPResponse(connection)
    response.begin()
    return response.status, response.read().decode()


@pytest.fixture
def tracked_scene(live_server):
    live_server.reset_scene("ellipse-small", 3)
    live_server.click_parts()
    yield
    live_server.request_json("POST", "stop")
    wait_until(lambda: (get_status(live_server)["campaign"] or {}).get("state") != "running")


def test_stop_revokes_partly_received_requests_on_every_motion_route(live_server, tracked_scene):
    campaign_id = live_server.request_json("POST", "campaigns", PLAN)["id"]
    live_server.request_json("PUT", "arm/start-pose")
    trial_count, scene = (
        live_server.request_json("GET", "trials")["total"],
        get_status(live_server)["scene"],
    )
    routes = [
        ("POST", "trials", UNATTENDED),
        ("POST", f"campaigns/{campaign_id}/resume", UNATTENDED),
        ("POST", "arm/retract", UNATTENDED),
        ("POST", "arm/go-to-start", UNATTENDED),
        ("POST", "setup/tour", UNATTENDED),
        ("POST", "setup/commission/axes", UNATTENDED),
        ("PUT", "jogs/late-{}", {"direction": [0, 0, 1, 0, 0, 0]}),
        ("PUT", "hand", {"closed": False}),
        ("POST", "load", {"part": "gear", "socket_depth": 0.01}),
        ("PUT", "enabled", {"enabled": True}),
        ("POST", "sim/reset", {}),
        ("POST", "sim/disturb", {"kind": "knock"}),
    ]
    for method, path, body in routes:
        for split_name in ("first-byte", "headers"):
            request = encode_request(live_server, method, path.format(split_name), body)
            split_index = 1 if split_name == "first-byte" else request.index(b"\r\n\r\n") + 4
            with open_connection(live_server) as connection:
                connection.sendall(request[:split_index])
                live_server.request_json("POST", "stop")
                connection.sendall(request[split_index:])
                status_code, text = read_response(connection)
            assert status_code == 409 and "Stop was pressed" in text, (path, split_name, text)
    status = get_status(live_server)
    assert (status["state"], status["hand_closed"], status["scene"]) == ("idle", True, scene)
    assert live_server.request_json("GET", "trials")["total"] == trial_count and not any(
        get_twist(live_server)
    )
    live_server.request_json("POST", f"campaigns/{campaign_id}/cancel")


def test_a_connection_with_a_revoked_request_accepts_the_next_one(live_server):
    live_server.reset_scene()
    request = encode_request(live_server, "PUT", "hand", {"closed": True})
    with open_connection(live_server) as connection:
        connection.sendall(request[:1])
        live_server.request_json("POST", "stop")
        connection.sendall(request[1:])
        assert read_response(connection)[0] == 409
        connection.sendall(request)
        assert read_response(connection)[0] == 200


def test_stop_revokes_a_pipelined_request(live_server):
    live_server.reset_scene()
    with open_connection(live_server) as connection:
        connection.sendall(
            encode_request(live_server, "POST", "arm/retract", UNATTENDED)
            + encode_request(live_server, "PUT", "hand", {"closed": False})
        )
        wait_until(lambda: any(get_twist(live_server)))
        live_server.request_json("POST", "stop")
        responses = b""
        while responses.count(b"}") < 2:
            responses += connection.recv(65536)
    assert b"HTTP/1.1 409" in responses and get_status(live_server)["hand_closed"]


def test_stop_revokes_an_open_hand_that_is_queued_behind_another_request(live_server):
    live_server.reset_scene()
    with open_connection(live_server) as lock_holder, open_connection(live_server) as queued:
        with suspend_worker(live_server, "control"):
            lock_holder.sendall(encode_request(live_server, "POST", "annotations", None))
            time.sleep(0.1)
            queued.sendall(encode_request(live_server, "PUT", "hand", {"closed": False}))
            time.sleep(0.1)
            live_server.request_json("POST", "stop")
        assert [read_response(c)[0] for c in (lock_holder, queued)] == [200, 409]
    assert get_status(live_server)["hand_closed"]


def send_concurrently(live_server, paths, rng, max_delay_s):
    """POST to each of `paths` after a random delay, and return the status codes in that order."""
    with ExitStack() as stack:
        connections = [stack.enter_context(open_connection(live_server)) for _ in paths]
        for index in rng.sample(range(len(paths)), len(paths)):
            body = {} if paths[index] == "sim/reset" else UNATTENDED
            connections[index].sendall(encode_request(live_server, "POST", paths[index], body))
            if delay_s := rng.choice((0, rng.uniform(0, max_delay_s))):
                time.sleep(delay_s)
        return [read_response(connection)[0] for connection in connections]


def test_resume_and_cancel_never_both_succeed(live_server):
    live_server.reset_scene()
    rng = random.Random(0)
    for _ in range(15):
        path = f"campaigns/{live_server.request_json('POST', 'campaigns', PLAN)['id']}"
        status_codes = send_concurrently(
            live_server, [f"{path}/resume", f"{path}/cancel"], rng, 0.002
        )
        live_server.request_json("POST", "stop")
        assert sorted(status_codes) == [200, 409]
        wait_until(lambda path=path: live_server.request_json("GET", path)["state"] != "running")
        if status_codes[0] == 200:
            live_server.request_json("POST", f"{path}/cancel")
        assert live_server.request_json("GET", path)["state"] == "cancelled"


@pytest.mark.parametrize("round_count", [4, pytest.param(60, marks=pytest.mark.long)])
def test_concurrent_commands_leave_no_motion_and_no_stuck_state(
    live_server, tracked_scene, round_count
):
    rng = random.Random(round_count)
    for _ in range(round_count):
        campaign_id = live_server.request_json("POST", "campaigns", PLAN)["id"]
        path = f"campaigns/{campaign_id}"
        commands = ["trials", "stop", "sim/reset", f"{path}/resume", f"{path}/cancel"]
        paths = rng.sample(commands, rng.randint(2, 5))
        status_codes = dict(
            zip(paths, send_concurrently(live_server, paths, rng, 0.004), strict=True)
        )
        assert set(status_codes.values()) <= {200, 204, 409}, status_codes
        time.sleep(rng.choice((0, 0.1, 0.6)))
        is_cancelled = status_codes.get(f"{path}/cancel") == 200
        if is_cancelled and status_codes.get("trials") != 200:
            assert not any(get_twist(live_server)), status_codes

        live_server.request_json("POST", "stop")
        for _ in range(5):
            assert not any(get_twist(live_server)), status_codes
            time.sleep(0.04)
        wait_until(lambda path=path: live_server.request_json("GET", path)["state"] != "running")
        if is_cancelled:
            assert live_server.request_json("GET", f"trials?campaign={campaign_id}")["total"] == 0
        else:
            live_server.request_json("POST", f"{path}/cancel")
        assert live_server.request_json("GET", path)["state"] == "cancelled"
        assert get_status(live_server)["state"] == "idle"
        assert all(
            trial["outcome"] for trial in live_server.request_json("GET", "trials")["trials"]
        )
        if {"masks", "lost", "seated"} & set(get_blocker_codes(live_server)):
            live_server.reset_scene("ellipse-small", 3)
            live_server.click_parts()


@pytest.mark.parametrize("method", ["run_trial", "run_campaign"])
def test_ctrl_c_during_the_starting_request_stops_the_arm(
    live_server, tracked_scene, monkeypatch, method
):
    send = httpx.Client.send

    def send_and_interrupt(self, request, **options):
        response = send(self, request, **options)
        if request.method == "POST" and request.url.path.endswith(("/trials", "/resume")):
            assert response.is_success
            raise KeyboardInterrupt
        return response

    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr(httpx.Client, "send", send_and_interrupt)
    with Client(live_server.link) as client:
        arguments = [client.create_campaign(Plan(**PLAN)).id] if method == "run_campaign" else []
        with pytest.raises(KeyboardInterrupt):
            getattr(client, method)(*arguments, unattended=True)
        if method == "run_trial":
            assert next(client.trials()).outcome == "stopped"
        else:
            wait_until(lambda: (s := client.status()).campaign.state == "paused" or s.trial)
            assert client.campaign(*arguments).message == "Stop was pressed."
            live_server.request_json("POST", f"campaigns/{arguments[0]}/cancel")


def test_a_frozen_idle_arm_link_shows_a_blocker_then_latches_a_fault(live_server):
    live_server.reset_scene()
    with suspend_worker(live_server, "arm link"):
        # Stop neither waits for the link's timeout nor kills it.
        live_server.request_json("POST", "stop")
        assert get_status(live_server)["fault"] is None
        wait_until(lambda: {"stale", "fault"} & set(get_blocker_codes(live_server)))
        assert "arm link" in get_status(live_server)["blockers"][0]["message"]
        wait_until(lambda: get_status(live_server)["fault"])
    time.sleep(0.3)
    assert "arm link" in get_status(live_server)["fault"]
    assert live_server.request_json("POST", "fault/clear")["state"] == "idle"
    assert live_server.request_json("POST", "arm/retract", UNATTENDED)["outcome"] == "success"
