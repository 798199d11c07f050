"""The real-time processes import only what they need, so that they start and restart quickly."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("module_name", "forbidden_packages"),
    [
        ("policy_runtime.safety.arm_link", {"mujoco", "numba", "onnxruntime", "torch"}),
        ("policy_runtime.control.commands", {"mujoco", "numba", "onnxruntime", "torch"}),
        ("policy_runtime.cell.services.arm", {"mujoco", "onnxruntime", "torch"}),
        ("policy_runtime.control.service", {"mujoco", "torch"}),
    ],
)
def test_a_module_imports_no_forbidden_package(module_name, forbidden_packages):
    code = f"import sys, {module_name}; print(*sys.modules)"
    imported_modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert module_name in imported_modules
    assert not forbidden_packages & set(imported_modules)
