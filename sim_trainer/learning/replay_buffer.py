"""The student's replay buffer."""

import numpy as np
import torch

from sim_trainer.learning.sources.interface import Rollout


class ReplayBuffer:
    """A ring buffer of the latest `capacity` rollouts. A *row* is one step of one scene."""

    def __init__(self, capacity: int, rng: np.random.Generator, device: torch.device) -> None:
        self.device = device
        self._capacity, self._rng, self._added_count = capacity, rng, 0
        self._storage: Rollout = {}
        """Each entry is (capacity, scenes, steps, ...)."""

    def __len__(self) -> int:
        return min(self._added_count, self._capacity)

    def add(self, rollout: Rollout) -> None:
        for name, values in rollout.items():
            if name not in self._storage:
                self._storage[name] = values.new_empty(
                    (self._capacity, *values.shape), device=self.device
                )
            self._storage[name][self._added_count % self._capacity] = values
        self._added_count += 1

    def draw_rows(self, window_count: int, window_length: int) -> torch.Tensor:
        """Return the row indices of random windows of consecutive steps, flat and on the CPU."""
        _, scene_count, step_count = self._storage["age"].shape
        limits = (len(self), scene_count, step_count - window_length + 1)
        slot, scene, start = self._rng.integers(limits, size=(window_count, 3)).T
        first_rows = (slot * scene_count + scene) * step_count + start
        return torch.from_numpy((first_rows[:, None] + np.arange(window_length)).ravel())

    def gather(self, rows: torch.Tensor, excluded: str) -> Rollout:
        """Return `rows` of every entry except `excluded`, a large one that the caller ignores."""
        return {
            name: values.flatten(0, 2).index_select(0, rows)
            for name, values in self._storage.items()
            if name != excluded
        }
