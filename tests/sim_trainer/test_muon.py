"""The Muon optimiser against PyTorch's implementation."""

import copy

import pytest
import torch

from sim_trainer.learning.muon import Muon


@pytest.mark.parametrize("shape", [(24, 64), (64, 24)])
def test_muon_matches_pytorch_and_loads_its_state(shape):
    initial, *gradients = torch.randn(7, *shape, generator=torch.Generator().manual_seed(0))
    actual, expected = (torch.nn.Parameter(initial.clone()) for _ in range(2))
    optimiser, reference = Muon([actual], 0.1), torch.optim.Muon([expected], 0.1, 0.02, 0.9)
    for step, gradient in enumerate(gradients):
        actual.grad, expected.grad = gradient.clone(), gradient.clone()
        optimiser.step()
        reference.step()
        if step == 2:
            optimiser.load_state_dict(copy.deepcopy(reference.state_dict()))
    # The tolerance allows for the reference's bfloat16 arithmetic.
    assert (actual - expected).norm() < 0.03 * (expected - initial).norm()
