"""Action noise for a policy that has stalled on the rim."""

import numpy as np

from policy_runtime.policy.exploration import ExplorationNoise


def test_noise_applies_only_to_a_stalled_scene_and_only_in_x_y_and_yaw():
    exploration = ExplorationNoise(4, 0.2)
    depth, is_over_hole = np.array([0, -0.02, 0.005, 0]), np.array([True, True, True, False])
    noise = np.array(
        [exploration.compute_noise(np.full(4, age), depth, is_over_hole) for age in range(200)]
    )
    assert not noise[:, 1:].any() and not noise[:8].any()
    assert np.allclose(noise[30:, 0].std(axis=0), (0.2, 0.2, 0, 0, 0, 0.4), rtol=0.3, atol=0)
    assert not exploration.compute_noise(np.zeros(4), depth, is_over_hole).any()
