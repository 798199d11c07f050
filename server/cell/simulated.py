"""Adapters for simulated devices, and the cell that is used without a cell file."""

from contextlib import suppress
from typing import Any

import numpy as np

from policy_runtime.cell.config import CalibrationConfig
from policy_runtime.drivers.interface import FlangeState
from policy_runtime.drivers.registry import DeviceKind
from policy_runtime.errors import PegboardError
from policy_runtime.ipc.worker import WorkerUnavailableError
from policy_runtime.safety.guard import SafetyLimits
from server.cell.interface import Cell, CellCapabilities, ControlConfig
from server.cell.process_manager import WorkerKey, WorkerSpec
from server.cell.proxies import SimulatorProxy
from sim_trainer.constants import NOMINAL_RIM_POSITION


class SimulatedArmAdapter:
    """The simulator's arm, which keeps its last velocity until it receives another."""

    def __init__(self, simulation: SimulatorProxy) -> None:
        self._simulation = simulation

    async def halt_without_link(self) -> None:
        with suppress(WorkerUnavailableError):
            await self._simulation.halt_arm()

    async def read_flange_state(self) -> FlangeState:
        raise _create_hardware_required_error("arm")

    async def clear_faults(self) -> None:
        """A simulated arm has no faults of its own."""


class SimulatedHandAdapter:
    """The simulator's hand. The simulator receives every grip command, whichever hand is used."""

    is_loaded_by_reset = True

    async def read_is_closed(self) -> None:
        return None

    async def drive_motors(self, is_closed: bool) -> None:
        """A simulated hand has no motors to drive."""

    async def clear_faults(self) -> None:
        """A simulated hand has no faults of its own."""


class SimulatedCameraAdapter:
    """The simulator's camera, whose mounting is drawn at random for each scene."""

    is_remounted_by_reset = True
    has_capture_latency = False


class SimulatedTactileAdapter:
    """The simulator's fingertip sensors."""

    async def get_sensor_names(self) -> list[str]:
        raise _create_hardware_required_error("tactile")

    async def capture_references(self) -> None:
        """The simulator renders the references with each frame."""


class SimulatedCell(Cell):
    """The cell of the standard trial. It has no cell file, so it stores no calibration."""

    def __init__(self, control_config: ControlConfig) -> None:
        super().__init__(CellCapabilities(), control_config)
        self.arm = SimulatedArmAdapter(self.require_simulation())
        self.hand = SimulatedHandAdapter()
        self.camera = SimulatedCameraAdapter()
        self.tactile = SimulatedTactileAdapter()

    @property
    def driver_names(self) -> dict[DeviceKind, str]:
        return {}

    @property
    def safety_limits(self) -> SafetyLimits:
        return SafetyLimits()

    @property
    def socket_position(self) -> np.ndarray:
        return NOMINAL_RIM_POSITION

    @property
    def flange_from_ee(self) -> np.ndarray:
        return np.eye(4)

    @property
    def calibration(self) -> CalibrationConfig:
        return CalibrationConfig()

    def compute_fingerprint(self, *keys: str) -> None:
        return None

    def compute_arm_fingerprint(self) -> None:
        return None

    async def save_calibration(self, **changes: Any) -> None:
        """There is no cell file to write."""

    async def apply_calibration(self) -> None:
        """There are no hardware devices to update."""

    def _build_hardware_specs(self) -> dict[WorkerKey, WorkerSpec]:
        return {}


def _create_hardware_required_error(kind: DeviceKind) -> PegboardError:
    return PegboardError(f"This step is for a real {kind} device, and this one is simulated.")
