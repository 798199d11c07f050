"""Fault injection for every Python process that has this directory on its PYTHONPATH.

SIGUSR1 hangs the main thread. While `$FAKE_LAB/clock-jump` exists, `time.time` is an hour ahead.
"""

import os
import signal
import time
from pathlib import Path

signal.signal(signal.SIGUSR1, lambda *_: time.sleep(3600))

if _directory := os.environ.get("FAKE_LAB"):
    _original_time, _jump_file = time.time, Path(_directory, "clock-jump")
    time.time = lambda: _original_time() + 3600 * _jump_file.exists()
