"""The checks that a physics backend must pass before a policy is trained on it.

The parts are steered from the true state, so the checks test physics and evaluate no policy.
"""

import numpy as np

from sim_trainer.assemblies.catalog import PARTS
from sim_trainer.constants import MM
from sim_trainer.physics.interface import TICK_S, BackendFactory
from sim_trainer.physics.scene import SceneSpec
from sim_trainer.world import World

_DURATION_S = 5.0
_ALIGNMENT_DURATION_S = 1.0
_ALIGNMENT_GAIN = 3
"""Of the proportional controller on the pose error, in 1/s."""
_DESCENT_SPEED = 0.015
_MAX_PRESS_FORCE_N = 6.0


def run_conformance_checks(create_backend: BackendFactory) -> dict[str, bool]:
    """Insert a fitting and an oversized cuboid, and return whether each named check passed."""
    parts = [PARTS["cuboid"].with_clearance(clearance_mm * MM) for clearance_mm in (1.0, -0.5)]
    physics = create_backend([SceneSpec(part, 20 * MM) for part in parts])
    world = World(physics, np.random.default_rng(0))
    grasps = world.sample_grasps(world.all_indices, spread=0)
    world.start_episodes(world.all_indices, grasps, spread=0)
    positions_in_hand = []
    for tick in range(round(_DURATION_S / TICK_S)):
        twist = -_ALIGNMENT_GAIN * world.error()
        is_descending = tick * TICK_S >= _ALIGNMENT_DURATION_S
        if not is_descending:
            ee_from_part = np.linalg.inv(physics.base_from_ee) @ physics.base_from_part
            positions_in_hand.append(ee_from_part[:, :3, 3])
        is_below_force_limit = physics.socket_force[:, 2] < _MAX_PRESS_FORCE_N
        twist[:, 2] = -_DESCENT_SPEED * is_descending * is_below_force_limit
        physics.tick(twist)
    depths, max_slip = -world.error()[:, 2], np.ptp(positions_in_hand, axis=0).max()
    return {
        "the grasp holds": bool(physics.is_grasped.all() and max_slip < MM),
        "an aligned peg enters": bool(world.is_seated()[0]),
        "an oversized peg stays out": bool(depths[1] < MM),
    }
