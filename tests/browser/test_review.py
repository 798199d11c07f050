"""Verdicts, notes and the bin: each action applies once, to the selected trial."""

import re
import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.support.browser import (
    check_accessibility,
    get_button,
    get_region,
    open_tab,
    save_screenshot,
)
from tests.support.polling import wait_until

PART_NAME = "review-fixture"
TRIAL_COUNT = 120


@pytest.fixture
def trial_ids(live_server):
    """Yield the IDs, newest first, of stored successes of `PART_NAME`. Teardown deletes them."""
    with closing(sqlite3.connect(live_server.data_directory / "trials.sqlite")) as database:
        with database:
            ids = [
                database.execute(
                    "INSERT INTO trials (started, part, simulated, policy, policy_digest, outcome, "
                    "reason, duration, unattended) VALUES ('2026-01-01T12:00:00+00:00', ?, 1, "
                    "'visuotactile', 'abcdef', 'success', 'The part is seated.', 4.5, 1)",
                    [PART_NAME],
                ).lastrowid
                for _ in range(TRIAL_COUNT)
            ]
        # A change through the API makes the server reread the status's last trial.
        live_server.request_json("PATCH", f"trials/{ids[0]}", {})
        yield ids[::-1]
        with database:
            database.execute("UPDATE trials SET place = 'bin' WHERE part = ?", [PART_NAME])
        live_server.request_json("PATCH", f"trials/{ids[0]}", {})
        with database:
            database.execute("DELETE FROM trials WHERE part = ?", [PART_NAME])


def get_reviews(live_server):
    """Return (verdict, tag, note) by ID, for the trials of `PART_NAME` that have any of them."""
    trials = live_server.request_json("GET", f"trials?part={PART_NAME}&limit=1000")["trials"]
    reviews = {trial["id"]: (trial["verdict"], trial["tag"], trial["note"]) for trial in trials}
    return {trial_id: review for trial_id, review in reviews.items() if any(review)}


def expect_selected(page, trial_id):
    expect(get_region(page, f"Trial {trial_id}")).to_be_visible()
    expect(page.locator("tr[aria-current=true] th")).to_have_text(str(trial_id))


def double_click(page, locator, wait_between):
    """A double click whose second click comes only after `wait_between()` has returned."""
    locator.hover()
    for click_count in (1, 2):
        page.mouse.down(click_count=click_count)
        page.mouse.up(click_count=click_count)
        wait_between()


def test_history_keeps_the_selection_until_the_operator_moves_it(open_page, live_server, trial_ids):
    page = open_page(
        f"{live_server.link}#/history?part={PART_NAME}&outcome=success&trial={trial_ids[2]}"
    )
    expect_selected(page, trial_ids[2])
    labels = ["Part", "Policy", "Started", "Cell", "Ended", "Time", "Start tilt", "Depth"]
    expect(page.get_by_role("term")).to_have_text([*labels, "Peak force"])
    page.keyboard.type("f4nslipped at first\n")
    expect(page.get_by_text("not in the list, and is still selected")).to_be_visible()
    expected = {trial_ids[2]: ("failure", "slipped", "slipped at first")}
    wait_until(lambda: get_reviews(live_server) == expected)
    expect(page.get_by_role("alert")).to_contain_text(
        f"Trial {trial_ids[2]} is now marked failure (slipped)"
    )
    save_screenshot(page, "history-filtered")
    check_accessibility(page)

    page.keyboard.press("j")
    expect_selected(page, trial_ids[3])
    restore_button = get_button(page, "Restore")
    double_click(
        page, get_button(page, "Move to bin"), lambda: expect(restore_button).to_be_enabled()
    )
    expect(page.get_by_text("is in the bin, and is still selected")).to_be_visible()
    binned = live_server.request_json("GET", f"trials?part={PART_NAME}&binned=true")["trials"]
    assert [trial["id"] for trial in binned] == [trial_ids[3]]

    page.goto(f"{live_server.url}/#/history?part={PART_NAME}&trial={trial_ids[50]}")
    expect_selected(page, trial_ids[50])
    expect(get_button(page, "Older")).to_be_enabled()
    page.keyboard.type("j1")
    expect_selected(page, trial_ids[51])
    expect(get_button(page, "Newer")).to_be_enabled()
    page.keyboard.type("ks")
    expect_selected(page, trial_ids[50])
    expected |= {trial_ids[51]: ("failure", "missed", ""), trial_ids[50]: ("success", None, "")}
    wait_until(lambda: get_reviews(live_server) == expected)

    page.goto(f"{live_server.url}/#/history?part={PART_NAME}&trial={trial_ids[-1]}")
    expect_selected(page, trial_ids[-1])
    page.keyboard.press("j")
    expect(page.get_by_role("alert")).to_contain_text("There is no older trial")
    page.goto(f"{live_server.url}/#/history?trial=999999")
    expect(page.get_by_text("There is no trial 999999.", exact=True)).to_be_visible()
    expect(page.get_by_label("Note")).to_have_count(0)


def test_verdict_changes_can_be_undone_and_notes_are_never_lost(open_page, live_server, trial_ids):
    trial_id = trial_ids[0]
    page = open_page(viewport={"width": 1280, "height": 720})
    expect(get_region(page, f"Trial {trial_id}")).to_be_visible()
    notice = page.locator(".notice")
    page.keyboard.press("1")
    expect(notice).to_contain_text(f"Trial {trial_id} is now marked failure (missed)")
    save_screenshot(page, "live-undo")
    page.keyboard.press("1")
    expect(notice).to_contain_text("is already marked")
    get_button(notice, "Undo").click()
    expect(notice).to_contain_text(f"Trial {trial_id} is back to success")
    assert get_reviews(live_server) == {}

    open_tab(page, "History")
    expect_selected(page, trial_id)
    outcome_filter, note = page.get_by_label("Outcome"), page.get_by_label("Note")
    outcome_filter.focus()
    page.keyboard.press("f")
    expect(notice).to_contain_text(f"Trial {trial_id} is now marked failure")
    expect(outcome_filter).to_have_value("")
    page.get_by_label("Kind of failure").focus()
    page.get_by_label("Kind of failure").select_option("jammed")
    page.keyboard.type("nfirst")
    # When the window loses the focus, the field gets a focusout and remains the active element.
    note.dispatch_event("focusout")
    expect(page.get_by_role("cell", name="first")).to_be_visible()
    page.keyboard.type(" us")
    page.go_back()
    wait_until(lambda: get_reviews(live_server) == {trial_id: ("failure", "jammed", "first us")})

    page.go_forward()
    expect_selected(page, trial_id)
    long_note = "The part caught on the rim. " * 30
    page.route(f"**/api/trials/{trial_id}", lambda route: route.abort())
    note.fill(long_note)
    note.press("Enter")
    expect(notice).to_contain_text(f"The note on trial {trial_id} was not saved")
    expect(page.get_by_text("Not saved", exact=True)).to_be_visible()
    assert note.evaluate("field => field.scrollHeight <= field.clientHeight")
    save_screenshot(page, "history-unsaved")
    page.keyboard.press("j")
    expect(note).to_have_value("")
    page.keyboard.press("k")
    expect(note).to_have_value(long_note)
    expect(notice).to_contain_text("was not saved")
    page.unroute(f"**/api/trials/{trial_id}")
    get_button(page, "Save note").click()
    expect(page.get_by_role("cell", name=re.compile("caught on the rim"))).to_be_visible()
    expect(page.get_by_text("Not saved", exact=True)).to_have_count(0)

    note.fill("typed before a reload")
    page.reload()
    expect(note).to_have_value("typed before a reload")
    wait_until(lambda: get_reviews(live_server)[trial_id][2] == "typed before a reload")
    page.set_viewport_size({"width": 390, "height": 800})
    note.scroll_into_view_if_needed()
    page.keyboard.press("s")
    expect(notice).to_contain_text("success (confirmed)")
    save_screenshot(page, "history-phone")
