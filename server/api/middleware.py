"""The base class of middleware that may answer a request itself, and the security headers."""

from abc import ABC, abstractmethod

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

SECURITY_HEADERS = {
    # Nothing loads from another host, and no other site can frame the page to hijack a click.
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data: blob:; font-src 'self' data:; "
        "style-src 'self' 'unsafe-inline'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


class InterceptingMiddleware(ABC):
    """Inspects each request's headers before its body is read."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        handler: ASGIApp | None = None
        if scope["type"] != "lifespan":
            handler = self.intercept_request(HTTPConnection(scope))
        if handler and scope["type"] == "websocket":
            handler = WebSocketClose()
        await (handler or self._app)(scope, receive, send)

    @abstractmethod
    def intercept_request(self, request: HTTPConnection) -> Response | None:
        """Return a response, or None to pass the request on. A response closes a WebSocket."""


class SecurityHeadersMiddleware:
    """Adds `SECURITY_HEADERS` to every HTTP response."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(SECURITY_HEADERS)
            await send(message)

        await self._app(scope, receive, send_with_headers)
