"""Core values to and from serialised messages, for nodes and bags alike.

rosbags serialises, as it is faster than rclpy and needs no ROS. A message's field fills the
dataclass field of the same name. A time `x` fills `x_ns`, and a header's stamp `stamp_ns`. A field
that an earlier version lacked keeps the dataclass's default.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import is_dataclass
from enum import IntEnum
from functools import cache
from operator import attrgetter
from typing import Any, NamedTuple, get_args, get_origin, get_type_hints

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.serde import SerdeError

from hri_active_inference.errors import HriError
from hri_active_inference.stamps import NS_PER_S
from hri_active_inference.synchrony import Window
from hri_active_inference.values import Agent, Pose

from . import topics
from .layouts import NEWEST_FIRST, VERSION, own_store

_TIME, _DURATION = "builtin_interfaces/msg/Time", "builtin_interfaces/msg/Duration"
_HEADER, _POSE = "std_msgs/msg/Header", "geometry_msgs/msg/Pose"
_POINT, _VECTOR = "geometry_msgs/msg/Point", "geometry_msgs/msg/Vector3"
_RENAMED: dict[type, dict[str, str]] = {
    Window: {"stamp_ns": "end_ns", "window_start_ns": "start_ns"}
}
_AGENT_CODES = {None: 0, Agent.SELF: 1, Agent.PARTNER: 2}


class _Converter(NamedTuple):
    write: Callable[[Any], Any]
    read: Callable[[Any], Any]


def encode(value: Any) -> bytes:
    """The serialised message of a core value. Gaze goes through `encode_gaze`."""
    kind: type = type(value)
    msgtype = topics.OF_VALUE[kind].msgtype
    message = _record(kind, msgtype, VERSION).write(value)
    return bytes(own_store().serialize_cdr(message, msgtype))


def decode(kind: type, raw: bytes) -> Any:
    """The core value of a serialised message, of this version or an earlier one."""
    topic = topics.OF_VALUE[kind]
    version, message = _deserialise(topic, raw)
    return _record(kind, topic.msgtype, version).read(message)


def version_of(kind: type, raw: bytes) -> int:
    """The newest version whose layout a serialised message has."""
    return _deserialise(topics.OF_VALUE[kind], raw)[0]


def _deserialise(topic: topics.Topic, raw: bytes) -> tuple[int, Any]:
    for version in NEWEST_FIRST:
        with suppress(SerdeError, IndexError):
            return version, own_store(version).deserialize_cdr(raw, topic.msgtype)
    raise HriError(f"a message on {topic.name} is damaged, or its text is not UTF-8")


def warm_up(kind: type) -> None:
    """Each type's converters are built at their first use, which must not be in a callback."""
    msgtype = topics.OF_VALUE[kind].msgtype
    own_store().get_msgdef(msgtype)
    _record(kind, msgtype, VERSION)


def nanoseconds(time: Any) -> int:
    """A `Time` or `Duration` message as a stamp."""
    return int(time.sec * NS_PER_S + time.nanosec)


def decode_pose(frame_id: str, pose: Any) -> Pose:
    p, q = pose.position, pose.orientation
    return Pose(frame_id, (p.x, p.y, p.z), (q.x, q.y, q.z, q.w))


@cache
def _record(kind: type, msgtype: str, version: int) -> _Converter:
    """Between a dataclass and a message."""
    message_class = own_store(version).types[msgtype]
    if not is_dataclass(kind):  # a bare number, in a message of one field
        return _Converter(message_class, attrgetter("data"))
    fields = [_field(kind, *field, version) for field in own_store(version).fielddefs[msgtype][1]]
    writers = [converter.write for _, converter in fields]
    readers = [(name, converter.read) for name, converter in fields if name]
    if "frame_id" in get_type_hints(kind):
        readers.append(("frame_id", _header_frame))
    return _Converter(
        lambda value: message_class(*[write(value) for write in writers]),
        lambda message: kind(**{name: read(message) for name, read in readers}),
    )


def _field(kind: type, field: str, layout: Any, version: int) -> tuple[str, _Converter]:
    """The attribute that a message's field fills, if any, and how: from whole to field and back."""
    hints, in_message = get_type_hints(kind), attrgetter(field)
    if field.startswith("has_"):
        optional = attrgetter(field.removeprefix("has_"))
        return "", _Converter(lambda value: optional(value) is not None, in_message)
    name = "stamp_ns" if layout[1] == _HEADER else field
    name += "_ns" if layout[1] in (_TIME, _DURATION) else ""
    name = _RENAMED.get(kind, {}).get(name, name)
    in_value = attrgetter(name)
    if layout[1] == _HEADER:
        header, time = own_store().types[_HEADER], _time(_TIME, int)
        frame = attrgetter("pose.frame_id") if "pose" in hints else _own_frame
        return name, _Converter(
            lambda value: header(time.write(in_value(value)), frame(value)),
            lambda message: time.read(message.header.stamp),
        )
    if layout[1] == _POSE:
        return name, _Converter(
            lambda value: _encode_pose(in_value(value)),
            lambda message: decode_pose(_header_frame(message), in_message(message)),
        )
    if hints[name] == float | None:
        is_set = attrgetter(f"has_{field}")
        return name, _Converter(
            lambda value: float(in_value(value) or 0),
            lambda message: in_message(message) if is_set(message) else None,
        )
    write, read = _converter(layout, hints[name], version)
    return name, _Converter(
        lambda value: write(in_value(value)), lambda message: read(in_message(message))
    )


def _own_frame(value: Any) -> str:
    return getattr(value, "frame_id", "")


def _header_frame(message: Any) -> str:
    """An item of a list has no header: its frame is the list's."""
    return str(message.header.frame_id) if hasattr(message, "header") else ""


def _converter(layout: Any, hint: Any, version: int) -> _Converter:
    node, detail = layout
    if node == Nodetype.BASE:
        return _scalar(detail[0], hint)
    if node != Nodetype.NAME:
        return _sequence(detail[0], hint, version)
    if detail in (_TIME, _DURATION):
        return _time(detail, hint)
    if detail in (_POINT, _VECTOR):
        vector = own_store().types[detail]
        return _Converter(lambda xyz: vector(*xyz), attrgetter("x", "y", "z"))
    return _record(hint, detail, version)


def _scalar(base: str, hint: Any) -> _Converter:
    """A code that this release does not know reads as "not set", which is always 0."""
    if hint == Agent | None:
        return _Converter(_AGENT_CODES.get, {n: who for who, n in _AGENT_CODES.items()}.get)
    if get_origin(hint) and base == "string":
        return _Converter(lambda mapping: json.dumps(dict(mapping)), _json_object)
    if issubclass(hint, IntEnum):
        members = {int(member): member for member in hint}
        return _Converter(int, lambda code: members.get(code, members[0]))
    return _Converter(hint, hint)


def _time(msgtype: str, hint: Any) -> _Converter:
    """An optional time is zero when it is not set."""
    time = own_store().types[msgtype]
    return _Converter(
        lambda stamp_ns: time(*divmod(int(stamp_ns or 0), NS_PER_S)),
        nanoseconds if hint is int else lambda message: nanoseconds(message) or None,
    )


def _sequence(item: Any, hint: Any, version: int) -> _Converter:
    if get_origin(hint) is not tuple:  # a mapping, as a list of messages with two fields
        pair = own_store().types[item[1]]
        both = attrgetter(*(name for name, _ in own_store().fielddefs[item[1]][1]))
        return _Converter(
            lambda mapping: [pair(*entry) for entry in mapping.items()],
            lambda messages: dict(map(both, messages)),
        )
    if get_args(hint)[0] is float:
        return _Converter(
            lambda numbers: np.array(numbers, np.float64), lambda array: tuple(array.tolist())
        )
    write, read = _converter(item, get_args(hint)[0], version)
    return _Converter(lambda items: list(map(write, items)), lambda items: tuple(map(read, items)))


def _encode_pose(pose: Pose) -> Any:
    types = own_store().types
    orientation = types["geometry_msgs/msg/Quaternion"](*pose.orientation)
    return types[_POSE](types[_POINT](*pose.position), orientation)


def _json_object(text: str) -> dict[str, Any]:
    try:
        return dict(json.loads(text))
    except (ValueError, TypeError, RecursionError):
        raise HriError("a Settings message's parameters are not a JSON object") from None
