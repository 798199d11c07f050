"""An HTTP/1.1 protocol that records when the first byte of each request arrived."""

import time
from typing import Any

import h11
from starlette.types import Receive, Scope, Send
from uvicorn.protocols.http.h11_impl import H11Protocol

from server.cell.authorization import REQUEST_ARRIVAL_TIME


class TimestampingProtocol(H11Protocol):
    """Sets `REQUEST_ARRIVAL_TIME` for the task that handles each request.

    An ASGI middleware cannot do this: it runs only once the headers are complete, and for a
    pipelined request only once the preceding response has been sent.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._arrival_time, self._is_pipelined = 0.0, False
        self._inner_app, self.app = self.app, self._run_app

    def data_received(self, data: bytes) -> None:
        is_first_byte = self.conn.their_state is h11.IDLE and not self.conn.trailing_data[0]
        # Pipelined requests wait unread in the socket, so they keep the earlier timestamp.
        if is_first_byte and not self._is_pipelined:
            self._arrival_time = time.monotonic()
        super().data_received(data)

    def on_response_complete(self) -> None:
        if self.conn.their_state is h11.DONE and self.conn.trailing_data[0]:
            self._is_pipelined = True
        super().on_response_complete()

    async def _run_app(self, scope: Scope, receive: Receive, send: Send) -> None:
        REQUEST_ARRIVAL_TIME.set(self._arrival_time)
        await self._inner_app(scope, receive, send)
