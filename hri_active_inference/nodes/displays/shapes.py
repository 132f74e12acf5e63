"""The markers that stand for objects, claims, looks, hands and intentions."""

from collections.abc import Iterator, Mapping
from math import isfinite

from geometry_msgs.msg import Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker

from hri_active_inference.nodes.common import wire
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import (
    Action,
    Agent,
    Intention,
    Look,
    ObjectState,
    Pose,
    SceneObject,
    SceneObjects,
)

Colour = tuple[float, float, float]

_LIFETIME_NS = to_ns(0.3)  # a marker that is not drawn again fades, so nothing old stays in view
_BLUE, _ORANGE = (0.16, 0.44, 0.86), (0.9, 0.45, 0.1)
_GREY, _RED = (0.6, 0.6, 0.6), (0.85, 0.15, 0.15)
_GREEN, _YELLOW, _PURPLE = (0.2, 0.65, 0.35), (0.9, 0.8, 0.2), (0.6, 0.35, 0.75)
AGENT_COLOURS = {Agent.SELF: _BLUE, Agent.PARTNER: _ORANGE}
_ACTION_COLOURS = {Action.TOUCH: _BLUE, Action.WITHDRAW: _RED}
_STATE_COLOURS = {
    ObjectState.IN_VIEW: _GREEN,
    ObjectState.MOVED: _YELLOW,
    ObjectState.HELD: _PURPLE,
    ObjectState.GONE: _RED,
}
_UNKNOWN_SIZE = (0.08, 0.08, 0.08)
_LEAST_CLAIM = 0.1
_MOST_NAMED = 30  # more names than this would hide the table
_DISC_HEIGHTS_M = {Agent.SELF: 0.015, Agent.PARTNER: 0.03}


def marker(
    group: str, number: int, kind: int, pose: Pose, rgb: Colour, alpha: float = 0.9
) -> Marker:
    return Marker(
        header=wire.header(0, pose.frame_id),  # stamp 0: wherever the frame is now
        ns=group,
        id=number,
        type=kind,
        pose=wire.pose(pose),
        color=ColorRGBA(r=rgb[0], g=rgb[1], b=rgb[2], a=alpha),
        lifetime=wire.duration(_LIFETIME_NS),
    )


def of_intention(number: int, intention: Intention) -> list[Marker]:
    pose = Pose(intention.pose.frame_id, intention.pose.position)
    colour = _ACTION_COLOURS.get(intention.action, _GREY)
    ball = _sized(marker("intentions", number, Marker.SPHERE, pose, colour), 0.07, 0.07, 0.07)
    text = f"{intention.object_id}\n{intention.action.name}\n{intention.reason}"
    return [ball, _label("reasons", number, _above(pose, 0.1), colour, text)]


def of_hand(number: int, pose: Pose) -> Marker:
    return _sized(marker("hands", number, Marker.SPHERE, pose, _ORANGE), 0.05, 0.05, 0.05)


def of_table(table: SceneObjects, looks: Mapping[Agent, Look]) -> Iterator[Marker]:
    for number, thing in enumerate(table.objects):
        pose = Pose(table.frame_id, thing.pose.position, thing.pose.orientation)
        size = thing.size if any(thing.size) else _UNKNOWN_SIZE
        if not all(map(isfinite, pose.position + pose.orientation + size)):
            continue
        colour = _STATE_COLOURS.get(thing.state, _GREY)
        yield _sized(marker("objects", number, Marker.CUBE, pose, colour, 0.4), *size)
        if len(table.objects) <= _MOST_NAMED or thing.state is not ObjectState.IN_VIEW:
            text = f"{thing.object_id}\n{thing.state.name}"
            yield _label("states", number, _above(pose, -size[2] / 2 - 0.03), colour, text)
        if thing.claim >= _LEAST_CLAIM:
            halo = marker("claims", number, Marker.SPHERE, pose, _ORANGE, 0.6 * min(thing.claim, 1))
            yield _sized(halo, *(2 * edge for edge in size))
        for who, look in looks.items():
            if _is_at(look, thing):
                over = _above(pose, size[2] / 2 + _DISC_HEIGHTS_M[who])
                disc = marker(
                    f"{who.value} look", number, Marker.CYLINDER, over, AGENT_COLOURS[who]
                )
                yield _sized(disc, max(size), max(size), 0.005)


def _is_at(look: Look, thing: SceneObject) -> bool:
    if look.instance_id:
        return look.instance_id == thing.instance_id
    return look.object_id == thing.object_id


def _above(pose: Pose, height_m: float) -> Pose:
    x, y, z = pose.position
    return Pose(pose.frame_id, (x, y, z + height_m))


def _sized(shape: Marker, x: float, y: float, z: float) -> Marker:
    """RViz refuses a shape with an edge of zero."""
    shape.scale = Vector3(x=max(x, 0.001), y=max(y, 0.001), z=max(z, 0.001))
    return shape


def _label(group: str, number: int, pose: Pose, colour: Colour, text: str) -> Marker:
    label = marker(group, number, Marker.TEXT_VIEW_FACING, pose, colour)
    label.text, label.scale.z = text, 0.03
    return label
