"""The Kinova driver against the fake Gen3. `KORTEX_CLIENT_PATH` selects the client library."""

import os
import signal
import sys
import time
from contextlib import closing

import numpy as np
import psutil
import pytest

from policy_runtime.drivers.arms.kinova.driver import KinovaConfig
from policy_runtime.errors import PegboardError
from tests.support.fakes.cell_files import (
    KORTEX_CLIENT_PATH,
    REPOSITORY_ROOT,
    STUB_PYTHONPATH,
    build_arm_table,
)
from tests.support.fakes.gen3 import PASSWORD, FakeGen3
from tests.support.polling import wait_until

pytestmark = pytest.mark.live
# Kinova's home pose, which the arm reports as the Euler angles 90, 0, 90.
HOME_POSE = np.array([[0, 0, 1, 0.4567], [1, 0, 0, 0.0014], [0, 1, 0, 0.4337], [0, 0, 0, 1]])
UPWARD_TWIST = np.array([0, 0, 0.02, 0, 0, 0])


@pytest.fixture
def fake(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", STUB_PYTHONPATH)
    with FakeGen3(HOME_POSE) as arm:
        yield arm


@pytest.fixture
def arm(fake):
    with closing(KinovaConfig(**build_arm_table(fake)).open()) as driver:
        yield driver


def stream_twist(arm, twist, duration_s):
    deadline = time.monotonic() + duration_s
    while time.monotonic() < deadline:
        arm.read()
        arm.send_twist(twist)
        time.sleep(0.02)


def find_bridge_process():
    children = psutil.Process().children()
    (bridge,) = (child for child in children if "kortex_bridge" in "".join(child.cmdline()))
    return bridge


def read_fault(arm):
    try:
        arm.read()
    except PegboardError as error:
        return str(error)


def test_flange_pose_and_twist_are_independent_of_the_configured_tool(fake, arm):
    feedback = fake.build_feedback().base
    assert [getattr(feedback, f"tool_pose_theta_{axis}") for axis in "xyz"] == pytest.approx(
        [90, 0, 90], abs=1e-4
    )
    assert arm.read().base_from_flange == pytest.approx(HOME_POSE, abs=1e-6)
    assert not {name for _, name in fake.calls} & {"Stop", "SendTwistCommand", "ClearFaults"}
    stream_twist(arm, np.array([0, 0, 0, 0, 0, 0.2]), 0.5)
    # The tool is 120 mm along the base's x, so it moves along y.
    assert fake.twist == pytest.approx([0, 0.024, 0, 0, 0, 11.459], abs=0.004)
    arm.stop()
    assert not fake.twist.any()
    assert fake.base_from_flange[:3, 3] == pytest.approx(HOME_POSE[:3, 3], abs=3e-4)
    assert fake.base_from_flange[1, 2] == pytest.approx(0.1, abs=0.04)


def test_bridge_stops_the_arm_when_twists_cease(fake, arm):
    fake.enforces_timeout = False
    stream_twist(arm, UPWARD_TWIST, 0.2)
    assert wait_until(lambda: fake.stop_events)[0][1] == "Stop"


def test_hung_bridge_sends_no_heartbeat(fake, arm):
    stream_twist(arm, UPWARD_TWIST, 0.2)
    find_bridge_process().send_signal(signal.SIGUSR1)
    assert wait_until(lambda: fake.stop_events)[0][1] == "timeout"
    assert wait_until(lambda: read_fault(arm)) == "The arm's driver hung."


@pytest.mark.parametrize(
    ("requires_control", "expected_command"), [(False, "ApplyEmergencyStop"), (True, "Stop")]
)
def test_replacement_bridge_stops_an_arm_that_ignores_its_timeout(
    fake, arm, requires_control, expected_command
):
    fake.enforces_timeout, fake.emergency_stop_requires_control = False, requires_control
    if requires_control:
        fake.control_grace_period_s = 1.5
    stream_twist(arm, UPWARD_TWIST, 0.2)
    find_bridge_process().kill()
    assert "ended" in wait_until(lambda: read_fault(arm))
    assert wait_until(lambda: fake.stop_events)[0][1] == expected_command


def test_first_stop_waits_until_the_previous_session_has_lost_control(fake):
    fake.control_grace_period_s = 1.5
    for _ in range(2):
        with closing(KinovaConfig(**build_arm_table(fake)).open()) as arm:
            arm.stop()
            stream_twist(arm, UPWARD_TWIST, 0.1)
            assert fake.twist[2] == pytest.approx(0.02)


def test_twist_refused_for_another_session_is_a_fault_that_can_be_cleared(fake, arm):
    fake.control_grace_period_s = 1.0
    fake.take_control()
    arm.send_twist(UPWARD_TWIST)
    assert "web app" in wait_until(lambda: read_fault(arm))
    arm.clear_faults()
    assert not fake.twist.any()
    stream_twist(arm, UPWARD_TWIST, 0.1)
    assert fake.twist[2] == pytest.approx(0.02)


def test_heartbeats_end_when_a_zero_twist_and_stop_are_both_refused(fake, arm):
    stream_twist(arm, UPWARD_TWIST, 0.1)
    time.sleep(0.03)
    fake.take_control()
    arm.send_twist(np.zeros(6))
    assert wait_until(lambda: fake.stop_events)[0][1] == "timeout"


def test_idle_connection_that_the_arm_dropped_is_reopened(fake, arm):
    find_bridge_process().suspend()
    wait_until(lambda: fake.dropped_connection_count)
    find_bridge_process().resume()
    wait_until(lambda: [name for _, name in fake.calls].count("CreateSession") == 3)
    stream_twist(arm, UPWARD_TWIST, 0.1)
    assert fake.twist[2] == pytest.approx(0.02)


@pytest.mark.parametrize("clear_duration_s", [0, 0.5])
def test_arm_fault_is_reported_and_latched_until_cleared(fake, arm, clear_duration_s):
    fake.clear_duration_s = clear_duration_s
    fake.raise_fault("EMERGENCY_STOP_ACTIVATED")
    assert "in fault, emergency stop activated" in wait_until(lambda: read_fault(arm))
    time.sleep(0.3)
    arm.clear_faults()
    time.sleep(0.3)
    stream_twist(arm, UPWARD_TWIST, 0.1)
    assert fake.twist[2] == pytest.approx(0.02)
    assert fake.dropped_connection_count == 0


def test_late_reply_stops_the_arm_and_latches_a_fault(fake, arm):
    stream_twist(arm, UPWARD_TWIST, 0.1)
    fake.reply_delay_s = 0.4
    while not fake.stop_events:
        arm.send_twist(UPWARD_TWIST)
        time.sleep(0.02)
    fake.reply_delay_s = 0
    assert "no reply in time" in wait_until(lambda: read_fault(arm))
    arm.send_twist(UPWARD_TWIST)
    arm.stop()
    assert len(fake.stop_events) == 1 and not fake.twist.any()


def test_unresponsive_arm_is_a_fault_even_without_feedback(fake, arm):
    stream_twist(arm, UPWARD_TWIST, 0.1)
    fake.ignores_requests = True
    arm.send_twist(UPWARD_TWIST)
    assert "no reply in time" in wait_until(lambda: read_fault(arm))
    assert wait_until(lambda: fake.stop_events)[0][1] == "timeout"

    wait_until(lambda: fake.dropped_connection_count)
    fake.ignores_requests, fake.control_grace_period_s = False, 1.0
    arm.clear_faults()
    stream_twist(arm, UPWARD_TWIST, 0.1)
    assert fake.twist[2] == pytest.approx(0.02)


def test_password_is_in_no_command_line_or_environment(arm):
    assert PASSWORD not in repr((find_bridge_process().cmdline(), find_bridge_process().environ()))


def test_second_connection_is_refused(fake, arm):
    with pytest.raises(PegboardError, match="Another Pegboard"):
        KinovaConfig(**build_arm_table(fake)).open()


@pytest.mark.parametrize(
    ("overrides", "expected_message"),
    [
        ({"password": "wrong-one"}, r"invalid password\).*arm\.password"),
        ({"wheel": "absent.whl"}, r"arm\.wheel"),
        ({"wheel": None, "interpreter": sys.executable}, "Cannot import kortex_api"),
    ],
)
def test_configuration_errors_name_their_cause(fake, monkeypatch, overrides, expected_message):
    monkeypatch.setenv("PYTHONPATH", str(REPOSITORY_ROOT))
    with pytest.raises(PegboardError, match=expected_message) as error:
        KinovaConfig(**build_arm_table(fake) | overrides).open()
    assert "wrong-one" not in str(error.value)


def test_client_can_be_installed_in_another_interpreter(fake, tmp_path):
    wrapper = tmp_path / "python"
    search_path = f"{KORTEX_CLIENT_PATH}:{REPOSITORY_ROOT}"
    variables = f"PYTHONPATH='{search_path}' PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION=python"
    wrapper.write_text(f"#!/bin/sh\n{variables} exec '{sys.executable}' \"$@\"\n")
    wrapper.chmod(0o700)
    interpreter = os.environ.get("PEGBOARD_TEST_KORTEX_PYTHON", wrapper)
    table = build_arm_table(fake) | {"wheel": None, "interpreter": interpreter}
    with closing(KinovaConfig(**table).open()) as arm:
        stream_twist(arm, UPWARD_TWIST, 0.1)
        assert fake.twist[2] == pytest.approx(0.02)
    assert not fake.twist.any()
