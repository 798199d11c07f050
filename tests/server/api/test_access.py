"""Every route checks the token, the Host and the Origin. The router supplies the route list."""

import json
import re
import shutil
import socket
from contextlib import ExitStack
from http.client import HTTPConnection

import httpx
import psutil
import pytest
from fastapi.routing import iter_route_contexts
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from policy_runtime.policy.library import SHIPPED_BUNDLES_DIRECTORY
from server.api.auth import derive_view_token
from server.api.request_limits import MAX_BODY_BYTES, MAX_UPLOAD_BYTES
from server.api.routes.router import router
from server.api.static_files import STATIC_DIRECTORY
from server.streaming.hub import MAX_MESSAGE_BYTES, MAX_VIEWERS
from tests.support.server_process import ServerProcess

METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")
FOREIGN_HEADERS = (
    {"Host": "example.test"},
    {"Origin": "http://example.test"},
    {"Origin": "null"},
    {"Origin": "http://127.0.0.1:1"},
)


def list_paths():
    """Return the HTTP paths and the WebSocket paths."""
    paths = {"http": {"/", "/docs", "/openapi.json", "/nowhere"}, "websocket": set()}
    paths["http"] |= {
        f"/{file.relative_to(STATIC_DIRECTORY)}" for file in STATIC_DIRECTORY.rglob("*.js")
    }
    for route in iter_route_contexts(router.routes):
        kind = "http" if getattr(route.original_route, "methods", None) else "websocket"
        path = route.path or route.starlette_route.path
        paths[kind].add(re.sub(r"{.*?}", "1", path))
    assert len(paths["http"]) > 50 and "/api/stream" in paths["websocket"]
    return paths["http"], paths["websocket"]


def try_websocket_handshake(address, path, headers):
    """Return the status code. The URL sets the Host, so the socket is connected separately."""
    host = headers.get("Host", "{}:{}".format(*address))
    other_headers = {name: value for name, value in headers.items() if name != "Host"}
    try:
        tcp_socket = socket.create_connection(address)
        with connect(
            f"ws://{host}{path}", sock=tcp_socket, additional_headers=other_headers
        ) as stream:
            return stream.response.status_code
    except InvalidStatus as error:
        return error.response.status_code


def check_all_routes(live_server, address):
    http_paths, websocket_paths = list_paths()
    cases = [(401, {}), (401, {"Authorization": "Bearer wrong"}), (401, {"Cookie": "pegboard=1"})]
    cases += [(403, live_server.headers | header) for header in FOREIGN_HEADERS]
    with httpx.Client(base_url="http://{}:{}".format(*address), trust_env=False) as client:
        for expected, headers in cases:
            for path in http_paths:
                for method in METHODS:
                    response = client.request(method, path, headers=headers)
                    assert response.status_code == expected, (method, path, headers)
            for path in websocket_paths:
                assert try_websocket_handshake(address, path, headers) == 403
        assert all(
            try_websocket_handshake(address, path, live_server.headers) == 101
            for path in websocket_paths
        )
        view_only_headers = {"Authorization": f"Bearer {derive_view_token(live_server.token)}"}
        allowed = {
            (method, path)
            for path in http_paths
            for method in METHODS
            if path.startswith("/api/")
            and client.request(method, path, headers=view_only_headers).status_code != 403
        }
    assert allowed == {("GET", "/api/status"), ("POST", "/api/stop")}


def test_every_route_and_method_checks_token_host_and_origin(live_server):
    check_all_routes(live_server, ("127.0.0.1", live_server.port))


@pytest.mark.long
def test_access_checks_also_apply_when_bound_to_all_addresses(tmp_path):
    with ServerProcess(tmp_path, "--host", "0.0.0.0") as live_server:
        check_all_routes(live_server, ("127.0.0.2", live_server.port))


def test_server_listens_on_loopback_and_does_not_log_tokens(live_server):
    sockets = psutil.Process(live_server.process.pid).net_connections()
    assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
    response = httpx.get(live_server.link, trust_env=False, follow_redirects=True)
    cookie = response.history[0].headers["set-cookie"]
    assert "HttpOnly" in cookie and live_server.token not in cookie + str(response.url)
    assert response.status_code == 200
    assert "default-src 'self'" in response.headers["content-security-policy"]
    for log_path in (live_server.log_path, live_server.data_directory / "server.log"):
        log_text = log_path.read_text()
        assert (
            live_server.token not in log_text
            and derive_view_token(live_server.token) not in log_text
        )


@pytest.mark.parametrize(
    "job",
    [
        {"kind": "eval", "config": {"policy": "{directory}"}},
        {"kind": "eval", "config": {"parts": "{directory}/peg.stl"}},
        {"kind": "student", "config": {"teacher_of": "{directory}"}},
        {"kind": "train", "config": {"sensors": {"tactile_backgrounds": "{directory}"}}},
        {"kind": "study", "config": {"sensors": {"tactile_backgrounds": "{directory}"}}},
        {"kind": "study", "config": {"real_backgrounds": "{directory}"}},
        {"kind": "study", "config": {"scored_parts": "{directory}/peg.stl"}},
        {"kind": "train", "engine": "{directory}/python"},
        {"kind": "train", "cluster": "ray://127.0.0.1:1"},
        {"kind": "train", "name": "../outside"},
    ],
)
def test_job_request_cannot_name_a_path_interpreter_or_cluster_address(live_server, job, tmp_path):
    directory = shutil.copytree(SHIPPED_BUNDLES_DIRECTORY / "visuotactile", tmp_path / "p")
    body = json.loads(json.dumps(job).replace("{directory}", str(directory)))
    assert live_server.client.post("/api/jobs", json=body).status_code == 422


@pytest.mark.parametrize(
    ("path", "max_bytes"), [*MAX_UPLOAD_BYTES.items(), ("/api/jobs", MAX_BODY_BYTES)]
)
def test_oversized_body_is_refused_before_it_is_sent(live_server, path, max_bytes):
    connection = HTTPConnection("127.0.0.1", live_server.port)
    connection.request(
        "POST", path, headers=live_server.headers | {"Content-Length": str(max_bytes + 1)}
    )
    response = connection.getresponse()
    assert response.status == 413 and f"{max_bytes:,}" in response.read().decode()


def test_viewers_and_their_messages_have_limits(live_server):
    def read_close_code(stream):
        with pytest.raises(ConnectionClosed) as closed:
            while True:
                stream.recv()
        return closed.value.rcvd.code

    with ExitStack() as stack:
        streams = [
            stack.enter_context(
                connect(live_server.socket_url, additional_headers=live_server.headers, proxy=None)
            )
            for _ in range(MAX_VIEWERS + 1)
        ]
        assert read_close_code(streams[-1]) == 1013
        streams[0].send("x" * (MAX_MESSAGE_BYTES + 1))
        assert read_close_code(streams[0]) == 1009


def test_job_request_with_bom_and_crlf_is_accepted(live_server):
    job = {"kind": "eval", "name": "Clé à molette", "config": {"episodes": 3}}
    text = json.dumps(job, indent=2, ensure_ascii=False).replace("\n", "\r\n")
    headers = {"Content-Type": "application/json"}
    created_job = live_server.client.post(
        "/api/jobs", content=text.encode("utf-8-sig"), headers=headers
    ).json()
    live_server.request_json("POST", f"jobs/{created_job['id']}/cancel")
    assert (created_job["name"], created_job["config"]["episodes"]) == (job["name"], 3)
