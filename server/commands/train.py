"""`pegboard train` and `pegboard finetune`: train a policy in simulation."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from policy_runtime.policy.library import find_bundle, find_teacher
from server.commands.mesh_options import UNPREFIXED, MeshOptions
from sim_trainer.jobs.priority import lower_priority
from sim_trainer.learning.config import DistillationConfig, FinetuneConfig, TrainConfig
from sim_trainer.physics.registry import EngineOption, select_engine


@dataclass
class _TrainingCommand:
    out: Path
    """A new directory for the policy, or that of a run to resume."""
    engine: EngineOption | None = None
    """The physics engine. The default is mujoco."""
    isaac_python: Path | None = None
    """The Python interpreter that has Isaac Gym, to train with it instead of MuJoCo."""
    mesh: Annotated[MeshOptions, UNPREFIXED] = field(default_factory=MeshOptions)

    def _train_policy(self, config: DistillationConfig, initial_policy: Path | None) -> None:
        lower_priority()
        config, parts = self.mesh.resolve(config)
        from sim_trainer.learning.pipeline import run_training
        from sim_trainer.learning.run_inputs import RunInputs

        engine = select_engine(self.engine, self.isaac_python)
        teacher_path = find_teacher(initial_policy) if initial_policy else None
        inputs = RunInputs(parts, initial_policy, teacher_path, engine)
        for part, score in run_training(config, self.out, inputs).items():
            print(f"{part:<16}{score.successes} of {score.episodes} simulated trials")
        print(f"Try it with: pegboard serve --policy {self.out}")


@dataclass
class Train(_TrainingCommand):
    config: Annotated[TrainConfig, UNPREFIXED] = field(default_factory=TrainConfig)

    def run(self) -> None:
        self._train_policy(self.config, None)


@dataclass
class Finetune(_TrainingCommand):
    config: Annotated[FinetuneConfig, UNPREFIXED] = field(default_factory=FinetuneConfig)

    def run(self) -> None:
        initial_policy = find_bundle(self.config.policy).resolve()
        self._train_policy(
            self.config.model_copy(update={"policy": initial_policy.name}), initial_policy
        )
