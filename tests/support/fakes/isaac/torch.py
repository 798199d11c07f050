"""The subset of torch that the Isaac Gym worker uses. As in torch, `numpy` needs a CPU tensor."""

from __future__ import annotations

import numpy as np


class Tensor:
    def __init__(self, data: np.ndarray, device: str) -> None:
        self.data, self.device, self.shape = data, device, data.shape

    def to(self, device: str) -> Tensor:
        return Tensor(self.data.copy(), device)

    def cpu(self) -> Tensor:
        return self.to("cpu")

    def numpy(self) -> np.ndarray:
        assert self.device == "cpu"
        return self.data

    def copy_(self, other: Tensor) -> None:
        assert other.shape == self.shape
        self.data[:] = other.data


def from_numpy(array: np.ndarray) -> Tensor:
    return Tensor(array, "cpu")
