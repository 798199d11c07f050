"""Request handling shared by all pages: pending state, field errors and recovery of queries."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import (
    check_accessibility,
    expect_status_text,
    get_button,
    open_tab,
    save_screenshot,
)


def test_a_form_submits_once_shows_field_errors_and_polling_recovers(open_page, live_server):
    page = open_page(f"{live_server.link}#/parts", viewport={"width": 1280, "height": 720})
    page.get_by_label("From").select_option("circle")
    page.get_by_label("Diameter").fill("30")
    get_button(page, "Preview").click()
    name = page.locator("input[name=name]")
    name.fill("tab\tin a name")
    held_routes = []
    page.route("**/api/parts", lambda route: held_routes.append(route), times=1)
    with page.expect_request("**/api/parts"):
        name.press("Enter")
    expect(get_button(page, "Save part")).to_be_disabled()
    repeated_requests = []
    page.on(
        "request", lambda request: request.method == "POST" and repeated_requests.append(request)
    )
    name.press("Enter")
    get_button(page, "Save part").click(force=True)
    held_routes[0].continue_()
    expect(name).to_have_accessible_error_message(
        "A name cannot hold line breaks, tabs or other control characters."
    )
    assert not repeated_requests
    expect(page.get_by_role("alert")).to_have_count(1)
    expect(get_button(page, "Save part")).to_be_enabled()
    save_screenshot(page, "field-error")
    check_accessibility(page)
    name.fill("valid")
    expect(page.get_by_role("alert")).to_have_count(0)

    page.route("**/api/jobs", lambda route: route.abort(), times=1)
    open_tab(page, "Train")
    expect(page.get_by_text("The server did not answer")).to_be_visible()
    expect(page.get_by_text("The server did not answer")).to_have_count(0)
    with page.expect_response("**/api/jobs"):
        pass


@pytest.mark.long
def test_a_replay_opened_during_its_trial_loads_and_the_guidance_follows_retract(
    open_page, live_server
):
    page = open_page()
    live_server.click_parts()
    trial_id = live_server.start_trial()
    page.goto(f"{live_server.url}/#/replay?trial={trial_id}")
    expect(page.get_by_text(f"Trial {trial_id} is still running")).to_be_visible()
    expect(page.get_by_text("Frame 1 of")).to_be_visible()
    save_screenshot(page, "replay")

    open_tab(page, "Live")
    expect_status_text(page, "The part is seated")
    live_server.request_json("POST", "arm/retract", {"unattended": True})
    expect_status_text(page, "Both parts are tracked")
    expect(page.get_by_role("status")).not_to_contain_text("seated")

    (recording,) = (live_server.data_directory / "recordings").glob(f"*-trial-{trial_id}.mcap")
    content = recording.read_bytes()
    recording.write_bytes(content[: len(content) // 2])
    page.goto(f"{live_server.url}/#/replay?trial={trial_id}")
    expect(page.get_by_role("alert")).to_contain_text("This recording is incomplete")
    save_screenshot(page, "replay-truncated")
