"""Importing zipped policy bundles, valid and invalid."""

import io
import json
import math
import zipfile

import pytest

from policy_runtime.errors import PegboardError
from policy_runtime.policy.bundle import load_bundle, save_bundle
from policy_runtime.policy.library import TEACHER_FILENAME, WEIGHTS_FILENAME, find_bundle
from server.errors import InvalidInputError
from server.storage.bundles import pack_bundle, unpack_bundle, verify_bundle
from server.storage.policies import PolicyLibrary
from server.workers.assets import AssetWorker

SHIPPED_BUNDLE = find_bundle("visuotactile")


def zip_shipped_bundle(**transforms):
    """Zip the shipped bundle. Each keyword is a file's stem, and a function of its content.

    A file whose content becomes empty is omitted.
    """
    files = {path.name: path.read_bytes() for path in SHIPPED_BUNDLE.iterdir()}
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in files.items():
            if data := transforms.get(name.partition(".")[0], bytes)(data):
                archive.writestr(f"../outside/{name}", data)
    return file.getvalue()


def import_bundle(data, directory):
    unpack_bundle(io.BytesIO(data), directory)
    AssetWorker().check_bundle(directory)
    return directory


def test_an_imported_bundle_is_unchanged_and_never_replaces_another(tmp_path):
    library = PolicyLibrary(tmp_path, "visuotactile")
    for index, data in enumerate((pack_bundle(SHIPPED_BUNDLE), zip_shipped_bundle())):
        directory = import_bundle(data, tmp_path / str(index))
        assert library.install_bundle(directory, "mine") == "mine"
    for name in (WEIGHTS_FILENAME, TEACHER_FILENAME):
        installed_path = library.find_directory("mine") / name
        assert installed_path.read_bytes() == (SHIPPED_BUNDLE / name).read_bytes()
    assert verify_bundle(library.find_directory("mine")) == verify_bundle(SHIPPED_BUNDLE)
    assert load_bundle(library.find_directory("mine")).digest == load_bundle().digest
    assert library.install_bundle(find_bundle("visuotactile-unfitted"), "mine") == "mine-2"
    assert not (tmp_path / "outside").exists()


def override_json_keys(**keys):
    return lambda data: json.dumps(json.loads(data) | keys).encode()


@pytest.mark.parametrize(
    ("build_zip", "expected_message"),
    [
        (lambda: zip_shipped_bundle()[:-3000], "zip file is damaged"),
        (lambda: zip_shipped_bundle(weights=lambda data: b""), "one weights.safetensors"),
        (lambda: zip_shipped_bundle(weights=lambda data: data[:-9]), "The policy is damaged"),
        (lambda: zip_shipped_bundle(teacher=lambda data: data[:-9]), "The teacher .* is damaged"),
        (
            lambda: zip_shipped_bundle(manifest=override_json_keys(architecture={"width": 64})),
            "The policy is damaged",
        ),
        (lambda: zip_shipped_bundle(manifest=override_json_keys(format=2)), "format"),
        (
            lambda: zip_shipped_bundle(manifest=override_json_keys(format="1")),
            "unusable: manifest.json.format",
        ),
        (
            lambda: zip_shipped_bundle(
                weights=lambda data: data[:-9], manifest=override_json_keys(weights_digest=None)
            ),
            "not a complete safetensors file",
        ),
        (
            lambda: zip_shipped_bundle(manifest=override_json_keys(training={"sensors": 3})),
            "training",
        ),
        (
            lambda: zip_shipped_bundle(manifest=override_json_keys(inputs=["wrist_camera"])),
            "'wrist_camera'.*no sensor",
        ),
    ],
)
def test_an_invalid_bundle_is_refused_with_its_cause(tmp_path, build_zip, expected_message):
    with pytest.raises(InvalidInputError, match=expected_message) as raised:
        import_bundle(build_zip(), tmp_path / "bad")
    message = str(raised.value)
    assert len(message) < 200 and "\n" not in message and str(tmp_path) not in message


def test_non_finite_weights_are_refused(tmp_path):
    bundle = load_bundle()
    bundle.network.state_dict()["embed.bias"][3] = math.nan
    save_bundle(tmp_path, bundle.manifest, bundle.network)
    with pytest.raises(PegboardError, match="not numbers"):
        AssetWorker().check_bundle(tmp_path)
