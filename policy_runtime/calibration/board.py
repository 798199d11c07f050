"""Rendering and detection of the ChArUco board that the hand holds for hand–eye calibration."""

import io
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from policy_runtime.errors import PegboardError

BOARD_SQUARE_COUNTS = (7, 5)
"""Columns and rows."""
NOMINAL_SQUARE_SIZE_M = 0.02
"""As printed at 100%. Small enough for the hand to hold, with markers detectable at 672×376."""
_BOARD = cv2.aruco.CharucoBoard(
    BOARD_SQUARE_COUNTS, 1, 0.75, cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
)
_MIN_CORNER_COUNT = 10
_DETECTION_SCALE = 2
"""A marker's cells are only 3 px wide at 672×376, and decode far more reliably when upscaled."""
_DOTS_PER_MM = 20
_PAGE_SIZE_MM = (210, 279)
"""The width of A4 and the length of Letter, so that the page prints unscaled on either."""


@dataclass(frozen=True)
class BoardCorners:
    """The chessboard corners detected in one image."""

    pixels: np.ndarray
    """(n, 2) image coordinates, x then y."""
    board_points: np.ndarray
    """(n, 3) in the board frame, in units of squares: x right, y down, z into the paper."""


def render_board_image(square_size_px: int, margin: int = 0) -> np.ndarray:
    """Return the board as a greyscale image, with a white border of `margin` pixels."""
    image_size = np.multiply(BOARD_SQUARE_COUNTS, square_size_px) + 2 * margin
    return _BOARD.generateImage(image_size.tolist(), marginSize=margin)


def render_board_pdf() -> bytes:
    """Return a one-page PDF of the board at its nominal size, with printing instructions."""
    page = Image.new("1", np.multiply(_PAGE_SIZE_MM, _DOTS_PER_MM).tolist(), 1)
    board = Image.fromarray(render_board_image(round(NOMINAL_SQUARE_SIZE_M * 1000 * _DOTS_PER_MM)))
    left = (page.width - board.width) // 2
    page.paste(board, (left, 70 * _DOTS_PER_MM))
    column_count = BOARD_SQUARE_COUNTS[0]
    instructions = (
        "Pegboard calibration board. Print at 100%, and glue it to something flat and stiff.\n"
        f"Keep a white border. The {column_count} squares across should measure "
        f"{column_count * NOMINAL_SQUARE_SIZE_M * 1000:g} mm."
    )
    font = ImageFont.load_default(3.4 * _DOTS_PER_MM)
    ImageDraw.Draw(page).text((left, 200 * _DOTS_PER_MM), instructions, 0, font, spacing=30)
    buffer = io.BytesIO()
    page.save(buffer, "PDF", resolution=_DOTS_PER_MM * 25.4)
    return buffer.getvalue()


def detect_board_corners(rgb: np.ndarray) -> BoardCorners:
    """Locate the board's corners to sub-pixel accuracy. Raise if too few are visible."""
    scale = _DETECTION_SCALE
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    upscaled = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
    pixels, corner_ids, _, _ = cv2.aruco.CharucoDetector(_BOARD).detectBoard(upscaled)
    corner_count = 0 if corner_ids is None else len(corner_ids)
    if corner_count < _MIN_CORNER_COUNT:
        raise PegboardError(
            f"The camera sees {corner_count} of the board's corners, and needs "
            f"{_MIN_CORNER_COUNT}. Bring the board into the image, facing the camera and out of "
            "glare."
        )
    criteria = cv2.TERM_CRITERIA_MAX_ITER + cv2.TERM_CRITERIA_EPS, 50, 0.001
    refined = cv2.cornerSubPix(upscaled, pixels.reshape(-1, 1, 2), (4, 4), (-1, -1), criteria)
    board_points = np.array(_BOARD.getChessboardCorners(), float)[corner_ids.ravel().astype(int)]
    return BoardCorners((refined.reshape(-1, 2).astype(float) + 0.5) / scale - 0.5, board_points)
