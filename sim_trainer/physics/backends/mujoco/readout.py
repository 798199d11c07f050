"""Poses and forces read from the MuJoCo model's state, for MuJoCo and MuJoCo Warp alike."""

from abc import abstractmethod
from collections.abc import Sequence

import mujoco
import numpy as np

from sim_trainer.physics import hand
from sim_trainer.physics.interface import HINGE_INDICES, PhysicsBackend
from sim_trainer.physics.scene import SceneSpec

SOCKET_MOCAP, FIXTURE_MOCAP = 0, 1
"""The indices of the model's mocap bodies."""
SOCKET_FORCE = slice(21, 24)
"""In `sensordata`: the force that the part exerts on the socket."""


class MujocoReadout(PhysicsBackend):
    """The read-only half of `PhysicsBackend`, for the model that `build_model` compiles."""

    def __init__(self, scenes: Sequence[SceneSpec], model: mujoco.MjModel) -> None:
        super().__init__(scenes)
        self._hand_body, self._part_body, self._socket_body = (
            model.body(name).id for name in ("hand", "part", "socket")
        )
        self._link_bodies = tuple(
            model.body(f"{finger.name}_{link}").id
            for link in ("proximal", "distal")
            for finger in hand.FINGERS
        )

    @abstractmethod
    def _read_field(self, field: str) -> np.ndarray:
        """Return an `MjData` field, with one row per scene."""

    @abstractmethod
    def _read_poses(self, bodies: int | tuple[int, ...]) -> np.ndarray:
        """Return base_from_body: (n, 4, 4) for one body, or (n, len(bodies), 4, 4)."""

    @property
    def base_from_ee(self) -> np.ndarray:
        return self._read_poses(self._hand_body)

    @property
    def base_from_part(self) -> np.ndarray:
        return self._read_poses(self._part_body)

    @property
    def base_from_socket(self) -> np.ndarray:
        return self._read_poses(self._socket_body)

    @property
    def base_from_links(self) -> np.ndarray:
        return self._read_poses(self._link_bodies)

    @property
    def finger_angles(self) -> np.ndarray:
        return self._read_field("qpos")[:, HINGE_INDICES]

    @property
    def finger_forces(self) -> np.ndarray:
        return -self._read_field("sensordata")[:, :18].reshape(-1, 3, 6)[..., :3]

    @property
    def finger_contacts(self) -> np.ndarray:
        return self._read_field("sensordata")[:, :18].reshape(-1, 3, 6)[..., 3:]

    @property
    def wrist_force(self) -> np.ndarray:
        return -self._read_field("sensordata")[:, 18:21]

    @property
    def socket_force(self) -> np.ndarray:
        return -self._read_field("sensordata")[:, SOCKET_FORCE]

    @property
    def socket_contact(self) -> np.ndarray:
        return self._read_field("sensordata")[:, 24:27]

    def _compute_hand_qvel(self, twist: np.ndarray) -> np.ndarray:
        """Convert twists (n, 6) in base axes: a free joint's angular velocity is in body axes."""
        rotation = self.base_from_ee[:, :3, :3]
        return np.hstack([twist[:, :3], np.einsum("nji,nj->ni", rotation, twist[:, 3:])])
