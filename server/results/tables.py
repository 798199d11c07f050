"""Success rates by policy and part, in the layout of the paper's Table I."""

from collections import Counter, defaultdict
from itertools import combinations
from typing import NamedTuple

import numpy as np

from server.messages.campaigns import STANDARD_SPREAD
from server.messages.results import Column, Comparison, Results, Row, Table, Tally
from server.messages.trials import Filter
from server.storage.trial_schema import TrialGroup
from server.storage.trials import TrialRepository
from sim_trainer.assemblies.catalog import PARTS, TRAINED_PART_NAMES
from sim_trainer.constants import MM
from sim_trainer.evaluation.statistics import (
    compute_p_value,
    compute_wilson_interval,
    format_percent,
)

MAX_COMPARED_POLICY_COUNT = 12
"""In a larger table, the pairs are too many to read, and some would differ by chance."""
_METHOD_REMARK = (
    "Rates are successes among all trials that ended, so stops and faults count against them. "
    "Intervals are Wilson's, at 95%. An operator's verdict counts in place of the automatic one."
)
_EXCLUSION_REMARKS = {
    "deleted": "Left out because they were deleted",
    "blinded": "Left out until their campaign is revealed",
    "continuations": "Left out because they continued an earlier trial",
    "timing_faults": "Left out because a slow computer or a silent sensor ended them",
}
"""By the field of `Results` that counts the excluded trials."""
_PartKey = tuple[str, str | None]
"""A part's name and content digest."""
_PolicyKey = tuple[str, str]
"""A policy's name and weights digest."""


class _TableConditions(NamedTuple):
    """The conditions that all trials of one table share."""

    is_simulated: bool
    speed: float
    is_disturbed: bool
    spread: float | None
    """None for the standard trial's."""


def build_results(trials: TrialRepository, trial_filter: Filter) -> Results:
    """Tabulate the finished trials that match `trial_filter`, one table per set of conditions."""
    groups_by_conditions: dict[_TableConditions, list[TrialGroup]] = defaultdict(list)
    excluded_counts = dict.fromkeys(_EXCLUSION_REMARKS, 0)
    versions = set()
    for group in trials.list_groups(trial_filter):
        if exclusion := _get_exclusion(group):
            excluded_counts[exclusion] += group.trial_count
        else:
            groups_by_conditions[_get_conditions(group)].append(group)
            versions.add(group.version or "(version not recorded)")
    tables = [
        _build_table(conditions, groups_by_conditions[conditions])
        for conditions in sorted(groups_by_conditions, key=_get_table_sort_key)
    ]

    remarks = [_METHOD_REMARK]
    remarks += [
        f"{_EXCLUSION_REMARKS[key]}: {count}." for key, count in excluded_counts.items() if count
    ]
    if versions:
        remarks.append(f"Trials were run by Pegboard {', '.join(sorted(versions))}.")
    if filter_values := trial_filter.model_dump(mode="json", exclude_none=True):
        terms = ", ".join(f"{name} = {value}" for name, value in filter_values.items())
        remarks.append(f"Filtered by {terms}.")
    if any(len(table.rows) > MAX_COMPARED_POLICY_COUNT for table in tables):
        remarks.append(
            f"Policies are compared only in tables of up to {MAX_COMPARED_POLICY_COUNT}."
        )
    return Results(tables=tables, remarks=remarks, **excluded_counts)


def _get_exclusion(group: TrialGroup) -> str | None:
    """Return the key of `_EXCLUSION_REMARKS` that keeps `group` out of the tables, if any."""
    if group.is_deleted:
        return "deleted"
    if group.is_blinded:
        return "blinded"
    if group.is_continuation:
        return "continuations"
    return "timing_faults" if group.is_timing_fault else None


def _get_conditions(group: TrialGroup) -> _TableConditions:
    spread = None if group.spread == STANDARD_SPREAD else group.spread
    return _TableConditions(group.is_simulated, group.speed, group.is_disturbed, spread)


def _get_table_sort_key(conditions: _TableConditions) -> tuple[float, ...]:
    """Order real before simulated trials, then standard before modified conditions."""
    is_simulated, speed, is_disturbed, spread = conditions
    return is_simulated, is_disturbed, -speed, spread is not None, spread or 0


def _build_table(conditions: _TableConditions, groups: list[TrialGroup]) -> Table:
    groups_by_policy: dict[_PolicyKey, dict[_PartKey, list[TrialGroup]]]
    groups_by_policy = defaultdict(lambda: defaultdict(list))
    for group in groups:
        part_key = group.part, group.part_digest
        groups_by_policy[group.policy, group.policy_digest][part_key].append(group)
    # Built-in parts come first, in the catalog's order.
    part_ranks = {name: rank for rank, name in enumerate(PARTS)}
    part_keys = sorted(
        {(group.part, group.part_digest) for group in groups},
        key=lambda key: (part_ranks.get(key[0], len(PARTS)), key[0], key[1] or ""),
    )
    part_name_counts = Counter(name for name, _ in part_keys)
    policy_name_counts = Counter(name for name, _ in groups_by_policy)
    rows = [
        Row(
            policy=name,
            digest=digest,
            label=name if policy_name_counts[name] == 1 else f"{name} ({digest[:6]})",
            cells=[_compute_tally(by_part[key]) if key in by_part else None for key in part_keys],
            overall=_compute_tally(
                [group for part_groups in by_part.values() for group in part_groups]
            ),
        )
        for (name, digest), by_part in sorted(groups_by_policy.items())
    ]
    row_pairs = combinations(rows, 2) if len(rows) <= MAX_COMPARED_POLICY_COUNT else ()
    return Table(
        title=_format_title(conditions),
        simulated=conditions.is_simulated,
        speed=conditions.speed,
        disturbed=conditions.is_disturbed,
        spread=conditions.spread,
        columns=[
            _build_column(name, digest, conditions.is_simulated, part_name_counts[name] > 1)
            for name, digest in part_keys
        ],
        rows=rows,
        comparisons=[comparison for pair in row_pairs if (comparison := _compare_rows(*pair))],
    )


def _format_title(conditions: _TableConditions) -> str:
    terms = ["Simulated" if conditions.is_simulated else "Real"]
    if conditions.speed < 1:
        terms.append(f"{100 * conditions.speed:g}% speed")
    if conditions.is_disturbed:
        terms.append("disturbed")
    if conditions.spread is not None:
        terms.append(f"starts within {conditions.spread / MM:g} mm")
    return ", ".join(terms)


def _build_column(name: str, digest: str | None, is_simulated: bool, is_ambiguous: bool) -> Column:
    heading, dimensions, clearance = "Other objects", None, None
    if name in PARTS:
        heading = "Train objects" if name in TRAINED_PART_NAMES else "Test objects"
        # A real part that has a built-in part's name need not have its size.
        if is_simulated:
            half_widths = PARTS[name].outline.bounds[2:]
            widths_mm = sorted({round(2 * half_width / MM) for half_width in half_widths})
            dimensions, clearance = "×".join(map(str, widths_mm)), PARTS[name].clearance
    return Column(
        part=name,
        digest=digest,
        label=f"{name} ({digest[:6]})" if digest and is_ambiguous else name,
        group=heading,
        dimensions=dimensions,
        clearance=clearance,
    )


def _compute_tally(groups: list[TrialGroup]) -> Tally:
    outcome_counts, failure_kind_counts, durations_s = Counter[str](), Counter[str](), []
    for group in groups:
        outcome_counts[group.counted_outcome] += group.trial_count
        if group.counted_outcome != "success":
            failure_kind_counts[_classify_failure(group)] += group.trial_count
        elif group.automatic_outcome == "success":
            # A success by the operator's verdict alone has no measured time to seat.
            durations_s += group.durations_s
    trial_count, success_count = outcome_counts.total(), outcome_counts["success"]
    rate = success_count / trial_count
    low, high = compute_wilson_interval(success_count, trial_count)
    return Tally(
        **outcome_counts,
        trials=trial_count,
        rate=rate,
        interval=(low, high),
        rate_text=f"{format_percent(rate)}%",
        interval_text=f"{format_percent(low)}–{format_percent(high)}%",
        seconds=tuple(np.percentile(durations_s, (25, 50, 75)).tolist()) if durations_s else None,
        failure_kinds=dict(failure_kind_counts.most_common()),
        overruled=sum(
            group.trial_count
            for group in groups
            if group.counted_outcome != group.automatic_outcome
        ),
        provisional=sum(group.trial_count for group in groups if group.is_provisional),
    )


def _classify_failure(group: TrialGroup) -> str:
    """Return the key in `Tally.failure_kinds` for trials that do not count as successes."""
    if group.tag:
        return group.tag
    if group.automatic_outcome == "failure":
        return "dropped" if group.is_dropped else "timed out"
    return "overruled" if group.automatic_outcome == "success" else group.automatic_outcome


def _compare_rows(first: Row, second: Row) -> Comparison | None:
    """Test two policies on the parts that both have trials of. Return None if there are none."""
    tally_pairs = [
        (first_tally, second_tally)
        for first_tally, second_tally in zip(first.cells, second.cells, strict=True)
        if first_tally and second_tally
    ]
    if not tally_pairs:
        return None
    (first_successes, first_trials), (second_successes, second_trials) = (
        (sum(tally.success for tally in tallies), sum(tally.trials for tally in tallies))
        for tallies in zip(*tally_pairs, strict=True)
    )
    return Comparison(
        labels=(first.label, second.label),
        successes=(first_successes, second_successes),
        trials=(first_trials, second_trials),
        p_value=compute_p_value(first_successes, first_trials, second_successes, second_trials),
    )
