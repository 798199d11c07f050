"""One evaluation episode."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from scipy.spatial.transform import Rotation

from policy_runtime.policy.actions import ActionScale
from policy_runtime.telemetry.reason_codes import ReasonCode
from sim_trainer.assemblies.prism import Part
from sim_trainer.physics.backends.mujoco.backend import MujocoBackend
from sim_trainer.physics.interface import AUDIT_TIMESTEP_S
from sim_trainer.physics.scene import SceneSpec
from sim_trainer.task import RATE_HZ, Task, TaskConfig
from sim_trainer.world import World, sample_socket_depth

_LANDING_STEPS = 5
"""A seated episode continues as a live trial does, so that the impact on the floor counts toward
its peak force and can raise a force fault."""

ActionSourceFactory = Callable[[Task], Callable[[], np.ndarray]]
"""Given a new task, returns the function that computes each step's actions."""


@dataclass(frozen=True)
class EpisodeSpec:
    """Determines an episode's scene, start and noise, whichever policy runs it."""

    part: Part
    index: int
    seed: int
    task_config: TaskConfig = field(default_factory=TaskConfig)


@dataclass(frozen=True)
class StartPose:
    """The initial poses, in the base frame. The origins are the part's tip and the rim's centre."""

    part_position_m: list[float]
    part_wxyz: list[float]
    socket_position_m: list[float]
    socket_wxyz: list[float]
    socket_depth_m: float


@dataclass(frozen=True)
class EpisodeResult:
    """The field names are the keys of `episode_results` in `pegboard eval --json`."""

    part: str
    index: int
    success: bool
    reason_code: ReasonCode
    """One of `seated`, `dropped`, `timeout` and `force_fault`."""
    duration_s: float
    """The time until the part was seated, or until the episode failed."""
    peak_force_n: float
    """The largest force between part and socket at any physics step."""
    start_pose: StartPose


def run_episode(create_action_source: ActionSourceFactory, spec: EpisodeSpec) -> EpisodeResult:
    """Run `spec` in a world of its own.

    In a batch, episodes would share random draws, and the batch size would change rounding.
    """
    rng = np.random.default_rng([spec.seed, spec.index, *spec.part.name.encode()])
    physics = MujocoBackend([SceneSpec(spec.part, sample_socket_depth(rng))], AUDIT_TIMESTEP_S)
    task = Task(World(physics, rng), spec.task_config, ActionScale())
    start_pose = StartPose(
        *_split_pose(physics.base_from_part[0]),
        *_split_pose(physics.base_from_socket[0]),
        physics.scenes[0].socket_depth,
    )
    physics.peak_force = peak_force = np.zeros(1)
    reason_code, step_count = _step_to_end(task, create_action_source(task))
    return EpisodeResult(
        part=spec.part.name,
        index=spec.index,
        success=reason_code == ReasonCode.SEATED,
        reason_code=reason_code,
        duration_s=step_count / RATE_HZ,
        peak_force_n=float(peak_force[0]),
        start_pose=start_pose,
    )


def _step_to_end(task: Task, compute_actions: Callable[[], np.ndarray]) -> tuple[ReasonCode, int]:
    """Return why the episode ended, and after how many steps."""
    seated_step = None
    while True:
        outcome, step_count = task.step(compute_actions()), int(task.step_counts[0])
        if task.has_force_fault[0]:
            return ReasonCode.FORCE_FAULT, step_count
        if seated_step is None and outcome.seated[0]:
            seated_step = step_count
        if seated_step is None and outcome.done[0]:
            return ReasonCode.DROPPED if outcome.dropped[0] else ReasonCode.TIMEOUT, step_count
        if seated_step is not None and step_count >= seated_step + _LANDING_STEPS:
            return ReasonCode.SEATED, seated_step


def _split_pose(pose: np.ndarray) -> tuple[list[float], list[float]]:
    wxyz = Rotation.from_matrix(pose[:3, :3]).as_quat(canonical=True, scalar_first=True)
    return pose[:3, 3].tolist(), wxyz.tolist()
