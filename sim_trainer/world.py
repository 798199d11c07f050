"""The standard trial's initial state, arm latency, force reading and success test, in a batch."""

from typing import Generic, TypeVar

import numpy as np
from scipy.spatial.transform import Rotation

from policy_runtime.errors import PegboardError
from sim_trainer.assemblies.interface import ROUND_SYMMETRY
from sim_trainer.assemblies.triangulation import get_polygon_vertices, polar_to_cartesian
from sim_trainer.constants import NOMINAL_SOCKET_XY
from sim_trainer.physics.interface import PhysicsBackend

SOCKET_DEPTHS = (0.010, 0.020)
MAX_START_OFFSET = 0.100
"""The part starts within this distance of the socket in x and in y."""
START_HEIGHT_RANGE = (0.010, 0.100)
"""The initial height of the part's lowest point above the rim."""
MAX_GRASP_ROTATION = np.radians(20)
"""The part's largest rotation about each axis as the hand closes."""
MAX_SOCKET_YAW = np.radians(5)
LAG_TICKS = 2
"""The latency of the arm's response to a twist, and also that of the force reading."""
FORCE_NOISE = 1.0
"""The standard deviation of the force reading on each axis, in newtons."""
SEATED_FRACTION = 0.8
"""The fraction of the socket's depth that the part must reach for success."""
_MAX_GRASP_ATTEMPTS = 40
BackendT = TypeVar("BackendT", bound=PhysicsBackend)


def sample_socket_depth(rng: np.random.Generator) -> float:
    return float(rng.choice(SOCKET_DEPTHS))


class World(Generic[BackendT]):
    """Adds the trial's conditions and ground-truth measurements to a physics backend.

    The task and the renderers also draw from `rng`, so results depend on the order of their calls.
    """

    def __init__(self, physics: BackendT, rng: np.random.Generator) -> None:
        self.physics, self.rng = physics, rng
        self.scenes = scenes = physics.scenes
        self.all_indices = np.arange(len(scenes))
        assemblies = [scene.assembly for scene in scenes]
        self.socket_depth = np.array([-a.socket_from_seated_part[2, 3] for a in assemblies])
        self.part_length = np.array([scene.part.length for scene in scenes])
        self._symmetry = np.array([assembly.symmetry for assembly in assemblies])
        self.is_round = self._symmetry == ROUND_SYMMETRY
        shape_indices = {scene: index for index, scene in enumerate(dict.fromkeys(scenes))}
        self.shape_index = np.array([shape_indices[scene] for scene in scenes])
        """(n,): each scene's row in `outlines`. Scenes that repeat one `SceneSpec` share a row."""
        outlines = [get_polygon_vertices(scene.part.outline) for scene in shape_indices]
        vertex_indices = np.arange(max(map(len, outlines)))
        self.outlines = np.array([o.take(vertex_indices, 0, mode="clip") for o in outlines])
        """(shapes, vertices, 2) in the part's frame, padded with repeats of the last vertex."""
        self._twist_queue = np.zeros((LAG_TICKS, len(scenes), 6))
        self._force_queue = np.zeros((LAG_TICKS + 1, len(scenes), 3))
        self.force_reading = np.zeros((len(scenes), 3))
        """(n, 3): the wrist force as the arm reports it: delayed, noisy and not tared."""

    def sample_grasps(self, indices: np.ndarray, spread: float = 1.0) -> np.ndarray:
        """Grasp each part at a random rotation, retrying where it falls as the hand closes.

        `spread` scales `MAX_GRASP_ROTATION`. Returns one state per index, for `start_episodes`.
        """
        grasps = self.physics.grasp_parts(indices, self._sample_rotations(len(indices), spread))
        has_failed, shapes = ~self.physics.is_grasped[indices], self.shape_index[indices]
        for _ in range(_MAX_GRASP_ATTEMPTS):
            # On a GPU, a retry for one scene takes as long as for all, so repeats share a grasp.
            for row in np.flatnonzero(has_failed):
                if len(sources := np.flatnonzero(~has_failed & (shapes == shapes[row]))):
                    grasps[row], has_failed[row] = grasps[sources[row % len(sources)]], False
            if not has_failed.any():
                return grasps
            rotations = self._sample_rotations(int(has_failed.sum()), spread)
            grasps[has_failed] = self.physics.grasp_parts(indices[has_failed], rotations)
            has_failed[has_failed] = ~self.physics.is_grasped[indices[has_failed]]
        part = self.scenes[indices[has_failed][0]].part
        raise PegboardError(
            f"Grasp failed for part {part.name!r} after {_MAX_GRASP_ATTEMPTS} attempts "
            f"(mass_g={part.mass * 1000:.0f}). Reduce mass_g."
        )

    def start_episodes(
        self, indices: np.ndarray, grasps: np.ndarray, spread: np.ndarray | float = 1.0
    ) -> None:
        """Restore `grasps`, and sample each socket's pose and each part's initial position.

        `spread`, a scalar or one value per index, scales the part's offset from its nearest start.
        """
        count, uniform = len(indices), self.rng.uniform
        self.physics.restore_states(indices, grasps)
        socket_xy = NOMINAL_SOCKET_XY + uniform(-0.02, 0.02, (count, 2))
        socket_yaw = uniform(-MAX_SOCKET_YAW, MAX_SOCKET_YAW, count)
        self.physics.place_socket(indices, socket_xy, socket_yaw)
        offset = uniform(-MAX_START_OFFSET, MAX_START_OFFSET, (count, 3))
        offset[:, 2] = uniform(0, np.ptp(START_HEIGHT_RANGE), count)
        offset *= np.reshape(spread, (-1, 1))
        offset[:, :2] += socket_xy - self.physics.base_from_part[indices, :2, 3]
        offset[:, 2] += START_HEIGHT_RANGE[0] - self.compute_height_above_rim(indices)
        self.physics.translate_hand(indices, offset)
        self._twist_queue[:, indices] = 0
        wrist_force = self.physics.wrist_force[indices]
        self._force_queue[:, indices] = self.force_reading[indices] = wrist_force

    def tick(self, twist: np.ndarray, has_latency: bool = True) -> None:
        """Advance one tick. With `has_latency`, `twist` (n, 6) takes effect `LAG_TICKS` later."""
        self.physics.tick(self._twist_queue[0] if has_latency else twist)
        self._twist_queue = np.concatenate([self._twist_queue[1:], twist[None]])
        self._force_queue = np.concatenate([self._force_queue[1:], self.physics.wrist_force[None]])
        self.sample_force_reading()

    def sample_force_reading(self) -> None:
        self.force_reading = self.rng.normal(self._force_queue[0], FORCE_NOISE)

    def move_socket(self, indices: np.ndarray, displacement_xy: np.ndarray) -> None:
        pose = self.physics.base_from_socket[indices]
        yaw = np.arctan2(pose[:, 1, 0], pose[:, 0, 0])
        self.physics.place_socket(indices, pose[:, :2, 3] + displacement_xy, yaw)

    def perturb_part(self, indices: np.ndarray, angles: np.ndarray) -> None:
        """Rotate each part in its grasp by its angle in radians, about a random horizontal axis."""
        axes = self.sample_horizontal_directions(len(indices))
        for index, angle, axis in zip(indices, angles, axes, strict=True):
            self.physics.rotate_part(index, Rotation.from_rotvec((*angle * axis, 0)))

    def sample_horizontal_directions(self, count: int) -> np.ndarray:
        """Return uniformly distributed unit vectors (count, 2)."""
        return polar_to_cartesian(self.rng.uniform(0, 2 * np.pi, count), 1.0)

    def compute_height_above_rim(self, indices: np.ndarray) -> np.ndarray:
        """Return the height of each part's lowest point above its socket's rim."""
        poses = self.physics.base_from_part[indices]
        vertex_heights = np.matvec(self.outlines[self.shape_index[indices]], poses[:, 2, :2])
        return poses[:, 2, 3] + vertex_heights.min(axis=1) - self.socket_depth[indices]

    def error(self) -> np.ndarray:
        """Return the part's true pose error (n, 6), in base axes. Reward plug-ins call this.

        Columns 0–2 are the position of the part's tip relative to the centre of the rim. Columns
        3–4 are its tilt about x and y (small-angle), and column 5 is its yaw from the nearest
        orientation at which it fits, in radians.
        """
        part, socket = self.physics.base_from_part, self.physics.base_from_socket
        relative = part[:, :3, :3] @ socket[:, :3, :3].transpose(0, 2, 1)
        yaw = np.arctan2(
            relative[:, 1, 0] - relative[:, 0, 1], relative[:, 0, 0] + relative[:, 1, 1]
        )
        period = 2 * np.pi / np.maximum(self._symmetry, 1)
        yaw = np.where(self.is_round, 0, (yaw + period / 2) % period - period / 2)
        offset = part[:, :3, 3] - socket[:, :3, 3]
        return np.column_stack([offset, -part[:, 1, 2], part[:, 0, 2], yaw])

    def compute_contact_features(self) -> np.ndarray:
        """Return (n, 5) within ±1: the socket's force on the part, and its x and y from the tip."""
        force = self.physics.socket_force
        offset = self.physics.socket_contact - self.physics.base_from_part[:, :3, 3]
        return np.tanh(np.hstack([force / 5, force.any(1, keepdims=True) * offset[:, :2] / 0.02]))

    def is_seated(self, depth_fraction: float = SEATED_FRACTION) -> np.ndarray:
        """Return whether each part is still grasped, and `depth_fraction` into its socket."""
        error = self.error()
        # Only inside the hole can the tip be both below the rim and this close to its centre.
        is_over_hole = np.hypot(error[:, 0], error[:, 1]) < 0.005
        is_deep_enough = -error[:, 2] >= depth_fraction * self.socket_depth
        return is_over_hole & is_deep_enough & self.physics.is_grasped

    def _sample_rotations(self, count: int, spread: float) -> Rotation:
        angles = self.rng.uniform(-MAX_GRASP_ROTATION, MAX_GRASP_ROTATION, (count, 3))
        return Rotation.from_euler("xyz", spread * angles)
