"""The Live page in Chromium, against a real server, simulated cell and segmentation model."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import (
    click_parts,
    expect_status_text,
    get_button,
    get_screen_position,
    wait_for_selection,
)
from tests.support.polling import wait_until


def test_clicking_both_parts_and_start_seats_the_part(open_page, live_server):
    page = open_page()
    click_parts(page, live_server)
    get_button(page, "Start").click()
    expect_status_text(page, "Inserting ellipse-small")
    expect(page.get_by_role("definition").nth(2)).to_have_text(re.compile(r"\d\.\d mm"))
    expect_status_text(page, "The part is seated")
    assert live_server.request_json("GET", "sim/truth")["seated"]
    expect(page.get_by_role("region", name=re.compile(r"^Trial \d"))).to_contain_text("Success")

    get_button(page, "Reset").click()
    expect_status_text(page, "Both parts are tracked")
    page.get_by_role("combobox", name="Part").select_option("flower")
    get_button(page, "Reset").click()
    expect_status_text(page, "Click the object")
    assert live_server.request_json("GET", "status")["part"] == "flower"


@pytest.mark.parametrize("stop_method", ["button", "key", "reload"])
def test_a_trial_stopped_midway_leaves_the_arm_stationary(open_page, live_server, stop_method):
    page = open_page()
    click_parts(page, live_server)
    get_button(page, "Start").click()
    wait_until(lambda: any(live_server.request_json("GET", "sim/truth")["twist"]))
    {
        "button": get_button(page, "Stop").click,
        "key": lambda: page.keyboard.press("Escape"),
        "reload": page.reload,
    }[stop_method]()
    expect_status_text(page, "stopped")
    assert (
        live_server.is_arm_stationary()
        and not live_server.request_json("GET", "sim/truth")["seated"]
    )
    assert live_server.request_json("GET", "trials")["trials"][0]["outcome"] == "stopped"


def test_start_without_masks_and_a_click_outside_the_image_show_notices(open_page):
    page = open_page(viewport={"width": 1100, "height": 1000})
    expect_status_text(page, "Click the object")
    get_button(page, "Start").click()
    expect(page.get_by_role("alert")).to_contain_text("Click the object and the socket")
    page.mouse.click(*get_screen_position(page, (336, -4)))
    expect(page.get_by_role("alert")).to_contain_text("outside the picture")


@pytest.mark.parametrize(
    "context_options",
    [
        pytest.param({}, marks=pytest.mark.long),
        {"viewport": {"width": 1100, "height": 1000}, "device_scale_factor": 1.5},
        {"viewport": {"width": 390, "height": 800}, "device_scale_factor": 3, "has_touch": True},
    ],
)
def test_a_click_selects_the_same_source_pixel_at_any_size_and_zoom(
    open_page, live_server, context_options
):
    page = open_page(**context_options)
    expect_status_text(page, "Click the object")
    expect(get_button(page, "Stop")).to_be_in_viewport(ratio=1)
    click = page.touchscreen.tap if context_options.get("has_touch") else page.mouse.click
    click(*get_screen_position(page, (301, 207)))
    assert wait_for_selection(live_server, "object", points=1)["points"][0] | {"include": 1} == {
        "x": 301,
        "y": 207,
        "include": 1,
    }
    for _ in range(3):
        get_button(page, "Zoom in").click()
    x, y = get_screen_position(page, (336, 188))
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 37, y - 21, steps=4)
    page.mouse.up()
    assert get_screen_position(page, (336, 188)) == pytest.approx((x + 37, y - 21), abs=0.5)
    click(*get_screen_position(page, (330, 193)))
    (point,) = wait_for_selection(live_server, "socket", points=1)["points"]
    assert (point["x"], point["y"]) == (330, 193)


@pytest.mark.long
def test_editing_one_accepted_mask_preserves_the_other(open_page, live_server):
    page = open_page()
    click_parts(page, live_server)
    get_button(page, "Accept").click()
    expect_status_text(page, "Press Start")
    x, y = live_server.request_json("GET", "sim/truth")["socket_pixel"]

    page.get_by_role("button", name=re.compile("^Socket")).click()
    get_button(page, "Box").click()
    page.mouse.move(*get_screen_position(page, (x - 40, y - 30)))
    page.mouse.down()
    page.mouse.move(*get_screen_position(page, (x + 40, y + 30)), steps=4)
    page.mouse.up()
    box = wait_for_selection(live_server, "socket", box=4)["box"]
    assert box == {"left": x - 40, "top": y - 30, "right": x + 40, "bottom": y + 30}
    get_button(page, "Candidate 2 for the socket").click()
    wait_until(lambda: wait_for_selection(live_server, "socket")["candidate"] == 1)
    page.mouse.click(*get_screen_position(page, (x, y)), button="right")
    assert not wait_for_selection(live_server, "socket", points=1)["points"][0]["include"]
    get_button(page, "Undo").click()
    assert wait_for_selection(live_server, "socket", points=0)["box"] == box
    assert wait_for_selection(live_server, "object", points=0)["mask"]["area"] > 1000


def test_the_policy_view_shows_the_preprocessed_tactile_input(open_page):
    page = open_page()
    thumb_canvas = page.get_by_role("img", name="Thumb fingertip")
    expect(thumb_canvas).to_have_js_property("width", 240)
    get_button(page, "Policy's view").click()
    expect(thumb_canvas).to_have_js_property("width", 48)


@pytest.mark.long
def test_the_page_reports_sign_out_and_disconnection_and_reconnects(open_page, live_server):
    expect(open_page(live_server.url).get_by_role("heading")).to_have_text("Signed out")
    page = open_page()
    expect_status_text(page, "Click the object")
    live_server.stop()
    expect_status_text(page, "Disconnected")
    expect(page.get_by_text("Not live")).to_have_count(3)
    live_server.start()
    expect_status_text(page, "Click the object")
    # Plotly loads after the first frame, so the server may have stopped during its download.
    expect(page.locator(".js-plotly-plot")).to_have_count(3)
