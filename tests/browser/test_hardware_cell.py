"""Every hardware driver against the fake cell: set-up from the page, then fault injection."""

import math
import os
import re
import signal
import time
from contextlib import contextmanager

import numpy as np
import pytest
from playwright.sync_api import expect

from policy_runtime.cell.config_file import read_cell_config
from policy_runtime.cell.force_convention import PUSH_DIRECTIONS
from policy_runtime.geometry.poses import apply_pose_delta, compute_pose_error
from policy_runtime.policy.bundle import load_bundle, save_bundle
from tests.support.api_helpers import UNATTENDED
from tests.support.browser import save_screenshot
from tests.support.fakes.cell_files import START_POSE, STUB_PACKAGE_DIRECTORY
from tests.support.fakes.hardware_cell import (
    HAND_YAW_DEGREES,
    SENSOR_NAMES,
    SENSOR_ROLLS_DEGREES,
    FakeHardwareCell,
)
from tests.support.operator_actions import (
    enable_motion,
    find_motion_processes,
    jog_to_position,
)
from tests.support.polling import wait_until
from tests.support.server_process import ServerProcess

pytestmark = pytest.mark.long
MAX_STOP_LATENCY_S = 0.25


def offset_start_pose(*offset):
    return apply_pose_delta(START_POSE, np.array([*offset, 0, 0, 0]))


def click_parts(cell, server):
    with cell.lock:
        pixels = cell.simulator.get_true_pixels()
    server.click_parts(pixels)


@contextmanager
def open_page(browser, server, route=""):
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        page = context.new_page()
        page.goto(server.link)
        page.goto(f"{server.url}/#/{route}")
        yield page
    wait_until(lambda: server.request_json("GET", "status")["control"]["holder"] is None)


@pytest.fixture(scope="module")
def cell_and_server(browser, tmp_path_factory):
    """A fake cell and its server, set up through the page from a new cell file."""
    directory = tmp_path_factory.mktemp("lab")
    with (
        FakeHardwareCell(directory) as cell,
        ServerProcess(
            directory, "--cell", str(cell.cell_file), environment=cell.environment
        ) as server,
    ):
        assert "allow_unattended" in server.client.post("/api/trials", json=UNATTENDED).text
        cell.cell_file.write_text(
            cell.cell_file.read_text().replace("unattended = false", "unattended = true")
        )
        server.restart()
        complete_setup(cell, server, lambda route: open_page(browser, server, route))
        yield cell, server


def complete_setup(cell, server, open_route):
    def click_button(name):
        page.get_by_role("button", name=name, exact=True).click()

    def expect_step_done(title):
        expect(page.locator("summary", has_text=title)).to_contain_text("Done", timeout=200_000)

    def jog_to_offset(*offset):
        jog_to_position(server, lambda: cell.base_from_ee, offset_start_pose(*offset))

    with open_route("setup") as page:
        expect(page.get_by_text("no substitute for a hardware emergency stop")).to_be_visible()
        save_screenshot(page, "setup-new")
        for label, direction in zip(
            ("Up", "Toward the base", "To the arm's left"), PUSH_DIRECTIONS.values(), strict=True
        ):
            click_button(label)
            time.sleep(0.8)
            cell.push_force = 10 * np.array(direction)
            time.sleep(0.8)
            cell.push_force = np.zeros(3)
        expect_step_done("Force direction")
        click_button("Measure drift")
        expect_step_done("Force drift")
        click_button("Enable motion")
        click_button("Yes, enable")
        cell.arm.angular_gain = 180 / math.pi / 10
        click_button("Make the small moves")
        expect(page.locator("summary", has_text="Small moves")).to_contain_text("moved otherwise")
        cell.arm.angular_gain = 1
        click_button("Make the small moves")
        expect_step_done("Small moves")

    jog_to_offset(0, -0.05, -0.01)
    with open_route("setup") as page:
        cell.simulator.camera.show_board(True)
        click_button("Take a dozen views")
        expect(page.get_by_role("button", name="Save calibration")).to_be_enabled(timeout=300_000)
        save_screenshot(page, "setup-camera")
        click_button("Save calibration")
        expect_step_done("Camera calibration")
        cell.simulator.camera.show_board(False)

    jog_to_offset(0, -0.05, -0.04)
    with open_route("setup") as page:
        click_button("Measure the hand")
        expect_step_done("Hand mounting")
        for finger, label in (
            ("thumb", "Thumb"),
            ("right", "Right finger"),
            ("left", "Left finger"),
        ):
            click_button(label)
            time.sleep(0.6)
            cell.pressed_finger = finger
            expect(page.get_by_role("button", name="Press it now…")).to_be_hidden()
            cell.pressed_finger = None
        expect_step_done("Which sensor")

    jog_to_offset(0, 0.02, 0)
    with open_route("setup") as page:
        click_button("Close hand")
        expect(page.get_by_role("button", name="Open hand")).to_be_visible()
        time.sleep(1)
        click_button("Measure the rolls")
        expect_step_done("Sensor roll")
        page.get_by_role("link", name="Live").click()
        click_button("Load a part")
        click_button("Open the hand")
        page.get_by_label("Part's name").fill("cylinder")
        page.get_by_label("Socket depth, mm").fill(f"{cell.simulator.socket_depth * 1000:g}")
        save_screenshot(page, "load")
        click_button("Close the hand")
        expect(page.get_by_role("heading", name="Click the object")).to_be_visible()
        save_screenshot(page, "live-real")

    click_parts(cell, server)
    with open_route("setup") as page:
        click_button("Run the policy")
        expect_step_done("Policy without motion")
        click_button("Approach slowly")
        expect_step_done("Slow approach")
        expect(page.get_by_text("full speed is unlocked")).to_be_visible()
        save_screenshot(page, "setup-done")


def prepare_for_trial(cell, server):
    """Recover from any state that the previous test left, and track both parts."""
    if server.process.poll() is not None:
        server.start()
    server.request_json("POST", "fault/clear")
    enable_motion(server)
    server.request_json("POST", "arm/retract", UNATTENDED)
    jog_to_position(server, lambda: cell.base_from_ee, offset_start_pose(0, 0.02, 0))
    blockers = server.request_json("GET", "status")["blockers"]
    if any(blocker["code"] in ("grasp", "camera") for blocker in blockers):
        server.request_json("PUT", "hand", {"closed": False})
        server.request_json(
            "POST", "load", {"part": "cylinder", "socket_depth": cell.simulator.socket_depth}
        )
    click_parts(cell, server)


def test_setup_identifies_the_mounting_errors_and_a_trial_succeeds(cell_and_server, monkeypatch):
    cell, server = cell_and_server
    monkeypatch.syspath_prepend(STUB_PACKAGE_DIRECTORY)
    calibration = read_cell_config(cell.cell_file).calibration
    error = compute_pose_error(
        calibration.base_from_camera, cell.simulator.camera.mount.base_from_camera
    )
    assert np.linalg.norm(error[:3]) < 0.002 and np.linalg.norm(error[3:]) < math.radians(0.3)
    assert (calibration.force_axes, calibration.force_sign) == ("flange", -1)
    assert calibration.hand_yaw_degrees == pytest.approx(HAND_YAW_DEGREES, abs=3)
    assert tuple(name.rpartition("/")[2] for name in calibration.finger_sensors) == SENSOR_NAMES
    assert calibration.finger_roll_degrees == pytest.approx(SENSOR_ROLLS_DEGREES, abs=10)

    trial = server.wait_for_trial(server.start_trial())
    assert (trial["outcome"], trial["simulated"], trial["provisional"]) == ("success", False, True)
    assert cell.simulator.is_seated()


def inject_signal(process_name, signal_number):
    """Return a fault injector that signals one of the server's processes."""
    return lambda _, server: find_motion_processes(server)[process_name].send_signal(signal_number)


# By name: a function that injects the fault, and a pattern that the trial's reason must match.
FAULTS = {
    "server killed": (inject_signal("server", signal.SIGKILL), "server ended"),
    "server frozen": (inject_signal("server", signal.SIGSTOP), "server fell silent"),
    "server hung": (inject_signal("server", signal.SIGUSR1), "server fell silent|server ended"),
    "control killed": (inject_signal("control", signal.SIGKILL), "control process has ended"),
    "control frozen": (inject_signal("control", signal.SIGSTOP), "control process fell silent"),
    "control hung": (inject_signal("control", signal.SIGUSR1), "control process fell silent"),
    "link killed": (inject_signal("arm link", signal.SIGKILL), "arm link process has ended"),
    "link frozen": (inject_signal("arm link", signal.SIGSTOP), "arm link|No arm reading"),
    "link hung": (inject_signal("arm link", signal.SIGUSR1), "arm link|No arm reading"),
    "driver killed": (inject_signal("driver", signal.SIGKILL), "driver has ended"),
    "driver frozen": (inject_signal("driver", signal.SIGSTOP), "No arm reading|driver hung"),
    "driver hung": (inject_signal("driver", signal.SIGUSR1), "driver hung"),
    "camera frozen": (lambda cell, _: cell.frozen_cameras.add("zed"), "No camera reading"),
    "camera unplugged": (lambda cell, _: cell.unplugged_cameras.add("zed"), "CAMERA_NOT_DETECTED"),
    "fingertip frozen": (lambda cell, _: cell.frozen_cameras.add("tip-a"), "No tactile reading"),
    "fingertip unplugged": (
        lambda cell, _: cell.unplugged_cameras.add("tip-a"),
        "tip-a stopped sending",
    ),
    "late replies": (lambda cell, _: setattr(cell.arm, "reply_delay_s", 0.4), "no reply in time"),
    "no replies": (lambda cell, _: setattr(cell.arm, "ignores_requests", True), "no reply in time"),
    "arm fault": (lambda cell, _: cell.arm.raise_fault("JOINT_FAULT"), "joint fault"),
    "hand hot": (lambda cell, _: cell.hand.servos[4].update(temperature=75), "75 °C"),
    "Ctrl-C": (lambda _, server: os.killpg(server.process.pid, signal.SIGINT), "shut down"),
    "clock jump": (lambda cell, _: cell.cell_file.with_name("clock-jump").touch(), "clock jumped"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_fault_stops_the_arm_in_time_and_is_reported(cell_and_server, browser, name):
    (cell, server), (inject_fault, reason_pattern) = cell_and_server, FAULTS[name]
    prepare_for_trial(cell, server)
    trial_id = server.request_json("POST", "trials", UNATTENDED | {"speed": 0.25})["id"]
    time.sleep(0.5)
    wait_until(lambda: cell.arm.twist.any())
    stop_count, injection_time = len(cell.arm.stop_events), time.monotonic()
    inject_fault(cell, server)
    time.sleep(1.5)
    (stop_time, stop_cause), *later_stops = cell.arm.stop_events[stop_count:]
    print(f"{name}: {stop_cause} after {(stop_time - injection_time) * 1e3:.0f} ms")
    assert stop_time - injection_time < MAX_STOP_LATENCY_S
    assert not later_stops and not cell.arm.twist.any()

    cell.frozen_cameras, cell.unplugged_cameras = set(), set()
    cell.arm.reply_delay_s, cell.arm.ignores_requests = 0, False
    cell.hand.servos[4]["temperature"] = 40
    cell.cell_file.with_name("clock-jump").unlink(missing_ok=True)
    if name == "server frozen":
        server.process.send_signal(signal.SIGCONT)
    elif name.startswith(("server", "Ctrl-C")):
        if name != "Ctrl-C":
            server.process.kill()
        server.process.wait()
        time.sleep(3)
        server.start()
    reason = server.wait_for_trial(trial_id)["reason"]
    assert re.search(reason_pattern, reason)
    with open_page(browser, server) as page:
        expect(page.get_by_text(reason).first).to_be_visible(timeout=20_000)
        save_screenshot(page, "fault")
    assert not server.request_json("GET", "status")["hardware"]["enabled"]
    assert len(cell.arm.stop_events) == stop_count + 1
    assert not cell.arm.twist.any() and cell.hand.is_closed


def test_policy_that_outputs_nan_never_moves_the_arm(cell_and_server, browser):
    cell, server = cell_and_server
    prepare_for_trial(cell, server)
    bundle = load_bundle()
    for weights in bundle.network.parameters():
        weights.data.fill_(math.nan)
    save_bundle(server.data_directory / "policies" / "broken", bundle.manifest, bundle.network)
    server.request_json("PUT", "policy", {"name": "broken"})
    initial_pose = cell.base_from_ee
    assert "not a number" in server.wait_for_trial(server.start_trial())["reason"]
    with open_page(browser, server) as page:
        expect(page.get_by_text("not a number").first).to_be_visible(timeout=20_000)
    assert (cell.base_from_ee == initial_pose).all()
    server.request_json("PUT", "policy", {"name": "visuotactile"})


def test_moved_camera_blocks_trials_and_a_changed_cell_file_limits_the_speed(cell_and_server):
    cell, server = cell_and_server
    prepare_for_trial(cell, server)
    with cell.lock:
        cell.simulator.bump_camera(math.radians(3))
    time.sleep(0.3)
    assert "bumped" in server.client.post("/api/trials", json=UNATTENDED).text
    cell.cell_file.write_text(cell.cell_file.read_text().replace("[0, 0, 210]", "[0, 0, 215]"))
    server.restart()
    assert server.request_json("GET", "status")["hardware"]["most_speed"] == 0.25
