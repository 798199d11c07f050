"""The ASGI application and its uvicorn server."""

import socket
import threading
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

import uvicorn
from fastapi import FastAPI
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp

from server.api.auth import AuthMiddleware, ViewOnlyMiddleware
from server.api.error_handlers import install_error_handlers
from server.api.http_protocol import TimestampingProtocol
from server.api.middleware import SecurityHeadersMiddleware
from server.api.request_limits import RequestLimitMiddleware
from server.api.routes.router import router
from server.api.static_files import StaticFilesMiddleware
from server.schema import build_openapi_schema
from server.streaming.frame_codec import warm_up_frame_encoder
from server.streaming.hub import MAX_MESSAGE_BYTES


def create_api(services: Mapping[type, object], token: str, host_names: list[str]) -> ASGIApp:
    """Return the application. The middleware wraps all of it, so no route can bypass a check.

    Args:
        services: The instances that routes receive, by the type that they declare.
        token: The operator's token.
        host_names: Accepted in the Host header, besides IP addresses and this computer's names.
    """
    # FastAPI's own documentation page loads scripts from other hosts, and it builds the schema on
    # the event loop.
    api = FastAPI(openapi_url=None)
    api.state.services = services
    api.include_router(router)
    api.add_api_route("/openapi.json", _get_openapi_schema)
    install_error_handlers(api)
    authenticated_app = StaticFilesMiddleware(ViewOnlyMiddleware(RequestLimitMiddleware(api)))
    return SecurityHeadersMiddleware(AuthMiddleware(authenticated_app, token, host_names))


def _get_openapi_schema() -> Response:
    return JSONResponse(build_openapi_schema())


def build_uvicorn_config(app: ASGIApp, **tls_options: Any) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        http=TimestampingProtocol,
        lifespan="off",
        # With these settings no URL is logged, and therefore no token.
        access_log=False,
        log_level="warning",
        # JPEG data does not compress, and each viewer's copy would be compressed separately.
        ws_per_message_deflate=False,
        ws_max_size=MAX_MESSAGE_BYTES,
        timeout_graceful_shutdown=2,
        **tls_options,
    )


class WebServer(uvicorn.Server):
    """A uvicorn server that stops the arm before it waits for any connection to close."""

    def __init__(
        self,
        config: uvicorn.Config,
        stop_activity: Callable[[], Awaitable[None]],
        close_services: Callable[[], None],
    ) -> None:
        super().__init__(config)
        self._stop_activity = stop_activity
        self._close_services = close_services

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        # Only point clouds need the kernels, and those need masks, so video need not wait.
        threading.Thread(target=warm_up_frame_encoder, daemon=True).start()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await self._stop_activity()
        await super().shutdown(sockets)
        # The caller cannot do this: uvicorn raises the signal again once this method returns.
        self._close_services()
