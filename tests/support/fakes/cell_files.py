"""Cell files for the fake devices, derived from the example that `pegboard cell` writes."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import tomlkit
from scipy.spatial.transform import Rotation

from policy_runtime.cell.config_file import EXAMPLE_CELL_PATH
from policy_runtime.drivers.registry import DEVICE_KINDS
from policy_runtime.geometry.poses import make_pose
from sim_trainer.physics.hand import HAND_DOWN_ROTATION
from tests.support.fakes.gen3 import PASSWORD, FakeGen3

STUB_PACKAGE_DIRECTORY = Path(__file__).with_name("path")
"""Holds the stubs of `kortex_api` and `pyzed`, and the entry point of the fake AllSight driver."""
REPOSITORY_ROOT = Path(__file__).parents[3]
"""The stubs import `tests.support`, so their process needs this on its PYTHONPATH too."""
STUB_PYTHONPATH = os.pathsep.join(
    filter(None, (str(STUB_PACKAGE_DIRECTORY), str(REPOSITORY_ROOT), os.environ.get("PYTHONPATH")))
)
"""For child processes: the stubs, the repository, and then this process's own PYTHONPATH."""
KORTEX_CLIENT_PATH = Path(os.environ.get("PEGBOARD_TEST_KORTEX", STUB_PACKAGE_DIRECTORY))
"""If PEGBOARD_TEST_KORTEX names Kinova's wheel, every test of the arm uses the real client."""
START_POSE = make_pose((0.5, 0.05, 0.13), Rotation.from_matrix(HAND_DOWN_ROTATION))
"""The fake arm's initial `base_from_ee`."""
_EE_OFFSET_M = (0, 0, 0.21)
"""In the flange frame, as in the example cell file."""


def make_flange_from_ee(yaw_degrees: float = 0) -> np.ndarray:
    return make_pose(_EE_OFFSET_M, Rotation.from_euler("z", yaw_degrees, degrees=True))


def build_arm_table(arm: FakeGen3) -> dict[str, Any]:
    """Return the `[arm]` table that connects the Kinova driver to `arm`."""
    return {
        "driver": "kinova",
        "address": "127.0.0.1",
        "username": "admin",
        "password": PASSWORD,
        "wheel": str(KORTEX_CLIENT_PATH),
        "port": arm.command_port,
        "feedback_port": arm.feedback_port,
    }


def write_cell_file(path: Path, **overrides: Any) -> Path:
    """Write the example with top-level keys replaced. A device without an override is simulated."""
    document = tomlkit.parse(EXAMPLE_CELL_PATH.read_text())
    simulated_tables = {kind: {"driver": "simulated"} for kind in DEVICE_KINDS}
    for key, value in (simulated_tables | overrides).items():
        document[key] = value
    path.write_text(document.as_string(), "utf-8")
    return path
