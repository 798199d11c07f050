"""Measurements on the hand's point cloud, in the end-effector (EE) frame.

The hand is fixed in that frame, so an apparent displacement means that the camera has moved since
its calibration. Lengths are in metres, and the EE frame's z is the approach axis.
"""

import math

import numpy as np
from scipy.cluster.hierarchy import fclusterdata
from scipy.spatial import KDTree

from policy_runtime.devices import CameraFrame
from policy_runtime.errors import PegboardError
from policy_runtime.perception.clouds import compute_masked_cloud

_FINGER_Z_RANGE = (-0.06, 0.03)
_FINGERTIP_Z_RANGE = (-0.025, 0.005)
_MAX_HAND_RADIUS = 0.14
_FINGERTIP_RADIUS = 0.013
_FINGERTIP_CLUSTER_DISTANCE = 0.008
_MIN_FINGERTIP_POINT_COUNT = 20
_MIN_HEIGHT_ABOVE_RIM = 0.012
"""Lower points may belong to the socket or the table."""
_SEARCH_DISTANCE = 0.03
_ICP_ITERATION_COUNT = 30
_ICP_INLIER_FRACTION = 0.7
"""The other reference points may be occluded from the current viewpoint."""
_MIN_POINT_COUNT = 60
_REFERENCE_POINT_COUNT = 400
_IMAGE_MARGIN_PX = 5


class HandPointCloud:
    """The points of one depth frame that lie above the socket, in the EE frame."""

    def __init__(self, frame: CameraFrame, base_from_ee: np.ndarray, rim_height: float) -> None:
        """`base_from_ee` is the pose at the frame's capture; `rim_height` is a base-frame z."""
        min_height = rim_height + _MIN_HEIGHT_ABOVE_RIM
        points = compute_masked_cloud(frame, np.ones(frame.depth.shape, bool), frame.depth.size)
        points = points[points[:, 2] > min_height]
        self._points = (points - base_from_ee[:3, 3]) @ base_from_ee[:3, :3]
        self._ee_from_camera = np.linalg.inv(base_from_ee) @ frame.base_from_camera
        self._intrinsics = frame.intrinsics
        self._cutoff_plane = base_from_ee[2, :3], min_height - base_from_ee[2, 3]
        """The normal and offset, in the EE frame, of the horizontal plane at `min_height`."""

    def sample_finger_points(self) -> np.ndarray | None:
        """Return an (n, 3) reference for `measure_displacement`; None if too little is visible."""
        points = self._select_points(_FINGER_Z_RANGE)
        return _subsample_points(points) if len(points) > _REFERENCE_POINT_COUNT else None

    def measure_displacement(self, reference: np.ndarray) -> float | None:
        """Return the fingers' distance from `reference`; None if they would be outside the image.

        Translation-only iterative closest point (ICP) matches the reference to this cloud, so
        extra points, such as an operator's hand, have no effect. The result combines the
        translation with the median residual.
        """
        reference = reference[self._compute_visibility(reference)]
        if len(reference) < _MIN_POINT_COUNT:
            return None
        points = self._select_points(np.add(_FINGER_Z_RANGE, (-_SEARCH_DISTANCE, _SEARCH_DISTANCE)))
        if len(points) < _MIN_POINT_COUNT:
            return _SEARCH_DISTANCE
        tree, translation = KDTree(points), np.zeros(3)
        for _ in range(_ICP_ITERATION_COUNT):
            distances, nearest_indices = tree.query(reference + translation)
            is_inlier = distances <= np.quantile(distances, _ICP_INLIER_FRACTION)
            translation = (points[nearest_indices] - reference)[is_inlier].mean(axis=0)
        return float(np.hypot(np.linalg.norm(translation), np.median(distances)))

    def estimate_yaw(self) -> float:
        """Return the angle about z from the EE frame's y axis to the open thumb, in radians."""
        points = _subsample_points(self._select_points(_FINGERTIP_Z_RANGE))
        labels = (
            fclusterdata(points[:, :2], _FINGERTIP_CLUSTER_DISTANCE, "distance")
            if len(points) > 1
            else np.zeros(0)
        )
        clusters = [points[labels == label] for label in set(labels)]
        clusters = [cluster for cluster in clusters if len(cluster) >= _MIN_FINGERTIP_POINT_COUNT]
        if len(clusters) != 3:
            raise PegboardError(
                f"The camera sees {len(clusters)} fingertips, not 3. Jog the open hand to the "
                "centre of the image, 60 mm above the table, where no finger hides another."
            )
        centroids = np.array([cluster.mean(0)[:2] for cluster in clusters])
        rays = centroids - self._ee_from_camera[:2, 3]
        rays = rays / np.linalg.norm(rays, axis=1, keepdims=True)
        # Only the near half of a fingertip is visible. Its centroid is π/4 radii from the axis.
        fingertips = centroids + rays * _FINGERTIP_RADIUS * np.pi / 4
        # The thumb is the fingertip farthest from the mean of the three.
        x, y = max(fingertips - fingertips.mean(0), key=lambda offset: math.hypot(*offset))
        return math.atan2(-x, y)

    def _select_points(self, z_range: tuple[float, float] | np.ndarray) -> np.ndarray:
        x, y, z = self._points.T
        is_inside = (z > z_range[0]) & (z < z_range[1]) & (np.hypot(x, y) < _MAX_HAND_RADIUS)
        return self._points[is_inside]

    def _compute_visibility(self, points: np.ndarray) -> np.ndarray:
        """Return which EE-frame points project into the image and lie above the cutoff plane."""
        pose, intrinsics = self._ee_from_camera, self._intrinsics
        normal, offset = self._cutoff_plane
        x, y, z = ((points - pose[:3, 3]) @ pose[:3, :3]).T
        pixels = np.column_stack(
            [x / z * intrinsics.fx + intrinsics.cx, y / z * intrinsics.fy + intrinsics.cy]
        )
        max_pixel = intrinsics.width - _IMAGE_MARGIN_PX, intrinsics.height - _IMAGE_MARGIN_PX
        is_in_image = ((pixels > _IMAGE_MARGIN_PX) & (pixels < max_pixel)).all(1)
        return is_in_image & (z > 0) & (points @ normal > offset)


def _subsample_points(points: np.ndarray) -> np.ndarray:
    return np.random.default_rng(0).permutation(points)[:_REFERENCE_POINT_COUNT]
