"""Adapters for hardware devices, and the cell that a cell file describes."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from policy_runtime.cell.config import CalibrationConfig, CellConfig
from policy_runtime.cell.config_file import save_calibration
from policy_runtime.drivers.interface import FlangeState
from policy_runtime.drivers.registry import DeviceKind
from policy_runtime.errors import PegboardError
from policy_runtime.safety.guard import SafetyLimits
from policy_runtime.telemetry.blockers import NO_ARM_STATE_MESSAGE
from server.cell.interface import Cell, CellCapabilities, ControlConfig
from server.cell.process_manager import WorkerKey, WorkerSpec
from server.cell.proxies import ServiceProxy
from server.cell.simulated import (
    SimulatedArmAdapter,
    SimulatedCameraAdapter,
    SimulatedHandAdapter,
    SimulatedTactileAdapter,
)

if TYPE_CHECKING:
    from policy_runtime.cell.services.arm import HardwareArmLink  # noqa: F401
    from policy_runtime.cell.services.hand import HandService  # noqa: F401
    from policy_runtime.cell.services.sensors import CameraService, TactileService  # noqa: F401

_ARM_FINGERPRINT_KEYS = ("arm", "tool", "calibration.hand_yaw_degrees")


class HardwareArmAdapter(ServiceProxy["HardwareArmLink"]):
    """A hardware arm, whose driver runs in the arm link process."""

    async def halt_without_link(self) -> None:
        """The driver stops the arm by itself when the link sends no more twists."""

    async def read_flange_state(self) -> FlangeState:
        if flange_state := await self._call(lambda link: link.get_flange_state()):
            return flange_state
        raise PegboardError(NO_ARM_STATE_MESSAGE)

    async def clear_faults(self) -> None:
        await self._call(lambda link: link.clear_faults())

    async def apply_calibration(self, config: CellConfig) -> None:
        await self._call(lambda link: link.apply_calibration(config))


class HardwareHandAdapter(ServiceProxy["HandService"]):
    """A hardware hand. It keeps its grasp while its process or the server restarts."""

    is_loaded_by_reset = False

    async def read_is_closed(self) -> bool:
        return await self._call(lambda service: service.is_closed())

    async def drive_motors(self, is_closed: bool) -> None:
        await self._call(lambda service: service.set_grip(is_closed))

    async def clear_faults(self) -> None:
        await self._call(lambda service: service.clear_faults())


class HardwareCameraAdapter(ServiceProxy["CameraService"]):
    """A hardware RGB-D camera."""

    is_remounted_by_reset = False
    has_capture_latency = True

    async def apply_calibration(self, config: CellConfig) -> None:
        await self._call(lambda service: service.apply_calibration(config))


class HardwareTactileAdapter(ServiceProxy["TactileService"]):
    """Three hardware fingertip sensors."""

    async def get_sensor_names(self) -> list[str]:
        return await self._call(lambda service: service.get_sensor_names())

    async def capture_references(self) -> None:
        await self._call(lambda service: service.capture_references())

    async def apply_calibration(self, config: CellConfig) -> None:
        await self._call(lambda service: service.apply_calibration(config))


class HardwareCell(Cell):
    """The cell of a cell file. Each device is hardware or simulated, in any combination."""

    def __init__(self, config: CellConfig, path: Path, control_config: ControlConfig) -> None:
        super().__init__(_derive_capabilities(config), control_config)
        self._config = config
        self._path = path
        devices, processes = config.hardware_devices, self.processes
        arm = HardwareArmAdapter(processes, "arm") if "arm" in devices else None
        hand = HardwareHandAdapter(processes, "hand") if "hand" in devices else None
        camera = HardwareCameraAdapter(processes, "camera") if "camera" in devices else None
        tactile = HardwareTactileAdapter(processes, "tactile") if "tactile" in devices else None
        self.arm = arm or SimulatedArmAdapter(self.require_simulation())
        self.hand = hand or SimulatedHandAdapter()
        self.camera = camera or SimulatedCameraAdapter()
        self.tactile = tactile or SimulatedTactileAdapter()
        self._calibrated_devices = [device for device in (arm, camera, tactile) if device]

    @property
    def driver_names(self) -> dict[DeviceKind, str]:
        return {kind: device.driver for kind, device in self._config.hardware_devices.items()}

    @property
    def safety_limits(self) -> SafetyLimits:
        return self._config.safety_limits

    @property
    def socket_position(self) -> np.ndarray:
        return self._config.socket_position

    @property
    def flange_from_ee(self) -> np.ndarray:
        return self._config.flange_from_ee

    @property
    def calibration(self) -> CalibrationConfig:
        return self._config.calibration

    def compute_fingerprint(self, *keys: str) -> str:
        return self._config.compute_fingerprint(*keys)

    def compute_arm_fingerprint(self) -> str | None:
        return self.compute_fingerprint(*_ARM_FINGERPRINT_KEYS) if self._config.arm else None

    async def save_calibration(self, **changes: Any) -> None:
        self._config = await asyncio.to_thread(
            save_calibration, self._path, self._config, **changes
        )

    async def apply_calibration(self) -> None:
        for device in self._calibrated_devices:
            await device.apply_calibration(self._config)

    def _build_hardware_specs(self) -> dict[WorkerKey, WorkerSpec]:
        sensors, arm_link = self.channels.sensors, self.channels.arm_link
        services: dict[DeviceKind, tuple[str, tuple[Any, ...]]] = {
            "arm": ("policy_runtime.cell.services.arm:HardwareArmLink", (sensors, arm_link)),
            "hand": ("policy_runtime.cell.services.hand:HandService", ()),
            "camera": ("policy_runtime.cell.services.sensors:CameraService", (sensors,)),
            "tactile": ("policy_runtime.cell.services.sensors:TactileService", (sensors,)),
        }
        specs: dict[WorkerKey, WorkerSpec] = {}
        for kind, fault_latch in self.fault_latches.items():
            service_path, channels = services[kind]
            name = "arm link" if kind == "arm" else kind
            specs[kind] = WorkerSpec(name, service_path, (*channels, self._config, fault_latch))
        return specs


def _derive_capabilities(config: CellConfig) -> CellCapabilities:
    devices = frozenset(config.hardware_devices)
    has_moving_hardware = bool(devices & {"arm", "hand"})
    return CellCapabilities(
        hardware_devices=devices,
        requires_motion_enable=has_moving_hardware,
        allows_unattended=config.allow_unattended or not has_moving_hardware,
        requires_camera_check=True,
        supports_auto_load=not devices,
        reset_clears_faults=not devices,
    )
