"""A reward term and an encoder."""

import numpy as np
import torch
from torch import Tensor, nn

from sim_trainer.task import Outcome, Task


def upright(task: Task, outcome: Outcome) -> np.ndarray:
    """Fines each scene for its part's tilt, in radians, after every step."""
    return -np.linalg.norm(task.world.error()[:, 3:5], axis=1)


class MaxPool(nn.Module):
    """The paper's kind of PointNet: positions alone, and a maximum over each cloud."""

    def __init__(self, features: int) -> None:
        super().__init__()
        self.clouds = nn.ModuleList(
            nn.Sequential(nn.Linear(3, 64), nn.GELU(), nn.Linear(64, features // 2))
            for _ in ("object", "socket")
        )

    def forward(self, view: Tensor, context: Tensor) -> Tensor:
        """From (n, 2, points, 9) and (n, 15), to (n, features)."""
        pooled = [net(view[:, i, :, :3]).amax(dim=1) for i, net in enumerate(self.clouds)]
        return torch.cat(pooled, dim=1)
