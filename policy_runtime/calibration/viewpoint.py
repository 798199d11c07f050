"""The camera's position relative to the socket, and the range for which a policy was trained.

The field names of both classes are also keys in the API's set-up status.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from policy_runtime.geometry.poses import make_look_at_pose
from policy_runtime.policy.manifest import (
    NOMINAL_CAMERA_DISTANCES_M,
    NOMINAL_CAMERA_ELEVATION_DEG,
    Manifest,
)

_LOOK_AT_OFFSET_M = np.array([0, 0, 0.055])
"""From the socket to the point at the centre of the image, in base axes."""
_ANGLE_TOLERANCE_DEG = 5.0
_DISTANCE_TOLERANCE_M = 0.03
"""In training the socket was up to 28 mm from the position for which the camera was mounted."""


@dataclass(frozen=True)
class CameraViewpoint:
    """The camera's position in spherical coordinates centred on the socket, in base axes."""

    bearing_degrees: float
    """From +x toward +y."""
    elevation_degrees: float
    """Above the horizontal."""
    distance: float
    """In metres."""

    @staticmethod
    def from_positions(camera: np.ndarray, socket: np.ndarray) -> "CameraViewpoint":
        """Both positions have shape (3,), in metres in the base frame."""
        x, y, z = camera - socket
        bearing, elevation = math.atan2(y, x), math.atan2(z, math.hypot(x, y))
        return CameraViewpoint(math.degrees(bearing), math.degrees(elevation), math.hypot(x, y, z))

    def compute_camera_pose(self, socket_position: np.ndarray) -> np.ndarray:
        """Return `base_from_camera` for a camera at this viewpoint, aimed just above the socket."""
        angles = np.radians([-self.elevation_degrees, self.bearing_degrees])
        direction = Rotation.from_euler("yz", angles).apply((1, 0, 0))
        camera_position = socket_position + direction * self.distance
        return make_look_at_pose(camera_position, socket_position + _LOOK_AT_OFFSET_M)


@dataclass(frozen=True)
class ViewpointRange:
    """The minimum and maximum of each `CameraViewpoint` coordinate."""

    bearing_degrees: tuple[float, float]
    elevation_degrees: tuple[float, float]
    distance: tuple[float, float]

    @staticmethod
    def from_manifest(manifest: Manifest) -> "ViewpointRange":
        """Return the range over which the camera was randomised in a policy's training."""
        camera = manifest.camera
        bearing, bearing_range = camera.camera_bearing_degrees, camera.camera_swing_degrees
        elevation, elevation_range = camera.camera_elevation_degrees, camera.camera_rise_degrees
        return ViewpointRange(
            (bearing - bearing_range, bearing + bearing_range),
            (elevation - elevation_range, elevation + elevation_range),
            camera.camera_distance,
        )

    def describe_violation(self, viewpoint: CameraViewpoint) -> str | None:
        """Return a message about the first coordinate that is out of range, or None."""
        centre_bearing = sum(self.bearing_degrees) / 2
        bearing = (viewpoint.bearing_degrees - centre_bearing + 180) % 360 - 180 + centre_bearing
        elevation, distance = viewpoint.elevation_degrees, viewpoint.distance
        for name, value, (minimum, maximum), tolerance, scale, unit in (
            ("bearing", bearing, self.bearing_degrees, _ANGLE_TOLERANCE_DEG, 1, "°"),
            ("elevation", elevation, self.elevation_degrees, _ANGLE_TOLERANCE_DEG, 1, "°"),
            ("distance", distance, self.distance, _DISTANCE_TOLERANCE_M, 1000, " mm"),
        ):
            if not minimum - tolerance <= value <= maximum + tolerance:
                return (
                    f"The camera's {name} from the socket is {value * scale:.0f}{unit}, and the "
                    f"policy was trained for {minimum * scale:.0f} to {maximum * scale:.0f}{unit}."
                )
        return None


def compute_nominal_camera_pose(socket_position: np.ndarray) -> np.ndarray:
    """Return `base_from_camera` at the centre of the default training range."""
    distance = sum(NOMINAL_CAMERA_DISTANCES_M) / 2
    viewpoint = CameraViewpoint(0, NOMINAL_CAMERA_ELEVATION_DEG, distance)
    return viewpoint.compute_camera_pose(socket_position)
