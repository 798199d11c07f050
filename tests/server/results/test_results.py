"""Stored trials, results tables and exports, checked against independently computed values."""

import csv
import io
import math
import shutil
from collections import Counter
from contextlib import closing
from datetime import timedelta, timezone

import pytest
from pydantic import ValidationError

from policy_runtime.errors import PegboardError
from policy_runtime.telemetry.reason_codes import ReasonCode
from server.campaigns.schedule import build_trial_order
from server.messages.campaigns import Plan
from server.messages.trials import Filter, HistoryQuery, Review
from server.results import exports
from server.results.tables import build_results
from server.storage.data_directory import DataDirectory
from tests.support.stored_trials import (
    add_finished_trials,
    compute_reference_wilson_interval,
    list_trial_ids,
)

MARKUP_TEXT = '=1+1 <script>x</script> \\input{a} 50% & _é_ "q",'


def compute_results(data_directory, **filter_fields):
    return build_results(data_directory.trials, Filter(**filter_fields))


def test_the_table_counts_stops_and_faults_and_compares_on_shared_parts(data_directory):
    for duration_s in (3, 4, 5, 6, 7, 8, 9, 10):
        add_finished_trials(data_directory, duration_s=duration_s)
    add_finished_trials(data_directory, "stopped")
    add_finished_trials(data_directory, "fault")
    add_finished_trials(data_directory, policy="b")
    add_finished_trials(data_directory, "failure", 4, ReasonCode.DROPPED, policy="b")
    add_finished_trials(data_directory, "failure", 1, policy="b")
    add_finished_trials(data_directory, count=5, policy="b", part="flower")
    (table,) = compute_results(data_directory).tables
    assert [(column.part, column.group, column.dimensions) for column in table.columns] == [
        ("cylinder", "Train objects", "50"),
        ("flower", "Test objects", "54×60"),
    ]
    (cell, empty_cell), other_tally = table.rows[0].cells, table.rows[1].overall
    assert (cell.success, cell.stopped, cell.fault, cell.rate, empty_cell) == (8, 1, 1, 0.8, None)
    assert cell.interval == pytest.approx(compute_reference_wilson_interval(8, 10))
    assert cell.seconds[1] == 6.5
    assert other_tally.failure_kinds == {"dropped": 4, "timed out": 1}
    # Fisher's test: of the splits of 9 successes between 10 and 6 trials, the probability of those
    # that are no more likely than the observed one.
    split_counts = [math.comb(10, k) * math.comb(6, 9 - k) for k in range(3, 10)]
    expected_p = sum(count for count in split_counts if count <= math.comb(10, 8) * 6) / sum(
        split_counts
    )
    (comparison,) = table.comparisons
    assert (comparison.successes, comparison.trials, comparison.p_value) == (
        (8, 1),
        (10, 6),
        pytest.approx(expected_p),
    )


def test_a_rate_just_below_100_percent_is_not_rounded_up(data_directory):
    add_finished_trials(data_directory)
    # One transaction for the other 248 successes is much faster than one each.
    columns = "started, part, simulated, unattended, policy, policy_digest, outcome, duration"
    with data_directory.database.transaction() as connection:
        query = f"INSERT INTO trials ({columns}) SELECT {columns} FROM trials WHERE id = 1"
        connection.executemany(query, [()] * 248)
    add_finished_trials(data_directory, "failure")
    tally = compute_results(data_directory).tables[0].rows[0].overall
    assert (tally.rate_text, tally.interval_text) == ("99.6%", "98–99.9%")


def test_trials_with_different_conditions_are_never_pooled(data_directory):
    variations = (
        {},
        {"simulated": False},
        {"speed": 0.5},
        {"disturbed": True},
        {"policy_digest": "ff"},
    )
    for fields in variations:
        add_finished_trials(data_directory, **fields)
    tables = compute_results(data_directory).tables
    assert [(table.title, len(table.rows)) for table in tables] == [
        ("Real", 1),
        ("Simulated", 2),
        ("Simulated, 50% speed", 1),
        ("Simulated, disturbed", 1),
    ]
    assert {row.overall.trials for table in tables for row in table.rows} == {1}


@pytest.mark.parametrize(
    "reason_code", [ReasonCode.CONTROL_RATE, ReasonCode.DEADMAN_TIMEOUT, ReasonCode.SENSOR_TIMEOUT]
)
def test_a_timing_fault_is_excluded_from_results_and_repeated(data_directory, reason_code):
    plan = Plan(parts=[{"name": "cylinder"}], policies=["a"], trials=3)
    campaign_id = data_directory.campaigns.add_campaign(plan, {}).id
    add_finished_trials(data_directory, campaign=campaign_id)
    add_finished_trials(
        data_directory, "fault", reason_code=ReasonCode.FORCE_FAULT, campaign=campaign_id
    )
    trial = add_finished_trials(
        data_directory, "fault", reason_code=reason_code, campaign=campaign_id
    )
    tally = compute_results(data_directory).tables[0].rows[0].overall
    assert (tally.trials, tally.fault, compute_results(data_directory).timing_faults) == (2, 1, 1)
    assert trial.timing_fault and data_directory.campaigns.get_campaign(campaign_id).done == 2
    data_directory.trials.review_trial(trial.id, Review(verdict="failure"))
    assert compute_results(data_directory).tables[0].rows[0].overall.trials == 3


def test_a_real_verdict_is_provisional_and_an_overruled_one_is_kept(data_directory):
    trial = add_finished_trials(data_directory, simulated=False, part="my gear")
    assert (
        trial.provisional
        and compute_results(data_directory).tables[0].rows[0].overall.provisional == 1
    )
    with pytest.raises(PegboardError, match="verdict `failure`"):
        data_directory.trials.review_trial(trial.id, Review(tag="jammed"))
    data_directory.trials.review_trial(trial.id, Review(verdict="failure", tag="jammed"))
    trial = data_directory.trials.review_trial(trial.id, Review(note="Écrasé"))
    assert (trial.outcome, trial.verdict, trial.provisional) == ("success", "failure", False)
    tally = compute_results(data_directory).tables[0].rows[0].overall
    assert (tally.rate, tally.overruled, tally.seconds) == (0, 1, None)
    assert tally.failure_kinds == {"jammed": 1}
    assert list_trial_ids(data_directory, outcome="failure", text="éCRAS") == [trial.id]
    assert data_directory.trials.review_trial(trial.id, Review(verdict=None)).tag is None


def test_the_history_is_filtered_and_paged(data_directory):
    trials = [
        add_finished_trials(data_directory),
        add_finished_trials(data_directory, "fault", part="flower"),
        add_finished_trials(data_directory, policy="b"),
    ]
    assert (
        list_trial_ids(data_directory, part="flower")
        == list_trial_ids(data_directory, outcome="fault")
        == [2]
    )
    assert list_trial_ids(data_directory, policy="a") == [2, 1]
    assert list_trial_ids(data_directory, simulated=False) == []
    assert (
        list_trial_ids(data_directory, text="%")
        == list_trial_ids(data_directory, text="' OR 1 --")
        == []
    )
    utc_plus_9_time = trials[1].started.astimezone(timezone(timedelta(hours=9)))
    assert list_trial_ids(data_directory, until=utc_plus_9_time) == [1]
    assert list_trial_ids(data_directory, since=utc_plus_9_time) == [3, 2]
    page = data_directory.trials.list_trials(HistoryQuery(limit=2))
    assert (page.total, list_trial_ids(data_directory, before=page.next_before)) == (3, [1])


def test_deleted_trials_pass_through_the_bin_and_are_counted(data_directory):
    trials = [
        add_finished_trials(data_directory, "failure"),
        add_finished_trials(data_directory, "failure"),
        add_finished_trials(data_directory),
    ]
    paths = [data_directory.trials.get_recording_path(trial) for trial in trials]
    for trial, path in zip(trials, paths, strict=True):
        path.touch()
        data_directory.trials.set_binned(trial.id, is_binned=trial.outcome == "failure")
    assert list_trial_ids(data_directory) == [3]
    assert list_trial_ids(data_directory, binned=True) == [2, 1]
    assert compute_results(data_directory).deleted == 2
    data_directory.trials.set_binned(2, is_binned=False)
    data_directory.trials.empty_bin()
    assert [path.exists() for path in paths] == [False, True, True]
    assert list_trial_ids(data_directory) == [3, 2]
    assert list_trial_ids(data_directory, binned=True) == []
    assert "deleted: 1" in exports.render_latex(compute_results(data_directory))
    with pytest.raises(PegboardError, match="no trial 1"):
        data_directory.trials.set_binned(1, is_binned=False)


def test_no_output_names_a_blinded_policy_until_it_is_revealed(data_directory):
    plan = Plan(parts=[{"name": "cylinder"}], policies=["secret", "b"], trials=1, blinded=True)
    campaign = data_directory.campaigns.add_campaign(plan, {})
    trial = add_finished_trials(data_directory, policy="secret", campaign=campaign.id)
    outputs = [
        trial,
        data_directory.trials.list_names(),
        compute_results(data_directory),
        exports.render_trials_csv(data_directory.trials, Filter()),
    ]
    assert "secret" not in str(outputs) and "0123456789" not in str(outputs)
    assert (
        list_trial_ids(data_directory, policy="secret") == []
        and compute_results(data_directory).blinded == 1
    )
    with pytest.raises(PegboardError, match="Reveal"):
        data_directory.trials.find_recording(trial.id, reveals_policy=True)
    with pytest.raises(PegboardError, match="stays blinded"):
        data_directory.campaigns.reveal_campaign(campaign.id)
    data_directory.campaigns.set_state(campaign.id, "cancelled", "")
    data_directory.campaigns.reveal_campaign(campaign.id)
    assert compute_results(data_directory).tables[0].rows[0].policy == "secret"


def test_names_and_notes_are_escaped_in_every_export(data_directory):
    data_directory.trials.review_trial(
        add_finished_trials(data_directory, part=MARKUP_TEXT, policy=MARKUP_TEXT).id,
        Review(note=f"-2\n{MARKUP_TEXT}"),
    )
    table = compute_results(data_directory, part=MARKUP_TEXT)
    (row,) = csv.DictReader(io.StringIO(exports.render_trials_csv(data_directory.trials, Filter())))
    assert (row["part"], row["note"]) == (f"'{MARKUP_TEXT}", f"'-2\n{MARKUP_TEXT}")
    (row,) = csv.DictReader(io.StringIO(exports.render_results_csv(table)))
    assert (row["policy"], float(row["rate_low"])) == (
        f"'{MARKUP_TEXT}",
        pytest.approx(compute_reference_wilson_interval(1, 1)[0]),
    )
    latex = exports.render_latex(table)
    assert r"\textbackslash{}input\{a\} 50\% \& \_é\_" in latex and r"\input" not in latex
    assert "<script>x" not in exports.render_html_report(table)


@pytest.mark.parametrize("seed", range(5))
def test_policies_alternate_and_each_is_first_equally_often(seed):
    plan = Plan(parts=[{"name": "x"}, {"name": "y"}], policies=list("abc"), trials=6)
    order = [(part.name, policy) for part, policy in build_trial_order(plan, seed)]
    assert set(Counter(order).values()) == {6}
    assert all(len(set(order[start : start + 3])) == 3 for start in range(0, 36, 3))
    assert set(Counter(order[::3]).values()) == {2}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"policies": ["a", "a"]}, "a is listed twice"),
        ({"by_hand": True}, "give the socket depth of x"),
        ({"policies": ["a", "b"], "trials": 5001}, "the most is 10000"),
    ],
)
def test_an_invalid_plan_is_refused_with_its_cause(change, message):
    with pytest.raises(ValidationError, match=message):
        Plan(**{"parts": [{"name": "x"}], "policies": ["a"], "trials": 1} | change)


def test_free_space_below_the_reserve_is_a_blocker(tmp_path):
    free_mb = shutil.disk_usage(tmp_path).free // 10**6
    with closing(DataDirectory(tmp_path, reserve_mb=2 * free_mb)) as data_directory:
        assert "Empty the bin" in data_directory.get_disk_space_blocker()
