"""The camera and tactile drivers, and the service that publishes camera frames."""

import sys
import time
from contextlib import closing
from types import SimpleNamespace
from unittest.mock import MagicMock

import cv2
import numpy as np
import pytest

from policy_runtime.cell.config_file import read_cell_config
from policy_runtime.cell.services.sensors import CameraService
from policy_runtime.devices import Intrinsics
from policy_runtime.drivers.cameras.realsense import RealSenseConfig
from policy_runtime.drivers.cameras.zed import ZedConfig
from policy_runtime.drivers.interface import Picture
from policy_runtime.errors import PegboardError
from policy_runtime.ipc.channels import SensorChannels
from policy_runtime.ipc.fault_latch import DeviceFaultLatch
from policy_runtime.perception.clouds import back_project_mask
from tests.support.fakes.allsight import FakeAllSightConfig
from tests.support.fakes.cell_files import STUB_PACKAGE_DIRECTORY, write_cell_file
from tests.support.fakes.frame_files import publish_frame
from tests.support.polling import wait_until


def publish_new_frame(path, frame):
    """Wait first, so that the file's modification time differs from the previous frame's."""
    time.sleep(0.01)
    publish_frame(path, frame)


@pytest.fixture
def publish_zed_frame(tmp_path, monkeypatch):
    """Publish a 720p frame with a red square at 0.35 m; return a function that publishes more."""
    monkeypatch.syspath_prepend(STUB_PACKAGE_DIRECTORY)
    monkeypatch.setenv("FAKE_LAB", str(tmp_path))

    def publish(error_code="SUCCESS", red=200):
        rgb, depth = np.zeros((720, 1280, 3), np.uint8), np.full((720, 1280), 0.35, np.float32)
        rgb[300:400, 800:900, 0] = red
        depth[:100, :300], depth[:100, 300:600], depth[:100, 600:900] = np.nan, np.inf, -np.inf
        intrinsics = Intrinsics(1280, 720, 700, 700, 639.5, 359.5)
        publish_new_frame(tmp_path / "zed", (error_code, rgb, depth, intrinsics))

    publish()
    return publish


def test_zed_frames_arrive_as_rgb_and_metres_with_no_infinities(publish_zed_frame, tmp_path):
    config = read_cell_config(
        write_cell_file(tmp_path / "c.toml", camera={"driver": "zed", "serial": 12345678})
    )
    channels, fault_latch = SensorChannels(), DeviceFaultLatch()
    service = CameraService(channels, config, fault_latch)
    frame = channels.get_camera_frame()
    assert frame.depth.shape == (380, 677) and np.isnan(frame.depth[:50, :470]).all()
    square_points = back_project_mask(frame.depth, frame.rgb[..., 0] > 100, frame.intrinsics)
    assert square_points.mean(0) == pytest.approx(
        [210 / 700 * 0.35, -10 / 700 * 0.35, 0.35], abs=4e-4
    )

    published_reds = []
    for error_code, red in [
        ("SUCCESS", 200),
        ("CORRUPTED_FRAME", 201),
        ("POTENTIAL_CALIBRATION_ISSUE", 202),
        ("LOW_USB_BANDWIDTH", 203),
    ]:
        publish_zed_frame(error_code, red)
        service.tick()
        published_reds.append(channels.get_camera_frame().rgb.max())
    assert published_reds == [200, 200, 202, 202] and channels.camera.write_count == 2
    assert "LOW_USB_BANDWIDTH" in fault_latch.fault_message and "USB 3" in fault_latch.fault_message


def test_zed_frame_is_stamped_with_its_exposure_time_however_late_it_is_read(
    publish_zed_frame, tmp_path
):
    config = read_cell_config(
        write_cell_file(tmp_path / "c.toml", camera={"driver": "zed", "serial": 12345678})
    )
    channels = SensorChannels()
    service = CameraService(channels, config, DeviceFaultLatch())
    earliest_arrival = time.monotonic()
    publish_zed_frame(red=201)
    latest_arrival = time.monotonic()
    time.sleep(0.3)
    service.tick()
    # Stereolabs gives 2 to 3 frame periods from exposure to arrival.
    assert earliest_arrival - 3 / 30 < channels.get_camera_frame().time < latest_arrival - 2 / 30


def test_invalid_capture_times_are_dropped_and_fault_if_they_persist(tmp_path, monkeypatch):
    rng, capture_times = np.random.default_rng(0), [time.monotonic()]

    def read_picture():
        rgb, intrinsics = rng.integers(0, 256, (4, 4, 3), np.uint8), Intrinsics(4, 4, 5, 5, 2, 2)
        return Picture(rgb, np.ones((4, 4)), intrinsics, capture_times[-1])

    monkeypatch.setattr(ZedConfig, "open", lambda _: SimpleNamespace(read=read_picture))
    config = read_cell_config(
        write_cell_file(tmp_path / "c.toml", camera={"driver": "zed", "serial": 1})
    )
    channels, fault_latch = SensorChannels(), DeviceFaultLatch()
    service = CameraService(channels, config, fault_latch)
    for offset_s in (0, -0.1, -3600, 3600, np.nan):
        capture_times.append(capture_times[0] + offset_s)
        service.tick()
    assert channels.camera.write_count == 1 and fault_latch.fault_message is None
    capture_times.append(time.monotonic())
    service.tick()
    assert channels.get_camera_frame().time == capture_times[-1]
    for _ in range(20):
        capture_times.append(time.time())
        service.tick()
    assert channels.camera.write_count == 2 and "time.monotonic()" in fault_latch.fault_message


@pytest.mark.parametrize("domain", ["global_time", "system_time", "hardware_clock"])
def test_realsense_timestamp_is_used_if_it_is_on_the_system_clock(monkeypatch, domain):
    rs = MagicMock()
    monkeypatch.setitem(sys.modules, "pyrealsense2", rs)
    frames, expected = MagicMock(), time.monotonic() - 0.06
    frames.get_depth_frame().get_timestamp.return_value = (time.time() - 0.06) * 1000
    frames.get_depth_frame().get_frame_timestamp_domain = lambda: getattr(
        rs.timestamp_domain, domain
    )
    frames.get_depth_frame().get_data.return_value = np.ones((4, 4), np.uint16)
    frames.get_depth_frame().get_units.return_value = 0.001
    rs.pipeline().try_wait_for_frames.return_value = True, frames
    rs.align().process.return_value = frames
    capture_time = RealSenseConfig(driver="realsense", serial="1").open().read().capture_time
    assert capture_time == (
        None if domain == "hardware_clock" else pytest.approx(expected, abs=0.03)
    )


def test_zed_picture_is_not_overwritten_and_a_wrong_serial_is_reported(publish_zed_frame):
    with pytest.raises(PegboardError, match=r"CAMERA_NOT_DETECTED.*camera\.serial"):
        ZedConfig(driver="zed", serial=1).open()
    with closing(ZedConfig(driver="zed", serial=12345678).open()) as camera:
        first_picture = camera.read()
        publish_zed_frame(red=90)
        assert not np.shares_memory(first_picture.depth, camera.read().depth)
        assert first_picture.rgb.max() == 200


def test_allsight_returns_the_latest_frames_and_reports_an_unplugged_sensor(tmp_path):
    paths = [tmp_path / name for name in "abc"]
    for path in paths:
        publish_frame(path, np.zeros((4, 4, 3), np.uint8))
    with closing(FakeAllSightConfig(driver="allsight", paths=paths).open()) as driver:
        for blue in range(1, 6):
            for path in paths:
                publish_new_frame(path, np.full((4, 4, 3), (blue, 0, 0), np.uint8))
        time.sleep(0.5)
        assert [image[0, 0].tolist() for image in driver.read()] == [[0, 0, 5]] * 3
        assert driver.read() is None
        publish_new_frame(paths[1], None)
        with pytest.raises(PegboardError, match=f"{paths[1]} stopped"):
            wait_until(driver.read)


def write_realsense_recording(rs, path, depth_scale, radial_distortion):
    """Record a wall at 0.4 m with a red marker, using the SDK's software device."""
    device, intrinsics = rs.software_device(), rs.intrinsics()
    intrinsics.width, intrinsics.height = 640, 360
    intrinsics.fx, intrinsics.fy, intrinsics.ppx, intrinsics.ppy = 450, 452, 322, 178
    intrinsics.model = rs.distortion.brown_conrady
    intrinsics.coeffs = [radial_distortion, 0, 0, 0, 0]
    marker_pixel = cv2.projectPoints(
        np.array([[0.24, 0.12, 0.4]]),
        np.zeros(3),
        np.zeros(3),
        np.array([[450, 0, 322], [0, 452, 178], [0, 0, 1.0]]),
        np.array(intrinsics.coeffs),
    )[0].ravel()
    rgb = cv2.circle(
        np.zeros((360, 640, 3), np.uint8), marker_pixel.round().astype(int), 5, (250, 0, 0), -1
    )
    depth = np.full((360, 640), round(0.4 / depth_scale), np.uint16)
    streams = []
    for uid, (stream_type, pixel_format, pixels) in enumerate(
        [(rs.stream.depth, rs.format.z16, depth), (rs.stream.color, rs.format.rgb8, rgb)]
    ):
        sensor, stream = device.add_sensor(f"sensor {uid}"), rs.video_stream()
        stream.type, stream.fmt = stream_type, pixel_format
        stream.uid, stream.intrinsics = uid, intrinsics
        stream.width, stream.height, stream.fps, stream.bpp = 640, 360, 30, pixels[0, 0].nbytes
        streams.append((sensor, sensor.add_video_stream(stream), pixels))
    streams[0][0].add_read_only_option(rs.option.depth_units, depth_scale)
    identity = rs.extrinsics()
    identity.rotation, identity.translation = np.eye(3).ravel().tolist(), [0, 0, 0]
    streams[0][1].register_extrinsics_to(streams[1][1], identity)
    recorder, queue = rs.recorder(str(path), device), rs.frame_queue()
    for sensor, profile, _ in streams:
        sensor.open(profile)
        sensor.start(queue)
    for frame_number in range(20):
        time.sleep(1 / 30)
        for sensor, profile, pixels in streams:
            frame = rs.software_video_frame()
            frame.pixels, frame.bpp, frame.stride = pixels, pixels[0, 0].nbytes, pixels[0].nbytes
            frame.timestamp = frame_number * 1000 / 30
            frame.domain = rs.timestamp_domain.hardware_clock
            frame.frame_number, frame.depth_units = frame_number, depth_scale
            frame.profile = profile.as_video_stream_profile()
            sensor.on_video_frame(frame)
    for sensor, _, _ in streams:
        sensor.stop()
        sensor.close()
    del recorder


@pytest.mark.parametrize(("depth_scale", "radial_distortion"), [(0.001, 0), (0.0001, -0.06)])
def test_realsense_playback_is_undistorted_and_in_metres(tmp_path, depth_scale, radial_distortion):
    rs = pytest.importorskip("pyrealsense2", reason="it needs libusb", exc_type=ImportError)
    write_realsense_recording(rs, tmp_path / "wall.db3", depth_scale, radial_distortion)
    with closing(
        RealSenseConfig(driver="realsense", recording=tmp_path / "wall.db3").open()
    ) as camera:
        picture = wait_until(camera.read)
    assert picture.capture_time is None
    marker_points = back_project_mask(picture.depth, picture.rgb[..., 0] > 125, picture.intrinsics)
    assert marker_points.mean(0) == pytest.approx([0.24, 0.12, 0.4], abs=1e-3)
    with pytest.raises(PegboardError, match="Cannot start the RealSense"):
        RealSenseConfig(driver="realsense", recording=tmp_path / "absent.db3").open()


def test_example_camera_plugin_is_loaded_and_validated(tmp_path, install_example):
    install_example("npz-camera")
    rgb, millimetres = np.full((48, 64, 3), 7, np.uint8), np.full((48, 64), 420, np.uint16)
    np.savez(tmp_path / "frame.npz", rgb=rgb, millimetres=millimetres, lens=[60, 60, 32, 24])

    table, channels = {"driver": "npz-file", "path": "frame.npz"}, SensorChannels()
    config = read_cell_config(write_cell_file(tmp_path / "c.toml", camera=table))
    CameraService(channels, config, DeviceFaultLatch())
    assert channels.get_camera_frame().depth == pytest.approx(np.full((48, 64), 0.42))
    with pytest.raises(PegboardError, match=r"camera\.path is missing\. The file that"):
        read_cell_config(write_cell_file(tmp_path / "c.toml", camera={"driver": "npz-file"}))
