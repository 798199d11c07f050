"""The operator's workflow in Chromium: jogging, control hand-over, campaigns, replay, results."""

import csv
import re

import numpy as np
import pytest
from mcap.reader import make_reader
from playwright.sync_api import expect

from tests.support.browser import (
    check_accessibility,
    expect_status_text,
    get_button,
    get_region,
    open_tab,
    save_screenshot,
)
from tests.support.polling import wait_until

PHONE_OPTIONS = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}


def get_ee_position(live_server):
    """Return the true end-effector position, in metres in the base frame."""
    return np.array(live_server.request_json("GET", "sim/truth")["base_from_ee"])[:3, 3]


def check_jog(page, live_server, press, release, axis, sign):
    """Jog until the arm has moved 5 mm along `axis`, and assert that it moved along no other.

    A jog can time out on a loaded machine, so the press is repeated.
    """
    start_position = get_ee_position(live_server)
    for _ in range(20):
        press()
        page.wait_for_timeout(500)
        release()
        if sign * (get_ee_position(live_server) - start_position)[axis] > 0.005:
            break
    assert live_server.is_arm_stationary()
    displacement = get_ee_position(live_server) - start_position
    assert sign * displacement[axis] > 0.005 and np.abs(np.delete(displacement, axis)).max() < 1e-3


def test_jog_teach_and_go_to_start_work_and_preflight_lists_blockers(open_page, live_server):
    page = open_page()
    preflight = get_region(page, "Preflight")
    expect(preflight).to_contain_text("There are no masks")
    expect(preflight).to_contain_text(re.compile(r"Camera[1-9]\d Hz · \d+ ms"))
    check_accessibility(page)
    page.keyboard.press("PageUp", delay=300)
    taught_position = get_ee_position(live_server)
    get_button(page, "Teach start").click()

    get_button(page, "Y+").hover()
    check_jog(page, live_server, page.mouse.down, page.mouse.up, axis=1, sign=1)
    keyboard = page.keyboard
    check_jog(
        page,
        live_server,
        lambda: keyboard.down("ArrowUp"),
        lambda: keyboard.up("ArrowUp"),
        axis=0,
        sign=-1,
    )
    expect(page.locator(".chart").last.locator("path.js-line")).to_have_count(2)
    get_button(page, "Go to start").click()
    expect(page.get_by_role("alert")).to_contain_text("at its start pose")
    assert get_ee_position(live_server) == pytest.approx(taught_position, abs=0.002)

    get_button(page, "Open hand").click()
    get_button(page, "Let go").click()
    expect(preflight).to_contain_text("The fingers feel no part")
    get_button(page, "Close hand").click()
    expect(get_button(page, "Open hand")).to_be_enabled()


@pytest.mark.long
def test_a_disturbed_trial_recovers_and_is_reported_separately(open_page, live_server):
    page = open_page()
    live_server.click_parts()
    page.get_by_label("Unattended").check()
    get_button(page, "Start").click()
    expect_status_text(page, "Inserting")
    for name in ("Cover camera", "Move socket", "Knock object"):
        get_button(page, name).click()
    expect_status_text(page, "The part is seated")
    assert live_server.request_json("GET", "sim/truth")["seated"]
    trial = live_server.request_json("GET", "status")["last_trial"]
    events = live_server.request_json("GET", f"trials/{trial['id']}/timeline")["events"]
    event_kinds = [event["kind"] for event in events]
    assert trial["unattended"] and trial["disturbed"]
    assert event_kinds.count("disturbance") == 3 and "found" in event_kinds

    page.reload()
    expect(page.locator(".chart").last.locator("path.js-line")).to_have_count(2)
    get_button(page, "Retract").click()
    expect(page.get_by_role("alert")).to_contain_text("clear of the socket")
    open_tab(page, "Results")
    expect(get_region(page, "Simulated, disturbed")).to_contain_text("1/1")


def test_control_is_handed_over_and_a_phone_with_a_view_link_can_only_stop(open_page, live_server):
    first_page = open_page()
    live_server.click_parts()
    get_button(first_page, "Take control").click()
    get_button(first_page, "Share").click()
    expect(first_page.get_by_role("dialog").get_by_role("textbox")).to_have_value(
        re.compile("token=")
    )
    link = first_page.get_by_role("dialog").get_by_role("textbox").input_value()
    first_page.mouse.click(5, 5)
    open_tab(first_page, "Campaigns")
    second_page = open_page(f"{live_server.link}#/campaigns")
    expect(get_button(second_page, "Start campaign")).to_be_disabled()
    get_button(second_page, "Ask for control").click()
    get_button(first_page, "Hand over").click()
    expect(second_page.get_by_text("You have control")).to_be_visible()
    expect(get_button(first_page, "Start campaign")).to_be_disabled()
    get_button(second_page, "Release").click()
    expect(get_button(first_page, "Take control")).to_be_visible()
    for page in (first_page, second_page):
        page.close()

    phone = open_page(link, **PHONE_OPTIONS)
    expect_status_text(phone, "Watching")
    expect(phone.get_by_text("Live", exact=True)).to_be_visible()
    assert phone.evaluate("document.documentElement.scrollWidth") <= 390
    expect(get_button(phone, "Start").or_(get_button(phone, "Retract"))).to_have_count(0)
    check_accessibility(phone)
    trial_id = live_server.request_json("POST", "trials", {"unattended": True, "speed": 0.25})["id"]
    phone.reload()
    expect_status_text(phone, "Inserting")
    phone.mouse.wheel(0, 2000)
    get_button(phone, "Stop").tap()
    assert live_server.wait_for_trial(trial_id)["reason"] == "Stop was pressed."


def test_a_blinded_campaign_is_run_judged_replayed_and_reported(open_page, live_server, tmp_path):
    page = open_page(f"{live_server.link}#/campaigns")
    page.get_by_label("Name", exact=True).fill("<b>Tuesday</b>")
    for name in ("cuboid", "visuotactile", "visuotactile-unfitted"):
        page.get_by_label(name, exact=True).check()
    page.get_by_label("Trials of each pair").fill("1")
    page.get_by_label("Starts within").fill("30")
    page.get_by_label("Blinded").check()
    check_accessibility(page)
    get_button(page, "Start campaign").click()
    expect_status_text(page, "Trial 1 of 2")
    get_button(page, "Pause").click()
    expect_status_text(page, "<b>Tuesday</b> is paused at 1 of 2")
    get_button(page, "Resume").click()
    expect_status_text(page, "is done")

    open_tab(page, "Campaigns")
    card = get_region(page, re.compile("Tuesday"))
    card.get_by_role("link", name="Trials").click()
    rows = page.get_by_role("row")
    expect(rows.filter(has_text="blinded")).to_have_count(2)
    page.keyboard.press("j")
    expect(rows.nth(2)).to_have_attribute("aria-current", "true")
    page.keyboard.press("3")
    expect(rows.nth(2)).to_contain_text("jammed · overruled; the cell said success")
    page.keyboard.press("n")
    page.keyboard.type("=stuck, sadly\n")
    expect(rows.nth(2)).to_contain_text("=stuck, sadly")
    check_accessibility(page)
    save_screenshot(page, "history")
    history_url = page.url

    open_tab(page, "Campaigns")
    get_button(card, "Reveal").click()
    get_button(page, "Reveal the policies").click()
    card.get_by_role("link", name="Table").click()
    table = get_region(page, "Simulated, starts within 30 mm: success rates")
    expect(table.get_by_role("cell", name="0% 0/1 0–79%")).to_have_count(2)
    expect(table.get_by_role("cell", name="100% 1/1 21–100%")).to_have_count(2)
    expect(page.get_by_text("p = 1")).to_be_visible()
    save_screenshot(page, "results")
    check_accessibility(page)
    for name in ("CSV", "LaTeX", "HTML report"):
        with page.expect_download() as download:
            page.get_by_role("link", name=name).click()
        download.value.save_as(tmp_path / download.value.suggested_filename)
    with (tmp_path / "pegboard-results.csv").open(encoding="utf-8-sig") as file:
        assert sorted(row["success"] for row in csv.DictReader(file)) == ["0", "1"]
    assert r"& 100\% & 100\% &" in (tmp_path / "pegboard-results.tex").read_text()

    page.goto(history_url)
    get_button(page, "Move to bin").click()
    expect(rows).to_have_count(2)
    page.get_by_role("link", name="Bin").click()
    expect(rows.nth(1)).to_contain_text("=stuck")
    get_button(page, "Restore").click()
    expect(page.get_by_text("No trials here.")).to_be_visible()
    page.goto(history_url)
    page.get_by_role("link", name="Replay").click()
    check_replay(page, live_server)

    page.goto((tmp_path / "pegboard-report.html").as_uri())
    expect(page.locator(".bars .point")).to_have_count(2)


def check_replay(page, live_server):
    """Check seeking, playback, policy reruns and the MCAP download on the open Replay page."""
    canvas = page.get_by_role("img", name="Recorded camera picture")
    expect(canvas).to_have_js_property("width", 672)
    first_frame_data = canvas.evaluate("canvas => canvas.toDataURL()")
    get_button(page, "Step forward").click()
    expect(page.get_by_text("Frame 2 of")).to_be_visible()
    page.get_by_role("slider").fill("20")
    wait_until(lambda: canvas.evaluate("canvas => canvas.toDataURL()") != first_frame_data)
    get_button(page, "4×").click()
    get_button(page, "Play").click()
    expect(page.get_by_text(re.compile(r"Frame (\d+) of \1$"))).to_be_visible()

    trial_id = re.search("trial=([0-9]+)", page.url)[1]
    recorded_policy = live_server.request_json("GET", f"trials/{trial_id}")["policy"]
    for policy in ("visuotactile", "visuotactile-unfitted"):
        page.get_by_label("Run on the recorded inputs").select_option(policy)
        expect_status_text(
            page,
            "It gives the recorded actions" if policy == recorded_policy else "Its actions differ",
        )
        expect(page.locator(".chart").last.locator("path.js-line")).to_have_count(3)
    check_accessibility(page)
    save_screenshot(page, "replay-rerun")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download MCAP").click()
    with download.value.path().open("rb") as file:
        assert recorded_policy in next(make_reader(file).iter_metadata()).metadata["policy"]
    assert live_server.is_arm_stationary()


@pytest.mark.long
def test_a_manual_load_campaign_pauses_until_it_gets_a_fresh_grasp(open_page, live_server):
    page = open_page(f"{live_server.link}#/campaigns")
    socket_depth = live_server.request_json("GET", "status")["socket_depth"]
    page.get_by_label("I load each part by hand").check()
    page.get_by_label("Part's name").fill("bouchon n° 2")
    page.get_by_label("Socket depth").fill(f"{socket_depth * 1000:g}")
    page.get_by_label("visuotactile", exact=True).check()
    page.get_by_label("Fresh grasp every").fill("1")
    page.get_by_label("Starts within").fill("30")
    get_button(page, "Start campaign").click()
    expect_status_text(page, "Give the hand a fresh grasp of bouchon n° 2")
    assert live_server.is_arm_stationary()
    get_button(page, "Release").click()
    expect(get_button(page, "Take control")).to_be_visible()
    live_server.click_parts()
    get_button(page, "Resume").click()
    expect_status_text(page, "Moving to a new start")
    expect_status_text(page, "Trial 1 of 20")
    page.reload()
    expect_status_text(page, "The page that was watching was lost")
    assert live_server.is_arm_stationary()
    trial = live_server.request_json("GET", "status")["last_trial"]
    assert (trial["part"], trial["outcome"]) == ("bouchon n° 2", "stopped")
    for _ in range(2):
        with page.expect_response("**/resume"):
            get_button(page, "Resume").click()
        wait_until(
            lambda: (
                "fresh grasp of" in live_server.request_json("GET", "status")["campaign"]["message"]
            )
        )
    assert live_server.is_arm_stationary()
    get_button(page, "End campaign").click()
    get_button(page, "End it").click()
    expect(get_button(page, "Resume")).to_have_count(0)


def test_a_full_disk_blocks_the_start(open_page, live_server):
    page, recordings = open_page(), live_server.data_directory / "recordings"
    backup_directory = recordings.rename(live_server.data_directory / "recordings-backup")
    # /proc exists on every Linux system, and reports no free space.
    recordings.symlink_to("/proc")
    try:
        expect_status_text(page, "The disk is nearly full")
        expect(get_region(page, "Preflight")).to_contain_text("0 MB free")
    finally:
        recordings.unlink()
        backup_directory.rename(recordings)


@pytest.mark.long
def test_the_api_docs_need_no_other_host(open_page, live_server):
    page = open_page()
    page.goto(f"{live_server.url}/docs")
    expect(page.get_by_text("Resume Campaign")).to_be_visible()
    check_accessibility(page)
