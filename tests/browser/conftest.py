"""Fixtures that open the page in Chromium, against the shared server."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.chromium import CHROMIUM_ARGUMENTS, find_chromium
from tests.support.polling import wait_until

expect.set_options(timeout=90_000)


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=find_chromium(playwright), args=CHROMIUM_ARGUMENTS
        )


@pytest.fixture
def open_page(browser, live_server):
    """Yield a function that opens `link` in a new browser context, and returns the page.

    Its first call resets the scene. An uncaught exception, a Content Security Policy violation or
    a request to another host fails the test.
    """
    contexts, errors = [], []

    def open_in_new_context(link=live_server.link, **context_options):
        if not contexts:
            live_server.reset_scene("ellipse-small", 3)
        contexts.append(
            browser.new_context(**{"viewport": {"width": 1366, "height": 768}} | context_options)
        )
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on(
            "console",
            lambda message: (
                "Content Security Policy" in message.text and errors.append(message.text)
            ),
        )
        page.on(
            "request",
            lambda request: (
                request.url.startswith((live_server.url, "file:", "data:"))
                or errors.append(request.url)
            ),
        )
        page.goto(link)
        return page

    yield open_in_new_context
    for context in contexts:
        context.close()
    wait_until(lambda: live_server.request_json("GET", "status")["control"]["holder"] is None)
    assert not errors
