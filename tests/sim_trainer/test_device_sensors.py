"""The Warp sensor kernels against their Numba originals, on the GPU if there is one."""

import copy

import numpy as np
import pytest
import torch

from policy_runtime.policy.bundle import load_bundle
from policy_runtime.policy.runner import Policy
from policy_runtime.utils.compute_device import get_default_device
from sim_trainer.device.policy import DevicePolicy
from sim_trainer.device.renderer import DeviceObservationRenderer
from sim_trainer.learning.run_inputs import RunInputs
from sim_trainer.randomization import SceneRandomizationConfig, SensorRandomizationConfig
from sim_trainer.sensors.observation_renderer import ObservationRenderer
from sim_trainer.task import Task, TaskConfig

SCENE_COUNT, POINT_COUNT = 6, 128
# The two renderers draw the noise of points and of tactile pixels differently, and all else alike.
SHARED_SENSORS = SensorRandomizationConfig(
    point_dropout=0,
    point_jitter_mm=0,
    tactile_noise=0,
    mask_growth_share=0.7,
    mask_delay_share=0.7,
    occlusion=0.5,
    poor_sight_share=0.3,
    poor_noise_mm=(0, 0),
)


class RendererPair:
    """Both renderers on one world, each with a copy of one random generator."""

    def __init__(self, sensors):
        world = RunInputs().create_world(
            SCENE_COUNT, SceneRandomizationConfig(), np.random.default_rng(1), 1
        )
        self.task = Task(
            world, TaskConfig(near_start_fraction=0.5), load_bundle().manifest.action_scale
        )
        host_world, device_world = copy.copy(world), copy.copy(world)
        host_world.rng, device_world.rng = np.random.default_rng(2), np.random.default_rng(2)
        self.host = ObservationRenderer(host_world, POINT_COUNT, sensors)
        self.device = DeviceObservationRenderer(
            device_world, POINT_COUNT, sensors, get_default_device()
        )
        self._generators = host_world.rng, device_world.rng

    def observe(self):
        self._generators[1].bit_generator.state = self._generators[0].bit_generator.state
        return self.host.observe(), self.device.observe()


def to_numpy(values):
    return torch.as_tensor(values).cpu().numpy()


def compute_match_fraction(actual, expected, tolerance):
    return np.isclose(to_numpy(actual), expected, rtol=0, atol=tolerance, equal_nan=True).mean()


def test_both_renderers_give_the_same_observations():
    pair, policy = RendererPair(SHARED_SENSORS), Policy(load_bundle(), SCENE_COUNT)
    for step in range(12):
        pair.host.is_covered[0] = pair.device.is_covered[0] = step == 5
        expected, actual = pair.observe()
        assert actual.is_visible.tolist() == [step != 5] + [True] * (SCENE_COUNT - 1)
        for name in ("object_centre", "socket_centre", "rim_origin"):
            assert compute_match_fraction(getattr(actual, name), getattr(expected, name), 5e-4) == 1
        # On a plane seen edge-on, rounding decides whether a stray point moves nearer or farther.
        # One such pixel shifts which pixels the rest of that cloud samples.
        for name in ("object_points", "socket_points"):
            assert (
                compute_match_fraction(getattr(actual, name), getattr(expected, name), 1e-3) > 0.75
            )
        for name in ("rim", "patches", "touch", "raw_touch"):
            assert np.count_nonzero(getattr(expected, name)) > 1000
            assert compute_match_fraction(getattr(actual, name), getattr(expected, name), 0) > 0.99
        action = policy.step(expected).action
        for _ in range(2):
            pair.task.step(action)


@pytest.mark.parametrize(
    ("field", "overrides"),
    [
        ("object_points", {"point_dropout": 0.6}),
        ("object_points", {"point_jitter_mm": 3}),
        ("socket_points", {"poor_noise_mm": (5, 5)}),
        ("touch", {"tactile_noise": 5}),
    ],
)
def test_both_renderers_add_the_same_amount_of_noise(field, overrides):
    base_sensors = SHARED_SENSORS.model_copy(update={"poor_sight_share": 1, "poor_hidden": (0, 0)})
    clean = RendererPair(base_sensors).observe()
    noisy = RendererPair(base_sensors.model_copy(update=overrides)).observe()
    expected, actual = (
        np.abs(to_numpy(getattr(after, field)) - to_numpy(getattr(before, field))).mean()
        for before, after in zip(clean, noisy, strict=True)
    )
    assert expected > 1e-4
    assert actual == pytest.approx(expected, rel=0.25)


def test_both_policies_build_the_same_inputs_and_choose_the_same_actions():
    pair, device = RendererPair(SHARED_SENSORS), get_default_device()
    host_policy, device_bundle = Policy(load_bundle(), SCENE_COUNT), load_bundle()
    device_bundle.network.to(device)
    device_policy = DevicePolicy(device_bundle, SCENE_COUNT, device)
    fit_errors, action_matches = [], []
    for step in range(30):
        if step == 18:
            pair.task.world.move_socket(np.arange(2), np.array([0.006, 0.004]))
            for policy in (host_policy, device_policy):
                policy.reset(np.array([2]))
        observation = pair.device.observe()
        on_host = type(observation)(**{k: to_numpy(v) for k, v in vars(observation).items()})
        expected, actual = host_policy.step(on_host), device_policy.step(observation)
        for name in ("view", "touch"):
            inputs = device_policy.last_inputs[name], host_policy.last_inputs[name]
            assert compute_match_fraction(*inputs, 1e-5) > 0.999
        fit, has_fit = host_policy.last_inputs["fit"], host_policy.last_inputs["fit"][:, -1] > 0
        fit_errors.extend(np.abs(device_policy.last_inputs["fit"] - fit)[has_fit])
        action_matches.append(compute_match_fraction(actual.action, expected.action, 0.02))
        pair.task.step(expected.action)
    assert len(fit_errors) > 60
    # A cell that is equally near two edges may be assigned to either. In x and y, 0.005 is 50 µm.
    assert (np.median(fit_errors, axis=0) < (0.005, 0.005, 0.02, 0.06, 0.01, 0.01, 0.01)).all()
    assert np.mean(action_matches) > 0.98
