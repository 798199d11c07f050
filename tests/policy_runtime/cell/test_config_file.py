"""Reading, validating and updating a cell file."""

import stat
import tomllib
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from policy_runtime import plugins
from policy_runtime.cell.config import CellConfig
from policy_runtime.cell.config_file import EXAMPLE_CELL_PATH, read_cell_config, save_calibration
from policy_runtime.errors import PegboardError

SAMPLE_PATH = Path(__file__).parents[2] / "samples" / "cell-1.toml"
SAMPLE_TEXT = SAMPLE_PATH.read_text("utf-8")


@pytest.fixture(autouse=True)
def cache_entry_points(monkeypatch):
    """Scanning the installed packages for drivers would take most of these tests' time."""
    monkeypatch.setattr(plugins, "entry_points", cache(plugins.entry_points))


def parse_cell_text(tmp_path, text, encoding="utf-8"):
    (tmp_path / "lab.toml").write_bytes(text.encode(encoding))
    return read_cell_config(tmp_path / "lab.toml")


def test_a_format_1_file_is_read_completely():
    cell = read_cell_config(SAMPLE_PATH)
    assert cell.arm.wheel == SAMPLE_PATH.with_name("kortex_api.whl")
    assert cell.arm.password.get_secret_value() == "sésame" and "sésame" not in repr(cell)
    assert cell.flange_from_ee @ (0.1, 0, 0, 1) == pytest.approx((0, 0.1, 0.21, 1))
    assert cell.calibration.base_from_camera @ (0, 0, 1, 1) == pytest.approx((0.8, 0, -0.8, 1))
    limits = cell.safety_limits
    assert (limits.max_linear_speed, limits.box_low, limits.horizontal_force_thresholds) == (
        0.03,
        (0.25, -0.26, -0.03),
        (2, 3, 5),
    )


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    assert parse_cell_text(
        tmp_path, SAMPLE_TEXT.replace("\n", "\r\n"), "utf-8-sig"
    ) == parse_cell_text(tmp_path, SAMPLE_TEXT)
    with pytest.raises(PegboardError, match="Save it again as UTF-8"):
        parse_cell_text(tmp_path, SAMPLE_TEXT, "cp1252")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"kinova"', '"Kinova"'),
        ('"openhand"', '" OpenHand"'),
        ('"zed"', '"ZED"'),
        ("format = 1", 'format = "1"'),
        ("force_sign = -1", 'force_sign = "-1"'),
        ('"flange"', '"Flange"'),
        ("[hand]", '[hand]\nprotocol = "2"\nbaud = "57600"'),
    ],
)
def test_letter_case_and_quoted_numbers_do_not_change_the_cell(tmp_path, old, new):
    assert old in SAMPLE_TEXT
    cell, expected = (
        parse_cell_text(tmp_path, SAMPLE_TEXT.replace(old, new)),
        parse_cell_text(tmp_path, SAMPLE_TEXT),
    )
    assert cell == expected
    assert cell.compute_fingerprint(*type(cell).model_fields) == expected.compute_fingerprint(
        *type(cell).model_fields
    )


def test_simulated_is_accepted_in_any_letter_case(tmp_path):
    assert parse_cell_text(tmp_path, SAMPLE_TEXT.replace('"zed"', '"Simulated"')).camera is None


def test_an_invalid_format_value_does_not_advise_an_upgrade(tmp_path):
    with pytest.raises(PegboardError, match="Write format = 1") as error:
        parse_cell_text(tmp_path, SAMPLE_TEXT.replace("format = 1", 'format = "one"'))
    assert "Upgrade" not in str(error.value)


def test_fingerprints_of_a_format_1_file_are_stable():
    cell = read_cell_config(SAMPLE_PATH)
    # The wheel's path is left out, since it depends on the checkout's directory.
    keys = ("arm.driver", "arm.address", "hand", "camera", "tactile", "tool", "workspace")
    assert cell.compute_fingerprint(*keys, "limits", "calibration") == "e96100f1132ed76b"


@pytest.mark.parametrize(
    ("keys", "expected_fingerprint"),
    [
        ("arm tool calibration.force_axes calibration.force_sign", "0b4ae6872717ea52"),
        ("tool.offset_mm calibration.hand_yaw_degrees", "b995d704e46d08db"),
        ("arm hand camera tactile tool workspace limits calibration", "24faba50a2138aee"),
        ("arm tool calibration.hand_yaw_degrees", "5b5c912d08f77fa8"),
    ],
    ids=["axes step", "hand step", "approach step", "start pose"],
)
def test_stored_fingerprints_equal_those_of_release_0_1_0(keys, expected_fingerprint):
    """A changed fingerprint would invalidate users' set-up steps and taught start poses."""
    cell = CellConfig.model_validate(tomllib.loads(SAMPLE_TEXT), context=Path("/lab"))
    assert cell.compute_fingerprint(*keys.split()) == expected_fingerprint


def test_the_example_has_no_address_and_its_errors_name_the_empty_keys():
    with pytest.raises(PegboardError) as error:
        read_cell_config(EXAMPLE_CELL_PATH)
    for key in ("arm.address", "hand.ids", "hand.minimums", "camera.serial", "tactile.paths"):
        assert key in str(error.value)


@pytest.mark.parametrize(
    ("old", "new", "expected_message"),
    [
        ("address =", "adress =", r"arm\.adress is unknown\. Did you mean address\?"),
        ('"sésame"', "734512", r"arm\.password: .* in quotes"),
        ('"sésame"', "“sésame”", "line 7.*straight quotes"),
        ('"kinova"', '"ur5"', r'\[arm\]: .*"kinova", "simulated"'),
        ('wheel = "kortex_api.whl"', "", r"\[arm\]: give either wheel"),
        ("[1, 2, 3, 4]", "[1, 2, 3]", r"hand\.ids has too few values\. Four servo ids"),
        ('"/dev/v4l/by-id/a"', '"/dev/video2"', r"tactile\.paths: .*reboot.*by-id"),
        ("[0, 0, 210]", "[0, 0, 0.21]", r"tool\.offset_mm: .*millimetres"),
        ("[750, 260, 420]", "[0.75, 0.26, 0.42]", r"\[workspace\]: high_mm must exceed"),
        ("speed_mm_s = 30", "speed_mm_s = 300", r"limits\.speed_mm_s: .* 50"),
        ("speed_mm_s = 30", "speed_mm_s = nan", r"limits\.speed_mm_s"),
        ("[1, 0, 0, 0]", "[2, 0, 0, 0]", "quaternion of length 1"),
        ("format = 1", "format = 2", "Upgrade"),
        ("[tool]", "[tools]", r"tool is missing\. Add the table"),
    ],
)
def test_errors_name_the_key_and_the_fix_and_never_the_password(
    tmp_path, old, new, expected_message
):
    assert old in SAMPLE_TEXT
    with pytest.raises(PegboardError, match=expected_message) as error:
        parse_cell_text(tmp_path, SAMPLE_TEXT.replace(old, new))
    assert "sésame" not in str(error.value) and "734512" not in str(error.value)


def test_a_corrupted_file_raises_only_pegboard_error(tmp_path):
    rng, lines, rejected_count = np.random.default_rng(0), SAMPLE_TEXT.splitlines(), 0
    values = ["[]", "{}", "-1", '""', "true", "[[1]]", "1979-05-27", "1e999", '["a", 1, 2]']
    for _ in range(150):
        mutated_lines, index = list(lines), rng.integers(len(lines))
        mutated_lines[index] = f"{lines[index].split('=')[0].strip('[] ')} = {rng.choice(values)}"
        try:
            parse_cell_text(tmp_path, "\n".join(mutated_lines))
        except PegboardError:
            rejected_count += 1
    assert rejected_count > 100


def test_saving_preserves_comments_later_edits_and_permissions(tmp_path):
    cell, path = parse_cell_text(tmp_path, SAMPLE_TEXT), tmp_path / "lab.toml"
    edited_text = SAMPLE_TEXT.replace("speed_mm_s = 30", "speed_mm_s = 20 # slower")
    path.write_text(edited_text, "utf-8")
    path.chmod(0o640)
    updated_cell = save_calibration(path, cell, force_sign=1, finger_roll_degrees=None)
    expected = edited_text.replace("force_sign = -1", "force_sign = 1")
    assert path.read_text("utf-8") == expected.replace("finger_roll_degrees = [10, -20, 30]\n", "")
    assert updated_cell.calibration == read_cell_config(path).calibration
    assert stat.S_IMODE(path.stat().st_mode) == 0o640
