"""The cell's state, its faults and the motion enable. This module performs no I/O."""

import asyncio
import logging
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from typing import Literal

from server.cell.process_manager import WorkerKey

logger = logging.getLogger(__name__)

CellState = Literal["starting", "idle", "moving", "running", "fault"]
"""`running` is a trial, and `moving` is any other motion."""


class CellEvent(Enum):
    """A change of activity. Faults are reported separately, and can occur in any state."""

    RESTART_BEGAN = auto()
    RESTART_ENDED = auto()
    MOVE_BEGAN = auto()
    TRIAL_BEGAN = auto()
    MOTION_ENDED = auto()


_TRANSITIONS: dict[tuple[CellState, CellEvent], CellState] = {
    ("idle", CellEvent.RESTART_BEGAN): "starting",
    ("starting", CellEvent.RESTART_ENDED): "idle",
    ("idle", CellEvent.MOVE_BEGAN): "moving",
    ("idle", CellEvent.TRIAL_BEGAN): "running",
    ("moving", CellEvent.MOTION_ENDED): "idle",
    ("running", CellEvent.MOTION_ENDED): "idle",
}
"""`fault` is `idle` with a fault present, so it has the transitions of `idle`."""


class FaultCode(IntEnum):
    """The kinds of fault. Of several that are present, the lowest value is shown."""

    STORAGE = auto()
    """A trial's result could not be written to the database."""
    PROCESS_EXITED = auto()
    DEVICE = auto()
    """A hardware device's driver raised an error."""
    UNRESPONSIVE = auto()
    """A device sent no readings, or the arm link did not reply."""
    CONTROL_LOOP = auto()
    """A motion ended in a fault, such as an exceeded force limit."""


_PROCESS_FAULT_CODES = (FaultCode.PROCESS_EXITED, FaultCode.DEVICE, FaultCode.UNRESPONSIVE)


@dataclass(frozen=True)
class Fault:
    """A condition that blocks arm motion until it is cleared."""

    code: FaultCode
    source: WorkerKey | Literal["server"]
    message: str
    """A sentence for the operator."""


class CellStateMachine:
    """Owns the cell's state, the faults, the motion enable and the operation lock.

    Faults have two origins. The real-time processes latch their own, which the health monitor
    mirrors here with `report_faults`. Those that the server detects are held by `latch_fault`.
    """

    def __init__(self, requires_motion_enable: bool) -> None:
        self.operation_lock = asyncio.Lock()
        """Serializes operations that change the cell. Stop never takes it."""
        self._requires_motion_enable = requires_motion_enable
        self._is_enabled_by_operator = False
        self._activity: CellState = "idle"
        self._trial_id: int | None = None
        self._reported_faults: list[Fault] = []
        self._latched_faults: list[Fault] = []
        self._faults: list[Fault] = []

    @property
    def state(self) -> CellState:
        """The current state. A trial counts as `running` until its result is stored."""
        return "fault" if self._activity == "idle" and self._faults else self._activity

    @property
    def is_arm_active(self) -> bool:
        return self._activity in ("moving", "running")

    @property
    def trial_id(self) -> int | None:
        """The id of the running trial."""
        return self._trial_id

    @property
    def faults(self) -> tuple[Fault, ...]:
        """All present faults, in the order of `FaultCode`."""
        return tuple(self._faults)

    @property
    def fault(self) -> Fault | None:
        """The fault that is shown to the operator."""
        return next(iter(self._faults), None)

    @property
    def process_fault(self) -> Fault | None:
        """The first fault that only restarting a process can clear."""
        return next((fault for fault in self._faults if fault.code in _PROCESS_FAULT_CODES), None)

    @property
    def is_motion_enabled(self) -> bool:
        return self._is_enabled_by_operator or not self._requires_motion_enable

    def handle_event(self, event: CellEvent, trial_id: int | None = None) -> None:
        """Make the transition for `event`. `trial_id` accompanies `TRIAL_BEGAN`."""
        if (self._activity, event) not in _TRANSITIONS:
            raise RuntimeError(f"Event {event.name} is invalid in the state {self.state!r}.")
        previous_state = self.state
        self._activity = _TRANSITIONS[self._activity, event]
        self._trial_id = trial_id
        logger.info("Cell state: %s -> %s", previous_state, self.state)

    def set_motion_enabled(self, is_enabled: bool) -> None:
        """Set the enable. It may be set during a fault, so that the operator can open the hand."""
        if is_enabled != self._is_enabled_by_operator:
            logger.info("Motion %s", "enabled" if is_enabled else "disabled")
        self._is_enabled_by_operator = is_enabled

    def report_faults(self, faults: Iterable[Fault]) -> None:
        """Replace the faults that the processes themselves hold."""
        self._reported_faults = list(faults)
        self._update_faults()

    def latch_fault(self, fault: Fault) -> None:
        """Hold `fault` until `release_faults`. The first of each code and source is retained."""
        if all((f.code, f.source) != (fault.code, fault.source) for f in self._latched_faults):
            self._latched_faults.append(fault)
            self._update_faults()

    def release_faults(self, code: FaultCode) -> None:
        self._latched_faults = [fault for fault in self._latched_faults if fault.code != code]
        self._update_faults()

    def _update_faults(self) -> None:
        """Merge both origins. Any change of the shown fault disables motion."""
        previous_fault = self.fault
        self._faults = sorted(self._reported_faults + self._latched_faults, key=lambda f: f.code)
        if (fault := self.fault) == previous_fault:
            return
        self.set_motion_enabled(False)
        if fault:
            logger.warning("Fault %s in %s: %s", fault.code.name, fault.source, fault.message)
        else:
            logger.info("No fault remains")
