"""Reading one camera's intrinsics from the file of each calibration tool."""

import cv2
import numpy as np
import pytest

from policy_runtime.errors import PegboardError
from policy_runtime.perception.calibration_files import read_camera_info
from tests.support.calibration_samples import (
    CALIBRATION_TEXT_FILES,
    KALIBR_CAMERA,
    RECTIFIED_INTRINSICS,
    ROS_INI,
    K,
)


@pytest.mark.parametrize("name", CALIBRATION_TEXT_FILES)
def test_every_text_format_gives_the_rectified_intrinsics(tmp_path, name):
    for encoding, newline in [("utf-8", "\n"), ("utf-16", "\r\n"), ("cp1252", "\r")]:
        (tmp_path / name).write_text(CALIBRATION_TEXT_FILES[name], encoding, newline=newline)
        assert read_camera_info(tmp_path / name) == RECTIFIED_INTRINSICS


@pytest.mark.parametrize("suffix", ["yml", "xml", "json"])
def test_opencv_file_storage_is_read(tmp_path, suffix):
    storage = cv2.FileStorage(path := tmp_path / f"camera.{suffix}", cv2.FILE_STORAGE_WRITE)
    storage.write("calibration_time", "Thu 7 Jan 12:00:00")
    storage.write("image_width", 640)
    storage.write("image_height", 480)
    storage.write("cameraMatrix", RECTIFIED_INTRINSICS.matrix)
    storage.write("distortion_coefficients", np.zeros((5, 1)))
    storage.release()
    assert read_camera_info(path) == RECTIFIED_INTRINSICS


def test_a_bare_matrix_takes_the_image_size_if_its_principal_point_fits(tmp_path):
    np.savetxt(tmp_path / "K.txt", RECTIFIED_INTRINSICS.matrix)
    np.save(tmp_path / "K.npy", RECTIFIED_INTRINSICS.matrix)
    np.savez(
        tmp_path / "K.npz",
        mtx=RECTIFIED_INTRINSICS.matrix,
        dist=np.zeros(5),
        rvecs=np.zeros((20, 3)),
    )
    np.savetxt(tmp_path / "K.csv", RECTIFIED_INTRINSICS.matrix, '"%.2f"', ",")
    for name in ("K.txt", "K.csv", "K.npy", "K.npz"):
        assert read_camera_info(tmp_path / name, (640, 480)) == RECTIFIED_INTRINSICS
        with pytest.raises(PegboardError, match=r"no image size.* 1280×720"):
            read_camera_info(tmp_path / name, (1280, 720))


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        (f"cam0:{KALIBR_CAMERA}cam1:{KALIBR_CAMERA}", "more than one camera: cam0, cam1"),
        (f"M1: {K}\nM2: {K}", "more than one camera"),
        (ROS_INI * 2, "more than one camera"),
        ("1 PINHOLE 640 480 5 5 3 2\n2 PINHOLE 640 480 6 6 3 2", "more than one camera"),
        (f"cam0:{KALIBR_CAMERA.replace('pinhole', 'omni')}", "omni', not pinhole"),
        ("1 OPENCV_FISHEYE 640 480 5 5 3 2 0 0 0 0", "OPENCV_FISHEYE is not a pinhole"),
        (f"width: 640\nheight: 480\nk: {K}\np: {K}", "P does not have 12 numbers"),
    ],
)
def test_an_ambiguous_or_unsupported_calibration_is_rejected(tmp_path, text, expected_message):
    (tmp_path / "camera.txt").write_text(text)
    with pytest.raises(PegboardError, match=expected_message):
        read_camera_info(tmp_path / "camera.txt")
