"""The custom-part operations of the API: drafts, storage and STL export."""

import asyncio
from functools import lru_cache

import numpy as np
import shapely

from server.errors import convert_to_invalid_input
from server.messages.training import Draft, NewPart, StoredPart
from server.storage.parts import PartRepository
from server.workers.proxies import AssetProxy
from sim_trainer.assemblies.custom.description import CustomPart, MeshFormat, Shape, Units
from sim_trainer.assemblies.triangulation import get_polygon_vertices
from sim_trainer.constants import MM

_DRAFT_CLEARANCE_MM = 0.05


class PartService:
    """Manages custom parts. The methods that are not `async` block; call them from a thread."""

    def __init__(self, parts: PartRepository, assets: AssetProxy) -> None:
        self._parts = parts
        self._assets = assets

    async def draft_from_mesh(self, data: bytes, mesh_format: MeshFormat, units: Units) -> Draft:
        """Convert the content of a mesh file to a prism. Nothing is stored."""
        shape = await self._assets.read_mesh(data, mesh_format, units)
        return await asyncio.to_thread(build_draft, shape)

    async def add_part(self, new_part: NewPart) -> StoredPart:
        """Store a part, if the simulated hand can grasp it."""
        part = CustomPart(**new_part.model_dump())
        await self._assets.check_part(part)
        return await asyncio.to_thread(lambda: build_stored_part(self._parts.add_part(part), part))

    def list_parts(self) -> list[StoredPart]:
        parts_by_id = self._parts.parts_by_id
        return [build_stored_part(part_id, part) for part_id, part in parts_by_id.items()]

    def delete_part(self, part_id: int) -> None:
        self._parts.delete_part(part_id)

    async def export_stl(self, part_id: int, socket_depth: float | None) -> tuple[str, bytes]:
        """Return the part's name, and an STL of the part, or of its socket given a depth in m."""
        part = self._parts.get_part(part_id)
        return part.name, await self._assets.export_stl(part, socket_depth)


def build_draft(shape: Shape) -> Draft:
    """Describe `shape` and its socket plate. A shape without a clearance gets the minimum one."""
    fields = {"name": "draft", "clearance_mm": _DRAFT_CLEARANCE_MM} | shape.model_dump()
    with convert_to_invalid_input():
        part = CustomPart.model_validate(fields).to_part()
    outline_mm = (get_polygon_vertices(part.outline) / MM).round(4).tolist()
    plate_rings = shapely.get_rings(part.compute_socket_plate())
    return Draft(
        shape=Shape(outline_mm=outline_mm, length_mm=shape.length_mm),
        width_mm=shape.width_mm,
        symmetry=shape.symmetry,
        plastic_grams=shape.plastic_mass_g,
        plate_mm=[(np.array(ring.coords[:-1]) / MM).round(3).tolist() for ring in plate_rings],
    )


def build_stored_part(part_id: int, part: CustomPart) -> StoredPart:
    # `CustomPart` is not hashable, so its JSON is the cache key.
    return _build_stored_part_from_json(part_id, part.model_dump_json())


@lru_cache(512)
def _build_stored_part_from_json(part_id: int, description: str) -> StoredPart:
    part = CustomPart.model_validate_json(description)
    return StoredPart(
        **dict(build_draft(part)),
        id=part_id,
        name=part.name,
        clearance_mm=part.clearance_mm,
        mass_g=part.mass_g or part.plastic_mass_g,
    )
