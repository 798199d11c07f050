"""Which log records reach the file and stderr, and what a slow or failing file does."""

import logging
import os

from policy_runtime.utils.logging_setup import configure_logging, get_log_path

logger = logging.getLogger("server.example")


def test_the_file_gets_the_projects_records_and_stderr_gets_only_warnings(tmp_path, capsys):
    with configure_logging(tmp_path / "server.log"):
        logger.info("An event.")
        logger.warning("A warning.")
        logging.getLogger("third_party").warning("A URL.")
    logger.info("After the context.")
    lines = (tmp_path / "server.log").read_text().splitlines()
    assert [line.split(": ")[-1] for line in lines] == ["An event.", "A warning."]
    stderr = capsys.readouterr().err
    assert "A warning." in stderr and "An event." not in stderr
    assert get_log_path() is None


def test_logging_does_not_wait_for_the_file(tmp_path):
    # Opening a FIFO for writing blocks until it has a reader.
    os.mkfifo(tmp_path / "server.log")
    with configure_logging(tmp_path / "server.log", is_worker=True):
        logger.info("An event.")
        with (tmp_path / "server.log").open() as fifo:
            assert fifo.readline().endswith("An event.\n")


def test_warnings_still_reach_stderr_if_the_file_cannot_be_opened(tmp_path, capsys):
    with configure_logging(tmp_path / "missing" / "server.log", is_worker=True):
        logger.warning("First.")
        logger.warning("Second.")
    assert capsys.readouterr().err == "First.\nSecond.\n"
