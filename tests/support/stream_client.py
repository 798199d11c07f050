"""A minimal client of the server's WebSocket stream."""

import json
from contextlib import contextmanager

from websockets.sync.client import connect

from server.streaming.frame_codec import decode_frame


@contextmanager
def watch_stream(live_server, view="raw"):
    """Yield a socket that is subscribed to `view`. Its `viewer` attribute is the viewer's id."""
    with connect(
        live_server.socket_url, additional_headers=live_server.headers, proxy=None
    ) as socket:
        socket.viewer = json.loads(socket.recv())["viewer"]
        socket.send(json.dumps({"type": "watch", "view": view}))
        yield socket


def receive_frame(socket, acknowledge=True):
    """Return the next frame's header, and a function that reads a `Span` of its payload."""
    while isinstance(message := socket.recv(60), str):
        socket.send('{"type": "alive"}')
    header, payload = decode_frame(message)
    if acknowledge:
        socket.send(json.dumps({"type": "ack", "sequence": header.sequence}))
    return header, lambda span: payload[span.offset : span.offset + span.length]
