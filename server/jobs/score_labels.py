"""Labels for scores: the trial conditions and the part shapes with which they were measured."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from policy_runtime.errors import PegboardError
from policy_runtime.policy.library import list_bundles, read_manifest
from policy_runtime.policy.manifest import CameraPlacement, describe_trials
from server.messages.training import Job
from server.storage.data_directory import DataDirectory
from server.storage.parts import PartRepository
from sim_trainer.jobs.kinds import JOB_KINDS
from sim_trainer.jobs.schema import INITIAL_POLICY_DIRECTORY, JOB_SPEC_FILE, JobSpec


@dataclass(frozen=True)
class ScoreConditions:
    """The conditions under which a job measures its scores."""

    trial_description: str
    """`standard trials`, or how the job's trials differ from those."""
    part_digests: dict[str, str]
    """The digests of its custom parts, by name."""


def add_score_labels(job: Job, data_directory: DataDirectory) -> Job:
    """Return `job` with `trials` and `part_labels` filled in, if its directory is readable."""
    try:
        conditions = read_score_conditions(data_directory.jobs.get_directory(job.id))
    except (OSError, ValueError, PegboardError):
        return job
    part_labels = build_part_labels(conditions.part_digests, data_directory.parts)
    return job.model_copy(
        update={"trials": conditions.trial_description, "part_labels": part_labels}
    )


def build_part_labels(part_digests: dict[str, str], parts: PartRepository) -> dict[str, str]:
    """Return `name (digest prefix)` for each name that no longer refers to the scored shape."""
    return {
        name: f"{name} ({digest[:6]})"
        for name, digest in part_digests.items()
        if parts.get_digest(name) != digest
    }


# A job's inputs never change, and its id is never reused.
@lru_cache(1024)
def read_score_conditions(job_directory: Path) -> ScoreConditions:
    spec = JobSpec.model_validate_json((job_directory / JOB_SPEC_FILE).read_bytes())
    if JOB_KINDS[spec.kind].trains:
        camera = CameraPlacement.model_validate(spec.config.get("sensors", {}))
    else:
        # An evaluation uses the camera placement that its policy was trained for.
        (policy_directory,) = list_bundles(job_directory / INITIAL_POLICY_DIRECTORY).values()
        camera = read_manifest(policy_directory).camera
    return ScoreConditions(
        describe_trials(camera, spec.settings.clearance_mm),
        {part.name: part.digest for part in spec.own_parts},
    )
