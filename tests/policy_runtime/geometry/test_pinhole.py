"""The pinhole model, checked against OpenCV's projection."""

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from policy_runtime.devices import CameraFrame, Intrinsics
from policy_runtime.geometry.pinhole import back_project_image, project_points
from policy_runtime.geometry.poses import make_pose
from policy_runtime.perception.clouds import back_project_mask

INTRINSICS = Intrinsics(40, 30, 210.0, 190.0, 18.25, 16.5)
BASE_FROM_CAMERA = make_pose((0.8, -0.1, 0.3), Rotation.from_rotvec((2.0, -0.7, 0.4)))
ROWS, COLUMNS = np.indices((30, 40))
DEPTH = (0.4 + 0.001 * COLUMNS - 0.0005 * ROWS).astype(np.float32)
PIXELS = np.column_stack([COLUMNS.ravel(), ROWS.ravel()])


def test_back_projected_points_project_to_their_pixels_and_depths():
    points = back_project_image(DEPTH, INTRINSICS, BASE_FROM_CAMERA).reshape(-1, 3)
    camera_from_base = np.linalg.inv(BASE_FROM_CAMERA)
    rotation, translation = camera_from_base[:3, :3], camera_from_base[:3, 3]
    opencv_pixels, _ = cv2.projectPoints(
        points.astype(float), cv2.Rodrigues(rotation)[0], translation, INTRINSICS.matrix, None
    )
    assert opencv_pixels.reshape(-1, 2) == pytest.approx(PIXELS, abs=1e-3)
    assert points @ rotation[2] + translation[2] == pytest.approx(DEPTH.ravel(), abs=1e-6)

    frame = CameraFrame(0.0, np.zeros((30, 40, 3), np.uint8), DEPTH, INTRINSICS, BASE_FROM_CAMERA)
    pixels, depths = project_points(frame, points)
    assert pixels == pytest.approx(PIXELS, abs=1e-3)
    assert depths == pytest.approx(DEPTH.ravel(), abs=1e-6)


def test_a_strided_region_and_a_mask_give_the_points_of_the_whole_image():
    expected = back_project_image(DEPTH, INTRINSICS, BASE_FROM_CAMERA)
    slices = np.s_[4:25:3, 7:33:3]
    points = back_project_image(DEPTH[slices], INTRINSICS, BASE_FROM_CAMERA, 7, 4, 3)
    assert points == pytest.approx(expected[slices], abs=1e-7)
    mask = (ROWS > 5) & (COLUMNS > 9)
    cloud = back_project_mask(DEPTH, mask, INTRINSICS, BASE_FROM_CAMERA)
    assert cloud == pytest.approx(expected[mask], abs=1e-7)
