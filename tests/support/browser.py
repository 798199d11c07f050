"""Playwright locators, actions and assertions shared by the browser tests."""

import os
import re
from pathlib import Path

from playwright.sync_api import expect

from tests.support.polling import wait_until

AXE_SCRIPT_PATH = Path(__file__).parents[2] / "frontend/node_modules/axe-core/axe.min.js"
CAMERA_WIDTH, CAMERA_HEIGHT = 672, 376


def get_button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def get_region(page, name):
    """Locate a panel by its exact title, or by a regular expression."""
    return page.get_by_role("region", name=name, exact=isinstance(name, str))


def open_tab(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name).click()


def expect_status_text(page, text):
    """Wait until the element with the ARIA role `status` contains `text`."""
    expect(page.get_by_role("status")).to_contain_text(text)


def get_screen_position(page, pixel):
    """Return the viewport position, in CSS pixels, of the centre of the camera's `pixel` (x, y)."""
    expect(page.get_by_role("main").get_by_text(re.compile("^(Live|Frozen frame)"))).to_be_visible()
    box = page.get_by_role("img", name="Camera picture").bounding_box()
    x_fraction, y_fraction = (pixel[0] + 0.5) / CAMERA_WIDTH, (pixel[1] + 0.5) / CAMERA_HEIGHT
    return box["x"] + x_fraction * box["width"], box["y"] + y_fraction * box["height"]


def click_parts(page, server):
    """Click the object and the socket at their ground-truth pixels, and wait for both masks."""
    truth = server.request_json("GET", "sim/truth")
    for role in ("object", "socket"):
        expect_status_text(page, f"Click the {role}")
        page.mouse.click(*get_screen_position(page, truth[f"{role}_pixel"]))
    expect_status_text(page, "Check both masks")


def wait_for_selection(server, role, **expected_lengths):
    """Return the open annotation's selection for `role`, once its fields have these lengths.

    A null field has length 0, and a box has length 4.
    """

    def get_matching_selection():
        annotation_id = server.request_json("GET", "status")["annotation"]
        if annotation_id is None:
            return None
        selection = server.request_json("GET", f"annotations/{annotation_id}")[role]
        lengths = {field: len(selection[field] or ()) for field in expected_lengths}
        return selection if lengths == expected_lengths else None

    return wait_until(get_matching_selection)


def download_file(page, link_name):
    """Click the last link named `link_name`, and return the download's file name and bytes."""
    with page.expect_download() as download:
        page.get_by_role("link", name=link_name).last.click()
    return download.value.suggested_filename, download.value.path().read_bytes()


def check_accessibility(page):
    """Assert that axe-core finds no serious or critical violation on the page."""
    page.evaluate(AXE_SCRIPT_PATH.read_text())
    violations = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
    assert not [
        (violation["id"], [node["html"] for node in violation["nodes"][:3]])
        for violation in violations
        if violation["impact"] in ("serious", "critical")
    ]


def save_screenshot(page, name):
    """Save `name`.png in the directory PEGBOARD_TEST_SCREENSHOTS, if that variable is set."""
    if output_directory := os.environ.get("PEGBOARD_TEST_SCREENSHOTS"):
        page.screenshot(path=f"{output_directory}/{name}.png")
