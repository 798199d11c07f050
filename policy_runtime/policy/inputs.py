"""Conversion of observations to normalised network inputs."""

from dataclasses import replace

import numpy as np

from policy_runtime.perception.rim_grid import MIN_RIM_NORMAL_Z
from policy_runtime.perception.tactile import TACTILE_IMAGE_SIZE, quantise_grey_levels
from policy_runtime.policy.manifest import Manifest
from policy_runtime.policy.observation import Observation
from policy_runtime.policy.outline_fit import FIT_WIDTH, OutlineFit

POSE_ERROR_UNITS = (0.01, 0.01, 0.01, 0.2, 0.2, 0.2)
"""The network's units, in metres and radians. They matter about equally for a 50 mm part."""
FITTED_AXES = (0, 1, 5)
"""The components of the pose error that `OutlineFit` estimates: x, y and yaw."""
_FIT_UNITS = (
    *(POSE_ERROR_UNITS[axis] for axis in FITTED_AXES),
    *[1] * (FIT_WIDTH - len(FITTED_AXES)),
)
CLOUD_UNIT_M = 0.03
"""The network's unit for positions within a cloud."""
NOMINAL_PART_LENGTH_M = 0.076
CONTEXT_WIDTH = 15
TOUCH_AVERAGING_RATE = 0.2
"""Weight of the newest tactile image in the exponential moving average."""
_MAX_LENGTH_SAMPLE_COUNT = 10
"""Beyond this many samples, the mean of the part's length becomes a moving average."""


class InputBuilder:
    """Builds the network's inputs for a batch of scenes, and holds the state between steps.

    The *history* (age, last action, last pose error) restarts with each trial. The *memory* (the
    part's length and the socket's rim) lasts until `reset`.
    """

    def __init__(self, scene_count: int, manifest: Manifest) -> None:
        self._pivot_below_ee = manifest.action_scale.pivot_below_ee
        self._architecture = manifest.architecture
        self.socket_centre = np.full((scene_count, 3), np.nan)
        """The base-frame position relative to which the last inputs were expressed."""
        self.age = np.zeros(scene_count, np.int64)
        """Steps since the history started."""
        self.last_action = np.zeros((scene_count, 6))
        self.last_pose_error = np.full((scene_count, 6), np.nan)
        """The network's last estimate, in metres and radians. It initialises the outline fit."""
        self._last_base_from_ee = np.zeros((scene_count, 4, 4))
        self._touch_average = np.zeros(
            (scene_count, 3, TACTILE_IMAGE_SIZE // 2, TACTILE_IMAGE_SIZE), np.float32
        )
        self._extra_length, self._length_sample_counts = np.zeros((2, scene_count))
        self._outline_fit = OutlineFit(scene_count) if self._architecture.fits_outlines else None

    @property
    def is_part_length_known(self) -> np.ndarray:
        """(n,) whether the part's tip has been visible since the last `reset`."""
        return self._length_sample_counts > 0

    def restart_history(self, scene_indices: np.ndarray | slice) -> None:
        """Clear the history. The remembered length stays, with the weight of one sample."""
        self.age[scene_indices] = 0
        self.last_action[scene_indices] = 0
        self.last_pose_error[scene_indices] = np.nan
        sample_counts = self._length_sample_counts
        sample_counts[scene_indices] = sample_counts[scene_indices].clip(max=1)

    def reset(self, scene_indices: np.ndarray | slice) -> None:
        """Clear the history and the memory, for a new grasp."""
        self.restart_history(scene_indices)
        self._extra_length[scene_indices], self._length_sample_counts[scene_indices] = 0, 0
        if self._outline_fit:
            self._outline_fit.reset(scene_indices)

    def get_memory(self) -> dict[str, np.ndarray]:
        """Return the memory's arrays, not copies. Recordings store them under these keys."""
        length = {"extra_length": self._extra_length, "sightings": self._length_sample_counts}
        return length | (self._outline_fit.get_memory() if self._outline_fit else {})

    def restore_memory(self, memory: dict[str, np.ndarray]) -> None:
        """Copy the entries that this policy uses from `memory`, which may be another policy's."""
        for name, array in self.get_memory().items():
            array[:] = memory.get(name, array)

    def update_part_length(self, extra_length: np.ndarray, is_tip_visible: np.ndarray) -> None:
        """Average in `extra_length`, the length beyond nominal in the network's units."""
        self._length_sample_counts += is_tip_visible
        divisor = self._length_sample_counts.clip(1, _MAX_LENGTH_SAMPLE_COUNT)
        self._extra_length += is_tip_visible * (extra_length - self._extra_length) / divisor

    def build_inputs(self, observation: Observation) -> dict[str, np.ndarray]:
        """Advance one step, and return the network's inputs. Non-finite values become zero.

        Returns:
            offset: (n, 3) from the socket cloud's centre to the object cloud's.
            context: (n, CONTEXT_WIDTH) positions of the parts, the EE and the camera, and the
                EE's x and z axes.
            motion: (n, 6) displacement of the part's tip since the last step.
            action: (n, 6) the last action.
            length: (n, 2) the part's length beyond nominal, and whether that is known.
            age: (n,) steps since the history started.
            fit, view, touch: the outline fit, the clouds or depth patches, and the tactile
                images, where the architecture uses them.
        """
        architecture = self._architecture
        base_from_ee, is_first_step = observation.base_from_ee, self.age == 0
        self._last_base_from_ee[is_first_step] = base_from_ee[is_first_step]
        if architecture.sight == "socket-position":
            observation = self._substitute_fixed_positions(observation, is_first_step)
        self.socket_centre = observation.socket_centre
        ee_position = base_from_ee[:, :3, 3]
        offset = observation.object_centre - observation.socket_centre
        context = [
            np.tanh(offset / 0.06),
            (ee_position - observation.object_centre) / CLOUD_UNIT_M,
            (observation.camera_position - observation.socket_centre) / 0.1 - (3, 0, 2),
            base_from_ee[:, :3, 0] * 2,
            base_from_ee[:, :3, 2] * 2,
        ]
        motion = self._compute_tip_motion(base_from_ee)
        vectors = {
            "offset": offset / POSE_ERROR_UNITS[:3],
            "context": np.hstack(context),
            "motion": motion / POSE_ERROR_UNITS,
            "action": self.last_action,
            "length": np.column_stack([self._extra_length, self.is_part_length_known]),
        }
        if self._outline_fit:
            fit = self._outline_fit.compute_fit(
                observation.rim,
                observation.rim_origin,
                observation.object_points,
                ee_position,
                observation.camera_position,
                self.last_pose_error + motion,
            )
            vectors["fit"] = fit / _FIT_UNITS
        inputs = {name: _zero_non_finite(values) for name, values in vectors.items()}
        if architecture.sight == "clouds":
            inputs["view"] = self._build_cloud_input(observation)
        elif architecture.sight == "depth":
            inputs["view"] = observation.patches
        if architecture.touch == "difference":
            inputs["touch"] = self._build_touch_input(observation.touch, is_first_step)
        elif architecture.touch == "raw":
            inputs["touch"] = observation.raw_touch
        inputs["age"] = self.age.copy()
        self._last_base_from_ee = base_from_ee.copy()
        self.age += 1
        return inputs

    def _build_cloud_input(self, observation: Observation) -> np.ndarray:
        """Return (n, 2, points, features): each cloud relative to its centre, and zero if empty."""
        clouds = np.stack([observation.object_points, observation.socket_points], axis=1)
        centres = np.stack([observation.object_centre, observation.socket_centre], axis=1)
        clouds[..., :3] = (clouds[..., :3] - centres[:, :, None]) / CLOUD_UNIT_M
        return _zero_non_finite(clouds)

    def _build_touch_input(self, touch: np.ndarray, is_first_step: np.ndarray) -> np.ndarray:
        """Return the three images, then their differences from a moving average.

        Light contact with the rim appears as a small change in a large imprint.
        """
        self._touch_average[is_first_step] = touch[is_first_step]
        change = touch - self._touch_average
        self._touch_average += TOUCH_AVERAGING_RATE * change
        return np.hstack([touch, quantise_grey_levels(change * 2)])

    def _substitute_fixed_positions(
        self, observation: Observation, is_first_step: np.ndarray
    ) -> Observation:
        """Replace the object's centre by a point fixed to the EE, and hold the socket's centre.

        The socket is measured on the first step only, because the way in which the object occludes
        it later would reveal the object's position.
        """
        socket_centre = self.socket_centre.copy()
        for index in np.flatnonzero(is_first_step):
            points = observation.socket_points[index]
            rim_points = points[points[:, 5] > MIN_RIM_NORMAL_Z, :3]
            if len(rim_points):
                socket_centre[index] = np.percentile(rim_points, (3, 97), axis=0).mean(axis=0)
            else:
                socket_centre[index] = observation.socket_centre[index]
        base_from_ee = observation.base_from_ee
        pivot = base_from_ee[:, :3, 3] + self._pivot_below_ee * base_from_ee[:, :3, 2]
        return replace(observation, object_centre=pivot, socket_centre=socket_centre)

    def _compute_tip_motion(self, base_from_ee: np.ndarray) -> np.ndarray:
        """Return the tip's translation and small-angle rotation (n, 6) since the last step."""
        rotation = base_from_ee[:, :3, :3] @ self._last_base_from_ee[:, :3, :3].swapaxes(1, 2)
        translation = base_from_ee[:, :3, 3] - self._last_base_from_ee[:, :3, 3]
        translation -= self._pivot_below_ee * (rotation[:, :, 2] - (0, 0, 1))
        rotation_vector = (rotation - rotation.swapaxes(1, 2))[:, (2, 0, 1), (1, 2, 0)] / 2
        return np.hstack([translation, rotation_vector])


def _zero_non_finite(values: np.ndarray) -> np.ndarray:
    return np.where(np.isfinite(values), values, 0).astype(np.float32)
