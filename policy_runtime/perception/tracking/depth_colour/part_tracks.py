"""The track of one part: where to search, which components belong to it, and when it is lost.

Points are (n, 3) arrays in metres, in the base frame unless noted. `object_points` is always the
object's predicted surface, which the classification of both parts uses.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from policy_runtime.devices import CameraFrame
from policy_runtime.geometry.pinhole import project_points, transform_points
from policy_runtime.perception.tracking.depth_colour.components import (
    MAX_OCCLUDED_DISTANCE_M,
    MIN_COMPONENT_SIZE,
    are_joined_behind_occluder,
    label_components,
)
from policy_runtime.perception.tracking.depth_colour.evidence import MAX_LOG_ODDS, compute_log_odds
from policy_runtime.perception.tracking.depth_colour.frame_region import (
    SURFACE_TOLERANCE,
    FrameRegion,
    compute_bounding_box,
    get_full_box,
)
from policy_runtime.perception.tracking.depth_colour.scene_model import (
    OBJECT_CLASS,
    SOCKET_CLASS,
    SceneModel,
)
from policy_runtime.perception.tracking.interface import MAX_SOCKET_DISPLACEMENT_M

MIN_POINT_COUNT = 30
"""A part with fewer visible points is not detected."""
_COARSE_STRIDE = 3
_FINE_MARGIN_PX = 10
"""The fine pass extends this far beyond the part's outline, for what the coarse pass missed."""
_MAX_COMPONENT_COUNT = 8
_MAX_STORED_POINT_COUNT = 3000
_SAME_POSITION_M = 0.03


@dataclass(frozen=True)
class Detection:
    """A part as found in one region of one frame."""

    region: FrameRegion
    mask: np.ndarray
    """Has the shape of `region`."""
    points: np.ndarray
    confidence: float

    def build_full_mask(self) -> np.ndarray:
        """Return the mask at the size of the whole frame."""
        mask = np.zeros(self.region.frame.depth.shape, bool)
        mask[self.region.slices] = self.mask
        return mask


def create_search_region(frame: CameraFrame, points: np.ndarray) -> FrameRegion:
    """Return a coarse region around `points`, with room for components that an occluder cut off."""
    pixels, depths = project_points(frame, points)
    margin_px = MAX_OCCLUDED_DISTANCE_M * frame.intrinsics.fx / max(depths.mean(), 0.1)
    return FrameRegion(frame, compute_bounding_box(frame, pixels, margin_px), _COARSE_STRIDE)


def _subsample_points(points: np.ndarray, max_point_count: int) -> np.ndarray:
    """Return at most `max_point_count` rows of `points`, at a uniform stride."""
    return points[:: 1 + len(points) // max_point_count]


def _compute_radius(points: np.ndarray, centre: np.ndarray | None = None) -> float:
    """Return the radius around `centre`, by default the mean, that contains 98% of `points`."""
    if centre is None:
        centre = points.mean(axis=0)
    distances = np.sort(np.linalg.norm(_subsample_points(points, 400) - centre, axis=1))
    return float(distances[int(0.98 * len(distances))])


def _select_largest_labels(sizes: np.ndarray) -> np.ndarray:
    """Return the labels of the largest non-empty components, largest first."""
    return np.argsort(-sizes)[: min(np.count_nonzero(sizes), _MAX_COMPONENT_COUNT)]


def _compute_depth_errors(frame: CameraFrame, points: np.ndarray) -> np.ndarray:
    """Return how far behind each point the measured surface is, as a fraction of its depth.

    The value is NaN for a point that is outside the image or has no reading.
    """
    region = FrameRegion(frame, compute_bounding_box(frame, project_points(frame, points)[0], 0))
    is_inside, rows, columns, depths = region.project_points(points)
    errors = np.full(len(points), np.nan)
    errors[is_inside] = region.depth[rows, columns] / depths - 1
    return errors


class PartTrack(ABC):
    """Tracks a part that is nearly fixed in a parent frame: the EE's, or the base's."""

    part_class: int

    def __init__(self, scene: SceneModel, points: np.ndarray) -> None:
        self.scene = scene
        self.points = _subsample_points(points, _MAX_STORED_POINT_COUNT)
        """The part's surface at its last detection, in the parent frame."""

    def update(
        self, frame: CameraFrame, base_from_parent: np.ndarray, object_points: np.ndarray
    ) -> Detection | None:
        """Detect the part at its predicted position or else anywhere. Return None if it is lost."""
        expected_points = transform_points(base_from_parent, self.points)
        detection = self.detect_near(frame, expected_points, object_points)
        if detection is None or not self._is_plausible(detection, base_from_parent):
            expected_points = self._search_frame(frame, base_from_parent, object_points)
            if not len(expected_points):
                return None
            detection = self.detect_near(frame, expected_points, object_points)
            if detection is None or not self._is_plausible(detection, base_from_parent):
                return None
        surface_points = self._accept_detection(detection, expected_points)
        self.points = transform_points(np.linalg.inv(base_from_parent), surface_points)
        return detection

    def detect_near(
        self, frame: CameraFrame, expected_points: np.ndarray, object_points: np.ndarray
    ) -> Detection | None:
        """Find the part's extent in a wide, coarse region, and then its outline in a fine one."""
        region = create_search_region(frame, expected_points)
        mask, _ = self._segment_region(region, expected_points, object_points)
        extent_points = np.concatenate([expected_points, region.get_points(mask)])
        pixels, _ = project_points(frame, extent_points)
        region = FrameRegion(frame, compute_bounding_box(frame, pixels, _FINE_MARGIN_PX))
        mask, log_odds = self._segment_region(region, expected_points, object_points)
        points = region.get_points(mask)
        if len(points) < MIN_POINT_COUNT:
            return None
        certainty = min(float(log_odds[mask].mean()) / (0.5 * MAX_LOG_ODDS), 1.0)
        visible_fraction = min(len(points) / len(expected_points), 1.0)
        return Detection(region, mask, points, certainty * visible_fraction)

    def _segment_region(
        self, region: FrameRegion, expected_points: np.ndarray, object_points: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the part's mask and the log odds of every pixel."""
        log_odds = compute_log_odds(region, self.scene, self.part_class, object_points)
        return self._select_components(region, log_odds > 0, expected_points), log_odds

    def _select_components(
        self, region: FrameRegion, candidates: np.ndarray, expected_points: np.ndarray
    ) -> np.ndarray:
        """Return the component that best covers `expected_points`, and those occlusion cut off.

        The secondary components must qualify again in every frame, so a wrong one cannot persist.
        """
        labels, sizes = label_components(region, candidates)
        _, rows, columns, depths = region.project_points(expected_points)
        is_match = np.abs(region.depth[rows, columns] - depths) < 3 * SURFACE_TOLERANCE * depths
        match_counts = np.bincount(labels[rows[is_match], columns[is_match]], minlength=len(sizes))
        match_counts[0] = 0
        if match_counts.max() < MIN_COMPONENT_SIZE:
            return np.zeros_like(candidates)
        main_label = match_counts.argmax()
        mask = labels == main_label
        sizes[main_label] = 0
        for label in _select_largest_labels(sizes):
            component_mask = labels == label
            may_belong = self._may_include_component(
                region.get_points(component_mask), expected_points, int(match_counts[label])
            )
            if may_belong and are_joined_behind_occluder(region, mask, component_mask):
                mask |= component_mask
        return mask

    def _find_candidate_components(
        self, frame: CameraFrame, object_points: np.ndarray
    ) -> list[np.ndarray]:
        """Return the points of the largest components of the part's class, in the whole frame."""
        region = FrameRegion(frame, get_full_box(frame), _COARSE_STRIDE)
        log_odds = compute_log_odds(region, self.scene, self.part_class, object_points)
        labels, sizes = label_components(region, log_odds > 0)
        return [region.get_points(labels == label) for label in _select_largest_labels(sizes)]

    @abstractmethod
    def _may_include_component(
        self, component_points: np.ndarray, expected_points: np.ndarray, match_count: int
    ) -> bool:
        """Return whether a secondary component, with `match_count` expected points, may belong."""

    @abstractmethod
    def _is_plausible(self, detection: Detection, base_from_parent: np.ndarray) -> bool:
        """Return whether the size and position of `detection` are possible for this part."""

    @abstractmethod
    def _search_frame(
        self, frame: CameraFrame, base_from_parent: np.ndarray, object_points: np.ndarray
    ) -> np.ndarray:
        """Return the points to which the part may have moved, or no points."""

    @abstractmethod
    def _accept_detection(self, detection: Detection, expected_points: np.ndarray) -> np.ndarray:
        """Update the track's state, and return the surface to expect in the next frame."""


class ObjectTrack(PartTrack):
    """Tracks the object in the hand. Its parent frame is the EE's."""

    part_class = OBJECT_CLASS

    def __init__(self, scene: SceneModel, points: np.ndarray) -> None:
        super().__init__(scene, points)
        self._centre_in_ee = np.median(points, axis=0)
        # The margin allows for slip, a new grasp and unseen faces. It is fixed, to prevent drift.
        self._max_radius = 1.5 * _compute_radius(points, self._centre_in_ee) + 0.04

    def _may_include_component(
        self, component_points: np.ndarray, expected_points: np.ndarray, match_count: int
    ) -> bool:
        centre = expected_points.mean(axis=0)
        max_radius = _compute_radius(expected_points, centre) + 0.025
        return _compute_radius(component_points, centre) < max_radius

    def _is_plausible(self, detection: Detection, base_from_parent: np.ndarray) -> bool:
        centre = transform_points(base_from_parent, self._centre_in_ee)
        return _compute_radius(detection.points, centre) < self._max_radius

    def _search_frame(
        self, frame: CameraFrame, base_from_parent: np.ndarray, object_points: np.ndarray
    ) -> np.ndarray:
        centre = transform_points(base_from_parent, self._centre_in_ee)
        for points in self._find_candidate_components(frame, object_points):
            is_large_enough = len(points) >= MIN_POINT_COUNT
            if is_large_enough and _compute_radius(points, centre) < self._max_radius:
                return points
        return np.empty((0, 3))

    def _accept_detection(self, detection: Detection, expected_points: np.ndarray) -> np.ndarray:
        return _subsample_points(detection.points, _MAX_STORED_POINT_COUNT)


class SocketTrack(PartTrack):
    """Tracks the socket. Its parent frame is the base's."""

    part_class = SOCKET_CLASS

    def __init__(self, scene: SceneModel, points: np.ndarray, frame: CameraFrame) -> None:
        super().__init__(scene, points)
        self._radius = _compute_radius(points)
        """The largest radius of any detection so far."""
        self._max_radius = self._radius + MAX_OCCLUDED_DISTANCE_M
        self._last_detection_frame = frame

    def _may_include_component(
        self, component_points: np.ndarray, expected_points: np.ndarray, match_count: int
    ) -> bool:
        return match_count > 0.1 * len(component_points) or self._contains_rim(component_points)

    def _contains_rim(self, points: np.ndarray) -> bool:
        rim_distances = np.abs(self.scene.compute_heights(points) - self.scene.rim_height)
        return bool((rim_distances < 2 * self.scene.height_std).mean() > 0.35)

    def _is_plausible(self, detection: Detection, base_from_parent: np.ndarray) -> bool:
        return _compute_radius(detection.points) < self._max_radius

    def _search_frame(
        self, frame: CameraFrame, base_from_parent: np.ndarray, object_points: np.ndarray
    ) -> np.ndarray:
        # A socket that is only occluded must not be replaced by a similar object elsewhere.
        is_unoccluded = _compute_depth_errors(frame, self.points) > -SURFACE_TOLERANCE
        if np.mean(is_unoccluded) > 0.1:
            for points in self._find_candidate_components(frame, object_points):
                is_same_size = 0.5 < _compute_radius(points) / self._radius < 1.3
                if (
                    self._contains_rim(points)
                    and is_same_size
                    and self._may_have_moved_to(frame, points)
                ):
                    return points
        return np.empty((0, 3))

    def _may_have_moved_to(self, frame: CameraFrame, points: np.ndarray) -> bool:
        """Return whether `points` may be the socket, as opposed to a similar object."""
        displacement = np.linalg.norm(points.mean(axis=0) - self.points.mean(axis=0))
        if displacement < _SAME_POSITION_M:
            return True
        if displacement > MAX_SOCKET_DISPLACEMENT_M:
            return False
        # Depth must confirm the move at both ends, because a shadow changes only the colour.
        errors = _compute_depth_errors(frame, self.points)
        vacated_count = np.sum(errors > SURFACE_TOLERANCE)
        has_left = vacated_count > 0.5 * np.sum(np.abs(errors) <= SURFACE_TOLERANCE)
        earlier_errors = _compute_depth_errors(self._last_detection_frame, points)
        was_occupied = np.mean(np.abs(earlier_errors) <= SURFACE_TOLERANCE) > 0.75
        return bool(has_left and not was_occupied)

    def _accept_detection(self, detection: Detection, expected_points: np.ndarray) -> np.ndarray:
        region = detection.region
        self._last_detection_frame = region.frame
        self.scene.update_rim_height(region, detection.mask)
        self._radius = max(self._radius, _compute_radius(detection.points))
        is_inside, rows, columns, depths = region.project_points(expected_points)
        is_occluded = region.depth[rows, columns] < depths * (1 - 2 * SURFACE_TOLERANCE)
        visible_and_occluded = detection.points, expected_points[is_inside][is_occluded]
        return np.concatenate(
            [_subsample_points(points, _MAX_STORED_POINT_COUNT) for points in visible_and_occluded]
        )
