"""Keller Jordan's Muon optimiser: Nesterov momentum with an orthogonalised update per matrix.

PyTorch's implementation always computes in bfloat16, which makes training four times slower on a
CPU without hardware support for it.
"""

from typing import Any

import torch

from policy_runtime.utils.compute_device import autocast_bfloat16

_MOMENTUM = 0.9
_WEIGHT_DECAY = 0.02
_NEWTON_SCHULZ_COEFFICIENTS = (3.4445, -4.775, 2.0315)
_NEWTON_SCHULZ_ITERATIONS = 5


class Muon(torch.optim.Optimizer):
    """Optimises 2D parameters. Its state is compatible with that of `torch.optim.Muon`."""

    def __init__(self, matrices: list[torch.nn.Parameter], learning_rate: float) -> None:
        super().__init__(matrices, {"lr": learning_rate})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for matrix in group["params"]:
            if matrix.grad is None:
                continue
            momentum = self.state[matrix].setdefault("momentum_buffer", torch.zeros_like(matrix))
            update = matrix.grad.lerp(momentum.lerp_(matrix.grad, 1 - _MOMENTUM), _MOMENTUM)
            rows, columns = matrix.shape
            with autocast_bfloat16(matrix.device):
                update = _orthogonalise(update.T).T if rows > columns else _orthogonalise(update)
            matrix.mul_(1 - group["lr"] * _WEIGHT_DECAY)
            # In a CUDA graph the learning rate is a tensor, which `alpha` does not take.
            matrix.sub_(update.float() * group["lr"], alpha=max(rows / columns, 1) ** 0.5)


def _orthogonalise(matrix: torch.Tensor) -> torch.Tensor:
    """Drive the singular values of a wide `matrix` toward 1, by quintic Newton-Schulz iteration."""
    linear, cubic, quintic = _NEWTON_SCHULZ_COEFFICIENTS
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(_NEWTON_SCHULZ_ITERATIONS):
        gram = matrix @ matrix.T
        polynomial = torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic)
        matrix = torch.addmm(matrix, polynomial, matrix, beta=linear)
    return matrix
