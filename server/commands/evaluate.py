"""`pegboard eval`: score a policy in simulation."""

import json as json_format
from dataclasses import asdict, dataclass, field
from typing import Annotated

from policy_runtime.ipc.worker import suspend_gc
from policy_runtime.policy.manifest import describe_trials
from policy_runtime.version import get_version
from server.commands.mesh_options import UNPREFIXED, MeshOptions
from sim_trainer.learning.config import EvalConfig


@dataclass
class Evaluate:
    config: Annotated[EvalConfig, UNPREFIXED] = field(default_factory=EvalConfig)
    mesh: Annotated[MeshOptions, UNPREFIXED] = field(default_factory=MeshOptions)
    json: bool = False
    """Print the result as one line of JSON."""

    def run(self) -> None:
        config, parts = self.mesh.resolve(self.config)

        with suspend_gc():
            from policy_runtime.policy.onnx_model import load_onnx_model
            from sim_trainer.evaluation.runner import evaluate_parts
            from sim_trainer.evaluation.statistics import compute_wilson_interval
            from sim_trainer.evaluation.student import StudentActionSource, derive_seed
            from sim_trainer.evaluation.summary import (
                compute_score,
                group_by_part,
                summarise_episodes,
            )

        model = load_onnx_model(config.policy)
        seed = derive_seed(model.digest) if config.seed is None else config.seed
        results = evaluate_parts(StudentActionSource(model), parts, config.episodes, seed)
        results_by_part = group_by_part(results)
        trial_description = describe_trials(model.manifest.camera, config.clearance_mm)
        has_standard_camera = describe_trials(model.manifest.camera) == "standard trials"
        if self.json:
            report = summarise_episodes(results) | {
                "parts": {
                    name: summarise_episodes(part_results)
                    for name, part_results in results_by_part.items()
                },
                "seed": seed,
                "simulated": True,
                "masks": "corrupted truth",
                "trial": "standard" if has_standard_camera else "non-standard",
                "conditions": trial_description,
                "policy": model.name,
                "policy_digest": model.digest,
                "version": get_version(),
                "episode_results": [asdict(result) for result in results],
            }
            print(json_format.dumps(report))
            return
        print(f"Simulated {trial_description}, with corrupted true masks, from seed {seed}")
        print(f"{'part':<16}{'successes':>10}{'episodes':>10}  95% interval")
        for name, part_results in [*results_by_part.items(), ("all", results)]:
            score = compute_score(part_results)
            low, high = compute_wilson_interval(score.successes, score.episodes)
            print(f"{name:<16}{score.successes:>10}{score.episodes:>10}  {low:.1%} to {high:.1%}")
