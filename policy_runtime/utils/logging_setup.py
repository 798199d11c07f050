"""Per-process logging configuration.

Logging calls only enqueue a record; a background thread writes it. A slow disk or terminal
therefore cannot delay a control tick or the server's event loop.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from logging.handlers import QueueHandler, QueueListener, RotatingFileHandler, WatchedFileHandler
from pathlib import Path
from queue import SimpleQueue

MAX_LOG_FILE_BYTES = 5_000_000
_BACKUP_COUNT = 2
_FILE_FORMAT = "%(asctime)s %(levelname)s %(processName)s %(name)s: %(message)s"
_LOGGER_NAMES = ("policy_runtime", "sim_trainer", "server")
"""Third-party loggers are excluded, because their messages may contain URLs with tokens."""
_log_path: Path | None = None


class _FaultTolerantListener(QueueListener):
    """Drops a record that cannot be written, so that a full disk does not end the thread."""

    def handle(self, record: logging.LogRecord) -> None:
        with suppress(OSError):
            super().handle(record)


def get_log_path() -> Path | None:
    """Return the log file of the active `configure_logging` context, if there is one."""
    return _log_path


@contextmanager
def configure_logging(log_path: Path | None = None, is_worker: bool = False) -> Iterator[None]:
    """Write warnings to stderr, and all records from level INFO to `log_path`, until exit.

    The main process rotates the file. A worker process appends to it, and reopens it after a
    rotation. Exiting the context writes the records that are still queued.
    """
    global _log_path
    stderr_handler = logging.StreamHandler()
    stderr_handler.setLevel(logging.WARNING)
    handlers: list[logging.Handler] = [stderr_handler]
    if log_path:
        handlers.append(_create_file_handler(log_path, is_worker))
    queue: SimpleQueue[logging.LogRecord] = SimpleQueue()
    queue_handler = QueueHandler(queue)
    listener = _FaultTolerantListener(queue, *handlers, respect_handler_level=True)
    previous_levels = {logger: logger.level for logger in map(logging.getLogger, _LOGGER_NAMES)}
    previous_settings = _log_path, logging.raiseExceptions

    # With `raiseExceptions`, each failed write would print a traceback.
    _log_path, logging.raiseExceptions = log_path, False
    listener.start()
    for logger in previous_levels:
        logger.setLevel(logging.INFO)
        logger.addHandler(queue_handler)
    try:
        yield
    finally:
        for logger, level in previous_levels.items():
            logger.removeHandler(queue_handler)
            logger.setLevel(level)
        listener.stop()
        for handler in handlers:
            with suppress(OSError):
                handler.close()
        _log_path, logging.raiseExceptions = previous_settings


def _create_file_handler(log_path: Path, is_worker: bool) -> logging.Handler:
    """Return a handler that opens the file at its first record, on the listener's thread."""
    handler: logging.Handler
    if is_worker:
        handler = WatchedFileHandler(log_path, encoding="utf-8", delay=True)
    else:
        handler = RotatingFileHandler(
            log_path,
            maxBytes=MAX_LOG_FILE_BYTES,
            backupCount=_BACKUP_COUNT,
            encoding="utf-8",
            delay=True,
        )
    handler.setFormatter(logging.Formatter(_FILE_FORMAT))
    return handler
