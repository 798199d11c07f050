"""Extraction of a prism from a mesh file, and STL export of a part and its socket."""

import io
import re
import zipfile
from typing import Any

import numpy as np
import shapely
import trimesh
from scipy.spatial.transform import Rotation
from shapely import Polygon, affinity

from policy_runtime.errors import PegboardError
from sim_trainer.assemblies.custom.description import (
    MAX_MESH_BYTES,
    MAX_VERTEX_COUNT,
    MILLIMETRES_PER_UNIT,
    MeshFormat,
    Shape,
    Units,
)
from sim_trainer.assemblies.prism import Part
from sim_trainer.assemblies.triangulation import get_polygon_vertices, triangulate_prism
from sim_trainer.constants import MM

MAX_TRIANGLE_COUNT = 1_000_000
_MAX_UNCOMPRESSED_BYTES = 200_000_000
_END_MARGIN_MM = 3.2
"""The length at each end in which a chamfer or a fillet may change the outline."""
_OUTLINE_TOLERANCE_MM = 0.1
_MIN_SIMPLIFICATION_TOLERANCE_MM = 0.01
_SECTION_COUNT = 9
_MAX_AXIS_CANDIDATES = 24


def read_prism_shape(data: bytes, mesh_format: MeshFormat, units: Units) -> Shape:
    """Return the prism in a mesh file, whatever its position and orientation.

    Bores are ignored, because only the outer surface touches the socket. Raises PegboardError if
    the file is damaged, or the mesh is not a prism that the hand can hold.
    """
    mesh, millimetres_per_unit = _load_mesh(data, mesh_format, units)
    mesh.apply_translation(-mesh.bounds.mean(axis=0))
    mesh.apply_scale(millimetres_per_unit)
    errors = []
    # A box is a prism along three axes. The longest is taken as the insertion axis.
    for axis in sorted(_find_candidate_axes(mesh), key=lambda axis: -np.ptp(mesh.vertices @ axis)):
        try:
            return _extract_prism(mesh, axis)
        except PegboardError as error:
            errors.append(error)
    raise errors[0]


def export_stl(part: Part, socket_depth: float | None) -> bytes:
    """Return a binary STL in mm: the socket if `socket_depth` (m) is given, otherwise the part."""
    if socket_depth:
        triangles = triangulate_prism(part.compute_socket_plate(), 0, socket_depth)
    else:
        triangles = triangulate_prism(part.outline, 0, part.length)
    mesh = trimesh.Trimesh(**trimesh.triangles.to_kwargs(triangles / MM))
    return trimesh.exchange.stl.export_stl(mesh)


def _load_mesh(data: bytes, mesh_format: MeshFormat, units: Units) -> tuple[trimesh.Trimesh, float]:
    """Return the mesh, and the millimetres per unit of its coordinates."""
    if len(data) > MAX_MESH_BYTES:
        raise PegboardError(f"The mesh is over {MAX_MESH_BYTES // 10**6} MB. Export it coarser.")
    try:
        if mesh_format == "3mf":
            _check_uncompressed_size(data)
        file = io.BytesIO(_normalise_text(data, mesh_format))
        # Materials are skipped so that the loader never opens another file.
        scene = trimesh.load_scene(file, mesh_format, skip_materials=True, process=False)
        instances = [scene.geometry[scene.graph[node][1]] for node in scene.graph.nodes_geometry]
        triangle_count = sum(len(getattr(instance, "faces", ())) for instance in instances)
        if not 4 <= triangle_count <= MAX_TRIANGLE_COUNT:
            raise PegboardError(
                f"The {mesh_format.upper()} file has {triangle_count} triangles. Give a solid with "
                f"at most {MAX_TRIANGLE_COUNT}."
            )
        mesh = scene.to_mesh()
        is_valid = np.isfinite(mesh.triangles).all() and 0 < mesh.area < 1e15
    except PegboardError:
        raise
    # Each of trimesh's loaders raises different exception types.
    except Exception:
        is_valid = False
    if not is_valid:
        raise PegboardError(f"The file is not a whole {mesh_format.upper()} mesh. Export it again.")
    return mesh, _resolve_scale(instances[0].units, units)


def _check_uncompressed_size(archive_data: bytes) -> None:
    entries = zipfile.ZipFile(io.BytesIO(archive_data)).filelist
    if sum(entry.file_size for entry in entries) > _MAX_UNCOMPRESSED_BYTES:
        raise PegboardError(
            f"The file unpacks to over {_MAX_UNCOMPRESSED_BYTES // 10**6} MB. Export it coarser."
        )


def _normalise_text(data: bytes, mesh_format: MeshFormat) -> bytes:
    """Return `data` with its text as ASCII with LF line ends. Binary sections are unchanged.

    Only names and comments have other characters, so their code page does not matter.
    """
    text_length = len(data)
    binary_stl_length = 84 + 50 * int.from_bytes(data[80:84], "little")
    if mesh_format == "3mf" or (mesh_format == "stl" and len(data) == binary_stl_length):
        return data
    if mesh_format == "ply" and b"format binary" in data[:100]:
        text_length = data.index(b"end_header")
    text = io.TextIOWrapper(io.BytesIO(data[:text_length]), "utf-8-sig", "replace").read()
    if mesh_format == "obj":
        # trimesh would join a comment that ends in a backslash to the next line.
        text = re.sub("#.*", "", text)
    return text.encode("ascii", "replace") + data[text_length:]


def _resolve_scale(stated_units: str | None, chosen_units: Units) -> float:
    """Return millimetres per unit. A stated unit that cannot be chosen, such as foot, is used."""
    if not stated_units:
        return MILLIMETRES_PER_UNIT[chosen_units]
    try:
        stated_scale = trimesh.units.unit_conversion(stated_units, "mm")
    except (KeyError, ValueError):
        raise PegboardError(
            f"The file's unit, {stated_units[:20]!r}, is unknown. Export it in millimetres."
        ) from None
    for option, scale in MILLIMETRES_PER_UNIT.items():
        if np.isclose(stated_scale, scale) and option != chosen_units:
            raise PegboardError(
                f"The file gives its units as {stated_units}, not {chosen_units}. Choose {option}."
            )
    return stated_scale


def _find_candidate_axes(mesh: trimesh.Trimesh) -> list[np.ndarray]:
    """Return the unit vectors to which most of the surface area is perpendicular or parallel."""
    normals, areas = mesh.face_normals, mesh.area_faces
    # Faces are binned by quantised normal. Opposite normals share a bin.
    normal_codes = np.rint(normals * 50).astype(int) @ (1, 101, 101**2)
    face_bins = np.unique(np.abs(normal_codes), return_inverse=True)[1]
    axes = []
    largest_bins = np.argsort(-np.bincount(face_bins, areas), kind="stable")
    for bin_index in largest_bins[:_MAX_AXIS_CANDIDATES]:
        # Only faces parallel to the bin's largest count, since a fillet's edge can share the bin.
        faces = np.flatnonzero(face_bins == bin_index)
        alignments = normals[faces] @ normals[faces[areas[faces].argmax()]]
        if (is_parallel := np.abs(alignments) > 1 - 1e-6).any():
            axis = (np.sign(alignments) * areas[faces] * is_parallel) @ normals[faces]
            axes.append(axis / np.linalg.norm(axis))
    cosines = np.abs(normals @ np.transpose(axes))
    area_fractions = areas @ ((cosines < 0.02) | (cosines > 0.999)) / areas.sum()
    return [
        axis
        for axis, fraction in zip(axes, area_fractions, strict=True)
        if fraction > area_fractions.max() - 0.1
    ]


def _extract_prism(mesh: trimesh.Trimesh, axis: np.ndarray) -> Shape:
    """Return the prism along `axis`. Raises PegboardError if the cross-section varies."""
    axis = axis * np.sign(axis[np.abs(axis).argmax()])
    points = Rotation.align_vectors([(0, 0, 1)], [axis])[0].apply(np.array(mesh.vertices))
    points[:, 2] -= points[:, 2].min()
    length = float(points[:, 2].max())
    upright_mesh = trimesh.Trimesh(points, mesh.faces, process=False)
    # Section heights avoid round values, at which a mesh often has a ring of vertices.
    outline = _compute_cross_section(upright_mesh, 0.4871 * length)
    shape = _normalise_outline(outline, length)
    shape.validate_geometry()
    for height in np.linspace(_END_MARGIN_MM, length - _END_MARGIN_MM, _SECTION_COUNT) + 0.00137:
        section = _compute_cross_section(upright_mesh, height)
        deviation = shapely.hausdorff_distance(outline.exterior, section.exterior)
        if deviation > _OUTLINE_TOLERANCE_MM:
            raise _create_non_prism_error(
                f"its outline changes by {deviation:.2g} mm at {height:.0f} mm from one end"
            )
    is_outside = ~shapely.contains_xy(outline.buffer(_OUTLINE_TOLERANCE_MM), *points[:, :2].T)
    if is_outside.any():
        raise _create_non_prism_error(
            f"it bulges at {points[is_outside, 2][0]:.0f} mm from one end"
        )
    return shape


def _compute_cross_section(mesh: trimesh.Trimesh, height: float) -> Polygon:
    """Return the outer boundary of the mesh's intersection with the plane z = `height`."""
    segments = trimesh.intersections.mesh_plane(mesh, (0, 0, 1), (0, 0, height))[..., :2]
    grid_size = min(1e-3, mesh.scale * 1e-5)
    # Intersecting segments is slow, so those of a fine mesh are first merged and simplified.
    chains = shapely.line_merge(shapely.multilinestrings(np.rint(segments / grid_size) * grid_size))
    chains = chains.simplify(grid_size, preserve_topology=False)
    walls = shapely.get_parts(shapely.union_all(chains, grid_size=grid_size))
    region: Any = shapely.union_all(shapely.get_parts(shapely.polygonize(walls)))
    if region.is_empty:
        raise PegboardError("The mesh has gaps in its walls. Export it as one closed solid.")
    if not isinstance(region, Polygon):
        raise _create_non_prism_error(
            f"it is in {len(region.geoms)} pieces at {height:.0f} mm from one end"
        )
    return Polygon(region.exterior).simplify(3 * grid_size)


def _normalise_outline(outline: Polygon, length: float) -> Shape:
    """Simplify and centre `outline`, with its longer side along y, as for the built-in parts."""
    tolerance = _MIN_SIMPLIFICATION_TOLERANCE_MM * min(outline.length / 100, 1)
    while len(get_polygon_vertices(simplified := outline.simplify(tolerance))) > MAX_VERTEX_COUNT:
        tolerance *= 1.5
    # A wider outline probably has the wrong units, which `validate_geometry` reports.
    width = max(np.ptp(get_polygon_vertices(simplified), axis=0))
    if tolerance > _OUTLINE_TOLERANCE_MM and width < 200:
        raise PegboardError(
            f"The outline needs over {MAX_VERTEX_COUNT} corners. Smooth its fine detail."
        )
    sides = np.diff(simplified.minimum_rotated_rectangle.exterior.coords[:3], axis=0)
    x, y = max(sides, key=lambda side: np.hypot(*side))
    points = get_polygon_vertices(affinity.rotate(simplified, np.arctan2(x, y), use_radians=True))
    points -= (points.min(0) + points.max(0)) / 2
    if np.abs(points).max() > 1e6 or length > 1e6:
        raise PegboardError("The part is over a kilometre across. Check the units.")
    return Shape(outline_mm=points.round(6).tolist(), length_mm=max(round(length, 4), 1e-4))


def _create_non_prism_error(reason: str) -> PegboardError:
    return PegboardError(
        f"The part is no prism: {reason}. Give the piece that enters the socket, with one outline "
        "all along. Its ends may have a chamfer or a fillet of up to 3 mm."
    )
