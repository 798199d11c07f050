"""The database schema, as the migrations that create it. A released migration never changes."""

import logging

from policy_runtime.errors import PegboardError
from server.storage.database import Database
from sim_trainer.assemblies.custom.description import CustomPart

logger = logging.getLogger(__name__)

MIGRATIONS = (
    """
    CREATE TABLE IF NOT EXISTS trials (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        started TEXT NOT NULL,
        part TEXT NOT NULL,
        seed INTEGER,
        simulated INTEGER NOT NULL,
        unattended INTEGER NOT NULL,
        policy TEXT NOT NULL,
        policy_digest TEXT NOT NULL,
        outcome TEXT,
        reason TEXT,
        duration REAL,
        depth REAL,
        peak_force REAL
    );
    """,
    """
    CREATE TABLE campaigns (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        created TEXT NOT NULL,
        plan TEXT NOT NULL,
        seed INTEGER NOT NULL,
        digests TEXT NOT NULL,
        blinded INTEGER NOT NULL,
        state TEXT NOT NULL,
        message TEXT NOT NULL
    );
    CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    ALTER TABLE trials ADD start_tilt REAL;
    ALTER TABLE trials ADD socket_depth REAL;
    ALTER TABLE trials ADD speed REAL NOT NULL DEFAULT 1;
    ALTER TABLE trials ADD disturbed INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE trials ADD campaign INTEGER REFERENCES campaigns;
    ALTER TABLE trials ADD verdict TEXT;
    ALTER TABLE trials ADD tag TEXT;
    ALTER TABLE trials ADD note TEXT NOT NULL DEFAULT '';
    ALTER TABLE trials ADD place TEXT NOT NULL DEFAULT 'kept';
    CREATE INDEX trials_by_campaign ON trials (campaign);
    """,
    """
    CREATE TABLE parts (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL UNIQUE,
        description TEXT NOT NULL
    );
    CREATE TABLE jobs (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        created TEXT NOT NULL,
        name TEXT NOT NULL,
        kind TEXT NOT NULL,
        config TEXT NOT NULL,
        engine TEXT,
        cluster TEXT,
        state TEXT NOT NULL,
        cause TEXT,
        scores TEXT NOT NULL DEFAULT '{}',
        digest TEXT,
        policy TEXT
    );
    """,
    """
    ALTER TABLE trials ADD continues INTEGER REFERENCES trials;
    ALTER TABLE trials ADD end_position TEXT;
    ALTER TABLE trials ADD part_digest TEXT;
    ALTER TABLE trials ADD spread REAL;
    ALTER TABLE trials ADD version TEXT;
    ALTER TABLE campaigns ADD start_seed INTEGER;
    ALTER TABLE campaigns ADD part_digests TEXT NOT NULL DEFAULT '{}';
    ALTER TABLE campaigns ADD unattended INTEGER NOT NULL DEFAULT 0;
    UPDATE trials SET part_digest = known.digest
        FROM (SELECT name, compute_part_digest(description) AS digest FROM parts) AS known
        WHERE simulated AND known.name = part;
    UPDATE campaigns SET
        part_digests = (
            SELECT json_group_object(name, compute_part_digest(description)) FROM parts
            WHERE name IN (SELECT json_extract(value, '$.name') FROM json_each(plan, '$.parts'))
                AND NOT json_extract(plan, '$.by_hand')
        ),
        unattended = coalesce(
            (SELECT unattended FROM trials WHERE campaign = campaigns.id ORDER BY id DESC), 0
        );
    """,
    # The patterns are the sentences that earlier formats stored. The first match applies, and an
    # unrecognised sentence leaves the code NULL.
    """
    ALTER TABLE trials ADD reason_code TEXT;
    UPDATE trials SET reason_code = CASE
        WHEN reason GLOB 'The control loop could not keep its rate*' THEN 'control_rate'
        WHEN reason GLOB 'The * fell silent for *' THEN 'deadman_timeout'
        WHEN reason GLOB 'No * reading came for *' THEN 'sensor_timeout'
        WHEN reason = 'The part is seated.' THEN 'seated'
        WHEN reason = 'The part was dropped.' THEN 'dropped'
        WHEN reason GLOB 'The part was not seated within *' THEN 'timeout'
        WHEN reason = 'Stop was pressed.' THEN 'stop_requested'
        WHEN reason = 'The page that was watching was lost.' THEN 'viewer_lost'
        WHEN reason = 'The server was shut down.' THEN 'server_shutdown'
        WHEN reason = 'The server ended during this trial.' THEN 'server_ended'
        WHEN reason = 'The scene was reset.' THEN 'scene_reset'
        WHEN reason GLOB 'The wrist force was *' THEN 'force_fault'
        WHEN reason GLOB 'The arm deviated from *' THEN 'following_error'
        WHEN reason GLOB 'The camera lost the *' THEN 'tracking_lost'
        WHEN reason GLOB 'The policy gave an output *' THEN 'invalid_policy_output'
        WHEN reason GLOB 'The recording could not be written*' THEN 'recording_failed'
        WHEN reason GLOB 'The computer''s clock jumped*' THEN 'clock_jump'
        WHEN reason GLOB 'The * process *' THEN 'process_fault'
    END;
    """,
)
"""`PRAGMA user_version`, the format version, is the number of these that have been applied."""


def migrate_database(database: Database) -> None:
    """Create or upgrade `database`. Each migration is one transaction.

    Raises:
        PegboardError: The database has a newer format than this program.
    """
    with database.transaction() as connection:
        stored_version = connection.execute("PRAGMA user_version").fetchone()[0]
        if stored_version > len(MIGRATIONS):
            raise PegboardError(
                f"A newer Pegboard wrote {database.path}. Upgrade, or choose another --data."
            )
        connection.create_function("compute_part_digest", 1, _compute_part_digest)
        for version, script in enumerate(MIGRATIONS[stored_version:], start=stored_version + 1):
            connection.executescript(f"BEGIN; {script} PRAGMA user_version = {version}; COMMIT;")
            logger.info("Migrated %s to format %d", database.path, version)


def _compute_part_digest(description: str) -> str:
    return CustomPart.model_validate_json(description).digest
