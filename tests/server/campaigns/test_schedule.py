"""The order and the starts of a campaign's trials."""

import shutil
from collections import Counter
from contextlib import closing

import numpy as np
import pytest

from server.campaigns.schedule import build_scheduled_trials, build_trial_order
from server.messages.campaigns import Plan
from server.storage.data_directory import DataDirectory
from tests.support.sample_paths import SAMPLES_DIRECTORY


@pytest.fixture
def storage(tmp_path):
    with closing(DataDirectory(tmp_path)) as storage:
        yield storage


def create_trials(storage, **settings):
    plan = {"parts": [{"name": "x"}, {"name": "y"}], "policies": list("abc"), "trials": 7}
    campaign = storage.campaigns.add_campaign(Plan(**plan | settings), {})
    return build_scheduled_trials(
        campaign, storage.campaigns.get_seed_and_policy_digests(campaign.id)[0]
    )


def get_starts(trials, part, policy):
    return [
        (trial.scene_seed, *trial.start_offset, trial.start_height_fraction)
        for trial in trials
        if (trial.part.name, trial.policy) == (part, policy)
    ]


@pytest.mark.parametrize("grasp_every", [1, 3, 7, 100])
def test_every_policy_gets_the_same_grasps_and_starts(storage, grasp_every):
    trials = create_trials(storage, grasp_every=grasp_every, spread=0.03, seed=grasp_every)
    for part in "xy":
        starts = get_starts(trials, part, "a")
        assert starts == get_starts(trials, part, "b") == get_starts(trials, part, "c")
        assert len(set(starts)) == 7
        assert len({start[0] for start in starts}) == -(-7 // grasp_every)
    assert 0.02 < np.abs([trial.start_offset for trial in trials]).max() <= 0.03
    assert max(Counter(trial.block_start_index for trial in trials).values()) <= grasp_every
    assert all(trials[trial.block_start_index].policy == trial.policy for trial in trials)


def test_starts_depend_only_on_the_seed_the_part_and_the_repetition(storage):
    expected = get_starts(create_trials(storage, seed=5), "y", "a")
    other_plan = {"parts": [{"name": "y"}], "policies": ["z"], "trials": 20, "blinded": True}
    assert get_starts(create_trials(storage, seed=5, **other_plan), "y", "z")[:7] == expected
    assert get_starts(create_trials(storage, seed=6), "y", "a") != expected


def test_a_drawn_seed_is_reported_and_reproduces_the_campaign(storage):
    trials = create_trials(storage)
    repeated = create_trials(storage, seed=storage.campaigns.get_campaign(1).seed)
    assert [(t.policy, t.scene_seed) for t in trials] == [
        (t.policy, t.scene_seed) for t in repeated
    ]


def test_the_seed_does_not_reveal_a_blinded_order(storage):
    settings = {"seed": 5, "blinded": True, "trials": 60, "grasp_every": 1}
    first, second = ([t.policy for t in create_trials(storage, **settings)] for _ in range(2))
    assert first != second


def test_a_campaign_of_database_format_3_keeps_its_order(tmp_path):
    with closing(
        DataDirectory(shutil.copytree(SAMPLES_DIRECTORY / "3", tmp_path / "data"))
    ) as storage:
        campaign, (seed, _) = (
            storage.campaigns.get_campaign(1),
            storage.campaigns.get_seed_and_policy_digests(1),
        )
    assert (campaign.seed, campaign.unattended) == (None, True)
    plan = campaign.plan.model_copy(update={"policies": ["a", "b"], "trials": 6})
    trials = build_scheduled_trials(campaign.model_copy(update={"plan": plan}), seed)
    assert [(trial.part, trial.policy) for trial in trials] == build_trial_order(plan, seed)
    assert all({trials[i].policy, trials[i + 1].policy} == {"a", "b"} for i in range(0, 12, 2))
