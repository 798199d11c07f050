"""The resolved inputs of a run: the parts, files and engine that its settings only name."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from sim_trainer.assemblies.catalog import select_parts
from sim_trainer.assemblies.generation import generate_training_scenes
from sim_trainer.assemblies.prism import Part
from sim_trainer.physics.registry import EngineSpec
from sim_trainer.randomization import SceneRandomizationConfig
from sim_trainer.world import World


@dataclass(frozen=True)
class RunInputs:
    parts: Sequence[Part] = field(default_factory=lambda: select_parts("trained"))
    policy: Path | None = None
    """The directory of the bundle to fine-tune."""
    teacher: Path | None = None
    """The teacher's weights file, for a run that does not train one."""
    engine: EngineSpec = field(default_factory=EngineSpec)

    def create_world(
        self,
        scene_count: int,
        config: SceneRandomizationConfig,
        rng: np.random.Generator,
        thread_count: int,
    ) -> World:
        """Sample training scenes and build them. They repeat beyond the engine's shape limit."""
        shape_count = self.engine.count_shapes(scene_count)
        shapes = generate_training_scenes(shape_count, config, rng, self.parts)
        scenes = [shapes[index % len(shapes)] for index in range(scene_count)]
        return World(self.engine.create_physics(scenes, thread_count), rng)
