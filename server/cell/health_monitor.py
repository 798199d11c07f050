"""Observes the cell's processes and the disk, and reports faults to the state machine."""

import asyncio
import time
from collections.abc import Callable, Iterator

from policy_runtime.drivers.registry import DEVICE_KINDS
from policy_runtime.safety.arm_link import FAULT_TIMEOUT_S
from server.cell.interface import Cell
from server.cell.state_machine import CellStateMachine, Fault, FaultCode

POLL_PERIOD_S = 0.1
DISK_POLL_PERIOD_S = 0.5
SILENCE_TIMEOUT_S = 2.0
"""Silence for this long latches a fault. Clearing it restarts the silent process."""
_LINK_UNRESPONSIVE_MESSAGE = "The arm link process does not answer."


class HealthMonitor:
    """Polls periodically, so that faults latch and disable motion whether or not a client polls."""

    def __init__(
        self,
        cell: Cell,
        state_machine: CellStateMachine,
        get_disk_space_blocker: Callable[[], str | None],
    ) -> None:
        self._cell = cell
        self._state_machine = state_machine
        self._get_disk_space_blocker = get_disk_space_blocker
        self._disk_blocker = get_disk_space_blocker()
        self._monitoring_start_time = time.monotonic()
        self._ping: asyncio.Task[None] | None = None
        self._link_silence_s = 0.0
        self._tasks: list[asyncio.Task[None]] = []

    @property
    def disk_blocker(self) -> str | None:
        return self._disk_blocker

    @property
    def link_blocker(self) -> str | None:
        """A message while the arm link's reply is late, but not yet late enough for a fault."""
        is_late = self._link_silence_s >= FAULT_TIMEOUT_S
        return f"{_LINK_UNRESPONSIVE_MESSAGE} Wait a moment." if is_late else None

    def start(self) -> None:
        """Start polling. Call this once the cell's processes are running."""
        self._tasks = [
            asyncio.create_task(self._monitor_processes()),
            asyncio.create_task(self._monitor_disk()),
        ]

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()

    def poll_faults(self) -> None:
        """Update the state machine from the processes' own latches. This does not block.

        Call it before any decision that depends on faults, which must not be a poll period old.
        """
        self._state_machine.report_faults(self._read_faults())

    async def poll_disk(self) -> None:
        """Update `disk_blocker` in a thread: a stalled disk must not delay the arm's permit."""
        self._disk_blocker = await asyncio.to_thread(self._get_disk_space_blocker)

    def kill_faulted_workers(self) -> None:
        """Kill the process of each faulty or silent device, so that it can be restarted.

        A new process is the only reliable way to reconnect, whatever state a vendor library is in.
        """
        self.poll_faults()
        device_fault_codes = (FaultCode.DEVICE, FaultCode.UNRESPONSIVE)
        sources = {f.source for f in self._state_machine.faults if f.code in device_fault_codes}
        for kind in DEVICE_KINDS:
            if kind in sources:
                self._cell.processes.kill_worker(kind)
        self._state_machine.release_faults(FaultCode.UNRESPONSIVE)

    def reset_timeouts(self) -> None:
        """Give restarted processes the full timeout for their first reply and reading."""
        self._monitoring_start_time = time.monotonic()
        self._link_silence_s = 0.0

    def _read_faults(self) -> Iterator[Fault]:
        for key, name in self._cell.processes.find_exited_workers().items():
            yield Fault(FaultCode.PROCESS_EXITED, key, f"The {name} process has ended.")
        for kind, latch in self._cell.fault_latches.items():
            if message := latch.fault_message:
                yield Fault(FaultCode.DEVICE, kind, message)
        if (snapshot := self._cell.read_snapshot()) and snapshot.fault:
            yield Fault(FaultCode.CONTROL_LOOP, "control", snapshot.fault)

    async def _monitor_processes(self) -> None:
        while True:
            await asyncio.sleep(POLL_PERIOD_S)
            if self._state_machine.state == "starting":
                self.reset_timeouts()
            else:
                self.poll_faults()
                self._check_link()
                self._check_readings()

    async def _monitor_disk(self) -> None:
        while True:
            await self.poll_disk()
            await asyncio.sleep(DISK_POLL_PERIOD_S)

    def _check_link(self) -> None:
        if self._ping and not self._ping.done():
            # Counted in polls, so that a stall of the server itself is not attributed to the link.
            self._link_silence_s += POLL_PERIOD_S
            if self._link_silence_s >= SILENCE_TIMEOUT_S:
                fault = Fault(FaultCode.UNRESPONSIVE, "arm", _LINK_UNRESPONSIVE_MESSAGE)
                self._state_machine.latch_fault(fault)
        else:
            self._ping = self._cell.arm_link.send_ping()
            self._link_silence_s = 0.0

    def _check_readings(self) -> None:
        if not (snapshot := self._cell.read_snapshot()):
            return
        for kind in self._cell.fault_latches:
            if (reading_time := snapshot.reading_times.get(kind)) is None:
                continue
            if snapshot.time - max(reading_time, self._monitoring_start_time) > SILENCE_TIMEOUT_S:
                message = f"No {kind} readings arrived for {SILENCE_TIMEOUT_S:g} s."
                self._state_machine.latch_fault(Fault(FaultCode.UNRESPONSIVE, kind, message))
