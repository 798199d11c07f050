"""Runs a policy on a live cell's sensor state."""

from dataclasses import replace

import numpy as np

from policy_runtime.control.sensor_state import SensorState
from policy_runtime.errors import PegboardError
from policy_runtime.policy.manifest import Manifest
from policy_runtime.policy.observation import Observation, build_observation
from policy_runtime.policy.onnx_model import OnnxPolicyModel, load_onnx_model
from policy_runtime.policy.runner import Policy, PolicyOutput
from policy_runtime.recording import schema
from policy_runtime.telemetry.sensor_frame import PolicyInputs


class PolicyController:
    """Builds observations and steps one policy.

    If that policy's estimates are too coarse to end a trial, the default policy runs beside it as
    the *verdict policy*. It supplies the estimates, and has no effect on the motion.
    """

    def __init__(self, model: OnnxPolicyModel) -> None:
        self.name, self.digest = model.name, model.digest
        self.period_s = 1 / model.manifest.rate_hz
        self.architecture = model.manifest.architecture
        self._observation_manifest = model.manifest
        self._acting_policy = self._verdict_policy = Policy(model)
        self._policies = [self._acting_policy]
        if verdict_model := _load_verdict_model(model.manifest):
            self._observation_manifest = verdict_model.manifest
            self._verdict_policy = Policy(verdict_model)
            self._policies.append(self._verdict_policy)
        self.restart_history()

    def reset_part_memory(self) -> None:
        """Discard everything that the policies have measured of the part and the socket."""
        for policy in self._policies:
            policy.reset()

    def restart_history(self) -> None:
        """Clear the step history for a new trial, and keep the memory of the part."""
        for policy in self._policies:
            policy.input_builder.restart_history(slice(None))
        self._rng = np.random.default_rng(0)
        self._last_observation: Observation | None = None

    def is_part_length_known(self) -> bool:
        """Whether the verdict policy has seen the tip of the part in this grasp."""
        return bool(self._verdict_policy.input_builder.is_part_length_known[0])

    def copy_memory(self) -> dict[str, np.ndarray]:
        """Return what the acting policy retains of the part and the socket from earlier trials."""
        memory = self._acting_policy.input_builder.get_memory()
        return {name: array.copy() for name, array in memory.items()}

    def run_step(self, sensor_state: SensorState) -> tuple[Observation, PolicyOutput]:
        """Return the observation, and the acting policy's action with the verdict's estimates."""
        observation = self._last_observation = self._build_observation(sensor_state, self._rng)
        outputs = [policy.step(observation) for policy in self._policies]
        acting_output, verdict_output = outputs[0], outputs[-1]
        self._verdict_policy.input_builder.last_action = acting_output.action.copy()
        output = replace(verdict_output, action=acting_output.action, twist=acting_output.twist)
        return observation, output

    def get_policy_inputs(self, sensor_state: SensorState, is_running: bool) -> PolicyInputs:
        """Return the last step's inputs during a trial, and otherwise those of a step made now."""
        observation = self._last_observation if is_running else None
        if observation is None:
            observation = self._build_observation(sensor_state, np.random.default_rng(0))
        return PolicyInputs.from_observation(
            schema.encode_observation(observation), self.architecture.sight, self.architecture.touch
        )

    def _build_observation(
        self, sensor_state: SensorState, rng: np.random.Generator
    ) -> Observation:
        frame, tactile_features = sensor_state.camera_frame, sensor_state.get_tactile_features()
        if not (frame and sensor_state.arm_state and tactile_features):
            raise PegboardError("The sensors have not reported yet. Wait a moment.")
        empty_mask = np.zeros(frame.depth.shape, bool)
        object_mask, socket_mask = (
            empty_mask if mask is None else mask for mask in sensor_state.get_masks()
        )
        return build_observation(
            frame,
            object_mask,
            socket_mask,
            tactile_features,
            sensor_state.get_capture_pose(),
            self._observation_manifest,
            rng,
        )


def _load_verdict_model(acting_manifest: Manifest) -> OnnxPolicyModel | None:
    """Return the default policy's model, if it should give the verdict for `acting_manifest`.

    A policy without vision cannot estimate its depth, and a briefly trained one without the
    outline fit errs by about 2 mm. One with vision gives its own verdict if it was trained for
    other observations or actions than the default policy was.
    """
    if acting_manifest.architecture.fits_outlines:
        return None
    default_model = load_onnx_model()
    acting_settings, default_settings = (
        (manifest.camera, manifest.rate_hz, manifest.action_scale, manifest.architecture.points)
        for manifest in (acting_manifest, default_model.manifest)
    )
    lacks_vision = acting_manifest.architecture.sight == "socket-position"
    return default_model if acting_settings == default_settings or lacks_vision else None
