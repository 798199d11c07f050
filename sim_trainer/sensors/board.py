"""A calibration board attached to the simulated hand. It is rendered, but does not collide."""

import cv2
import numpy as np

from policy_runtime.calibration.board import (
    BOARD_SQUARE_COUNTS,
    NOMINAL_SQUARE_SIZE_M,
    render_board_image,
)
from policy_runtime.geometry.poses import make_look_at_pose
from sim_trainer.physics.hand import HAND_DOWN_ROTATION
from sim_trainer.sensors.depth import INTRINSICS

_TEXELS_PER_SQUARE, _BORDER_TEXELS = 120, 40
_SUPERSAMPLING = 3
_TEXTURE = cv2.GaussianBlur(render_board_image(_TEXELS_PER_SQUARE, _BORDER_TEXELS), (0, 0), 0.8)
_BLACK_LEVEL, _WHITE_LEVEL = 30, 230
_BOARD_POSE = make_look_at_pose(np.array([0.075, 0, -0.01]), np.array([-0.925, 0, -0.48]))
"""Relative to the EE, in base axes with the hand pointing down. The board is in front of the
fingers, and tilted back to face the camera."""


def draw_board(rgb: np.ndarray, camera_from_ee: np.ndarray) -> np.ndarray:
    """Return `rgb` with the board composited over it, unless the board faces away."""
    camera_from_board = camera_from_ee[:3, :3] @ HAND_DOWN_ROTATION.T @ _BOARD_POSE[:3]
    camera_from_board[:, 3] += camera_from_ee[:3, 3]
    if camera_from_board[:, 2] @ camera_from_board[:, 3] <= 0:
        return rgb
    texel_size = NOMINAL_SQUARE_SIZE_M / _TEXELS_PER_SQUARE
    x, y = (0.5 - _BORDER_TEXELS) * texel_size - np.multiply(
        BOARD_SQUARE_COUNTS, NOMINAL_SQUARE_SIZE_M / 2
    )
    board_from_texel = np.array([[texel_size, 0, x], [0, texel_size, y], [0, 0, 1]])
    scale, shift = _SUPERSAMPLING, (_SUPERSAMPLING - 1) / 2
    sample_from_pixel = np.array([[scale, 0, shift], [0, scale, shift], [0, 0, 1]])
    homography = (
        sample_from_pixel @ INTRINSICS.matrix @ camera_from_board[:, [0, 1, 3]] @ board_from_texel
    )
    size = INTRINSICS.width, INTRINSICS.height
    grey_and_alpha = np.dstack([_TEXTURE, np.full_like(_TEXTURE, 255)])
    samples = cv2.warpPerspective(grey_and_alpha, homography, np.multiply(size, scale).tolist())
    pixels = cv2.resize(samples, size, interpolation=cv2.INTER_AREA)
    grey, alpha = cv2.split(pixels / np.float32(255))
    board = _BLACK_LEVEL * alpha + (_WHITE_LEVEL - _BLACK_LEVEL) * grey
    return (rgb * (1 - alpha[..., None]) + board[..., None]).astype(np.uint8)
