"""Tactile background images (a gel without contact): generated, or read from reference frames."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np

from policy_runtime.errors import PegboardError
from policy_runtime.perception.image_files import read_rgb
from policy_runtime.perception.tactile import find_gel_circle

_IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg")
MAX_FRAME_COUNT = 1000


def sample_backgrounds(
    count: int, size: int, rng: np.random.Generator, directory: Path | None = None
) -> np.ndarray:
    """Return RGB images (count, size, size, 3) uint8, each with the gel's circle inscribed.

    They are sampled from the frames in `directory` if it is given, and otherwise generated.
    """
    if directory:
        return rng.choice(read_backgrounds(directory, size), count)
    return np.array([_generate_background(size, rng) for _ in range(count)])


@cache
def read_backgrounds(directory: Path, size: int) -> np.ndarray:
    """Return each PNG or JPEG frame in `directory`, cropped to its gel: (k, size, size, 3)."""
    paths = sorted(
        path
        for path in directory.expanduser().glob("[!.]*")
        if path.suffix.lower() in _IMAGE_SUFFIXES and path.is_file()
    )
    if not 0 < len(paths) <= MAX_FRAME_COUNT:
        raise PegboardError(
            f"{directory} holds {len(paths)} PNG or JPEG images. Give a directory with 1 to "
            f"{MAX_FRAME_COUNT} frames from untouched sensors."
        )
    return np.array([_read_gel_image(path, size) for path in paths])


def _read_gel_image(path: Path, size: int) -> np.ndarray:
    frame = read_rgb(path)
    try:
        x, y, radius = find_gel_circle(frame)
    except PegboardError:
        raise PegboardError(f"{path} shows no lit gel. Remove it, or take it again.") from None
    crop = cv2.getRectSubPix(frame, (round(2 * radius),) * 2, (x, y))
    return cv2.resize(crop, (size, size), interpolation=cv2.INTER_AREA)


def _generate_background(size: int, rng: np.random.Generator) -> np.ndarray:
    """Return a gel lit by white LEDs, with random colour and shading; black outside its circle."""
    y, x = (np.indices((size, size)) + 0.5) / size * 2 - 1
    radius, angle = np.hypot(x, y), np.arctan2(y, x)
    intensity = 1 + 0.16 * np.exp(-(((radius - 0.33) / 0.07) ** 2)) - 0.1 * (radius < 0.24)
    for frequency, amplitude in ((1, 0.1), (3, 0.06), (9, 0.035)):
        intensity += amplitude * radius * np.cos(frequency * angle + rng.uniform(0, 2 * np.pi))
    colour = rng.uniform((88, 104, 142), (98, 112, 154)) * rng.uniform(0.8, 1.15)
    blurred = cv2.GaussianBlur(intensity, (0, 0), size / 100)
    return ((blurred * (radius < 1))[..., None] * colour).astype(np.uint8)
