"""Selects the torch device that networks run on, and their floating-point precision."""

import logging
import warnings
from dataclasses import dataclass
from functools import cache

import torch

MIN_COMPUTE_CAPABILITY = (7, 5)
"""The pinned torch has no kernels for an older GPU."""
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ComputeDevice:
    """The selected torch device, and the reason for the selection."""

    device: torch.device
    description: str
    """Names the GPU, or says why the CPU is used."""
    has_unusable_gpu: bool = False


def detect_compute_device() -> ComputeDevice:
    """Return the first CUDA GPU if this torch build can use it, and otherwise the CPU."""
    cpu = torch.device("cpu")
    # torch reports an old driver only as a warning, and an old GPU only at the first kernel.
    with warnings.catch_warnings(record=True) as caught_warnings:
        warnings.simplefilter("always")
        properties = torch.cuda.get_device_properties(0) if torch.cuda.is_available() else None
    if properties is None and caught_warnings:
        cause = str(caught_warnings[0].message).split(". ")[0]
        advice = f"torch {torch.__version__} needs an NVIDIA driver for CUDA {torch.version.cuda}"
        return ComputeDevice(cpu, f"CPU: {advice} ({cause})", has_unusable_gpu=True)
    if properties is None:
        return ComputeDevice(cpu, "CPU: torch finds no CUDA GPU")
    gpu_description = (
        f"{properties.name} has compute capability {properties.major}.{properties.minor}"
    )
    if (properties.major, properties.minor) < MIN_COMPUTE_CAPABILITY:
        min_capability = ".".join(map(str, MIN_COMPUTE_CAPABILITY))
        advice = f"torch {torch.__version__} needs {min_capability}"
        return ComputeDevice(cpu, f"CPU: {gpu_description}, and {advice}", has_unusable_gpu=True)
    memory_gib = properties.total_memory / 2**30
    return ComputeDevice(
        torch.device("cuda:0"), f"CUDA: {gpu_description} and {memory_gib:.0f} GiB"
    )


@cache
def get_default_device() -> torch.device:
    """Return the detected device. If a GPU cannot be used, log the cause once."""
    detected = detect_compute_device()
    if detected.has_unusable_gpu:
        logger.warning("Networks run on the %s.", detected.description)
    return detected.device


def autocast_bfloat16(device: torch.device) -> torch.autocast:
    """Autocast to bfloat16 if `device` supports it natively. Emulation is slower than float32."""
    if device.type == "cuda":
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_native = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.autocast(device.type, torch.bfloat16, enabled=is_native)
