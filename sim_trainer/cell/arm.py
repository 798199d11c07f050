"""The simulated arm's driver. It is a separate module so that the arm link imports no physics."""

from dataclasses import dataclass

import numpy as np

from policy_runtime.devices import ArmState
from policy_runtime.ipc.channels import SensorChannels
from policy_runtime.ipc.shared_value import SharedValue


@dataclass(frozen=True)
class SimulatedArmDriver:
    """Exchanges arm states and twists with `SimulatorService` through shared memory."""

    channels: SensorChannels
    twists: SharedValue[np.ndarray]

    def get_arm_state(self) -> ArmState | None:
        return self.channels.arm.read()

    def send_twist(self, twist: np.ndarray) -> None:
        self.twists.write(twist)
