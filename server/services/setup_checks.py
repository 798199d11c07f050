"""The set-up steps that measure the force reading, the fingertips and the hand's mounting."""

import asyncio
import math
import time
from collections.abc import AsyncIterator
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from policy_runtime.calibration.tactile_contact import (
    compute_contact_bearings,
    detect_pressed_sensors,
)
from policy_runtime.cell.force_convention import (
    MIN_PUSH_FORCE_N,
    PUSH_DIRECTIONS,
    identify_force_convention,
)
from policy_runtime.devices import FINGER_NAMES, FingerName, TactileFrame
from policy_runtime.drivers.interface import FlangeState
from policy_runtime.errors import PegboardError
from policy_runtime.safety.force_tare import TRAINED_DRIFT_N
from server.cell.health_monitor import HealthMonitor
from server.cell.interface import Cell
from server.cell.state_machine import CellStateMachine
from server.messages.setup import Push
from server.services.operation_gate import OperationGate
from server.services.scene_state import SceneState
from server.services.tracking import TrackingService
from server.setup.camera_monitor import CameraPoseMonitor
from server.setup.progress import SetupProgress

_OPERATOR_TIMEOUT_S = 10.0
"""For the operator to push the hand, or to press a fingertip."""
_DRIFT_DURATION_S = 5.0
_FORCE_SAMPLE_COUNT = 10
_FORCE_SAMPLE_PERIOD_S = 0.02
_PRESS_POLL_PERIOD_S = 0.05


class SetupCheckService:
    """Runs the set-up steps in which the arm does not move."""

    def __init__(
        self,
        cell: Cell,
        state_machine: CellStateMachine,
        health_monitor: HealthMonitor,
        gate: OperationGate,
        setup_progress: SetupProgress,
        camera_monitor: CameraPoseMonitor,
        scene_state: SceneState,
        tracking: TrackingService,
    ) -> None:
        self._cell = cell
        self._state_machine = state_machine
        self._health_monitor = health_monitor
        self._gate = gate
        self._progress = setup_progress
        self._camera_monitor = camera_monitor
        self._scene_state = scene_state
        self._tracking = tracking
        self._pushes: dict[str, FlangeState] = {}
        self._sensors_by_finger: dict[FingerName, str] = {}

    async def measure_push(self, direction: Push) -> None:
        """Record the operator's push. After all three, save the force reading's convention."""
        peak = await self._wait_for_push()
        self._pushes[direction] = peak
        self._progress.set_note("force", f"Felt so far: {', '.join(self._pushes)}.")
        if len(self._pushes) < len(PUSH_DIRECTIONS):
            return
        pushes, self._pushes = self._pushes, {}
        self._progress.set_note("force", "")
        convention = identify_force_convention(pushes)
        async with self._tracking.change_calibration():
            await self._progress.save_calibration(
                force_axes=convention.force_axes, force_sign=convention.force_sign
            )
        sense = "on the hand" if convention.force_sign == 1 else "that the hand exerts"
        note = f"It reads the force {sense}, in the {convention.force_axes}'s axes."
        await self._progress.record_result("force", True, note)

    async def measure_drift(self) -> None:
        """Measure how far the force reading drifts while the arm is at rest."""
        self._progress.require_steps("force")
        changes = self._sample_force_changes(_DRIFT_DURATION_S)
        drift_n = max([np.linalg.norm(change.force) async for change in changes])
        note = f"It drifted by {drift_n:.1f} N in {_DRIFT_DURATION_S:g} s."
        # The `axes` step, which moves the arm, applies the full limit.
        if not (has_passed := bool(drift_n < TRAINED_DRIFT_N / 2)):
            note += " That is too much. Keep clear of the arm, and zero its joint torques."
        await self._progress.record_result("drift", has_passed, note)

    async def identify_finger_sensor(self, finger: FingerName) -> None:
        """Assign the sensor that the operator presses to `finger`. After all three, save them."""
        sensor_names = await self._cell.tactile.get_sensor_names()
        if self._scene_state.grasp.is_closed:
            raise PegboardError("Open the hand first.")
        sensor_name = sensor_names[await self._wait_for_single_press()]
        self._sensors_by_finger = {
            other: name for other, name in self._sensors_by_finger.items() if name != sensor_name
        } | {finger: sensor_name}
        self._progress.set_note("fingers", f"Known so far: {', '.join(self._sensors_by_finger)}.")
        if len(self._sensors_by_finger) < len(FINGER_NAMES):
            return
        finger_sensors = [self._sensors_by_finger[name] for name in FINGER_NAMES]
        self._sensors_by_finger = {}
        async with self._tracking.change_calibration():
            await self._progress.save_calibration(
                finger_sensors=finger_sensors, finger_roll_degrees=None
            )
        await self._progress.record_result("fingers", True, "Each finger has its sensor.")

    async def measure_sensor_rolls(self) -> None:
        """Measure each sensor's rotation about its finger, from its contact with a round part."""
        self._progress.require_steps("fingers")
        async with self._tracking.change_calibration():
            frame = self._get_tactile_frame()
            if not (self._scene_state.grasp.is_closed and detect_pressed_sensors(frame).all()):
                raise PegboardError("Close the hand on a round part, so that all three touch it.")
            rolls = compute_contact_bearings(frame)
            if self._progress.is_needed("roll"):
                # The frame is already rotated by the saved rolls.
                rolls = _wrap_degrees(rolls + (self._cell.calibration.finger_roll_degrees or 0))
                await self._progress.save_calibration(finger_roll_degrees=rolls.round(1).tolist())
        summary = ", ".join(
            f"{name} {roll:.0f}°" for name, roll in zip(FINGER_NAMES, rolls, strict=True)
        )
        await self._progress.record_result("roll", True, f"The rolls are: {summary}.")

    async def measure_hand_mounting(self) -> None:
        """Measure the hand's yaw on the flange, and store the open fingers as a reference."""
        self._progress.require_steps("camera")
        monitor = self._camera_monitor
        async with self._tracking.change_calibration():
            if monitor.bump_message or self._scene_state.grasp.is_closed:
                raise PegboardError(monitor.bump_message or "Open the hand first.")
            cloud = await monitor.capture_hand_cloud()
            yaw_error = await asyncio.to_thread(cloud.estimate_yaw)
            if (finger_points := cloud.sample_finger_points()) is None:
                raise PegboardError("Too little of the hand shows. Jog it nearer to the camera.")
            yaw_degrees = math.degrees(yaw_error)
            if self._progress.is_needed("hand"):
                saved_yaw_degrees = self._cell.calibration.hand_yaw_degrees or 0
                yaw_degrees = float(_wrap_degrees(yaw_degrees + saved_yaw_degrees))
                await self._progress.save_calibration(hand_yaw_degrees=round(yaw_degrees, 1))
                finger_points = Rotation.from_euler("z", -yaw_error).apply(finger_points)
            monitor.set_open_hand_reference(finger_points)
        note = f"The hand is mounted at a yaw of {yaw_degrees:.1f}°."
        await self._progress.record_result(
            "hand", True, note, finger_positions=finger_points.round(4).tolist()
        )

    async def check_camera_pose(self) -> None:
        """Raise unless the camera sees the hand where the arm reports it."""
        monitor = self._camera_monitor
        async with self._gate.require_idle("check the camera"):
            displacement = await monitor.check_camera_pose(self._scene_state.grasp.is_closed)
        if displacement is None or monitor.bump_message:
            raise PegboardError(
                monitor.bump_message
                or "Measure the open hand first. To check, jog it into the picture."
            )
        note = f"The camera and the arm agree to {displacement * 1e3:.1f} mm."
        self._progress.set_note("hand", note)

    async def _wait_for_push(self) -> FlangeState:
        """Return the largest force change of a push, once the operator has let go."""
        peak: FlangeState | None = None
        async for change in self._sample_force_changes(_OPERATOR_TIMEOUT_S):
            magnitude_n = np.linalg.norm(change.force)
            if magnitude_n > (np.linalg.norm(peak.force) if peak else MIN_PUSH_FORCE_N):
                peak = change
            elif peak and magnitude_n < MIN_PUSH_FORCE_N / 2:
                return peak
        raise PegboardError(
            f"No push came and went within {_OPERATOR_TIMEOUT_S:g} s. Press the button with your "
            "hands off, push with about 10 N for a second, and let go."
        )

    async def _wait_for_single_press(self) -> int:
        """Return the index of the sensor that the operator presses next."""
        deadline = time.monotonic() + _OPERATOR_TIMEOUT_S
        # The previous fingertip may still be pressed, so first wait until none is.
        for expected_count in (0, 1):
            while True:
                frame = self._get_tactile_frame()
                is_pressed = await asyncio.to_thread(detect_pressed_sensors, frame)
                if is_pressed.sum() == expected_count:
                    break
                if time.monotonic() > deadline:
                    raise PegboardError(
                        f"No single press came within {_OPERATOR_TIMEOUT_S:g} s. Let go of all "
                        "three fingertips, press the button, then press that one's gel."
                    )
                await asyncio.sleep(_PRESS_POLL_PERIOD_S)
        return int(is_pressed.argmax())

    async def _sample_force_changes(self, duration_s: float) -> AsyncIterator[FlangeState]:
        """Yield states whose force is a 0.2 s mean minus the first such mean, in driver axes."""
        deadline, baseline = time.monotonic() + duration_s, None
        while time.monotonic() < deadline:
            self._health_monitor.poll_faults()
            if fault := self._state_machine.fault:
                raise PegboardError(fault.message)
            states = []
            for _ in range(_FORCE_SAMPLE_COUNT):
                states.append(await self._cell.arm.read_flange_state())
                await asyncio.sleep(_FORCE_SAMPLE_PERIOD_S)
            mean_force = np.mean([state.force for state in states], axis=0)
            baseline = mean_force if baseline is None else baseline
            yield replace(states[-1], force=mean_force - baseline)

    def _get_tactile_frame(self) -> TactileFrame:
        if frame := self._cell.channels.sensors.get_tactile_frame():
            return frame
        raise PegboardError("The fingertips have not reported yet. Wait a moment.")


def _wrap_degrees(degrees: np.ndarray | float) -> np.ndarray:
    """Wrap angles to [-180, 180)."""
    return (np.asarray(degrees) + 180) % 360 - 180
