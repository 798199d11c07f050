"""DAgger data from the simulator: the student's observations, with teacher and true labels."""

import copy
from dataclasses import replace
from typing import cast

import numpy as np
import torch

from policy_runtime.policy.bundle import Bundle
from policy_runtime.policy.inputs import NOMINAL_PART_LENGTH_M, POSE_ERROR_UNITS
from policy_runtime.policy.manifest import Manifest
from policy_runtime.policy.networks.student import VISION_COLUMNS, StudentNetwork
from policy_runtime.policy.runner import Policy
from sim_trainer.learning.config import DaggerConfig, DistillationConfig
from sim_trainer.learning.run_inputs import RunInputs
from sim_trainer.learning.sources.interface import Batch, Rollout
from sim_trainer.learning.teacher import Teacher, create_training_task_config
from sim_trainer.sensors.observation_renderer import ObservationRenderer
from sim_trainer.task import Task


class SimulationSource:
    """The `BatchSource` that rolls out a copy of the student, and periodically resamples scenes."""

    def __init__(
        self,
        config: DistillationConfig,
        teacher: Teacher,
        manifest: Manifest,
        inputs: RunInputs,
        thread_count: int,
        network: StudentNetwork,
        rng: np.random.Generator,
    ) -> None:
        self._config, self._teacher, self._inputs = config, teacher, inputs
        self._thread_count, self._rng = thread_count, rng
        # The deployed policy's slow descent would leave fewer episodes in each round.
        manifest = manifest.model_copy(update={"landing_speed": 1.0, "settling": 0.0})
        network = copy.deepcopy(network).eval()
        if not inputs.engine.has_device_sensors:
            network = network.cpu()
        self._student = Bundle("student", manifest, network, "")
        self._collector: RolloutCollector | None = None

    def update_weights(self, network: StudentNetwork) -> None:
        self._student.network.load_state_dict(network.state_dict())

    def collect_batch(self, round_index: int) -> Batch:
        config = self._config.student
        if round_index % cast(int, config.new_scenes_every) == 0:
            # The old scenes' memory is freed before the new ones are built.
            self._collector = None
        self._collector = self._collector or RolloutCollector(
            self._config, self._teacher, self._student, self._rng, self._thread_count, self._inputs
        )
        teacher_fraction = compute_teacher_fraction(config, round_index)
        rollout, successes = self._collector.collect_rollout(config.horizon, teacher_fraction)
        return Batch(rollout, successes, {"teacher_share": teacher_fraction})


def compute_teacher_fraction(config: DaggerConfig, round_index: int) -> float:
    """Return DAgger's β: the probability that a step executes the teacher's action."""
    return float(np.clip(1 - (round_index - config.cloning_rounds) / config.handover_rounds, 0, 1))


class RolloutCollector:
    """Runs `student` in one set of scenes. Episodes continue from one rollout to the next."""

    def __init__(
        self,
        config: DistillationConfig,
        teacher: Teacher,
        student: Bundle,
        rng: np.random.Generator,
        thread_count: int,
        inputs: RunInputs | None = None,
    ) -> None:
        inputs = inputs or RunInputs()
        scene_count = cast(int, config.student.scenes)
        world = inputs.create_world(scene_count, config.variety, rng, thread_count)
        task_config = replace(
            create_training_task_config(config), time_limit_s=9, grasp_rotation_scales=(1.0, 1.0)
        )
        self._task = Task(world, task_config, student.manifest.action_scale)
        point_count = student.manifest.architecture.points
        self._teacher, self._device = teacher, next(student.network.parameters()).device
        if inputs.engine.has_device_sensors:
            from sim_trainer.device.policy import DevicePolicy
            from sim_trainer.device.renderer import DeviceObservationRenderer

            self._renderer: ObservationRenderer = DeviceObservationRenderer(
                world, point_count, config.sensors, self._device
            )
            self._policy: Policy = DevicePolicy(student, scene_count, self._device)
        else:
            self._renderer = ObservationRenderer(world, point_count, config.sensors)
            self._policy = Policy(student, scene_count)
        self._uses_clouds = student.manifest.architecture.sight == "clouds"

    def collect_rollout(
        self, step_count: int, teacher_fraction: float
    ) -> tuple[Rollout, list[bool]]:
        """Return a rollout, and whether each episode that ended in it was seated.

        The teacher acts with probability `teacher_fraction`, and wherever a part is not visible.
        """
        task, records, successes = self._task, [], []
        for _ in range(step_count):
            observation = self._renderer.observe()
            student_action = self._policy.step(observation).action
            teacher_action = self._teacher.compute_actions(task)
            records.append(self._build_record(teacher_action, observation.is_visible))
            uses_teacher = task.world.rng.random(len(student_action)) < teacher_fraction
            uses_teacher |= ~observation.is_visible
            action = np.where(uses_teacher[:, None], teacher_action, student_action)
            self._policy.input_builder.last_action = action.copy()
            outcome = task.step(action)
            done_indices = np.flatnonzero(outcome.done)
            successes += outcome.seated[done_indices].tolist()
            for component in (task, self._renderer, self._policy):
                component.reset(done_indices)
        rollout = {
            name: torch.stack([record[name] for record in records], 1) for name in records[0]
        }
        return rollout, successes

    def _build_record(self, teacher_action: np.ndarray, is_visible: np.ndarray) -> Rollout:
        """Return the inputs of the policy's latest step and their labels, each (scenes, ...)."""
        world = self._task.world
        socket, error = world.physics.base_from_socket, world.error()
        apparent_rim = self._renderer.apply_calibration_error(socket[:, :3, 3])
        rim_offset = np.nan_to_num(apparent_rim - self._policy.input_builder.socket_centre)
        socket_yaw = np.arctan2(socket[:, 1, 0], socket[:, 0, 0])
        nominal_height = error[:, 2] + world.part_length - NOMINAL_PART_LENGTH_M
        units = POSE_ERROR_UNITS
        labels = {
            "teacher_action": teacher_action,
            "pose_error": np.column_stack([error / units, nominal_height / units[2]]),
            "is_seated": world.is_seated(),
            "rim_pose": np.column_stack([rim_offset, socket_yaw]) / units[:4],
            "vision_features": self._policy.history[:, -1, VISION_COLUMNS],
            "contact": world.compute_contact_features(),
            "is_visible": is_visible,
        }
        record = {
            name: torch.as_tensor(values, device=self._device)
            for name, values in self._policy.last_inputs.items()
        } | {
            name: torch.as_tensor(values, dtype=torch.float32, device=self._device)
            for name, values in labels.items()
        }
        if self._uses_clouds:
            # Clouds take half of the replay buffer, and float16 is accurate to 0.03 mm here.
            record["view"] = record["view"].half()
        return record
