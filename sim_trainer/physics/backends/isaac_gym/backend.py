"""The physics interface on Isaac Gym. It has been run only against a fake of that engine."""

import json
import os
import subprocess
import tempfile
import weakref
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing import Pipe
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from scipy.spatial.transform import RigidTransform, Rotation

from policy_runtime.errors import PegboardError
from sim_trainer.assemblies.triangulation import append_z, get_polygon_vertices
from sim_trainer.physics import hand
from sim_trainer.physics.backends.isaac_gym import assets, worker
from sim_trainer.physics.interface import (
    CLOSING_TICKS,
    HAND_SLICE,
    HINGE_INDICES,
    JOINT_SLICE,
    PART_SLICE,
    SERVO_SLICE,
    SETTLING_TICKS,
    TICK_S,
    TRAINING_TIMESTEP_S,
    PhysicsBackend,
    compute_servo_targets,
)
from sim_trainer.physics.scene import SceneSpec

_FORCE_SLICE = slice(SERVO_SLICE.stop, SERVO_SLICE.stop + 12)
"""The net contact forces on the three fingertips, then on the part. They are in the state vector
so that a restored grasp reports them before its first step."""
_POSE_TO_XYZW, _POSE_TO_WXYZ = [0, 1, 2, 4, 5, 6, 3], [0, 1, 2, 6, 3, 4, 5]
"""Column orders that convert a position and quaternion to Isaac Gym's convention and back."""
_HAND_DOWN = Rotation.from_matrix(hand.HAND_DOWN_ROTATION)
_ARM_STIFFNESS, _ARM_DAMPING = [1e6] * 3 + [1e4] * 3, [2e3] * 3 + [20.0] * 3


class IsaacGymBackend(PhysicsBackend):
    """Holds the state, and sends it to a worker process under `python` for each tick.

    Isaac Gym updates link poses only when it steps, so forward kinematics is computed here.
    """

    def __init__(self, scenes: Sequence[SceneSpec], python: Path) -> None:
        super().__init__(scenes)
        scene_count = len(scenes)
        self._states = np.zeros((scene_count, _FORCE_SLICE.stop))
        self._states[:, HAND_SLICE] = 0, 0, 0.5, *_HAND_DOWN.as_quat(scalar_first=True)
        self._states[:, PART_SLICE] = 0, 0.3, 0, 1, 0, 0, 0
        self._socket_poses = np.array([(0.5, 0, s.socket_depth, 1, 0, 0, 0) for s in scenes])
        self._target_poses = self._states[:, HAND_SLICE].copy()
        """The EE poses that the arm's position drives track."""
        self._is_dirty = np.ones(scene_count, bool)
        """The scenes whose state was changed here, and must be written to the engine."""
        self._outline_rings = np.array([scene.part.outline.exterior for scene in scenes])
        self._tip_vertices = [append_z(get_polygon_vertices(s.part.outline), 0) for s in scenes]
        self._python = python
        self._start_worker()
        self.tick(np.zeros((scene_count, 6)))

    @property
    def base_from_ee(self) -> np.ndarray:
        return _to_matrices(self._states[:, HAND_SLICE])

    @property
    def base_from_part(self) -> np.ndarray:
        return _to_matrices(self._states[:, PART_SLICE])

    @property
    def base_from_socket(self) -> np.ndarray:
        return _to_matrices(self._socket_poses)

    @property
    def base_from_links(self) -> np.ndarray:
        finger_joints = self._states[:, JOINT_SLICE].reshape(-1, 3, 3).transpose(1, 2, 0)
        base_from_ee, links = self.base_from_ee, []
        for finger, joints in zip(hand.FINGERS, finger_joints, strict=True):
            proximal_angle, distal_angle, shear = joints
            ee_from_pivot = RigidTransform.from_components(
                finger.pivot, Rotation.from_euler("z", finger.heading)
            ).as_matrix()
            proximal = base_from_ee @ ee_from_pivot @ _compute_hinge_transforms(proximal_angle, 0)
            distal = proximal @ _compute_hinge_transforms(distal_angle, hand.PROXIMAL_LENGTH)
            distal[:, :3, 3] += shear[:, None] * distal[:, :3, 2]
            links.append((proximal, distal))
        return np.concatenate(np.swapaxes(links, 0, 1)).swapaxes(0, 1)

    @property
    def finger_angles(self) -> np.ndarray:
        return self._states[:, HINGE_INDICES]

    @property
    def finger_forces(self) -> np.ndarray:
        return self._states[:, _FORCE_SLICE][:, :9].reshape(-1, 3, 3)

    @property
    def finger_contacts(self) -> np.ndarray:
        """The point of the part's wall nearest to each gel: Isaac Gym reports no contact points."""
        part = self.base_from_part
        sample_z = hand.DISTAL_LENGTH - np.linspace(0, hand.GEL_LENGTH, 4)
        part_from_tip = (np.linalg.inv(part)[:, None] @ self.base_from_links[:, 3:])[:, :, None]
        axis_points = part_from_tip[..., :3, 3] + sample_z[:, None] * part_from_tip[..., :3, 2]
        rings = self._outline_rings[:, None, None]
        lines = shapely.shortest_line(rings, shapely.points(axis_points[..., :2]))
        wall_xy = shapely.get_coordinates(lines)[::2].reshape(*lines.shape, 2)
        points = np.concatenate([wall_xy, axis_points[..., 2:]], axis=3)
        nearest = np.take_along_axis(points, shapely.length(lines).argmin(2)[..., None, None], 2)
        return nearest[:, :, 0] @ part[:, :3, :3].swapaxes(1, 2) + part[:, None, :3, 3]

    @property
    def wrist_force(self) -> np.ndarray:
        return self.finger_forces.sum(1)

    @property
    def socket_force(self) -> np.ndarray:
        """The net contact force on the part minus the fingers' contribution; zero below 0.05 N."""
        force = self._states[:, _FORCE_SLICE][:, 9:] + self.wrist_force
        return force * (np.linalg.norm(force, axis=1, keepdims=True) > 0.05)

    @property
    def socket_contact(self) -> np.ndarray:
        """Approximated by the part's lowest vertex."""
        poses = self.base_from_part
        lowest_vertices = [
            vertices[(vertices @ pose[2, :3]).argmin()]
            for vertices, pose in zip(self._tip_vertices, poses, strict=True)
        ]
        return np.matvec(poses[:, :3, :3], lowest_vertices) + poses[:, :3, 3]

    def tick(self, twist: np.ndarray) -> None:
        self._advance(twist, fixed_indices=np.zeros(0, int))

    def place_socket(self, indices: np.ndarray, xy: np.ndarray, yaw: np.ndarray) -> None:
        poses = self._socket_poses
        poses[indices, :2] = xy
        poses[indices, 3], poses[indices, 6] = np.cos(yaw / 2), np.sin(yaw / 2)
        self._is_dirty[indices] = True

    def _get_states(self, indices: np.ndarray) -> np.ndarray:
        return self._states[indices]

    def _set_states(self, indices: np.ndarray, states: np.ndarray, at_rest: bool) -> None:
        """The velocities are zeroed whatever the value of `at_rest`."""
        self._states[indices], self._target_poses[indices] = states, states[:, HAND_SLICE]
        self._is_dirty[indices] = True

    def _close_hands(self, indices: np.ndarray, states: np.ndarray) -> None:
        self._set_states(indices, states, at_rest=True)
        zero_twist = np.zeros((len(self.scenes), 6))
        for _ in range(CLOSING_TICKS):
            self._states[indices, PART_SLICE] = states[:, PART_SLICE]
            self._states[indices, SERVO_SLICE] = compute_servo_targets(self._states[indices])
            self._advance(zero_twist, fixed_indices=indices)
        for _ in range(SETTLING_TICKS):
            self.tick(zero_twist)

    def _advance(self, twist: np.ndarray, fixed_indices: np.ndarray) -> None:
        """Step one tick, with the parts of the scenes in `fixed_indices` held in place."""
        states, targets = self._states, self._target_poses
        previous_arm_targets = _compute_arm_joints(targets)
        orientation = Rotation.from_rotvec(twist[:, 3:] * TICK_S) * _to_rotations(targets)
        self._target_poses = np.hstack(
            [targets[:, :3] + twist[:, :3] * TICK_S, orientation.as_quat(scalar_first=True)]
        )
        response = self._send_request(
            dirty_indices=np.flatnonzero(self._is_dirty),
            fixed_indices=fixed_indices,
            joints=np.hstack([_compute_arm_joints(states[:, HAND_SLICE]), states[:, JOINT_SLICE]]),
            part_poses=states[:, PART_SLICE][:, _POSE_TO_XYZW],
            socket_poses=self._socket_poses[:, _POSE_TO_XYZW],
            servo_targets=states[:, SERVO_SLICE],
            arm_targets=previous_arm_targets,
            arm_target_change=_compute_arm_joints(self._target_poses) - previous_arm_targets,
        )
        self._is_dirty[:] = False
        joints = response["joints"]
        orientation = Rotation.from_euler("XYZ", joints[:, 3:6]) * _HAND_DOWN
        states[:, HAND_SLICE] = np.hstack([joints[:, :3], orientation.as_quat(scalar_first=True)])
        states[:, JOINT_SLICE] = joints[:, 6:]
        states[:, PART_SLICE] = response["part_poses"][:, _POSE_TO_WXYZ]
        states[:, _FORCE_SLICE] = response["forces"].reshape(len(states), -1)

    def _start_worker(self) -> None:
        python, directory = self._python, tempfile.TemporaryDirectory(prefix="pegboard-isaac-")
        _write_worker_inputs(self.scenes, Path(directory.name))
        self._connection, child_connection = Pipe()
        # Isaac Gym's modules look for libpython and for ninja on these paths.
        prefix, environment = python.absolute().parents[1], dict(os.environ)
        for name, subdirectory in (("LD_LIBRARY_PATH", "lib"), ("PATH", "bin")):
            entries = str(prefix / subdirectory), os.getenv(name)
            environment[name] = os.pathsep.join(filter(None, entries))
        descriptor = child_connection.fileno()
        command = [str(python), worker.__file__, directory.name, str(descriptor)]
        try:
            process = subprocess.Popen(command, pass_fds=[descriptor], env=environment)
        except OSError as error:
            raise PegboardError(f"Cannot run {python} for Isaac Gym ({error.strerror}).") from None
        finally:
            child_connection.close()
        weakref.finalize(self, _stop_worker, process, directory)

    def _send_request(self, **request: np.ndarray) -> dict[str, np.ndarray]:
        # If the worker has exited, its error message is still in the pipe.
        with suppress(ConnectionError):
            self._connection.send_bytes(worker.encode_message(request))
        try:
            response = worker.decode_message(self._connection.recv_bytes())
        except (EOFError, ConnectionError):
            response = {"error": np.array("its process ended; see the log")}
        if "error" in response:
            raise PegboardError(
                f"Isaac Gym failed under {self._python} ({response['error']}). It needs Python "
                "3.8 with isaacgym and torch, and an NVIDIA GPU."
            )
        return response


def _write_worker_inputs(scenes: Sequence[SceneSpec], directory: Path) -> None:
    """Write the URDF assets and `setup.json`, from which the worker builds the simulation."""
    assets.write_hand_urdf(directory / "hand.urdf")
    shape_indices = {scene: index for index, scene in enumerate(dict.fromkeys(scenes))}
    for scene, index in shape_indices.items():
        paths = directory / f"part{index}.urdf", directory / f"socket{index}.urdf"
        assets.write_assembly_urdfs(scene.assembly, *paths)
    finger_joints = hand.create_joint_specs(1)
    joints = finger_joints * 3
    setup: dict[str, Any] = {
        "timestep": TRAINING_TIMESTEP_S,
        "steps_per_tick": round(TICK_S / TRAINING_TIMESTEP_S),
        "joint_names": [
            *assets.ARM_JOINTS,
            *(f"{finger.name}_{joint.name}" for finger in hand.FINGERS for joint in finger_joints),
        ],
        "fingertip_names": [f"{finger.name}_shear" for finger in hand.FINGERS],
        "stiffness": _ARM_STIFFNESS
        + [joint.pulley**2 * hand.TENDON_STIFFNESS + joint.stiffness for joint in joints],
        "damping": _ARM_DAMPING + [joint.damping for joint in joints],
        "armature": [0.0] * 6 + [joint.armature for joint in joints],
        "rest_positions": [joint.rest_position for joint in joints],
        "pulleys": np.kron(np.eye(3), [joint.pulley for joint in finger_joints]).tolist(),
        "tendon_stiffness": hand.TENDON_STIFFNESS,
        "max_tendon_torque": hand.MAX_TENDON_TORQUE,
        "scenes": [
            {
                "shape_index": shape_indices[scene],
                "spring_stiffness": [
                    joint.stiffness for joint in hand.create_joint_specs(scene.finger_stiffness) * 3
                ],
                # For hand, part and socket. PhysX averages the friction of two surfaces.
                "frictions": [
                    2 * scene.finger_friction - scene.socket_friction,
                    *[scene.socket_friction] * 2,
                ],
            }
            for scene in scenes
        ],
    }
    (directory / "setup.json").write_text(json.dumps(setup))


def _stop_worker(
    process: subprocess.Popen[bytes], directory: tempfile.TemporaryDirectory[str]
) -> None:
    process.kill()
    process.wait()
    directory.cleanup()


def _to_rotations(poses: np.ndarray) -> Rotation:
    """`poses` is (n, 7): a position and a wxyz quaternion."""
    return Rotation.from_quat(poses[:, 3:], scalar_first=True)


def _to_matrices(poses: np.ndarray) -> np.ndarray:
    return RigidTransform.from_components(poses[:, :3], _to_rotations(poses)).as_matrix()


def _compute_arm_joints(ee_poses: np.ndarray) -> np.ndarray:
    """Return the positions (n, 6) of `assets.ARM_JOINTS` for `ee_poses` (n, 7)."""
    angles = (_to_rotations(ee_poses) * _HAND_DOWN.inv()).as_euler("XYZ")
    return np.hstack([ee_poses[:, :3], angles])


def _compute_hinge_transforms(angles: np.ndarray, offset_z: float) -> np.ndarray:
    """Return parent_from_child (n, 4, 4) for a hinge about y at `offset_z` along the parent."""
    rotations = Rotation.from_rotvec(np.outer(angles, (0, 1, 0)))
    return RigidTransform.from_components((0, 0, offset_z), rotations).as_matrix()
