"""The sensor data of one policy step, in a form that every architecture can use."""

from dataclasses import dataclass, field

import numpy as np

from policy_runtime.devices import CameraFrame
from policy_runtime.perception.clouds import crop_to_mask, sample_cloud
from policy_runtime.perception.depth_patches import PATCH_SIZE, compute_depth_patch
from policy_runtime.perception.rim_grid import RIM_GRID_SIZE, compute_rim_grid
from policy_runtime.perception.tactile import TACTILE_IMAGE_SIZE, TactileFeatures
from policy_runtime.policy.manifest import Manifest


@dataclass(frozen=True)
class Observation:
    """A batch with one row for each scene. Positions are in metres, in the base frame.

    The defaults stand for data that recordings of format 1 lack.
    """

    object_points: np.ndarray
    """(n, points, POINT_FEATURE_COUNT) from `sample_cloud`; NaN if the part is not visible."""
    object_centre: np.ndarray
    """(n, 3); NaN if the part is not visible."""
    socket_points: np.ndarray
    socket_centre: np.ndarray
    touch: np.ndarray
    """(n, 3, size / 2, size) int8: `TactileFeatures.difference_images`."""
    base_from_ee: np.ndarray
    """(n, 4, 4), at the camera frame's capture time."""
    camera_position: np.ndarray
    """(n, 3), as calibrated."""
    rim: np.ndarray = field(
        default_factory=lambda: np.zeros((1, RIM_GRID_SIZE, RIM_GRID_SIZE), np.int8)
    )
    """The grid from `compute_rim_grid`."""
    rim_origin: np.ndarray = field(default_factory=lambda: np.full((1, 3), np.nan))
    """The position of that grid's first cell; NaN if no rim is visible."""
    patches: np.ndarray = field(
        default_factory=lambda: np.zeros((1, 2, 2, PATCH_SIZE, PATCH_SIZE), np.int8)
    )
    """The object's and the socket's patches from `compute_depth_patch`."""
    raw_touch: np.ndarray = field(
        default_factory=lambda: np.zeros(
            (1, 3, TACTILE_IMAGE_SIZE // 2, TACTILE_IMAGE_SIZE), np.int8
        )
    )
    """`TactileFeatures.raw_images`."""

    @property
    def is_visible(self) -> np.ndarray:
        """(n,) whether both the object and the socket have points."""
        return np.isfinite(self.object_centre + self.socket_centre).all(1)


def build_observation(
    frame: CameraFrame,
    object_mask: np.ndarray,
    socket_mask: np.ndarray,
    tactile: TactileFeatures,
    base_from_ee: np.ndarray,
    manifest: Manifest,
    rng: np.random.Generator,
) -> Observation:
    """Return a live cell's observation as a batch of one. `rng` samples the clouds."""
    base_from_camera, point_count = frame.base_from_camera, manifest.architecture.points
    object_view, socket_view = (
        (*crop_to_mask(frame.depth, mask, frame.intrinsics), base_from_camera)
        for mask in (object_mask, socket_mask)
    )
    object_points, object_centre = sample_cloud(*object_view, rng.random(point_count))
    socket_points, socket_centre = sample_cloud(*socket_view, rng.random(point_count))
    rim, rim_origin = compute_rim_grid(*socket_view, socket_points, socket_centre)
    patches = [
        compute_depth_patch(*object_view, object_centre),
        compute_depth_patch(*socket_view, socket_centre),
    ]
    return Observation(
        object_points=object_points[None],
        object_centre=object_centre[None],
        socket_points=socket_points[None],
        socket_centre=socket_centre[None],
        touch=tactile.difference_images[None],
        base_from_ee=base_from_ee[None],
        camera_position=base_from_camera[None, :3, 3],
        rim=rim[None],
        rim_origin=rim_origin[None],
        patches=np.array([patches]),
        raw_touch=tactile.raw_images[None],
    )
