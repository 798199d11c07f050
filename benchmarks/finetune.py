"""Time to fine-tune the shipped policy on an unseen part at 0.3 mm clearance, given its mesh."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import shapely

from benchmarks.report import Report, build_reference_report
from benchmarks.session import BenchmarkSession
from server.client import Client
from server.messages.training import JobRequest
from sim_trainer.assemblies.custom.description import CustomPart
from sim_trainer.assemblies.custom.mesh_io import export_stl
from sim_trainer.assemblies.triangulation import get_polygon_vertices
from tests.support.metrics import time_call
from tests.support.server_process import PEGBOARD_EXECUTABLE

TARGET_MINUTES = 10.0
CLEARANCE_MM = 0.3
_SHAFT = shapely.Point(0, 0).buffer(20, quad_segs=12) - shapely.box(14, -30, 30, 30)
KEYED_SHAFT = CustomPart(
    name="keyed-shaft",
    outline_mm=get_polygon_vertices(_SHAFT | shapely.box(-5, 0, 5, 26)).tolist(),
    length_mm=70,
)
"""A shaft with a flat and, at right angles to that, a key: no symmetry, and sharp inner corners."""


@dataclass(frozen=True)
class Size:
    job_settings: dict[str, Any]
    episode_count: int
    """For each of the evaluations before and after fine-tuning."""


_TINY_STUDENT = {"scenes": 2, "rounds": 1, "horizon": 8, "updates": 1, "frames": 4, "windows": 2}
FULL_SIZE = Size(job_settings={}, episode_count=200)
TINY_SIZE = Size(
    job_settings={"score_episodes": 1, "student": _TINY_STUDENT | {"first_rollouts": 1}},
    episode_count=1,
)


def run_benchmark(session: BenchmarkSession) -> Report:
    """Time a job beside the idle simulated cell, including the job's own scoring.

    The reported scores come from separate evaluations, with another seed.
    """
    size = session.select_size(FULL_SIZE, TINY_SIZE)
    mesh_path = session.create_directory() / f"{KEYED_SHAFT.name}.stl"
    mesh_path.write_bytes(export_stl(KEYED_SHAFT.to_part(), None))
    with session.open_server() as server, Client(server.url, server.token) as client:
        part = client.add_part(KEYED_SHAFT.name, mesh_path, "mm", clearance_mm=CLEARANCE_MM)
        request = JobRequest(kind="finetune", config={"parts": part.name} | size.job_settings)
        duration_ms, job = time_call(lambda: client.wait_for_job(client.submit(request).id))
        if job.state != "done":
            raise RuntimeError(f"The fine-tuning job did not finish: {job}")
        new_policy = str(server.data_directory / "policies" / job.policy)
        return build_reference_report(
            duration_ms / 60e3,
            TARGET_MINUTES,
            "min",
            baseline_source="target",
            before=_evaluate_policy("visuotactile", mesh_path, size.episode_count),
            after=_evaluate_policy(new_policy, mesh_path, size.episode_count),
        )


def _evaluate_policy(policy: str, mesh_path: Path, episode_count: int) -> dict[str, Any]:
    command = [PEGBOARD_EXECUTABLE, "eval", "--policy", policy, "--json", "--seed", "1"]
    command += ["--parts", str(mesh_path), "--units", "mm", "--clearance-mm", str(CLEARANCE_MM)]
    command += ["--episodes", str(episode_count)]
    return json.loads(subprocess.check_output(command))["parts"][mesh_path.stem]
