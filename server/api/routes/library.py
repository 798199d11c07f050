"""Routes that list, export, import and delete policies."""

import io
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from server.api.dependencies import (
    LibraryServiceDep,
    PolicySelectionDep,
)
from server.api.responses import BINARY_REQUEST_BODY, create_attachment
from server.messages.training import PolicyEntry, PolicyName

router = APIRouter(prefix="/library")
PolicyNameQuery = Annotated[PolicyName, Query()]


@router.get("")
def list_library(library: LibraryServiceDep) -> list[PolicyEntry]:
    return library.list_entries()


@router.get("/bundle.zip", response_class=Response)
def export_policy(library: LibraryServiceDep, name: PolicyNameQuery) -> Response:
    return create_attachment(library.export_policy(name), f"{name}.zip")


@router.delete("", status_code=204)
async def delete_policy(policy_selection: PolicySelectionDep, name: PolicyNameQuery) -> None:
    """Deletes a policy and keeps its trials. A shipped policy, or one in use, is refused."""
    await policy_selection.delete_policy(name)


@router.post("", openapi_extra=BINARY_REQUEST_BODY)
async def import_policy(
    library: LibraryServiceDep, request: Request, name: PolicyNameQuery
) -> PolicyEntry:
    """The body is the zip file. If another policy has the name, a number is appended to it."""
    # Joining all chunks at once would block the event loop, which renews the arm's permit.
    zip_file = io.BytesIO()
    async for chunk in request.stream():
        zip_file.write(chunk)
    return await library.import_policy(zip_file, name)
