"""A student policy whose large inputs, history and network stay on the device."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch

from policy_runtime.policy.bundle import Bundle
from policy_runtime.policy.inputs import CLOUD_UNIT_M, TOUCH_AVERAGING_RATE, InputBuilder
from policy_runtime.policy.manifest import Manifest
from policy_runtime.policy.networks.single_step import SingleStepNetwork
from policy_runtime.policy.observation import Observation
from policy_runtime.policy.runner import Policy
from sim_trainer.device.launch import upload
from sim_trainer.device.outline_fit import DeviceOutlineFit
from sim_trainer.device.tactile import quantise_levels


class DevicePolicy(Policy):
    """Takes the observations of a `DeviceObservationRenderer`. The network must be on `device`."""

    def __init__(self, bundle: Bundle, scene_count: int, device: torch.device) -> None:
        super().__init__(bundle, scene_count)
        self.input_builder = DeviceInputBuilder(scene_count, bundle.manifest, device)
        self._stepper, self._device = SingleStepNetwork(bundle.network), device
        self._run_network_step = self._step_on_device

    @torch.no_grad()
    def _step_on_device(self, inputs: dict[str, np.ndarray]) -> list[Any]:
        tensors = {
            name: torch.as_tensor(each, device=self._device) for name, each in inputs.items()
        }
        rows, *outputs = self._stepper(tensors)
        return [rows, *(output.cpu().numpy() for output in outputs)]


class DeviceInputBuilder(InputBuilder):
    def __init__(self, scene_count: int, manifest: Manifest, device: torch.device) -> None:
        super().__init__(scene_count, manifest)
        self._device = device
        self._mean_touch = upload(self._touch_average, device)
        if self._outline_fit:
            self._outline_fit = DeviceOutlineFit(scene_count, device)

    def _build_cloud_input(self, observation: Any) -> Any:
        clouds = torch.stack([observation.object_points, observation.socket_points], dim=1)
        centres = np.stack([observation.object_centre, observation.socket_centre], axis=1)
        clouds[..., :3] = (
            clouds[..., :3] - upload(centres, self._device)[:, :, None]
        ) / CLOUD_UNIT_M
        return clouds.nan_to_num_(0, 0, 0)

    def _build_touch_input(self, touch: Any, is_first_step: np.ndarray) -> Any:
        is_first = upload(is_first_step, self._device, torch.bool)[:, None, None, None]
        self._mean_touch = touch.float().where(is_first, self._mean_touch)
        change = touch - self._mean_touch
        self._mean_touch += TOUCH_AVERAGING_RATE * change
        return torch.hstack([touch, quantise_levels(change * 2)])

    def _substitute_fixed_positions(self, seen: Observation, new: np.ndarray) -> Observation:
        socket_points = torch.as_tensor(seen.socket_points).cpu().numpy()
        return super()._substitute_fixed_positions(replace(seen, socket_points=socket_points), new)
