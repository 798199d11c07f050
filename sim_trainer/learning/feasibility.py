"""Checks for settings that are individually valid, but with which a run would fail.

They are not validators of the config classes, because stored jobs with such settings must load.
Importing this module does not load torch.
"""

from policy_runtime.errors import PegboardError
from policy_runtime.plugins import list_entry_points
from policy_runtime.policy.manifest import Architecture, Manifest
from sim_trainer.learning.config import (
    DistillationConfig,
    PartSelectionConfig,
    StudentConfig,
    StudyConfig,
    TeacherRunConfig,
)
from sim_trainer.task import RATE_HZ


class InfeasibleSettingError(PegboardError):
    """`args` are the setting's dotted path and the reason."""

    def __str__(self) -> str:
        return ": ".join(self.args)


def check_feasibility(config: PartSelectionConfig, initial_policy: Manifest | None) -> None:
    """`initial_policy` is the manifest of the policy that is fine-tuned or evaluated."""
    if not isinstance(config, DistillationConfig | StudyConfig):
        return
    if initial_policy and initial_policy.rate_hz != RATE_HZ:
        raise InfeasibleSettingError(
            "policy", f"Only a policy that runs at {RATE_HZ} Hz can be trained further."
        )
    horizon, history = config.student.horizon, _get_architecture(config, initial_policy).history
    if horizon < history:
        raise InfeasibleSettingError(
            "student.horizon",
            f"The student's horizon is {horizon}. Give its history, {history}, or more.",
        )
    backgrounds = config.sensors.tactile_backgrounds
    if isinstance(config, StudyConfig) and backgrounds and backgrounds == config.real_backgrounds:
        raise InfeasibleSettingError(
            "real_backgrounds", "The students would train on the real backgrounds. Leave one out."
        )


def check_plugins(config: PartSelectionConfig, initial_policy: Manifest | None) -> None:
    """Check that this computer has the entry points that the run needs, without importing them."""
    required = []
    if encoder := _get_architecture(config, initial_policy).encoder:
        path = "policy" if initial_policy else "student.architecture.encoder"
        required.append((path, "encoder", encoder))
    if isinstance(config, TeacherRunConfig):
        required += [
            ("teacher.extra_rewards", "reward", term.partition("=")[0].strip())
            for term in config.teacher.extra_rewards.split(",")
            if term.strip()
        ]
    for path, group, name in required:
        if name not in list_entry_points(group):
            raise InfeasibleSettingError(
                path, f"No installed package has the {group} {name!r}. Install the one that does."
            )


def _get_architecture(config: PartSelectionConfig, initial_policy: Manifest | None) -> Architecture:
    if initial_policy:
        return initial_policy.architecture
    if isinstance(config, DistillationConfig) and isinstance(config.student, StudentConfig):
        return config.student.architecture
    return Architecture()
