"""The simulated camera's intrinsics, placement, calibration error and depth noise."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from policy_runtime.calibration.viewpoint import CameraViewpoint
from policy_runtime.devices import Intrinsics
from policy_runtime.utils.jit import jit_kernel
from sim_trainer.constants import NOMINAL_RIM_POSITION
from sim_trainer.randomization import STANDARD_SENSORS, SensorRandomizationConfig

FIELD_OF_VIEW = 70.0
"""Horizontal, in degrees."""
DEPTH_NOISE = 0.001
"""The standard deviation of the depth noise, in metres."""
NOISE_BANK_MARGIN = 256
"""Noise is cropped from a bank this many pixels larger than the image: generating it takes 5 ms."""
EDGE_HOLE_PROBABILITY = 0.25
EDGE_OUTLIER_PROBABILITY = 0.15
"""The probability that an edge pixel's depth lies between the foreground and the background."""
INTERIOR_HOLE_PROBABILITY = 0.002
EDGE_THRESHOLD = 0.02
"""The relative change in inverse depth between neighbouring pixels that makes an edge."""


def create_intrinsics(field_of_view_degrees: float) -> Intrinsics:
    focal_length = float(336 / np.tan(np.radians(field_of_view_degrees / 2)))
    return Intrinsics(672, 376, focal_length, focal_length, 335.5, 187.5)


INTRINSICS = create_intrinsics(FIELD_OF_VIEW)


@dataclass(frozen=True)
class CameraMount:
    base_from_camera: np.ndarray
    """The true pose, from which images are rendered."""
    calibrated: np.ndarray
    """The same pose with calibration error, which is what the policy is given."""


def sample_camera_mount(
    rng: np.random.Generator, config: SensorRandomizationConfig = STANDARD_SENSORS
) -> CameraMount:
    """By default, the camera faces the robot across the socket, and looks down at about 33°."""
    viewpoint = CameraViewpoint(
        config.camera_bearing_degrees + rng.uniform(-1, 1) * config.camera_swing_degrees,
        config.camera_elevation_degrees + rng.uniform(-1, 1) * config.camera_rise_degrees,
        rng.uniform(*config.camera_distance),
    )
    pose = viewpoint.compute_camera_pose(NOMINAL_RIM_POSITION)
    calibrated = pose.copy()
    calibrated[:3, :3] @= Rotation.from_rotvec(rng.normal(0, np.radians(0.5), 3)).as_matrix()
    calibrated[:3, 3] += rng.normal(0, 0.002, 3)
    return CameraMount(pose, calibrated)


@cache
def get_noise_bank() -> np.ndarray:
    """Return (2, rows, columns): spatially correlated unit normal noise, then uniform noise."""
    rng = np.random.default_rng(0)
    shape = (INTRINSICS.height + NOISE_BANK_MARGIN, INTRINSICS.width + NOISE_BANK_MARGIN)
    correlated = cv2.GaussianBlur(rng.normal(size=shape), (0, 0), 1.5)
    return np.array([correlated / correlated.std(), rng.random(shape)], np.float32)


@jit_kernel
def add_depth_noise(
    inverse_depth: np.ndarray, noise_bank: np.ndarray, bank_row: int, bank_column: int
) -> np.ndarray:
    """Convert true inverse depth to a stereo camera's depth in metres, with NaN for holes.

    The noise is cropped from `noise_bank`, starting at (`bank_row`, `bank_column`).
    """
    height, width = inverse_depth.shape
    depth = np.empty_like(inverse_depth)
    for row in range(height):
        above, below = inverse_depth[max(row - 1, 0)], inverse_depth[min(row + 1, height - 1)]
        current = inverse_depth[row]
        normal = noise_bank[0, bank_row + row, bank_column:]
        uniform = noise_bank[1, bank_row + row, bank_column:]
        for column in range(width):
            value = current[column]
            left, right = current[max(column - 1, 0)], current[min(column + 1, width - 1)]
            low = min(above[column], below[column], left, right)
            high = max(above[column], below[column], left, right)
            step = (low if value - low > high - value else high) - value
            sample = uniform[column]
            if abs(step) > EDGE_THRESHOLD * value:
                if sample < EDGE_HOLE_PROBABILITY:
                    value = np.nan
                elif sample < EDGE_HOLE_PROBABILITY + EDGE_OUTLIER_PROBABILITY:
                    value += step * (sample - EDGE_HOLE_PROBABILITY) / EDGE_OUTLIER_PROBABILITY
            elif sample < INTERIOR_HOLE_PROBABILITY:
                value = np.nan
            depth[row, column] = 1 / value + DEPTH_NOISE * normal[column]
    return depth
