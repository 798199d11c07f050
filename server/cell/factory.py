"""Selects the cell implementation."""

from pathlib import Path

from policy_runtime.cell.config import CellConfig
from server.cell.hardware import HardwareCell
from server.cell.interface import Cell, ControlConfig
from server.cell.simulated import SimulatedCell


def create_cell(
    config: CellConfig | None, cell_file: Path | None, control_config: ControlConfig
) -> Cell:
    """Return the cell that `config`, read from `cell_file`, describes; or else the simulated one.

    No process is started.
    """
    if config and cell_file:
        return HardwareCell(config, cell_file, control_config)
    return SimulatedCell(control_config)
