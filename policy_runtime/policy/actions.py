"""The mapping from a policy's action, six numbers in [-1, 1], to a twist of the end effector."""

import math

import numpy as np
from pydantic import BaseModel, ConfigDict, PositiveFloat


class ActionScale(BaseModel):
    """The speeds, in base axes, of a full-scale action. Manifests store these field names."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    sideways: PositiveFloat = 0.045
    """Along x and y, in m/s."""
    vertical: PositiveFloat = 0.035
    """Along z, in m/s."""
    turn: PositiveFloat = math.radians(22)
    """About each axis, in rad/s."""
    pivot_below_ee: float = 0.058
    """Distance in metres to the centre of rotation. It is near the part's tip, so that a rotation
    does not also translate the tip."""


def convert_action_to_twist(action: np.ndarray, scale: ActionScale) -> np.ndarray:
    """Return the EE twists (n, 6), in m/s and rad/s in base axes, for `action` (n, 6)."""
    twist = np.clip(action, -1, 1) * (*[scale.sideways] * 2, scale.vertical, *[scale.turn] * 3)
    twist[:, 0] += twist[:, 4] * scale.pivot_below_ee
    twist[:, 1] -= twist[:, 3] * scale.pivot_below_ee
    return twist
