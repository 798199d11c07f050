"""Open-loop execution of a policy on a recording's observations."""

from dataclasses import replace

import numpy as np

from policy_runtime.errors import PegboardError
from policy_runtime.policy.observation import Observation
from policy_runtime.policy.onnx_model import OnnxPolicyModel
from policy_runtime.policy.runner import Policy, PolicyOutput
from policy_runtime.recording import schema
from policy_runtime.recording.reader import RecordingReader


def rerun_policy(recording: RecordingReader, model: OnnxPolicyModel) -> list[PolicyOutput]:
    """Return the output of `model` at each recorded step, given the recorded previous action."""
    policy, architecture = Policy(model), model.manifest.architecture
    for _, memory in recording.read_topic(schema.MEMORY_TOPIC):
        policy.input_builder.restore_memory(memory)
    # Not strict, because a crash may have come between a step's two messages.
    steps = zip(
        recording.read_topic(schema.OBSERVATION_TOPIC),
        recording.read_policy_outputs(),
        strict=False,
    )
    outputs = []
    for (_, arrays), (_, recorded_output) in steps:
        missing_keys = schema.find_missing_observation_keys(
            arrays, architecture.sight, architecture.touch
        )
        if missing_keys:
            raise PegboardError(
                f"This recording is from a release that kept no {' or '.join(missing_keys)}, "
                f"which {model.name} needs. Choose another policy."
            )
        observation = _resample_clouds(schema.decode_observation(arrays), architecture.points)
        outputs.append(policy.step(observation))
        policy.input_builder.last_action = recorded_output.action.copy()
    return outputs


def _resample_clouds(observation: Observation, point_count: int) -> Observation:
    """Drop or repeat points evenly, for a policy that takes another number than was recorded."""
    indices = np.linspace(0, observation.object_points.shape[1], point_count, False).astype(int)
    return replace(
        observation,
        object_points=observation.object_points[:, indices],
        socket_points=observation.socket_points[:, indices],
    )
