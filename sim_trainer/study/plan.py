"""Which students a study trains, and how it evaluates each."""

from dataclasses import dataclass
from typing import Any, Literal

from policy_runtime.policy.manifest import Architecture
from sim_trainer.learning.config import StudentConfig, StudentRunConfig, StudyConfig
from sim_trainer.randomization import SensorRandomizationConfig

Variant = Literal["pose", "tactile", "depth", "point-cloud", "visuotactile", "raw-touch"]
EvaluationKind = Literal["final", "own-gel", "snapshot", "noise", "occlusion"]
"""`own-gel` uses the single tactile background that the `raw-touch` student trained with."""
COMPARED_VARIANTS: tuple[Variant, ...] = ("point-cloud", "visuotactile")
"""The pair without and with touch, which Figure 6 compares."""
TABLE_VARIANTS: tuple[Variant, ...] = ("point-cloud", "raw-touch", "visuotactile")
"""The rows of Table I."""
# No variant fits outlines: that needs clouds, and would bypass the noise that is added to them.
_ARCHITECTURES: dict[Variant, Architecture] = {
    "point-cloud": Architecture(touch="none"),
    "visuotactile": Architecture(),
    "raw-touch": Architecture(touch="raw"),
    "depth": Architecture(sight="depth", touch="none"),
    "tactile": Architecture(sight="socket-position"),
    "pose": Architecture(sight="socket-position", touch="none"),
}
_NO_TACTILE_AUGMENTATION = {"tactile_noise": 0, "tactile_lighting": 0, "tactile_variety": False}
_BUNDLE_EPISODE_COUNT = 1
"""The scores in a student's manifest are minimal, since the study evaluates it separately."""


@dataclass(frozen=True)
class StudentSpec:
    """One student to train."""

    variant: Variant
    seed: int

    @property
    def name(self) -> str:
        return f"{self.variant}-{self.seed}"

    def build_run_config(self, config: StudyConfig) -> StudentRunConfig:
        architecture, sensors = _ARCHITECTURES[self.variant], config.sensors.model_dump()
        if architecture.touch == "raw":
            sensors |= _NO_TACTILE_AUGMENTATION
        if architecture.sight == "socket-position":
            # Occlusion would only bias the single socket position that this student receives.
            sensors["poor_sight_share"] = 0
        shared_fields = {"parts", "clearance_mm", "teacher_of", "variety", "upsets"}
        return StudentRunConfig(
            **config.model_dump(include=shared_fields),
            seed=self.seed,
            score_episodes=_BUNDLE_EPISODE_COUNT,
            student=StudentConfig(**config.student.model_dump(), architecture=architecture),
            sensors=SensorRandomizationConfig(**sensors),
        )


@dataclass(frozen=True)
class EvaluationSpec:
    """One evaluation of a student. `Measurement.level` defines `level`."""

    kind: EvaluationKind
    level: float = 0

    def count_episodes(self, config: StudyConfig, student: StudentSpec) -> int:
        """Return the episodes per part. A variant's final episodes are divided among its seeds."""
        if self.kind not in ("final", "own-gel"):
            return config.sweep_episodes
        seed_count = _count_seeds(config, student.variant)
        return max(len(range(student.seed - config.seed, config.episodes, seed_count)), 1)

    def get_sensor_overrides(self, config: StudyConfig) -> dict[str, Any]:
        """Return the `SensorRandomizationConfig` fields that differ from the standard trial's."""
        if self.kind == "own-gel":
            return {"tactile_variety": False}
        overrides: dict[str, Any] = {"tactile_backgrounds": config.real_backgrounds}
        if self.kind in ("noise", "occlusion") and self.level:
            level, zero = (self.level,) * 2, (0, 0)
            noise, occlusion = (level, zero) if self.kind == "noise" else (zero, level)
            overrides |= {"poor_sight_share": 1, "poor_noise_mm": noise, "poor_hidden": occlusion}
        return overrides


def list_students(config: StudyConfig) -> list[StudentSpec]:
    """Order the students by seed, so that an interrupted study has covered every variant."""
    variants_by_experiment = {"figure-6": COMPARED_VARIANTS, "table-1": TABLE_VARIANTS}
    variants = variants_by_experiment.get(config.only, tuple(_ARCHITECTURES))
    return [
        StudentSpec(variant, config.seed + seed_index)
        for seed_index in range(max(config.seeds, config.other_seeds))
        for variant in variants
        if seed_index < _count_seeds(config, variant)
    ]


def list_evaluations(config: StudyConfig, variant: Variant) -> list[EvaluationSpec]:
    specs = []
    if config.only != "figure-6":
        specs.append(EvaluationSpec("final"))
        if variant == "raw-touch":
            specs.append(EvaluationSpec("own-gel"))
    if config.only in ("all", "figure-5"):
        specs += [EvaluationSpec("snapshot", rounds) for rounds in config.student.snapshot_rounds]
    if config.only in ("all", "figure-6") and variant in COMPARED_VARIANTS:
        specs += [EvaluationSpec("noise", level) for level in sorted(set(config.noise_mm))]
        specs += [EvaluationSpec("occlusion", level) for level in sorted(set(config.occlusion))]
    return specs


def _count_seeds(config: StudyConfig, variant: Variant) -> int:
    return config.seeds if variant in COMPARED_VARIANTS else config.other_seeds
