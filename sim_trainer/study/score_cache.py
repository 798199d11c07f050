"""A disk cache of a study's evaluation scores, so that a resumed study repeats no trials."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from policy_runtime.policy.manifest import Score
from policy_runtime.utils.atomic_files import write_atomic
from sim_trainer.assemblies.prism import Part
from sim_trainer.evaluation.episode import ActionSourceFactory
from sim_trainer.evaluation.runner import evaluate_parts
from sim_trainer.evaluation.summary import compute_part_scores

_SCORES_ADAPTER = TypeAdapter(dict[str, Score])
_SCORING_VERSION = 2
"""Increment it when an episode's rules or random draws change, to invalidate cached scores."""


@dataclass(frozen=True)
class CachedEvaluator:
    """Evaluates policies on `parts`, and stores each result as a JSON file in `directory`."""

    directory: Path
    parts: Sequence[Part]

    def evaluate(
        self,
        factory: ActionSourceFactory,
        source_key: Mapping[str, object],
        episode_count: int,
        seed: int,
    ) -> dict[str, Score]:
        """Return the scores by part. `source_key` is JSON data that fully identifies `factory`."""
        key = compute_cache_key(source_key, self.parts, episode_count, seed)
        path = self.directory / f"{key}.json"
        if not path.exists():
            scores = compute_part_scores(evaluate_parts(factory, self.parts, episode_count, seed))
            write_atomic(path, _SCORES_ADAPTER.dump_json(scores))
        return _SCORES_ADAPTER.validate_json(path.read_bytes())


def compute_cache_key(
    source_key: Mapping[str, object], parts: Sequence[Part], episode_count: int, seed: int
) -> str:
    """Hash all that determines the scores, under literal keys, so that renames do not affect it."""
    description = {
        "version": _SCORING_VERSION,
        "source": source_key,
        "parts": [
            {
                "name": part.name,
                "outline": list(part.outline.exterior.coords),
                "clearance": part.clearance,
                "symmetry": part.symmetry,
                "mass": part.mass,
                "length": part.length,
            }
            for part in parts
        ],
        "episodes": episode_count,
        "seed": seed,
    }
    return hashlib.sha256(json.dumps(description, sort_keys=True).encode()).hexdigest()[:16]
