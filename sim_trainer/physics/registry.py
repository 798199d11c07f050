"""The physics engines that a policy can be trained on. Scores always come from MuJoCo."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from policy_runtime.errors import PegboardError

if TYPE_CHECKING:
    from sim_trainer.physics.interface import PhysicsBackend
    from sim_trainer.physics.scene import SceneSpec

EngineOption = Literal["mujoco", "mujoco-warp"]
"""The values of `--engine`. Isaac Gym is selected by the path of its interpreter."""
EngineName = Literal["mujoco", "mujoco-warp", "isaac-gym"]
_MAX_SHAPE_COUNTS: dict[EngineName, int] = {"mujoco-warp": 512, "isaac-gym": 64}
"""Each distinct scene costs MuJoCo Warp 15 ms to build, and Isaac Gym seconds for its SDFs."""


@dataclass(frozen=True)
class EngineSpec:
    name: EngineName = "mujoco"
    isaac_python: Path | None = None

    @property
    def has_device_sensors(self) -> bool:
        """Whether sensors are rendered, and the student stepped, on the engine's torch device."""
        return self.name == "mujoco-warp"

    def count_shapes(self, scene_count: int) -> int:
        """Return how many of `scene_count` scenes are distinct. The others repeat them."""
        return min(scene_count, _MAX_SHAPE_COUNTS.get(self.name, scene_count))

    def create_physics(
        self, scenes: Sequence["SceneSpec"], thread_count: int = 1
    ) -> "PhysicsBackend":
        """Build `scenes` with the training time step."""
        if self.isaac_python:
            from sim_trainer.physics.backends.isaac_gym.backend import IsaacGymBackend

            return IsaacGymBackend(scenes, self.isaac_python)
        if self.name == "mujoco-warp":
            from policy_runtime.utils.compute_device import get_default_device
            from sim_trainer.physics.backends.mujoco_warp.engine import MujocoWarpBackend

            return MujocoWarpBackend(scenes, get_default_device())
        from sim_trainer.physics.backends.mujoco.backend import MujocoBackend
        from sim_trainer.physics.interface import TRAINING_TIMESTEP_S

        return MujocoBackend(scenes, TRAINING_TIMESTEP_S, thread_count)


def select_engine(engine: EngineOption | None, isaac_python: Path | None = None) -> EngineSpec:
    """Return the engine that the options select. The default is MuJoCo."""
    if isaac_python and engine:
        raise PegboardError(f"--isaac-python conflicts with --engine {engine}. Give only one.")
    if isaac_python:
        return EngineSpec("isaac-gym", isaac_python)
    if engine == "mujoco-warp" and find_spec("mujoco_warp") is None:
        raise PegboardError(
            "The engine mujoco-warp is not installed. Install Pegboard's `warp` extra."
        )
    return EngineSpec(engine or "mujoco")
