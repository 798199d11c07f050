"""How the `trials` table is read: its blinded view, column lists, filter conditions and row types.

The column `place` is a trial's retention state: `kept`, `bin` or `erased`. An erased trial loses
its recording and its note, but keeps its row, so that results can report how many were deleted.
"""

import json
import sqlite3
from dataclasses import dataclass

from policy_runtime.telemetry.motion_result import MotionOutcome
from policy_runtime.telemetry.reason_codes import TIMING_FAULT_CODES, ReasonCode
from server.messages.trials import BLINDED, Trial

_TIMING_FAULT_LITERALS = ", ".join(f"'{code}'" for code in sorted(TIMING_FAULT_CODES))
IS_TIMING_FAULT = f"(outcome IS 'fault' AND coalesce(reason_code IN ({_TIMING_FAULT_LITERALS}), 0))"
"""SQL condition, never NULL: a slow computer or a sensor timeout ended the trial."""

TRIAL_VIEW = f"""(
    SELECT trials.id, started, part, trials.seed, simulated, trials.unattended, outcome, reason,
        reason_code, duration, depth, peak_force, start_tilt, socket_depth, speed, disturbed,
        campaign, verdict, tag, note, continues, part_digest, spread, version,
        place, place = 'bin' AS binned, coalesce(blinded, 0) AS blinded,
        iif(blinded, '{BLINDED}', policy) AS policy,
        iif(blinded, '{BLINDED}', policy_digest) AS policy_digest,
        coalesce(verdict, outcome) AS counted,
        {IS_TIMING_FAULT} AND verdict IS NULL AS timing_fault,
        coalesce(NOT simulated AND verdict IS NULL AND outcome IN ('success', 'failure'), 0)
            AS provisional
    FROM trials LEFT JOIN campaigns ON campaigns.id = campaign
)"""
"""Subquery that hides blinded policies. Every query that returns or tests a policy selects it."""

FILTER_CONDITIONS = {
    "part": "part = :part",
    "policy": "policy = :policy",
    "outcome": "counted = :outcome",
    "campaign": "campaign = :campaign",
    "simulated": "simulated = :simulated",
    "since": "started >= :since",
    "until": "started < :until",
    "text": "instr(casefold(printf('%s %s %s %s', part, reason, tag, note)), casefold(:text))",
}
"""The SQL condition on `TRIAL_VIEW` for each field of `Filter`."""

EXPORT_COLUMNS = (
    *("id", "started", "part", "seed", "simulated", "unattended", "policy", "policy_digest"),
    *("outcome", "reason", "duration", "depth", "peak_force", "start_tilt", "socket_depth"),
    *("speed", "disturbed", "campaign", "blinded", "verdict", "provisional", "tag", "note"),
    *("counted", "continues", "part_digest", "spread", "version", "timing_fault"),
)
"""The columns of `trials.csv`. Spreadsheets refer to them by position, so append new ones."""

TRIAL_COLUMNS = """id, started, part, seed, simulated, unattended, policy, policy_digest, outcome,
    reason, duration, depth, peak_force, start_tilt, socket_depth, speed, disturbed, campaign,
    blinded, verdict, provisional, tag, note, binned, continues, part_digest, spread, version,
    timing_fault"""
"""The columns of `TRIAL_VIEW` that `decode_trial` needs. Each has the name of its API field."""

_SHARED_COLUMNS = """simulated, speed, disturbed, spread, policy, policy_digest, part, part_digest,
    counted, outcome, tag, provisional, place, blinded, version, timing_fault"""
GROUP_COLUMNS = f"""{_SHARED_COLUMNS}, reason_code IS '{ReasonCode.DROPPED}' AS is_dropped,
    continues IS NOT NULL AS is_continuation, count(*) AS trial_count,
    json_group_array(duration) AS durations"""
"""The columns that `decode_trial_group` needs, in a query that groups by `GROUP_KEY`."""
GROUP_KEY = f"{_SHARED_COLUMNS}, is_dropped, is_continuation"


@dataclass(frozen=True)
class TrialGroup:
    """Finished trials that agree in every attribute that the results tables depend on."""

    is_simulated: bool
    speed: float
    is_disturbed: bool
    spread: float | None
    policy: str
    policy_digest: str
    part: str
    part_digest: str | None
    automatic_outcome: MotionOutcome
    counted_outcome: MotionOutcome
    """The operator's verdict if there is one, and otherwise `automatic_outcome`."""
    tag: str | None
    version: str | None
    is_provisional: bool
    is_deleted: bool
    is_blinded: bool
    is_timing_fault: bool
    is_dropped: bool
    is_continuation: bool
    trial_count: int
    durations_s: list[float]
    """One per trial. Valid if `automatic_outcome` is `success`; a fault may have no duration."""


def decode_trial(row: sqlite3.Row) -> Trial:
    return Trial(**row)


def decode_trial_group(row: sqlite3.Row) -> TrialGroup:
    return TrialGroup(
        is_simulated=bool(row["simulated"]),
        speed=row["speed"],
        is_disturbed=bool(row["disturbed"]),
        spread=row["spread"],
        policy=row["policy"],
        policy_digest=row["policy_digest"],
        part=row["part"],
        part_digest=row["part_digest"],
        automatic_outcome=row["outcome"],
        counted_outcome=row["counted"],
        tag=row["tag"],
        version=row["version"],
        is_provisional=bool(row["provisional"]),
        is_deleted=row["place"] != "kept",
        is_blinded=bool(row["blinded"]),
        is_timing_fault=bool(row["timing_fault"]),
        is_dropped=bool(row["is_dropped"]),
        is_continuation=bool(row["is_continuation"]),
        trial_count=row["trial_count"],
        durations_s=json.loads(row["durations"]),
    )
