"""The `pegboard` command, run as a subprocess."""

import json
import os
import socket
import subprocess

import cv2
import numpy as np
import pytest
import trimesh

from sim_trainer.cell.simulator import find_innermost_pixel
from tests.support.metrics import compute_iou
from tests.support.real_data import REAL_DATA_DIRECTORY
from tests.support.server_process import PEGBOARD_EXECUTABLE

RGBD_DIRECTORY = REAL_DATA_DIRECTORY / "rgbd"
BOOK_INDEX = 2
"""An object that one click selects unambiguously. `benchmarks segment` scores all eight objects."""


def run_pegboard(*arguments, **environment):
    command = [PEGBOARD_EXECUTABLE, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


def run_expecting_error(*arguments, **environment):
    completed = run_pegboard(*arguments, **environment)
    assert completed.returncode == 2 and "Traceback" not in completed.stderr
    return completed.stderr


@pytest.mark.skipif(not RGBD_DIRECTORY.is_dir(), reason="the real RGB-D frame is not available")
def test_segment_gives_a_mask_and_a_metric_cloud_of_a_real_object(tmp_path):
    data = np.load(RGBD_DIRECTORY / "data.npz")
    true_mask = data["masks"][BOOK_INDEX] == 1
    x, y = find_innermost_pixel(true_mask)
    depth_mm = np.nan_to_num(data["depth"] * 1000).clip(0, 65535).round().astype(np.uint16)
    cv2.imwrite(tmp_path / "depth.png", depth_mm)
    inputs = [
        "--rgb",
        RGBD_DIRECTORY / "data.npz",
        "--camera-info",
        RGBD_DIRECTORY / "camera_info.json",
    ]
    inputs += ["--depth", tmp_path / "depth.png", "--depth-scale", 0.001]
    completed = run_pegboard("segment", *inputs, "--click", f"{x},{y}", "--out", tmp_path)
    assert completed.returncode == 0, completed.stderr

    assert compute_iou(cv2.imread(tmp_path / "mask.png", cv2.IMREAD_GRAYSCALE) > 0, true_mask) > 0.8
    cloud = trimesh.load(tmp_path / "cloud.ply").vertices
    assert len(cloud) > 1000 and np.isfinite(cloud).all()
    assert np.median(cloud[:, 2]) == pytest.approx(np.nanmedian(data["depth"][true_mask]), abs=0.01)
    camera_matrix = np.reshape(
        json.loads((RGBD_DIRECTORY / "camera_info.json").read_text())["K"], (3, 3)
    )
    columns, rows, _ = np.rint(cloud @ camera_matrix.T / cloud[:, 2:]).astype(int).T
    assert true_mask[rows, columns].mean() > 0.8


def test_segment_reports_a_click_outside_the_image_and_a_missing_model(tmp_path):
    cv2.imwrite(tmp_path / "rgb.png", np.zeros((40, 60, 3), np.uint8))
    arguments = ["segment", "--rgb", tmp_path / "rgb.png", "--out", tmp_path, "--click"]
    assert "x from 0 to 59" in run_expecting_error(*arguments, "60,5")
    offline_environment = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "empty")}
    message = run_expecting_error(*arguments, "5,5", **offline_environment)
    assert "model.safetensors from https://huggingface.co/" in message and "--model" in message


def run_eval(*arguments):
    return json.loads(run_pegboard("eval", *arguments, "--seed", 1, "--json").stdout)


def test_eval_counts_successes_per_part():
    scores = run_eval("--parts", "cylinder,rectangle", "--episodes", 5)
    assert scores["episodes"] == 10 and scores["successes"] >= 9
    assert sum(part["successes"] for part in scores["parts"].values()) == scores["successes"]


def test_eval_never_seats_a_peg_that_is_too_large():
    assert run_eval("--parts", "cuboid", "--episodes", 3, "--clearance-mm", -0.2)["successes"] == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["eval", "--parts", "teapot"], "Choose from: cylinder"),
        (["eval", "--episodes", 0], "greater than or equal to 1"),
        (["eval", "--clearance-mm", "nan"], "finite number"),
        (["train", "--out", "unused", "--variety.size", 2, 1], "low and a high"),
    ],
)
def test_an_invalid_option_is_reported(arguments, message):
    assert message in " ".join(run_expecting_error(*arguments).replace("│", " ").split())


def test_a_port_in_use_is_reported(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        assert "another --port" in run_expecting_error("serve", "--port", port, "--data", tmp_path)
