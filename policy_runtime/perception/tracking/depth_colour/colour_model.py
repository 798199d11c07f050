"""Colour histograms that score how well a pixel matches a set of samples, under any shading.

A bin is indexed by brightness and by two chroma axes: red minus green, and blue minus green.
"""

import numba
import numpy as np
from scipy import ndimage

_BRIGHTNESS_BIN_COUNT, _CHROMA_BIN_COUNT = 16, 48
_HISTOGRAM_SHAPE = _BRIGHTNESS_BIN_COUNT, _CHROMA_BIN_COUNT, _CHROMA_BIN_COUNT
_COLOUR_BIN_COUNT = _BRIGHTNESS_BIN_COUNT * _CHROMA_BIN_COUNT**2
_MAX_LOG_ODDS = 6.0
"""The cap makes two surfaces of one colour tie, so that depth decides between them."""
_AUGMENTED_SAMPLE_COUNT = 30_000

_CHANNEL_SUMS = np.arange(3 * 255 + 1)
_BRIGHTNESS_BIN_BY_SUM = (
    np.sqrt(_CHANNEL_SUMS / len(_CHANNEL_SUMS)) * _BRIGHTNESS_BIN_COUNT
).astype(np.int64)
# The offset of 20 keeps the noise of dark pixels from appearing as chroma.
_CHROMA_SCALE_BY_SUM = 255 / (_CHANNEL_SUMS + 20)
_COMPRESSED_CHROMA = np.arcsinh(np.arange(-255, 256) / 12)
_BIN_BY_CHROMA = np.rint(
    (_COMPRESSED_CHROMA / _COMPRESSED_CHROMA[-1] + 1) / 2 * (_CHROMA_BIN_COUNT - 1)
).astype(np.int64)
"""The bins are finest near grey, where a table, a fingertip and metal differ by a few levels."""


@numba.njit("i8(i8, i8, i8)", cache=True)
def compute_colour_bin(red: int, green: int, blue: int) -> int:
    """Return the flat histogram index of a colour whose channels are from 0 to 255."""
    channel_sum = red + green + blue
    red_bin = _BIN_BY_CHROMA[int((red - green) * _CHROMA_SCALE_BY_SUM[channel_sum] + 255.5)]
    blue_bin = _BIN_BY_CHROMA[int((blue - green) * _CHROMA_SCALE_BY_SUM[channel_sum] + 255.5)]
    brightness_bin = _BRIGHTNESS_BIN_BY_SUM[channel_sum]
    return (brightness_bin * _CHROMA_BIN_COUNT + red_bin) * _CHROMA_BIN_COUNT + blue_bin


@numba.njit("i8[::1](u1[:, ::1])", cache=True)
def compute_colour_bins(rgb: np.ndarray) -> np.ndarray:
    """Return the flat histogram indices (n,) of `rgb`, (n, 3) uint8."""
    bins = np.empty(len(rgb), np.int64)
    for i in range(len(rgb)):
        bins[i] = compute_colour_bin(rgb[i, 0], rgb[i, 1], rgb[i, 2])
    return bins


def fit_colour_model(
    samples: np.ndarray, background_samples: np.ndarray | None = None
) -> np.ndarray:
    """Return log odds by colour bin for (n, 3) RGB `samples`. A colour never seen has zero.

    A real lens blurs a part's outline into the background, so some samples are mixed with up to
    40% of one of `background_samples`.
    """
    if not len(samples):
        return np.zeros(_COLOUR_BIN_COUNT, np.float32)
    rng, count = np.random.default_rng(0), _AUGMENTED_SAMPLE_COUNT
    # Faces that are not yet visible will be lighter or darker, and tinted by nearby surfaces.
    log_gain_std = rng.choice([0.08, 0.45], (count, 1))
    log_gain = rng.normal(0, log_gain_std) + rng.normal(0, 0.05 * log_gain_std, (count, 3))
    augmented = rng.choice(samples, count) * np.exp(log_gain)
    if background_samples is not None and len(background_samples):
        mixed = augmented[: count // 6]
        backgrounds = rng.choice(background_samples, len(mixed))
        mixed += (backgrounds - mixed) * rng.uniform(0, 0.4, (len(mixed), 1))
    bins = compute_colour_bins(np.clip(augmented, 0, 255).round().astype(np.uint8))
    density = np.bincount(bins, minlength=_COLOUR_BIN_COUNT) * (_COLOUR_BIN_COUNT / count)
    density = ndimage.gaussian_filter(density.reshape(_HISTOGRAM_SHAPE), 0.6)
    return np.minimum(np.log1p(density), _MAX_LOG_ODDS).astype(np.float32).ravel()


def is_saturated(rgb: np.ndarray) -> np.ndarray:
    """Return whether each colour has a distinctive hue. Greys differ only as shading does."""
    return np.ptp(rgb, axis=-1) > 8 + 0.25 * rgb.max(axis=-1)
