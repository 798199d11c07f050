"""Stored campaigns. Progress is computed from a campaign's trials, so the two cannot disagree."""

import json
import secrets
import sqlite3
from datetime import UTC, datetime

from policy_runtime.errors import PegboardError
from server.errors import NotFoundError
from server.messages.campaigns import SEED_LIMIT, Campaign, CampaignState, Counts, Plan
from server.storage.database import Database
from server.storage.trial_schema import IS_TIMING_FAULT

_COLUMNS = (
    "id, created, plan, seed, start_seed, digests, part_digests, blinded, unattended, state, "
    "message"
)
"""`seed` determines the order of policies, and `start_seed` the start poses."""
_RESTARTED_MESSAGE = "The server was restarted. Check the cell, then resume."


class CampaignRepository:
    """Reads and writes the `campaigns` table. Its methods block, and any thread may call them."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add_campaign(
        self,
        plan: Plan,
        policy_digests: dict[str, str],
        part_digests: dict[str, str] | None = None,
    ) -> Campaign:
        """Insert a paused campaign. The digests identify its policies and custom parts by name."""
        start_seed = secrets.randbelow(SEED_LIMIT) if plan.seed is None else plan.seed
        row = {
            "created": datetime.now(UTC).isoformat(),
            "plan": plan.model_dump_json(),
            # `start_seed` is public, so it must not determine a blinded campaign's policy order.
            "seed": secrets.randbits(62) if plan.blinded else start_seed,
            "start_seed": start_seed,
            "digests": json.dumps(policy_digests),
            "part_digests": json.dumps(part_digests or {}),
            "blinded": plan.blinded,
            "state": "paused",
            "message": "It has not begun.",
        }
        return self.get_campaign(self._database.insert_row("campaigns", row))

    def get_campaign(self, campaign_id: int) -> Campaign:
        with self._database.transaction() as connection:
            return _decode_campaign(connection, _get_row(connection, campaign_id))

    def list_newest(self, limit: int) -> list[Campaign]:
        with self._database.transaction() as connection:
            query = f"SELECT {_COLUMNS} FROM campaigns ORDER BY id DESC LIMIT ?"
            return [_decode_campaign(connection, row) for row in connection.execute(query, [limit])]

    def get_seed_and_policy_digests(self, campaign_id: int) -> tuple[int, dict[str, str]]:
        """Return the policy-order seed, which no client may see, and the digests by policy name."""
        with self._database.transaction() as connection:
            row = _get_row(connection, campaign_id)
        return row["seed"], json.loads(row["digests"])

    def get_part_digests(self, campaign_id: int) -> dict[str, str]:
        """Return the digests, by name, that its custom parts had when the campaign was created."""
        with self._database.transaction() as connection:
            return json.loads(_get_row(connection, campaign_id)["part_digests"])

    def mark_running(self, campaign_id: int, unattended: bool) -> None:
        with self._database.transaction() as connection:
            connection.execute(
                "UPDATE campaigns SET state = 'running', message = '', unattended = ? WHERE id = ?",
                [unattended, campaign_id],
            )

    def set_state(self, campaign_id: int, state: CampaignState, message: str) -> Campaign:
        with self._database.transaction() as connection:
            query = "UPDATE campaigns SET state = ?, message = ? WHERE id = ?"
            connection.execute(query, [state, message, campaign_id])
        return self.get_campaign(campaign_id)

    def pause_interrupted_campaigns(self) -> None:
        """Pause each campaign that was still running when the previous server ended."""
        with self._database.transaction() as connection:
            connection.execute(
                "UPDATE campaigns SET state = 'paused', message = ? WHERE state = 'running'",
                [_RESTARTED_MESSAGE],
            )

    def reveal_campaign(self, campaign_id: int) -> Campaign:
        """Unblind a campaign that is done or cancelled."""
        if self.get_campaign(campaign_id).state not in ("done", "cancelled"):
            raise PegboardError("A campaign stays blinded until it is done or cancelled.")
        with self._database.transaction() as connection:
            connection.execute("UPDATE campaigns SET blinded = 0 WHERE id = ?", [campaign_id])
        return self.get_campaign(campaign_id)


def _get_row(connection: sqlite3.Connection, campaign_id: int) -> sqlite3.Row:
    query = f"SELECT {_COLUMNS} FROM campaigns WHERE id = ?"
    if row := connection.execute(query, [campaign_id]).fetchone():
        return row
    raise NotFoundError(f"There is no campaign {campaign_id}.")


def _decode_campaign(connection: sqlite3.Connection, row: sqlite3.Row) -> Campaign:
    """Build the message for `row`, with the progress counted from the campaign's trials."""
    plan = Plan.model_validate_json(row["plan"])
    # In a campaign from before format 4, a timing fault has consumed its index in the schedule.
    repeats_timing_faults = row["start_seed"] is not None
    outcome_counts = connection.execute(
        "SELECT coalesce(verdict, outcome), count(*), sum(place = 'kept') FROM trials "
        f"WHERE campaign = ? AND outcome IS NOT NULL AND NOT (? AND {IS_TIMING_FAULT}) GROUP BY 1",
        [row["id"], repeats_timing_faults],
    ).fetchall()
    return Campaign(
        id=row["id"],
        created=row["created"],
        plan=plan,
        seed=row["start_seed"],
        unattended=row["unattended"],
        state=row["state"],
        message=row["message"],
        blinded=row["blinded"],
        total=plan.total,
        done=sum(finished_count for _, finished_count, _ in outcome_counts),
        counts=Counts(**{outcome: kept_count for outcome, _, kept_count in outcome_counts}),
    )
