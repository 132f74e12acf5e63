"""MCAP files through the `mcap` library, which can flush a chunk and writes checksums.

It and rosbags take several times as long to split a chunk into messages, so that is done here.
"""

import struct
from collections.abc import Mapping
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from mcap import records
from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.stream_reader import StreamReader
from mcap.writer import MCAP0_MAGIC, Writer
from rosbags.interfaces import Connection
from rosbags.rosbag2.storage_mcap import ChunkInfo, decompress
from zstandard import ZstdError

_RECORD_HEAD = 9  # bytes of a record's kind and length
_MESSAGE_KIND, _MESSAGE_HEAD = 0x05, 31
_MESSAGE = struct.Struct("<BQH4xQ")  # kind, length, channel and bag time


class McapStorage:
    """A storage plugin for rosbags' `Writer`, which goes on writing the bag's metadata."""

    def __init__(self, path: Path, compression: object) -> None:
        self.path = path / f"{path.name}.mcap"
        self._file = self.path.open("xb")
        self._writer = _started(self._file)
        self._schemas: dict[str, int] = {}
        self._channels: dict[int, int] = {}

    def add_msgtype(self, connection: Connection) -> None:
        name, definition = connection.msgtype, connection.msgdef.data.encode()
        self._schemas[name] = self._writer.register_schema(name, "ros2msg", definition)

    def add_connection(self, connection: Connection, offered_qos_profiles: str) -> None:
        self._channels[connection.id] = self._writer.register_channel(
            connection.topic,
            "cdr",
            self._schemas[connection.msgtype],
            {"offered_qos_profiles": offered_qos_profiles},
        )

    def write(self, connection: Connection, timestamp: int, data: bytes | memoryview) -> None:
        self._writer.add_message(self._channels[connection.id], timestamp, bytes(data), timestamp)

    def flush(self) -> None:
        self._writer.flush()

    def close(self, version: int, metadata: str) -> None:
        with self._file:
            self._writer.add_metadata("rosbag2", {"serialized_metadata": metadata})
            self._writer.finish()

    def abort(self) -> None:
        self._file.close()


def chunk_messages(
    file: BinaryIO, topics: Mapping[int, str], place: ChunkInfo
) -> list[tuple[str, int, bytes]]:
    """Topic, bag time and serialised message, for the channels that `topics` names."""
    file.seek(place.chunk_start_offset + _RECORD_HEAD)
    chunk = records.Chunk.read(ReadDataStream(BytesIO(file.read(place.chunk_length))))
    size = chunk.uncompressed_size
    data = decompress(chunk.data, chunk.compression, size, chunk.uncompressed_crc)
    data += bytes(_MESSAGE.size)  # a last record of another kind may be shorter than that
    messages, at, unpack = [], 0, _MESSAGE.unpack_from
    while at < size:
        kind, length, channel, time_ns = unpack(data, at)
        start, at = at + _MESSAGE_HEAD, at + _RECORD_HEAD + length
        if kind == _MESSAGE_KIND and channel in topics:
            messages.append((topics[channel], time_ns, data[start:at]))
    if at != size:
        raise ValueError("a record runs past the end of its chunk")
    return messages


def is_unfinished(path: Path) -> bool:
    """Whether it begins as an MCAP file and does not end as one, as when its writer was killed."""
    with path.open("rb") as file:
        starts_well = file.read(len(MCAP0_MAGIC)) == MCAP0_MAGIC
        file.seek(max(path.stat().st_size - len(MCAP0_MAGIC), len(MCAP0_MAGIC)))
        return starts_well and file.read() != MCAP0_MAGIC


def copy_whole_records(source: Path, target: Path) -> None:
    """Make a finished file of all that an unfinished one holds before its cut."""
    with source.open("rb") as cut, target.open("wb") as copy:
        writer = _started(copy)
        schemas, channels = {0: 0}, dict[int, int]()
        try:
            for r in StreamReader(cut, validate_crcs=True).records:
                if isinstance(r, records.Message):
                    writer.add_message(channels[r.channel_id], r.log_time, r.data, r.publish_time)
                elif isinstance(r, records.Schema) and r.id not in schemas:
                    schemas[r.id] = writer.register_schema(r.name, r.encoding, r.data)
                elif isinstance(r, records.Channel) and r.id not in channels:
                    channels[r.id] = writer.register_channel(
                        r.topic, r.message_encoding, schemas[r.schema_id], r.metadata
                    )
        except (McapError, ZstdError, ValueError, struct.error) as error:
            if cut.read(1):  # it is not the cut that failed
                raise ValueError(error) from None
        writer.finish()


def _started(file: BinaryIO) -> Writer:
    writer = Writer(file)
    writer.start(profile="ros2")
    return writer
