"""Contact detection over a whole tactile image, for sensors whose roll is not yet calibrated."""

import cv2
import numpy as np

from policy_runtime.devices import TactileFrame
from policy_runtime.perception.tactile import TactilePreprocessor

_IMAGE_SIZE_PX = 48
_NOISE_FLOOR = 4
"""In grey levels."""


def detect_pressed_sensors(frame: TactileFrame) -> np.ndarray:
    """Return one bool per sensor: whether there is contact anywhere on it.

    `TactilePreprocessor` examines half of each image, so it is also run on the vertical flip.
    """
    original, flipped = (
        TactilePreprocessor(frame.references[:, ::step].copy()).compute_features(
            frame.images[:, ::step].copy()
        )
        for step in (1, -1)
    )
    return original.in_contact | flipped.in_contact


def compute_contact_bearings(frame: TactileFrame) -> np.ndarray:
    """Return the bearing of each sensor's contact, in degrees anticlockwise from image-down."""
    y, x = np.indices((_IMAGE_SIZE_PX, _IMAGE_SIZE_PX)) - (_IMAGE_SIZE_PX - 1) / 2
    gel_mask = np.hypot(y, x) < _IMAGE_SIZE_PX / 2 - 1
    bearings = []
    for image, reference in zip(frame.images, frame.references, strict=True):
        difference = _downsample_to_grey(image) - _downsample_to_grey(reference)
        magnitude = np.abs(difference - np.median(difference[gel_mask]))
        weights = np.maximum(magnitude - _NOISE_FLOOR, 0) * gel_mask
        bearings.append(np.arctan2((weights * x).sum(), (weights * y).sum()))
    return np.degrees(bearings)


def _downsample_to_grey(image: np.ndarray) -> np.ndarray:
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY).astype(np.float32)
    return cv2.resize(grey, (_IMAGE_SIZE_PX, _IMAGE_SIZE_PX), interpolation=cv2.INTER_AREA)
