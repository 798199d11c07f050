"""The values of the settings that are chosen for the physics engine when they are left as None."""

from typing import TypeVar

from sim_trainer.learning.config import FinetuneConfig, PartSelectionConfig
from sim_trainer.physics.registry import EngineName

Config = TypeVar("Config", bound=PartSelectionConfig)
_CPU_DEFAULTS = {
    "teacher": {"scenes": 256, "horizon": 24},
    "student": {"scenes": 192, "frames": 160, "windows": 40, "new_scenes_every": 5},
}
_DEFAULTS: dict[EngineName, dict[str, dict[str, int]]] = {
    "mujoco": _CPU_DEFAULTS,
    "mujoco-warp": {
        "teacher": {"scenes": 2048, "horizon": 12},
        "student": {"scenes": 1024, "frames": 1024, "windows": 256, "new_scenes_every": 30},
    },
    "isaac-gym": _CPU_DEFAULTS,
}
_CPU_FINETUNE_SCENE_COUNT = 128


def fill_engine_settings(config: Config, engine: EngineName) -> Config:
    """Return `config` with a value for every such setting."""
    updates = {}
    for name, defaults in _DEFAULTS[engine].items():
        if group := getattr(config, name, None):
            if isinstance(config, FinetuneConfig) and engine != "mujoco-warp":
                defaults = defaults | {"scenes": _CPU_FINETUNE_SCENE_COUNT}
            values = {key: getattr(group, key) or default for key, default in defaults.items()}
            updates[name] = group.model_copy(update=values)
    return config.model_copy(update=updates)
