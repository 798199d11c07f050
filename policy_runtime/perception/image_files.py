"""Readers for the colour images and depth maps that cameras and their tools save."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from policy_runtime.devices import Intrinsics
from policy_runtime.errors import PegboardError

MAX_PIXEL_COUNT = 25_000_000
MAX_IMAGE_FILE_BYTES = 500_000_000
MAX_CALIBRATION_FILE_BYTES = 1_000_000
PLAUSIBLE_DEPTH_RANGE_M = (0.02, 20.0)
"""A median depth outside this range indicates a wrong depth scale."""
_BIT_DEPTHS = (8, 10, 12, 14, 16, 32)
_MAX_NORMALISED_VALUE = 2.0
"""A float image whose values stay below this has white at 1, with some overshoot."""


def read_rgb(path: Path) -> np.ndarray:
    """Return (height, width, 3) uint8 from a grey, RGB or RGBA image, or an array `rgb`."""
    pixels = _read_pixels(path, "rgb")
    if pixels.dtype.kind not in "uif" or pixels.shape[2] not in (1, 3, 4):
        raise PegboardError(
            f"{path} holds {pixels.shape[2]} channels of {pixels.dtype}, which is not an image. "
            "Give a grey, RGB or RGBA image of integers or floats."
        )
    colours = _scale_to_uint8(pixels[..., :3])
    return np.ascontiguousarray(np.broadcast_to(colours, (*pixels.shape[:2], 3)))


def read_depth(path: Path, metres_per_unit: float | None = None) -> np.ndarray:
    """Return (height, width) float32 in metres, with NaN wherever there is no reading."""
    stored = _read_pixels(path, "depth")
    if stored.shape[2] != 1 or stored.dtype.kind not in "uif" or stored.itemsize == 1:
        raise PegboardError(
            f"{path} holds {stored.shape[2]} channels of {stored.dtype}, which is an image and "
            "not a depth map. Give the raw depth: a 16-bit PNG or TIFF, or a float array."
        )
    stored = stored[..., 0]
    is_integer = stored.dtype.kind != "f"
    if metres_per_unit is None and is_integer:
        raise PegboardError(
            f"{path} stores depth as integers, and does not say in what unit. Add "
            "--depth-scale with the metres per unit: 0.001 for millimetres."
        )
    scale = 1.0 if metres_per_unit is None else metres_per_unit
    if not 0 < scale < math.inf:
        raise PegboardError(f"--depth-scale is {scale:g}. Give the metres per unit, such as 0.001.")
    is_valid = np.isfinite(stored) & (stored > 0)
    if is_integer:
        # Drivers write the largest value for "too far".
        is_valid &= stored < np.iinfo(stored.dtype).max
    if not is_valid.any():
        raise PegboardError(f"{path} has no depth reading in any pixel. Record the frame again.")
    depth_m = np.where(is_valid, stored.astype(np.float64) * scale, np.nan)
    median_m = np.median(depth_m[is_valid])
    if not PLAUSIBLE_DEPTH_RANGE_M[0] <= median_m <= PLAUSIBLE_DEPTH_RANGE_M[1]:
        raise PegboardError(
            f"At {scale:g} m per unit, the scene in {path} is {median_m:g} m away. Set "
            "--depth-scale to the metres per unit: 0.001 for millimetres, 1 for metres."
        )
    return depth_m.astype(np.float32)


def check_image_sizes(rgb: np.ndarray, depth: np.ndarray, intrinsics: Intrinsics) -> None:
    """Raise PegboardError unless all three describe images of the same size."""
    height, width = rgb.shape[:2]
    if depth.shape != (height, width):
        raise PegboardError(
            f"The image is {width}×{height} but the depth is {depth.shape[1]}×{depth.shape[0]}. "
            "Give depth that is aligned to the colour image."
        )
    if (intrinsics.width, intrinsics.height) != (width, height):
        raise PegboardError(
            f"The image is {width}×{height} but the camera info is for "
            f"{intrinsics.width}×{intrinsics.height}. Give the camera info of this image stream."
        )


def _scale_to_uint8(pixels: np.ndarray) -> np.ndarray:
    """Scale by the smallest bit depth that holds every value.

    Cameras save 10-, 12- and 14-bit data in 16-bit files without recording which it is.
    """
    if pixels.dtype == np.uint8:
        return pixels
    values = np.nan_to_num(pixels.astype(np.float32), posinf=0).clip(min=0)
    max_value = values.max()
    if pixels.dtype.kind == "f" and max_value < _MAX_NORMALISED_VALUE:
        return np.rint(values.clip(max=1) * 255).astype(np.uint8)
    bit_depth = next((bits for bits in _BIT_DEPTHS if max_value < 2**bits), _BIT_DEPTHS[-1])
    return (values / 2 ** (bit_depth - 8)).clip(max=255).astype(np.uint8)


def _read_pixels(path: Path, array_name: str) -> np.ndarray:
    """Return (height, width, channels) with the stored dtype. `array_name` selects from a .npz."""
    with translate_read_errors(path, "a PNG, JPEG, TIFF, .npy or .npz image", MAX_IMAGE_FILE_BYTES):
        if path.suffix.lower() == ".npy":
            pixels = np.load(path, mmap_mode="r")
        elif path.suffix.lower() == ".npz":
            pixels = _read_archive(path, array_name)
        else:
            pixels = _read_image(path)
    if pixels.ndim not in (2, 3) or not pixels.size:
        raise PegboardError(f"{path} holds an array of shape {pixels.shape}. Give one image.")
    _check_pixel_count(path, pixels.shape[1], pixels.shape[0])
    return np.atleast_3d(np.array(pixels, pixels.dtype.newbyteorder("=")))


def _read_archive(path: Path, array_name: str) -> np.ndarray:
    with np.load(path) as archive:
        if len(archive.files) != 1 and array_name not in archive.files:
            raise PegboardError(
                f"{path} has no array named {array_name}, only: {', '.join(archive.files)}. "
                "Rename one, or save it alone."
            )
        if sum(member.file_size for member in archive.zip.filelist) > MAX_IMAGE_FILE_BYTES:
            raise PegboardError(
                f"{path} unpacks to over {MAX_IMAGE_FILE_BYTES // 10**6} MB. Save one frame alone."
            )
        return archive[array_name if array_name in archive.files else archive.files[0]]


def _read_image(path: Path) -> np.ndarray:
    with Image.open(path) as image:
        _check_pixel_count(path, *image.size)
        # Pillow keeps only the high byte of 16-bit colour, so OpenCV decodes that.
        is_16_bit_colour = image.mode in ("RGB", "RGBA") and ";16" in str(image.tile[:1])
        # Clicks are given on the image as a viewer shows it, after EXIF rotation.
        upright = ImageOps.exif_transpose(image)
    if is_16_bit_colour and image.format in ("PNG", "TIFF"):
        rgb = cv2.imread(path, cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR_RGB)
        if rgb is None:
            raise ValueError("its 16-bit colour data cannot be decoded")
        return rgb
    is_high_bit_depth = upright.mode.startswith(("I", "F"))
    return np.asarray(upright if is_high_bit_depth else upright.convert("RGB"))


def _check_pixel_count(path: Path, width: int, height: int) -> None:
    if width * height > MAX_PIXEL_COUNT:
        raise PegboardError(
            f"{path} is {width}×{height}, over the limit of {MAX_PIXEL_COUNT // 10**6} megapixels. "
            "Scale it down."
        )


@contextmanager
def translate_read_errors(path: Path, expected_format: str, max_bytes: int) -> Iterator[None]:
    """Check that `path` exists and is small enough, and report read errors as PegboardError."""
    if not path.is_file():
        raise PegboardError(f"There is no file at {path}. Check the path.")
    if path.stat().st_size > max_bytes:
        raise PegboardError(
            f"{path} is over the limit of {max_bytes // 10**6} MB. Save one frame's data alone."
        )
    try:
        yield
    except PegboardError:
        raise
    # Pillow, NumPy, zipfile and YAML each have errors of their own for a damaged file.
    except Exception as error:
        raise PegboardError(
            f"{path} cannot be read as {expected_format}: {error}. Save it again in that form."
        ) from error
