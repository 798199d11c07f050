"""Statistics over evaluation episodes."""

from collections.abc import Sequence

import numpy as np

from policy_runtime.policy.manifest import Score
from policy_runtime.telemetry.reason_codes import ReasonCode
from sim_trainer.evaluation.episode import EpisodeResult
from sim_trainer.evaluation.statistics import compute_wilson_interval


def group_by_part(results: Sequence[EpisodeResult]) -> dict[str, list[EpisodeResult]]:
    groups: dict[str, list[EpisodeResult]] = {}
    for result in results:
        groups.setdefault(result.part, []).append(result)
    return groups


def compute_score(results: Sequence[EpisodeResult]) -> Score:
    return Score(episodes=len(results), successes=sum(result.success for result in results))


def compute_part_scores(results: Sequence[EpisodeResult]) -> dict[str, Score]:
    return {part: compute_score(group) for part, group in group_by_part(results).items()}


def summarise_episodes(results: Sequence[EpisodeResult]) -> dict[str, object]:
    """Return the statistics of `pegboard eval --json`."""
    durations_s = [result.duration_s for result in results if result.success]
    reason_codes = [result.reason_code for result in results]
    return {
        "episodes": len(results),
        "successes": len(durations_s),
        "interval": compute_wilson_interval(len(durations_s), len(results)),
        "drops": reason_codes.count(ReasonCode.DROPPED),
        "force_faults": reason_codes.count(ReasonCode.FORCE_FAULT),
        "median_seconds": float(np.median(durations_s)) if durations_s else None,
        "peak_force_95": float(np.percentile([result.peak_force_n for result in results], 95)),
    }
