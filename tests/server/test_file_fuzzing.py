"""Every file reader returns a result or raises `PegboardError`, however its file is corrupted."""

import io
import json
import random
import re
import shutil
import zipfile
from contextlib import suppress

import cv2
import numpy as np
import pytest
import trimesh
import yaml

from policy_runtime.cell.config_file import read_cell_config
from policy_runtime.errors import PegboardError
from policy_runtime.perception.calibration_files import read_camera_info
from policy_runtime.perception.image_files import read_depth, read_rgb
from policy_runtime.policy.library import (
    MANIFEST_FILENAME,
    SHIPPED_BUNDLES_DIRECTORY,
    WEIGHTS_FILENAME,
    read_manifest,
)
from policy_runtime.recording.reader import RecordingReader
from server.results.replay import build_timeline, convert_recording_errors
from server.storage.bundles import unpack_bundle
from sim_trainer.assemblies.custom.mesh_io import read_prism_shape
from sim_trainer.learning.progress_log import PROGRESS_LOG_FILE, read_progress_log
from tests.support.calibration_samples import CALIBRATION_TEXT_FILES
from tests.support.sample_paths import SAMPLES_DIRECTORY

FUZZ_TOKENS = [
    b"",
    b"0",
    b"-1",
    b"nan",
    b"inf",
    b"1e999",
    b"9" * 400,
    b"null",
    b"true",
    b'""',
    b"[]",
]
FUZZ_TOKENS += [
    b"{}",
    b"[" * 3000,
    b"\0",
    b"\xff\xfe",
    "é".encode(),
    b"\r\n",
    b"2001-13-45",
    b"[[1]]",
]
CAMERA = {"width": 640, "height": 480, "K": [600, 0, 320, 0, 600, 240, 0, 0, 1], "binning_x": 0}
CAMERA |= {"roi": {"x_offset": 0, "width": 0}}
IMAGE = np.arange(12 * 16 * 3, dtype=np.uint8).reshape(12, 16, 3)
BOX = trimesh.creation.box((30, 40, 76))


def serialize_arrays(save, **arrays):
    file = io.BytesIO()
    save(file, **arrays)
    return file.getvalue()


def build_bundle_zip():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in (MANIFEST_FILENAME, WEIGHTS_FILENAME):
            archive.writestr(zipfile.ZipInfo(name), name * 9, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def export_box(mesh_format):
    data = BOX.export(file_type=mesh_format)
    return data.encode() if isinstance(data, str) else data


def read_bundle_zip(path):
    shutil.rmtree(path.with_name("out"), ignore_errors=True)
    unpack_bundle(io.BytesIO(path.read_bytes()), path.with_name("out"))


def read_recording(path):
    with convert_recording_errors(path):
        recording = RecordingReader(path)
        build_timeline(recording)
        if recording.frame_times:
            recording.read_sensor_frame(0)


def read_mesh(path):
    read_prism_shape(path.read_bytes(), path.suffix[1:], "mm")


READERS = {
    "cell.toml": (read_cell_config, (SAMPLES_DIRECTORY / "cell-1.toml").read_bytes, 300),
    "camera.json": (read_camera_info, lambda: json.dumps(CAMERA).encode(), 500),
    "camera.yaml": (read_camera_info, lambda: yaml.dump(CAMERA).encode(), 300),
    "ost.txt": (read_camera_info, CALIBRATION_TEXT_FILES["ost.txt"].encode, 200),
    "cameras.txt": (read_camera_info, CALIBRATION_TEXT_FILES["cameras.txt"].encode, 200),
    "camchain.yaml": (read_camera_info, CALIBRATION_TEXT_FILES["camchain.yaml"].encode, 100),
    "rgb16.png": (read_rgb, lambda: cv2.imencode(".png", IMAGE.astype("u2"))[1].tobytes(), 100),
    "rgb.png": (read_rgb, lambda: cv2.imencode(".png", IMAGE)[1].tobytes(), 300),
    "rgb.tiff": (read_rgb, lambda: cv2.imencode(".tiff", IMAGE)[1].tobytes(), 300),
    "depth.npy": (read_depth, lambda: serialize_arrays(np.save, arr=np.ones((4, 4))), 300),
    "depth.npz": (
        read_depth,
        lambda: serialize_arrays(np.savez_compressed, depth=np.ones((4, 4))),
        300,
    ),
    MANIFEST_FILENAME: (
        lambda path: read_manifest(path.parent),
        (SHIPPED_BUNDLES_DIRECTORY / "visuotactile" / MANIFEST_FILENAME).read_bytes,
        300,
    ),
    "bundle.zip": (read_bundle_zip, build_bundle_zip, 300),
    PROGRESS_LOG_FILE: (
        lambda path: read_progress_log(path.parent),
        lambda: b'\n{"stage": "a", "done": 1, "steps": 2, "took": 1, "figures": {}}' * 3,
        300,
    ),
    "trial.mcap": (
        read_recording,
        next((SAMPLES_DIRECTORY / "1/recordings").iterdir()).read_bytes,
        40,
    ),
} | {
    f"part.{suffix}": (read_mesh, lambda suffix=suffix: export_box(suffix), 40)
    for suffix in ("stl", "obj", "ply", "3mf")
}
"""By file name: the reader, a function that returns valid content, and a base mutation count."""


def mutate_bytes(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice((1, 1, 2, 4))):
        offset, choice = rng.randrange(len(data) + 1), rng.random()
        token_spans = [match.span() for match in re.finditer(rb'[\d.]+|"\w+"|\[.*?\]', data[:5000])]
        if choice < 0.4 and token_spans:
            data[slice(*rng.choice(token_spans))] = rng.choice(FUZZ_TOKENS)
        elif choice < 0.75:
            data[offset : offset + 1] = rng.randbytes(1)
        elif choice < 0.9:
            data[offset : offset + rng.randrange(12)] = rng.choice(FUZZ_TOKENS)
        else:
            del data[offset:]
    return bytes(data)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", READERS)
@pytest.mark.parametrize(
    ("seed", "scale"), [(1, 0.25), pytest.param(20, 20, marks=pytest.mark.long)]
)
def test_a_mutated_file_is_read_or_raises_pegboard_error(name, seed, scale, tmp_path):
    (read, build_content, mutation_count), path, rng = (
        READERS[name],
        tmp_path / name,
        random.Random(seed),
    )
    path.write_bytes(data := build_content())
    read(path)
    for _ in range(round(mutation_count * scale)):
        path.write_bytes(mutate_bytes(data, rng))
        with suppress(PegboardError):
            read(path)


@pytest.mark.parametrize("name", ["cell.toml", "camera.json", "camera.yaml", MANIFEST_FILENAME])
def test_a_byte_order_mark_crlf_and_accents_change_nothing(name, tmp_path):
    read, build_content, _ = READERS[name]
    directory = tmp_path / "données"
    directory.mkdir()
    (path := directory / name).write_bytes(build_content())
    expected, text = read(path), build_content().decode()
    comment = "" if name.endswith("json") else "# Caméra près du côté\n"
    path.write_bytes((comment + text).replace("\n", "\r\n").encode("utf-8-sig"))
    assert read(path) == expected


def test_small_files_that_expand_past_the_limits_are_refused(tmp_path, monkeypatch):
    rows = [f"a{level + 1}: &a{level + 1} [{', '.join([f'*a{level}'] * 9)}]" for level in range(12)]
    (path := tmp_path / "c.yaml").write_text(
        "\n".join(["a0: &a0 1", *rows, "k: *a12", "width: 1", "height: 1"])
    )
    with pytest.raises(PegboardError, match="does not describe a calibrated camera"):
        read_camera_info(path)
    monkeypatch.setattr("policy_runtime.perception.image_files.MAX_IMAGE_FILE_BYTES", 10**6)
    np.savez_compressed(tmp_path / "d.npz", depth=np.ones((500, 500)))
    with pytest.raises(PegboardError, match="unpacks to over 1 MB"):
        read_depth(tmp_path / "d.npz")
