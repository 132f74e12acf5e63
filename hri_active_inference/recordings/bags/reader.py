"""A bag as a `Recording`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from hri_active_inference.errors import HriError
from hri_active_inference.gaze import GazeStream
from hri_active_inference.messages import decode, decode_gaze, topics, version_of
from hri_active_inference.recordings import clocks
from hri_active_inference.recordings.mapping import GazeFields, SourceMap
from hri_active_inference.recordings.recording import Recording, by_stamp
from hri_active_inference.stamps import to_seconds
from hri_active_inference.values import Agent, Look, ObjectEvent, Settings, Stamps

from . import tf_gaze
from .bag import Bag
from .definitions import differs_from_own
from .implied import FIRST_VERSION_SETTINGS, BagClock, with_implied_inputs
from .roles import drivers_gaze, existing_topic, find_topics

_CHUNK = 16384
_TRIAL_ROLES = (topics.OBJECT_EVENTS, topics.TOUCHES)
_TF_SOURCES = ("face:", "frame:")


def read_bag(
    path: Path | str,
    mapping: SourceMap | Mapping[str, str] | None = None,
    *,
    msg_paths: Sequence[Path] = (),
) -> Recording:
    """Read a folder or a bare storage file. `mapping` may be just `{input: bag topic}`."""
    if not isinstance(mapping, SourceMap):
        mapping = SourceMap(topics=dict(mapping or {}))
    with Bag(path, msg_paths) as bag:
        recording = read_inputs(bag, mapping)
        refuse_empty(recording)
    return recording


def refuse_empty(recording: Recording) -> None:
    others = [*recording.of(Settings), *recording.of(Look)]
    if not (recording.gaze or recording.events or recording.touches or others):
        raise HriError(
            "it holds no gaze, events or touches that are recognised; `hri-aif info` lists its "
            "topics, and drafts a mapping for --map"
        )


def read_inputs(bag: Bag, mapping: SourceMap) -> Recording:
    """What an open bag holds of the nodes' inputs, which may be nothing."""
    named, foreign = _split(bag, mapping)
    found = find_topics(bag.topics, named, foreign)
    gaze, values, times, is_first_version = _read_own_types(bag, found)
    clock = BagClock.of(values.get(topics.OBJECT_EVENTS, ()), times.get(topics.OBJECT_EVENTS, ()))
    for role in values.keys() & set(topics.named("input")):
        values[role] = list(map(clock.stamped, values[role], times[role]))
    if Agent.PARTNER not in gaze and not {*named, *foreign} & {topics.GAZE[Agent.PARTNER]}:
        gaze[Agent.PARTNER] = tf_gaze.face_gaze(bag, GazeFields())
    if foreign:
        from .foreign import read_foreign  # loads pandas

        read_foreign(bag, foreign, gaze, values)
    gaze = {agent: _tidy(bag, stream, agent) for agent, stream in gaze.items() if len(stream)}
    events = values.get(topics.OBJECT_EVENTS, [])
    if not gaze:
        _refuse_loop(np.array([event.stamp_ns for event in events], np.int64), "the events")
    if skipped := [
        f"{topic.name} ({topic.msgtype})"
        for topic in bag.topics.values()
        if topic.count and not bag.can_decode(topic.name)
    ]:
        bag.notes.append(f"skipped {', '.join(skipped)}, for which it has no definition")
    others = [role for role in topics.named("input") if role not in _TRIAL_ROLES]
    recording = Recording(
        gaze=gaze,
        events=by_stamp(events),
        touches=by_stamp(values[topics.TOUCHES]) if topics.TOUCHES in values else None,
        other_inputs=by_stamp(value for role in others for value in values.get(role, ())),
        # Gaze that is read in another way is not what the windows were measured from.
        windows=()
        if foreign.keys() & set(topics.named("gaze"))
        else values.get(topics.SYNCHRONY, ()),
        outputs=by_stamp(
            value for role in topics.named("output") for value in values.get(role, ())
        ),
        implied_settings=FIRST_VERSION_SETTINGS if is_first_version else {},
        notes=[f"{bag.path}: {note}" for note in bag.notes],
        answers=by_stamp(values.get(topics.ANSWERS, ())),
    )
    return with_implied_inputs(recording, clock, bag.span_ns)


def _split(bag: Bag, mapping: SourceMap) -> tuple[dict[str, str], dict[str, Any]]:
    """The roles that are only renamed, and the sections of those that are in another form."""
    sections: dict[str, Any] = {topics.GAZE[agent]: mapping.gaze_of(agent) for agent in Agent}
    sections |= {topics.OBJECT_EVENTS: mapping.events, topics.TOUCHES: mapping.touches}
    foreign = {role: section for role, section in sections.items() if section}
    named = {}
    for role, name in (drivers_gaze(bag.topics, foreign) | mapping.topics).items():
        foreign.pop(role, None)
        if role not in topics.GAZE.values() or not name:
            named[role] = name
        elif name.startswith(_TF_SOURCES):
            kind, _, which = name.partition(":")
            foreign[role] = GazeFields.model_validate({kind: which})
        elif bag.topics[existing_topic(name, bag.topics)].msgtype == topics.TOPICS[role].msgtype:
            named[role] = name
        else:
            foreign[role] = GazeFields(topic=name)
    return named, foreign


def _read_own_types(
    bag: Bag, found: Mapping[str, str]
) -> tuple[dict[Agent, GazeStream], dict[str, list[Any]], dict[str, list[int]], bool]:
    """Gaze; by role, the other values and their bag times; and whether events are of version 1."""
    for role, name in found.items():
        topic = bag.topics[name]
        if topic.msgtype != topics.TOPICS[role].msgtype or differs_from_own(
            topic.msgtype, topic.definition
        ):
            raise HriError(
                f"{name} holds a {topic.msgtype} that differs from this release's "
                f"{topics.TOPICS[role].msgtype}; say how to read it with --map, which "
                "`hri-aif info` drafts"
            )
    raws: dict[str, list[bytes]] = {name: [] for name in found.values()}
    sides = {agent: found[role] for agent, role in topics.GAZE.items() if role in found}
    parts: dict[str, list[GazeStream]] = {name: [] for name in sides.values()}

    def decode_pending(name: str) -> None:
        if not parts[name] and not bag.topics[name].definition:
            bag.decoder(name)(raws[name][0])  # refuses a message of another length
        parts[name].append(decode_gaze(raws[name]))
        raws[name].clear()

    arrivals: dict[str, list[int]] = {name: [] for name in raws if name not in parts}
    for name, time_ns, raw in bag.messages(raws):
        pending = raws[name]
        pending.append(raw)
        if name in arrivals:
            arrivals[name].append(time_ns)
        elif len(pending) == _CHUNK:
            decode_pending(name)
    streams = {}
    for name in list(parts):
        if raws[name]:
            decode_pending(name)
        streams[name] = GazeStream.concatenate(parts.pop(name))
    values = {
        role: [decode(topics.TOPICS[role].value, raw) for raw in raws[name]]
        for role, name in found.items()
        if name not in streams
    }
    times = {role: arrivals[found[role]] for role in values}
    events = raws.get(found.get(topics.OBJECT_EVENTS, ""))
    is_first_version = bool(events and version_of(ObjectEvent, events[0]) == 1)
    gaze = {agent: streams[name] for agent, name in sides.items()}
    return gaze, values, times, is_first_version


def _tidy(bag: Bag, stream: GazeStream, agent: Agent) -> GazeStream:
    role, has_stamp = topics.GAZE[agent], stream.stamp_ns != 0
    if not has_stamp.any():
        raise HriError(f"every stamp of {role} is 0; use `time: bag_time` in a mapping for --map")
    if not has_stamp.all():
        bag.notes.append(
            f"dropped {(~has_stamp).sum()} samples of {role} stamped 0, which means no clock"
        )
        stream = stream[has_stamp]
    if (strays := clocks.strays(stream.stamp_ns)).any():
        bag.notes.append(f"dropped {strays.sum()} samples of {role} stamped far from all others")
        stream = stream[~strays]
    _refuse_loop(stream.stamp_ns, role)
    stream = clocks.in_stamp_order(stream)
    if (np.diff(stream.stamp_ns) > clocks.MAX_GAP_NS).any():
        raise HriError(
            f"the stamps of {role} jump by more than a day, so they are not of one clock"
        )
    return stream


def _refuse_loop(stamps: Stamps, what: str) -> None:
    if (at := clocks.restart(stamps)) is not None:
        raise HriError(
            f"the stamps of {what} jump back from {to_seconds(int(stamps[:at].max())):.3f} s to "
            f"{to_seconds(stamps[at]):.3f} s at message {at + 1}, as when a loop or a restarted "
            "clock is recorded; split the bag there"
        )
