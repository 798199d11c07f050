"""The server and `pegboard doctor` with hardware drivers connected to fake devices."""

import subprocess

import pytest

from tests.support.api_helpers import JOG_UP, UNATTENDED, expect_error
from tests.support.fakes.gen3 import PASSWORD
from tests.support.fakes.hardware_cell import FakeHardwareCell
from tests.support.operator_actions import (
    create_fake_arm,
    enable_motion,
    run_commissioning_steps,
    start_server_with_arm,
)
from tests.support.polling import wait_until
from tests.support.server_process import PEGBOARD_EXECUTABLE

pytestmark = pytest.mark.live


def test_new_arm_is_commissioned_inserts_a_part_and_latches_faults(tmp_path):
    with create_fake_arm() as arm, start_server_with_arm(arm, tmp_path) as server:
        assert "not enabled" in expect_error(server, "PUT", "jogs/a", JOG_UP)
        assert "drift" in expect_error(server, "POST", "setup/commission/axes", UNATTENDED)
        assert "SendTwistCommand" not in {name for _, name in arm.calls}
        server.request_json("POST", "setup/drift")
        enable_motion(server)

        initial_pose = arm.base_from_flange
        run_commissioning_steps(server, "axes")
        assert arm.base_from_flange == pytest.approx(initial_pose, abs=0.02)
        server.reset_scene("ellipse-small", 3)
        server.click_parts()
        assert "25% speed" in expect_error(server, "POST", "trials", UNATTENDED)
        assert "without motion" in expect_error(
            server, "POST", "setup/commission/approach", UNATTENDED
        )
        stop_count = len(arm.stop_events)
        run_commissioning_steps(server, "rehearsal")
        assert len(arm.stop_events) == stop_count and not arm.twist.any()
        run_commissioning_steps(server, "approach")

        trial = server.wait_for_trial(server.start_trial())
        assert (trial["outcome"], trial["simulated"]) == ("success", True)
        assert server.request_json("GET", "sim/truth")["seated"]
        server.request_json("POST", "arm/retract", UNATTENDED)

        second_trial_id = server.start_trial()
        wait_until(lambda: arm.twist.any())
        arm.raise_fault("JOINT_FAULT")
        assert "joint fault" in server.wait_for_trial(second_trial_id)["reason"]
        assert "joint fault" in expect_error(server, "POST", "sim/reset")
        assert not server.request_json("POST", "fault/clear")["hardware"]["enabled"]
        assert "not enabled" in expect_error(server, "POST", "trials", UNATTENDED)
        assert not arm.fault_bits and not arm.twist.any()

        enable_motion(server)
        server.request_json("POST", "sim/disturb", {"kind": "bump"})
        assert "bumped" in expect_error(server, "POST", "setup/camera-check")
        assert "bumped" in expect_error(server, "POST", "trials", UNATTENDED)

        responses = [server.client.get(path).content for path in ("/api/status", "/api/setup")]
        stored_files = [
            path.read_bytes() for path in (*server.data_directory.rglob("*.*"), server.log_path)
        ]
        assert not any(PASSWORD[:10].encode() in content for content in responses + stored_files)


@pytest.mark.long
def test_doctor_checks_each_device_without_motion(tmp_path, monkeypatch):
    with FakeHardwareCell(tmp_path) as cell:
        for name, value in cell.environment.items():
            monkeypatch.setenv(name, value)
        cell.hand.servos[2]["temperature"] = 75
        command = [PEGBOARD_EXECUTABLE, "doctor", "--cell", cell.cell_file]
        result = subprocess.run(command, capture_output=True, text=True)
    arm, hand, camera, tactile, *_ = result.stdout.splitlines()
    assert "(500, 50, 130) mm, inside" in arm and "672×376" in camera and "circles" in tactile
    assert "FAILED" in hand and "75 °C" in hand and result.returncode == 1
    assert {name for _, name in cell.arm.calls}.isdisjoint({"SendTwistCommand", "Stop"})
    assert not cell.hand.writes
