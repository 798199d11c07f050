"""Response time of each command, page and read-only route, with little and with much stored data.

The report is the slowest page with the most data. A table of all durations precedes it.
"""

import math
import statistics
import subprocess
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import httpx
import numpy as np
import trimesh
from PIL import Image

from benchmarks.browser import LIVE_VIDEO_SELECTOR, open_browser
from benchmarks.live_trials import TINY_TRIAL_DURATION_S, record_trial
from benchmarks.report import Report, build_reference_report
from benchmarks.session import BenchmarkSession
from benchmarks.stored_data import populate_data_directory
from tests.support.metrics import time_call
from tests.support.server_process import PEGBOARD_EXECUTABLE, ServerProcess

PAGE_TARGET_MS = 1000.0
_EXPORT_NAMES = ("trials.csv", "results.csv", "results.tex", "report.html")
_QUERY_BY_ROUTE = {"library/bundle.zip": "?name=visuotactile"}
_CONTENT_SELECTOR_BY_PAGE = {
    "": LIVE_VIDEO_SELECTOR,
    "campaigns": ".campaign",
    "history": "tbody tr",
    "results": ".comparison",
    "parts": "a[href*='part.stl']",
    "train": "tbody tr",
    "policies": ".property-list",
    "setup": "details",
}


@dataclass(frozen=True)
class Size:
    scales: tuple[int, ...]
    """Of the stored data and of each input, in ascending order. A typical lab has scale 10."""
    repeat_count: int
    commands: tuple[str, ...]
    max_trial_duration_s: float | None


FULL_SIZE = Size(
    scales=(1, 100),
    repeat_count=3,
    commands=("serve --help", "train --help", "cell", "doctor", "segment", "eval"),
    max_trial_duration_s=None,
)
TINY_SIZE = Size(
    scales=(1,), repeat_count=1, commands=("cell",), max_trial_duration_s=TINY_TRIAL_DURATION_S
)


def run_benchmark(session: BenchmarkSession) -> Report:
    size = session.select_size(FULL_SIZE, TINY_SIZE)
    columns: list[dict[str, float]] = []
    for scale in size.scales:
        with session.open_server(partial(populate_data_directory, scale=scale)) as server:
            durations_ms = _time_routes(server, scale, size) | _time_pages(server, size)
        columns.append(durations_ms | _time_commands(session.create_directory(), scale, size))
    for label in sorted(set().union(*columns), key=lambda label: -columns[-1].get(label, 0)):
        cells = "".join(f"{column.get(label, math.nan):>8.0f}" for column in columns)
        print(f"{label:<44}{cells} ms")
    slowest_ms = max(value for label, value in columns[-1].items() if label.startswith("page"))
    return build_reference_report(slowest_ms, PAGE_TARGET_MS, "ms", baseline_source="target")


def _time_routes(server: ServerProcess, scale: int, size: Size) -> dict[str, float]:
    """Return milliseconds by route. Motion routes are omitted: they last as long as the motion."""
    durations_ms = {"click twice and accept": time_call(server.click_parts)[0]}
    trial_id, client = record_trial(server, size.max_trial_duration_s), server.client
    mesh = trimesh.creation.cylinder(20, 70, sections=250 * scale).export(file_type="stl")
    bundle = client.get("/api/library/bundle.zip?name=visuotactile").content
    requests = _build_get_requests(server, trial_id) | {
        "GET openapi.json": partial(client.get, "/openapi.json"),
        "GET trials?text=": partial(client.get, "/api/trials?text=flow"),
        "POST parts/from-mesh": partial(
            client.post, "/api/parts/from-mesh?format=stl&units=mm", content=mesh
        ),
        "POST library": partial(client.post, "/api/library?name=imported", content=bundle),
        "PATCH trials/{id}": partial(client.patch, f"/api/trials/{trial_id}", json={"note": "x"}),
        "POST trials/{id}/rerun": partial(
            client.post, f"/api/trials/{trial_id}/rerun", json={"policy": "visuotactile"}
        ),
        "POST sim/reset": partial(client.post, "/api/sim/reset", json={}),
    }
    for label, send_request in requests.items():
        # An error response is fast, so its label shows the status code.
        response = send_request()
        suffix = "" if response.is_success else f" ({response.status_code})"
        durations_ms[label + suffix] = _measure_median_ms(send_request, size.repeat_count)
    return durations_ms


def _build_get_requests(
    server: ServerProcess, trial_id: int
) -> dict[str, Callable[[], httpx.Response]]:
    """Return a request for each GET route in the OpenAPI description, by label."""
    ids = {"trials": trial_id, "annotations": server.request_json("POST", "annotations")["id"]}
    requests: dict[str, Callable[[], httpx.Response]] = {}
    for template, methods in server.client.get("/openapi.json").json()["paths"].items():
        if "get" not in methods:
            continue
        for export_name in _EXPORT_NAMES if "{name}" in template else ("",):
            route = template.removeprefix("/api/").replace("{name}", export_name)
            path = route.format(id=ids.get(route.split("/")[0], 1), index=9)
            url = f"/api/{path}{_QUERY_BY_ROUTE.get(route, '')}"
            requests[f"GET {route}"] = partial(server.client.get, url)
    return requests


def _time_pages(server: ServerProcess, size: Size) -> dict[str, float]:
    """Return the milliseconds from loading each URL to its content, with static files cached."""
    with open_browser() as browser:
        page = browser.new_page()
        page.goto(server.link)

        def load_page(name: str) -> None:
            # A new query string forces a full page load.
            page.goto(f"{server.url}/?{uuid.uuid4()}#/{name}", wait_until="commit")
            page.wait_for_selector(_CONTENT_SELECTOR_BY_PAGE[name])

        return {
            f"page {name or 'live'}": _measure_median_ms(
                partial(load_page, name), size.repeat_count
            )
            for name in _CONTENT_SELECTOR_BY_PAGE
        }


def _time_commands(directory: Path, scale: int, size: Size) -> dict[str, float]:
    """Return milliseconds by command. Training and studies are measured separately."""
    height, image_path = round(200 * scale**0.5), directory / "rgb.png"
    Image.fromarray(np.full((height, height * 3 // 2, 3), 128, np.uint8)).save(image_path)
    arguments_by_command: dict[str, list[Any]] = {
        "cell": [directory / "cell.toml"],
        "segment": ["--rgb", image_path, "--click", "9,9", "--out", directory],
        "eval": ["--parts", "cylinder", "--episodes", str(scale)],
    }
    durations_ms = {}
    for command in size.commands:
        argv = [PEGBOARD_EXECUTABLE, *command.split(), *arguments_by_command.get(command, [])]
        run_command = partial(subprocess.run, argv, check=True, capture_output=True)
        durations_ms[f"pegboard {command}"] = time_call(run_command)[0]
    return durations_ms


def _measure_median_ms(function: Callable[[], Any], repeat_count: int) -> float:
    return statistics.median(time_call(function)[0] for _ in range(repeat_count))
