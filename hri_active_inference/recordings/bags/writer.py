"""Writing bags that `ros2 bag play` plays."""

import heapq
import sqlite3
from collections.abc import Iterable, Iterator
from itertools import repeat
from operator import itemgetter
from pathlib import Path
from typing import Any

from rosbags import interfaces as bag_types
from rosbags.rosbag2 import StoragePlugin, Writer, WriterError
from tqdm import tqdm

from hri_active_inference.errors import HriError
from hri_active_inference.gaze import GazeStream
from hri_active_inference.messages import encode, encode_gaze, topics
from hri_active_inference.messages.layouts import own_store
from hri_active_inference.recordings.clocks import in_stamp_order, span_ns
from hri_active_inference.recordings.recording import Recording, by_stamp
from hri_active_inference.session.arrival import as_sent
from hri_active_inference.stamps import LAST_STAMP_NS
from hri_active_inference.synchrony import Window
from hri_active_inference.values import RECORDER, TouchSensing
from hri_active_inference.writing import new_path, refuse_existing

from .bag import OFFSET_ENTRY
from .implied import with_settings_spelt_out
from .mcap_files import McapStorage

STORAGES = {"mcap": StoragePlugin.MCAP, "sqlite3": StoragePlugin.SQLITE3}
# Version 9 spells QoS in a way that Humble and Iron cannot read; later distros read both.
_METADATA_VERSION: Any = 8


class _Writer(Writer):
    STORAGE_PLUGINS = {**Writer.STORAGE_PLUGINS, StoragePlugin.MCAP: McapStorage}  # noqa: RUF012


class BagWriter:
    """Writes a new bag. Use it in a `with`; the bag is finished however that ends.

    Topics are relative names such as `self/gaze`, or absolute ones. With MCAP storage, a killed
    process loses at most what it wrote since `flush`.
    """

    def __init__(self, path: Path | str, storage: str = "mcap", clock_offset_ns: int = 0) -> None:
        self.path = Path(path)
        if storage not in STORAGES:
            raise HriError(f"unknown storage '{storage}'; choose {' or '.join(STORAGES)}")
        if storage == "sqlite3" and set(str(path)) & set("?#%"):  # rosbags opens it as a URI
            raise HriError(f"{path}: the path of a sqlite3 bag cannot hold ?, # or %")
        refuse_existing(self.path)
        self._writer = _Writer(path, version=_METADATA_VERSION, storage_plugin=STORAGES[storage])
        self._writer.set_custom_data(OFFSET_ENTRY, str(clock_offset_ns))
        self._connections: dict[str, bag_types.Connection] = {}

    def __enter__(self) -> "BagWriter":
        try:
            self._writer.open()
        except WriterError as error:
            raise HriError(str(error)) from None
        return self

    def __exit__(self, *_: object) -> None:
        if not any(self._writer.counts.values()):
            self._writer.min_timestamp = 0
        self._writer.close()

    def add_topic(self, topic: str, msgtype: str | None = None) -> None:
        """Create a topic, so that the bag has it even if it stays empty."""
        plain = topic.lstrip("/")
        if "/" + plain not in self._connections:
            known = topics.find(plain)
            latched = known.latched if known else plain.endswith("tf_static")
            self._connections["/" + plain] = self._writer.add_connection(
                "/" + plain,
                known.msgtype if known and not msgtype else str(msgtype),
                typestore=own_store(),
                offered_qos_profiles=[_reliable(latched)],
            )
        self._connections[topic] = self._connections["/" + plain]

    def write(
        self, topic: str, stamp_ns: int, raw: bytes | memoryview, msgtype: str | None = None
    ) -> None:
        """Write a serialised message, with `stamp_ns` as its bag time."""
        if topic not in self._connections:
            self.add_topic(topic, msgtype)
        self._writer.write(self._connections[topic], int(stamp_ns), raw)

    def flush(self) -> None:
        if isinstance(storage := self._writer.storage, McapStorage):
            storage.flush()


def write_bag(
    path: Path | str,
    recording: Recording,
    storage: str = "mcap",
    *,
    clock_offset_ns: int = 0,
    progress: bool = False,
) -> None:
    """Write a recording in stamp order. The bag appears whole or not at all."""
    path, recording = Path(path), with_settings_spelt_out(recording)
    refuse_existing(path)
    first_ns, last_ns = span_ns(recording) or (1, 1)
    if first_ns <= 0 or last_ns > LAST_STAMP_NS:
        raise HriError(
            f"{path}: a bag's stamps must lie after 0, which means no clock, and by 2038"
        )
    values: dict[str, list[Any]] = {} if recording.touches is None else {topics.TOUCHES: []}
    inputs = [*recording.events, *(recording.touches or ()), *recording.other_inputs]
    if values and not recording.touches and not recording.of(TouchSensing):
        inputs.append(TouchSensing(first_ns, RECORDER, sensed=True))  # no touch shows that
    for value in (*by_stamp(inputs), *recording.windows, *recording.outputs, *recording.answers):
        values.setdefault(topics.OF_VALUE[type(value)].name, []).append(value)
    gaze = {topics.GAZE[agent]: stream for agent, stream in recording.gaze.items()}
    with new_path(path) as staged:
        try:
            with BagWriter(staged, storage, clock_offset_ns) as writer:
                for topic in (*gaze, *values):
                    writer.add_topic(topic)
                merged = heapq.merge(
                    *(_value_messages(*item, first_ns) for item in values.items()),
                    *(_gaze_messages(*item) for item in gaze.items()),
                    key=itemgetter(1),
                )
                total = sum(map(len, (gaze | values).values()))
                for message in tqdm(
                    merged,
                    "writing",
                    total,
                    False,
                    unit=" messages",
                    disable=None if progress else True,
                ):
                    writer.write(*message)
        except sqlite3.Error as error:  # how it tells of a full disk
            raise OSError(str(error)) from None


def _gaze_messages(topic: str, stream: GazeStream) -> Iterator[tuple[str, int, bytes]]:
    stream = in_stamp_order(stream)
    return zip(repeat(topic), map(int, stream.stamp_ns), encode_gaze(stream))


def _value_messages(
    topic: str, values: Iterable[Any], first_ns: int
) -> Iterator[tuple[str, int, bytes]]:
    for value in values:
        due_ns = value.closed_ns if isinstance(value, Window) else value.stamp_ns
        # Settings may date from long before, and a player would wait that long.
        yield topic, max(due_ns, first_ns), encode(as_sent(value))


def _reliable(latched: bool) -> bag_types.Qos:
    durability, unset = bag_types.QosDurability, bag_types.QosTime(0, 0)
    return bag_types.Qos(
        history=bag_types.QosHistory.KEEP_LAST,
        depth=100,
        reliability=bag_types.QosReliability.RELIABLE,
        durability=durability.TRANSIENT_LOCAL if latched else durability.VOLATILE,
        deadline=unset,
        lifespan=unset,
        liveliness=bag_types.QosLiveliness.AUTOMATIC,
        liveliness_lease_duration=unset,
        avoid_ros_namespace_conventions=False,
    )
