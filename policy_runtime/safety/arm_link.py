"""The arm link: the only process that commands the arm, and the deadman that stops it.

The arm keeps its last velocity, so the link stops it when the control process's commands or the
server's permit renewals cease.
"""

import logging
import time
from collections.abc import Callable

import numpy as np

from policy_runtime.devices import ArmInterface, ArmState
from policy_runtime.ipc.channels import (
    EMPTY_RECEIPT,
    ArmLinkChannels,
    CommandReceipt,
    PermitRevocation,
    SensorChannels,
    TwistCommand,
)
from policy_runtime.ipc.worker import WorkerService
from policy_runtime.telemetry.reason_codes import ReasonCode

DEADMAN_TIMEOUT_S = 0.15
"""Without both a command and a renewal within this time, the arm is held until they resume."""
FAULT_TIMEOUT_S = 0.75
"""An interruption of this length is a fault. A shorter one is attributed to CPU load."""
_MAX_CLOCK_JUMP_S = 0.5
_CLOCK_JUMP_REASON = "The computer's clock jumped, as it does after sleep, so the arm was stopped."
logger = logging.getLogger(__name__)


class ArmLinkClient:
    """The control process's `ArmInterface`, which sends its twists to the arm link."""

    def __init__(self, sensor_channels: SensorChannels, link_channels: ArmLinkChannels) -> None:
        self.motion_id = 0
        """The motion with which commands are tagged."""
        self._sensor_channels, self._link_channels = sensor_channels, link_channels

    def get_arm_state(self) -> ArmState | None:
        return self._sensor_channels.arm.read()

    def send_twist(self, twist: np.ndarray) -> None:
        self._link_channels.command.write(TwistCommand(self.motion_id, time.monotonic(), twist))


class ArmLink(WorkerService):
    """Forwards the commands of the one motion whose permit the server grants and keeps renewing.

    Each command carries its motion ID, so one that is in transit during a stop has no effect.
    """

    def __init__(
        self,
        arm: ArmInterface,
        channels: ArmLinkChannels,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.wakeup_signals = [channels.command.wakeup_signal]
        self._arm, self._channels, self._clock = arm, channels, clock
        self._command_time = self._renewal_time = self._wall_clock_offset = 0.0
        self._permitted_motion_id: int | None = None
        self._receipt = channels.receipt.read() or EMPTY_RECEIPT
        self.stop()

    def grant_permit(self, motion_id: int) -> None:
        """Forward the commands that `motion_id` issues from now on, and start the deadman."""
        self._permitted_motion_id = motion_id
        self._command_time = self._renewal_time = self._clock()
        self._wall_clock_offset = _get_wall_clock_offset()

    def renew_permit(self) -> None:
        """Extend the permit. It is checked first, so that a late renewal cannot revive it."""
        self.tick()
        self._renewal_time = self._clock()

    def stop(self) -> None:
        """Stop the arm and cancel the permit."""
        self._permitted_motion_id = None
        self._hold_arm()

    def close(self) -> None:
        self.stop()

    def tick(self) -> float | None:
        """Forward a new command and enforce the timeouts. Return the time to the next deadline."""
        motion_id = self._permitted_motion_id
        if motion_id is None:
            return None
        command, now = self._channels.command.read(), self._clock()
        # The timeouts run from the older of the last command and the last renewal.
        heartbeat_time, source = min(
            (self._command_time, "control process"), (self._renewal_time, "server")
        )
        if now - heartbeat_time >= FAULT_TIMEOUT_S:
            reason = (
                f"The {source} fell silent for {FAULT_TIMEOUT_S} s, so the deadman stopped the arm."
            )
            self._revoke_permit(motion_id, ReasonCode.DEADMAN_TIMEOUT, reason)
            return None
        # The monotonic clock halts during system sleep, so only the wall clock shows the gap.
        if abs(_get_wall_clock_offset() - self._wall_clock_offset) > _MAX_CLOCK_JUMP_S:
            self._revoke_permit(motion_id, ReasonCode.CLOCK_JUMP, _CLOCK_JUMP_REASON)
            return None
        if command and command.motion_id == motion_id and command.issue_time > self._command_time:
            self._command_time = command.issue_time
            heartbeat_time = min(self._command_time, self._renewal_time)
            if now - heartbeat_time < DEADMAN_TIMEOUT_S:
                self._arm.send_twist(command.twist)
                self._is_held = False
                self._publish_receipt(command, expiry_time=heartbeat_time + DEADMAN_TIMEOUT_S)
        if now - heartbeat_time < DEADMAN_TIMEOUT_S:
            return heartbeat_time + DEADMAN_TIMEOUT_S - now
        if not self._is_held:
            self._hold_arm()
        return heartbeat_time + FAULT_TIMEOUT_S - now

    def _publish_receipt(self, command: TwistCommand, expiry_time: float) -> None:
        now = self._clock()
        total_hold_s = self._receipt.get_total_hold_s(now)
        self._receipt = CommandReceipt(command.issue_time, now, expiry_time, total_hold_s)
        self._channels.receipt.write(self._receipt)

    def _revoke_permit(self, motion_id: int, reason_code: ReasonCode, reason: str) -> None:
        self._channels.revocation.write(PermitRevocation(motion_id, reason_code, reason))
        self.stop()
        logger.info("Revoked the permit of motion %d (%s).", motion_id, reason_code)

    def _hold_arm(self) -> None:
        """Command zero velocity, without cancelling the permit."""
        self._arm.send_twist(np.zeros(6))
        self._is_held = True


def _get_wall_clock_offset() -> float:
    return time.time() - time.monotonic()
