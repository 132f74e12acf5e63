"""A first mapping for a bag, for its user to finish. It guesses no axes and no units."""

import re
import textwrap
from collections.abc import Iterator
from typing import Any

import yaml

from hri_active_inference.messages import topics
from hri_active_inference.messages.layouts import PACKAGE
from hri_active_inference.recordings.mapping import UNFILLED
from hri_active_inference.values import Agent

from . import tf_gaze
from .bag import Bag
from .definitions import differs_from_own
from .foreign import BAG_TIME, STANDARD_GAZE, fields_of

_SAMPLE = 20
_OWN_TYPES = {t.msgtype for t in topics.TOPICS.values() if t.msgtype.startswith(PACKAGE)}
_NO_INPUT = re.compile(r"(tf2_msgs|rcl_interfaces|rosgraph_msgs|sensor_msgs|diagnostic_msgs)/")
_PARTNER = re.compile(r"partner|human|person|user|other")


def draft_map(bag: Bag) -> str:
    """YAML, with every candidate topic's fields in comments below it."""
    fields = {name: fields_of(bag, name, _SAMPLE).names for name in _candidates(bag)}
    document: dict[str, Any] = {"version": 1}
    for section in _gaze_sections(bag, fields):
        is_partner = Agent.SELF.value in document or _PARTNER.search(section["topic"])
        document.setdefault((Agent.PARTNER if is_partner else Agent.SELF).value, section)
    if faces := tf_gaze.face_ids(bag):
        document.setdefault(Agent.PARTNER.value, {"face": UNFILLED if faces[1:] else faces[0]})
    for name, names in fields.items():
        if re.search(r"touch|contact|grasp", name):
            who = _like(r"who|agent|player", names)
            touch = _timed(name, names) | ({"who": who} if who != UNFILLED else {"by": UNFILLED})
            document.setdefault("touches", []).append(touch)
        elif re.search(r"event|object|trial|stimul|target|show", name):
            event = {"object_id": _like(r"object|name|data", names), "duration_s": UNFILLED}
            document.setdefault("events", _timed(name, names) | event)
    advice = (
        f"A draft: check who is self and who is partner, replace each {UNFILLED}, and delete what "
        "does not apply. docs/files.md explains each entry."
    )
    listed = [
        f"{name} ({bag.topics[name].msgtype}): {', '.join(names)}" for name, names in fields.items()
    ]
    listed += [f"ROS4HRI faces: {', '.join(faces)}"] * bool(faces)
    body = yaml.safe_dump(document, sort_keys=False, allow_unicode=True)
    return "".join([_comment(advice), body, *map(_comment, listed)])


def _candidates(bag: Bag) -> Iterator[str]:
    for name, topic in bag.topics.items():
        if topic.msgtype in _OWN_TYPES:
            if differs_from_own(topic.msgtype, topic.definition) and topic.count:
                yield name
        elif topic.count and bag.can_decode(name) and not _NO_INPUT.match(topic.msgtype):
            yield name


def _gaze_sections(bag: Bag, fields: dict[str, list[str]]) -> Iterator[dict[str, Any]]:
    """Topics that hold a vector; only those named like gaze, if there are any."""
    vectors = {
        name: [field[:-2] for field in names if field.endswith((".z", ".2"))]
        for name, names in fields.items()
    }
    named = [name for name in fields if re.search(r"gaze|eye", name + bag.topics[name].msgtype)]
    for name in named or filter(vectors.get, fields):
        section = _timed(name, fields[name])
        if bag.topics[name].msgtype not in STANDARD_GAZE:
            direction = _like(r"dir|gaze|vector|ray|forward", vectors[name])
            section |= {"direction": direction, "axes": UNFILLED}
            if (valid := _like(r"valid|tracked|^ok", fields[name])) != UNFILLED:
                section["valid"] = valid
        yield section


def _timed(topic: str, names: list[str]) -> dict[str, Any]:
    return {"topic": topic, "time": "header.stamp" if "header.stamp" in names else BAG_TIME}


def _like(pattern: str, names: list[str]) -> str:
    return next((name for name in names if re.search(pattern, name)), UNFILLED)


def _comment(text: str) -> str:
    return textwrap.fill(text, 100, initial_indent="# ", subsequent_indent="#   ") + "\n"
