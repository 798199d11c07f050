"""The schema of a study's `results.json`, which is the only input of its report."""

from collections.abc import Iterable

from pydantic import BaseModel

from policy_runtime.policy.manifest import Score
from sim_trainer.learning.config import StudyConfig
from sim_trainer.study.plan import EvaluationKind


class Measurement(BaseModel):
    """The scores of one policy in one evaluation."""

    variant: str
    """A student's variant, `teacher`, or `shipped` for the shipped visuotactile policy."""
    seed: int
    kind: EvaluationKind
    level: float = 0
    """By `kind`: the rounds trained, the noise in millimetres, or the occluded fraction."""
    parts: dict[str, Score]

    @property
    def score(self) -> Score:
        """The total over all parts."""
        return sum_scores(self.parts.values())


class StudyResults(BaseModel):
    config: StudyConfig
    backgrounds: int
    """The number of real tactile frames that the evaluations sampled from."""
    minutes: dict[str, float] = {}
    """Each student's training time, from its median round duration so that pauses do not count."""
    measurements: list[Measurement] = []

    def select_measurements(
        self, variant: str, kind: EvaluationKind, level: float | None = None
    ) -> list[Measurement]:
        """Return the matches for every seed. If `level` is None, any level matches."""
        return [
            measurement
            for measurement in self.measurements
            if (measurement.variant, measurement.kind) == (variant, kind)
            and level in (None, measurement.level)
        ]

    def sum_final_scores(self) -> dict[str, Score]:
        """Return each variant's final score, summed over parts and seeds."""
        return {
            variant: sum_scores(measurement.score for measurement in finals)
            for variant in dict.fromkeys(measurement.variant for measurement in self.measurements)
            if (finals := self.select_measurements(variant, "final"))
        }


def sum_scores(scores: Iterable[Score]) -> Score:
    scores = list(scores)
    return Score(
        episodes=sum(score.episodes for score in scores),
        successes=sum(score.successes for score in scores),
    )
