"""Synthetic contents for a server's data directory."""

import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np

from policy_runtime.policy.library import SHIPPED_BUNDLES_DIRECTORY
from server.jobs.submission import ComputeTargets, submit_job
from server.messages.campaigns import CampaignPart, Plan
from server.messages.training import JobRequest
from server.storage.data_directory import DataDirectory
from server.storage.policies import PolicyLibrary
from sim_trainer.assemblies.catalog import PARTS
from sim_trainer.assemblies.custom.description import CustomPart
from sim_trainer.assemblies.triangulation import polar_to_cartesian
from sim_trainer.jobs.schema import RUN_DIRECTORY
from sim_trainer.learning.progress_log import ProgressLog

_TRIALS_PER_CAMPAIGN = 100
_PROGRESS_RECORD_COUNT = 150
_SIMULATED_AND_SPEED = ((1, 1.0), (0, 1.0), (0, 0.5))
"""Each pair gets a results table of its own."""


def insert_trials(data_directory: Path, trial_count: int) -> None:
    """Store random trials of three policies on every built-in part, without recordings."""
    DataDirectory(data_directory).close()
    rng, start_time = np.random.default_rng(0), datetime.now(UTC) - timedelta(minutes=trial_count)
    rows = [
        (
            (start_time + timedelta(minutes=index)).isoformat(),
            rng.choice(list(PARTS)),
            *_SIMULATED_AND_SPEED[rng.integers(3)],
            *[f"policy-{rng.integers(3)}"] * 2,
            rng.choice(["success", "failure", "stopped", "fault"], p=(0.85, 0.1, 0.03, 0.02)),
            rng.uniform(3, 8),
        )
        for index in range(trial_count)
    ]
    with closing(sqlite3.connect(data_directory / "trials.sqlite")) as connection, connection:
        connection.executemany(
            "INSERT INTO trials (started, part, simulated, speed, policy, policy_digest, outcome, "
            "duration, unattended) VALUES (?, ?, ?, ?, ?, ?, ?, ?, 1)",
            rows,
        )


def populate_data_directory(data_directory: Path, scale: int) -> None:
    """Store `scale` times 200 trials, 2 campaigns, 2 ended jobs, 1 custom part and 1 policy."""
    insert_trials(data_directory, 2 * _TRIALS_PER_CAMPAIGN * scale)
    with closing(DataDirectory(data_directory)) as storage:
        policies = PolicyLibrary(data_directory, "visuotactile")
        unit_outline = polar_to_cartesian(np.arange(72) * np.pi / 36, 0.5)
        for index in range(scale):
            outline_mm = unit_outline * (30 + index / 10, 45)
            storage.parts.add_part(
                CustomPart(name=f"part {index}", outline_mm=outline_mm.tolist(), length_mm=70)
            )
            shutil.copytree(
                SHIPPED_BUNDLES_DIRECTORY / "visuotactile",
                data_directory / "policies" / f"policy {index}",
            )
        parts = [CampaignPart(name="cylinder")]
        plan = Plan(parts=parts, policies=["visuotactile"], trials=_TRIALS_PER_CAMPAIGN)
        for index in range(2 * scale):
            storage.campaigns.add_campaign(plan, {})
            job = submit_job(JobRequest(kind="train"), storage, policies, ComputeTargets(), None)
            storage.jobs.set_state(job.id, state="done" if index % 2 else "cancelled")
            _write_progress_log(storage.jobs.get_directory(job.id) / RUN_DIRECTORY)
        with storage.database.transaction() as connection:
            connection.execute(
                "UPDATE trials SET campaign = 1 + (id - 1) / ?", (_TRIALS_PER_CAMPAIGN,)
            )


def _write_progress_log(run_directory: Path) -> None:
    run_directory.mkdir()
    for step in range(_PROGRESS_RECORD_COUNT):
        ProgressLog(run_directory).append_record(
            "student", step, _PROGRESS_RECORD_COUNT, seated=0.5, sight_loss=1, imitation_loss=1
        )
