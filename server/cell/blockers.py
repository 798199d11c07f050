"""Which conditions block which operation, and in what order they are reported."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import get_args

from policy_runtime.safety.arm_link import FAULT_TIMEOUT_S
from policy_runtime.telemetry.blockers import (
    ALREADY_MOVING_MESSAGE,
    ALREADY_RUNNING_MESSAGE,
    BlockerCode,
    format_fault_blocker,
)
from server.cell.state_machine import CellState, Fault, FaultCode

_STARTING_MESSAGE = "The cell is getting ready. Wait a moment."
_DISABLED_MESSAGE = (
    "Motion is not enabled. Clear the cell, keep the emergency stop at hand, and enable it."
)
_STALE_SNAPSHOT_MESSAGE = "The control loop is not reporting. Wait, or restart the server."
BUSY_MESSAGES: dict[CellState, str] = {
    "moving": ALREADY_MOVING_MESSAGE,
    "running": ALREADY_RUNNING_MESSAGE,
}


class Operation(Enum):
    """An operation that blockers can refuse."""

    START_TRIAL = auto()
    RESUME_CAMPAIGN = auto()
    MOVE_ARM = auto()
    MOVE_HAND = auto()
    CALIBRATE = auto()
    RESET_HARDWARE_SCENE = auto()


BLOCKING_CODES: dict[Operation, tuple[BlockerCode, ...]] = {
    Operation.START_TRIAL: get_args(BlockerCode),
    # A campaign loads parts and retracts by itself, which resolves the other blockers.
    Operation.RESUME_CAMPAIGN: ("starting", "fault", "running", "setup", "disabled", "disk"),
    Operation.MOVE_ARM: ("fault", "disabled"),
    # A fault holds the arm, but recovering from it may require opening the hand.
    Operation.MOVE_HAND: ("disabled",),
    Operation.CALIBRATE: ("fault",),
    Operation.RESET_HARDWARE_SCENE: ("fault",),
}
"""The codes that refuse each operation, in priority order."""


@dataclass(frozen=True)
class BlockerInputs:
    """The conditions from which blockers are computed."""

    state: CellState = "idle"
    fault: Fault | None = None
    is_motion_enabled: bool = True
    snapshot_age_s: float = 0.0
    control_blockers: Mapping[BlockerCode, str] = field(default_factory=dict)
    """From the control loop's snapshot."""
    server_blockers: Mapping[BlockerCode, str | None] = field(default_factory=dict)
    """From the server's own checks; None means that a check passed. They take precedence."""


def compute_blockers(
    inputs: BlockerInputs, operation: Operation = Operation.START_TRIAL
) -> dict[BlockerCode, str]:
    """Return the operator's message for each blocker of `operation`, in priority order.

    While the cell starts or moves, and after a fault outside the control loop, the other inputs
    are outdated or irrelevant, so only that one blocker is returned.
    """
    codes, fault = BLOCKING_CODES[operation], inputs.fault
    if "starting" in codes and inputs.state == "starting":
        return {"starting": _STARTING_MESSAGE}
    if "running" in codes and inputs.state in BUSY_MESSAGES:
        return {"running": BUSY_MESSAGES[inputs.state]}
    if "fault" in codes and fault and fault.code != FaultCode.CONTROL_LOOP:
        return {"fault": format_fault_blocker(fault.message)}

    messages = dict(inputs.control_blockers)
    messages |= {code: message for code, message in inputs.server_blockers.items() if message}
    if fault:
        messages["fault"] = format_fault_blocker(fault.message)
    if not inputs.is_motion_enabled:
        messages["disabled"] = _DISABLED_MESSAGE
    if inputs.snapshot_age_s > FAULT_TIMEOUT_S:
        messages["stale"] = _STALE_SNAPSHOT_MESSAGE
    return {code: messages[code] for code in codes if code in messages}
