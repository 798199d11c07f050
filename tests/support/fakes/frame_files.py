"""Transport of camera frames through a file, from a test to a stub in a driver's process."""

import pickle
import time
from pathlib import Path
from typing import Any


def publish_frame(path: Path, frame: Any) -> None:
    """Replace the frame at `path`. None simulates an unplugged camera."""
    temporary_path = path.with_suffix(".new")
    temporary_path.write_bytes(pickle.dumps(frame, 5))
    path.unlink(missing_ok=True)
    temporary_path.rename(path)


def is_published(path: Path) -> bool:
    """Return whether frames are published at `path`, even if one is just being replaced."""
    return path.exists() or path.with_suffix(".new").exists() or path.exists()


class FrameSubscriber:
    """Reads the frames that `publish_frame` writes to one path."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.arrival_time_ns = 0
        """The UNIX time at which the last frame that was read had been published."""

    def wait_for_frame(self) -> Any:
        """Return the next frame. Like the real SDKs in practice, block on a frozen camera."""
        while True:
            try:
                if (modified_ns := self._path.stat().st_mtime_ns) != self.arrival_time_ns:
                    frame = pickle.loads(self._path.read_bytes())
                    self.arrival_time_ns = modified_ns
                    return frame
            except FileNotFoundError:
                pass
            time.sleep(0.005)
