"""Device selection, with torch's CUDA queries answering as they do on other computers."""

import warnings
from types import SimpleNamespace

import pytest
import torch

from policy_runtime.utils.compute_device import detect_compute_device


@pytest.mark.parametrize(
    ("capability", "device_type"),
    [((6, 1), "cpu"), ((7, 0), "cpu"), ((7, 5), "cuda"), ((12, 0), "cuda")],
)
def test_a_gpu_is_used_from_compute_capability_7_5(monkeypatch, capability, device_type):
    major, minor = capability
    properties = SimpleNamespace(name="Example GPU", major=major, minor=minor, total_memory=2**33)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda index: properties)
    detected = detect_compute_device()
    assert (detected.device.type, detected.has_unusable_gpu) == (device_type, device_type == "cpu")
    assert f"Example GPU has compute capability {major}.{minor}" in detected.description


def test_an_old_driver_selects_the_cpu_and_is_named(monkeypatch):
    def warn_of_old_driver():
        cause = "The NVIDIA driver on your system is too old (found version 12040)"
        warnings.warn(f"CUDA initialization: {cause}. Please update it.", stacklevel=1)
        return False

    monkeypatch.setattr(torch.cuda, "is_available", warn_of_old_driver)
    detected = detect_compute_device()
    assert detected.device.type == "cpu" and detected.has_unusable_gpu
    assert "too old (found version 12040)" in detected.description
