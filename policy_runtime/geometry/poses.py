"""Operations on poses (4×4 homogeneous transforms) and twists (vx, vy, vz, wx, wy, wz)."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.transform import Rotation


def make_pose(position: Sequence[float] | np.ndarray, rotation: Rotation) -> np.ndarray:
    """Return the 4×4 transform with translation `position` (3,) and orientation `rotation`."""
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = rotation.as_matrix(), position
    return pose


def compute_pose_error(target: np.ndarray, pose: np.ndarray) -> np.ndarray:
    """Return the translation and rotation vector (6,) from `pose` to `target`, in base axes."""
    rotation_vector = Rotation.from_matrix(target[:3, :3] @ pose[:3, :3].T).as_rotvec()
    return np.hstack([target[:3, 3] - pose[:3, 3], rotation_vector])


def apply_pose_delta(pose: np.ndarray, delta: np.ndarray) -> np.ndarray:
    """Return `pose` displaced by `delta` (6,), in base axes. Inverts `compute_pose_error`."""
    displaced_pose = make_pose(pose[:3, 3] + delta[:3], Rotation.from_rotvec(delta[3:]))
    displaced_pose[:3, :3] @= pose[:3, :3]
    return displaced_pose


def shift_twist(twist: np.ndarray, offset: np.ndarray) -> np.ndarray:
    """Express a rigid body's `twist` at a point `offset` (3,) from its present reference point.

    All vectors are in base axes.
    """
    return np.hstack([twist[:3] + np.cross(twist[3:], offset), twist[3:]])


def make_look_at_pose(position: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Return `base_from_camera` for a camera at `position` that faces `target`, with no roll."""
    forward = (target - position) / np.linalg.norm(target - position)
    right = np.cross(forward, (0, 0, 1))
    right /= np.linalg.norm(right)
    pose = np.eye(4)
    pose[:3] = np.column_stack([right, np.cross(forward, right), forward, position])
    return pose
