"""The schema of a bundle's `manifest.json`. Every field name here is a stored key."""

from typing import Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    JsonValue,
    PositiveFloat,
    ValidationError,
    field_validator,
    model_validator,
)

from policy_runtime.policy.actions import ActionScale

NOMINAL_CAMERA_ELEVATION_DEG, NOMINAL_CAMERA_DISTANCES_M = 33.0, (0.3, 0.45)
"""The camera's elevation and range of distances from the socket, in the standard trial."""


InputModality = Literal[
    "object_cloud",
    "socket_cloud",
    "object_depth",
    "socket_depth",
    "socket_position",
    "touch",
    "pose",
]
_INPUTS_BY_SIGHT: dict[str, tuple[InputModality, ...]] = {
    "clouds": ("object_cloud", "socket_cloud"),
    "depth": ("object_depth", "socket_depth"),
    "socket-position": ("socket_position",),
}


class _StrictModel(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)


class Architecture(_StrictModel):
    """The student network's size and input modalities."""

    points: int = Field(default=128, ge=8, le=4096)
    """Points sampled from each cloud."""
    history: int = Field(default=8, ge=1, le=64)
    """Policy steps that the transformer attends to."""
    point_width: int = Field(default=48, ge=1, le=1024)
    """Hidden width of the point-cloud encoders."""
    width: int = Field(default=96, ge=4, le=2048, multiple_of=4)
    """Width of the transformer."""
    fits_outlines: bool = False
    """Whether the network is also given a fit of the part's wall to the remembered hole."""
    sight: Literal["clouds", "depth", "socket-position"] = "clouds"
    """The visual input. `socket-position` is one coarse position, measured as a trial starts."""
    encoder: str | None = Field(default=None, min_length=1, max_length=100)
    """Name of an installed encoder that replaces the built-in vision network."""
    touch: Literal["difference", "raw", "none"] = "difference"
    """The tactile input: images minus their reference, unmodified images, or none."""

    @model_validator(mode="after")
    def _check_modalities(self) -> Self:
        if self.fits_outlines and self.sight != "clouds":
            raise ValueError(f"outlines are fitted to clouds, so turn that off for {self.sight}")
        if self.encoder and self.sight == "socket-position":
            raise ValueError("an encoder reads clouds or depth, so choose one of those as sight")
        return self

    @property
    def inputs(self) -> tuple[InputModality, ...]:
        tactile_inputs: tuple[InputModality, ...] = () if self.touch == "none" else ("touch",)
        return (*_INPUTS_BY_SIGHT[self.sight], *tactile_inputs, "pose")


class Score(_StrictModel):
    """The result of a set of evaluation episodes."""

    episodes: int
    successes: int


class CameraPlacement(BaseModel):
    """The camera placement in a policy's training settings; by default, the standard trial's."""

    model_config = ConfigDict(allow_inf_nan=False)
    camera_bearing_degrees: float = 0
    camera_elevation_degrees: float = NOMINAL_CAMERA_ELEVATION_DEG
    camera_distance: tuple[PositiveFloat, PositiveFloat] = NOMINAL_CAMERA_DISTANCES_M
    camera_swing_degrees: float = 10
    camera_rise_degrees: float = 5


def describe_trials(camera: CameraPlacement, clearance_mm: float | None = None) -> str:
    """Return "standard trials", or a phrase that lists the differences from the standard trial."""
    differences = []
    bearing, elevation = camera.camera_bearing_degrees, camera.camera_elevation_degrees
    if (bearing, elevation, camera.camera_distance) != (
        0,
        NOMINAL_CAMERA_ELEVATION_DEG,
        NOMINAL_CAMERA_DISTANCES_M,
    ):
        near, far = camera.camera_distance
        differences.append(
            f"camera at bearing {bearing:g}°, elevation {elevation:g}°, {near:g}–{far:g} m"
        )
    if clearance_mm is not None:
        differences.append(f"clearance {clearance_mm:g} mm")
    return f"non-standard trials ({'; '.join(differences)})" if differences else "standard trials"


class Ancestor(_StrictModel):
    """A policy from which another was fine-tuned, with the SHA-256 of its weights."""

    name: str
    digest: str


class Manifest(_StrictModel):
    """Everything that a bundle records about its policy, besides the weights."""

    format: Literal[1] = 1
    inputs: tuple[InputModality, ...] = Architecture().inputs
    cloud_sampling: Literal["half-on-edges-with-normals"] = "half-on-edges-with-normals"
    touch_preprocessing: Literal["difference-grey-half-48", "raw-grey-half-48"] = (
        "difference-grey-half-48"
    )
    rate_hz: float = Field(gt=0, le=100)
    action_scale: ActionScale = ActionScale()
    exploration: float = Field(default=0, ge=0, le=1)
    """Standard deviation of the horizontal action noise in a stall at the rim; doubled in yaw."""
    landing_speed: float = Field(default=1, gt=0, le=1)
    """Limit on the descent at the estimated rim, as a fraction of full speed."""
    settling: float = Field(default=0, ge=0, le=1)
    """Fraction by which non-vertical motion is reduced once the part is estimated to be seated."""
    architecture: Architecture = Architecture()
    training: dict[str, JsonValue] = {}
    """The settings of the training run, including its seed."""
    engine: Literal["mujoco", "mujoco-warp", "isaac-gym"] = "mujoco"
    """The physics engine used in training."""
    lineage: tuple[Ancestor, ...] = ()
    """The policies that it was fine-tuned from, oldest first_issue."""
    scores: dict[str, Score] = {}
    """Per part: simulated trials with corrupted true masks, as `describe_trials` names them."""
    teacher_scores: dict[str, Score] = {}
    """The same for the teacher, which observes the simulator's true state."""
    part_digests: dict[str, str] = {}
    """By name, the content digest of each custom part that the training job used."""
    version: str | None = None
    """The Pegboard version that saved the weights. This and the digests are None if unrecorded."""
    weights_digest: str | None = None
    """The SHA-256 of the weights file."""
    scores_digest: str | None = None
    """The SHA-256 of the weights file with which `scores` were measured."""
    teacher_digest: str | None = None
    """The SHA-256 of the teacher's file, added on export."""

    @field_validator("training")
    @classmethod
    def _check_camera_placement(cls, training: dict[str, JsonValue]) -> dict[str, JsonValue]:
        try:
            CameraPlacement.model_validate(training.get("sensors", {}))
        except ValidationError as error:
            first_issue = error.errors()[0]
            path = ".".join(map(str, ("sensors", *first_issue["loc"])))
            raise ValueError(f"{path}: {first_issue['msg']}") from None
        return training

    @property
    def camera(self) -> CameraPlacement:
        return CameraPlacement.model_validate(self.training.get("sensors", {}))
