"""Attendance, fault latching and restarts of a running server's cell with fake devices."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from threading import Event

import numpy as np
import pytest

from policy_runtime.cell.config_file import read_cell_config, save_calibration
from policy_runtime.telemetry.motion_result import MotionResult
from policy_runtime.telemetry.reason_codes import ReasonCode
from server.storage.data_directory import DataDirectory
from sim_trainer.cell.simulator import CellSimulator
from tests.support.api_helpers import (
    JOG_UP,
    UNATTENDED,
    connect_viewer,
    expect_error,
    get_status,
    suspend_worker,
)
from tests.support.fakes.cell_files import STUB_PACKAGE_DIRECTORY, build_arm_table, write_cell_file
from tests.support.fakes.frame_files import publish_frame
from tests.support.fakes.hardware_cell import FakeHardwareCell
from tests.support.fakes.openhand import MOTOR_MINIMUMS, FakeOpenHand
from tests.support.operator_actions import (
    create_fake_arm,
    enable_motion,
    jog_to_position,
)
from tests.support.polling import wait_until
from tests.support.server_process import ServerProcess

pytestmark = [pytest.mark.live, pytest.mark.long]
FORCE_CALIBRATION = {"force_axes": "flange", "force_sign": -1}


@pytest.fixture(scope="module")
def arm_and_server(tmp_path_factory):
    """A server that drives a fake arm and camera as hardware; `allow_unattended` is false."""
    directory, is_done = tmp_path_factory.mktemp("cell"), Event()
    frame = CellSimulator().get_camera_frame()

    def publish_frames():
        while not is_done.wait(0.05):
            # A frame that equals the previous one is dropped as frozen.
            frame.rgb[0, 0, 0] = (int(frame.rgb[0, 0, 0]) + 1) % 256
            publish_frame(directory / "zed", ("SUCCESS", frame.rgb, frame.depth, frame.intrinsics))

    with create_fake_arm() as arm, ThreadPoolExecutor(1) as pool, ExitStack() as stack:
        stack.callback(is_done.set)
        pool.submit(publish_frames)
        cell_file = write_cell_file(
            directory / "lab.toml",
            arm=build_arm_table(arm),
            camera={"driver": "zed", "serial": 12345678},
            calibration=FORCE_CALIBRATION,
        )
        environment = {"FAKE_LAB": str(directory), "PYTHONPATH": str(STUB_PACKAGE_DIRECTORY)}
        with ServerProcess(directory, "--cell", str(cell_file), environment=environment) as server:
            yield arm, server


def test_jogs_and_hand_motions_need_a_page_unless_the_cell_allows_unattended(arm_and_server):
    arm, server = arm_and_server
    enable_motion(server)
    for method, path, body in [
        ("PUT", "jogs/unattended", JOG_UP),
        ("PUT", "hand", {"closed": False}),
        ("POST", "load", {"part": "gear", "socket_depth": 0.01}),
    ]:
        assert "allow_unattended" in expect_error(server, method, path, body)
    assert not arm.twist.any() and get_status(server)["hand_closed"]
    with connect_viewer(server):
        server.request_json("PUT", "jogs/attended", JOG_UP)
        wait_until(lambda: get_status(server)["state"] != "moving")


def test_a_silent_device_latches_a_fault_while_no_client_polls(arm_and_server):
    _, server = arm_and_server
    server.request_json("POST", "fault/clear")
    enable_motion(server)
    with suspend_worker(server, "camera"):
        time.sleep(3)
    time.sleep(1)
    status = get_status(server)
    assert status["fault"] == "No camera readings arrived for 2 s."
    assert status["ages"]["camera"] < 1 and not status["hardware"]["enabled"]
    assert server.request_json("POST", "fault/clear")["fault"] is None
    time.sleep(3)
    assert get_status(server)["fault"] is None


def test_a_trial_from_before_a_restart_is_still_continued(tmp_path):
    with FakeHardwareCell(tmp_path) as fake_cell, pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.syspath_prepend(STUB_PACKAGE_DIRECTORY)
        save_calibration(
            fake_cell.cell_file, read_cell_config(fake_cell.cell_file), **FORCE_CALIBRATION
        )
        with ServerProcess(
            tmp_path, "--cell", str(fake_cell.cell_file), environment=fake_cell.environment
        ) as server:
            enable_motion(server)
            with connect_viewer(server):
                server.request_json("PUT", "hand", {"closed": True})
            server.stop()
            with closing(DataDirectory(server.data_directory)) as storage:
                trial_fields = {"part": "gear", "policy": "a", "policy_digest": "a"}
                trial = storage.trials.add_trial(**trial_fields, simulated=False, unattended=False)
                end_position = fake_cell.base_from_ee[:3, 3].tolist()
                storage.trials.finish_trial(
                    trial.id, MotionResult("stopped", ReasonCode.STOP_REQUESTED, ""), end_position
                )
            server.start()
            wait_until(lambda: get_status(server)["ages"]["arm"])
            assert get_status(server)["continues"] == trial.id


def test_go_to_start_after_a_restart_lifts_out_of_the_deepest_socket_first(tmp_path):
    with create_fake_arm() as arm, FakeOpenHand() as hand:
        cell_file = write_cell_file(
            tmp_path / "lab.toml",
            arm=build_arm_table(arm),
            hand={
                "driver": "openhand",
                "port": hand.port,
                "ids": [1, 2, 3, 4],
                "minimums": MOTOR_MINIMUMS,
            },
            allow_unattended=True,
            calibration=FORCE_CALIBRATION,
        )
        environment = {"PYTHONPATH": str(STUB_PACKAGE_DIRECTORY)}
        with ServerProcess(tmp_path, "--cell", str(cell_file), environment=environment) as server:
            enable_motion(server)
            server.request_json("PUT", "arm/start-pose")
            target = arm.base_from_flange.copy()
            target[1, 3] -= 0.02
            jog_to_position(server, lambda: arm.base_from_flange, target)
            server.restart()
            enable_motion(server)
            origin = arm.base_from_flange[:3, 3].copy()
            with ThreadPoolExecutor(1) as pool:
                move = pool.submit(server.request_json, "POST", "arm/go-to-start", UNATTENDED)
                wait_until(
                    lambda: (
                        move.done()
                        or np.linalg.norm(arm.base_from_flange[:2, 3] - origin[:2]) > 0.001
                    )
                )
                lift_m = arm.base_from_flange[2, 3] - origin[2]
                server.request_json("POST", "stop")
            assert lift_m > 0.1, move.result()
