"""A Kinova Gen3, for rendering only. Its joints follow the EE and are not simulated."""

import numpy as np
from scipy.spatial.transform import Rotation

from sim_trainer.physics import hand
from sim_trainer.sensors.meshes import (
    PALM_HEIGHT,
    RenderMesh,
    Surface,
    build_capsule_mesh,
    concatenate_meshes,
)

_JOINT_OFFSETS = np.array(
    [
        (0, 0, 0.15643),
        (0, 0.005375, -0.12838),
        (0, -0.21038, -0.006375),
        (0, 0.006375, -0.21038),
        (0, -0.20843, -0.006375),
        (0, 0.000175, -0.10593),
        (0, -0.10593, -0.000175),
        (0, 0, -0.061525),
    ]
)
"""The origins of the seven joints and of the flange, each in its parent link's frame."""
_PARENT_FROM_JOINT = np.tile(np.eye(4), (8, 1, 1))
_PARENT_FROM_JOINT[:, :3, 3] = _JOINT_OFFSETS
_PARENT_FROM_JOINT[:, :3, :3] = Rotation.from_euler(
    "x", np.pi / 2 * np.array([2, 1, -1, 1, -1, 1, -1, 2])[:, None]
).as_matrix()
_LINK_RADII = (0.046, 0.046, 0.044, 0.044, 0.037, 0.036, 0.036, 0.036)
HAND_DOWN_JOINT_ANGLES = np.radians([0, 25, 180, -85, 0, -70, 90])
"""The initial guess for inverse kinematics."""


def compute_link_poses(joint_angles: np.ndarray) -> np.ndarray:
    """Return base_from_link (9, 4, 4) for the base, the seven links and the flange."""
    joint_from_link = np.tile(np.eye(4), (8, 1, 1))
    rotations = Rotation.from_rotvec(np.outer(joint_angles, (0, 0, 1)))
    joint_from_link[:7, :3, :3] = rotations.as_matrix()
    poses = [np.eye(4)]
    for parent_from_link in _PARENT_FROM_JOINT @ joint_from_link:
        poses.append(poses[-1] @ parent_from_link)
    return np.array(poses)


def solve_inverse_kinematics(initial_angles: np.ndarray, base_from_ee: np.ndarray) -> np.ndarray:
    """Return joint angles (7,) near `initial_angles` that put the EE at `base_from_ee`."""
    angles, flange_target = initial_angles, base_from_ee @ (0, 0, hand.PALM_Z - PALM_HEIGHT, 1)
    for _ in range(50):
        poses = compute_link_poses(angles)
        flange = poses[-1]
        rotation = Rotation.from_matrix(base_from_ee[:3, :3] @ flange[:3, :3].T, assume_valid=True)
        error = np.concatenate([flange_target[:3] - flange[:3, 3], rotation.as_rotvec()])
        if np.abs(error).max() < 1e-4:
            break
        axes, origins = poses[1:8, :3, 2], poses[1:8, :3, 3]
        jacobian = np.hstack([np.cross(axes, flange[:3, 3] - origins), axes]).T
        angles = angles + np.clip(np.linalg.lstsq(jacobian, error)[0], -0.3, 0.3)
    return angles


def build_arm_mesh(first_body: int) -> RenderMesh:
    """Return a mesh whose bodies are those of `compute_link_poses`, numbered from `first_body`."""
    meshes = []
    for link, (offset, radius) in enumerate(zip(_JOINT_OFFSETS, _LINK_RADII, strict=True)):
        body = first_body + link
        meshes.append(build_capsule_mesh((0, 0, 0), offset, radius, body, Surface.ARM))
        # The dark ring at each actuator.
        meshes.append(
            build_capsule_mesh((0, 0, -0.004), (0, 0, 0.004), radius + 0.001, body, Surface.HAND)
        )
    return concatenate_meshes(meshes)
