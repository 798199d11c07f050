"""A stub of Isaac Gym for Python 3.8 or later, which asserts that it is called correctly."""

import sys

if "torch" in sys.modules:
    raise ImportError("PyTorch was imported before isaacgym modules.")
