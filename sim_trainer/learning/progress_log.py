"""A run's progress log: one JSON line per step, which other processes may read at any time."""

import json
import math
import time
from pathlib import Path

from pydantic import TypeAdapter
from typing_extensions import TypedDict

PROGRESS_LOG_FILE = "progress.jsonl"


class ProgressRecord(TypedDict):
    """One line of the log. The keys are a stored format."""

    stage: str
    done: int
    """The number of completed steps in the stage."""
    steps: int
    """The stage's total number of steps."""
    took: float
    """The seconds since the previous record."""
    figures: dict[str, float]
    """The step's metrics, by name."""


_RECORD_ADAPTER = TypeAdapter(ProgressRecord)


class ProgressLog:
    """Appends to the progress log in `directory`."""

    def __init__(self, directory: Path) -> None:
        self._path, self._last_record_time = directory / PROGRESS_LOG_FILE, time.monotonic()

    def append_record(
        self, stage: str, completed_steps: int, total_steps: int, **metrics: float
    ) -> None:
        """Metrics that are not finite are omitted, since JSON cannot hold them."""
        now = time.monotonic()
        record = ProgressRecord(
            stage=stage,
            done=completed_steps,
            steps=total_steps,
            took=now - self._last_record_time,
            figures={name: float(value) for name, value in metrics.items() if math.isfinite(value)},
        )
        self._last_record_time = now
        # The newline comes first, so that a line truncated by a crash does not corrupt the next.
        with self._path.open("a") as file:
            file.write("\n" + json.dumps(record))


def read_progress_log(directory: Path) -> list[ProgressRecord]:
    """Skip invalid lines. For a step that a resumed run repeated, keep only the last record."""
    path, records = directory / PROGRESS_LOG_FILE, list[ProgressRecord]()
    for line in path.read_bytes().splitlines() if path.exists() else ():
        try:
            record = _RECORD_ADAPTER.validate_json(line)
        except ValueError:
            continue
        stage, completed_steps = record["stage"], record["done"]
        while records and records[-1]["stage"] == stage and records[-1]["done"] >= completed_steps:
            records.pop()
        records.append(record)
    return records
