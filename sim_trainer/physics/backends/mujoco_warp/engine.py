"""The physics interface on MuJoCo Warp."""

from collections.abc import Callable, Sequence

import mujoco_warp
import numpy as np
import torch
import warp as wp

from sim_trainer.device.launch import use_device
from sim_trainer.physics.backends.mujoco.model import HAND_DOF_COUNT
from sim_trainer.physics.backends.mujoco.readout import FIXTURE_MOCAP, SOCKET_MOCAP, MujocoReadout
from sim_trainer.physics.backends.mujoco_warp.model import build_batched_model
from sim_trainer.physics.interface import (
    CLOSING_TICKS,
    PART_SLICE,
    SERVO_SLICE,
    SETTLING_TICKS,
    TICK_S,
    TRAINING_TIMESTEP_S,
    compute_servo_targets,
)
from sim_trainer.physics.scene import SceneSpec

_MEAN_CONTACT_CAPACITY = 48
"""Per world. All worlds share one buffer, which also holds the broad phase's candidate pairs."""
_CONSTRAINT_CAPACITY = 192
"""Rows per world. A contact takes three, or four on a fingertip."""
_MIN_CONTACT_CAPACITY = 1024
_STATE_FIELDS = ("qpos", "qvel", "qacc_warmstart", "ctrl", "mocap_pos", "mocap_quat", "eq_active")


class MujocoWarpBackend(MujocoReadout):
    """Steps all scenes together on `device`, in float32. It steps inactive ones too.

    The state stays on the device. A field is copied to the host when it is first read after a step.
    """

    def __init__(self, scenes: Sequence[SceneSpec], device: torch.device) -> None:
        self.device = device
        with use_device(device):
            host_model, self._model = build_batched_model(scenes, TRAINING_TIMESTEP_S)
            self._data = mujoco_warp.make_data(
                host_model,
                len(scenes),
                naconmax=max(_MEAN_CONTACT_CAPACITY * len(scenes), _MIN_CONTACT_CAPACITY),
                njmax=_CONSTRAINT_CAPACITY,
            )
            self._body_poses = wp.zeros((len(scenes), host_model.nbody), dtype=wp.mat44)
            self._tensors = {
                field: wp.to_torch(getattr(self._data, field))
                for field in (*_STATE_FIELDS, "sensordata")
            }
            # The model's initial state has the hand and the part inside the table.
            self._tensors["qpos"][:, 2], self._tensors["qpos"][:, PART_SLICE.start + 2] = 0.5, 1.0
            self._run_tick = self._compile(mujoco_warp.step, round(TICK_S / TRAINING_TIMESTEP_S))
            self._run_forward = self._compile(mujoco_warp.forward, 1)
        super().__init__(scenes, host_model)
        self._host_cache: dict[object, np.ndarray] = {}
        self._needs_forward = True
        self.place_socket(self.active_indices, np.zeros((len(scenes), 2)), np.zeros(len(scenes)))

    def tick(self, twist: np.ndarray) -> None:
        self._tensors["qvel"][:, :HAND_DOF_COUNT] = self._upload(self._compute_hand_qvel(twist))
        self._step()

    def place_socket(self, ids: np.ndarray, xy: np.ndarray, yaw: np.ndarray) -> None:
        zeros, depths = np.zeros(len(ids)), [self.scenes[i].socket_depth for i in ids]
        wxyz = np.column_stack([np.cos(yaw / 2), zeros, zeros, np.sin(yaw / 2)])
        self._write(ids, SOCKET_MOCAP, mocap_pos=np.column_stack([xy, depths]), mocap_quat=wxyz)

    def _get_states(self, ids: np.ndarray) -> np.ndarray:
        states = torch.hstack([self._tensors["qpos"], self._tensors["ctrl"]])
        return states[ids].double().cpu().numpy()

    def _set_states(self, ids: np.ndarray, states: np.ndarray, at_rest: bool) -> None:
        self._write(ids, qpos=states[:, : PART_SLICE.stop], ctrl=states[:, SERVO_SLICE])
        if at_rest:
            self._write(ids, qvel=0, qacc_warmstart=0)

    def _close_hands(self, ids: np.ndarray, states: np.ndarray) -> None:
        """The other scenes are stepped meanwhile, and then get their states back."""
        others = np.setdiff1d(np.arange(len(self.scenes)), ids)
        saved = {field: self._tensors[field][others] for field in _STATE_FIELDS}
        self._set_states(ids, states, at_rest=True)
        part = states[:, PART_SLICE]
        self._write(ids, FIXTURE_MOCAP, mocap_pos=part[:, :3], mocap_quat=part[:, 3:])
        self._write(ids, eq_active=True)
        for _ in range(CLOSING_TICKS):
            self._write(ids, ctrl=compute_servo_targets(self._get_states(ids)))
            self._step()
        self._write(ids, eq_active=False)
        for _ in range(SETTLING_TICKS):
            self._step()
        for field, values in saved.items():
            self._tensors[field][others] = values
        self._needs_forward = True

    def _step(self) -> None:
        self._run_tick()
        self._needs_forward, self._host_cache = False, {}

    def _write(self, ids: np.ndarray, *index: int, **fields: np.ndarray | float) -> None:
        """Set `field[ids, *index]` for each of the `MjData` fields given."""
        rows = torch.as_tensor(ids, device=self.device)
        for field, values in fields.items():
            tensor = self._tensors[field]
            tensor[rows, *index] = self._upload(values).to(tensor.dtype)
        self._needs_forward = True

    def _upload(self, values: np.ndarray | float) -> torch.Tensor:
        return torch.as_tensor(values, dtype=torch.float32, device=self.device)

    def _read_field(self, field: str) -> np.ndarray:
        return self._download(field, lambda: self._tensors[field])

    def _read_poses(self, bodies: int | tuple[int, ...]) -> np.ndarray:
        return self._download(bodies, lambda: wp.to_torch(self._body_poses)[:, bodies])

    def _download(self, key: object, get_tensor: Callable[[], torch.Tensor]) -> np.ndarray:
        # Deferred until a read, since one reset makes several writes.
        if self._needs_forward:
            self._run_forward()
            self._needs_forward, self._host_cache = False, {}
        if key not in self._host_cache:
            self._host_cache[key] = get_tensor().double().cpu().numpy()
        return self._host_cache[key]

    def _compile(
        self, advance: Callable[[mujoco_warp.Model, mujoco_warp.Data], None], repeat_count: int
    ) -> Callable[[], None]:
        """Return a function that calls `advance` `repeat_count` times, then updates the poses.

        On a GPU it launches one CUDA graph, in place of hundreds of kernel launches from Python.
        """
        model, data, poses, device = self._model, self._data, self._body_poses, self.device

        def launch_kernels() -> None:
            with use_device(device):
                for _ in range(repeat_count):
                    advance(model, data)
                wp.launch(_compute_poses, poses.shape, [data.xpos, data.xquat], [poses])

        if device.type == "cpu":
            return launch_kernels
        with wp.ScopedCapture() as capture:
            launch_kernels()

        def launch_graph() -> None:
            with use_device(device):
                wp.capture_launch(capture.graph)

        return launch_graph


@wp.kernel
def _compute_poses(
    positions: wp.array2d[wp.vec3],
    quaternions_wxyz: wp.array2d[wp.quat],
    poses: wp.array2d[wp.mat44],
) -> None:
    world, body = wp.tid()
    wxyz = quaternions_wxyz[world, body]
    rotation = wp.normalize(wp.quat(wxyz[1], wxyz[2], wxyz[3], wxyz[0]))
    poses[world, body] = wp.transform_to_matrix(wp.transform(positions[world, body], rotation))
