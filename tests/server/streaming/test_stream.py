"""The stream's frames, flow control and quality adaptation."""

import json

import cv2
import numpy as np

from server.streaming.mask_codec import decode_mask
from server.streaming.viewer import MAX_FRAMES_IN_FLIGHT, Viewer
from tests.support.stream_client import receive_frame, watch_stream


def decode_image(data):
    return cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)


def test_frames_contain_camera_and_tactile_images_masks_and_clouds(live_server):
    live_server.reset_scene("cuboid", 1)
    live_server.click_parts()
    with watch_stream(live_server) as raw, watch_stream(live_server, "policy") as policy:
        (header, read_span), (policy_header, read_policy_span) = (
            receive_frame(raw),
            receive_frame(policy),
        )
    assert decode_image(read_span(header.image)).shape == (376, 672, 3)
    assert [decode_image(read_span(span)).shape for span in header.tactile] == [(240, 240, 3)] * 3
    x, y = live_server.request_json("GET", "sim/truth")["socket_pixel"]
    assert decode_mask(header.socket_mask)[y, x] and not decode_mask(header.object_mask)[y, x]
    object_cloud = np.frombuffer(read_span(header.object_cloud), "<f4").reshape(-1, 3)
    assert np.linalg.norm(object_cloud - np.array(header.base_from_ee)[:3, 3], axis=1).max() < 0.08
    assert decode_image(read_policy_span(policy_header.tactile[0])).shape == (24, 48)
    assert len(read_policy_span(policy_header.socket_cloud)) == 128 * 3 * 4


def test_stalled_viewer_does_not_delay_others_and_resumes_with_the_newest_frame(live_server):
    with watch_stream(live_server) as stalled, watch_stream(live_server) as responsive:
        for _ in range(MAX_FRAMES_IN_FLIGHT):
            last_header, _ = receive_frame(stalled, acknowledge=False)
        newest_sequence = [receive_frame(responsive)[0].sequence for _ in range(30)][-1]
        stalled.send(json.dumps({"type": "ack", "sequence": last_header.sequence}))
        assert receive_frame(stalled)[0].sequence >= newest_sequence > last_header.sequence + 10


def test_a_trial_stops_when_the_page_that_started_it_is_lost(live_server):
    live_server.reset_scene("ellipse-small", 3)
    live_server.click_parts()
    with watch_stream(live_server) as page:
        receive_frame(page)
        trial_id = live_server.request_json("POST", "trials", {"viewer": page.viewer})["id"]
    assert "was lost" in live_server.wait_for_trial(trial_id)["reason"]
    assert live_server.is_arm_stationary()


def test_quality_falls_on_a_slow_link_and_rises_again_on_a_fast_one():
    viewer, now, qualities = Viewer(0.0), 0.0, []
    for sequence, delay_s in enumerate([0.01] * 5 + [0.3] * 5 + [0.01] * 60):
        viewer.record_frame_sent(sequence, now)
        viewer.record_frame_acknowledgement(sequence, now + delay_s)
        now += 0.1 + delay_s
        qualities.append(viewer.quality)
    assert [qualities[index] for index in (4, 9, 20, -1)] == ["high", "low", "low", "high"]
