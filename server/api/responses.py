"""File uploads and downloads."""

from urllib.parse import quote

from fastapi import Response

BINARY_MEDIA_TYPE = "application/octet-stream"
BINARY_REQUEST_BODY = {
    "requestBody": {
        "required": True,
        "content": {BINARY_MEDIA_TYPE: {"schema": {"type": "string", "format": "binary"}}},
    }
}
"""The `openapi_extra` of a route whose body is a file."""


def create_attachment(content: bytes, filename: str) -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(filename, safe='')}"
    return Response(
        content, media_type=BINARY_MEDIA_TYPE, headers={"Content-Disposition": disposition}
    )
