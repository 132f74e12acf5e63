"""One storage file of a bag, read in the order in which it was written.

`rosbags.Reader` sorts by bag time, which hides a recorded loop, and it neither opens the MCAP
nor sees the write-ahead log that a killed recorder leaves.
"""

import shutil
import sqlite3
import sys
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from operator import attrgetter
from pathlib import Path

from rosbags.rosbag2.storage_mcap import Channel, McapReader, Schema

from .mcap_files import chunk_messages, copy_whole_records, is_unfinished

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

Message = tuple[str, int, bytes]  # topic, bag time, serialised message


@dataclass(frozen=True)
class Topic:
    name: str
    msgtype: str
    definition: str  # empty if the bag holds none
    count: int


class _Schemas(dict[int, Schema]):
    """rosbag2 stores a definition that it did not find as `unknown`, on which rosbags fails."""

    def __setitem__(self, key: int, schema: Schema) -> None:
        is_known = schema.encoding in ("ros2msg", "ros2idl", "omgidl")
        super().__setitem__(key, schema if is_known else Schema(key, schema.name, "ros2msg", ""))


class _Channels(dict[int, Channel]):
    """Without their QoS, which is of no use offline, and slower to parse than a short bag."""

    def __setitem__(self, key: int, channel: Channel) -> None:
        super().__setitem__(key, channel._replace(metadata=b""))


class McapFile:
    storage = "mcap"

    def __init__(self, path: Path, scratch: Callable[[], Path]) -> None:
        self.unfinished = is_unfinished(path)
        if self.unfinished:
            cut, path = path, scratch() / path.name
            copy_whole_records(cut, path)
        self._reader = McapReader(path)
        self._reader.schemas, self._reader.channels = _Schemas(), _Channels()
        self._reader.open()
        self.topics = [
            Topic(entry.topic, entry.msgtype, entry.msgdef.data, self._count(entry.id))
            for entry in self._reader.connections
        ]
        statistics = self._reader.statistics
        assert statistics
        self.span_ns = (statistics.start_time, statistics.end_time)

    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        reader = self._reader
        wanted = [entry for entry in reader.connections if entry.topic in topics]
        names = {entry.id: entry.topic for entry in wanted}
        chunks = [chunk for chunk in reader.chunks if chunk.channel_count.keys() & names]
        indexed = sum(chunk.channel_count.get(key, 0) for chunk in chunks for key in names)
        if indexed != sum(map(self._count, names)):  # it was written without chunks or indexes
            return ((e.topic, time_ns, raw) for e, time_ns, raw in reader.messages_scan(wanted))
        assert reader.bio
        chunks.sort(key=attrgetter("chunk_start_offset"))
        return chain.from_iterable(map(partial(chunk_messages, reader.bio, names), chunks))

    def close(self) -> None:
        self._reader.close()

    def _count(self, channel: int) -> int:
        assert self._reader.statistics
        return self._reader.statistics.channel_message_counts.get(channel, 0)


class SqliteFile:
    storage = "sqlite3"
    unfinished = False

    def __init__(self, path: Path, scratch: Callable[[], Path]) -> None:
        logs = [log for end in ("-wal", "-journal") if (log := Path(f"{path}{end}")).exists()]
        if logs:  # sqlite applies them on opening, which must not change the user's bag
            folder = scratch()
            for file in (path, *logs):
                shutil.copyfile(file, folder / file.name)
            self._database = sqlite3.connect(folder / path.name)
        else:
            self._database = sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)
        query = self._database.execute
        definitions = {}
        if query("SELECT 1 FROM sqlite_master WHERE name = 'message_definitions'").fetchone():
            definitions = dict(
                query("SELECT topic_type, encoded_message_definition FROM message_definitions")
            )
        counts = dict(query("SELECT topic_id, count(*) FROM messages GROUP BY topic_id"))
        rows = query("SELECT id, name, type FROM topics").fetchall()
        self._names = {key: name for key, name, _ in rows}
        self.topics = [
            Topic(name, msgtype, definitions.get(msgtype, ""), counts.get(key, 0))
            for key, name, msgtype in rows
        ]
        self.span_ns: tuple[int, int] = query(
            "SELECT (SELECT min(timestamp) FROM messages), (SELECT max(timestamp) FROM messages)"
        ).fetchone()

    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        keys = [key for key, name in self._names.items() if name in topics]
        query = "SELECT topic_id, timestamp, data FROM messages WHERE topic_id IN ({}) ORDER BY id"
        rows = self._database.execute(query.format(",".join("?" * len(keys))), keys)
        for key, time_ns, raw in rows:
            yield self._names[key], time_ns, raw

    def close(self) -> None:
        self._database.close()
