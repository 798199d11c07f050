"""Identification of the sign and axes of an arm's force reading, from pushes of known direction."""

from itertools import product

import numpy as np

from policy_runtime.cell.config import CalibrationConfig
from policy_runtime.cell.services.arm import transform_force_to_base
from policy_runtime.drivers.interface import FlangeState
from policy_runtime.errors import PegboardError

PUSH_DIRECTIONS = {"up": (0, 0, 1), "back": (-1, 0, 0), "left": (0, 1, 0)}
"""Unit vectors in base axes. With the hand pointing down, any two of them would be ambiguous."""
MIN_PUSH_FORCE_N = 6.0
_MIN_COSINE_SIMILARITY = 0.75


def identify_force_convention(pushes: dict[str, FlangeState]) -> CalibrationConfig:
    """Return the only `force_axes` and `force_sign` that are consistent with all pushes.

    Args:
        pushes: By key of `PUSH_DIRECTIONS`, a state whose force is the change that the push caused.
    """

    def compute_min_similarity(candidate: CalibrationConfig) -> float:
        forces = {name: transform_force_to_base(state, candidate) for name, state in pushes.items()}
        return min(
            float(force @ PUSH_DIRECTIONS[name] / np.linalg.norm(force))
            for name, force in forces.items()
        )

    candidates = [
        CalibrationConfig.model_validate({"force_axes": axes, "force_sign": sign})
        for axes, sign in product(("base", "flange"), (1, -1))
    ]
    matches = [
        candidate
        for candidate in candidates
        if compute_min_similarity(candidate) > _MIN_COSINE_SIMILARITY
    ]
    if len(matches) != 1:
        raise PegboardError(
            "The readings do not match those three pushes. Point the hand down, and push it "
            "straight and steadily in each direction again."
        )
    return matches[0]
