"""Keeps the server from leaving directories in the system's temporary directory."""

import os
import shutil
import signal
from contextlib import suppress
from multiprocessing.util import get_temp_dir

from platformdirs import user_cache_path


def install_temporary_file_cleanup() -> None:
    """Call this on the main thread, before any child process starts."""
    # Importing torch's compiler creates its cache directory, by default in the temporary one.
    with suppress(OSError):
        compiler_cache = user_cache_path("pegboard") / "torchinductor"
        compiler_cache.mkdir(parents=True, exist_ok=True)
        os.environ.setdefault("TORCHINDUCTOR_CACHE_DIR", str(compiler_cache))
    socket_directory = get_temp_dir()

    def clean_up_and_terminate(signal_number: int, frame: object) -> None:
        """These signals' default action skips the exit handler that removes `socket_directory`."""
        shutil.rmtree(socket_directory, ignore_errors=True)
        signal.signal(signal_number, signal.SIG_DFL)
        signal.raise_signal(signal_number)

    # uvicorn handles SIGTERM while it serves, and raises it again after its graceful shutdown.
    for signal_number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(signal_number) == signal.SIG_DFL:
            signal.signal(signal_number, clean_up_and_terminate)
