"""The live policy view must not reveal which policy runs a blinded trial."""

import pytest

from tests.support.polling import wait_until
from tests.support.stream_client import receive_frame, watch_stream


def get_streamed_view(live_server):
    with watch_stream(live_server, "policy") as socket:
        return receive_frame(socket)[0].view


@pytest.mark.long
@pytest.mark.parametrize(("is_blinded", "expected_view"), [(True, "raw"), (False, "policy")])
def test_the_policy_view_is_withheld_during_a_blinded_trial(live_server, is_blinded, expected_view):
    live_server.reset_scene()
    plan = {"parts": [{"name": "cylinder"}], "policies": ["point-cloud"], "trials": 1}
    campaign_id = live_server.request_json("POST", "campaigns", plan | {"blinded": is_blinded})[
        "id"
    ]
    live_server.request_json("POST", f"campaigns/{campaign_id}/resume", {"unattended": True})
    try:
        wait_until(lambda: live_server.request_json("GET", "status")["state"] == "running")
        assert get_streamed_view(live_server) == expected_view
    finally:
        live_server.request_json("POST", "stop")
        wait_until(
            lambda: (
                live_server.request_json("GET", f"campaigns/{campaign_id}")["state"] != "running"
            )
        )
    assert get_streamed_view(live_server) == "policy"
