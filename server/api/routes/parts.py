"""Routes that create, list, export and delete custom parts."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from server.api.dependencies import (
    PartsDep,
    PathId,
)
from server.api.responses import BINARY_REQUEST_BODY, create_attachment
from server.errors import convert_to_invalid_input
from server.messages.training import Draft, NewPart, StoredPart
from server.services.parts import build_draft
from sim_trainer.assemblies.custom.description import MeshFormat, Units
from sim_trainer.assemblies.custom.primitives import Sizes
from sim_trainer.constants import MM

router = APIRouter(prefix="/parts")


@router.post("/from-mesh", openapi_extra=BINARY_REQUEST_BODY)
async def draft_from_mesh(
    parts: PartsDep, request: Request, format: MeshFormat, units: Units
) -> Draft:
    """The body is the mesh file. Nothing is stored."""
    return await parts.draft_from_mesh(await request.body(), format, units)


@router.post("/from-sizes")
def draft_from_sizes(sizes: Sizes) -> Draft:
    with convert_to_invalid_input():
        return build_draft(sizes.to_shape())


@router.post("")
async def add_part(parts: PartsDep, new_part: NewPart) -> StoredPart:
    """Stores a draft's shape under a name, if the simulated hand can grasp it."""
    return await parts.add_part(new_part)


@router.get("")
def list_parts(parts: PartsDep) -> list[StoredPart]:
    return parts.list_parts()


@router.delete("/{id}", status_code=204)
def delete_part(parts: PartsDep, part_id: PathId) -> None:
    """Deletes a custom part. Its trials are kept, and each job has its own copy of it."""
    parts.delete_part(part_id)


@router.get("/{id}/part.stl", response_class=Response)
async def export_part_stl(parts: PartsDep, part_id: PathId) -> Response:
    part_name, stl = await parts.export_stl(part_id, None)
    return create_attachment(stl, f"{part_name}.stl")


@router.get("/{id}/socket.stl", response_class=Response)
async def export_socket_stl(
    parts: PartsDep, part_id: PathId, depth_mm: Annotated[float, Query(ge=2, le=100)] = 20
) -> Response:
    part_name, stl = await parts.export_stl(part_id, depth_mm * MM)
    return create_attachment(stl, f"{part_name} socket.stl")
