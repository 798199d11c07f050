"""Typed asynchronous proxies for the cell's worker processes.

Each method enqueues its call immediately and returns a task, so calls to one process run in the
order in which they were made. The service methods document the arguments.
"""

from asyncio import Task
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic

import numpy as np

from policy_runtime.control.commands import CommissioningStep, MoveCommand, TrialCommand
from policy_runtime.safety.arm_link import FAULT_TIMEOUT_S, ArmLink
from policy_runtime.telemetry.motion_result import MotionResult
from policy_runtime.telemetry.sensor_frame import SensorFrame
from server.cell.process_manager import ProcessManager, WorkerKey, wait_until_ready
from server.worker_proxy import ResultT, ServiceT, call_service
from sim_trainer.assemblies.prism import Part

if TYPE_CHECKING:
    from policy_runtime.control.service import ControlService  # noqa: F401
    from sim_trainer.cell.service import SimulatorService  # noqa: F401

DEFAULT_TIMEOUT_S = 60.0
MOTION_TIMEOUT_S = 5.0
"""For starting or ending a motion, including its recording. A slower process counts as hung."""


class ServiceProxy(Generic[ServiceT]):
    """Calls whichever process currently runs the service, so a proxy survives restarts."""

    def __init__(self, processes: ProcessManager, key: WorkerKey) -> None:
        self._processes = processes
        self._key = key

    def kill_process(self) -> None:
        self._processes.kill_worker(self._key)

    def _call(
        self, invoke: Callable[[ServiceT], ResultT], timeout_s: float | None = DEFAULT_TIMEOUT_S
    ) -> Task[ResultT]:
        return call_service(self._processes.get_worker(self._key), invoke, timeout_s)


class ControlProxy(ServiceProxy["ControlService"]):
    """The control process: perception, the policy and the guard."""

    def start_trial(self, motion_id: int, command: TrialCommand) -> Task[None]:
        return self._call(lambda service: service.start_trial(motion_id, command), MOTION_TIMEOUT_S)

    def start_move(self, motion_id: int, command: MoveCommand, speed: float) -> Task[None]:
        return self._call(
            lambda service: service.start_move(motion_id, command, speed), MOTION_TIMEOUT_S
        )

    def start_commissioning(
        self, motion_id: int, step: CommissioningStep, speed: float
    ) -> Task[None]:
        return self._call(
            lambda service: service.start_commissioning(motion_id, step, speed), MOTION_TIMEOUT_S
        )

    def end_motion(self, result: MotionResult) -> Task[MotionResult]:
        return self._call(lambda service: service.end_motion(result), MOTION_TIMEOUT_S)

    def select_policy(self, directory: Path, is_blinded: bool) -> Task[str]:
        return self._call(lambda service: service.select_policy(directory, is_blinded))

    def evict_policy(self, directory: Path) -> Task[None]:
        return self._call(lambda service: service.evict_policy(directory))

    def capture_frame(self) -> Task[SensorFrame]:
        return self._call(lambda service: service.capture_frame())

    def start_tracking(self, frame: SensorFrame, masks: list[np.ndarray]) -> Task[None]:
        return self._call(
            lambda service: service.start_tracking(frame.camera_frame, frame.base_from_ee, *masks)
        )

    def find_and_track_parts(self, socket_xy: tuple[float, float]) -> Task[None]:
        return self._call(lambda service: service.find_and_track_parts(socket_xy))

    def get_socket_position(self) -> Task[np.ndarray]:
        return self._call(lambda service: service.get_socket_position())

    def get_measured_lag(self) -> Task[float | None]:
        return self._call(lambda service: service.get_measured_lag())

    def record_event(self, kind: str, detail: str) -> Task[None]:
        return self._call(lambda service: service.record_event(kind, detail))

    def clear_fault(self) -> Task[None]:
        return self._call(lambda service: service.clear_fault())

    def reset_grasp(self, is_hand_empty: bool) -> Task[None]:
        return self._call(lambda service: service.reset_grasp(is_hand_empty))

    def reset_scene(self, keep_masks: bool) -> Task[None]:
        return self._call(lambda service: service.reset_scene(keep_masks))


class ArmLinkProxy(ServiceProxy[ArmLink]):
    """The arm link process. No call times out: the caller escalates if a reply is late."""

    def grant_permit(self, motion_id: int) -> Task[None]:
        return self._call(lambda link: link.grant_permit(motion_id), timeout_s=None)

    def renew_permit(self) -> Task[None]:
        return self._call(lambda link: link.renew_permit(), timeout_s=None)

    def stop_arm(self) -> Task[None]:
        """Revoke the permit and stop the arm. The task need not be awaited."""
        return _retrieve_exception(self._call(lambda link: link.stop(), timeout_s=None))

    def send_ping(self) -> Task[None]:
        """Return a task that completes when the link replies. It need not be awaited."""
        return _retrieve_exception(wait_until_ready(self._processes.get_worker(self._key)))


class SimulatorProxy(ServiceProxy["SimulatorService"]):
    """The simulator process, which provides every device that is not hardware."""

    def reset_scene(
        self, part: Part, seed: int | None, keep_socket: bool, spread: float
    ) -> Task[tuple[int, float]]:
        """The task's result is the scene's seed and its socket depth in metres."""
        return self._call(lambda service: service.reset(part, seed, keep_socket, spread))

    def halt_arm(self) -> Task[None]:
        return self._call(lambda service: service.halt(), FAULT_TIMEOUT_S)

    def set_grip(self, is_closed: bool) -> Task[None]:
        return self._call(lambda service: service.grip(is_closed))

    def show_board(self, is_shown: bool) -> Task[None]:
        return self._call(lambda service: service.show_board(is_shown))

    def calibrate_camera(self, base_from_camera: np.ndarray) -> Task[None]:
        return self._call(lambda service: service.calibrate(base_from_camera))

    def apply_disturbance(self, kind: str) -> Task[str]:
        """The task's result is a sentence that describes the disturbance."""
        return self._call(lambda service: service.disturb(kind))

    def record_true_outcome(self) -> Task[None]:
        return self._call(lambda service: service.record_true_outcome(), MOTION_TIMEOUT_S)

    def get_ground_truth(self) -> Task[dict[str, Any]]:
        return self._call(lambda service: service.get_ground_truth())


def _retrieve_exception(task: Task[None]) -> Task[None]:
    """Keep asyncio from logging the task's failure: the health monitor reports an exited link."""
    task.add_done_callback(lambda done: done.cancelled() or done.exception())
    return task
