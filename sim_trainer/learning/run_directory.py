"""A training run's directory: its settings, lock, checkpoints and metrics."""

import fcntl
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

import numpy as np
import torch
from pydantic import BaseModel, ValidationError
from safetensors.torch import load_file, save
from torch.optim import Optimizer
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from policy_runtime.errors import PegboardError
from policy_runtime.utils.atomic_files import write_atomic
from policy_runtime.version import get_version
from sim_trainer.learning.config import RunConfig
from sim_trainer.learning.progress_log import ProgressLog
from sim_trainer.learning.run_inputs import RunInputs

SETTINGS_FILE = "settings.json"
VERSIONS_FILE = "version.txt"
"""Each Pegboard version that has written to the run directory, one per line, oldest first."""
CHECKPOINT_PERIOD_S = 30


def claim_directory(directory: Path, settings_filename: str, config: BaseModel) -> IO[str]:
    """Lock a new or empty `directory`, or one that holds the same settings, and return the lock.

    Closing the returned file releases the lock.
    """
    settings_path = directory / settings_filename
    try:
        directory.mkdir(parents=True, exist_ok=True)
        if all(path.suffix == ".partial" for path in directory.iterdir()):
            write_atomic(settings_path, config.model_dump_json(indent=2).encode() + b"\n")
        if not has_matching_settings(settings_path, config):
            raise PegboardError(
                f"{directory} holds other files, or a run with other settings. Give a new or "
                "empty directory, or the same settings to resume."
            )
        lock = settings_path.open()
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        _record_version(directory / VERSIONS_FILE)
    except BlockingIOError:
        raise PegboardError(f"Another run is training in {directory}.") from None
    except OSError as error:
        raise PegboardError(f"Cannot train in {directory}: {error.strerror}.") from None
    return lock


def _record_version(path: Path) -> None:
    versions = path.read_text().splitlines() if path.exists() else []
    if get_version() not in versions:
        write_atomic(path, "\n".join([*versions, get_version(), ""]).encode())


def has_matching_settings(path: Path, config: BaseModel) -> bool:
    try:
        return type(config).model_validate_json(path.read_bytes()) == config
    except (FileNotFoundError, ValidationError):
        return False


class RunDirectory:
    """Holds the lock on a run's directory, and its log writers, until it is closed.

    `on_step` is called with a stage's number of completed steps after each step.
    """

    def __init__(
        self,
        path: Path,
        config: RunConfig,
        inputs: RunInputs | None = None,
        on_step: Callable[[int], None] = lambda completed_steps: None,
    ) -> None:
        self.path, self.config, self.inputs = path, config, inputs or RunInputs()
        self.progress_log, self.on_step = ProgressLog(path), on_step
        self._lock = claim_directory(path, SETTINGS_FILE, config)
        self.summary_writer = SummaryWriter(str(path / "curves"), flush_secs=10)

    def close(self) -> None:
        self.summary_writer.close()
        self._lock.close()


class TrainingStage:
    """The teacher's or the student's training loop, with periodic checkpoints.

    Construction restores `networks` and `optimisers` from any checkpoint, and iteration yields the
    remaining step indices. Stored runs depend on `name`, which determines the checkpoint's file
    name and the seed, and on the order of each optimiser's parameters.
    """

    def __init__(
        self,
        run: RunDirectory,
        name: str,
        total_steps: int,
        networks: torch.nn.Module,
        optimisers: list[Optimizer],
    ) -> None:
        self._run, self._name, self._total_steps = run, name, total_steps
        self._checkpoint_path = run.path / f"{name}.checkpoint.safetensors"
        self._networks, self._optimisers = networks, optimisers
        self.completed_steps = self._load_checkpoint() if self._checkpoint_path.exists() else 0
        # The step count is in the seed, so that a resumed stage samples different scenes.
        self.rng = np.random.default_rng([run.config.seed, self.completed_steps, *name.encode()])

    @property
    def is_finished(self) -> bool:
        return self.completed_steps >= self._total_steps

    def __iter__(self) -> Iterator[int]:
        checkpoint_time, title = time.monotonic(), self._name.title()
        self._progress_bar = tqdm(total=self._total_steps, initial=self.completed_steps, desc=title)
        with self._progress_bar:
            while not self.is_finished:
                yield self.completed_steps
                self.completed_steps += 1
                self._progress_bar.update()
                if self.is_finished or time.monotonic() - checkpoint_time > CHECKPOINT_PERIOD_S:
                    self._save_checkpoint()
                    checkpoint_time = time.monotonic()

    def report_metrics(self, **metrics: float) -> None:
        """Write the current step's metrics to the terminal, the progress log and TensorBoard."""
        name, step_number, total_steps = self._name, self.completed_steps + 1, self._total_steps
        summary = ", ".join(f"{metric} {value:.3g}" for metric, value in metrics.items())
        if self._progress_bar.disable:
            print(f"{name.title()} {step_number} of {total_steps}: {summary}", flush=True)
        else:
            self._progress_bar.set_postfix_str(summary, refresh=False)
        self._run.progress_log.append_record(name, step_number, total_steps, **metrics)
        self._run.on_step(step_number)
        for metric, value in metrics.items():
            self._run.summary_writer.add_scalar(f"{name}/{metric}", value, self.completed_steps)

    def _save_checkpoint(self) -> None:
        tensors = {f"network/{key}": value for key, value in self._networks.state_dict().items()}
        for optimiser_index, optimiser in enumerate(self._optimisers):
            for parameter_index, state in optimiser.state_dict()["state"].items():
                prefix = f"optimiser/{optimiser_index}/{parameter_index}"
                tensors |= {f"{prefix}/{key}": value for key, value in state.items()}
        tensors["done"] = torch.tensor(self.completed_steps)
        write_atomic(self._checkpoint_path, save(tensors))

    def _load_checkpoint(self) -> int:
        """Restore the networks and optimisers, and return the number of completed steps."""
        tensors, weights = load_file(self._checkpoint_path), {}
        state_dicts = [optimiser.state_dict() for optimiser in self._optimisers]
        for key, tensor in tensors.items():
            match key.split("/"):
                case ["network", name]:
                    weights[name] = tensor
                case ["optimiser", optimiser_index, parameter_index, name]:
                    states = state_dicts[int(optimiser_index)]["state"]
                    states.setdefault(int(parameter_index), {})[name] = tensor
        self._networks.load_state_dict(weights)
        for optimiser, state_dict in zip(self._optimisers, state_dicts, strict=True):
            optimiser.load_state_dict(state_dict)
        return int(tensors["done"])
