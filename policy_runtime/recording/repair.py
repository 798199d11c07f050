"""Repair of a recording that a crash truncated, so that every MCAP reader can open it."""

import logging
import shutil
import struct
from contextlib import suppress
from pathlib import Path

from mcap.exceptions import McapError
from mcap.records import Channel, Message, Metadata, Schema
from mcap.stream_reader import CRCValidationError, StreamReader
from mcap.writer import MCAP0_MAGIC, Writer
from zstandard import ZstdError

from policy_runtime.utils.atomic_files import open_atomic

logger = logging.getLogger(__name__)

CORRUPTION_ERRORS = (McapError, CRCValidationError, ZstdError, struct.error, ValueError)
"""The exceptions that reading a truncated or corrupt recording can raise."""


def repair_recording(path: Path) -> None:
    """Rewrite a file that has no footer, with its readable records and an index.

    The original is kept beside it, with the suffix `.torn`. A complete file is left unchanged.
    """
    with path.open("rb") as source:
        # A complete file ends with the magic bytes. Offset 0 would match those at its start.
        source.seek(max(path.stat().st_size - len(MCAP0_MAGIC), 1))
        if source.read() == MCAP0_MAGIC:
            return
        source.seek(0)
        with open_atomic(path) as destination:
            writer = Writer(destination, chunk_size=2**18)
            writer.start()
            with suppress(*CORRUPTION_ERRORS):
                _copy_records(StreamReader(source, validate_crcs=True), writer)
            writer.finish()
            shutil.copyfile(path, path.with_suffix(".torn"))
    logger.info("Repaired the truncated recording %s", path.name)


def _copy_records(reader: StreamReader, writer: Writer) -> None:
    # These map the source's IDs to the writer's. Schema 0 means that a channel has no schema.
    schema_ids, channel_ids = {0: 0}, {}
    for record in reader.records:
        match record:
            case Metadata():
                writer.add_metadata(record.name, record.metadata)
            case Schema() if record.id not in schema_ids:
                schema_ids[record.id] = writer.register_schema(
                    record.name, record.encoding, record.data
                )
            case Channel() if record.id not in channel_ids:
                channel_ids[record.id] = writer.register_channel(
                    record.topic, record.message_encoding, schema_ids[record.schema_id]
                )
            case Message():
                channel_id = channel_ids[record.channel_id]
                writer.add_message(channel_id, record.log_time, record.data, record.publish_time)
