"""A kinematic stub of Isaac Gym's API, which asserts call order, tensor shapes and types.

Joints reach their targets in one step, the fingers stop at a fixed contact angle, and a grasped
part follows the hand. There is no collision detection.
"""

from __future__ import annotations

from pathlib import Path
from types import SimpleNamespace
from typing import Any
from xml.etree import ElementTree

import numpy as np

SIM_PHYSX, UP_AXIS_Z, CC_LAST_SUBSTEP, DOF_MODE_POS = 0, 1, 1, 1
AssetOptions = PlaneParams = Transform = SimpleNamespace
_CONTACT_ANGLE_RAD = -0.1
_GRIP_FORCE_N = 5.0
_DOF_PROPERTIES = [("stiffness", "f4"), ("damping", "f4"), ("armature", "f4"), ("driveMode", "i4")]


def Vec3(x: float, y: float, z: float) -> tuple[float, float, float]:
    return x, y, z


def SimParams() -> Any:
    return SimpleNamespace(physx=SimpleNamespace())


def _assign_indices(names: list[str]) -> dict[str, int]:
    """Index the names alphabetically, because Isaac Gym does not keep the URDF's order either."""
    return {name: index for index, name in enumerate(sorted(names))}


class Gym:
    def __init__(self) -> None:
        self._phase = "new"
        self._actors: list[Any] = []
        self._written_tensors: set[str] = set()
        """The tensors that have been set since the last step."""

    def create_sim(
        self, compute_device: int, graphics_device: int, engine_type: int, parameters: Any
    ) -> str:
        assert parameters.up_axis == UP_AXIS_Z and parameters.use_gpu_pipeline
        self._transition_phase("new", "building")
        return "sim"

    def add_ground(self, sim: str, plane: Any) -> None:
        assert self._phase == "building" and plane.normal == (0, 0, 1)

    def load_asset(self, sim: str, root: str, name: str, options: Any) -> Any:
        assert self._phase == "building" and not self._actors
        robot = ElementTree.parse(Path(root, name)).getroot()
        for collision in robot.iterfind(".//mesh/../.."):
            assert collision.find("sdf") is not None
        assert all(Path(root, mesh.attrib["filename"]).is_file() for mesh in robot.iter("mesh"))
        joints = [
            joint.attrib["name"] for joint in robot.iter("joint") if joint.get("type") != "fixed"
        ]
        links = [link.attrib["name"] for link in robot.iter("link")]
        assert options.fix_base_link != name.startswith("part")
        return SimpleNamespace(joints=_assign_indices(joints), links=_assign_indices(links))

    def get_asset_dof_dict(self, asset: Any) -> dict[str, int]:
        return asset.joints

    def get_asset_rigid_body_dict(self, asset: Any) -> dict[str, int]:
        return asset.links

    def create_env(self, sim: str, lower: Any, upper: Any, per_row: int) -> int:
        assert self._phase == "building"
        return len(self._actors) // 3

    def create_actor(
        self, env: int, asset: Any, pose: Any, name: str, group: int, filter: int
    ) -> int:
        assert env == group == len(self._actors) // 3 and bool(filter) == bool(asset.joints)
        self._actors.append(asset)
        return (len(self._actors) - 1) % 3

    def get_actor_rigid_shape_properties(self, env: int, actor: int) -> list[Any]:
        return [SimpleNamespace()]

    def set_actor_rigid_shape_properties(self, env: int, actor: int, shapes: list[Any]) -> None:
        assert self._phase == "building" and shapes[0].friction > 0

    def get_actor_dof_properties(self, env: int, actor: int) -> np.ndarray:
        return np.zeros(len(self._actors[actor].joints), _DOF_PROPERTIES)

    def set_actor_dof_properties(self, env: int, actor: int, properties: np.ndarray) -> None:
        assert (properties["driveMode"] == DOF_MODE_POS).all()
        assert (properties["stiffness"] > 0).all()

    def prepare_sim(self, sim: str) -> None:
        self._transition_phase("building", "ready")
        env_count, self._hand = len(self._actors) // 3, self._actors[0]
        self._state = {
            "roots": np.zeros((env_count, 3, 13), np.float32),
            "dofs": np.zeros((env_count, len(self._hand.joints), 2), np.float32),
            "forces": np.zeros((env_count, len(self._hand.links) + 2, 3), np.float32),
        }
        self._state["roots"][..., 6] = 1
        self._tensors = {
            name: np.zeros_like(array).reshape(-1, array.shape[2])
            for name, array in self._state.items()
        }

    def acquire_actor_root_state_tensor(self, sim: str) -> np.ndarray:
        return self._tensors["roots"]

    def acquire_dof_state_tensor(self, sim: str) -> np.ndarray:
        return self._tensors["dofs"]

    def acquire_net_contact_force_tensor(self, sim: str) -> np.ndarray:
        return self._tensors["forces"]

    def refresh_actor_root_state_tensor(self, sim: str) -> None:
        self._refresh_tensor("roots")

    def refresh_dof_state_tensor(self, sim: str) -> None:
        self._refresh_tensor("dofs")

    def refresh_net_contact_force_tensor(self, sim: str) -> None:
        self._refresh_tensor("forces")

    def set_actor_root_state_tensor_indexed(
        self, sim: str, tensor: Any, indices: Any, count: int
    ) -> None:
        self._record_write("roots", tensor, indices, count)
        # Quaternions are xyzw. Parts are nearly upright, and sockets rotate only about z.
        assert (np.abs(tensor[indices, 6]) > 0.7).all()
        assert not tensor[indices[indices % 3 == 2], 3:5].any()
        self._state["roots"].reshape(-1, 13)[indices] = tensor[indices]

    def set_dof_state_tensor_indexed(self, sim: str, tensor: Any, indices: Any, count: int) -> None:
        self._record_write("dofs", tensor, indices, count)
        assert not (indices % 3).any()
        dof_states, env_indices = self._state["dofs"], indices // 3
        dof_states[env_indices] = tensor.reshape(dof_states.shape)[env_indices]

    def set_dof_position_target_tensor(self, sim: str, targets: Any) -> None:
        assert targets.dtype == np.float32 and targets.size == len(self._tensors["dofs"])
        assert np.abs(targets).max() < np.pi
        self._targets = targets.reshape(len(self._state["dofs"]), -1)

    def simulate(self, sim: str) -> None:
        self._transition_phase("ready", "stepping")
        self._written_tensors.clear()
        joints, positions = self._hand.joints, self._state["dofs"][..., 0]
        prismatic_indices, previous_positions = [joints[name] for name in "xyz"], positions.copy()
        positions[:] = self._targets
        self._state["forces"][:] = 0
        for finger in ("right", "left", "thumb"):
            angle = positions[:, joints[f"{finger}_proximal"]]
            in_contact = angle >= _CONTACT_ANGLE_RAD
            angle[in_contact], positions[:, joints[f"{finger}_distal"]] = _CONTACT_ANGLE_RAD, 0.2
            for link, sign in ((self._hand.links[f"{finger}_shear"], 1), (-2, -1)):
                self._state["forces"][in_contact, link, 0] += sign * _GRIP_FORCE_N
        hand_translation = (positions - previous_positions)[:, prismatic_indices]
        self._state["roots"][in_contact, 1, :3] += hand_translation[in_contact]

    def fetch_results(self, sim: str, wait: bool) -> None:
        self._transition_phase("stepping", "ready")

    def _transition_phase(self, expected_phase: str, next_phase: str) -> None:
        assert self._phase == expected_phase
        self._phase = next_phase

    def _refresh_tensor(self, name: str) -> None:
        assert self._phase == "ready" and name not in self._written_tensors
        self._tensors[name][:] = self._state[name].reshape(self._tensors[name].shape)

    def _record_write(self, name: str, tensor: Any, indices: Any, count: int) -> None:
        """Reject a second write of a tensor in one step, since Isaac Gym applies only the last."""
        assert self._phase == "ready" and name not in self._written_tensors
        assert tensor.shape == self._tensors[name].shape and tensor.dtype == np.float32
        assert indices.dtype == np.int32 and indices.shape == (count,) and np.isfinite(tensor).all()
        self._written_tensors.add(name)


def acquire_gym() -> Gym:
    return Gym()
