"""Domain randomization settings. The defaults are those of training.

The field names are public: they are command-line flags, form fields and keys in stored runs.
"""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from policy_runtime.policy.manifest import NOMINAL_CAMERA_DISTANCES_M, NOMINAL_CAMERA_ELEVATION_DEG


class BaseConfig(BaseModel):
    """Immutable settings that reject unknown keys. Field docstrings become their help text."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True
    )


def _validate_range(minimum: float, maximum: float) -> AfterValidator:
    """Return a validator for a (low, high) pair within `minimum` and `maximum`."""

    def validate(bounds: tuple[float, float]) -> tuple[float, float]:
        if not minimum <= bounds[0] <= bounds[1] <= maximum:
            raise ValueError(f"give a low and a high value, from {minimum:g} to {maximum:g}")
        return bounds

    return AfterValidator(validate)


FloatRange = tuple[float, float]
Fraction = Annotated[float, Field(ge=0, le=1)]
Magnitude = Annotated[float, Field(ge=0, le=100)]
OcclusionFraction = Annotated[float, Field(ge=0, le=0.95)]


class SceneRandomizationConfig(BaseConfig):
    """Variation of parts, sockets and hands. Each pair is the low and high end of a range."""

    generated_share: Fraction = 0.65
    """The fraction of scenes with a generated outline instead of one of the selected parts."""
    lopsided_share: Fraction = 0.5
    """The fraction of generated outlines that are asymmetric and randomly oriented."""
    size: Annotated[FloatRange, _validate_range(0.7, 1.2)] = (0.95, 1.1)
    """The scale factor on the outline of a part in the `trained` group."""
    length_mm: Annotated[FloatRange, _validate_range(55, 100)] = (66, 88)
    clearance_mm: Annotated[FloatRange, _validate_range(0.05, 3)] = (0.125, 2.2)
    socket_depth_mm: Annotated[FloatRange, _validate_range(5, 25)] = (9, 21)
    mass: Annotated[FloatRange, _validate_range(0.1, 4)] = (0.5, 2.8)
    """The scale factor on the mass of the same shape in solid plastic."""
    socket_friction: Annotated[FloatRange, _validate_range(0.05, 1)] = (0.3, 0.45)
    finger_friction: Annotated[FloatRange, _validate_range(0.8, 1.3)] = (1.0, 1.3)
    finger_stiffness: Annotated[FloatRange, _validate_range(0.5, 2)] = (0.8, 1.25)
    """The scale factor on the stiffness of the finger joints' springs."""


class PerturbationConfig(BaseConfig):
    """Disturbances in an episode. Each size is sampled between zero and the value given."""

    delay_ticks: int = Field(default=2, ge=0, le=4)
    """The command delay in ticks of 25 ms, in addition to the arm's latency."""
    action_scale: Fraction = 0.1
    """The relative gain error on each axis of the action."""
    socket_move_share: Fraction = 0.1
    """The fraction of episodes in which the socket moves as the part reaches the rim."""
    socket_move_mm: Magnitude = 25
    knock_share: Fraction = 0.05
    """The fraction of episodes in which the part rotates in the grasp as it reaches the rim."""
    knock_degrees: Magnitude = 12
    force_drift: Magnitude = 10
    """The drift of the guard's force reading, in newtons."""


class SensorRandomizationConfig(BaseConfig):
    """Camera placement and errors in the student's inputs, in addition to depth noise."""

    camera_bearing_degrees: float = Field(default=0, ge=-90, le=90)
    """The camera's nominal direction from the socket: from the base's +x, toward its +y."""
    camera_elevation_degrees: float = Field(default=NOMINAL_CAMERA_ELEVATION_DEG, ge=20, le=60)
    camera_distance: Annotated[FloatRange, _validate_range(0.2, 0.8)] = NOMINAL_CAMERA_DISTANCES_M
    """The camera's distance from the socket, in metres."""
    camera_swing_degrees: float = Field(default=30, ge=0, le=60)
    """The largest deviation from the nominal bearing."""
    camera_rise_degrees: float = Field(default=7, ge=0, le=20)
    """The largest deviation from the nominal elevation."""
    field_of_view_degrees: float = Field(default=5, ge=0, le=20)
    """The largest deviation of the field of view from 70°."""
    mask_growth_share: Fraction = 0.3
    """The fraction of masks that are dilated or eroded by one pixel."""
    mask_flips: Fraction = 0.002
    """The probability that a mask pixel is inverted."""
    mask_delay_share: Fraction = 0.05
    """The fraction of masks that are one camera frame late."""
    occlusion: Fraction = 0.15
    """The largest fraction of a mask's bounding box that is erased, in one frame out of ten."""
    point_dropout: Fraction = 0.1
    point_jitter_mm: Magnitude = 0.2
    point_rotation_degrees: Magnitude = 0.3
    point_scale: float = Field(default=0.005, ge=0, le=0.2)
    poor_sight_share: Fraction = 0
    """The probability that an episode has noisy point clouds and, independently, occluded parts."""
    poor_noise_mm: Annotated[FloatRange, _validate_range(0, 100)] = (0, 15)
    """The standard deviation of the noise on each point of a noisy cloud."""
    poor_hidden: Annotated[FloatRange, _validate_range(0, 0.95)] = (0, 0.7)
    """The fraction of part and socket that is occluded from one side for the whole episode."""
    tactile_noise: Magnitude = 1.0
    """The tactile pixel noise, as a percentage of the pixel's intensity."""
    tactile_lighting: Fraction = 0.06
    """The largest relative difference in brightness between a sensor and its reference frame."""
    tactile_backgrounds: Path | None = None
    """A directory of real tactile reference frames, to use instead of generated ones."""
    tactile_variety: bool = True
    """Whether each finger has a different background image. If not, all share one."""


NO_PERTURBATIONS = PerturbationConfig(
    delay_ticks=0, action_scale=0, socket_move_share=0, knock_share=0, force_drift=0
)
STANDARD_SENSORS = SensorRandomizationConfig(
    camera_swing_degrees=10,
    camera_rise_degrees=5,
    field_of_view_degrees=0,
    mask_delay_share=0,
    point_dropout=0,
    point_jitter_mm=0,
    point_rotation_degrees=0,
    point_scale=0,
    tactile_lighting=0,
)
"""The standard trial's camera and tactile sensors, with corrupted ground-truth masks."""
