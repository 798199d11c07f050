"""The student's training loop."""

from collections import deque
from concurrent.futures import ThreadPoolExecutor
from typing import cast

from policy_runtime.policy.bundle import load_bundle, save_bundle
from policy_runtime.policy.manifest import Manifest
from policy_runtime.policy.networks.student import StudentNetwork
from policy_runtime.utils.compute_device import get_default_device
from sim_trainer.learning.config import DaggerConfig
from sim_trainer.learning.learner import StudentLearner, create_optimisers
from sim_trainer.learning.replay_buffer import ReplayBuffer
from sim_trainer.learning.run_directory import RunDirectory, TrainingStage
from sim_trainer.learning.sources.interface import BatchSourceFactory

SNAPSHOTS_DIRECTORY = "snapshots"
_REFILL_ROUNDS = 10
"""The rollouts collected on resuming. Checkpoints hold none, and a trained network would overfit to
the first few new ones."""
_WARM_UP_UPDATES = 100


def train_student(
    run: RunDirectory, config: DaggerConfig, manifest: Manifest, create_source: BatchSourceFactory
) -> StudentNetwork:
    """Train or resume the student, and return it on the CPU in evaluation mode.

    The next batch is collected with the weights from the start of a round, while the round's
    gradient updates run.
    """
    device = get_default_device()
    network = StudentNetwork(manifest.architecture).to(device)
    if initial_policy := run.inputs.policy:
        # Not strict, since `drop_touch` removes the tactile encoder.
        network.load_state_dict(load_bundle(initial_policy).network.state_dict(), strict=False)
    optimisers = create_optimisers(network, config.learning_rate)
    stage = TrainingStage(run, "student", config.rounds, network, optimisers)
    if stage.is_finished:
        return network.cpu().eval()

    capacity = min(config.replay_rounds, config.rounds + config.first_rollouts - 1)
    replay = ReplayBuffer(capacity, stage.rng.spawn(1)[0], device)
    source = create_source(network, stage.rng)
    first_round = max(stage.completed_steps - _REFILL_ROUNDS, 0)
    for round_index in range(first_round, stage.completed_steps + config.first_rollouts):
        replay.add(source.collect_batch(round_index).rollout)
    batch_sizes = cast(int, config.frames), cast(int, config.windows)
    # With sensors on the CPU, collection is the slower half of a round. A plug-in encoder may do
    # what a graph cannot capture, such as reading a tensor's value.
    use_cuda_graph = run.inputs.engine.has_device_sensors and not manifest.architecture.encoder
    learner = StudentLearner(
        network, manifest.architecture, optimisers, replay, *batch_sizes, use_cuda_graph
    )
    recent_successes: deque[bool] = deque(maxlen=1000)
    with ThreadPoolExecutor(1) as pool:
        for round_index in stage:
            source.update_weights(network)
            learner.wait_for_device()
            next_batch = pool.submit(source.collect_batch, round_index + config.first_rollouts)
            rate_factors = _compute_learning_rate_factors(config, round_index)
            vision_loss, imitation_loss = learner.run_updates(rate_factors)
            batch = next_batch.result()
            replay.add(batch.rollout)
            recent_successes.extend(batch.episode_successes)
            if round_index + 1 in config.snapshot_rounds:
                snapshot_directory = run.path / SNAPSHOTS_DIRECTORY / str(round_index + 1)
                save_bundle(snapshot_directory, manifest, network)
            stage.report_metrics(
                sight_loss=vision_loss,
                imitation_loss=imitation_loss,
                **batch.metrics,
                seated=sum(recent_successes) / max(len(recent_successes), 1),
            )
    return network.cpu().eval()


def _compute_learning_rate_factors(config: DaggerConfig, round_index: int) -> list[float]:
    """Return a factor for each update of the round: linear warm-up, plateau, linear decay."""
    total_updates = config.rounds * config.updates
    return [
        min((update + 1) / _WARM_UP_UPDATES, 1, 0.01 + 1.15 * (1 - update / total_updates))
        for update in range(round_index * config.updates, (round_index + 1) * config.updates)
    ]
