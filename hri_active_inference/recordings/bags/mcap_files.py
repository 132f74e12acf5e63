"""MCAP files through the `mcap` library, which can flush a chunk and writes checksums.

Whole files are read with rosbags, which is three times as fast at that.
"""

import struct
from pathlib import Path
from typing import BinaryIO

from mcap import records
from mcap.exceptions import McapError
from mcap.stream_reader import StreamReader
from mcap.writer import MCAP0_MAGIC, Writer
from rosbags.interfaces import Connection
from zstandard import ZstdError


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
