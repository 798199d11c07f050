"""Actions on the Train, Policies and Parts pages apply once, to the selected record."""

import io
import json
import re
import zipfile

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from policy_runtime.policy.library import (
    MANIFEST_FILENAME,
    SHIPPED_BUNDLES_DIRECTORY,
    WEIGHTS_FILENAME,
)
from tests.support.browser import (
    check_accessibility,
    get_button,
    get_region,
    open_tab,
    save_screenshot,
)


@pytest.fixture
def submit_job(live_server):
    """Yield a function that submits a job. Teardown cancels and deletes the test's jobs."""
    existing_ids = {job["id"] for job in live_server.request_json("GET", "jobs")}
    yield lambda name, **request: live_server.request_json(
        "POST", "jobs", {"kind": "teacher", "name": name} | request
    )["id"]
    for job in live_server.request_json("GET", "jobs"):
        if job["id"] not in existing_ids:
            live_server.client.post(f"/api/jobs/{job['id']}/cancel")
            live_server.request_json("DELETE", f"jobs/{job['id']}")


def build_upload(name, weights=None, **manifest_changes):
    directory, content = SHIPPED_BUNDLES_DIRECTORY / "point-cloud", io.BytesIO()
    manifest = json.loads((directory / MANIFEST_FILENAME).read_text()) | manifest_changes
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(MANIFEST_FILENAME, json.dumps(manifest))
        archive.writestr(WEIGHTS_FILENAME, weights or (directory / WEIGHTS_FILENAME).read_bytes())
    return {"name": name, "mimeType": "application/zip", "buffer": content.getvalue()}


def test_dialogs_keep_their_job_and_the_list_recovers_from_an_error(
    open_page, live_server, submit_job
):
    first_id, page = submit_job("intended"), open_page()
    open_tab(page, "Train")
    get_button(page, "Cancel").click()
    expect(page.get_by_role("dialog")).to_contain_text(f"job {first_id}, “intended”")
    page.route("**/api/jobs", lambda route: route.abort())
    expect(page.get_by_role("alert")).to_contain_text("The jobs cannot be refreshed")
    second_id = submit_job("newer")
    page.unroute("**/api/jobs")
    expect(page.get_by_label(f"Show job {second_id}")).to_be_visible()
    save_screenshot(page, "train-cancel")
    get_button(page, "Cancel the job").click()
    expect(get_region(page, f"{first_id}. intended")).to_contain_text("Cancelled")
    assert live_server.request_json("GET", f"jobs/{second_id}")["state"] in ("queued", "running")

    get_button(page, "Delete").click()
    get_button(page, "Delete the job").dblclick()
    expect(get_region(page, f"{second_id}. newer")).to_be_visible()
    expect(page.get_by_label(f"Show job {first_id}")).to_have_count(0)
    assert not (live_server.data_directory / "jobs" / str(first_id)).exists()


def test_copied_settings_are_validated_beside_their_fields_and_submitted_once(
    open_page, live_server, submit_job
):
    config = {"seed": 7, "parts": "cuboid", "student": {"rounds": 3}, "variety": {"size": [1, 1.1]}}
    source_id = submit_job("source", kind="finetune", config=config, engine="mujoco")
    source = live_server.request_json("POST", f"jobs/{source_id}/cancel")
    page = open_page()
    open_tab(page, "Train")
    page.get_by_label("Kind").select_option("eval")
    get_button(page, "Copy settings").click()
    expect(page.get_by_label("Kind")).to_have_value("finetune")
    physics = page.get_by_label("Physics")
    expect(physics.locator("option")).to_have_text(["MuJoCo", "MuJoCo Warp"])
    expect(physics).to_have_value("")
    page.locator("summary", has_text="student").click()
    horizon = page.locator("[name='student.horizon']")
    horizon.fill("4")
    get_button(page, "Train").click()
    expect(horizon).to_have_accessible_error_message(re.compile("Give its history, 8"))
    save_screenshot(page, "train-field-error")
    horizon.fill("24")
    get_button(page, "Train").dblclick()
    expect(get_region(page, f"{source_id + 1}. finetune-{source_id + 1}")).to_be_visible()
    copy = live_server.request_json("GET", "jobs")[0]
    assert (copy["id"], copy["config"], copy["engine"]) == (
        source_id + 1,
        source["config"],
        None,
    )


@pytest.mark.long
def test_an_import_reports_its_progress_and_result_and_can_be_deleted(open_page, live_server):
    page = open_page()
    open_tab(page, "Policies")
    file_input, held_routes = page.get_by_label("Import a bundle"), []
    weights = (SHIPPED_BUNDLES_DIRECTORY / "point-cloud" / WEIGHTS_FILENAME).read_bytes()
    file_input.set_input_files(build_upload("zeroed.zip", weights[: -(10**6)] + bytes(10**6)))
    expect(page.get_by_text(re.compile("zeroed.zip was not imported.*SHA-256"))).to_be_visible()

    page.route("**/api/library?name=*", lambda route: held_routes.append(route), times=1)
    training = {"sensors": {"camera_bearing_degrees": 50}}
    with page.expect_request("**/api/library?name=*"):
        file_input.set_input_files(build_upload("for one cell.zip", training=training))
    expect(page.get_by_role("progressbar", name="Importing")).to_be_visible()
    expect(file_input).to_be_disabled()
    save_screenshot(page, "policies-importing")
    held_routes[0].continue_()
    expect(page.get_by_text("Imported for one cell.zip as “for one cell”")).to_be_visible()
    card = get_region(page, "for one cell")
    card.scroll_into_view_if_needed()
    expect(card).to_contain_text("non-standard trials (camera at bearing 50°")
    check_accessibility(page)
    card.get_by_role("button", name="Delete", exact=True).click()
    save_screenshot(page, "policies-delete")
    get_button(page, "Delete the policy").click()
    expect(card).to_have_count(0)
    assert "for one cell" not in live_server.request_json("GET", "policies")


def test_the_largest_part_fits_its_preview_at_any_rotation(open_page):
    page = open_page()
    open_tab(page, "Parts")
    page.get_by_label("From").select_option("rectangle")
    for label, millimetres in (("Width", 46), ("Depth, mm", 46), ("Length", 100)):
        get_region(page, "New part").get_by_label(label).fill(str(millimetres))
    get_button(page, "Preview").click()
    canvas = get_region(page, "New part").get_by_role("img")

    def get_drawn_pixels():
        pixels = np.array(Image.open(io.BytesIO(canvas.screenshot())).convert("RGB"), int)
        return np.ptp(pixels, axis=2) > 40

    page.wait_for_function("canvas => canvas.width !== 300", arg=canvas.element_handle())
    save_screenshot(page, "parts-largest")
    for _ in range(3):
        is_drawn = get_drawn_pixels()
        assert is_drawn.sum() == is_drawn[2:-2, 2:-2].sum() > 300
        canvas.drag_to(
            canvas, source_position={"x": 140, "y": 130}, target_position={"x": 125, "y": 112}
        )
