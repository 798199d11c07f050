"""The teacher: a policy trained by PPO on the simulator's true state."""

from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import cast

import numpy as np
import torch
from rsl_rl.algorithms import PPO
from rsl_rl.models import MLPModel
from rsl_rl.modules import MLP
from rsl_rl.storage import RolloutStorage
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save
from tensordict import TensorDict
from torch import nn

from policy_runtime.errors import PegboardError
from policy_runtime.policy.actions import ActionScale
from policy_runtime.utils.atomic_files import write_atomic
from policy_runtime.utils.compute_device import get_default_device
from sim_trainer.learning.config import RunConfig, TeacherConfig, TeacherRunConfig
from sim_trainer.learning.privileged import (
    GROUP_WIDTHS,
    POSE_NOISE_PER_MM,
    build_privileged_observation,
)
from sim_trainer.learning.reward import DISCOUNT, REWARDS, load_extra_rewards
from sim_trainer.learning.run_directory import RunDirectory, TrainingStage
from sim_trainer.task import RATE_HZ, Task, TaskConfig

_PROPRIOCEPTION_WIDTH = GROUP_WIDTHS["proprioception"]
_LATENT_WIDTH = 48
_FORCE_PENALTY_RAMP_ITERATIONS = 50
_POSE_NOISE_CORRELATION = 0.95
"""Between consecutive steps."""


class TeacherActor(nn.Module):
    """Encodes the privileged features, then maps that latent and proprioception to an action.

    The attribute names are keys in stored teachers and checkpoints.
    """

    def __init__(self, input_dim: int, output_dim: int) -> None:
        super().__init__()
        self.encoder = MLP(input_dim - _PROPRIOCEPTION_WIDTH, _LATENT_WIDTH, [128], "elu")
        self.policy = MLP(_PROPRIOCEPTION_WIDTH + _LATENT_WIDTH, output_dim, [128], "elu")

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        latent = nn.functional.elu(self.encoder(inputs[:, _PROPRIOCEPTION_WIDTH:]))
        return self.policy(torch.cat([inputs[:, :_PROPRIOCEPTION_WIDTH], latent], dim=1))


class Teacher:
    """The actor network, with the settings that determine its observation and its speed limit."""

    def __init__(self, config: TeacherConfig) -> None:
        self._config = config
        self.actor = MLPModel(
            _create_zero_observation(1),
            {"actor": ["proprioception", "task", "physical"]},
            "actor",
            6,
            network_cfg={"class_name": TeacherActor},
            distribution_cfg={
                "class_name": "GaussianDistribution",
                "init_std": 0.5,
                "std_range": (0.12, 1.0),
            },
        )

    @staticmethod
    def load(path: Path) -> "Teacher":
        try:
            with safe_open(path, "pt") as file:
                teacher = Teacher(TeacherConfig.model_validate_json(file.metadata()["settings"]))
            teacher.actor.load_state_dict(load_file(path))
        except (SafetensorError, RuntimeError, ValueError, KeyError, TypeError):
            raise PegboardError(
                f"The teacher in {path.name} is damaged: it is not a complete safetensors file "
                "with a teacher's tensors and settings."
            ) from None
        return teacher

    def save(self, path: Path) -> None:
        metadata = {"settings": self._config.model_dump_json()}
        write_atomic(path, save(self.actor.state_dict(), metadata))

    @torch.no_grad()
    def compute_actions(self, task: Task) -> np.ndarray:
        """Return the deterministic actions (n, 6), from an observation without pose noise."""
        action = self.actor(build_privileged_observation(task, self._config))
        return self.limit_descent_speed(action.clamp(-1, 1).numpy(), task)

    def create_action_source(self, task: Task) -> Callable[[], np.ndarray]:
        """This method is an `ActionSourceFactory`."""
        return partial(self.compute_actions, task)

    def limit_descent_speed(self, action: np.ndarray, task: Task) -> np.ndarray:
        """Return `action` with its descent limited to `landing_speed` within 3 mm of rim or floor.

        The force reading lags, so a faster contact overshoots. A speed penalty in the reward made
        the teacher slow everywhere.
        """
        world = task.world
        height = world.compute_height_above_rim(world.all_indices)
        clearance = np.where(world.is_seated(0.05), height + world.socket_depth, height)
        max_speed = self._config.landing_speed + np.maximum(clearance - 0.003, 0) / 0.01
        limited = action.copy()
        limited[:, 2] = np.maximum(action[:, 2], -max_speed)
        return limited


def create_training_task_config(config: RunConfig) -> TaskConfig:
    # Some nearly upright grasps and near starts let an untrained teacher find the hole. Holding the
    # seated state penalises a hard landing, and gives the student observations of a seated part.
    return TaskConfig(
        time_limit_s=12,
        seated_fraction=0.95,
        seated_hold_steps=2,
        grasp_rotation_scales=(0.1, 0.4, *[1.0] * 10),
        near_start_fraction=0.45,
        staggered=config.staggered,
        perturbations=config.upsets,
    )


def train_teacher(run: RunDirectory, run_config: TeacherRunConfig, thread_count: int) -> Teacher:
    """Train or resume the teacher, and return it on the CPU.

    It observes the pose with temporally correlated noise, like a student's estimate. It therefore
    learns insertions that tolerate a millimetre of error, which a student can imitate.
    """
    config, device = run_config.teacher, str(get_default_device())
    teacher = Teacher(config)
    scene_count, horizon = cast(tuple[int, int], (config.scenes, config.horizon))
    critic_groups = {"critic": list(GROUP_WIDTHS)}
    critic = MLPModel(_create_zero_observation(1), critic_groups, "critic", 1, (192, 128))
    observation = _create_zero_observation(scene_count)
    storage = RolloutStorage("rl", scene_count, horizon, observation, [6], device)
    ppo = PPO(
        teacher.actor, critic, storage, gamma=DISCOUNT, lam=0.92, entropy_coef=0.0, device=device
    )
    networks = nn.ModuleList([teacher.actor, critic])
    stage = TrainingStage(run, "teacher", config.iterations, networks, [ppo.optimizer])
    if stage.is_finished:
        teacher.actor.cpu()
        return teacher

    rng, reward_function = stage.rng, REWARDS[config.reward]()
    extra_rewards = load_extra_rewards(config.extra_rewards)
    world = run.inputs.create_world(scene_count, run_config.variety, rng, thread_count)
    task = Task(world, create_training_task_config(run_config), ActionScale())
    noise_std = rng.uniform(0, config.misjudgement_mm, (scene_count, 1)) * POSE_NOISE_PER_MM
    pose_noise = rng.normal(0, noise_std)
    observation = build_privileged_observation(task, config, pose_noise).to(device)
    # Each entry is whether an episode was seated, and its number of steps.
    recent_episodes: deque[tuple[bool, int]] = deque([(False, 0)], maxlen=1000)
    for iteration in stage:
        force_penalty_scale = min(iteration / _FORCE_PENALTY_RAMP_ITERATIONS, 1) ** 2
        with torch.inference_mode():
            for _ in range(horizon):
                reward_function.before_step(task)
                action = ppo.act(observation).cpu().numpy()
                outcome = task.step(teacher.limit_descent_speed(action, task))
                reward = reward_function.after_step(task, action, outcome, force_penalty_scale)
                reward = reward.astype(np.float32)
                for term, weight in extra_rewards:
                    reward += weight * term(task, outcome)
                done = np.flatnonzero(outcome.done)
                episodes = zip(outcome.seated[done], task.step_counts[done], strict=True)
                recent_episodes.extend(episodes)
                task.reset(done)
                pose_noise = _advance_pose_noise(pose_noise, noise_std, rng)
                observation = build_privileged_observation(task, config, pose_noise).to(device)
                rewards, dones, time_outs = (
                    torch.tensor(values, device=device)
                    for values in (reward, outcome.done, outcome.timed_out)
                )
                ppo.process_env_step(observation, rewards, dones, {"time_outs": time_outs})
            ppo.compute_returns(observation)
        ppo.update()
        success_rate, mean_steps = np.mean(recent_episodes, axis=0)
        stage.report_metrics(seated=success_rate, seconds=mean_steps / RATE_HZ)
    teacher.actor.cpu()
    return teacher


def _advance_pose_noise(noise: np.ndarray, std: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Take one step of a first-order autoregressive process with stationary deviation `std`."""
    correlation = _POSE_NOISE_CORRELATION
    return correlation * noise + np.sqrt(1 - correlation**2) * rng.normal(0, std)


def _create_zero_observation(scene_count: int) -> TensorDict:
    groups = {name: torch.zeros(scene_count, width) for name, width in GROUP_WIDTHS.items()}
    return TensorDict(groups, [scene_count])
