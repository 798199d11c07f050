"""Reason codes are stored with trials, so every released value must remain valid."""

from policy_runtime.telemetry.reason_codes import ReasonCode

STORED_VALUES = """
seated move_completed dropped timeout move_failed stop_requested viewer_lost jog_ended
server_shutdown scene_reset force_fault following_error tracking_lost invalid_policy_output
recording_failed control_rate deadman_timeout sensor_timeout clock_jump device_fault process_fault
start_refused server_ended
"""


def test_the_stored_values_are_unchanged():
    assert {code.value for code in ReasonCode} == set(STORED_VALUES.split())
