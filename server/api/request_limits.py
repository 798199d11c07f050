"""Refuses an oversized request body before any of it is read."""

from starlette.requests import HTTPConnection
from starlette.responses import Response

from server.api.error_handlers import create_problem_response
from server.api.middleware import InterceptingMiddleware
from server.storage.bundles import MAX_BUNDLE_BYTES
from sim_trainer.assemblies.custom.description import MAX_MESH_BYTES

MAX_BODY_BYTES = 64_000
MAX_UPLOAD_BYTES = {"/api/parts/from-mesh": MAX_MESH_BYTES, "/api/library": MAX_BUNDLE_BYTES}
"""The limits of the paths that accept a file."""


class RequestLimitMiddleware(InterceptingMiddleware):
    """Requires a Content-Length within the limit of the request's path."""

    def intercept_request(self, request: HTTPConnection) -> Response | None:
        if "transfer-encoding" in request.headers:
            return create_problem_response(411, "Send the body with a Content-Length.")
        max_bytes = MAX_UPLOAD_BYTES.get(request.scope["path"], MAX_BODY_BYTES)
        if int(request.headers.get("content-length", 0)) > max_bytes:
            detail = f"The body is larger than {max_bytes:,} bytes. Send less."
            return create_problem_response(413, detail)
        return None
