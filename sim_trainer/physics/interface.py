"""The interface through which the task, the sensors and the learners use a physics engine."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from sim_trainer.physics import hand
from sim_trainer.physics.scene import SceneSpec

PHYSICS_THREAD_COUNT = min(len(os.sched_getaffinity(0)), 8)
"""More than eight threads only contend for the global interpreter lock."""
TICK_S = 0.025
"""The period at which the arm accepts a new twist."""
AUDIT_TIMESTEP_S = 0.001
"""The integration step of every evaluation and of the simulated cell."""
TRAINING_TIMESTEP_S = 0.005
CLOSING_TICKS = 22
"""The duration of closing the hand on a fixed part."""
SETTLING_TICKS = 10
"""The duration for which the part then settles in the grasp."""

# The layout of a scene's state vector. A backend may append further values.
HAND_SLICE = slice(0, 7)
"""The EE's position and wxyz quaternion."""
JOINT_SLICE = slice(7, 16)
"""For each finger: the proximal angle, the distal angle and the gel's shear displacement."""
PART_SLICE = slice(16, 23)
"""The part's position and wxyz quaternion."""
SERVO_SLICE = slice(23, 26)
"""Each finger's tendon target, in radians of the proximal pulley."""
HINGE_INDICES = [7, 8, 10, 11, 13, 14]

_GRASP_POSITION = np.array([0.0, 0.0, 0.5])
"""The EE's position while the hand closes, clear of the table and the socket."""
_HAND_DOWN_WXYZ = Rotation.from_matrix(hand.HAND_DOWN_ROTATION).as_quat(scalar_first=True)
_TENDON_STRETCH = np.array([finger.grip_torque for finger in hand.FINGERS]) / hand.TENDON_STIFFNESS
_MIN_FINGER_FORCE_N = 0.2


class PhysicsBackend(ABC):
    """Steps n scenes together. Poses are (n, 4, 4); forces and points are in the base frame."""

    def __init__(self, scenes: Sequence[SceneSpec]) -> None:
        self.scenes = scenes
        self.active_indices = np.arange(len(scenes))
        """The scenes that `tick` must advance. A backend may advance the others too."""

    @property
    @abstractmethod
    def base_from_ee(self) -> np.ndarray: ...

    @property
    @abstractmethod
    def base_from_part(self) -> np.ndarray: ...

    @property
    @abstractmethod
    def base_from_socket(self) -> np.ndarray: ...

    @property
    @abstractmethod
    def base_from_links(self) -> np.ndarray:
        """(n, 6, 4, 4): the three proximal finger links, then the three distal links."""

    @property
    @abstractmethod
    def finger_angles(self) -> np.ndarray:
        """(n, 6): the proximal and the distal joint angle of each finger in turn."""

    @property
    @abstractmethod
    def finger_forces(self) -> np.ndarray:
        """(n, 3, 3): the force that the part exerts on each fingertip."""

    @property
    @abstractmethod
    def finger_contacts(self) -> np.ndarray:
        """(n, 3, 3): the point at which each of `finger_forces` acts."""

    @property
    @abstractmethod
    def wrist_force(self) -> np.ndarray:
        """(n, 3): the net contact force on the hand."""

    @property
    @abstractmethod
    def socket_force(self) -> np.ndarray:
        """(n, 3): the net force that the socket exerts on the part."""

    @property
    @abstractmethod
    def socket_contact(self) -> np.ndarray:
        """(n, 3): the point at which `socket_force` acts."""

    @abstractmethod
    def tick(self, twist: np.ndarray) -> None:
        """Advance by `TICK_S`, with each EE moving at its row of `twist` (n, 6)."""

    @abstractmethod
    def place_socket(self, indices: np.ndarray, xy: np.ndarray, yaw: np.ndarray) -> None:
        """Move the selected sockets on the table instantaneously."""

    @abstractmethod
    def _get_states(self, indices: np.ndarray) -> np.ndarray:
        """Return a copy of the selected scenes' state vectors, one per row."""

    @abstractmethod
    def _set_states(self, indices: np.ndarray, states: np.ndarray, at_rest: bool) -> None:
        """Write the selected scenes' state vectors. `at_rest` also zeroes their velocities."""

    @abstractmethod
    def _close_hands(self, indices: np.ndarray, states: np.ndarray) -> None:
        """From `states`, close each hand on its fixed part, then free the part to settle."""

    @property
    def is_grasped(self) -> np.ndarray:
        """(n,): whether at least two fingertips are in contact with the part."""
        return (np.linalg.norm(self.finger_forces, axis=2) > _MIN_FINGER_FORCE_N).sum(1) >= 2

    def grasp_parts(self, indices: np.ndarray, rotations: Rotation) -> np.ndarray:
        """Grasp each selected part in free space, with the part at its one of `rotations`.

        Returns one state vector per index, for `restore_states`.
        """
        grasp_points = [self.scenes[index].assembly.grasp_point for index in indices]
        states = self._get_states(indices)
        states[:, HAND_SLICE] = *_GRASP_POSITION, *_HAND_DOWN_WXYZ
        states[:, JOINT_SLICE] = (hand.OPEN_ANGLE, 0, 0) * 3
        states[:, PART_SLICE] = np.hstack(
            [_GRASP_POSITION - rotations.apply(grasp_points), rotations.as_quat(scalar_first=True)]
        )
        self._close_hands(indices, states)
        return self._get_states(indices)

    def restore_states(self, indices: np.ndarray, states: np.ndarray) -> None:
        self._set_states(indices, states, at_rest=True)

    def translate_hand(self, indices: np.ndarray, displacements: np.ndarray) -> None:
        """Move each selected hand, together with its part, instantaneously."""
        states = self._get_states(indices)
        states[:, HAND_SLICE][:, :3] += displacements
        states[:, PART_SLICE][:, :3] += displacements
        self._set_states(indices, states, at_rest=False)

    def rotate_part(self, index: int, rotation: Rotation) -> None:
        """Rotate one part about the EE's origin instantaneously. `rotation` is in base axes."""
        indices = np.array([index])
        states = self._get_states(indices)
        part_pose, pivot = states[0, PART_SLICE], states[0, :3]
        part_pose[:3] = pivot + rotation.apply(part_pose[:3] - pivot)
        orientation = rotation * Rotation.from_quat(part_pose[3:], scalar_first=True)
        part_pose[3:] = orientation.as_quat(scalar_first=True)
        self._set_states(indices, states, at_rest=False)


BackendFactory = Callable[[Sequence[SceneSpec]], PhysicsBackend]


def compute_servo_targets(states: np.ndarray) -> np.ndarray:
    """Return targets (..., 3) that lead each tendon by a fixed stretch, for a constant force."""
    hinge_angles = states[..., HINGE_INDICES].reshape(*states.shape[:-1], 3, 2)
    return hinge_angles @ (1, hand.DISTAL_PULLEY) + _TENDON_STRETCH
