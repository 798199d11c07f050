"""Starting a server whose arm is the fake Gen3, and an operator's steps up to the first trial."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from policy_runtime.geometry.poses import compute_pose_error
from tests.support.api_helpers import UNATTENDED
from tests.support.fakes.cell_files import (
    START_POSE,
    STUB_PYTHONPATH,
    build_arm_table,
    make_flange_from_ee,
    write_cell_file,
)
from tests.support.fakes.gen3 import FakeGen3
from tests.support.polling import wait_until
from tests.support.server_process import ServerProcess


def create_fake_arm() -> FakeGen3:
    """Return a running fake whose end effector is at `START_POSE`."""
    return FakeGen3(START_POSE @ np.linalg.inv(make_flange_from_ee()))


def start_server_with_arm(arm: FakeGen3, directory: Path) -> ServerProcess:
    """Serve a cell in which only the arm uses a hardware driver, with its force calibrated."""
    cell_file = write_cell_file(
        directory / "lab.toml",
        arm=build_arm_table(arm),
        allow_unattended=True,
        calibration={"force_axes": "flange", "force_sign": -1},
    )
    environment = {"PYTHONPATH": STUB_PYTHONPATH}
    return ServerProcess(directory, "--cell", str(cell_file), environment=environment)


def enable_motion(server: ServerProcess) -> None:
    server.request_json("PUT", "enabled", {"enabled": True})


def run_commissioning_steps(server: ServerProcess, *steps: str) -> Any:
    """Run the steps in order, and return the last one's response."""
    responses = [
        server.request_json("POST", f"setup/commission/{step}", UNATTENDED) for step in steps
    ]
    return responses[-1]


def jog_to_position(
    server: ServerProcess, get_pose: Callable[[], np.ndarray], target_pose: np.ndarray
) -> None:
    """Jog in a straight line until `get_pose()` is within 4 mm of `target_pose` on each axis."""
    while np.abs(offset := compute_pose_error(target_pose, get_pose())[:3]).max() > 0.004:
        jog_path, direction = f"jogs/{time.monotonic()}", offset / np.linalg.norm(offset)
        while compute_pose_error(target_pose, get_pose())[:3] @ direction > 0.002:
            body = {"direction": [*direction.tolist(), 0, 0, 0]}
            if server.client.put(f"/api/{jog_path}", json=body).is_error:
                break
            time.sleep(0.05)
        server.request_json("DELETE", jog_path)
        wait_until(lambda: server.request_json("GET", "status")["state"] != "moving")
        if fault := server.request_json("GET", "status")["fault"]:
            raise RuntimeError(fault)


def find_motion_processes(server: ServerProcess) -> dict[str, psutil.Process]:
    """Return, by role, the server's processes on which stopping the arm depends."""
    main = psutil.Process(server.process.pid)
    children = main.children(recursive=True)
    (bridge,) = (child for child in children if "kortex_bridge" in "".join(child.cmdline()))
    (control,) = (child for child in children if child.name() == "control")
    return {"server": main, "control": control, "arm link": bridge.parent(), "driver": bridge}
