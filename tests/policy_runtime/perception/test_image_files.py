"""Images, depth maps and camera files, in the forms in which cameras save them."""

import json

import cv2
import numpy as np
import pytest
from PIL import Image

from policy_runtime.devices import Intrinsics
from policy_runtime.errors import PegboardError
from policy_runtime.perception.calibration_files import read_camera_info
from policy_runtime.perception.clouds import back_project_mask
from policy_runtime.perception.image_files import check_image_sizes, read_depth, read_rgb

INTRINSICS = Intrinsics(64, 48, 80.0, 82.0, 31.5, 23.25)
K = [80.0, 0, 31.5, 0, 82.0, 23.25, 0, 0, 1]
ROWS, COLUMNS = np.mgrid[:48, :64]
RGB = np.dstack([COLUMNS * 3, ROWS * 4, 200 - COLUMNS]).astype(np.uint8)
# The plane z = 0.5 + 0.2 x.
PLANE_DEPTH = 0.5 / (1 - 0.2 * (COLUMNS - 31.5) / 80)

ROS1_JSON = json.dumps({"width": 64, "height": 48, "K": K, "P": [0.0] * 12}, indent="\t")
ROS1_ECHO = f"header:\n  seq: 1\nheight: 48\nwidth: 64\nK: {K}\nbinning_x: 0\n---\n"
ROS2_ECHO = "height: 48\nwidth: 64\nk:\n" + "".join(f"- {number}\n" for number in K) + "---\n"
CALIBRATION_YAML = f"image_width: 64\nimage_height: 48\ncamera_matrix:\n  rows: 3\n  data: {K}\n"
BINNED_REGION_JSON = json.dumps(
    {
        "width": 200,
        "height": 100,
        "k": [160, 0, 73, 0, 164, 48.5, 0, 0, 1],
        "binning_x": 2,
        "binning_y": 2,
        "roi": {"x_offset": 10, "y_offset": 2, "width": 128, "height": 96},
    }
)


def save_array(path, array):
    if path.suffix == ".npy":
        np.save(path, array)
    elif path.suffix == ".npz":
        np.savez(path, array)
    else:
        assert cv2.imwrite(str(path), array)
    return path


@pytest.mark.parametrize(
    ("name", "stored", "expected", "tolerance"),
    [
        ("colour.png", RGB[..., ::-1], RGB, 0),
        ("alpha.png", cv2.cvtColor(RGB, cv2.COLOR_RGB2BGRA), RGB, 0),
        ("grey.png", RGB[..., 0], RGB[..., [0, 0, 0]], 0),
        ("grey16.png", RGB[..., 0].astype(np.uint16) * 257, RGB[..., [0, 0, 0]], 0),
        ("photo.JPG", RGB[..., ::-1], RGB, 8),
        ("array.npy", RGB, RGB, 0),
    ],
)
def test_images_are_read_as_rgb(tmp_path, name, stored, expected, tolerance):
    rgb = read_rgb(save_array(tmp_path / name, stored))
    assert rgb.dtype == np.uint8
    assert np.abs(rgb.astype(int) - expected).max() <= tolerance


@pytest.mark.parametrize("bit_depth", [8, 10, 12, 14, 16])
@pytest.mark.parametrize(
    "name", ["rgb.png", "rgba.png", "grey.png", "rgb.tiff", "grey.tiff", "rgb.npy"]
)
def test_16_bit_files_are_scaled_by_the_bit_depth_of_their_data(tmp_path, name, bit_depth):
    expected = RGB[..., [0, 0, 0]] if "grey" in name else RGB
    stored = expected.astype(np.uint16) << (bit_depth - 8)
    if "grey" in name:
        stored = stored[..., 0]
    elif name != "rgb.npy":
        stored = cv2.cvtColor(stored, cv2.COLOR_RGB2BGRA if "rgba" in name else cv2.COLOR_RGB2BGR)
    np.testing.assert_array_equal(read_rgb(save_array(tmp_path / name, stored)), expected)


@pytest.mark.parametrize(("dtype", "scale"), [("f4", 1 / 255), ("f8", 1), ("i4", 16), ("i8", 1)])
def test_float_and_wide_integer_arrays_are_read_as_images(tmp_path, dtype, scale):
    stored = (RGB.astype(float) * scale).astype(dtype)
    np.testing.assert_array_equal(read_rgb(save_array(tmp_path / "rgb.npy", stored)), RGB)


def test_exif_orientation_is_applied(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(RGB)).save(tmp_path / "phone.jpg", exif=exif, quality=95)
    assert np.abs(read_rgb(tmp_path / "phone.jpg").astype(int) - RGB).max() <= 8


@pytest.mark.parametrize(
    ("name", "dtype", "scale"),
    [
        ("millimetres.png", "u2", 0.001),
        ("tum.png", "u2", 0.0002),
        ("fine.tiff", "u2", 0.0001),
        ("metres.tiff", "f4", None),
        ("metres.npy", ">f8", None),
        ("millimetres.npz", "f4", 0.001),
    ],
)
def test_a_plane_stored_at_any_depth_scale_gives_the_same_cloud(tmp_path, name, dtype, scale):
    units = PLANE_DEPTH / (scale or 1)
    stored = (np.rint(units) if dtype == "u2" else units).astype(dtype)
    depth = read_depth(save_array(tmp_path / name, stored), scale)
    cloud = back_project_mask(depth, np.ones(PLANE_DEPTH.shape, bool), INTRINSICS)
    x, y = (COLUMNS - 31.5) / 80 * PLANE_DEPTH, (ROWS - 23.25) / 82 * PLANE_DEPTH
    np.testing.assert_allclose(cloud, np.dstack([x, y, PLANE_DEPTH]).reshape(-1, 3), atol=0.00051)


@pytest.mark.parametrize(
    ("dtype", "missing"), [("f4", [0, -1, np.nan, np.inf, -np.inf]), ("u2", [0, 65535])]
)
def test_missing_readings_become_nan(tmp_path, dtype, missing):
    stored = np.array([[500, *missing]], dtype)
    depth = read_depth(save_array(tmp_path / "depth.npy", stored), 0.001)
    np.testing.assert_array_equal(depth, [[0.5] + [np.nan] * len(missing)])


@pytest.mark.parametrize(
    ("name", "stored", "scale", "expected_message"),
    [
        ("a.png", (PLANE_DEPTH * 1000).astype("u2"), None, "Add --depth-scale"),
        ("a.png", (PLANE_DEPTH * 1000).astype("u2"), 1000, "Set --depth-scale"),
        ("a.npy", PLANE_DEPTH * 1000, None, "Set --depth-scale"),
        ("a.npy", PLANE_DEPTH, 0.001, "Set --depth-scale"),
        ("a.npy", PLANE_DEPTH, 0, "metres per unit"),
        ("a.npy", PLANE_DEPTH * np.nan, None, "no depth reading"),
        ("a.npy", PLANE_DEPTH.ravel(), None, "Give one image"),
        ("a.png", RGB, 0.001, "raw depth"),
        ("a.png", np.zeros((5100, 5000), "u1"), 0.001, "25 megapixels"),
    ],
)
def test_unusable_depth_is_rejected(tmp_path, name, stored, scale, expected_message):
    with pytest.raises(PegboardError, match=expected_message):
        read_depth(save_array(tmp_path / name, stored), scale)


@pytest.mark.parametrize("name", ["a.png", "a.npy", "a.npz"])
def test_the_error_names_a_missing_or_corrupt_file(tmp_path, name):
    path = tmp_path / name
    with pytest.raises(PegboardError, match=f"no file at .*{name}"):
        read_rgb(path)
    path.write_bytes(save_array(path, RGB).read_bytes()[:200])
    with pytest.raises(PegboardError, match=f"{name} cannot be read"):
        read_rgb(path)


def test_an_npz_array_is_selected_by_name(tmp_path):
    np.savez(tmp_path / "frame.npz", depth=PLANE_DEPTH, colour=RGB)
    np.testing.assert_allclose(read_depth(tmp_path / "frame.npz"), PLANE_DEPTH, rtol=1e-6)
    with pytest.raises(PegboardError, match="no array named rgb, only: depth, colour"):
        read_rgb(tmp_path / "frame.npz")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("ros1.json", ROS1_JSON),
        ("binned.json", BINNED_REGION_JSON),
        ("ros1.txt", ROS1_ECHO),
        ("ros2.yaml", ROS2_ECHO),
        ("calibration.yml", CALIBRATION_YAML),
    ],
)
def test_every_camera_file_format_gives_the_same_intrinsics(tmp_path, name, text, encoding):
    (tmp_path / name).write_text(text, encoding, newline="\r\n")
    assert read_camera_info(tmp_path / name) == INTRINSICS


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("", "'k' is missing"),
        (f"height: 48\nk: {K}", "'width' is missing"),
        (f"width: 64\nheight: 48\nk: {[0] * 9}", "calibrated"),
        ("width: 64\nheight: 48\nk: [80, 0, 0, 0, 82, 0, 31, 23, 1]", r"not \[fx, 0, cx"),
        ("k: [1, 2", "line 1"),
        pytest.param("#" * 1_000_001, "limit of 1 MB", id="huge"),
    ],
)
def test_unusable_camera_files_are_rejected(tmp_path, text, expected_message):
    (tmp_path / "camera.yaml").write_text(text)
    with pytest.raises(PegboardError, match=expected_message):
        read_camera_info(tmp_path / "camera.yaml")


def test_the_error_names_mismatched_sizes():
    with pytest.raises(PegboardError, match="64×48 but the depth is 32×24"):
        check_image_sizes(RGB, PLANE_DEPTH[::2, ::2], INTRINSICS)
    with pytest.raises(PegboardError, match="32×24 but the camera info is for 64×48"):
        check_image_sizes(RGB[::2, ::2], PLANE_DEPTH[::2, ::2], INTRINSICS)
