"""Which of a bag's topics is which input."""

from collections.abc import Collection, Mapping
from typing import Literal

from hri_active_inference.errors import HriError
from hri_active_inference.messages import topics

from .storage import Topic

ROLES = topics.named("gaze", "input")
# What the nodes published is read only from beside the inputs, and never guessed by its type.
_LIVE = topics.named("windows", "output", "answers")
DRIVER_MESSAGES: dict[str, Literal["vector", "pose"]] = {
    "geometry_msgs/msg/Vector3Stamped": "vector",
    "geometry_msgs/msg/PoseStamped": "pose",
}


def existing_topic(name: str, available: Mapping[str, Topic]) -> str:
    """The bag's spelling of a topic, with or without its first slash."""
    for spelling in (name, "/" + name, name.lstrip("/")):
        if spelling in available:
            return spelling
    raise HriError(f"it has no topic {name}; it has {', '.join(sorted(available)) or 'none'}")


def drivers_gaze(available: Mapping[str, Topic], skipped: Collection[str]) -> dict[str, str]:
    """Each role of gaze whose name only one topic has, if that holds a standard vector or pose."""
    found = {}
    for role in (role for role in topics.GAZE.values() if role not in skipped):
        named = [topic for name, topic in available.items() if _namespace(name, role) is not None]
        if len(named) == 1 and named[0].msgtype in DRIVER_MESSAGES and named[0].count:
            found[role] = named[0].name
    return found


def find_topics(
    available: Mapping[str, Topic], named: Mapping[str, str], skipped: Collection[str] = ()
) -> dict[str, str]:
    """Each role's topic: the one named, else by its name in any namespace, else by its type.

    A role that is named as "" has none.
    """
    if unknown := named.keys() - {*ROLES, *_LIVE}:
        raise HriError(f"'{min(unknown)}' is not an input; those are {', '.join(ROLES)}")
    found = {role: existing_topic(name, available) for role, name in named.items() if name}
    namespaces = {_namespace(name, role) for role, name in found.items()} - {None}
    open_roles = [role for role in ROLES if role not in named and role not in skipped]

    def unused(role: str) -> list[str]:
        typed = (
            name
            for name, topic in available.items()
            if topic.msgtype == topics.TOPICS[role].msgtype
        )
        return sorted(name for name in typed if name not in found.values())

    for role in open_roles:
        choices = [name for name in unused(role) if _namespace(name, role) is not None]
        choices = [name for name in choices if _namespace(name, role) in namespaces] or choices
        if len(choices) > 1:
            raise _ambiguous(role, choices)
        if choices:
            found[role] = choices[0]
    for role in open_roles:
        if role in found:
            continue
        choices = unused(role)
        if role in topics.GAZE.values():  # whose gaze it is cannot be told from its type
            choices = [name for name in choices if not name.endswith(tuple(topics.GAZE.values()))]
        if len(choices) > 1 or (choices and role in topics.GAZE.values()):
            raise _ambiguous(role, choices)
        if choices:
            found[role] = choices[0]
    return _live_topics(available, found.get(topics.OBJECT_EVENTS, ""), named) | found


def _live_topics(
    available: Mapping[str, Topic], events: str, named: Collection[str]
) -> dict[str, str]:
    namespace = _namespace(events, topics.OBJECT_EVENTS)
    return {
        role: name
        for role in _LIVE
        for name, topic in available.items()
        if role not in named and topic.msgtype == topics.TOPICS[role].msgtype
        if namespace and _namespace(name, role) == namespace
    }


def _namespace(name: str, role: str) -> str | None:
    name = "/" + name.lstrip("/")
    return name.removesuffix(role) if name.endswith("/" + role) else None


def _ambiguous(role: str, choices: list[str]) -> HriError:
    return HriError(
        f"{role} could be {' or '.join(choices)}; say which with `--topic {role}={choices[0]}`, "
        f"or that there is none with `--topic {role}=`"
    )
