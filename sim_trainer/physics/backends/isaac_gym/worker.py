"""A standalone Python 3.8 script that steps Isaac Gym. It imports nothing from Pegboard.

Its arguments are a directory that holds `setup.json` and the assets, and the file descriptor of a
socket. Each message is an .npz archive. Quaternions here are in Isaac Gym's order, xyzw.
"""

from __future__ import annotations

import io
import json
import os
import sys
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np

_ACTOR_NAMES = ("hand", "part", "socket")
_HAND, _PART, _SOCKET = range(3)
"""The index of each actor within an environment."""


class IsaacGymWorker:
    """One Isaac Gym simulation, with an environment for each scene."""

    def __init__(self, directory: Path) -> None:
        # Isaac Gym raises an error if it is imported after torch.
        from isaacgym import gymapi, gymtorch  # isort: skip
        import torch  # isort: skip

        self._api, self._gymtorch, self._torch = gymapi, gymtorch, torch
        self._directory = directory
        self._setup = json.loads((directory / "setup.json").read_text())
        self._gym = gym = gymapi.acquire_gym()
        self._sim = sim = gym.create_sim(0, -1, gymapi.SIM_PHYSX, self._create_parameters())
        if sim is None:
            raise RuntimeError("Isaac Gym could not create a simulation. It needs an NVIDIA GPU")
        self._create_environments()
        gym.prepare_sim(sim)
        scenes = self._setup["scenes"]
        self._root_states = gymtorch.wrap_tensor(gym.acquire_actor_root_state_tensor(sim))
        self._dof_states = gymtorch.wrap_tensor(gym.acquire_dof_state_tensor(sim))
        self._forces = gymtorch.wrap_tensor(gym.acquire_net_contact_force_tensor(sim))
        self._spring_stiffness = np.array([scene["spring_stiffness"] for scene in scenes])
        self._joint_positions = np.zeros((len(scenes), len(self._dof_indices)))
        self._index_tensors: dict[int, Any] = {}
        gym.refresh_actor_root_state_tensor(sim)

    def step(self, request: Any) -> dict[str, np.ndarray]:
        """Advance one tick. `IsaacGymBackend._advance` builds `request`."""
        gym, sim, step_count = self._gym, self._sim, self._setup["steps_per_tick"]
        self._set_joint_positions(request["dirty_indices"], request["joints"])
        for step in range(step_count):
            # A fixed part is returned to its pose before every step.
            indices = request["dirty_indices"] if step == 0 else request["fixed_indices"]
            self._set_body_poses(indices, request["part_poses"], request["socket_poses"])
            arm = request["arm_targets"] + request["arm_target_change"] * (step + 1) / step_count
            fingers = self._compute_finger_targets(request["servo_targets"])
            targets = np.zeros(self._joint_positions.shape, np.float32)
            targets[:, self._dof_indices] = np.hstack([arm, fingers])
            # The tensor must outlive the step, since Isaac Gym holds only a pointer to it.
            tensor = self._to_tensor(targets.ravel())
            gym.set_dof_position_target_tensor(sim, self._gymtorch.unwrap_tensor(tensor))
            gym.simulate(sim)
            gym.fetch_results(sim, True)
            gym.refresh_dof_state_tensor(sim)
            gym.refresh_actor_root_state_tensor(sim)
            self._joint_positions = self._to_array(self._dof_states)[:, self._dof_indices, 0]
        gym.refresh_net_contact_force_tensor(sim)
        return {
            "joints": self._joint_positions,
            "part_poses": self._to_array(self._root_states)[:, _PART, :7],
            "forces": self._to_array(self._forces)[:, self._contact_bodies],
        }

    def _compute_finger_targets(self, servo_targets: np.ndarray) -> np.ndarray:
        """Emulate tendons, which URDF lacks: offset each drive's target by torque / stiffness."""
        setup, angles = self._setup, self._joint_positions[:, 6:]
        pulleys = np.array(setup["pulleys"])
        tendon_torques = setup["tendon_stiffness"] * (servo_targets - angles @ pulleys.T)
        torques = tendon_torques.clip(0, setup["max_tendon_torque"]) @ pulleys
        torques += self._spring_stiffness * (setup["rest_positions"] - angles)
        return angles + torques / setup["stiffness"][6:]

    def _set_joint_positions(self, indices: np.ndarray, joints: np.ndarray) -> None:
        if len(indices):
            self._joint_positions[indices] = joints[indices]
            states = self._to_array(self._dof_states)
            states[indices] = 0
            states[indices[:, None], self._dof_indices, 0] = joints[indices]
            setter = self._gym.set_dof_state_tensor_indexed
            self._write_states(setter, self._dof_states, states, indices * 3 + _HAND)

    def _set_body_poses(self, indices: np.ndarray, parts: np.ndarray, sockets: np.ndarray) -> None:
        if len(indices):
            states = self._to_array(self._root_states)
            states[indices, _PART:] = 0
            states[indices, _PART, :7] = parts[indices]
            states[indices, _SOCKET, :7] = sockets[indices]
            actors = np.concatenate([indices * 3 + _PART, indices * 3 + _SOCKET])
            setter = self._gym.set_actor_root_state_tensor_indexed
            self._write_states(setter, self._root_states, states, actors)

    def _write_states(
        self, setter: Any, state_tensor: Any, states: np.ndarray, actors: np.ndarray
    ) -> None:
        state_tensor.copy_(self._to_tensor(states.reshape(state_tensor.shape)))
        # The indices must also outlive the step.
        indices = self._index_tensors[id(state_tensor)] = self._to_tensor(actors.astype(np.int32))
        unwrap = self._gymtorch.unwrap_tensor
        setter(self._sim, unwrap(state_tensor), unwrap(indices), len(actors))

    def _to_array(self, tensor: Any) -> np.ndarray:
        """Return a copy of a state tensor with shape (scenes, items per scene, values)."""
        scene_count = len(self._joint_positions)
        return tensor.cpu().numpy().reshape(scene_count, -1, tensor.shape[-1]).copy()

    def _to_tensor(self, array: np.ndarray) -> Any:
        return self._torch.from_numpy(array).to(self._root_states.device)

    def _create_parameters(self) -> Any:
        api = self._api
        parameters = api.SimParams()
        parameters.dt, parameters.substeps = self._setup["timestep"], 1
        parameters.up_axis, parameters.gravity = api.UP_AXIS_Z, api.Vec3(0, 0, -9.81)
        parameters.use_gpu_pipeline = True
        physx = parameters.physx
        physx.use_gpu, physx.solver_type = True, 1
        physx.num_position_iterations, physx.num_velocity_iterations = 16, 0
        physx.contact_offset, physx.rest_offset = 0.002, 0.0
        physx.max_depenetration_velocity = 5.0
        physx.max_gpu_contact_pairs, physx.default_buffer_size_multiplier = 2**23, 8.0
        physx.contact_collection = api.CC_LAST_SUBSTEP
        return parameters

    def _load_asset(self, name: str, is_fixed: bool) -> Any:
        options = self._api.AssetOptions()
        options.fix_base_link, options.thickness = is_fixed, 0.0
        return self._gym.load_asset(self._sim, str(self._directory), name, options)

    def _create_environments(self) -> None:
        api, gym, sim, setup = self._api, self._gym, self._sim, self._setup
        ground = api.PlaneParams()
        ground.normal = api.Vec3(0, 0, 1)
        gym.add_ground(sim, ground)
        hand = self._load_asset("hand.urdf", is_fixed=True)
        assemblies = {
            index: (
                self._load_asset(f"part{index}.urdf", is_fixed=False),
                self._load_asset(f"socket{index}.urdf", is_fixed=True),
            )
            for index in {scene["shape_index"] for scene in setup["scenes"]}
        }
        # Isaac Gym numbers joints and bodies in its own order. The part follows the hand's bodies.
        dofs, bodies = gym.get_asset_dof_dict(hand), gym.get_asset_rigid_body_dict(hand)
        self._dof_indices = np.array([dofs[name] for name in setup["joint_names"]])
        self._contact_bodies = [*(bodies[name] for name in setup["fingertip_names"]), len(bodies)]
        for group, scene in enumerate(setup["scenes"]):
            env = gym.create_env(sim, api.Vec3(-0.5, -0.5, 0), api.Vec3(0.5, 0.5, 1), 64)
            for index, asset in enumerate((hand, *assemblies[scene["shape_index"]])):
                # Shapes that share a filter bit do not collide. Only the hand's have one.
                collision_filter = int(index == _HAND)
                actor = gym.create_actor(
                    env, asset, api.Transform(), _ACTOR_NAMES[index], group, collision_filter
                )
                surfaces = gym.get_actor_rigid_shape_properties(env, actor)
                for surface in surfaces:
                    surface.friction = scene["frictions"][index]
                gym.set_actor_rigid_shape_properties(env, actor, surfaces)
                if index == _HAND:
                    drives = gym.get_actor_dof_properties(env, actor)
                    drives["driveMode"].fill(int(api.DOF_MODE_POS))
                    for key in ("stiffness", "damping", "armature"):
                        drives[key][self._dof_indices] = setup[key]
                    gym.set_actor_dof_properties(env, actor, drives)


def encode_message(arrays: dict[str, Any]) -> bytes:
    file = io.BytesIO()
    np.savez(file, **arrays)
    return file.getvalue()


def decode_message(message: bytes) -> dict[str, np.ndarray]:
    return dict(np.load(io.BytesIO(message)))


def main() -> None:
    connection = Connection(int(sys.argv[2]))
    try:
        worker = IsaacGymWorker(Path(sys.argv[1]))
        while True:
            request = decode_message(connection.recv_bytes())
            connection.send_bytes(encode_message(worker.step(request)))
    except (EOFError, ConnectionError):
        # Isaac Gym is known to crash during interpreter shutdown, so that is skipped.
        os._exit(0)
    except Exception as error:
        connection.send_bytes(encode_message({"error": f"{type(error).__name__}: {error}"}))
        raise


if __name__ == "__main__":
    main()
