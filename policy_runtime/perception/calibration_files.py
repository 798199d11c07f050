"""A reader for the intrinsics of a rectified image, in the formats of common calibration tools."""

import json
import re
import reprlib
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import yaml

from policy_runtime.devices import Intrinsics
from policy_runtime.errors import PegboardError
from policy_runtime.perception.image_files import MAX_CALIBRATION_FILE_BYTES, translate_read_errors

# Keys are compared in lower case, without spaces or underscores.
_PROJECTION_KEYS = ("p", "projectionmatrix", "projection")
_MATRIX_KEYS = (
    *("newcameramatrix", "newcameramtx"),
    *("k", "cameramatrix", "mtx", "camk", "intrinsicmatrix"),
)
"""The first two are OpenCV's matrices for the undistorted image, so they take precedence."""
_SIZE_KEYS = ("resolution", "imagesize", "cameraresolution")
_MAX_CENTRE_OFFSET = 0.1
"""Largest offset of the principal point, as a fraction of the image size, if no size is stated."""
_COLMAP_FOCAL_LENGTH_COUNTS = {
    **dict.fromkeys(("SIMPLE_PINHOLE", "SIMPLE_RADIAL", "RADIAL"), 1),
    **dict.fromkeys(("PINHOLE", "OPENCV", "FULL_OPENCV"), 2),
}


class _OpenCvLoader(yaml.SafeLoader):
    """Reads `!!opencv-matrix` as a plain mapping."""


_OpenCvLoader.add_constructor("tag:yaml.org,2002:opencv-matrix", yaml.SafeLoader.construct_yaml_map)


def read_camera_info(path: Path, image_size: tuple[int, int] | None = None) -> Intrinsics:
    """Return the rectified image's intrinsics: those of P if the file has it, or else of K.

    `image_size` is the image's (width, height), used only if the file states no size.
    """
    with translate_read_errors(path, "a camera calibration", MAX_CALIBRATION_FILE_BYTES):
        document = _parse_file(path)
    try:
        return _build_intrinsics(_select_camera(document), image_size)
    except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise PegboardError(
            f"{path} does not describe a calibrated camera ({cause}). Give one camera's file from "
            "ROS, OpenCV, Kalibr, Open3D or COLMAP, or YAML with width, height, fx, fy, cx and cy."
        ) from error


def _parse_file(path: Path) -> Any:
    if path.suffix.lower() == ".npy":
        return {"k": _convert_array(np.load(path))}
    if path.suffix.lower() == ".npz":
        with np.load(path) as archive:
            names = [
                m.filename for m in archive.zip.filelist if m.file_size < MAX_CALIBRATION_FILE_BYTES
            ]
            return {Path(name).stem: _convert_array(archive[name]) for name in names}
    data = path.read_bytes()
    # Outside UTF-8 and UTF-16, only names and comments have bytes that are not ASCII.
    text = "\n".join(data.decode(json.detect_encoding(data), "replace").splitlines()).strip()
    if path.suffix.lower() == ".json":
        return json.loads(text)
    if text.startswith("<"):
        return _convert_xml(ElementTree.fromstring(text))
    content = re.sub(r"(?m)^#.*", "", text).strip()
    if content.startswith("[image]"):
        return _parse_ros_ini(content)
    if re.match(r"\d+ +[A-Z_]+ ", content):
        return _parse_colmap(content)
    if re.fullmatch(r'[-+.,;"\deE\s\[\]]+', content):
        return {"k": re.findall(r"[-+.\deE]+", content)}
    # OpenCV's `%YAML:1.0` is not a valid directive. An echoed ROS topic is a stream of documents.
    return next(yaml.load_all(re.sub(r"(?m)^%YAML.*", "", text), _OpenCvLoader), None)


def _convert_array(array: np.ndarray) -> Any:
    """Return a small array as lists, and None for one that is too large to be a camera matrix."""
    return array.tolist() if array.size <= 16 else None


def _convert_xml(element: ElementTree.Element) -> Any:
    if len(element):
        return {child.tag: _convert_xml(child) for child in element}
    tokens = (element.text or "").split()
    return tokens[0] if len(tokens) == 1 else tokens


def _parse_ros_ini(content: str) -> dict[str, Any]:
    """Parse `ost.txt`, in which each label is followed by lines of numbers."""
    if content.count("[image]") > 1:
        raise ValueError("it describes more than one camera")
    fields: dict[str, list[str]] = {}
    for line in filter(None, map(str.strip, content.splitlines())):
        if line[0].isalpha() or line[0] == "[":
            values = fields[line] = []
        else:
            values.extend(line.split())
    return {label: values[0] if len(values) == 1 else values for label, values in fields.items()}


def _parse_colmap(content: str) -> dict[str, Any]:
    """Parse `cameras.txt`, whose pixel centres lie at half-integer coordinates."""
    if len(content.splitlines()) > 1:
        raise ValueError("it describes more than one camera")
    _, model, width, height, *parameters = content.split()
    if not (focal_length_count := _COLMAP_FOCAL_LENGTH_COUNTS.get(model)):
        raise ValueError(f"the camera model {model} is not a pinhole")
    fx, fy = parameters[0], parameters[focal_length_count - 1]
    cx, cy = (float(value) - 0.5 for value in parameters[focal_length_count:][:2])
    return {"width": width, "height": height, "fx": fx, "fy": fy, "cx": cx, "cy": cy}


def _select_camera(document: Any) -> dict[str, Any]:
    """Return the fields of the document's only camera, with normalised keys."""
    if not isinstance(document or {}, dict):
        raise ValueError("it has no keys")
    fields = _normalise_keys(document or {})
    if camera_keys := [key for key in fields if re.fullmatch(r"cam\d+|[mkp][12]", key)]:
        if camera_keys == ["cam0"]:
            return _normalise_keys(fields["cam0"])
        # Some tools name distortion coefficients k1, k2, p1 and p2.
        if any(isinstance(fields[key], dict | list) for key in camera_keys):
            raise ValueError(f"it describes more than one camera: {', '.join(camera_keys)}")
    return fields


def _normalise_keys(fields: dict[Any, Any]) -> dict[str, Any]:
    return {re.sub("[ _]", "", str(k).lower()): v for k, v in fields.items() if v is not None}


def _build_intrinsics(fields: dict[str, Any], image_size: tuple[int, int] | None) -> Intrinsics:
    matrix = _get_camera_matrix(fields)
    (fx, _, cx), (_, fy, cy), last_row = matrix.tolist()
    if not (np.isfinite(matrix).all() and fx > 0 and fy > 0 and last_row == [0, 0, 1]):
        raise ValueError(
            f"its camera matrix is {matrix.ravel().tolist()}, not [fx, 0, cx, 0, fy, cy, 0, 0, 1]"
        )
    if not (size := _get_stated_size(fields)):
        if not (size := image_size):
            raise KeyError("width")
        if np.abs(np.divide((cx, cy), size) - 0.5).max() > _MAX_CENTRE_OFFSET:
            raise ValueError(
                f"it states no image size, and its principal point ({cx:g}, {cy:g}) is far from "
                f"the centre of the {size[0]}×{size[1]} image"
            )
    # A ROS matrix is for the whole sensor, but the image may be a binned region. Zero means unset.
    roi = fields.get("roi") or {}
    bin_x, bin_y = (int(fields.get(key) or 0) or 1 for key in ("binningx", "binningy"))
    return Intrinsics(
        width=(int(roi.get("width", 0)) or size[0]) // bin_x,
        height=(int(roi.get("height", 0)) or size[1]) // bin_y,
        fx=fx / bin_x,
        fy=fy / bin_y,
        cx=(cx - int(roi.get("x_offset", 0))) / bin_x,
        cy=(cy - int(roi.get("y_offset", 0))) / bin_y,
    )


def _get_camera_matrix(fields: dict[str, Any]) -> np.ndarray:
    for key in _PROJECTION_KEYS:
        # ROS leaves P zero if it is unset.
        if key in fields and (projection := _parse_numbers(fields[key], "P", 12)).any():
            return projection.reshape(3, 4)[:, :3]
    for key in _MATRIX_KEYS:
        if key in fields:
            matrix = _parse_numbers(fields[key], "K", 9).reshape(3, 3)
            # Open3D stores its intrinsic_matrix in column-major order.
            return matrix.T if key == "intrinsicmatrix" and matrix[2, :2].any() else matrix
    if "intrinsics" in fields:
        model = fields.get("cameramodel", "pinhole")
        if not isinstance(model, str) or model.lower() != "pinhole":
            raise ValueError(f"its camera_model is {reprlib.repr(model)}, not pinhole")
        values = fields["intrinsics"]
    elif "fx" in fields:
        centre_keys = ("ppx", "ppy") if "ppx" in fields else ("cx", "cy")
        values = [fields[key] for key in ("fx", "fy", *centre_keys)]
    else:
        raise KeyError("k")
    fx, fy, cx, cy = _parse_numbers(values, "intrinsics", 4)
    return np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])


def _get_stated_size(fields: dict[str, Any]) -> tuple[int, int] | None:
    for prefix in ("", "image"):
        if f"{prefix}width" in fields or f"{prefix}height" in fields:
            values = [fields[f"{prefix}width"], fields[f"{prefix}height"]]
            break
    else:
        if not (values := next((fields[key] for key in _SIZE_KEYS if key in fields), [])):
            return None
    width, height = _parse_numbers(values, "the image size", 2)
    return int(width), int(height)


def _parse_numbers(value: Any, name: str, expected_count: int) -> np.ndarray:
    """Flatten a list, a list of rows, or a mapping that has either as its `data`."""
    rows = value["data"] if isinstance(value, dict) else value
    if not isinstance(rows, list):
        raise ValueError(f"{name} is not a list of numbers")
    # Two levels at most: YAML's aliases can nest a small file into billions of numbers.
    cells = (cell for row in rows for cell in (row if isinstance(row, list) else [row]))
    numbers = [float(cell) for cell in islice(cells, expected_count + 1)]
    if len(numbers) != expected_count:
        raise ValueError(f"{name} does not have {expected_count} numbers")
    return np.array(numbers)
