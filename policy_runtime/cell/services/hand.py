"""The worker service of a hardware hand."""

from policy_runtime.cell.config import CellConfig
from policy_runtime.drivers.interface import HandDriver
from policy_runtime.ipc.fault_latch import DeviceFaultLatch
from policy_runtime.ipc.worker import WorkerService

_CHECK_PERIOD_S = 0.1


class HandService(WorkerService):
    """Commands the hand and polls it for faults. Neither Stop nor an exit releases the grasp."""

    def __init__(self, cell: CellConfig, fault_latch: DeviceFaultLatch) -> None:
        fault_latch.clear_fault()
        self._driver: HandDriver = cell.hardware_devices["hand"].open()
        self._fault_latch = fault_latch

    def is_closed(self) -> bool:
        return self._driver.closed

    def set_grip(self, closed: bool) -> None:
        self._driver.grip(closed)

    def clear_faults(self) -> None:
        self._driver.clear_faults()
        self._fault_latch.clear_fault()

    def close(self) -> None:
        """Disconnect from the hand, without moving its fingers."""
        self._driver.close()

    def tick(self) -> float | None:
        if self._fault_latch.fault_message:
            return None
        with self._fault_latch.latch_errors():
            self._driver.check()
        return _CHECK_PERIOD_S
