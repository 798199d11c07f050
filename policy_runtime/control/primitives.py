"""Motion primitives: the twist generators that execute each `MoveCommand`.

Their twists pass the guard, as a policy's do. *Clearance* is the height of the part's lowest
visible point above the socket's rim.
"""

import math
from collections.abc import Iterator
from typing import assert_never

import numpy as np

from policy_runtime.control.commands import (
    GoToPoseCommand,
    JogCommand,
    MoveCommand,
    NewStartCommand,
    RetractCommand,
    VisitCommand,
)
from policy_runtime.control.motion import TwistGenerator
from policy_runtime.control.sensor_state import SensorState
from policy_runtime.errors import PegboardError
from policy_runtime.geometry.poses import compute_pose_error
from policy_runtime.safety.guard import SafetyLimits, compute_position_bounds

JOG_SPEEDS = np.repeat([0.02, math.radians(10)], 3)
"""Per twist component, in m/s and rad/s."""
MAX_SOCKET_DEPTH_M = 0.1
"""Assumed where the socket's depth is unknown."""
RETRACT_CLEARANCE_M = 0.025
"""The target of a retraction. It allows for an occluded corner, and for rotating the part."""
_MIN_CLEARANCE_M = 0.015
_MAX_START_CLEARANCE_M = 0.1
_PROPORTIONAL_GAIN_PER_S = 4.0
_ARRIVAL_TOLERANCE_M = 0.0015
_ROTATION_WEIGHT_M_PER_RAD = 0.1
"""Converts the orientation error to a distance, which is added to the position error."""
_PROGRESS_TIMEOUT_S = 2.0
"""A move that gets no closer to its target for this long is obstructed."""
_WORKSPACE_MARGIN_M = 0.005
"""The guard slows the arm asymptotically, so it would never reach a target on the boundary."""
_OBSTRUCTED_MESSAGE = "Something is in the arm's way."


class MotionPrimitives:
    """Creates twist generators. A generator reads `sensor_state` each time it is advanced."""

    def __init__(self, sensor_state: SensorState, limits: SafetyLimits) -> None:
        self._sensor_state, self._limits = sensor_state, limits

    def generate_twists(self, command: MoveCommand) -> TwistGenerator:
        """Return the generator that executes `command`."""
        match command:
            case JogCommand():
                return self._jog_arm(command)
            case RetractCommand():
                return self._retract_part(command.socket_depth)
            case GoToPoseCommand():
                return self._go_to_pose(command)
            case NewStartCommand():
                return self._go_to_new_start(command)
            case VisitCommand():
                return self._visit_pose(command.base_from_ee)
            case _:
                assert_never(command)

    def _jog_arm(self, command: JogCommand) -> TwistGenerator:
        while True:
            yield np.array(command.direction) * JOG_SPEEDS

    def _retract_part(self, socket_depth: float) -> TwistGenerator:
        """Lift until the camera measures enough clearance, or the socket's depth guarantees it."""
        sensor_state = self._sensor_state
        target = sensor_state.get_ee_pose().copy()
        max_depth = socket_depth or MAX_SOCKET_DEPTH_M
        target[2, 3] += max_depth + RETRACT_CLEARANCE_M + 2 * _ARRIVAL_TOLERANCE_M
        jammed_message = "The part would not lift out. Free it, or open the hand."
        for twist in self._servo_to_pose(target, jammed_message):
            clearance = sensor_state.measure_clearance()
            if clearance is not None and clearance >= RETRACT_CLEARANCE_M:
                break
            yield twist
        clearance = sensor_state.measure_clearance()
        if clearance is None or not sensor_state.is_grasping():
            return "The arm has lifted. Look whether the part is clear."
        if clearance < _MIN_CLEARANCE_M:
            raise PegboardError("The hand has lifted, but the part is not clear of the socket.")
        sensor_state.wrist.reset()
        return "The part is clear of the socket."

    def _go_to_pose(self, command: GoToPoseCommand) -> TwistGenerator:
        """Retract, and move sideways only if the part is then certain to be out of the socket."""
        sensor_state = self._sensor_state
        start_height = sensor_state.get_ee_pose()[2, 3]
        yield from self._retract_part(command.socket_depth)
        lift = sensor_state.get_ee_pose()[2, 3] - start_height
        required_lift = (command.socket_depth or MAX_SOCKET_DEPTH_M) + _MIN_CLEARANCE_M
        if lift < required_lift and (sensor_state.measure_clearance() or 0) < _MIN_CLEARANCE_M:
            raise PegboardError(
                f"The workspace allowed a lift of {max(lift, 0) * 1e3:.0f} mm, and "
                f"{required_lift * 1e3:.0f} mm are needed to be certain that the part is out of "
                "the socket. Click the object and the socket so that the camera can check, or jog "
                "the arm to its start."
            )
        yield from self._travel_then_descend(np.array(command.base_from_ee))
        return "The arm is at its start pose."

    def _go_to_new_start(self, command: NewStartCommand) -> TwistGenerator:
        sensor_state = self._sensor_state
        yield from self._retract_part(command.socket_depth)
        clearance = sensor_state.measure_clearance()
        if clearance is None or not sensor_state.is_grasping():
            raise PegboardError("The part cannot be seen in the hand and clear of the socket.")
        _, socket_centre = sensor_state.get_cloud_centres()
        clearance_range = _MAX_START_CLEARANCE_M - RETRACT_CLEARANCE_M
        target = sensor_state.get_ee_pose().copy()
        target[:3, :3], target[:2, 3] = command.rotation, socket_centre[:2] + command.offset
        target[2, 3] += RETRACT_CLEARANCE_M + command.height_fraction * clearance_range - clearance
        yield from self._travel_then_descend(target)
        return "The arm is at a new start."

    def _visit_pose(self, target: np.ndarray) -> TwistGenerator:
        yield from self._servo_to_pose(target, _OBSTRUCTED_MESSAGE)
        return "The arm has arrived."

    def _travel_then_descend(self, target: np.ndarray) -> Iterator[np.ndarray]:
        """Move to `target`, without descending until the EE is directly above it."""
        waypoint = target.copy()
        waypoint[2, 3] = max(target[2, 3], self._sensor_state.get_ee_pose()[2, 3])
        yield from self._servo_to_pose(waypoint, _OBSTRUCTED_MESSAGE)
        yield from self._servo_to_pose(target, _OBSTRUCTED_MESSAGE)

    def _servo_to_pose(self, target: np.ndarray, obstructed_message: str) -> Iterator[np.ndarray]:
        """Drive the EE to `target`, clipped to the workspace, under proportional control."""
        sensor_state = self._sensor_state
        position = sensor_state.get_ee_pose()[:3, 3]
        low, high = compute_position_bounds(target, self._limits)
        # The bounds include the present position, so that clipping never adds a motion.
        low = np.minimum(low + _WORKSPACE_MARGIN_M, position)
        high = np.maximum(high - _WORKSPACE_MARGIN_M, position)
        target = target.copy()
        target[:3, 3] = target[:3, 3].clip(low, high)
        min_distance, progress_time = math.inf, 0.0
        while True:
            error = compute_pose_error(target, sensor_state.get_ee_pose())
            cell_time = sensor_state.get_arm_cell_time()
            distance = float(
                np.linalg.norm(error[:3]) + _ROTATION_WEIGHT_M_PER_RAD * np.linalg.norm(error[3:])
            )
            if distance < _ARRIVAL_TOLERANCE_M:
                return
            if distance < min_distance - _ARRIVAL_TOLERANCE_M / 2:
                min_distance, progress_time = distance, cell_time
            if cell_time - progress_time > _PROGRESS_TIMEOUT_S:
                raise PegboardError(obstructed_message)
            yield _PROPORTIONAL_GAIN_PER_S * error
