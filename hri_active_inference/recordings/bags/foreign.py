"""Topics of other types as gaze, events and touches, by field path."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from typing import Any

import pandas as pd

from hri_active_inference.errors import HriError
from hri_active_inference.gaze import GazeStream
from hri_active_inference.gaze.stream import CHANNELS
from hri_active_inference.gaze.tf import RayTopic
from hri_active_inference.geometry.axes import from_ros
from hri_active_inference.geometry.frames import axes_of
from hri_active_inference.messages import decode_gaze, nanoseconds, topics
from hri_active_inference.parameters.devices import GazeTopicParameters
from hri_active_inference.recordings.bearings import facing_ahead
from hri_active_inference.recordings.gaze_columns import read_gaze
from hri_active_inference.recordings.mapping import EventFields, GazeFields, Timed, TouchFields
from hri_active_inference.recordings.recording import by_stamp
from hri_active_inference.recordings.tables.cells import Cells, Header
from hri_active_inference.recordings.tables.records import Records
from hri_active_inference.stamps import NS_PER_S, to_ns
from hri_active_inference.synchrony.own_axes import may_be_true_rays
from hri_active_inference.values import Agent, ObjectEvent, Pose, Touch

from . import tf_gaze
from .bag import Bag
from .definitions import differs_from_own
from .roles import DRIVER_MESSAGES, existing_topic
from .storage import Topic
from .tf_links import header_frame

BAG_TIME = "bag_time"
FRAME = "header.frame_id"
# Types whose meaning is fixed, so that naming the topic is enough.
STANDARD_GAZE: dict[str, dict[str, Any]] = {
    "geometry_msgs/msg/Vector3Stamped": {"direction": ("vector",)},
    "geometry_msgs/msg/PoseStamped": {
        "orientation": ("pose.orientation",),
        "origin": ("pose.position",),
        "length_unit": "m",
    },
}


def read_foreign(
    bag: Bag,
    sections: Mapping[str, Any],
    gaze: dict[Agent, GazeStream],
    values: dict[str, list[Any]],
) -> None:
    """Add what the sections, by role, describe to `gaze` and `values`."""
    for agent, role in topics.GAZE.items():
        if role in sections:
            stream = _gaze(bag, sections[role])
            gaze[agent] = replace(stream, stamp_ns=stream.stamp_ns + to_ns(sections[role].offset_s))
    if topics.OBJECT_EVENTS in sections:
        values[topics.OBJECT_EVENTS] = _events(bag, sections[topics.OBJECT_EVENTS])
    if topics.TOUCHES in sections:
        events = by_stamp(values.get(topics.OBJECT_EVENTS, ()))
        values[topics.TOUCHES] = [
            touch for fields in sections[topics.TOUCHES] for touch in _touches(bag, fields, events)
        ]


def fields_of(bag: Bag, topic: str, most: int | None = None) -> Records:
    """A topic's messages as rows, with `bag_time` beside their fields."""
    decode = bag.decoder(topic)
    rows = []
    for _, time_ns, raw in bag.messages([topic]):
        rows.append((time_ns, raw))
        if len(rows) == most:
            break
    return Records(
        lambda _: enumerate(rows, 1),
        lambda row: vars(decode(row[1])) | {BAG_TIME: row[0]},
        "message",
    )


@contextmanager
def _topic(bag: Bag, fields: Timed) -> Iterator[tuple[Records, Any]]:
    """The topic's rows, and the section with its time filled in."""
    if not fields.topic:
        raise HriError("each section of a bag's mapping needs a `topic`")
    name = existing_topic(fields.topic, bag.topics)
    try:
        source = fields_of(bag, name)
        header = Header(source.names)
        if source.names and not fields.time and "header.stamp" not in header:
            raise HriError(f"it has no header; give `time`: a field, or {BAG_TIME}")
        time = header.one(fields.time or "header.stamp") if source.names else ""
        unit = "ns" if time in (*source.ros_times, BAG_TIME, "") else fields.time_unit
        if unit is None:
            raise HriError(f"units are never guessed; give the `time_unit` of {time}")
        yield source, fields.model_copy(update={"time": time, "time_unit": unit})
    except HriError as error:
        raise HriError(f"{name}: {error}") from None
    bag.notes += [f"{name}: {note}" for note in source.notes]


def _gaze(bag: Bag, fields: GazeFields) -> GazeStream:
    if fields.frame:
        return tf_gaze.frame_gaze(bag, fields)
    if fields.face:
        return tf_gaze.face_gaze(bag, fields)
    if fields.joints:
        return tf_gaze.joint_gaze(bag, fields)
    is_plain = fields.model_fields_set <= {"topic", "fixed_frame", "offset_s"}
    with _topic(bag, fields) as (source, fields):
        if not source.names:
            raise HriError("it has no messages")
        topic = bag.topics[existing_topic(fields.topic, bag.topics)]
        if is_plain and topic.msgtype in DRIVER_MESSAGES:
            return _driver_gaze(bag, fields, topic)
        is_own_type = not fields.by_field and topic.msgtype not in STANDARD_GAZE
        if not fields.by_field:
            fields = fields.model_copy(update=_usual_fields(topic))
        if fields.fixed_frame or not (fields.axes or fields.on_screen):
            return _gaze_through_tf(bag, source, fields)
        if is_own_type and may_be_true_rays(sent := decode_gaze(_raw(bag, topic))):
            stream, places = read_gaze(source, fields, face_forward=False)
            channels: dict[str, Any] = {name: getattr(stream, name) for name in CHANNELS}
            return replace(sent[places - 1], stamp_ns=stream.stamp_ns, **channels)
        stream, _ = read_gaze(source, fields)
        return facing_ahead(stream, fields, source.notes, axes_are_known=is_own_type)


def _raw(bag: Bag, topic: Topic) -> list[bytes]:
    return [raw for _, _, raw in bag.messages([topic.name])]


def _driver_gaze(bag: Bag, fields: GazeFields, topic: Topic) -> GazeStream:
    """What the `gaze_topic` node makes of a topic."""
    parameters = GazeTopicParameters(gaze_message=DRIVER_MESSAGES[topic.msgtype])
    raws = _raw(bag, topic)
    frames, messages = set(map(header_frame, raws)), map(bag.decoder(topic.name), raws)
    stamped = ((nanoseconds(message.header.stamp), message) for message in messages)
    return tf_gaze.ray_gaze(bag, fields, parameters, frames, stamped, RayTopic.put)


def _gaze_through_tf(bag: Bag, source: Records, fields: GazeFields) -> GazeStream:
    frame = _frame(source)
    in_ros_axes = fields.model_copy(update={"axes": axes_of(frame)})
    stream, _ = read_gaze(source, in_ros_axes, face_forward=False)
    # TF wants the frame's own axes back. A pupil is in the headset, and does not go through it.
    channels = {
        name: values if name == "pupil_position" else from_ros(values, axes_of(frame))
        for name, values in stream.channels().items()
    }

    def put(rays: RayTopic, stamp_ns: int, row: int) -> None:
        rays.put_ray(stamp_ns, frame, {name: values[row] for name, values in channels.items()})

    rows = zip(stream.stamp_ns.tolist(), count())
    return tf_gaze.ray_gaze(bag, fields, GazeTopicParameters(), [frame], rows, put)


def _usual_fields(topic: Topic) -> dict[str, Any]:
    if topic.msgtype in STANDARD_GAZE:
        return STANDARD_GAZE[topic.msgtype]
    is_gaze = topic.msgtype == topics.TOPICS[topics.GAZE[Agent.SELF]].msgtype
    if is_gaze and not differs_from_own(topic.msgtype, topic.definition):
        channels = {channel: (channel,) for channel in CHANNELS}
        return channels | {"valid": ("valid",), "axes": "ros", "length_unit": "m"}
    raise HriError(f"say how to read a {topic.msgtype} with --map, which `hri-aif info` drafts")


def _frame(source: Records) -> str:
    column = Header(source.names).one(FRAME)
    frames = {name for chunk in source.read([column]) for name in chunk[column].unique()} - {""}
    if len(frames) > 1:
        raise HriError(f"its frame changes: {', '.join(sorted(frames)[:5])}")
    return str(min(frames, default=""))


def _rows(source: Records, fields: EventFields | TouchFields, names: Sequence[str]) -> Cells:
    """The messages that meet `when`."""
    header = Header(source.names)
    when = list(map(header.condition, fields.when))
    frame = pd.concat(source.read({fields.time, *names, *(c[0] for c in when)}, names))
    return Cells(frame[Cells(frame, source).holds(when)], source)


def _stamps(cells: Cells, fields: Timed) -> list[int]:
    assert fields.time_unit
    stamps, timed = cells.stamps(fields.time, fields.time_unit)
    if not (stamped := timed & (stamps != 0)).all():
        raise HriError(
            f"message {cells.places[stamped.argmin()]} has no stamp; use `time: {BAG_TIME}`"
        )
    return [stamp + to_ns(fields.offset_s) for stamp in stamps.tolist()]


def _events(bag: Bag, fields: EventFields) -> list[ObjectEvent]:
    with _topic(bag, fields) as (source, fields):
        if not fields.object_id or bool(fields.duration) == bool(fields.duration_s):
            raise HriError("events need an `object_id`, and either `duration` or `duration_s`")
        if not source.names:
            return []
        header = Header(source.names)
        asked = (fields.object_id, fields.event_id, fields.duration, fields.prior)
        column = {name: header.one(name) for name in (*asked, *fields.labels.values()) if name}
        position = header.vector(fields.position) if fields.position else []
        frame = [header.one(FRAME)] if position else []
        cells = _rows(source, fields, [*column.values(), *position, *frame])
        text = {name: cells.texts(found) for name, found in column.items()}
        durations = priors = [math.nan] * len(cells.places)
        if fields.duration:
            scale = NS_PER_S if column[fields.duration] in source.ros_times else 1
            durations = (cells.numbers(column[fields.duration]) / scale).tolist()
        if fields.prior:
            priors = cells.numbers(column[fields.prior]).tolist()
        poses = [Pose()] * len(cells.places)
        if position:
            points = map(tuple, cells.vectors(position).tolist())
            poses = list(map(Pose, cells.texts(*frame), points))
        events = []
        for row, stamp_ns in enumerate(_stamps(cells, fields)):
            duration_s = fields.duration_s or durations[row]
            if not 0 < duration_s < 1e9:
                raise HriError(f"message {cells.places[row]}: the duration is {duration_s:g} s")
            events.append(
                ObjectEvent(
                    stamp_ns=stamp_ns,
                    event_id=text[fields.event_id][row] if fields.event_id else str(row + 1),
                    object_id=text[fields.object_id][row],
                    duration_ns=to_ns(duration_s),
                    pose=poses[row],
                    prior=None if math.isnan(priors[row]) else priors[row],
                    labels={key: text[name][row] for key, name in fields.labels.items()},
                )
            )
        return events


def _touches(bag: Bag, fields: TouchFields, events: Sequence[ObjectEvent]) -> list[Touch]:
    with _topic(bag, fields) as (source, fields):
        if bool(fields.by) == bool(fields.who):
            raise HriError("touches need either `by` (self or partner) or the field `who`")
        if not source.names:
            return []
        header = Header(source.names)
        asked = (fields.who, fields.event_id, fields.object_id)
        column = {name: header.one(name) for name in asked if name}
        cells = _rows(source, fields, list(column.values()))
        text = {name: cells.texts(found) for name, found in column.items()}
        stamps = _stamps(cells, fields)
        agents = {fields.self_is.lower(): Agent.SELF, fields.partner_is.lower(): Agent.PARTNER}
        if strange := {who.lower() for who in text.get(fields.who, ())} - agents.keys():
            raise HriError(
                f"{fields.who} is '{min(strange)}'; give its values as `self_is` and `partner_is`, "
                "and leave others out with `when`"
            )
        whos = [agents[who.lower()] for who in text[fields.who]] if fields.who else None
        ids: Sequence[str | None] = text.get(fields.event_id) or _showings(
            events, stamps, text.get(fields.object_id)
        )
        if unplaced := ids.count(None):
            source.notes.append(f"dropped {unplaced} touches of objects that had not been shown")
        return [
            Touch(stamp_ns, event_id, whos[row] if whos else fields.by)
            for row, (stamp_ns, event_id) in enumerate(zip(stamps, ids, strict=True))
            if event_id is not None
        ]


def _showings(
    events: Sequence[ObjectEvent], stamps: Sequence[int], objects: Sequence[str] | None
) -> list[str | None]:
    """For each touch, the newest showing of its object. With no object, whichever is open."""
    if objects is None:
        return [""] * len(stamps)
    by_object: dict[str, list[ObjectEvent]] = {}
    for event in events:
        by_object.setdefault(event.object_id, []).append(event)
    ids: list[str | None] = []
    for stamp_ns, name in zip(stamps, objects, strict=True):
        before = bisect_right(by_object.get(name, []), stamp_ns, key=lambda event: event.stamp_ns)
        ids.append(by_object[name][before - 1].event_id if before else None)
    return ids
