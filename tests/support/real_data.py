"""The location of optional recordings from real sensors, which are kept outside the repository."""

from pathlib import Path

REAL_DATA_DIRECTORY = Path(__file__).parents[3] / "shared" / "data"
