"""Meshes as other programs and operating systems save them."""

import io
import zipfile

import pytest
import trimesh

from policy_runtime.errors import PegboardError
from sim_trainer.assemblies.custom.mesh_io import read_prism_shape

BOX = trimesh.creation.box((30, 44, 70))


def export_with_name(variant, name):
    """Return the box as bytes, with the encoded `name` as its name or in a comment."""
    if variant == "stl":
        _, body = BOX.export(file_type="stl_ascii").encode().split(b"\n", 1)
        return b"solid " + name + b"\n" + body
    if variant == "obj":
        lines = BOX.export(file_type="obj").encode().splitlines(keepends=True)
        return b"# " + name + b"\n" + b"".join(line for line in lines if line[:1] in b"vf")
    data = BOX.export(file_type="ply", encoding="ascii" if variant == "ply" else "binary")
    return data.replace(b"element vertex", b"comment " + name + b"\nelement vertex")


def export_3mf(unit, millimetres_per_unit):
    scaled = BOX.copy().apply_scale(1 / millimetres_per_unit)
    source, output = zipfile.ZipFile(io.BytesIO(scaled.export(file_type="3mf"))), io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for name in source.namelist():
            archive.writestr(name, source.read(name).replace(b"millimeter", unit.encode()))
    return output.getvalue()


def assert_is_box(shape):
    assert (*shape.width_mm, shape.length_mm) == pytest.approx((30, 44, 70), abs=0.01)


# In cp932, the last byte of the second name is a backslash, which continues a line in OBJ.
@pytest.mark.parametrize("name", ["Stößel".encode("cp1252"), "部品表".encode("cp932")])
@pytest.mark.parametrize("variant", ["stl", "obj", "ply", "ply-binary"])
def test_a_name_in_a_windows_code_page_is_ignored(variant, name):
    assert_is_box(read_prism_shape(export_with_name(variant, name), variant[:3], "mm"))


@pytest.mark.parametrize("variant", ["stl", "obj", "ply"])
def test_cr_line_ends_are_read(variant):
    data = export_with_name(variant, b"box").replace(b"\n", b"\r")
    assert_is_box(read_prism_shape(data, variant, "mm"))


def test_a_binary_stl_whose_header_starts_with_solid_is_read_as_binary():
    data = BOX.export(file_type="stl")
    assert_is_box(
        read_prism_shape("solid Stößel\r".encode("cp1252").ljust(80) + data[80:], "stl", "mm")
    )


@pytest.mark.parametrize(("unit", "millimetres_per_unit"), [("foot", 304.8), ("micron", 0.001)])
def test_a_3mf_unit_that_cannot_be_chosen_is_taken_from_the_file(unit, millimetres_per_unit):
    for chosen_unit in ("mm", "in"):
        assert_is_box(read_prism_shape(export_3mf(unit, millimetres_per_unit), "3mf", chosen_unit))


def test_a_3mf_unit_that_contradicts_the_choice_names_the_option_to_choose():
    with pytest.raises(PegboardError, match=r"inch, not mm\. Choose in\."):
        read_prism_shape(export_3mf("inch", 25.4), "3mf", "mm")
