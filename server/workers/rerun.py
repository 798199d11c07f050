"""The worker that runs policies on recorded observations.

It is separate from the results worker, because a policy's first use needs a slow ONNX export.
"""

from pathlib import Path

import numpy as np

from policy_runtime.ipc.worker import WorkerService
from policy_runtime.policy.onnx_model import load_onnx_model
from policy_runtime.recording.reader import RecordingReader
from policy_runtime.recording.rerun import rerun_policy
from server.messages.replay import Rerun
from server.results.replay import build_step, convert_recording_errors


class PolicyRerunWorker(WorkerService):
    """Compares a policy's outputs with those that a recording holds."""

    def rerun_policy(self, recording_path: Path, policy_directory: Path) -> Rerun:
        model = load_onnx_model(policy_directory)
        with convert_recording_errors(recording_path):
            recording = RecordingReader(recording_path)
            recorded_steps = recording.read_policy_outputs()
            pairs = list(zip(recorded_steps, rerun_policy(recording, model), strict=True))
        action_differences = [
            np.abs(output.action - recorded.action).max() for (_, recorded), output in pairs
        ]
        return Rerun(
            policy=model.name,
            same_weights=model.digest == recording.policy_digest,
            steps=[build_step(time_s, output) for (time_s, _), output in pairs],
            largest_difference=max(action_differences, default=0),
        )
