"""The location of the immutable samples of every stored format."""

from pathlib import Path

SAMPLES_DIRECTORY = Path(__file__).parents[1] / "samples"
