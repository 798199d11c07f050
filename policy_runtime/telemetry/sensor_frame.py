"""The image data that the control loop publishes to viewers and recordings."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from policy_runtime.devices import FINGER_NAMES, CameraFrame

ViewMode = Literal["raw", "policy"]
"""Whether a viewer shows the sensors' images or the policy's preprocessed inputs."""
PART_ROLES = ("object", "socket")
"""The order of the tracked parts in every per-part sequence."""


@dataclass(frozen=True)
class PolicyInputs:
    """The displayable part of a policy's observation."""

    tactile: np.ndarray
    """(3, height, width) int8 grey levels, relative to the reference images."""
    clouds: tuple[np.ndarray, ...]
    """One (point_count, 3) array for each of `PART_ROLES`, in metres in the base frame."""

    @staticmethod
    def from_observation(
        observation: dict[str, np.ndarray], sight: str = "clouds", touch: str = "difference"
    ) -> "PolicyInputs":
        """Extract the inputs from the arrays of a single cell's `/observation` message.

        `sight` and `touch` are the policy's input modalities, as in its manifest. A modality that
        the policy does not use is left blank.
        """
        padded_clouds = (observation[f"{role}_points"] for role in PART_ROLES)
        clouds = tuple(
            points[np.isfinite(points).all(2) & (sight == "clouds")][:, :3]
            for points in padded_clouds
        )
        tactile = observation["raw_touch" if touch == "raw" else "touch"][0]
        return PolicyInputs(tactile * (touch != "none"), clouds)

    @staticmethod
    def create_blank() -> "PolicyInputs":
        """Return placeholder inputs: minimal zero images and empty clouds."""
        return PolicyInputs(np.zeros((len(FINGER_NAMES), 1, 2), np.int8), (np.empty((0, 3)),) * 2)


@dataclass(frozen=True)
class SensorFrame:
    """A camera frame with the EE pose, masks and tactile images that belong to it."""

    camera_frame: CameraFrame
    base_from_ee: np.ndarray
    """The EE pose at the camera frame's capture time."""
    masks: tuple[np.ndarray | None, ...]
    """One (height, width) bool array for each of `PART_ROLES`; None if untracked or lost."""
    tactile_images: np.ndarray
    """(3, height, width, 3) uint8 RGB."""
    policy_inputs: PolicyInputs | None = None
    is_blinded: bool = False
    """Whether the policy's identity is concealed. Its inputs would reveal it."""
