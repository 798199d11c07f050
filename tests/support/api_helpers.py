"""Requests and process manipulation that the tests of a running server share."""

import json
from contextlib import contextmanager
from threading import Thread

import psutil
from websockets.sync.client import connect

from tests.support.polling import wait_until

JOG_UP = {"direction": [0, 0, 1, 0, 0, 0]}
UNATTENDED = {"unattended": True}


def expect_error(live_server, method, path, body=None, status_code=409):
    """Assert that the request fails with `status_code`, and return the error message."""
    response = live_server.client.request(method, f"/api/{path}", json=body)
    assert response.status_code == status_code
    return response.json()["detail"]


def is_recording(process):
    """Return whether `process` writes a recording. The results worker only reads them."""
    return any(f.path.endswith(".mcap") and f.mode != "r" for f in process.open_files())


@contextmanager
def connect_viewer(live_server):
    """Keep a viewer connected and replying, and yield the header that identifies it."""
    with connect(
        live_server.socket_url, additional_headers=live_server.headers, proxy=None
    ) as socket:
        viewer_id = json.loads(socket.recv())["viewer"]
        Thread(
            target=lambda: [socket.send('{"type": "alive"}') for _ in socket], daemon=True
        ).start()
        yield {"Pegboard-Viewer": viewer_id}


def get_status(live_server):
    return live_server.request_json("GET", "status")


def get_twist(live_server):
    return live_server.request_json("GET", "sim/truth")["twist"]


def get_blocker_codes(live_server):
    return [blocker["code"] for blocker in get_status(live_server)["blockers"]]


@contextmanager
def suspend_worker(live_server, name):
    """Suspend the server's child process `name` with SIGSTOP until the context exits."""
    children = psutil.Process(live_server.process.pid).children(recursive=True)
    (worker,) = (child for child in children if child.name() == name)
    worker.suspend()
    try:
        yield
    finally:
        if worker.is_running():
            worker.resume()


def run_and_stop_trial(live_server, disturbance=None):
    """Start a trial, stop it once the arm moves, and return its stored row."""
    trial_id = live_server.start_trial()
    wait_until(lambda: any(get_twist(live_server)))
    if disturbance:
        live_server.request_json("POST", "sim/disturb", {"kind": disturbance})
    live_server.request_json("POST", "stop")
    return live_server.wait_for_trial(trial_id)


def add_box_part(live_server, name, width_mm):
    outline = [(0, 0), (width_mm, 0), (width_mm, 30), (0, 30)]
    return live_server.request_json(
        "POST", "parts", {"name": name, "outline_mm": outline, "length_mm": 70}
    )
