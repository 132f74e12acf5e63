"""One moment at the table, as the 3D scene takes it. All is in one frame, in metres."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import isfinite
from typing import Any

import numpy as np

from hri_active_inference.values import Agent, ObjectState, Pose, SceneObject

from .ledger import Ledger
from .traces import number

_MOST_OBJECTS = 200
_MARGIN_M = 0.25  # of a table that is known only from what lies on it

Point = Sequence[float]


@dataclass
class TableView:
    """What is not known stays empty, and is not drawn."""

    table: tuple[Point, Point] | None = None  # the lowest and highest corners of its board
    objects: Sequence[SceneObject] = ()
    rays: dict[Agent, tuple[Point, Point]] = field(default_factory=dict)  # origin and direction
    hands: Sequence[Point] = ()  # the partner's
    looks: dict[Agent, str] = field(default_factory=dict)  # at which instance
    robot: str = ""  # the key of its `RobotDrawing`
    anchor: tuple[str, Pose] | None = None  # one of the robot's links, and where that is
    joints: Mapping[str, float] = field(default_factory=dict)

    def view(self, ledger: Ledger) -> dict[str, Any]:
        rays = {who.value: [_point(part) for part in ray] for who, ray in self.rays.items()}
        shown = [thing for thing in self.objects if _is_drawn(thing)][:_MOST_OBJECTS]
        link, pose = self.anchor or ("", None)
        return {
            "table": self.table and [_point(corner) for corner in self.table],
            "objects": [self._object(thing, ledger) for thing in shown],
            "rays": {who: ray for who, ray in rays.items() if all(ray)},
            "hands": [_point(hand) for hand in self.hands],
            "robot": self.robot,
            "anchor": pose and {"link": link, **_placed(pose)},
            "joints": {n: number(q) for n, q in self.joints.items() if isfinite(q)},
        }

    def _object(self, thing: SceneObject, ledger: Ledger) -> dict[str, Any]:
        return _placed(thing.pose) | {
            "id": thing.instance_id,
            "name": thing.object_id,
            "size": _point(thing.size),
            "is_seen": thing.state is not ObjectState.HIDDEN,
            "whose": ledger.whose_instance(thing.instance_id, thing.object_id),
            "is_claimed": thing.claim > 0.5,
            "looked_at_by": [
                who.value for who, at in self.looks.items() if at == thing.instance_id
            ],
        }


def table_under(objects: Sequence[SceneObject]) -> tuple[Point, Point] | None:
    if not (lying := [thing for thing in objects if _is_drawn(thing)]):
        return None
    centres = np.array([thing.pose.position for thing in lying])
    top = min(thing.pose.position[2] - thing.size[2] / 2 for thing in lying)
    low, high = centres.min(axis=0) - _MARGIN_M, centres.max(axis=0) + _MARGIN_M
    return (*low[:2], top), (*high[:2], top)


def _is_drawn(thing: SceneObject) -> bool:
    numbers = *thing.pose.position, *thing.pose.orientation, *thing.size
    return thing.state is not ObjectState.GONE and all(map(isfinite, numbers))


def _placed(pose: Pose) -> dict[str, Any]:
    return {"position": _point(pose.position), "orientation": _point(pose.orientation)}


def _point(values: Point) -> list[float] | None:
    return [round(float(value), 3) for value in values] if all(map(isfinite, values)) else None
