"""One camera's calibration, in the text format of each supported tool."""

import json

import numpy as np

from policy_runtime.devices import Intrinsics

RECTIFIED_INTRINSICS = Intrinsics(640, 480, 520.0, 522.0, 318.5, 241.25)
SIZE = {"width": 640, "height": 480}
RAW_K = [600.0, 0.0, 322.0, 0.0, 601.0, 238.0, 0.0, 0.0, 1.0]
K = RECTIFIED_INTRINSICS.matrix.ravel().tolist()
P = np.hstack([RECTIFIED_INTRINSICS.matrix, np.zeros((3, 1))]).ravel().tolist()
KALIBR_CAMERA = """
  camera_model: pinhole
  distortion_coeffs: [-0.1, 0.02, 0, 0]
  distortion_model: radtan
  intrinsics: [520.0, 522.0, 318.5, 241.25]
  resolution: [640, 480]
"""
ROS_INI = """# oST version 5.0 parameters

[image]

width
640

height
480

[narrow_stereo]

camera matrix
600.000000 0.000000 322.000000
0.000000 601.000000 238.000000
0.000000 0.000000 1.000000

distortion
-0.300000 0.100000 0.000000 0.000000 0.000000

projection
520.000000 0.000000 318.500000 0.000000
0.000000 522.000000 241.250000 0.000000
0.000000 0.000000 1.000000 0.000000
"""
CALIBRATION_TEXT_FILES = {
    "ros1.json": json.dumps(SIZE | {"K": RAW_K, "P": P}),
    "ros2-echo.yaml": f"height: 480\nwidth: 640\nk: {RAW_K}\np: {P}\n---\nheight: 480\n",
    "unset-projection.json": json.dumps(SIZE | {"k": K, "p": [0] * 12}),
    "ost.yaml": "image_width: 640\nimage_height: 480\ncamera_name: Rückkamera\n"
    f"camera_matrix:\n  data: {RAW_K}\nprojection_matrix:\n  rows: 3\n  cols: 4\n  data: {P}\n",
    "ost.txt": ROS_INI,
    "opencv3.yml": "# Left camera\n%YAML:1.0\n---\nimage_width: 640\nimage_height: 480\n"
    f"camera_matrix: !!opencv-matrix\n   rows: 3\n   cols: 3\n   dt: d\n   data: {K}\n",
    "camchain.yaml": f"cam0:{KALIBR_CAMERA}",
    "sensor.yaml": KALIBR_CAMERA.replace("\n  ", "\n").replace("pinhole", "PINHOLE"),
    "open3d.json": json.dumps(
        SIZE | {"intrinsic_matrix": RECTIFIED_INTRINSICS.matrix.T.ravel().tolist()}
    ),
    "realsense.json": json.dumps(SIZE | {"fx": 520, "fy": 522, "ppx": 318.5, "ppy": 241.25}),
    "plain.yaml": "width: 640\nheight: 480\nfx: 520\nfy: 522\ncx: 318.5\ncy: 241.25\nk1: 0.1\n",
    "cameras.txt": "# Number of cameras: 1\n1 OPENCV 640 480 520 522 319 241.75 0.1 0 0 0\n",
}
