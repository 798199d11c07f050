"""Opening the data directory: its lock, database migration, and recovery after a crash."""

import fcntl
import logging
import shutil
from pathlib import Path

from policy_runtime.errors import PegboardError
from server.storage.campaigns import CampaignRepository
from server.storage.database import Database
from server.storage.jobs import JobRepository
from server.storage.migrations import migrate_database
from server.storage.parts import PartRepository
from server.storage.settings import SettingsRepository
from server.storage.trials import TrialRepository
from sim_trainer.jobs.schema import JOB_SPEC_FILE

logger = logging.getLogger(__name__)

MIN_RESERVE_MB = 500
"""About three times the size of the longest trial's recording, at the lowest speed."""


class DataDirectory:
    """An open data directory and its repositories. Any thread may use it.

    It holds a file lock, which excludes other servers, until `close` is called.

    Args:
        path: The directory, which is created if it is missing.
        reserve_mb: The free disk space below which trials and jobs are refused.
    """

    def __init__(self, path: Path, reserve_mb: int = MIN_RESERVE_MB) -> None:
        if reserve_mb < MIN_RESERVE_MB:
            raise PegboardError(f"Give a --reserve-mb of {MIN_RESERVE_MB} or more.")
        self.path = path
        self._reserve_mb = reserve_mb
        try:
            (path / "recordings").mkdir(parents=True, exist_ok=True)
            self._lock_file = (path / "lock").open("a")
            fcntl.flock(self._lock_file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise PegboardError(
                f"Another Pegboard server is using {path}. Stop it, or choose another --data."
            ) from None
        except OSError as error:
            raise PegboardError(
                f"Cannot store data in {path} ({error.strerror}). Choose another --data."
            ) from error
        self.database = Database(path / "trials.sqlite")
        try:
            _check_database_exists(self.database.path)
            migrate_database(self.database)
        except PegboardError:
            self.close()
            raise
        self.trials = TrialRepository(self.database)
        self.campaigns = CampaignRepository(self.database)
        self.parts = PartRepository(self.database)
        self.jobs = JobRepository(self.database)
        self.settings = SettingsRepository(self.database)
        self._recover_interrupted_work()

    def close(self) -> None:
        self._lock_file.close()

    def get_disk_space_blocker(self) -> str | None:
        """Return a message if the disk is unusable, or has less than the reserve free."""
        try:
            free_mb = shutil.disk_usage(self.path / "recordings").free // 10**6
        except OSError as error:
            return f"The data directory cannot be used ({error.strerror}). Check its disk."
        if free_mb >= self._reserve_mb:
            return None
        return (
            f"The data directory's disk has {free_mb} MB free, and a trial needs "
            f"{self._reserve_mb} MB. Empty the bin, or free disk space."
        )

    def _recover_interrupted_work(self) -> None:
        self.trials.finish_interrupted_trials()
        self.campaigns.pause_interrupted_campaigns()
        try:
            self.trials.delete_erased_recordings()
        except PegboardError as error:
            # Emptying the bin again retries the deletion, and reports the error to the operator.
            logger.warning("An erased trial's recording remains. %s", error)


def _check_database_exists(path: Path) -> None:
    """Refuse a missing or empty database if recordings or jobs exist beside it.

    SQLite would create a new one, whose ids would collide with those of the existing files.
    """
    if path.is_file() and path.stat().st_size:
        return
    recording_count = len(list(path.parent.glob("recordings/*.mcap")))
    job_count = len(list(path.parent.glob(f"jobs/*/{JOB_SPEC_FILE}")))
    if recording_count or job_count:
        raise PegboardError(
            f"The database {path} is {'empty' if path.exists() else 'missing'}, but its directory "
            f"holds data (recordings: {recording_count}, jobs: {job_count}). Restore {path.name} "
            "from a backup. To start without that data, move `recordings` and `jobs` elsewhere, "
            "or choose another --data."
        )
