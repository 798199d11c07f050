"""The arm link for a hardware arm, with the hand mounted on its flange."""

import numpy as np

from policy_runtime.cell.config import CalibrationConfig, CellConfig
from policy_runtime.devices import ArmState
from policy_runtime.drivers.interface import ArmDriver, FlangeState
from policy_runtime.geometry.poses import shift_twist
from policy_runtime.ipc.channels import ArmLinkChannels, SensorChannels
from policy_runtime.ipc.fault_latch import DeviceFaultLatch
from policy_runtime.safety.arm_link import ArmLink
from policy_runtime.telemetry.reason_codes import ReasonCode

_POLL_PERIOD_S = 0.01


def transform_force_to_base(state: FlangeState, calibration: CalibrationConfig) -> np.ndarray:
    """Convert the driver's force reading to the external force (3,) on the hand, in base axes."""
    force = state.force * (calibration.force_sign or 1)
    return state.base_from_flange[:3, :3] @ force if calibration.force_axes == "flange" else force


class HardwareArm:
    """Adapts an `ArmDriver`, which is addressed at the flange, to `ArmInterface`.

    A driver error is latched as a fault, and no twist is sent until it is cleared.
    """

    def __init__(self, cell: CellConfig, fault_latch: DeviceFaultLatch) -> None:
        self.driver: ArmDriver = cell.hardware_devices["arm"].open()
        self.flange_state: FlangeState | None = None
        self.cell, self._fault_latch = cell, fault_latch

    def get_arm_state(self) -> ArmState | None:
        with self._fault_latch.latch_errors():
            self.flange_state = self.driver.read()
        if not (state := self.flange_state):
            return None
        base_from_ee = state.base_from_flange @ self.cell.flange_from_ee
        force = transform_force_to_base(state, self.cell.calibration)
        return ArmState(state.time, base_from_ee, force)

    def send_twist(self, twist: np.ndarray) -> None:
        if self.flange_state and not self._fault_latch.fault_message:
            flange_rotation = self.flange_state.base_from_flange[:3, :3]
            ee_to_flange = -flange_rotation @ self.cell.flange_from_ee[:3, 3]
            with self._fault_latch.latch_errors():
                self.driver.send_twist(shift_twist(twist, ee_to_flange))


class HardwareArmLink(ArmLink):
    """An arm link that also publishes the arm's state, and revokes the permit on a driver fault."""

    def __init__(
        self,
        sensor_channels: SensorChannels,
        link_channels: ArmLinkChannels,
        cell: CellConfig,
        fault_latch: DeviceFaultLatch,
    ) -> None:
        fault_latch.clear_fault()
        self._hardware_arm = HardwareArm(cell, fault_latch)
        self._sensor_channels, self._fault_latch = sensor_channels, fault_latch
        self._published_time = 0.0
        super().__init__(self._hardware_arm, link_channels)
        self.tick()

    def apply_calibration(self, cell: CellConfig) -> None:
        """Use the calibration of `cell`, and publish the present state again with it."""
        self._hardware_arm.cell, self._published_time = cell, 0.0
        self.tick()

    def get_flange_state(self) -> FlangeState | None:
        """Return the driver's newest reading, without calibration."""
        return self._hardware_arm.flange_state

    def clear_faults(self) -> None:
        self._hardware_arm.driver.clear_faults()
        self._fault_latch.clear_fault()
        self.tick()

    def stop(self) -> None:
        """Cancel the permit and send the driver's stop, even while a fault is latched."""
        self._permitted_motion_id, self._is_held = None, True
        with self._fault_latch.latch_errors():
            self._hardware_arm.driver.stop()

    def close(self) -> None:
        self.stop()
        self._hardware_arm.driver.close()

    def tick(self) -> float:
        self._publish_arm_state()
        motion_id = self._permitted_motion_id
        if motion_id is not None and (fault_message := self._fault_latch.fault_message):
            self._revoke_permit(motion_id, ReasonCode.DEVICE_FAULT, fault_message)
        timeout_s = super().tick()
        return _POLL_PERIOD_S if timeout_s is None else min(timeout_s, _POLL_PERIOD_S)

    def _publish_arm_state(self) -> None:
        state = self._hardware_arm.get_arm_state()
        if state and state.time > self._published_time:
            self._published_time = state.time
            simulated_force = self._sensor_channels.simulated_force.read()
            force = state.force if simulated_force is None else state.force + simulated_force
            self._sensor_channels.arm.write(ArmState(state.time, state.base_from_ee, force))
