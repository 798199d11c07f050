"""Imports of plug-ins (drivers, encoders and reward terms) and of optional dependencies."""

from importlib import import_module
from importlib.metadata import entry_points
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

from policy_runtime.errors import PegboardError


def list_entry_points(group: str) -> dict[str, str]:
    """Return the import path ("module:object") of each entry point in `pegboard.GROUP`, by name."""
    return {point.name: point.value for point in entry_points(group=f"pegboard.{group}")}


def load_plugin(group: str, name: str) -> Any:
    """Import and return the object that is registered as `name` in `pegboard.GROUP`."""
    import_paths = list_entry_points(group)
    if name not in import_paths:
        hint = f" These are installed: {', '.join(sorted(import_paths))}." if import_paths else ""
        raise PegboardError(
            f"No installed package has the {group} {name!r}. Install the one that does.{hint}"
        )
    try:
        return resolve_name(import_paths[name])
    except (ImportError, AttributeError) as error:
        raise PegboardError(f"The {group} {name!r} cannot be imported: {error}") from None


def import_optional(module_name: str, advice: str) -> ModuleType:
    """Import an optional dependency. If that fails, `advice` tells the user how to install it."""
    try:
        return import_module(module_name)
    except ImportError as error:
        raise PegboardError(f"Cannot import {module_name} ({error}). {advice}") from None
