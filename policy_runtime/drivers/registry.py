"""Lookup of built-in and plug-in drivers by the `driver` name in a cell file."""

from pkgutil import resolve_name
from typing import Literal

from policy_runtime.drivers.interface import Device, match_choice
from policy_runtime.plugins import list_entry_points

DeviceKind = Literal["arm", "hand", "camera", "tactile"]
DEVICE_KINDS: tuple[DeviceKind, ...] = ("arm", "hand", "camera", "tactile")
SIMULATED_DRIVER = "simulated"
_BUILT_IN_DRIVERS = {
    "arm": {"kinova": "policy_runtime.drivers.arms.kinova.driver:KinovaConfig"},
    "hand": {"openhand": "policy_runtime.drivers.hands.openhand:OpenHandConfig"},
    "camera": {
        "zed": "policy_runtime.drivers.cameras.zed:ZedConfig",
        "realsense": "policy_runtime.drivers.cameras.realsense:RealSenseConfig",
    },
    "tactile": {"allsight": "policy_runtime.drivers.tactile.allsight:AllSightConfig"},
}


def resolve_driver_name(kind: str, name: object) -> str:
    """Return the registered spelling of a driver's name, or `SIMULATED_DRIVER`."""
    names = [*sorted(_list_drivers(kind)), SIMULATED_DRIVER]
    if (resolved_name := match_choice(name, names)) not in names:
        choices = ", ".join(f'"{choice}"' for choice in names)
        raise ValueError(f"set its driver to one of {choices}")
    return resolved_name


def load_config_class(kind: str, name: object) -> type[Device]:
    """Import a driver's configuration class. Raises `ValueError`, for Pydantic to report."""
    import_path = _list_drivers(kind)[resolve_driver_name(kind, name)]
    try:
        return resolve_name(import_path)
    except (ImportError, AttributeError) as error:
        raise ValueError(f"its driver cannot be imported ({error})") from None


def _list_drivers(kind: str) -> dict[str, str]:
    """Return import paths by name. Plug-ins are the entry points of the group `pegboard.KIND`."""
    return list_entry_points(kind) | _BUILT_IN_DRIVERS[kind]
