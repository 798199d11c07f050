"""Tensor conversion. Isaac Gym's GPU pipeline accepts only contiguous GPU tensors."""

from __future__ import annotations

from typing import Any


def wrap_tensor(array: Any) -> Any:
    import torch

    return torch.Tensor(array, "cuda:0")


def unwrap_tensor(tensor: Any) -> Any:
    assert tensor.device == "cuda:0" and tensor.data.flags.c_contiguous
    return tensor.data
