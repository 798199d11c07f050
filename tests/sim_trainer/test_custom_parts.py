"""Custom parts: extracting a prism from a mesh, exporting STL, and the grasp check."""

import io
import zipfile

import numpy as np
import pytest
import shapely
import trimesh
from scipy.spatial.transform import Rotation

from policy_runtime.errors import PegboardError
from sim_trainer.assemblies.custom.description import CustomPart
from sim_trainer.assemblies.custom.grasp_check import check_grasp
from sim_trainer.assemblies.custom.mesh_io import export_stl, read_prism_shape
from sim_trainer.assemblies.custom.primitives import Sizes
from sim_trainer.assemblies.triangulation import triangulate_prism

BOX = trimesh.creation.box((30, 44, 70))
FILLET = [(17 + 3 * np.sin(a), 3 - 3 * np.cos(a)) for a in np.linspace(0, np.pi / 2, 12)]


def revolve_profile(profile, section_count=64):
    """Return the solid of revolution of a list of (radius, height) points."""
    return trimesh.creation.revolve(np.array(profile, float), sections=section_count)


def apply_random_pose(mesh, seed=0):
    pose, rng = np.eye(4), np.random.default_rng(seed)
    pose[:3, :3], pose[:3, 3] = Rotation.random(rng=rng).as_matrix(), rng.uniform(-900, 900, 3)
    return mesh.copy().apply_transform(pose)


def extrude_outline(polygon, length=70):
    return trimesh.Trimesh(**trimesh.triangles.to_kwargs(triangulate_prism(polygon, 0, length)))


def export_mesh(mesh, file_type="stl", **options):
    data = mesh.export(file_type=file_type, **options)
    return data.encode() if isinstance(data, str) else data


def read_as_stl(mesh):
    return read_prism_shape(export_mesh(mesh), "stl", "mm")


@pytest.mark.parametrize("file_type", ["stl", "stl_ascii", "obj", "ply", "3mf"])
def test_each_format_gives_the_same_box_at_any_pose(file_type):
    shape = read_prism_shape(export_mesh(apply_random_pose(BOX), file_type), file_type[:3], "mm")
    assert (*shape.width_mm, shape.length_mm) == pytest.approx((30, 44, 70), abs=0.01)
    assert (len(shape.outline_mm), shape.symmetry) == (4, 2)


@pytest.mark.parametrize("file_type", ["stl_ascii", "obj", "ply"])
def test_byte_order_mark_and_crlf_do_not_change_the_shape(file_type):
    text = export_mesh(BOX, file_type, **({"encoding": "ascii"} if file_type == "ply" else {}))
    windows_text = b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n")
    expected = read_prism_shape(text, file_type[:3], "mm")
    assert read_prism_shape(windows_text, file_type[:3], "mm") == expected


@pytest.mark.parametrize(("units", "millimetres"), [("m", 1000), ("cm", 10), ("in", 25.4)])
def test_chosen_units_are_applied_and_wrong_units_are_rejected(units, millimetres):
    data = export_mesh(BOX.copy().apply_scale(1 / millimetres))
    assert read_prism_shape(data, "stl", units).length_mm == pytest.approx(70, abs=0.001)
    with pytest.raises(PegboardError, match="check the units"):
        read_prism_shape(data, "stl", "mm")
    with pytest.raises(PegboardError, match="gives its units as millimeter"):
        read_prism_shape(export_mesh(BOX, "3mf"), "3mf", units)


@pytest.mark.parametrize(
    "profile",
    [
        [(0, 0), (18, 0), (20, 2), (20, 69), (19, 70), (0, 70)],
        [(0, 0), *FILLET, (20, 70), (0, 70)],
        [(15, 0), (20, 0), (20, 70), (15, 70), (15, 0)],
        [(0, 0), (20, 0), (20, 70), (6, 70), (6, 40), (0, 40)],
    ],
    ids=["chamfers", "fillet", "tube", "blind hole"],
)
@pytest.mark.parametrize("section_count", [64, 1500])
def test_chamfers_fillets_and_bores_are_ignored(profile, section_count):
    shape = read_as_stl(apply_random_pose(revolve_profile(profile, section_count), 1))
    assert (*shape.width_mm, shape.length_mm) == pytest.approx((40, 40, 70), abs=0.06)
    assert shape.symmetry == 0


@pytest.mark.parametrize(
    ("polygon", "centroid_symmetry", "origin_symmetry"),
    [
        (shapely.Point(0, 0).buffer(20, quad_segs=2), 8, 8),
        (shapely.Polygon([(0, 0), (40, 0), (20, 20 * 3**0.5)]), 3, 1),
        (shapely.box(0, 0, 40, 50) - shapely.box(25, 30, 40, 50), 1, 1),
        (shapely.box(-22, -9, 22, 9) | shapely.box(-9, -22, 9, 22), 4, 4),
    ],
)
def test_outlines_keep_their_area_perimeter_and_symmetry(
    polygon, centroid_symmetry, origin_symmetry
):
    for seed in range(4):
        shape = read_as_stl(apply_random_pose(extrude_outline(polygon), seed))
        assert shape.polygon.area == pytest.approx(polygon.area, rel=1e-3)
        assert shape.polygon.length == pytest.approx(polygon.length, rel=1e-3)
        assert shape.symmetry == centroid_symmetry
        assert CustomPart(**dict(shape), name="x").to_part().symmetry == origin_symmetry


TAPER = revolve_profile([(0, 0), (20, 0), (18.5, 70), (0, 70)])
STEPPED_SHAFT = revolve_profile([(0, 0), (15, 0), (15, 55), (25, 55), (25, 70), (0, 70)])
FLANGED_SHAFT = revolve_profile([(0, 0), (15, 0), (15, 68), (25, 68), (25, 70), (0, 70)])
SMALL_BOX = BOX.copy().apply_scale(0.5).apply_translation((16, 0, 0))


@pytest.mark.parametrize(
    ("mesh", "expected_message"),
    [
        (TAPER, "no prism: its outline changes by"),
        (STEPPED_SHAFT, "changes by 10 mm"),
        (FLANGED_SHAFT, "bulges"),
        (trimesh.creation.icosphere(radius=30), "no prism"),
        (trimesh.creation.box((12, 30, 70)) + SMALL_BOX, "no prism"),
        (trimesh.Trimesh(BOX.vertices, BOX.faces[1:]), "gaps"),
        (trimesh.creation.box((8, 8, 70)), "18 to 66 mm across"),
        (trimesh.creation.box((30, 30, 200)), "55 to 100 mm long"),
    ],
    ids=["taper", "step", "flange", "sphere", "two bodies", "open", "thin", "long"],
)
def test_unsupported_geometry_is_rejected_with_the_reason(mesh, expected_message):
    with pytest.raises(PegboardError, match=expected_message):
        read_as_stl(mesh)


@pytest.mark.parametrize("mesh_format", ["stl", "obj", "ply", "3mf"])
def test_truncated_file_is_rejected(mesh_format):
    data, rng = export_mesh(BOX, mesh_format), np.random.default_rng(0)
    for length in rng.integers(len(data) * 0.7, size=12):
        with pytest.raises(PegboardError):
            read_prism_shape(data[:length], mesh_format, "mm")


def test_archive_over_the_uncompressed_size_limit_is_rejected_before_reading():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("3D/3dmodel.model", b"")
        archive.filelist[0].file_size = 10**9
    with pytest.raises(PegboardError, match="unpacks to over"):
        read_prism_shape(file.getvalue(), "3mf", "mm")


def test_exported_socket_fits_the_exported_part_with_its_clearance():
    shape = Sizes(kind="hexagon", width_mm=36, length_mm=80).to_shape()
    part = CustomPart(**dict(shape), name="x", clearance_mm=0.3).to_part()
    peg, socket = (
        trimesh.load_mesh(io.BytesIO(export_stl(part, depth)), "stl") for depth in (None, 0.01)
    )
    assert peg.is_volume and peg.volume == pytest.approx(3**0.5 / 2 * 36**2 * 80, rel=1e-4)
    hole_volume = socket.bounding_box.volume - socket.volume
    assert socket.is_volume and hole_volume == pytest.approx(3**0.5 / 2 * 36.6**2 * 10, rel=1e-4)


def test_grasp_check_rejects_a_part_that_is_too_heavy():
    shape = dict(Sizes(kind="rectangle", width_mm=40, depth_mm=30).to_shape())
    check_grasp(CustomPart(**shape, name="x", mass_g=300).to_part())
    with pytest.raises(PegboardError, match="At 4000 g it is too heavy"):
        check_grasp(CustomPart(**shape, name="x", mass_g=4000).to_part())
