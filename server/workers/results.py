"""The worker that computes results tables, renders exports, and reads recordings for replay."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from policy_runtime.ipc.worker import WorkerService
from policy_runtime.recording.reader import RecordingReader
from policy_runtime.recording.repair import repair_recording
from policy_runtime.telemetry.sensor_frame import ViewMode
from server.errors import NotFoundError
from server.messages.results import Export, Results
from server.messages.trials import Filter
from server.results import exports
from server.results.replay import build_timeline, convert_recording_errors
from server.results.tables import build_results
from server.storage.database import Database
from server.storage.trials import TrialRepository
from server.streaming.frame_codec import encode_frame, warm_up_frame_encoder

_MAX_OPEN_RECORDING_COUNT = 8
_BYTE_ORDER_MARK = "\ufeff"
"""Without it, Excel decodes a CSV file with the system's legacy code page."""


class ResultsWorker(WorkerService):
    """Reads stored trials. It never writes to the database."""

    def __init__(self, database: Database) -> None:
        self._trials = TrialRepository(database)
        # The file size is in the cache key, so that a truncated or restored file is read again.
        self._open_cached = lru_cache(_MAX_OPEN_RECORDING_COUNT)(
            lambda path, size_bytes: RecordingReader(path)
        )
        warm_up_frame_encoder()

    def compute_results(self, trial_filter: Filter) -> Results:
        return build_results(self._trials, trial_filter)

    def render_export(self, name: Export, trial_filter: Filter) -> str:
        """Return the content of the export file `name`."""
        if name == "trials.csv":
            return _BYTE_ORDER_MARK + exports.render_trials_csv(self._trials, trial_filter)
        results = self.compute_results(trial_filter)
        if name == "results.csv":
            return _BYTE_ORDER_MARK + exports.render_results_csv(results)
        if name == "results.tex":
            return exports.render_latex(results)
        return exports.render_html_report(results)

    def repair_recording(self, path: Path) -> None:
        """Rebuild the index of a recording that a crash cut short. A complete one is unchanged."""
        with convert_recording_errors(path):
            repair_recording(path)

    def read_timeline_json(self, trial_id: int) -> str:
        """Return the trial's `Timeline`, serialized here to keep that work off the event loop."""
        path = self._trials.find_recording(trial_id, reveals_policy=False)
        with convert_recording_errors(path):
            return build_timeline(self._open_recording(path)).model_dump_json()

    def read_frame(self, trial_id: int, index: int, view: ViewMode) -> bytes | None:
        """Return a recorded frame as a binary stream message; a blinded one in the raw view."""
        path = self._trials.find_recording(trial_id, reveals_policy=False)
        with convert_recording_errors(path):
            recording = self._open_recording(path)
            if index >= (frame_count := len(recording.frame_times)):
                raise NotFoundError(f"Trial {trial_id} has {frame_count} frames, counted from 0.")
            is_blinded = self._trials.get_trial(trial_id).blinded
            frame = replace(recording.read_sensor_frame(index), is_blinded=is_blinded)
            return encode_frame(frame, index, view, "high")

    def close_recordings(self) -> None:
        """Close the cached recordings. A deleted file occupies disk space while it is open."""
        self._open_cached.cache_clear()

    def _open_recording(self, path: Path) -> RecordingReader:
        repair_recording(path)
        return self._open_cached(path, path.stat().st_size)
