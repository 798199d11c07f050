"""The paper's experiments, started from the page: the Table I campaign and the study job."""

import re

import pytest
from playwright.sync_api import expect

from sim_trainer.assemblies.catalog import PAPER_PART_NAMES
from tests.support.browser import (
    check_accessibility,
    download_file,
    get_button,
    get_region,
    open_tab,
    save_screenshot,
)
from tests.support.job_harness import TINY_STUDENT
from tests.support.polling import wait_until


def test_the_preset_starts_the_table_1_campaign(open_page, live_server):
    page = open_page()
    open_tab(page, "Campaigns")
    get_button(page, "Fill in Table I").click()
    expect(page.get_by_label("point-cloud")).to_be_checked()
    save_screenshot(page, "campaign-preset")
    get_button(page, "Start campaign").click()
    campaign = wait_until(
        lambda: (
            (current := live_server.request_json("GET", "status")["campaign"])
            and current["state"] == "running"
            and current
        )
    )
    live_server.request_json("POST", "stop")
    wait_until(lambda: live_server.request_json("GET", "status")["campaign"]["state"] == "paused")
    get_button(page, "Release").click()
    wait_until(
        lambda: live_server.client.post(f"/api/campaigns/{campaign['id']}/cancel").is_success
    )
    plan = campaign["plan"]
    assert [part["name"] for part in plan["parts"]] == list(PAPER_PART_NAMES) and campaign[
        "total"
    ] == 440
    assert (plan["policies"], plan["grasp_every"]) == (["point-cloud", "visuotactile"], 1)
    assert plan == live_server.request_json("GET", "campaigns/presets")[0]


@pytest.mark.long
def test_a_study_is_run_from_the_page_and_its_report_needs_no_network(
    open_page, live_server, tmp_path
):
    page = open_page()
    open_tab(page, "Train")
    page.get_by_label("Kind").select_option("study")
    for group in ("general", "student"):
        page.locator("summary", has_text=group).click()
    settings = {f"student.{key}": value for key, value in TINY_STUDENT.items()}
    settings |= {"seeds": 1, "episodes": 1, "sweep_episodes": 1, "student.snapshots": 0}
    settings |= {"parts": "cuboid", "scored_parts": "triangle", "noise_mm": "5", "occlusion": "0"}
    for path, value in settings.items():
        page.locator(f"[name='{path}']").fill(str(value))
    page.get_by_label("Name", exact=True).fill("tiny")
    save_screenshot(page, "study-form")
    get_button(page, "Run the study").click()
    job_panel = get_region(page, re.compile("tiny"))
    expect(job_panel).to_contain_text(re.compile(r"study \d+ of 23"))
    save_screenshot(page, "study-running")
    expect(job_panel).to_contain_text("shipped 1/1", timeout=400_000)
    check_accessibility(page)
    save_screenshot(page, "study-done")

    (tmp_path / "report.html").write_bytes(download_file(page, "Download the report")[1])
    student_names = [
        name for name in live_server.request_json("GET", "policies") if name.startswith("tiny-")
    ]
    assert len(student_names) == 6
    for name in student_names:
        live_server.request_json("PUT", "policy", {"name": name})
        live_server.reset_scene()
        live_server.click_parts()
        trial_id = live_server.start_trial()
        wait_until(lambda: any(live_server.request_json("GET", "sim/truth")["twist"]))
        live_server.request_json("POST", "stop")
        assert live_server.wait_for_trial(trial_id)["outcome"] == "stopped"
    live_server.request_json("PUT", "policy", {"name": "visuotactile"})
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator(".js-plotly-plot")).to_have_count(3)
    expect(page.get_by_text("Paper, real")).to_have_count(3)
