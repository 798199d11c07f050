"""The simulated cell's RGB-D camera, which renders the whole scene with shading and shadows."""

from dataclasses import dataclass

import numpy as np
import shapely

from policy_runtime.geometry.pinhole import pack_intrinsics
from sim_trainer.constants import NOMINAL_SOCKET_XY
from sim_trainer.physics.interface import PhysicsBackend
from sim_trainer.sensors import gen3
from sim_trainer.sensors.board import draw_board
from sim_trainer.sensors.depth import (
    INTRINSICS,
    NOISE_BANK_MARGIN,
    CameraMount,
    add_depth_noise,
    get_noise_bank,
    sample_camera_mount,
)
from sim_trainer.sensors.lighting import Lighting
from sim_trainer.sensors.meshes import (
    SCENE_BODY_COUNT,
    RenderMesh,
    Surface,
    build_scene_mesh,
    concatenate_meshes,
    extrude_polygon,
    get_body_poses,
)
from sim_trainer.sensors.raster import project_triangles, rasterize_triangles

Colour = tuple[int, int, int]
"""Red, green and blue, from 0 to 255."""

_DEPTH_NOISE_BANK = get_noise_bank()
_RGB_NOISE_BANK = np.repeat((_DEPTH_NOISE_BANK[1] * 5).astype(np.uint8)[..., None], 3, axis=2)
_HAND_COLOUR, _GEL_COLOUR, _ARM_COLOUR = (52, 54, 60), (214, 216, 220), (238, 238, 240)


@dataclass(frozen=True)
class AppearanceConfig:
    """The colours of the scene's surfaces, and its distractor objects."""

    part: Colour = (236, 128, 44)
    socket: Colour = (58, 124, 206)
    table: Colour = (186, 184, 176)
    clutter: int = 0
    """The number of distractor blocks around the socket. They are rendered, but do not collide."""
    clutter_colour: Colour = (92, 168, 104)


class SimulatedCamera:
    """Renders the first scene of `physics` from a randomly sampled mount."""

    def __init__(
        self, physics: PhysicsBackend, appearance: AppearanceConfig, rng: np.random.Generator
    ) -> None:
        self._physics, self._rng = physics, rng
        self.set_mount(sample_camera_mount(rng))
        self._is_board_shown = False
        blocks = [_sample_clutter_block(rng) for _ in range(appearance.clutter)]
        self._mesh = concatenate_meshes(
            [build_scene_mesh(physics.scenes[0]), gen3.build_arm_mesh(SCENE_BODY_COUNT), *blocks]
        )
        # The background has triangle index -1, which selects the appended entry.
        self._triangle_surfaces = np.append(self._mesh.surfaces, np.uint8(Surface.TABLE))
        colours = {
            Surface.TABLE: appearance.table,
            Surface.PART: appearance.part,
            Surface.SOCKET: appearance.socket,
            Surface.HAND: _HAND_COLOUR,
            Surface.GEL: _GEL_COLOUR,
            Surface.ARM: _ARM_COLOUR,
            Surface.CLUTTER: appearance.clutter_colour,
        }
        self._palette = np.array([colours[surface] for surface in Surface], np.float32)
        self._arm_angles = gen3.HAND_DOWN_JOINT_ANGLES

    def set_mount(self, mount: CameraMount) -> None:
        self.mount, self._lighting = mount, Lighting(mount.base_from_camera)
        self._rendered_poses = np.empty(0)

    def show_board(self, is_shown: bool) -> None:
        """Attach or remove the calibration board."""
        self._is_board_shown, self._rendered_poses = is_shown, np.empty(0)

    def capture(self) -> tuple[np.ndarray, np.ndarray]:
        """Return noisy RGB (height, width, 3) uint8, and depth in metres with NaN for holes."""
        self._render()
        row, column = self._rng.integers(NOISE_BANK_MARGIN, size=2)
        # The offsets are swapped so that colour noise is independent of the depth holes.
        noise = _RGB_NOISE_BANK[column : column + INTRINSICS.height, row : row + INTRINSICS.width]
        depth = add_depth_noise(self._inverse_depth, _DEPTH_NOISE_BANK, row, column)
        return self._rgb + noise, depth

    def render_surfaces(self) -> np.ndarray:
        """Return the ground-truth `Surface` at each pixel."""
        self._render()
        return self._triangle_surfaces[self._triangle_indices]

    def _render(self) -> None:
        """Update the noise-free images, unless no body has moved since the last call."""
        poses, base_from_ee = get_body_poses(self._physics)[0], self._physics.base_from_ee[0]
        if np.array_equal(poses, self._rendered_poses):
            return
        self._rendered_poses = poses
        self._arm_angles = gen3.solve_inverse_kinematics(self._arm_angles, base_from_ee)
        poses = np.concatenate([poses, gen3.compute_link_poses(self._arm_angles)])
        mesh, intrinsics = self._mesh, pack_intrinsics(INTRINSICS)
        base_from_camera = self.mount.base_from_camera
        camera_from_base = np.linalg.inv(base_from_camera)

        projected = project_triangles(
            mesh.vertices, mesh.bodies, camera_from_base @ poses, intrinsics
        )
        self._inverse_depth, self._triangle_indices = rasterize_triangles(
            projected, intrinsics, base_from_camera, (0, 0, INTRINSICS.width, INTRINSICS.height)
        )
        colours = self._palette[self._triangle_surfaces]
        self._rgb = self._lighting.shade_image(
            mesh, poses, projected, self._inverse_depth, self._triangle_indices, colours
        )
        if self._is_board_shown:
            self._rgb = draw_board(self._rgb, camera_from_base @ base_from_ee)


def _sample_clutter_block(rng: np.random.Generator) -> RenderMesh:
    """Return a prism on the table, attached to the arm's base, outside the camera's sight line."""
    angle = np.radians(rng.uniform(75, 285))
    centre = NOMINAL_SOCKET_XY + rng.uniform(0.17, 0.24) * np.array([np.cos(angle), np.sin(angle)])
    outline = shapely.Point(centre).buffer(rng.uniform(0.015, 0.03), quad_segs=rng.integers(1, 5))
    return extrude_polygon(outline, 0, rng.uniform(0.01, 0.08), SCENE_BODY_COUNT, Surface.CLUTTER)
