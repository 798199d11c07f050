"""Authentication, and the view-only token's restrictions. Both wrap every route."""

import hashlib
import hmac
import ipaddress
import secrets
import socket
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp

from server.api.error_handlers import create_problem_response
from server.api.middleware import InterceptingMiddleware
from server.api.static_files import PAGE_FILES, is_static_request

VIEW_ONLY_SCOPE_KEY = "view_only"
"""The ASGI scope's entry for whether the request has the view-only token."""
VIEW_ONLY_ROUTES = {("GET", "/api/status"), ("POST", "/api/stop"), (None, "/api/stream")}
"""The methods and paths that the view-only token may use. A WebSocket has no method."""
_SIGNED_OUT_HTML = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Pegboard</title>
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="dark">
<main style="font: 16px system-ui; margin: 20vh auto; max-width: 28em; padding: 1em">
<h1>Signed out</h1><p>Open the link that <code>pegboard serve</code> printed.</p></main>"""


class AuthMiddleware(InterceptingMiddleware):
    """Checks the Host, the Origin and the token.

    A script sends the token as a bearer. A browser exchanges it at `/?token=` for a cookie, which
    holds the token's digest.
    """

    def __init__(self, app: ASGIApp, token: str, host_names: list[str]) -> None:
        super().__init__(app)
        self._operator_digest = _compute_digest(token)
        self._view_only_digest = _compute_digest(derive_view_token(token))
        self._host_names = {
            name.lower() for name in ("localhost", socket.gethostname(), *host_names)
        }

    def intercept_request(self, request: HTTPConnection) -> Response | None:
        host = request.headers.get("host", "")
        if not self._is_allowed_host(host):
            detail = "This server does not go by that name. Use its IP address."
            return create_problem_response(403, detail)
        allowed_origins = (f"http://{host}", f"https://{host}")
        if request.headers.get("origin", allowed_origins[0]) not in allowed_origins:
            return create_problem_response(403, "Pages from other sites may not use this server.")

        # Browsers share cookies between ports, so each server needs its own cookie name.
        cookie_name = f"pegboard-{_compute_digest(host)[:8]}"
        path, is_static = request.scope["path"], is_static_request(request)
        if is_static and path == "/" and "token" in request.query_params:
            return self._sign_in(request, cookie_name)

        scheme, _, bearer_token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            digest = _compute_digest(bearer_token)
        else:
            digest = request.cookies.get(cookie_name, "")
        is_view_only = _is_equal(digest, self._view_only_digest)
        request.scope[VIEW_ONLY_SCOPE_KEY] = is_view_only
        if is_view_only or _is_equal(digest, self._operator_digest):
            return None
        if is_static and path in PAGE_FILES:
            return HTMLResponse(_SIGNED_OUT_HTML, 401)
        return create_problem_response(
            401, "Open the link that `pegboard serve` printed, or send its token as a bearer."
        )

    def _sign_in(self, request: HTTPConnection, cookie_name: str) -> Response:
        digest = _compute_digest(request.query_params["token"])
        is_view_only = _is_equal(digest, self._view_only_digest)
        if is_view_only and _is_equal(request.cookies.get(cookie_name, ""), self._operator_digest):
            # Tabs share the cookie. Only the new tab becomes view-only, through its URL.
            return RedirectResponse("/?view-only", 303)
        response = RedirectResponse("/", 303)
        if is_view_only or _is_equal(digest, self._operator_digest):
            is_https = request.scope["scheme"] == "https"
            # With "strict", the redirect would omit the cookie if the link was on another site.
            response.set_cookie(cookie_name, digest, httponly=True, samesite="lax", secure=is_https)
        return response

    def _is_allowed_host(self, host: str) -> bool:
        """Allow known names and any IP address: DNS rebinding needs a foreign host name."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._host_names or bool(ipaddress.ip_address(name))
        except ValueError:
            return False


class ViewOnlyMiddleware(InterceptingMiddleware):
    """Restricts the view-only token to `VIEW_ONLY_ROUTES`. It runs behind `AuthMiddleware`."""

    def intercept_request(self, request: HTTPConnection) -> Response | None:
        scope = request.scope
        route = scope.get("method"), scope["path"]
        if scope[VIEW_ONLY_SCOPE_KEY] and route not in VIEW_ONLY_ROUTES:
            return create_problem_response(403, "This link can watch and stop, and nothing more.")
        return None


def derive_view_token(token: str) -> str:
    """Return the view-only token. It is valid as long as `token` is, and does not reveal it."""
    return hmac.new(token.encode(), b"view only", "sha256").hexdigest()[:32]


def _is_equal(digest: str, expected_digest: str) -> bool:
    """Compare in constant time."""
    return secrets.compare_digest(digest.encode(), expected_digest.encode())


def _compute_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
