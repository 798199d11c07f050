"""A simulated test of whether the hand can hold a part."""

import numpy as np
from scipy.spatial.transform import Rotation

from policy_runtime.errors import PegboardError
from sim_trainer.assemblies.prism import Part
from sim_trainer.physics.backends.mujoco.backend import MujocoBackend
from sim_trainer.physics.interface import TRAINING_TIMESTEP_S
from sim_trainer.physics.scene import SceneSpec
from sim_trainer.world import MAX_GRASP_ROTATION, SOCKET_DEPTHS

_GRASP_COUNT = 8
_HOLD_TICKS = 20
_MAX_SLIP_M = 0.003


def check_grasp(part: Part) -> None:
    """Raise PegboardError if `part` drops or slips in more than half of the test grasps."""
    physics = MujocoBackend([SceneSpec(part, SOCKET_DEPTHS[0])] * _GRASP_COUNT, TRAINING_TIMESTEP_S)
    rng = np.random.default_rng(0)
    angles = rng.uniform(-MAX_GRASP_ROTATION, MAX_GRASP_ROTATION, (_GRASP_COUNT, 3))
    physics.grasp_parts(np.arange(_GRASP_COUNT), Rotation.from_euler("xyz", angles))
    initial_positions = physics.base_from_part[:, :3, 3]
    for _ in range(_HOLD_TICKS):
        physics.tick(np.zeros((_GRASP_COUNT, 6)))
    slips = np.linalg.norm(physics.base_from_part[:, :3, 3] - initial_positions, axis=1)
    failure_count = int((~physics.is_grasped | (slips > _MAX_SLIP_M)).sum())
    if failure_count > _GRASP_COUNT / 2:
        raise PegboardError(
            f"The simulated hand lost the part in {failure_count} of {_GRASP_COUNT} grasps. At "
            f"{part.mass * 1000:.0f} g it is too heavy, or its outline slips from three fingers."
        )
