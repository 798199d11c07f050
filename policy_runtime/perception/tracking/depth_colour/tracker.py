"""The depth-and-colour tracker: one scene model, and one track for each part."""

import numpy as np

from policy_runtime.devices import CameraFrame
from policy_runtime.errors import PegboardError
from policy_runtime.geometry.pinhole import transform_points
from policy_runtime.perception.tracking.depth_colour.frame_region import FrameRegion, get_full_box
from policy_runtime.perception.tracking.depth_colour.part_tracks import (
    MIN_POINT_COUNT,
    Detection,
    ObjectTrack,
    SocketTrack,
    create_search_region,
)
from policy_runtime.perception.tracking.depth_colour.scene_model import fit_scene_model
from policy_runtime.perception.tracking.interface import TrackingResult
from policy_runtime.perception.tracking.mask_checks import check_masks
from policy_runtime.telemetry.sensor_frame import PART_ROLES

_MAX_PART_SIZE_M = 0.3


class DepthColourTracker:
    """A `Tracker` that labels pixels by colour, height above the table, and the EE's motion."""

    def start(
        self,
        frame: CameraFrame,
        base_from_ee: np.ndarray,
        object_mask: np.ndarray,
        socket_mask: np.ndarray,
    ) -> None:
        check_masks(frame, object_mask, socket_mask)
        region = FrameRegion(frame, get_full_box(frame))
        # The given masks may be inaccurate or partial, so the model is refitted to refined masks.
        tracks = _create_tracks(region, base_from_ee, object_mask, socket_mask & ~object_mask)
        object_points = region.get_points(object_mask)
        parent_poses = base_from_ee, np.eye(4)
        refined_masks = []
        for role, track, base_from_parent in zip(PART_ROLES, tracks, parent_poses, strict=True):
            expected_points = transform_points(base_from_parent, track.points)
            detection = track.detect_near(frame, expected_points, object_points)
            if detection is None:
                raise PegboardError(
                    f"The {role} cannot be told from what is around it. Check that the object is "
                    "the part in the hand and the socket the part with the hole, and click again."
                )
            refined_masks.append(detection.build_full_mask())
        self._object, self._socket = _create_tracks(region, base_from_ee, *refined_masks)
        self._base_from_camera = frame.base_from_camera.copy()

    def update(
        self, frame: CameraFrame, base_from_ee: np.ndarray
    ) -> tuple[TrackingResult, TrackingResult]:
        if not np.array_equal(frame.base_from_camera, self._base_from_camera):
            self._base_from_camera = frame.base_from_camera.copy()
            self._socket.scene.refit_table(create_search_region(frame, self._socket.points))
        object_points = transform_points(base_from_ee, self._object.points)
        object_detection = self._object.update(frame, base_from_ee, object_points)
        socket_detection = self._socket.update(frame, np.eye(4), object_points)
        return _build_result(frame, object_detection), _build_result(frame, socket_detection)


def _create_tracks(
    region: FrameRegion, base_from_ee: np.ndarray, object_mask: np.ndarray, socket_mask: np.ndarray
) -> tuple[ObjectTrack, SocketTrack]:
    """Fit a scene model to the masks, and return two tracks that share it."""
    object_points, socket_points = region.get_points(object_mask), region.get_points(socket_mask)
    for role, points in zip(PART_ROLES, (object_points, socket_points), strict=True):
        if len(points) < MIN_POINT_COUNT:
            raise PegboardError(
                f"The camera measures almost no depth on the {role}. Bring more of it into view, "
                "within the camera's range, and click it again."
            )
        distances = np.linalg.norm(points - np.median(points, axis=0), axis=1)
        if np.median(distances) > _MAX_PART_SIZE_M / 3:
            raise PegboardError(
                f"The {role}'s mask is over about {_MAX_PART_SIZE_M * 100:.0f} cm across, so it "
                f"has probably spread to its surroundings. Drag a box around the {role}."
            )
    scene = fit_scene_model(region, object_mask, socket_mask)
    object_points_in_ee = transform_points(np.linalg.inv(base_from_ee), object_points)
    return ObjectTrack(scene, object_points_in_ee), SocketTrack(scene, socket_points, region.frame)


def _build_result(frame: CameraFrame, detection: Detection | None) -> TrackingResult:
    if detection is None:
        return TrackingResult.create_lost(frame)
    return TrackingResult(detection.build_full_mask(), detection.confidence, False)
