"""Stream clients that follow the web page's protocol, but draw nothing."""

import asyncio
import json
import time
from dataclasses import dataclass, field

from websockets.asyncio.client import connect

from server.streaming.frame_codec import HEADER_LENGTH

SLOW_LINK_BITS_PER_SECOND = 2e6


@dataclass
class ViewerStatistics:
    """What one viewer has received."""

    frame_ages_s: list[float] = field(default_factory=list)
    """From each frame's capture to its arrival."""
    low_quality_count: int = 0
    byte_count: int = 0

    def reset(self) -> None:
        self.frame_ages_s, self.low_quality_count, self.byte_count = [], 0, 0


async def watch_stream(
    url: str,
    headers: dict[str, str],
    statistics: ViewerStatistics,
    bits_per_second: float | None = None,
) -> None:
    """Receive frames until cancelled. `bits_per_second` simulates a link of that bandwidth."""
    async with connect(url, additional_headers=headers, proxy=None, max_size=None) as connection:
        await connection.send(json.dumps({"type": "watch", "view": "raw"}))
        async for message in connection:
            if bits_per_second:
                await asyncio.sleep(8 * len(message) / bits_per_second)
            if isinstance(message, str):
                await connection.send('{"type": "alive"}')
                continue
            # `decode_frame` would validate the masks too, on the cores that are being measured.
            header_end = HEADER_LENGTH.size + HEADER_LENGTH.unpack_from(message)[0]
            header = json.loads(message[HEADER_LENGTH.size : header_end])
            statistics.frame_ages_s.append(time.time() - header["captured"])
            statistics.low_quality_count += header["quality"] == "low"
            statistics.byte_count += len(message)
            await connection.send(json.dumps({"type": "ack", "sequence": header["sequence"]}))
