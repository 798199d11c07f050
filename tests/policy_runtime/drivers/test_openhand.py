"""The OpenHand driver, through the real dynamixel-sdk over a pseudo-terminal."""

from contextlib import closing

import pytest

from policy_runtime.drivers.hands.openhand import OpenHandConfig
from policy_runtime.errors import PegboardError
from tests.support.fakes.openhand import MOTOR_MINIMUMS, FakeOpenHand


@pytest.fixture(params=[1, 2], ids=["MX", "XM"])
def protocol(request):
    return request.param


@pytest.fixture
def fake(protocol):
    with FakeOpenHand(protocol) as hand:
        yield hand


@pytest.fixture
def open_driver(fake, protocol):
    table = {
        "driver": "openhand",
        "port": fake.port,
        "ids": [1, 2, 3, 4],
        "minimums": MOTOR_MINIMUMS,
        "protocol": protocol,
    }
    return lambda **overrides: closing(OpenHandConfig(**table | overrides).open())


def list_writes(fake, servo_id):
    return [(register, value) for target, register, value in fake.writes if target == servo_id]


def test_closing_uses_the_motor_minimums_and_limits_effort_first(fake, open_driver, protocol):
    with open_driver(spread=1, minimums=[0.05, 0.2, 0.1, 0.3]) as hand:
        assert not hand.closed and not fake.writes
        hand.grip(closed=True)
    # Yale's formula: 0.05 + 0.37; 0.2 + 0.42; reversed, 0.1 + 0.7 - 0.42; 0.3 + 0.42; times 4095.
    positions = [servo["present_position"] for servo in fake.servos.values()]
    assert positions == [1720, 2539, 1556, 2948]
    grasp_effort, hold_effort = (259, 130) if protocol == 2 else (409, 205)
    assert list_writes(fake, 4)[-4:] == [
        ("effort_limit", grasp_effort),
        ("torque_enable", 1),
        ("goal_position", 2948),
        ("effort_limit", hold_effort),
    ]
    assert protocol == 1 or fake.servos[4]["operating_mode"] == 5


def test_spread_servo_effort_matches_yales_software(fake, open_driver, protocol):
    with open_driver() as hand:
        hand.grip(closed=True)
    assert fake.servos[1]["effort_limit"] == (25 if protocol == 2 else 409)


@pytest.mark.parametrize("protocol", [2])
def test_goal_current_is_clamped_to_each_servos_current_limit(fake, open_driver):
    fake.servos[1]["current_limit"], fake.servos[4]["current_limit"] = 1193, 200
    with open_driver() as hand:
        hand.grip(closed=True)
    for servo_id, expected in ((1, [26]), (4, [200, 130])):
        writes = list_writes(fake, servo_id)
        assert [value for register, value in writes if register == "effort_limit"] == expected


@pytest.mark.parametrize("protocol", [1])
def test_zero_torque_limit_is_a_fault_after_the_error_bit_has_cleared(fake, open_driver):
    with open_driver() as hand:
        hand.grip(closed=True)
        fake.overload_servo(1)
        fake.servos[1]["hardware_error"] = 0
        with pytest.raises(PegboardError, match=r"spread servo shut down .* Torque Limit"):
            hand.check()
        hand.clear_faults()
    assert fake.servos[1]["effort_limit"] == 409


def test_part_stays_grasped_through_a_restart(fake, open_driver):
    with open_driver() as hand:
        hand.grip(closed=True)
        fake.writes.clear()
    with open_driver() as hand:
        hand.check()
        hand.clear_faults()
        assert hand.closed and fake.is_closed and not fake.writes
        hand.grip(closed=False)
    assert not fake.is_closed


@pytest.mark.parametrize(("servo_id", "ticks", "finger"), [(2, 3900, "right"), (3, 300, "left")])
def test_unpowered_servo_past_mid_range_is_not_driven(fake, open_driver, servo_id, ticks, finger):
    fake.servos[servo_id]["present_position"] = ticks
    with open_driver() as hand, pytest.raises(PegboardError, match=f"{finger} finger .* shear"):
        hand.grip(closed=False)
    assert not fake.writes


def test_overheated_hand_opens_but_does_not_close(fake, open_driver):
    with open_driver() as hand:
        hand.grip(closed=True)
        fake.servos[4]["temperature"] = 72
        with pytest.raises(PegboardError, match="thumb servo is at 72 °C"):
            hand.check()
        assert fake.is_closed
        hand.grip(closed=False)
        with pytest.raises(PegboardError, match="72 °C"):
            hand.grip(closed=True)
    assert not fake.is_closed


def test_overload_is_reported_and_only_that_servo_is_reset(fake, open_driver):
    with open_driver() as hand:
        hand.grip(closed=True)
        fake.overload_servo(2)
        with pytest.raises(PegboardError, match="right finger servo shut down from overload"):
            hand.check()
        fake.servos[2]["present_position"] = 1000
        hand.clear_faults()
    assert [servo["torque_enable"] for servo in fake.servos.values()] == [1, 0, 1, 1]
    assert fake.servos[2]["effort_limit"] > 0 and fake.servos[2]["present_position"] == 1000


@pytest.mark.parametrize("delay_s", [0.05, 0.15])
def test_late_reply_is_not_matched_to_a_later_request(fake, open_driver, delay_s):
    with open_driver() as hand:
        fake.reply_delays_s = [delay_s, *[0.005] * 8]
        hand.check()
        fake.servos[4]["temperature"] = 72
        with pytest.raises(PegboardError, match="thumb servo is at 72 °C"):
            hand.check()


def test_wrong_id_port_or_model_is_reported(fake, open_driver):
    with pytest.raises(PegboardError, match=r"Servo 9 .* hand\.ids"):
        open_driver(ids=[1, 2, 3, 9])
    with pytest.raises(PegboardError, match=r"hand\.port"):
        open_driver(port=fake.port + "-absent")
    with open_driver(), pytest.raises(PegboardError, match="Another program"):
        open_driver()
    fake.model_number = 1060
    with pytest.raises(PegboardError, match="model 1060"):
        open_driver()
