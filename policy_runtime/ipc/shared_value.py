"""A lock-free shared-memory register that holds the most recently written value."""

import pickle
import socket
from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise
from multiprocessing.sharedctypes import RawArray, RawValue
from typing import Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")
SLOT_COUNT = 3
_MAX_SEGMENT_COUNT = 31
"""A value is stored as one segment for its pickle, followed by one for each array buffer."""
_SEGMENT_ALIGNMENT_BYTES = 16


class WakeupSignal:
    """A selectable notification for one waiting process. No method blocks."""

    def __init__(self) -> None:
        self._sender, self._receiver = socket.socketpair()

    def fileno(self) -> int:
        """Return a file descriptor that is readable while notifications are pending."""
        return self._receiver.fileno()

    def notify(self) -> None:
        with suppress(BlockingIOError):
            self._sender.send(b"\0", socket.MSG_DONTWAIT)

    def drain(self) -> None:
        """Discard the pending notifications."""
        with suppress(BlockingIOError):
            self._receiver.recv(65536, socket.MSG_DONTWAIT)


class SharedValue(Generic[T]):
    """A register with one writer and any number of readers. Pass it to a process at its start.

    The writer cycles through `SLOT_COUNT` slots, and a reader retries if its slot may have been
    overwritten. There is no lock, so a killed or suspended process cannot block another. The
    memory is anonymous, so it is freed when the last process that maps it exits for any reason.
    """

    def __init__(self, capacity_bytes: int = 16_384) -> None:
        self.wakeup_signal = WakeupSignal()
        """Notified after each write."""
        self._slots = [RawArray("B", capacity_bytes) for _ in range(SLOT_COUNT)]
        self._write_count = RawValue("q", 0)
        self._slot_headers = [RawArray("q", 1 + _MAX_SEGMENT_COUNT) for _ in range(SLOT_COUNT)]
        """For each slot: the number of segments, then the end offset of each."""
        self._cached_version = 0
        self._cached_value: T | None = None

    @property
    def write_count(self) -> int:
        """The number of values written, which is also the version of the newest."""
        return self._write_count.value

    def write(self, value: T) -> None:
        """Publish `value`, which must be picklable and fit within the capacity."""
        # Arrays are serialized out of band, so that an image is copied only once on each side.
        buffers: list[pickle.PickleBuffer] = []
        segments = [memoryview(pickle.dumps(value, protocol=5, buffer_callback=buffers.append))]
        segments += [buffer.raw() for buffer in buffers]
        version, offsets = self._write_count.value + 1, [0]
        slot = memoryview(self._slots[version % SLOT_COUNT]).cast("B")
        for segment in segments:
            start = _align_offset(offsets[-1])
            offsets.append(start + len(segment))
            slot[start : offsets[-1]] = segment
        self._slot_headers[version % SLOT_COUNT][: len(offsets)] = [len(segments), *offsets[1:]]
        self._write_count.value = version
        self.wakeup_signal.notify()

    def read(self) -> T | None:
        """Return a copy of the newest value, or None before the first write.

        Repeated calls return the identical object until a newer value is written.
        """
        while (version := self._write_count.value) != self._cached_version:
            value = self._load_version(version, copy=True)
            if self._is_intact(version):
                self._cached_version, self._cached_value = version, value
                break
        return self._cached_value

    def read_zero_copy(self, transform: Callable[[T], R]) -> R | None:
        """Return `transform` of the newest value, or None before the first write.

        The value's arrays are views of the shared memory, so `transform` must neither retain nor
        modify them. It is called again if they were overwritten while it ran.
        """
        while version := self._write_count.value:
            value = self._load_version(version, copy=False)
            result = None if value is None else transform(value)
            if self._is_intact(version):
                return result
        return None

    def _load_version(self, version: int, copy: bool) -> T | None:
        segment_count, *end_offsets = self._slot_headers[version % SLOT_COUNT]
        offsets = [0, *end_offsets[:segment_count]]
        data = memoryview(self._slots[version % SLOT_COUNT]).cast("B")[: offsets[-1]]
        data = memoryview(bytearray(data)) if copy else data
        pickle_view, *buffers = (
            data[_align_offset(start) : end] for start, end in pairwise(offsets)
        )
        # Copy before the check, so that a partly overwritten pickle is never loaded.
        pickle_bytes = bytes(pickle_view)
        return pickle.loads(pickle_bytes, buffers=buffers) if self._is_intact(version) else None

    def _is_intact(self, version: int) -> bool:
        """Whether the writer cannot yet have begun to overwrite the slot of `version`."""
        return self._write_count.value - version < SLOT_COUNT - 1


def _align_offset(offset: int) -> int:
    """Round `offset` up to a multiple of the segment alignment."""
    return -(-offset // _SEGMENT_ALIGNMENT_BYTES) * _SEGMENT_ALIGNMENT_BYTES
