"""Serves the built frontend. It runs behind authentication."""

from functools import lru_cache
from pathlib import Path

from starlette.requests import HTTPConnection
from starlette.responses import FileResponse, Response

from server.api.error_handlers import create_problem_response
from server.api.middleware import InterceptingMiddleware

STATIC_DIRECTORY = Path(__file__).parents[1] / "static"
PAGE_FILES = {"/": "/index.html", "/docs": "/docs.html"}
"""The file that is served at each page's URL path."""


class StaticFilesMiddleware(InterceptingMiddleware):
    """Looks paths up in an index of `STATIC_DIRECTORY`, so no request can name another file."""

    def intercept_request(self, request: HTTPConnection) -> Response | None:
        if not is_static_request(request):
            return None
        path: str = request.scope["path"]
        if file := _get_file_index().get(PAGE_FILES.get(path, path)):
            return FileResponse(file, headers={"Cache-Control": "no-cache"})
        if path == "/":
            return create_problem_response(503, "The page has not been built. Run `make install`.")
        return None


def is_static_request(request: HTTPConnection) -> bool:
    """Return whether `request` reads a path outside the API."""
    scope = request.scope
    return scope.get("method") in ("GET", "HEAD") and not scope["path"].startswith("/api/")


def _get_file_index() -> dict[str, Path]:
    try:
        return _build_file_index((STATIC_DIRECTORY / "index.html").stat().st_mtime_ns)
    except FileNotFoundError:
        return {}


@lru_cache(1)
def _build_file_index(build_time_ns: int) -> dict[str, Path]:
    """Map URL paths to files. `build_time_ns` is the cache key, so that a rebuild is noticed."""
    files = STATIC_DIRECTORY.rglob("*.*")
    return {f"/{file.relative_to(STATIC_DIRECTORY)}": file for file in files}
