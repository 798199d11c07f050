"""The newest reading of each device, and the perception results derived from them.

Two clocks appear here. `now` and the readings' timestamps are on the control loop's clock. Cell
time is the clock of the physics, which differs only if a real-time simulator falls behind.
"""

import math
from dataclasses import dataclass

import numpy as np

from policy_runtime.control.pose_history import PoseHistory
from policy_runtime.devices import (
    SENSOR_DEVICES,
    ArmInterface,
    ArmState,
    CameraFrame,
    SensorSource,
    TactileFrame,
)
from policy_runtime.errors import PegboardError
from policy_runtime.perception.clouds import compute_masked_cloud
from policy_runtime.perception.tactile import TactileFeatures, TactilePreprocessor
from policy_runtime.perception.tracking.interface import Tracker, TrackingResult
from policy_runtime.perception.tracking.mask_checks import check_mask_roles
from policy_runtime.policy.termination import MIN_GRASP_CONTACT_COUNT
from policy_runtime.safety.wrist_force import WristForceEstimator
from policy_runtime.telemetry.blockers import NO_ARM_STATE_MESSAGE
from policy_runtime.telemetry.sensor_frame import PART_ROLES, SensorFrame

STATUS_TACTILE_MAX_AGE_S = 0.15
"""Longer than the policy's period, so that status reports reuse a trial's tactile features."""
MAX_CAMERA_LATENCY_S = 0.15
"""Time from capture to arrival, up to this much, does not count toward a frame's staleness."""
_MAX_CLOUD_POINT_COUNT = 500
_MIN_CLEARANCE_POINT_COUNT = 20
_MAX_CLEARANCE_FRAME_AGE_S = 0.2


@dataclass(frozen=True, order=True)
class ReadingAge:
    """The age of a device's newest reading, which is infinite before its first."""

    age_s: float
    device: str


class SensorState:
    """Polls the devices, tracks the object and the socket, and caches the results."""

    def __init__(self, sensors: SensorSource, arm: ArmInterface, tracker: Tracker) -> None:
        self._sensors, self._arm, self._tracker = sensors, arm, tracker
        self.camera_frame: CameraFrame | None = None
        self.tactile_frame: TactileFrame | None = None
        self.arm_state: ArmState | None = None
        self.tracking_results: dict[str, TrackingResult] = {}
        """By part role; empty until `start_tracking` is called."""
        self.wrist = WristForceEstimator()
        self._pose_history = PoseHistory()
        self._frame_arrival_time = -math.inf
        self._arrival_cell_times: dict[str, float] = {}
        self._tactile_references = np.empty(0)
        self._tactile_features: TactileFeatures | None = None
        self._tactile_features_time = -math.inf

    def update(self, now: float) -> None:
        """Read every device, and update the tracker if the camera frame is new."""
        frame, state = self._sensors.get_camera_frame(), self._arm.get_arm_state()
        previous_times = self.get_reading_times()
        self.tactile_frame = self._sensors.get_tactile_frame()
        # A non-finite reading is ignored, so it leads to the same timeout as a missing one.
        if state and np.isfinite(state.base_from_ee).all() and np.isfinite(state.force).all():
            self.arm_state = state
            self._pose_history.add_state(state)
        if frame and not (self.camera_frame and frame.time == self.camera_frame.time):
            self.camera_frame = frame
            self._frame_arrival_time = min(now, frame.time + MAX_CAMERA_LATENCY_S)
            if self.tracking_results:
                self._update_tracker()
        for device, timestamp in self.get_reading_times().items():
            if timestamp != previous_times.get(device) or device not in self._arrival_cell_times:
                self._arrival_cell_times[device] = self.get_cell_time(now)

    def start_tracking(
        self,
        frame: CameraFrame,
        base_from_ee: np.ndarray,
        object_mask: np.ndarray,
        socket_mask: np.ndarray,
    ) -> None:
        """Track the parts from their masks in `frame`, which need not be the newest frame."""
        check_mask_roles(frame, base_from_ee, object_mask, socket_mask)
        self._tracker.start(frame, base_from_ee, object_mask, socket_mask)
        self._update_tracker()

    def reset(self, keep_masks: bool) -> None:
        """Discard the cached camera frame, the tactile features and the force tare."""
        self.camera_frame = None
        if not keep_masks:
            self.tracking_results = {}
        self._arrival_cell_times.clear()
        self._tactile_features, self._tactile_features_time = None, -math.inf
        self.wrist.reset()

    def get_ee_pose(self) -> np.ndarray:
        """Return the newest `base_from_ee`. Raises PegboardError before the first arm state."""
        if not self.arm_state:
            raise PegboardError(NO_ARM_STATE_MESSAGE)
        return self.arm_state.base_from_ee

    def get_cell_time(self, now: float) -> float:
        """Return the cell time: a real-time simulator's last reported time, or else `now`."""
        state = self.arm_state
        return now if not state or state.simulated_time is None else state.simulated_time

    def get_arm_cell_time(self) -> float:
        """Return the cell time at which the newest arm state was measured."""
        return self.get_cell_time(self.get_reading_times()["arm"])

    def get_capture_pose(self) -> np.ndarray:
        """Return `base_from_ee` at the capture time of the newest camera frame."""
        latest_pose, frame = self.get_ee_pose(), self.camera_frame
        return self._pose_history.interpolate_pose(frame.time) if frame else latest_pose

    def get_tactile_features(self, max_age_s: float = 0.0) -> TactileFeatures | None:
        """Return features from a tactile frame at most `max_age_s` older than the newest."""
        frame = self.tactile_frame
        if frame and frame.time - self._tactile_features_time > max_age_s:
            if not np.array_equal(frame.references, self._tactile_references):
                self._tactile_references = frame.references
                self._tactile_preprocessor = TactilePreprocessor(frame.references)
            self._tactile_features = self._tactile_preprocessor.compute_features(frame.images)
            self._tactile_features_time = frame.time
        return self._tactile_features

    def get_masks(self) -> tuple[np.ndarray | None, ...]:
        """Return the object's and the socket's mask; None for a part that is untracked or lost."""
        results = (self.tracking_results.get(role) for role in PART_ROLES)
        return tuple(result.mask if result and not result.is_lost else None for result in results)

    def get_sensor_frame(self) -> SensorFrame | None:
        """Return the newest images, or None until every device has reported."""
        if not (self.camera_frame and self.arm_state and self.tactile_frame):
            return None
        return SensorFrame(
            self.camera_frame, self.get_capture_pose(), self.get_masks(), self.tactile_frame.images
        )

    def is_grasping(self) -> bool:
        """Whether enough fingertips are in contact to hold a part."""
        features = self.get_tactile_features(STATUS_TACTILE_MAX_AGE_S)
        return features is not None and bool(features.in_contact.sum() >= MIN_GRASP_CONTACT_COUNT)

    def compute_clouds(self) -> list[np.ndarray]:
        """Return the object's and the socket's subsampled points (n, 3), in the base frame."""
        frame = self.camera_frame
        return [
            compute_masked_cloud(frame, mask, _MAX_CLOUD_POINT_COUNT) if frame else np.empty((0, 3))
            for mask in self.get_masks()
        ]

    def get_cloud_centres(self) -> np.ndarray:
        """Return the centres (2, 3) of the object's and the socket's bounding boxes.

        A mean would be biased, because most points lie on the side that faces the camera.
        """
        clouds = self.compute_clouds()
        if not all(map(len, clouds)):
            raise PegboardError("The camera cannot see both parts. Clear its view, or click them.")
        return np.array([np.percentile(cloud, (2, 98), axis=0).mean(axis=0) for cloud in clouds])

    def measure_clearance(self) -> float | None:
        """Return the height of the object's lowest visible point above the rim, in metres.

        Returns None if the camera frame is stale, or shows too little of either part.
        """
        object_points, socket_points = self.compute_clouds()
        if not self.arm_state:
            return None
        frame_age_s = self.get_oldest_in_cell_time(self.arm_state.time, ("camera",)).age_s
        is_frame_fresh = frame_age_s < _MAX_CLEARANCE_FRAME_AGE_S
        point_count = min(len(object_points), len(socket_points))
        if not is_frame_fresh or point_count < _MIN_CLEARANCE_POINT_COUNT:
            return None
        return float(np.percentile(object_points[:, 2], 1) - np.percentile(socket_points[:, 2], 80))

    def describe_lost_parts(self) -> str:
        """Return the lost parts for a message ("object and the socket"), or an empty string."""
        results = self.tracking_results
        return " and the ".join(role for role, result in results.items() if result.is_lost)

    def get_reading_times(self) -> dict[str, float]:
        """Return the timestamp of the newest reading of each device that has reported."""
        readings = {
            "camera": self.camera_frame,
            "tactile": self.tactile_frame,
            "arm": self.arm_state,
        }
        return {device: reading.time for device, reading in readings.items() if reading}

    def get_oldest_reading(
        self, now: float, devices: tuple[str, ...] = SENSOR_DEVICES
    ) -> ReadingAge:
        """Return the greatest reading age among `devices`. A camera frame ages from its arrival."""
        times = self.get_reading_times()
        if self.camera_frame:
            times["camera"] = self._frame_arrival_time
        return _find_oldest_reading(now, times, devices)

    def get_oldest_in_cell_time(self, now: float, devices: tuple[str, ...]) -> ReadingAge:
        """Like `get_oldest_reading`, but readings do not age while a simulator is stalled."""
        if not self.arm_state or self.arm_state.simulated_time is None:
            return self.get_oldest_reading(now, devices)
        cell_time = self.arm_state.simulated_time
        return _find_oldest_reading(cell_time, self._arrival_cell_times, devices)

    def _update_tracker(self) -> None:
        if self.camera_frame and self.arm_state:
            results = self._tracker.update(self.camera_frame, self.get_capture_pose())
            self.tracking_results = dict(zip(PART_ROLES, results, strict=True))


def _find_oldest_reading(
    now: float, times: dict[str, float], devices: tuple[str, ...]
) -> ReadingAge:
    return max(ReadingAge(now - times.get(device, -math.inf), device) for device in devices)
