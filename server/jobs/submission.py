"""Job submission: validating a request, and writing a job directory that holds all its inputs."""

import importlib.util
import logging
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, cast, get_args

import numpy as np
from PIL import Image

from policy_runtime.devices import FINGER_NAMES
from policy_runtime.errors import PegboardError
from policy_runtime.policy.library import TEACHER_FILENAME, find_teacher
from policy_runtime.utils.atomic_files import write_atomic
from server.errors import InvalidInputError
from server.jobs.request_config import parse_config
from server.messages.training import Job, JobRequest
from server.storage.bundles import copy_bundle, verify_bundle
from server.storage.data_directory import DataDirectory
from server.storage.jobs import JobRepository
from server.storage.policies import PolicyLibrary
from server.validation import InvalidFieldsError
from sim_trainer.jobs.kinds import JOB_KINDS
from sim_trainer.jobs.schema import (
    CELL_DIRECTORY,
    INITIAL_POLICY_DIRECTORY,
    JOB_LOG_FILE,
    JOB_SPEC_FILE,
    RUN_DIRECTORY,
    JobSpec,
)
from sim_trainer.learning.feasibility import (
    InfeasibleSettingError,
    check_feasibility,
    check_plugins,
)
from sim_trainer.physics.registry import EngineOption

logger = logging.getLogger(__name__)

MAX_UNFINISHED_JOB_COUNT = 200


@dataclass(frozen=True)
class ComputeTargets:
    """Isaac Gym interpreters and Ray clusters, by label, from the server's command line.

    A request gives only a label, so a client can never choose a program or an address.
    """

    isaac_interpreters: dict[str, Path] = field(default_factory=dict)
    cluster_addresses: dict[str, str] = field(default_factory=dict)


def submit_job(
    request: JobRequest,
    data_directory: DataDirectory,
    policy_library: PolicyLibrary,
    compute_targets: ComputeTargets,
    tactile_references: np.ndarray | None,
    is_tactile_simulated: bool = True,
) -> Job:
    """Validate `request`, copy its inputs to a new job directory, and queue the job.

    Args:
        tactile_references: The cell's current no-contact images, (3, height, width, 3) uint8 RGB,
            or None before the first tactile frame.
        is_tactile_simulated: Whether those images come from the simulator.

    Raises:
        InvalidFieldsError: The request is invalid. Nothing is stored.
        PegboardError: The queue or the disk is full.
    """
    kind, config = JOB_KINDS[request.kind], parse_config(request)
    with _attribute_errors_to("config.parts"):
        data_directory.parts.select_custom_parts(config.parts)
    with _attribute_errors_to("config.scored_parts"):
        custom_parts = data_directory.parts.select_custom_parts(config.all_part_names)
    with _attribute_errors_to("engine"):
        engine = _select_engine(request, compute_targets)
    with _attribute_errors_to("cluster"):
        cluster_address = _find_cluster_address(request.cluster, compute_targets)
    settings: dict[str, Any] = config.model_dump(mode="json")
    spec = JobSpec(
        kind=request.kind,
        config=settings,
        own_parts=custom_parts,
        engine=engine,
        isaac=compute_targets.isaac_interpreters.get(request.engine or ""),
        cluster=cluster_address,
    )

    policy_directory = teacher_path = initial_manifest = None
    if kind.needs_policy:
        with _attribute_errors_to("config.policy"):
            policy_directory = policy_library.find_directory(settings["policy"])
            teacher_path = find_teacher(policy_directory)
            initial_manifest = verify_bundle(policy_directory)
    if kind.needs_teacher:
        with _attribute_errors_to("config.teacher_of"):
            teacher_path = _resolve_teacher(
                settings["teacher_of"], data_directory.jobs, policy_library
            )
    try:
        check_feasibility(config, initial_manifest)
        # A cluster has its own installed plug-ins.
        if not cluster_address:
            check_plugins(config, initial_manifest)
    except InfeasibleSettingError as error:
        field_path, reason = error.args
        raise InvalidFieldsError({f"config.{field_path}": reason}) from None
    backgrounds = config.background_directories
    _check_backgrounds(backgrounds, tactile_references is not None, is_tactile_simulated)
    _check_capacity(data_directory)

    write_directory = partial(
        _write_job_directory,
        spec=spec,
        policy_directory=policy_directory,
        teacher_path=teacher_path,
        tactile_references=tactile_references if backgrounds else None,
    )
    try:
        job = data_directory.jobs.add_job(request, spec.config, write_directory)
    except OSError as error:
        raise PegboardError(
            f"The job cannot be stored ({error.strerror}). Free disk space."
        ) from None
    logger.info("Job %d (%s) queued", job.id, job.kind)
    return job


@contextmanager
def _attribute_errors_to(field_path: str) -> Iterator[None]:
    try:
        yield
    except PegboardError as error:
        raise InvalidFieldsError({field_path: str(error)}) from None


def _select_engine(request: JobRequest, compute_targets: ComputeTargets) -> EngineOption | None:
    """Return the requested built-in engine, or None for the default or an Isaac Gym label.

    An Isaac Gym label takes precedence over a built-in engine of the same name.
    """
    name = request.engine
    if name is None:
        return None
    is_isaac = name in compute_targets.isaac_interpreters
    if not is_isaac and name not in get_args(EngineOption):
        names = dict.fromkeys([*compute_targets.isaac_interpreters, *get_args(EngineOption)])
        raise InvalidInputError(
            f"The server has no engine named {name!r}. Choose from: {', '.join(names)}. "
            "For Isaac Gym, start it with --isaac LABEL PYTHON."
        )
    if not JOB_KINDS[request.kind].trains and (is_isaac or name != "mujoco"):
        raise InvalidInputError("Scores always come from MuJoCo. Leave the engine out.")
    if is_isaac:
        return None
    if (
        name == "mujoco-warp"
        and not request.cluster
        and not importlib.util.find_spec("mujoco_warp")
    ):
        raise InvalidInputError(
            "MuJoCo Warp is not installed on this computer. Install the `warp` extra, "
            "pegboard[warp], or choose another engine."
        )
    return cast(EngineOption, name)


def _find_cluster_address(label: str | None, compute_targets: ComputeTargets) -> str | None:
    addresses = compute_targets.cluster_addresses
    if label is not None and label not in addresses:
        hint = (
            f"Choose from: {', '.join(addresses)}."
            if addresses
            else "Start it with --clusters LABEL ADDRESS."
        )
        raise InvalidInputError(f"The server has no cluster labelled {label!r}. {hint}")
    return addresses.get(label or "")


def _resolve_teacher(source: str, jobs: JobRepository, policy_library: PolicyLibrary) -> Path:
    """Return the teacher weights of `source`, which is a policy's name or `job ID`."""
    if match := re.fullmatch(r"job (\d{1,15})", source):
        job = jobs.get_job(int(match[1]))
        directory = jobs.get_directory(job.id) / RUN_DIRECTORY
    else:
        directory = policy_library.find_directory(source)
        verify_bundle(directory)
    if not (directory / TEACHER_FILENAME).is_file():
        raise InvalidInputError(f"{source} has no trained teacher. Choose another.")
    return directory / TEACHER_FILENAME


def _check_backgrounds(
    directories: dict[str, Path], has_references: bool, is_tactile_simulated: bool
) -> None:
    """Refuse any background directory but the cell's, because a request must not name a path."""
    for field_path, directory in directories.items():
        if directory != Path(CELL_DIRECTORY) or not has_references:
            reason = f"Give {CELL_DIRECTORY!r}, for this cell's tactile references, or no value."
            raise InvalidFieldsError({f"config.{field_path}": reason})
    if "real_backgrounds" in directories and is_tactile_simulated:
        reason = "This cell's fingertips are simulated. Give no value."
        raise InvalidFieldsError({"config.real_backgrounds": reason})


def _check_capacity(data_directory: DataDirectory) -> None:
    if len(data_directory.jobs.list_unfinished()) >= MAX_UNFINISHED_JOB_COUNT:
        raise PegboardError(
            f"{MAX_UNFINISHED_JOB_COUNT} jobs are waiting. Cancel some, or let them finish."
        )
    if message := data_directory.get_disk_space_blocker():
        raise PegboardError(message)


def _write_job_directory(
    directory: Path,
    spec: JobSpec,
    policy_directory: Path | None,
    teacher_path: Path | None,
    tactile_references: np.ndarray | None,
) -> None:
    # After an older database is restored, the id can be that of a job that has run.
    if (directory / JOB_LOG_FILE).exists():
        orphan_directory = directory.rename(f"{directory}.orphaned-{time.time():.0f}")
        logger.warning("Moved the directory of an unknown job to %s", orphan_directory)
    # A submission that failed part-way may have left a directory with this id.
    shutil.rmtree(directory, ignore_errors=True)
    write_atomic(directory / JOB_SPEC_FILE, spec.model_dump_json(indent=2).encode())
    if policy_directory:
        copy_bundle(policy_directory, directory / INITIAL_POLICY_DIRECTORY / policy_directory.name)
    if teacher_path:
        shutil.copyfile(teacher_path, directory / TEACHER_FILENAME)
    if tactile_references is not None:
        (directory / CELL_DIRECTORY).mkdir()
        for finger_name, image in zip(FINGER_NAMES, tactile_references, strict=True):
            Image.fromarray(image).save(directory / CELL_DIRECTORY / f"{finger_name}.png")
