"""A ROS 1 bag, with its types and messages as ROS 2 has them."""

from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from rosbags.interfaces import Connection
from rosbags.rosbag1 import Reader, ReaderError
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, TypesysError, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from hri_active_inference.errors import HriError
from hri_active_inference.messages.layouts import own_store

from .storage import Message, Topic

_HEADER = "std_msgs/msg/Header"  # ROS 2's has no `seq`
_OF_ROS2 = (_HEADER, "builtin_interfaces/msg/Time", "builtin_interfaces/msg/Duration")
_RENAMED = {"tf/msg/tfMessage": "tf2_msgs/msg/TFMessage"}


class Ros1File:
    storage = "ROS 1"
    unfinished = False

    def __init__(self, path: Path, scratch: Callable[[], Path]) -> None:
        self._reader = Reader(path)
        try:
            self._reader.open()
        except ReaderError as error:
            raise HriError(
                f"it is not a readable ROS 1 bag ({error}); `rosbag reindex` mends one whose "
                "recorder was killed"
            ) from None
        self._stores: dict[int, Typestore] = {}
        self.topics = list(map(self._topic, self._reader.connections))
        self.span_ns = (self._reader.start_time, self._reader.end_time - 1)

    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        wanted = [entry for entry in self._reader.connections if entry.topic in topics]
        try:
            for entry, time_ns, raw in self._reader.messages(wanted) if wanted else ():
                cdr = self._stores[entry.id].ros1_to_cdr(raw, _name(entry))
                yield entry.topic, time_ns, bytes(cdr)
        except (ReaderError, SerdeError) as error:
            raise ValueError(error) from None

    def close(self) -> None:
        self._reader.close()

    def _topic(self, entry: Connection) -> Topic:
        store, name = get_typestore(Stores.EMPTY), _name(entry)
        try:
            types = get_types_from_msg(entry.msgdef.data, name)
            store.register(types | {each: own_store().fielddefs[each] for each in _OF_ROS2})
            definition = store.generate_msgdef(name, ros_version=2)[0]
            self._stores[entry.id] = store
        except TypesysError:
            definition = ""
        return Topic(entry.topic, name, definition, entry.msgcount)


def _name(entry: Connection) -> str:
    return _RENAMED.get(entry.msgtype, entry.msgtype)
