"""The settings of each kind of run.

These classes define the training form, the command-line flags and the stored settings, so their
field names are public and their docstrings are help text. The defaults of `TrainConfig` are those
of the shipped policy.
"""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from policy_runtime.policy.library import DEFAULT_POLICY
from policy_runtime.policy.manifest import Architecture
from sim_trainer.randomization import (
    BaseConfig,
    Fraction,
    Magnitude,
    OcclusionFraction,
    PerturbationConfig,
    SceneRandomizationConfig,
    SensorRandomizationConfig,
)

SceneCount = Annotated[int, Field(ge=1, le=4096)]
PositiveCount = Annotated[int, Field(ge=1, le=100_000)]
PositiveFraction = Annotated[float, Field(gt=0, le=1)]
Seed = Annotated[int, Field(ge=0, lt=2**63)]
NameString = Annotated[str, Field(min_length=1, max_length=2000)]
_REWARD_TERM = r" *[A-Za-z0-9_.-]+ *(= *-?[0-9]{0,9}\.?[0-9]{1,9}(e-?[0-9])? *)?"
_REWARD_TERMS_PATTERN = rf"^({_REWARD_TERM}(,{_REWARD_TERM})*)?$"


class TeacherConfig(BaseConfig):
    """The teacher's PPO training, reward and observations."""

    scenes: SceneCount | None = None
    """The number of scenes simulated in parallel. The default depends on the engine."""
    iterations: PositiveCount = 120
    horizon: Annotated[int, Field(ge=4, le=1000)] | None = None
    """Steps per scene in each iteration. The default depends on the engine."""
    reward: Literal["log-distance", "paper"] = "log-distance"
    extra_rewards: str = Field(default="", max_length=2000, pattern=_REWARD_TERMS_PATTERN)
    """Installed reward terms to add, comma-separated, each as NAME or NAME=WEIGHT."""
    task_vector: bool = True
    """Whether the teacher observes the part's pose error, its contacts and the fingers' state."""
    physical_vector: bool = True
    """Whether the teacher observes dimensions, mass, friction and stiffness."""
    misjudgement_mm: float = Field(default=1.5, ge=0, le=20)
    """The largest standard deviation of the noise on the pose that the teacher observes."""
    landing_speed: PositiveFraction = 0.3
    """The descent speed limit near the rim and near the floor, as a fraction of full speed."""


class DaggerConfig(BaseConfig):
    """The student's training. Each round collects one rollout and makes gradient updates."""

    scenes: SceneCount | None = None
    """The number of scenes simulated in parallel. The default depends on the engine."""
    rounds: PositiveCount = 150
    cloning_rounds: int = Field(default=4, ge=0, le=100_000)
    """The number of initial rounds in which only the teacher's actions are executed."""
    handover_rounds: PositiveCount = 20
    """The number of rounds over which the fraction of teacher actions then falls to zero."""
    first_rollouts: int = Field(default=1, ge=1, le=100)
    """Rollouts collected before the first update. A trained network overfits to too few."""
    horizon: int = Field(default=24, ge=1, le=1000)
    """Steps per scene in each round. It must be at least the history length."""
    updates: PositiveCount = 100
    """Gradient updates in each round."""
    frames: PositiveCount | None = None
    """Single frames per update, for the vision loss. The default depends on the engine."""
    windows: PositiveCount | None = None
    """History windows per update, for the imitation loss. The default depends on the engine."""
    learning_rate: PositiveFraction = 2e-3
    replay_rounds: PositiveCount = 40
    """The capacity of the replay buffer, in rollouts."""
    new_scenes_every: PositiveCount | None = None
    """Rounds between samplings of new parts and sockets. The default depends on the engine."""
    snapshots: int = Field(default=0, ge=0, le=100)
    """The number of intermediate bundles to save, evenly spaced, under `snapshots`."""

    @property
    def snapshot_rounds(self) -> list[int]:
        """The numbers of completed rounds at which a snapshot is saved."""
        interval_count = self.snapshots + 1
        rounds = {self.rounds * index // interval_count for index in range(interval_count)}
        return sorted(rounds - {0})


class StudentConfig(DaggerConfig):
    """The training and the network of a new student."""

    exploration: Fraction = 0.2
    """The action noise while the part is stalled on the rim, in training and in deployment."""
    architecture: Architecture = Architecture(fits_outlines=True)


class FinetuneDaggerConfig(DaggerConfig):
    """The further training of an existing student."""

    rounds: PositiveCount = 24
    cloning_rounds: int = Field(default=0, ge=0, le=100_000)
    """The number of initial rounds in which only the teacher's actions are executed."""
    handover_rounds: PositiveCount = 1
    """The number of rounds over which the fraction of teacher actions then falls to zero."""
    first_rollouts: int = Field(default=3, ge=1, le=100)
    """Rollouts collected before the first update. A trained network overfits to too few."""
    updates: PositiveCount = 60
    """Gradient updates in each round."""
    learning_rate: PositiveFraction = 3e-4


class FinetuneSceneConfig(SceneRandomizationConfig):
    """Variation of parts, sockets and hands. Each pair is the low and high end of a range."""

    generated_share: Fraction = 0.25
    """The fraction of scenes with a generated outline, so that other shapes are not forgotten."""


class PartSelectionConfig(BaseConfig):
    """The base class of every job's settings."""

    parts: NameString = "trained"
    """paper, trained, held-out, all, or comma-separated part names. On the command line, also a
    mesh file."""
    clearance_mm: float | None = Field(default=None, ge=0.05, le=3)
    """The gap between part and socket on each side, instead of each part's own."""

    @property
    def all_part_names(self) -> str:
        """Every part or group name in these settings, comma-separated."""
        return self.parts

    @property
    def background_directories(self) -> dict[str, Path]:
        """The directories of tactile frames that are set, by the setting's dotted path."""
        return {}


class RunConfig(PartSelectionConfig):
    """The settings that the training of teachers and of students share."""

    seed: Seed = 0
    staggered: bool = True
    """Whether first episodes end at random times, so that scenes do not reset together."""
    score_episodes: PositiveCount = 20
    """Standard trials per part in the final evaluation."""
    variety: SceneRandomizationConfig = SceneRandomizationConfig()
    upsets: PerturbationConfig = PerturbationConfig()


class TeacherRunConfig(RunConfig):
    """Train only a teacher, for students to learn from later."""

    teacher: TeacherConfig = TeacherConfig()


class DistillationConfig(RunConfig):
    """The settings of every run that trains a student from a teacher."""

    landing_speed: PositiveFraction = 0.25
    """The trained policy's descent speed limit from the rim down, as a fraction of full speed."""
    settling: Fraction = 0.8
    """The fraction by which the policy reduces lateral and angular motion once it is seated."""
    student: DaggerConfig = DaggerConfig()
    sensors: SensorRandomizationConfig = SensorRandomizationConfig()

    @property
    def background_directories(self) -> dict[str, Path]:
        directory = self.sensors.tactile_backgrounds
        return {"sensors.tactile_backgrounds": directory} if directory else {}


class TrainConfig(TeacherRunConfig, DistillationConfig):
    """Train a teacher and then a student, from scratch. About an hour on two cores."""

    student: StudentConfig = StudentConfig()


class StudentRunConfig(DistillationConfig):
    """Train a new student from an existing teacher."""

    teacher_of: NameString = DEFAULT_POLICY
    """A policy's name, or `job 12` for the teacher that job 12 trained."""
    student: StudentConfig = StudentConfig()


class FinetuneConfig(DistillationConfig):
    """Train a policy further, on your parts or for your cell. Ten minutes on two cores."""

    policy: NameString = DEFAULT_POLICY
    """The policy to start from. It is not modified."""
    drop_touch: bool = False
    """Whether the new policy runs without tactile images."""
    score_episodes: PositiveCount = 100
    """Standard trials per part in the final evaluation."""
    student: FinetuneDaggerConfig = FinetuneDaggerConfig()
    variety: FinetuneSceneConfig = FinetuneSceneConfig()


class EvalConfig(PartSelectionConfig):
    """Score a policy on simulated standard trials, with corrupted ground-truth masks."""

    policy: NameString = DEFAULT_POLICY
    """A policy's name or, on the command line, a bundle's directory."""
    parts: NameString = "paper"
    """paper, trained, held-out, all, or comma-separated part names. On the command line, also a
    mesh file."""
    clearance_mm: float | None = Field(default=None, ge=-1, le=3)
    """The gap on each side, instead of each part's own. A negative gap makes the part too large."""
    episodes: PositiveCount = 20
    """Trials per part."""
    seed: Seed | None = None
    """By default, derived from the hash of the policy's weights."""


class StudyDaggerConfig(DaggerConfig):
    """The training of each student in a study."""

    scenes: SceneCount | None = 160
    rounds: PositiveCount = 36
    cloning_rounds: int = Field(default=3, ge=0, le=100_000)
    """The number of initial rounds in which only the teacher's actions are executed."""
    handover_rounds: PositiveCount = 12
    """The number of rounds over which the fraction of teacher actions then falls to zero."""
    snapshots: int = Field(default=2, ge=0, le=100)
    """The number of points on each learning curve before the final one."""


class StudySensorConfig(SensorRandomizationConfig):
    """Camera placement and errors in the students' inputs, in addition to depth noise."""

    poor_sight_share: Fraction = 0.15
    """The probability that an episode has noisy point clouds and, independently, occluded parts."""


class StudyConfig(PartSelectionConfig):
    """The paper's experiments: what does touch add? About two hours on two cores."""

    only: Literal["all", "figure-5", "figure-6", "table-1"] = "all"
    """The experiment to run. Only the students that it needs are trained."""
    seeds: int = Field(default=3, ge=1, le=100)
    """The number of training seeds for the point-cloud and visuotactile students."""
    other_seeds: int = Field(default=1, ge=1, le=100)
    """The number of training seeds for each other student."""
    seed: Seed = 0
    """The first seed."""
    teacher_of: NameString = DEFAULT_POLICY
    """A policy's name, or `job 12` for the teacher that job 12 trained."""
    scored_parts: NameString = "paper"
    """The parts on which the students are evaluated. They train on `parts`."""
    episodes: PositiveCount = 20
    """Trials per part for each kind of student, divided among its seeds."""
    sweep_episodes: PositiveCount = 3
    """Trials per part and seed at each point of a curve."""
    noise_mm: tuple[Magnitude, ...] = Field(default=(0, 5, 10, 15), min_length=1, max_length=50)
    """For Figure 6: the standard deviations of the noise on each point."""
    occlusion: tuple[OcclusionFraction, ...] = Field(
        default=(0, 0.3, 0.5, 0.7), min_length=1, max_length=50
    )
    """For Figure 6: the fractions of part and socket that are occluded throughout a trial."""
    real_backgrounds: Path | None = None
    """A directory of real tactile frames, used for evaluation and never for training."""
    student: StudyDaggerConfig = StudyDaggerConfig()
    variety: SceneRandomizationConfig = SceneRandomizationConfig()
    upsets: PerturbationConfig = PerturbationConfig()
    sensors: StudySensorConfig = StudySensorConfig()

    @property
    def all_part_names(self) -> str:
        return f"{self.parts},{self.scored_parts}"

    @property
    def background_directories(self) -> dict[str, Path]:
        directories = {
            "sensors.tactile_backgrounds": self.sensors.tactile_backgrounds,
            "real_backgrounds": self.real_backgrounds,
        }
        return {path: directory for path, directory in directories.items() if directory}
