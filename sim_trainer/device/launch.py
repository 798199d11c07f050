"""Running Warp kernels on torch tensors.

Warp's default CUDA stream synchronises with torch's default stream, so the two need no events.
"""

from collections.abc import Sequence
from typing import Any

import torch
import warp as wp

wp.config.log_level = wp.LOG_WARNING
# No gradient passes through a kernel, and adjoints would double the compilation time.
wp.config.enable_backward = False


def use_device(device: torch.device) -> wp.ScopedDevice:
    """Return a context in which Warp allocates and launches on `device`."""
    return wp.ScopedDevice(str(device))


def launch_kernel(kernel: Any, dimensions: Sequence[int], *arguments: Any) -> None:
    """Launch `kernel` on the device of its tensors, which are passed without a copy."""
    device = next(argument.device for argument in arguments if isinstance(argument, torch.Tensor))
    converted = [
        wp.from_torch(argument, parameter.type.dtype, return_ctype=True)
        if isinstance(argument, torch.Tensor)
        else argument
        for argument, parameter in zip(arguments, kernel.adj.args, strict=True)
    ]
    wp.launch(kernel, tuple(dimensions), converted, device=str(device))


def upload(values: Any, device: torch.device, dtype: torch.dtype = torch.float32) -> torch.Tensor:
    """Return `values`, an array or a tensor, as a contiguous tensor on `device`."""
    return torch.as_tensor(values).to(device, dtype).contiguous()
