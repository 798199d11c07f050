"""The cell interface. Services use it without knowing which devices are simulated."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from policy_runtime.cell.config import CalibrationConfig
from policy_runtime.drivers.interface import FlangeState
from policy_runtime.drivers.registry import DEVICE_KINDS, DeviceKind
from policy_runtime.errors import PegboardError
from policy_runtime.ipc.channels import ArmLinkChannels, SensorChannels, TelemetryChannels
from policy_runtime.ipc.fault_latch import DeviceFaultLatch
from policy_runtime.ipc.shared_value import SharedValue
from policy_runtime.perception.tracking.factory import TrackerKind
from policy_runtime.safety.guard import SafetyLimits
from policy_runtime.telemetry.blockers import NO_ARM_STATE_MESSAGE
from policy_runtime.telemetry.snapshot import ControlSnapshot
from server.cell.process_manager import ProcessManager, WorkerKey, WorkerSpec
from server.cell.proxies import ArmLinkProxy, ControlProxy, SimulatorProxy
from server.errors import NotFoundError
from sim_trainer.cell.arm import SimulatedArmDriver


class ArmAdapter(Protocol):
    """The operations that differ between a hardware arm and a simulated one."""

    async def halt_without_link(self) -> None:
        """Stop the arm when the arm link has exited or does not reply."""

    async def read_flange_state(self) -> FlangeState:
        """Return the driver's uncalibrated reading. Raises `PegboardError` if simulated."""

    async def clear_faults(self) -> None: ...


class HandAdapter(Protocol):
    """The operations that differ between a hardware hand and a simulated one."""

    is_loaded_by_reset: bool
    """Whether a scene reset puts a known part in the hand. Otherwise an operator loads it."""

    async def read_is_closed(self) -> bool | None:
        """Return the state that the hand reports, or None if it can only be as last commanded."""

    async def drive_motors(self, is_closed: bool) -> None:
        """Open or close the hardware hand, if there is one."""

    async def clear_faults(self) -> None: ...


class CameraAdapter(Protocol):
    """The properties that differ between a hardware camera and a simulated one."""

    is_remounted_by_reset: bool
    """Whether a scene reset moves the camera, which invalidates its calibration."""
    has_capture_latency: bool
    """Whether the newest frame may have been captured before the newest arm state."""


class TactileAdapter(Protocol):
    """The operations that differ between hardware fingertip sensors and simulated ones."""

    async def get_sensor_names(self) -> list[str]:
        """Return the names in publication order. Raises `PegboardError` if simulated."""

    async def capture_references(self) -> None:
        """Use the current images as the no-contact references."""


@dataclass(frozen=True)
class CellCapabilities:
    """What a cell supports and requires. It is constant while the server runs."""

    hardware_devices: frozenset[DeviceKind] = frozenset()
    requires_motion_enable: bool = False
    """Whether hardware can move, so that the operator must enable motion first."""
    allows_unattended: bool = True
    """Whether it may move while no page is connected."""
    requires_camera_check: bool = False
    """Whether the camera's pose is verified. Otherwise it is that of the standard trial."""
    supports_auto_load: bool = True
    """Whether a scene reset loads the next part without an operator."""
    reset_clears_faults: bool = True
    """False if a fault may concern hardware, which an operator must check and clear."""

    @property
    def is_simulated(self) -> bool:
        """Whether at least one device is simulated."""
        return len(self.hardware_devices) < len(DEVICE_KINDS)


@dataclass(frozen=True)
class CellChannels:
    """The shared memory between the server and the cell's processes."""

    sensors: SensorChannels = field(default_factory=SensorChannels)
    arm_link: ArmLinkChannels = field(default_factory=ArmLinkChannels)
    telemetry: TelemetryChannels = field(default_factory=TelemetryChannels)
    simulated_twist: SharedValue[np.ndarray] = field(default_factory=SharedValue)
    """From the arm link to the simulator."""


@dataclass(frozen=True)
class ControlConfig:
    """The models with which the control process starts."""

    policy_directory: Path
    tracker_kind: TrackerKind
    segmentation_model: str


class Cell(ABC):
    """An arm, a hand, a camera and fingertip sensors, with the processes that operate them."""

    arm: ArmAdapter
    hand: HandAdapter
    camera: CameraAdapter
    tactile: TactileAdapter

    def __init__(self, capabilities: CellCapabilities, control_config: ControlConfig) -> None:
        self.capabilities = capabilities
        self.channels = CellChannels()
        self.fault_latches = {
            kind: DeviceFaultLatch()
            for kind in DEVICE_KINDS
            if kind in capabilities.hardware_devices
        }
        self.processes = ProcessManager()
        self.control = ControlProxy(self.processes, "control")
        self.arm_link = ArmLinkProxy(self.processes, "arm")
        self.simulation = (
            SimulatorProxy(self.processes, "simulator") if capabilities.is_simulated else None
        )
        self._control_config = control_config

    @property
    @abstractmethod
    def driver_names(self) -> dict[DeviceKind, str]:
        """The driver of each hardware device."""

    @property
    @abstractmethod
    def safety_limits(self) -> SafetyLimits: ...

    @property
    @abstractmethod
    def socket_position(self) -> np.ndarray:
        """The nominal centre of the socket's rim: shape (3,), in metres, in the base frame."""

    @property
    @abstractmethod
    def flange_from_ee(self) -> np.ndarray:
        """The hand's mounting on the arm, as a (4, 4) transform."""

    @property
    @abstractmethod
    def calibration(self) -> CalibrationConfig: ...

    @abstractmethod
    def compute_fingerprint(self, *keys: str) -> str | None:
        """Return a hash of these dotted keys of the cell file, or None if there is no file."""

    @abstractmethod
    def compute_arm_fingerprint(self) -> str | None:
        """Return a hash of the arm and the hand's mounting, or None for a simulated arm."""

    @abstractmethod
    async def save_calibration(self, **changes: Any) -> None:
        """Write fields of `CalibrationConfig` to the cell file."""

    @abstractmethod
    async def apply_calibration(self) -> None:
        """Send the saved calibration to the processes of the hardware devices."""

    def build_worker_specs(self) -> dict[WorkerKey, WorkerSpec]:
        """Return the cell's processes in closing order: the arm link is first."""
        channels, config = self.channels, self._control_config
        specs: dict[WorkerKey, WorkerSpec] = {
            "arm": WorkerSpec(
                "arm link",
                "policy_runtime.safety.arm_link:ArmLink",
                (SimulatedArmDriver(channels.sensors, channels.simulated_twist), channels.arm_link),
            ),
            "control": WorkerSpec(
                "control",
                "policy_runtime.control.service:ControlService",
                (
                    channels.sensors,
                    channels.arm_link,
                    channels.telemetry,
                    config.policy_directory,
                    config.tracker_kind,
                    config.segmentation_model,
                    self.safety_limits,
                ),
                is_forked=True,
            ),
            **self._build_hardware_specs(),
        }
        if self.simulation:
            hardware_devices = set(self.capabilities.hardware_devices)
            specs["simulator"] = WorkerSpec(
                "simulated cell",
                "sim_trainer.cell.service:SimulatorService",
                (channels.sensors, channels.simulated_twist, hardware_devices),
                is_forked=True,
            )
        return specs

    def require_simulation(self) -> SimulatorProxy:
        if self.simulation is None:
            raise NotFoundError("This cell has no simulated devices.")
        return self.simulation

    def read_snapshot(self) -> ControlSnapshot | None:
        """Return the control loop's newest snapshot, or None before its first tick."""
        return self.channels.telemetry.snapshot.read()

    def get_ee_pose(self) -> np.ndarray:
        """Return `base_from_ee`, shape (4, 4). Raises before the arm's first reading."""
        if arm_state := self.channels.sensors.arm.read():
            return arm_state.base_from_ee
        raise PegboardError(NO_ARM_STATE_MESSAGE)

    def get_ee_position(self) -> list[float] | None:
        """Return the EE's position in the base frame, or None before the arm's first reading."""
        arm_state = self.channels.sensors.arm.read()
        return arm_state.base_from_ee[:3, 3].tolist() if arm_state else None

    def copy_tactile_references(self) -> np.ndarray | None:
        """Return the fingertips' no-contact images, or None before the first tactile frame."""
        return self.channels.sensors.tactile.read_zero_copy(lambda frame: frame.references.copy())

    @abstractmethod
    def _build_hardware_specs(self) -> dict[WorkerKey, WorkerSpec]:
        """Return a process for each hardware device. That of the arm replaces the default link."""
