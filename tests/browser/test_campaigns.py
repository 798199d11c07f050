"""The campaign form, Resume and the results page, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.support.api_helpers import add_box_part, run_and_stop_trial
from tests.support.browser import get_button, get_region, save_screenshot
from tests.support.polling import wait_until


def get_campaign(live_server):
    return live_server.request_json("GET", "status")["campaign"]


def test_a_campaign_takes_a_seed_and_resume_keeps_unattended(open_page, live_server):
    page = open_page(f"{live_server.link}#/campaigns")
    page.get_by_label("cylinder", exact=True).check()
    get_button(page, "Start campaign").click()
    expect(page.get_by_role("group", name="Policies")).to_contain_text("Choose at least one")
    page.get_by_label("visuotactile", exact=True).check()
    page.get_by_label("Seed").fill("42")
    page.get_by_label("Starts within").fill("20")
    page.get_by_label("Unattended: go on").check()
    get_button(page, "Start campaign").click()
    first_trial_id = wait_until(lambda: live_server.request_json("GET", "status")["trial"])["id"]
    live_server.request_json("POST", "stop")
    wait_until(lambda: get_campaign(live_server)["state"] == "paused")
    campaign_id = get_campaign(live_server)["id"]

    page.goto(f"{live_server.url}/#/campaigns")
    page.reload()
    expect(page.get_by_text("seed 42 · starts within 20 mm").first).to_be_visible()
    controls = page.get_by_role("group", name=f"Campaign {campaign_id}", exact=True)
    expect(controls.get_by_label("Unattended")).to_be_checked()
    save_screenshot(page, "campaign-paused")
    get_button(controls, "Resume").click()
    trial_id = wait_until(lambda: live_server.request_json("GET", "status")["trial"])["id"]
    live_server.request_json("POST", "stop")
    trial = live_server.wait_for_trial(trial_id)
    assert trial_id != first_trial_id and trial["unattended"] and trial["continues"] is None

    page.goto(f"{live_server.url}/#/results?campaign={campaign_id}")
    expect(page.get_by_role("heading", name="Simulated, starts within 20 mm")).to_be_visible()
    page.close()
    wait_until(lambda: live_server.client.post(f"/api/campaigns/{campaign_id}/cancel").is_success)


@pytest.mark.long
def test_results_separate_two_shapes_of_one_name_and_exclude_continuations(open_page, live_server):
    page, digests = open_page(), []
    for width_mm in (24, 44):
        part = add_box_part(live_server, "spacer", width_mm)
        live_server.reset_scene("spacer", 3)
        live_server.click_parts()
        digests.append(run_and_stop_trial(live_server)["part_digest"])
        live_server.request_json("DELETE", f"parts/{part['id']}")
    run_and_stop_trial(live_server)
    continuation = live_server.request_json("GET", "status")["last_trial"]
    expect(get_region(page, f"Trial {continuation['id']}")).to_contain_text(
        f"Continues trial {continuation['continues']}, so the results do not count it."
    )
    save_screenshot(page, "live-continuation")
    page.goto(f"{live_server.url}/#/results?part=spacer")
    for digest in digests:
        expect(page.get_by_role("columnheader", name=f"spacer ({digest[:6]})")).to_be_visible()
    expect(page.get_by_text("continued an earlier trial: 1.")).to_be_visible()
    save_screenshot(page, "results-two-shapes")


@pytest.mark.long
def test_setup_reports_that_reset_discarded_a_simulated_calibration(open_page, live_server):
    page = open_page(f"{live_server.link}#/setup")
    live_server.request_json("PUT", "sim/board", {"shown": True})
    live_server.request_json("POST", "setup/tour", {"unattended": True})
    live_server.request_json("POST", "setup/camera")
    page.reload()
    expect(page.get_by_text("Saved from").first).to_be_visible()
    live_server.reset_scene()
    expect(page.get_by_text("discarded this result").first).to_be_visible()
    expect(page.get_by_text("Saved from")).to_have_count(0)
    save_screenshot(page, "setup-after-reset")
