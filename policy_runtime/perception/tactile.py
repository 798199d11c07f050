"""Tactile preprocessing: downsample to grey, subtract the reference, and keep the lower half."""

from dataclasses import dataclass

import cv2
import numpy as np

from policy_runtime.errors import PegboardError
from policy_runtime.utils.jit import jit_kernel

TACTILE_IMAGE_SIZE = 48
"""Diameter in pixels to which a sensor's gel circle is downsampled."""
_HALF_SIZE = TACTILE_IMAGE_SIZE // 2
GEL_MASK = (
    np.hypot(*(np.indices((TACTILE_IMAGE_SIZE, TACTILE_IMAGE_SIZE)) - (TACTILE_IMAGE_SIZE - 1) / 2))
    < TACTILE_IMAGE_SIZE / 2 - 1
)
"""The pixels of a downsampled image that lie inside the gel circle."""

_NOISE_FLOOR = 4.0
"""Smaller differences from the reference, in grey levels, add nothing to the contact strength."""
_DRIFT_THRESHOLD = 5.0
"""Largest change of the median grey level that does not count as drift."""
_FULL_SCALE_DIFFERENCE_SUM = 5000.0
"""Sum of grey-level differences above the noise floor that gives a contact strength of 1."""
_MIN_CONTACT_STRENGTH = 0.005


@dataclass(frozen=True)
class TactileFeatures:
    """Preprocessed tactile readings. The leading axes are those of the input: one per finger."""

    difference_images: np.ndarray
    """(..., size / 2, size) int8 grey levels relative to the reference; zero outside the gel."""
    strength: np.ndarray
    """Contact strength, from 0 for no contact to 1 for a hard press."""
    in_contact: np.ndarray
    has_drift: np.ndarray
    """Whether the whole image has become lighter or darker than its reference."""
    raw_images: np.ndarray
    """As `difference_images`, but relative to grey level 128."""


class TactilePreprocessor:
    """Computes `TactileFeatures` against a fixed set of reference images."""

    def __init__(self, references: np.ndarray) -> None:
        """`references` is (..., height, width, 3) uint8 RGB, captured with the hand open."""
        self._input_shape = references.shape
        flat_references = references.reshape(-1, *references.shape[-3:])
        self.circles = np.array([find_gel_circle(reference) for reference in flat_references])
        self.references = _downsample_to_grey(flat_references, self.circles)

    def compute_features(self, images: np.ndarray) -> TactileFeatures:
        """Preprocess uint8 RGB `images`, which must have the shape of the references."""
        if images.shape != self._input_shape:
            raise PegboardError(
                f"The tactile images have shape {images.shape} and their references "
                f"{self._input_shape}. Take new references with the hand open."
            )
        grey = _downsample_to_grey(images.reshape(-1, *images.shape[-3:]), self.circles)
        difference = grey - self.references
        # An imprint covers a small fraction of the gel, so the median is the change in lighting.
        lighting_offset = np.median(difference[:, ::3, ::3][:, GEL_MASK[::3, ::3]], axis=1)
        lower_half = difference[:, _HALF_SIZE:] - lighting_offset[:, None, None]
        lower_half = lower_half * GEL_MASK[_HALF_SIZE:]
        difference_sum = np.maximum(np.abs(lower_half) - _NOISE_FLOOR, 0).sum((1, 2))
        strength = difference_sum / _FULL_SCALE_DIFFERENCE_SUM
        raw_lower_half = ((grey - 128) * GEL_MASK)[:, _HALF_SIZE:]
        batch_shape = self._input_shape[:-3]
        output_shape = *batch_shape, _HALF_SIZE, TACTILE_IMAGE_SIZE
        return TactileFeatures(
            difference_images=quantise_grey_levels(lower_half).reshape(output_shape),
            strength=np.minimum(strength, 1).reshape(batch_shape),
            in_contact=(strength > _MIN_CONTACT_STRENGTH).reshape(batch_shape),
            has_drift=(np.abs(lighting_offset) > _DRIFT_THRESHOLD).reshape(batch_shape),
            raw_images=quantise_grey_levels(raw_lower_half).reshape(output_shape),
        )


def quantise_grey_levels(grey: np.ndarray) -> np.ndarray:
    """Round signed grey levels to int8, saturating at ±127."""
    return np.rint(grey).clip(-127, 127).astype(np.int8)


def find_gel_circle(reference: np.ndarray) -> tuple[float, float, float]:
    """Return the centre (x, y) and radius, in pixels, of the lit gel in an RGB image."""
    grey = cv2.cvtColor(reference, cv2.COLOR_RGB2GRAY)
    lit_mask = (grey > max(0.3 * np.percentile(grey, 80), 8)).astype(np.uint8)
    contours, _ = cv2.findContours(lit_mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    gel_contour = max(contours, key=cv2.contourArea, default=None)
    if gel_contour is None or cv2.contourArea(gel_contour) < 0.1 * grey.size:
        raise PegboardError("A tactile reference is dark. Check that the sensor's LEDs are on.")
    (x, y), radius = cv2.minEnclosingCircle(gel_contour)
    return x, y, radius


@jit_kernel
def _downsample_to_grey(images: np.ndarray, circles: np.ndarray) -> np.ndarray:
    """Box-filter each circle's bounding square to (n, size, size) float32 grey levels."""
    size = TACTILE_IMAGE_SIZE
    grey = np.zeros((len(images), size, size), np.float32)
    height, width = images.shape[1:3]
    for index in range(len(images)):
        image, (x, y, radius) = images[index], circles[index]
        offsets = np.linspace(-radius, radius, size + 1)
        row_edges = np.clip(np.rint(y + 0.5 + offsets), 0, height - 1).astype(np.int64)
        column_edges = np.clip(np.rint(x + 0.5 + offsets), 0, width - 1).astype(np.int64)
        for row in range(size):
            top = row_edges[row]
            bottom = max(row_edges[row + 1], top + 1)
            for column in range(size):
                left = column_edges[column]
                right = max(column_edges[column + 1], left + 1)
                # The weights are those of BT.601 luma, in 256ths.
                total = 0
                for r in range(top, bottom):
                    for c in range(left, right):
                        total += 77 * image[r, c, 0] + 150 * image[r, c, 1] + 29 * image[r, c, 2]
                grey[index, row, column] = total / (256 * (bottom - top) * (right - left))
    return grey
