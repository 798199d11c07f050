"""Several pages on one cell, editing tracked masks, and the top bar's layout."""

import re

import pytest
from playwright.sync_api import expect

from server.messages.masks import Mask
from server.streaming.mask_codec import decode_mask
from tests.support.browser import (
    expect_status_text,
    get_button,
    get_screen_position,
    save_screenshot,
    wait_for_selection,
)

LAPTOP_OPTIONS = {"viewport": {"width": 1280, "height": 720}}


def get_mask(page, live_server, role, point_count):
    """Return the boolean mask of `role`, once its prompt has `point_count` points."""
    expect(page.locator(".mask-bar")).not_to_contain_text("working")
    return decode_mask(Mask(**wait_for_selection(live_server, role, points=point_count)["mask"]))


def expect_one_line_top_bar(page):
    assert page.get_by_role("banner").bounding_box()["height"] <= 56
    expect(get_button(page, "Stop")).to_be_in_viewport(ratio=1)


def test_clicks_edit_a_tracked_mask_and_a_double_click_marks_one_part(open_page, live_server):
    page = open_page(**LAPTOP_OPTIONS)
    truth = live_server.request_json("GET", "sim/truth")
    expect_status_text(page, "Click the object")
    page.mouse.dblclick(*get_screen_position(page, truth["object_pixel"]))
    object_mask = get_mask(page, live_server, "object", 1)
    expect_status_text(page, "Click the socket")
    page.mouse.click(*get_screen_position(page, truth["socket_pixel"]))
    expect_status_text(page, "Check both masks")
    get_button(page, "Accept").click()
    expect_status_text(page, "Press Start")

    page.get_by_role("button", name=re.compile("^Socket")).click()
    tracked_mask = get_mask(page, live_server, "socket", 0)
    x, y = truth["object_pixel"]
    page.mouse.click(*get_screen_position(page, (x, y)))
    extended_mask = get_mask(page, live_server, "socket", 1)
    assert extended_mask[y, x] and extended_mask[tracked_mask].all()
    assert (extended_mask & ~tracked_mask & ~object_mask).sum() < 0.5 * tracked_mask.sum()
    save_screenshot(page, "mask-included")
    get_button(page, "Undo").click()
    assert (get_mask(page, live_server, "socket", 0) == tracked_mask).all()

    x, y = truth["socket_pixel"]
    page.mouse.click(*get_screen_position(page, (x, y)), button="right")
    reduced_mask = get_mask(page, live_server, "socket", 1)
    assert not reduced_mask[y, x] and not reduced_mask[~tracked_mask].any()
    assert reduced_mask.sum() > 0.3 * tracked_mask.sum()
    expect(page.get_by_role("alert")).to_have_count(0)
    save_screenshot(page, "mask-excluded")

    # A request that omits `edit_tracked`: exclude points edit, and include points replace.
    path = f"annotations/{live_server.request_json('GET', 'status')['annotation']}/socket"
    edited_selection = live_server.request_json(
        "PUT", path, {"points": [{"x": x, "y": y, "include": False}]}
    )
    assert edited_selection["mask"]["area"] == reduced_mask.sum()
    object_x, object_y = truth["object_pixel"]
    replaced_selection = live_server.request_json(
        "PUT", path, {"points": [{"x": object_x, "y": object_y}]}
    )
    assert not decode_mask(Mask(**replaced_selection["mask"]))[y, x]


@pytest.mark.long
def test_pages_are_notified_of_other_pages_and_the_view_link_affects_only_its_tab(
    open_page, live_server
):
    first_page = open_page(**LAPTOP_OPTIONS, permissions=["clipboard-read"])
    second_page = open_page(**LAPTOP_OPTIONS)
    truth = live_server.request_json("GET", "sim/truth")
    first_page.mouse.click(*get_screen_position(first_page, truth["object_pixel"]))
    expect_status_text(first_page, "Click the socket")
    get_mask(first_page, live_server, "object", 1)
    annotation_id = live_server.request_json("GET", "status")["annotation"]
    second_page.mouse.click(*get_screen_position(second_page, truth["socket_pixel"]))
    expect(second_page.get_by_role("alert")).to_contain_text("is editing the masks")
    assert live_server.request_json("GET", "status")["annotation"] == annotation_id
    get_button(second_page, "Take control").click()
    expect(second_page.get_by_text("You have control")).to_be_visible()
    expect_one_line_top_bar(second_page)
    save_screenshot(second_page, "has-control")
    second_page.get_by_role("button", name=re.compile("^Object")).click()
    expect(first_page.get_by_role("alert")).to_contain_text("Your mask edits were discarded")

    expect_one_line_top_bar(first_page)
    get_button(first_page, "Ask for control").click()
    get_button(second_page, "Keep it").click()
    expect(first_page.get_by_role("alert")).to_contain_text("declined your request for control")
    second_page.close()
    for caption in first_page.locator(".finger figcaption").all():
        name, state = (span.bounding_box() for span in caption.locator("span").all())
        assert state["x"] >= name["x"] + name["width"] + 4 or state["y"] > name["y"] + 8
        assert caption.evaluate("caption => caption.scrollWidth <= caption.clientWidth")

    get_button(first_page, "Share").click()
    expect(first_page.get_by_role("dialog")).to_contain_text("works only on this computer")
    get_button(first_page, "Copy").click()
    expect(get_button(first_page, "Copied")).to_be_visible()
    link = first_page.evaluate("navigator.clipboard.readText()")
    assert (
        link == f"{live_server.url}/?token={live_server.request_json('GET', 'view-link')['token']}"
    )
    save_screenshot(first_page, "share")
    first_page.set_viewport_size({"width": 390, "height": 800})
    save_screenshot(first_page, "share-phone")
    first_page.mouse.click(5, 5)
    with first_page.context.new_page() as viewer_tab:
        viewer_tab.goto(link)
        expect(viewer_tab.get_by_text("View only")).to_be_visible()
    get_button(first_page, "Take control").click()
    expect(first_page.get_by_text("You have control")).to_be_visible()
    save_screenshot(first_page, "live-phone")
