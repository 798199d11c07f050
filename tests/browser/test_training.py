"""The Parts, Train and Policies pages: from a mesh to a trial, across a server crash."""

import io
import re

import pytest
import trimesh
from playwright.sync_api import expect

from sim_trainer.learning.progress_log import ProgressLog
from tests.support.browser import (
    check_accessibility,
    click_parts,
    download_file,
    get_button,
    get_region,
    open_tab,
    save_screenshot,
)
from tests.support.job_harness import TINY_STUDENT
from tests.support.polling import wait_until

PART_NAME = "<b>key & é"


def test_the_comparison_of_selected_jobs_lists_differing_settings(open_page, live_server):
    for name, seed in (("first", 11), ("second", 22)):
        request = {"kind": "teacher", "name": name, "config": {"seed": seed}}
        job_id = live_server.request_json("POST", "jobs", request)["id"]
        live_server.request_json("POST", f"jobs/{job_id}/cancel")
        (run_directory := live_server.data_directory / "jobs" / str(job_id) / "run").mkdir(
            exist_ok=True
        )
        for step in range(1, 9):
            ProgressLog(run_directory).append_record("teacher", step, 120, seated=step / seed)
    page = open_page()
    open_tab(page, "Train")
    page.get_by_label(f"Show job {job_id - 1}").check()
    comparison = get_region(page, "Comparison")
    expect(comparison.locator("tbody tr")).to_have_text(["seed2211"])
    expect(comparison.locator(".scatterlayer .trace")).to_have_count(2)
    save_screenshot(page, "train-comparison")


def upload_mesh_part(page):
    """Save a part named `PART_NAME` from an STL file, and check its preview and its socket."""
    open_tab(page, "Parts")
    stl_in_inches = trimesh.creation.box((2.9, 1.25, 1.75)).export(file_type="stl")
    upload = {"name": "key.STL", "mimeType": "model/stl", "buffer": stl_in_inches}
    page.get_by_label("STL, OBJ, PLY or 3MF").set_input_files(upload)
    for units, expected_text in (
        ("", "which units"),
        ("mm", "check the units"),
        ("in", "2-fold symmetry"),
    ):
        page.get_by_label("Units").select_option(units)
        get_button(page, "Preview").click()
        expect(get_region(page, "New part")).to_contain_text(expected_text)
    expect(get_region(page, "New part")).to_contain_text(
        re.compile(r"31\.[78] × 44\.[45] mm, 73\.7 mm long")
    )
    page.get_by_label("Name").fill(PART_NAME)
    save_screenshot(page, "parts-new")
    get_button(page, "Save part").click()
    expect(get_region(page, PART_NAME)).to_contain_text("0.5 mm gap · 104 g")
    check_accessibility(page)
    save_screenshot(page, "parts")
    assert trimesh.load_mesh(io.BytesIO(download_file(page, "Socket STL")[1]), "stl").is_volume


def test_a_mesh_is_uploaded_previewed_and_saved(open_page, live_server):
    upload_mesh_part(open_page())
    (part,) = [
        part for part in live_server.request_json("GET", "parts") if part["name"] == PART_NAME
    ]
    live_server.request_json("DELETE", f"parts/{part['id']}")


@pytest.mark.long
def test_a_mesh_is_uploaded_trained_for_and_tried(open_page, live_server):
    page = open_page()
    upload_mesh_part(page)
    page.get_by_role("link", name="Train for it").click()
    get_button(page, "Train for this cell: fill in its camera, touch and lag").click()
    expect(page.get_by_text("mm from the socket")).to_be_visible()
    for group in ("general", "student"):
        page.locator("summary", has_text=group).click()
    settings = {f"student.{key}": value for key, value in TINY_STUDENT.items()}
    for path, value in (settings | {"score_episodes": "two"}).items():
        page.locator(f"[name='{path}']").fill(str(value))
    page.get_by_label("Name", exact=True).fill("for the key")
    get_button(page, "Train").click()
    expect(page.locator("[name='score_episodes']")).to_have_accessible_error_message(
        "Must be a whole number."
    )
    page.locator("[name='score_episodes']").fill("2")
    get_button(page, "Train").click()
    wait_until(
        lambda: any(
            entry["state"] == "running" for entry in live_server.request_json("GET", "jobs")
        )
    )
    save_screenshot(page, "train-starting")

    live_server.process.kill()
    live_server.process.wait()
    live_server.start()
    job_panel = get_region(page, re.compile("for the key"))
    expect(job_panel).to_contain_text(re.compile(re.escape(PART_NAME) + r" \d/2"), timeout=240_000)
    expect(job_panel.get_by_label("Log")).to_have_value(re.compile("Student 2 of 2"))
    expect(job_panel).to_contain_text("sight loss")
    expect(job_panel.get_by_role("img", name="One simulated trial")).to_have_js_property(
        "naturalWidth", 448
    )
    expect(job_panel).to_contain_text("in simulated non-standard trials (camera at bearing")
    check_accessibility(page)
    save_screenshot(page, "train-done")

    get_button(page, "Try it").click()
    expect(page.get_by_role("heading", name="Click the object")).to_be_visible()
    click_parts(page, live_server)
    get_button(page, "Start").click()
    trial = wait_until(
        lambda: (
            (last_trial := live_server.request_json("GET", "status")["last_trial"])
            and last_trial["part"] == PART_NAME
            and last_trial
        )
    )
    assert trial["policy"] == "for the key" and trial["outcome"] in ("success", "failure")

    open_tab(page, "Policies")
    card = get_region(page, "for the key")
    expect(card).to_contain_text(re.compile(r"visuotactile \(\w+\) → for the key"))
    name, bundle = download_file(page, "Export")
    file_input = page.get_by_label("Import a bundle")
    file_input.set_input_files(
        {"name": name, "mimeType": "application/zip", "buffer": bundle[:999]}
    )
    expect(page.get_by_text("The zip file is damaged")).to_be_visible()
    file_input.set_input_files(
        {"name": "copy.zip", "mimeType": "application/zip", "buffer": bundle}
    )
    expect(get_region(page, "copy")).to_contain_text("Scores from its training")
    check_accessibility(page)
    save_screenshot(page, "policies")
    get_region(page, "visuotactile").get_by_role("button", name="Try it").click()
    wait_until(lambda: live_server.request_json("GET", "status")["policy"] == "visuotactile")
