"""A cell's capabilities, adapters and processes follow from its devices. No process is started."""

from pathlib import Path

import pytest

from policy_runtime.cell.config_file import read_cell_config
from server.cell.factory import create_cell
from server.cell.interface import CellCapabilities, ControlConfig
from tests.support.fakes.cell_files import write_cell_file
from tests.support.fakes.openhand import MOTOR_MINIMUMS

CONTROL_CONFIG = ControlConfig(Path(), "depth-colour", "")
CAMERA = {"driver": "zed", "serial": 12345678}
HAND = {"driver": "openhand", "port": "unused", "ids": [1, 2, 3, 4], "minimums": MOTOR_MINIMUMS}


def test_cell_without_a_file_is_simulated_and_unrestricted():
    cell = create_cell(None, None, CONTROL_CONFIG)
    assert cell.capabilities == CellCapabilities() and cell.capabilities.is_simulated
    assert list(cell.build_worker_specs()) == ["arm", "control", "simulator"]


@pytest.mark.parametrize(
    ("tables", "expected_requires_enable", "expected_allows_unattended"),
    [
        ({}, False, True),
        ({"camera": CAMERA}, False, True),
        ({"hand": HAND}, True, False),
        ({"hand": HAND, "camera": CAMERA, "allow_unattended": True}, True, True),
    ],
)
def test_each_device_of_a_cell_file_is_selected_independently(
    tmp_path, tables, expected_requires_enable, expected_allows_unattended
):
    path = write_cell_file(tmp_path / "cell.toml", **tables)
    cell = create_cell(read_cell_config(path), path, CONTROL_CONFIG)
    devices = [kind for kind in ("hand", "camera") if kind in tables]
    assert cell.capabilities == CellCapabilities(
        hardware_devices=frozenset(devices),
        requires_motion_enable=expected_requires_enable,
        allows_unattended=expected_allows_unattended,
        requires_camera_check=True,
        supports_auto_load=not devices,
        reset_clears_faults=not devices,
    )
    assert cell.hand.is_loaded_by_reset == ("hand" not in devices)
    assert cell.camera.is_remounted_by_reset == ("camera" not in devices)
    # The arm link is first, so that it is closed first.
    assert list(cell.build_worker_specs()) == ["arm", "control", *devices, "simulator"]
