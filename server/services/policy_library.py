"""The policy-library operations of the API: listing with scores, import, export and deletion."""

import asyncio
import logging
import tempfile
from pathlib import Path
from typing import BinaryIO

from pydantic import JsonValue

from policy_runtime.errors import PegboardError
from policy_runtime.policy.library import SHIPPED_BUNDLES_DIRECTORY
from policy_runtime.policy.manifest import Manifest, describe_trials
from server.jobs.score_labels import add_score_labels, build_part_labels
from server.messages.base import MAX_ID
from server.messages.training import PolicyEntry, ScoreSheet
from server.storage.bundles import pack_bundle, unpack_bundle, verify_bundle
from server.storage.data_directory import DataDirectory
from server.storage.policies import PolicyLibrary
from server.workers.proxies import AssetProxy

logger = logging.getLogger(__name__)


class PolicyLibraryService:
    """Manages policies. The methods that are not `async` block; call them from a thread."""

    def __init__(
        self, data_directory: DataDirectory, policy_library: PolicyLibrary, assets: AssetProxy
    ) -> None:
        self._data_directory = data_directory
        self._library = policy_library
        self._assets = assets

    def list_entries(self) -> list[PolicyEntry]:
        directories = self._library.list_directories().values()
        return [build_policy_entry(directory, self._data_directory) for directory in directories]

    def export_policy(self, name: str) -> bytes:
        """Return the policy's bundle as a zip file."""
        return pack_bundle(self._library.find_directory(name))

    async def import_policy(self, zip_file: BinaryIO, name: str) -> PolicyEntry:
        """Validate and install a zipped bundle. If `name` is taken, a number is appended."""
        with tempfile.TemporaryDirectory(prefix="pegboard-import-") as temporary_directory:
            directory = Path(temporary_directory, name)
            try:
                await asyncio.to_thread(unpack_bundle, zip_file, directory)
                await self._assets.check_bundle(directory)
                name = await asyncio.to_thread(self._library.install_bundle, directory, name)
            except OSError as error:
                raise PegboardError(f"The policy cannot be stored ({error.strerror}).") from None
        logger.info("Imported the policy %r", name)
        return await asyncio.to_thread(
            lambda: build_policy_entry(self._library.find_directory(name), self._data_directory)
        )

    def delete_policy(self, name: str) -> Path:
        """Delete a policy that is not in use, and return its former directory.

        The caller must prevent policies from being loaded meanwhile, and must evict the caches that
        are keyed by the directory, because an import can reuse it for other weights.
        """
        directory = self._library.find_directory(name)
        self._library.check_deletable(name)
        for campaign in self._data_directory.campaigns.list_newest(MAX_ID):
            if name in campaign.plan.policies and campaign.state not in ("done", "cancelled"):
                raise PegboardError(
                    f"Campaign {campaign.id} needs the policy {name}. Finish or cancel it first."
                )
        self._data_directory.jobs.clear_policy(name)
        try:
            self._library.delete_policy(name)
        except OSError as error:
            raise PegboardError(f"Cannot delete the policy {name}: {error.strerror}.") from None
        logger.info("Deleted the policy %r", name)
        return directory


def build_policy_entry(bundle_directory: Path, data_directory: DataDirectory) -> PolicyEntry:
    """Describe a bundle. One that fails verification gets an entry with `problem` set."""
    name, is_shipped = bundle_directory.name, bundle_directory.parent == SHIPPED_BUNDLES_DIRECTORY
    try:
        manifest = verify_bundle(bundle_directory)
    except PegboardError as error:
        return PolicyEntry(name=name, shipped=is_shipped, problem=str(error))
    return PolicyEntry(
        name=name,
        shipped=is_shipped,
        digest=manifest.weights_digest or "",
        inputs=list(manifest.inputs),
        lineage=list(manifest.lineage),
        engine=manifest.engine,
        version=manifest.version,
        parts=str(manifest.training.get("parts", "trained")),
        sheets=_list_score_sheets(manifest, data_directory),
    )


def _list_score_sheets(manifest: Manifest, data_directory: DataDirectory) -> list[ScoreSheet]:
    """Return the scores, from training and from jobs, that belong to `manifest.weights_digest`."""
    sheets = []
    if manifest.scores and manifest.scores_digest in (None, manifest.weights_digest):
        clearance_mm = _get_clearance_mm(manifest.training)
        sheets.append(
            ScoreSheet(
                source="its training",
                clearance_mm=clearance_mm,
                scores=manifest.scores,
                trials=describe_trials(manifest.camera, clearance_mm),
                part_labels=build_part_labels(manifest.part_digests, data_directory.parts),
                verified=manifest.scores_digest is not None,
            )
        )
    for stored_job in data_directory.jobs.list_scoring_jobs(manifest.weights_digest or ""):
        job = add_score_labels(stored_job, data_directory)
        sheets.append(
            ScoreSheet(
                source=f"job {job.id}",
                clearance_mm=_get_clearance_mm(job.config),
                scores=job.scores,
                trials=job.trials,
                part_labels=job.part_labels,
                verified=True,
            )
        )
    return sheets


def _get_clearance_mm(config: dict[str, JsonValue]) -> float | None:
    clearance_mm = config.get("clearance_mm")
    return clearance_mm if isinstance(clearance_mm, int | float) else None
