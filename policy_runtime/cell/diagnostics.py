"""The device checks of `pegboard doctor --cell`. They read each device, and command no motion."""

import time
from collections.abc import Callable
from contextlib import closing
from typing import Any

import numpy as np

from policy_runtime.cell.config import CellConfig
from policy_runtime.drivers.interface import ArmDriver, CameraDriver, HandDriver, TactileDriver
from policy_runtime.drivers.registry import DeviceKind
from policy_runtime.errors import PegboardError
from policy_runtime.perception.tactile import find_gel_circle
from policy_runtime.safety.guard import compute_position_bounds

_FIRST_READING_TIMEOUT_S = 10.0
_MEASUREMENT_DURATION_S = 1.0
_POLL_PERIOD_S = 0.002
_MIN_RATE_HZ = 14


def diagnose_device(cell: CellConfig, kind: DeviceKind) -> str:
    """Return a one-line summary. Raises PegboardError if the device cannot support a trial."""
    if kind not in cell.hardware_devices:
        return "simulated"
    checks: dict[str, Callable[[Any], str]] = {
        "arm": lambda driver: _check_arm(driver, cell),
        "hand": _check_hand,
        "camera": _check_camera,
        "tactile": _check_tactile,
    }
    with closing(cell.hardware_devices[kind].open()) as driver:
        return f"ok      {checks[kind](driver)}"


def _check_arm(driver: ArmDriver, cell: CellConfig) -> str:
    state, rate_hz = _measure_rate(driver.read, lambda state: state.time)
    base_from_ee = state.base_from_flange @ cell.flange_from_ee
    position = base_from_ee[:3, 3]
    low, high = compute_position_bounds(base_from_ee, cell.safety_limits)
    location = "inside" if ((low <= position) & (position <= high)).all() else "OUTSIDE"
    coordinates_mm = ", ".join(f"{coordinate * 1e3:.0f}" for coordinate in position)
    tilt_deg = np.degrees(np.arccos(np.clip(-base_from_ee[2, 2], -1, 1)))
    return (
        f"{rate_hz:.0f} Hz; fingertips at ({coordinates_mm}) mm, {location} the workspace, "
        f"{tilt_deg:.0f}° from down"
    )


def _check_hand(driver: HandDriver) -> str:
    driver.check()
    return f"answers, and is {'closed' if driver.closed else 'open'}"


def _check_camera(driver: CameraDriver) -> str:
    image, rate_hz = _measure_rate(driver.read, lambda image: hash(image.rgb.tobytes()))
    valid_depths = image.depth[np.isfinite(image.depth) & (image.depth > 0)]
    if not valid_depths.size:
        raise PegboardError("The images have no depth. Uncover the camera.")
    return (
        f"{image.intrinsics.width}×{image.intrinsics.height} at {rate_hz:.0f} Hz; "
        f"{valid_depths.size / image.depth.size:.0%} has depth, "
        f"median {np.median(valid_depths):.2f} m"
    )


def _check_tactile(driver: TactileDriver) -> str:
    images, rate_hz = _measure_rate(driver.read, lambda images: hash(images[0].tobytes()))
    diameters_px = ", ".join(f"{2 * find_gel_circle(image)[2]:.0f}" for image in images)
    return f"{rate_hz:.0f} Hz; lit circles {diameters_px} pixels across"


def _measure_rate(read: Callable[[], Any], get_key: Callable[[Any], float]) -> tuple[Any, float]:
    """Return the last reading, and the rate in Hz of readings with distinct keys."""
    deadline = time.monotonic() + _FIRST_READING_TIMEOUT_S
    keys: set[float] = set()
    last_reading = None
    while time.monotonic() < deadline:
        if (reading := read()) is not None:
            if not keys:
                deadline = time.monotonic() + _MEASUREMENT_DURATION_S
            last_reading = reading
            keys.add(get_key(reading))
        time.sleep(_POLL_PERIOD_S)
    rate_hz = max(len(keys) - 1, 0) / _MEASUREMENT_DURATION_S
    if rate_hz < _MIN_RATE_HZ:
        raise PegboardError(
            f"{rate_hz:.0f} new readings come a second, and a trial needs {_MIN_RATE_HZ}. Check "
            "its cable, and what else shares its hub or network."
        )
    return last_reading, rate_hz
