"""The physics interface on MuJoCo."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import cast

import mujoco
import numpy as np

from sim_trainer.physics import hand
from sim_trainer.physics.backends.mujoco.model import HAND_DOF_COUNT, build_model
from sim_trainer.physics.backends.mujoco.readout import (
    FIXTURE_MOCAP,
    SOCKET_FORCE,
    SOCKET_MOCAP,
    MujocoReadout,
)
from sim_trainer.physics.interface import (
    CLOSING_TICKS,
    PART_SLICE,
    SERVO_SLICE,
    SETTLING_TICKS,
    TICK_S,
    compute_servo_targets,
)
from sim_trainer.physics.scene import SceneSpec


class MujocoBackend(MujocoReadout):
    """Steps each scene's own model and data on a thread pool.

    `mujoco.batch` needs models of equal sizes, and the number of convex pieces varies by outline.
    """

    def __init__(self, scenes: Sequence[SceneSpec], timestep: float, thread_count: int = 1) -> None:
        self.models = [build_model(scene, timestep) for scene in scenes]
        super().__init__(scenes, self.models[0])
        self.datas = [mujoco.MjData(model) for model in self.models]
        self.peak_force: np.ndarray | None = None
        """Set it to zeros (n,) to record the largest `socket_force` norm over all physics steps."""
        self._thread_count = thread_count
        self._thread_pool = ThreadPoolExecutor()
        self._steps_per_tick = round(TICK_S / timestep)
        self._field_views = {
            field: [getattr(data, field) for data in self.datas]
            for field in ("qpos", "qvel", "xpos", "xmat", "sensordata")
        }
        self._field_cache: dict[str, np.ndarray] = {}

    @property
    def part_speed(self) -> np.ndarray:
        """(n,): the part's linear speed."""
        return np.linalg.norm(self._read_field("qvel")[:, -6:-3], axis=1)

    def tick(self, twist: np.ndarray) -> None:
        hand_velocities = self._compute_hand_qvel(twist)
        for qvel, velocity in zip(self._field_views["qvel"], hand_velocities, strict=True):
            qvel[:HAND_DOF_COUNT] = velocity
        step = self._step if self.peak_force is None else self._step_and_record_peak_force
        self._run_on_scenes(step, self.active_indices)

    def place_socket(self, indices: np.ndarray, xy: np.ndarray, yaw: np.ndarray) -> None:
        for index, position, angle in zip(indices, xy, yaw, strict=True):
            data = self.datas[index]
            data.mocap_pos[SOCKET_MOCAP, :2] = position
            data.mocap_quat[SOCKET_MOCAP] = (np.cos(angle / 2), 0, 0, np.sin(angle / 2))
        self._run_on_scenes(self._run_forward, indices)

    def open_hands(self, indices: np.ndarray) -> None:
        for index in indices:
            self.datas[index].ctrl = hand.OPEN_ANGLE

    def tighten_grip(self, index: int) -> None:
        """Update one hand's servo targets. Call it every tick while the hand closes."""
        self.datas[index].ctrl = compute_servo_targets(self.datas[index].qpos)

    def _get_states(self, indices: np.ndarray) -> np.ndarray:
        states = np.empty((len(indices), SERVO_SLICE.stop))
        for state, index in zip(states, indices, strict=True):
            data = self.datas[index]
            state[: PART_SLICE.stop], state[SERVO_SLICE] = data.qpos, data.ctrl
        return states

    def _set_states(self, indices: np.ndarray, states: np.ndarray, at_rest: bool) -> None:
        for index, state in zip(indices, states, strict=True):
            data = self.datas[index]
            data.qpos, data.ctrl = state[: PART_SLICE.stop], state[SERVO_SLICE]
            if at_rest:
                data.qvel = 0
        self._run_on_scenes(self._run_forward, indices)

    def _close_hands(self, indices: np.ndarray, states: np.ndarray) -> None:
        states_by_index = dict(zip(indices, states, strict=True))
        self._run_on_scenes(lambda index: self._close_hand(index, states_by_index[index]), indices)

    def _close_hand(self, index: int, state: np.ndarray) -> None:
        data = self.datas[index]
        mujoco.mj_resetData(self.models[index], data)
        data.qpos = state[: PART_SLICE.stop]
        data.mocap_pos[FIXTURE_MOCAP] = state[PART_SLICE][:3]
        data.mocap_quat[FIXTURE_MOCAP] = state[PART_SLICE][3:]
        data.eq_active = 1
        for _ in range(CLOSING_TICKS):
            self.tighten_grip(index)
            self._step(index)
        data.eq_active = 0
        self._step(index, SETTLING_TICKS)

    def _step(self, index: int, tick_count: int = 1) -> None:
        mujoco.mj_step(self.models[index], self.datas[index], self._steps_per_tick * tick_count)

    def _step_and_record_peak_force(self, index: int) -> None:
        model, data = self.models[index], self.datas[index]
        sensor_data = self._field_views["sensordata"][index]
        peaks = cast(np.ndarray, self.peak_force)
        for _ in range(self._steps_per_tick):
            mujoco.mj_step(model, data)
            peaks[index] = max(peaks[index], math.hypot(*sensor_data[SOCKET_FORCE]))

    def _run_forward(self, index: int) -> None:
        mujoco.mj_forward(self.models[index], self.datas[index])

    def _run_on_scenes(self, function: Callable[[int], None], indices: np.ndarray) -> None:
        """Call `function` for each index, then invalidate the field cache.

        This thread and the pool's threads consume one shared iterator, which balances the load.
        """
        pending = iter(indices.tolist())
        futures = [
            self._thread_pool.submit(lambda: list(map(function, pending)))
            for _ in range(self._thread_count - 1)
        ]
        list(map(function, pending))
        for future in futures:
            future.result()
        self._field_cache = {}

    def _read_field(self, field: str) -> np.ndarray:
        if field not in self._field_cache:
            self._field_cache[field] = np.array(self._field_views[field])
        return self._field_cache[field]

    def _read_poses(self, bodies: int | tuple[int, ...]) -> np.ndarray:
        position = self._read_field("xpos")[:, bodies]
        pose = np.zeros((*position.shape[:-1], 4, 4))
        pose[..., :3, :3] = self._read_field("xmat")[:, bodies].reshape(*position.shape, 3)
        pose[..., :3, 3] = position
        pose[..., 3, 3] = 1
        return pose
