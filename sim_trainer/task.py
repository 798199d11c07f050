"""The insertion task: episodes in which a policy's actions pass the guard and drive a `World`.

`Task`, `Outcome`, `task.hardest_touch` and `task.actions` are the reward plug-ins' public API.
"""

from dataclasses import dataclass

import numpy as np

from policy_runtime.policy.actions import ActionScale, convert_action_to_twist
from policy_runtime.safety.force_tare import ForceTare
from policy_runtime.safety.guard import SafetyLimits, detect_force_fault, limit_twist
from policy_runtime.safety.wrist_force import TARE_READING_COUNT
from policy_runtime.telemetry.motion_result import TRIAL_TIME_LIMIT_S
from sim_trainer.constants import MM
from sim_trainer.physics.interface import TICK_S
from sim_trainer.randomization import NO_PERTURBATIONS, PerturbationConfig
from sim_trainer.world import FORCE_NOISE, SEATED_FRACTION, World

RATE_HZ = 10
"""The policy's step rate."""
TICKS_PER_STEP = round(1 / RATE_HZ / TICK_S)
_NEAR_RIM_HEIGHT = 0.010
"""A part has reached the rim when it is lower than this, and within twice this of the axis."""
_DRIFT_DURATION_S = 5.0
"""The force drift builds up over this time, which is about the duration of an insertion."""


@dataclass(frozen=True)
class TaskConfig:
    """How episodes start and end. The defaults are the standard trial; training uses others."""

    time_limit_s: float = TRIAL_TIME_LIMIT_S
    seated_fraction: float = SEATED_FRACTION
    seated_hold_steps: int = 0
    """The number of further seated steps after which an episode ends."""
    grasp_rotation_scales: tuple[float, ...] = (1.0,)
    """Each scene caches one grasp per entry, with `MAX_GRASP_ROTATION` scaled by that entry."""
    near_start_fraction: float = 0.0
    """The fraction of episodes that start close to the socket."""
    staggered: bool = False
    """Whether the first episodes have random time limits, so that scenes do not reset together."""
    perturbations: PerturbationConfig = NO_PERTURBATIONS
    min_perturbation_fraction: float = 0.0
    """A perturbation's size is uniform between this fraction of its maximum and the maximum."""


@dataclass(frozen=True)
class Outcome:
    """Which episodes ended in a step, and why. Each field is a boolean array (n,)."""

    seated: np.ndarray
    dropped: np.ndarray
    timed_out: np.ndarray

    @property
    def done(self) -> np.ndarray:
        return self.seated | self.dropped | self.timed_out


class Task:
    """Runs one episode at a time in each scene of `world`, at `RATE_HZ`."""

    def __init__(self, world: World, config: TaskConfig, action_scale: ActionScale) -> None:
        self.world, self.config, self.action_scale = world, config, action_scale
        count = len(world.all_indices)
        self.actions = np.zeros((count, 2, 6))
        """The latest action, then the previous one, clipped to ±1."""
        self.hardest_touch = np.zeros(count)
        """The largest force between part and socket at any tick of the latest step, in newtons."""
        self.has_force_fault = np.zeros(count, bool)
        """Whether a live cell would have faulted in the latest step. Training continues anyway."""
        self.has_reached_rim = np.zeros(count, bool)
        """Whether the part has come near the rim, which is when it may be perturbed."""
        self.step_counts, self._seated_steps, self._ungrasped_steps = np.zeros((3, count), int)
        self._previous_twist, self._tare = np.zeros((count, 6)), ForceTare(count)
        self._action_gain, self._delay_ticks = np.ones((count, 6)), np.zeros((count, 1), int)
        self._force_drift, self._step_limit = np.zeros((count, 3)), np.zeros(count)
        # Closing the hand costs as much as a quarter of an episode, so grasps are reused.
        scales = config.grasp_rotation_scales
        self._grasps = np.array([world.sample_grasps(world.all_indices, scale) for scale in scales])
        self.reset(world.all_indices)
        if config.staggered:
            self._step_limit *= world.rng.random(count)

    def reset(self, indices: np.ndarray) -> None:
        """Start a new episode in each selected scene."""
        rng, config, count = self.world.rng, self.config, len(indices)
        if count == 0:
            return
        grasps = self._grasps[rng.integers(len(self._grasps), size=count), indices]
        is_near_start = rng.random(count) < config.near_start_fraction
        spread = np.where(is_near_start, 0.3 * rng.random(count) ** 2, 1)
        self.world.start_episodes(indices, grasps, spread)
        tare_noise = rng.normal(0, FORCE_NOISE / np.sqrt(TARE_READING_COUNT), (count, 3))
        self._tare.reset(indices, self.world.force_reading[indices] + tare_noise)

        perturbations = config.perturbations
        self._action_gain[indices] = 1 + perturbations.action_scale * rng.uniform(-1, 1, (count, 6))
        self._delay_ticks[indices] = rng.integers(perturbations.delay_ticks + 1, size=(count, 1))
        drift_direction = rng.normal(size=(count, 3))
        drift_direction /= np.linalg.norm(drift_direction, axis=1, keepdims=True)
        drift_magnitude = self._sample_magnitudes(perturbations.force_drift, count)
        self._force_drift[indices] = drift_direction * drift_magnitude[:, None]

        self._step_limit[indices] = config.time_limit_s * RATE_HZ
        counters = self.step_counts, self._seated_steps, self._ungrasped_steps
        for state in (*counters, self.actions, self.has_reached_rim, self._previous_twist):
            state[indices] = 0

    def step(self, action: np.ndarray) -> Outcome:
        """Apply `action` (n, 6) for one policy step. The caller resets the finished episodes."""
        world, config, limits = self.world, self.config, SafetyLimits()
        twist = convert_action_to_twist(action, self.action_scale) * self._action_gain
        drift_fraction = np.minimum(self.step_counts / RATE_HZ / _DRIFT_DURATION_S, 1)
        drift = self._force_drift * drift_fraction[:, None]
        self.hardest_touch = np.zeros(len(action))
        self.has_force_fault = np.zeros(len(action), bool)
        for tick in range(TICKS_PER_STEP):
            desired_twist = np.where(tick < self._delay_ticks, self._previous_twist, twist)
            reading = world.force_reading + drift
            force = self._tare.update_force(reading, TICK_S)
            uncompensated_force = reading - self._tare.initial_offset
            self.has_force_fault |= detect_force_fault(force, uncompensated_force, limits)
            world.tick(limit_twist(desired_twist, world.physics.base_from_ee, force, limits))
            contact_force = np.linalg.norm(world.physics.socket_force, axis=1)
            self.hardest_touch = np.maximum(self.hardest_touch, contact_force)
        self._previous_twist = twist
        self.actions = np.stack([np.clip(action, -1, 1), self.actions[:, 0]], axis=1)
        self.step_counts += 1
        self._perturb_at_rim()
        self._seated_steps += world.is_seated(config.seated_fraction)
        self._ungrasped_steps = np.where(world.physics.is_grasped, 0, self._ungrasped_steps + 1)
        seated, dropped = self._seated_steps > config.seated_hold_steps, self._ungrasped_steps > 1
        return Outcome(seated, dropped, ~seated & ~dropped & (self.step_counts >= self._step_limit))

    def _perturb_at_rim(self) -> None:
        """Randomly move the socket or rotate the part, where the part has just reached the rim."""
        world, config = self.world, self.config.perturbations
        is_near_axis = np.hypot(*world.error()[:, :2].T) < 2 * _NEAR_RIM_HEIGHT
        candidates = np.flatnonzero(~self.has_reached_rim & is_near_axis)
        arrivals = candidates[world.compute_height_above_rim(candidates) < _NEAR_RIM_HEIGHT]
        self.has_reached_rim[arrivals] = True
        if len(indices := arrivals[world.rng.random(len(arrivals)) < config.socket_move_share]):
            distances = self._sample_magnitudes(config.socket_move_mm * MM, len(indices))
            directions = world.sample_horizontal_directions(len(indices))
            world.move_socket(indices, directions * distances[:, None])
        if len(indices := arrivals[world.rng.random(len(arrivals)) < config.knock_share]):
            angles = self._sample_magnitudes(np.radians(config.knock_degrees), len(indices))
            world.perturb_part(indices, angles)

    def _sample_magnitudes(self, maximum: float, count: int) -> np.ndarray:
        return maximum * self.world.rng.uniform(self.config.min_perturbation_fraction, 1, count)
