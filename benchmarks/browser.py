"""Chromium, for the benchmarks that time the web page."""

from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, sync_playwright

from tests.support.chromium import CHROMIUM_ARGUMENTS, find_chromium

LIVE_VIDEO_SELECTOR = ".camera-image canvas[width='672']"
"""Matches once the Live page has drawn a camera frame."""


@contextmanager
def open_browser() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=find_chromium(playwright), args=CHROMIUM_ARGUMENTS
        )
