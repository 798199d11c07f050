"""Image compression for recordings and viewers."""

import cv2
import numpy as np


def encode_jpeg(rgb: np.ndarray, quality: int) -> bytes:
    """Compress a (height, width, 3) uint8 RGB image, at a `quality` from 0 to 100."""
    bgr = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def decode_jpeg(data: bytes) -> np.ndarray:
    """Return a (height, width, 3) uint8 RGB image."""
    return np.asarray(cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR_RGB))


def convert_tactile_to_grey(difference_image: np.ndarray) -> np.ndarray:
    """Convert an int8 tactile difference image to uint8 grey levels, with zero at 128."""
    return (difference_image.astype(int) + 128).astype(np.uint8)


def encode_png(grey: np.ndarray) -> bytes:
    """Compress a single-channel (height, width) image losslessly."""
    return cv2.imencode(".png", grey)[1].tobytes()
