"""The order of a campaign's trials, and the random start of each."""

import math
import zlib
from collections import Counter
from dataclasses import dataclass

import numpy as np

from server.messages.campaigns import Campaign, CampaignPart, Plan

_SCENE_SEED_LIMIT = 1_000_000


@dataclass(frozen=True)
class ScheduledTrial:
    """One trial of a campaign, with the random values that determine its start."""

    index: int
    part: CampaignPart
    policy: str
    scene_seed: int
    """Determines the simulated grasp, the socket's depth and the start of a block's first trial."""
    start_offset: np.ndarray
    """The start's offset from the socket in x and y: shape (2,), in metres."""
    start_height_fraction: float
    """The start's height within the range of start heights, from 0 to 1."""
    block_start_index: int | None
    """The index of the first trial on its grasp; None if the policies share their grasps."""


def build_scheduled_trials(campaign: Campaign, order_seed: int) -> list[ScheduledTrial]:
    """Return all trials in order. Trial k of a part has the same start for every policy.

    An insertion changes the grasp. A self-loading campaign therefore gives each policy its own
    copy of each grasp, for a block of `grasp_every` consecutive trials. A campaign without a seed
    was stored by database format 2 or 3, and keeps its order.
    """
    plan = campaign.plan
    has_blocks = campaign.seed is not None and not plan.by_hand
    block_size = plan.grasp_every if has_blocks else 1
    start_seed = order_seed if campaign.seed is None else campaign.seed
    repetition_counts = Counter[tuple[str, str]]()
    trials: list[ScheduledTrial] = []
    for index, (part, policy) in enumerate(build_trial_order(plan, order_seed, block_size)):
        repetition = repetition_counts[part.name, policy]
        repetition_counts[part.name, policy] += 1
        entropy = [start_seed, zlib.crc32(part.name.encode()), repetition]
        # SeedSequence's output, unlike a Generator's, is stable across NumPy versions.
        scene, x, y, height = np.random.SeedSequence(entropy).generate_state(4) / 2**32
        index_in_block = repetition % block_size
        trials.append(
            ScheduledTrial(
                index,
                part,
                policy,
                trials[-1].scene_seed if index_in_block else int(scene * _SCENE_SEED_LIMIT),
                plan.spread * (2 * np.array([x, y]) - 1),
                float(height),
                index - index_in_block if has_blocks else None,
            )
        )
    return trials


def build_trial_order(plan: Plan, seed: int, block_size: int = 1) -> list[tuple[CampaignPart, str]]:
    """Return the part and the policy of each trial, grouped by part to minimize part changes.

    In each round, every policy runs a block of `block_size` trials. The rounds are rows of random
    Latin squares, so each policy is first as often as last, and the order is unpredictable.
    """
    # RandomState's stream is stable across NumPy versions, so a paused campaign keeps its order.
    rng = np.random.RandomState(np.random.MT19937(seed))
    policy_count, trials = len(plan.policies), []
    round_count = math.ceil(plan.trials / block_size)
    for part in plan.parts:
        rounds: list[np.ndarray] = []
        while len(rounds) < round_count:
            order = rng.permutation(policy_count)
            rounds += [np.roll(order, shift) for shift in rng.permutation(policy_count)]
        for round_index, row in enumerate(rounds[:round_count]):
            trial_count = min(block_size, plan.trials - round_index * block_size)
            trials += [(part, plan.policies[index]) for index in row.repeat(trial_count)]
    return trials
