"""The boxes that hands and gaze are followed among, and each partner's follower of them."""

from dataclasses import dataclass
from math import dist, isfinite

from hri_active_inference.parameters.scene import FollowParameters
from hri_active_inference.parameters.table import TableParameters
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import FACE, Agent, Look, ObjectEvent, Pose

from .boxes import Box, Point
from .follower import Follower
from .instances import MAX_INSTANCES, NO_SIZE, Instance
from .showings import MAX_SHOWINGS

_FACE_M = 0.2
_REPEAT_LOOK_NS = to_ns(0.25)
_LOOK_VALID_NS = to_ns(0.6)  # a look outlasts a blink, and ends soon after its tracker does


@dataclass(frozen=True, slots=True)
class Target:
    object_id: str
    instance_id: str
    pose: Pose
    size: Point
    is_lying: bool = True


class Targets:
    def __init__(self, parameters: TableParameters) -> None:
        self._sizes = parameters.sizes()
        follow, most = FollowParameters.pick(parameters), MAX_INSTANCES + MAX_SHOWINGS + 1
        self._followers = {who: Follower(follow, max_boxes=most) for who in Agent}
        self._stale: set[Agent] = set()  # whose follower has older boxes than these
        self._looks: dict[Agent, Look] = {}  # as last told
        self.by_id: dict[str, Target] = {}
        self.eyes: dict[Agent, Point] = {}

    def follower(self, who: Agent) -> Follower:
        if who in self._stale:
            self._stale.remove(who)
            boxes = [
                Box(name, each.pose.position, each.size, each.pose.orientation, each.is_lying)
                for name, each in self.by_id.items()
            ]
            if face := self.eyes.get(who.other):
                boxes.append(Box(FACE, face, _FACE_M, takeable=False))
            self._followers[who].set_boxes(boxes)
        return self._followers[who]

    def put_instance(self, instance: Instance) -> None:
        """One that is on the move can be looked at, but not touched or claimed."""
        name, pose = instance.instance_id, Pose("", instance.place, instance.orientation)
        size = instance.size if any(instance.size) else self._size_of(instance.object_id)
        self._put(name, Target(instance.object_id, name, pose, size, instance.is_lying))

    def put_event(self, event: ObjectEvent) -> str:
        """Add the object of an event that no detector sees. Events of one object share a box."""
        name = f"event {event.instance_id or (event.object_id, event.pose.position)}"
        pose = event.pose if any(event.pose.orientation) else Pose("", event.pose.position)
        size = self._size_of(event.object_id)
        self._put(name, Target(event.object_id, event.instance_id, pose, size))
        return name

    def remove(self, name: str) -> None:
        if self.by_id.pop(name, None):
            self._stale = set(Agent)

    def move(self, name: str, centre: Point) -> None:
        for follower in self._followers.values():
            follower.move_box(name, centre)

    def add_gaze(self, stamp_ns: int, who: Agent, origin: Point, direction: Point) -> bool:
        """Returns whether the ray was valid."""
        self.follower(who).add_gaze(stamp_ns, origin, direction)
        if not (all(map(isfinite, origin + direction)) and any(direction)):
            return False
        if who not in self.eyes:
            self._stale.add(who.other)
        if who not in self.eyes or dist(self.eyes[who], origin) > _FACE_M / 20:
            self.eyes[who] = origin
            self._followers[who.other].move_box(FACE, origin)
        return True

    def tell_look(self, now_ns: int, who: Agent) -> list[Look]:
        """Each change, and the same again while it lasts. Lost gaze is told by silence."""
        look = self._followers[who].open_look()
        name = look.object_id if look else ""
        target = self.by_id.get(name)
        at = (target.object_id, target.instance_id) if target else (name, "")
        told = self._looks.get(who)
        is_fresh = told is not None and now_ns - told.stamp_ns < _REPEAT_LOOK_NS
        if told and is_fresh and (told.object_id, told.instance_id) == at:
            return []
        self._looks[who] = Look(now_ns, who, *at, _LOOK_VALID_NS)
        return [self._looks[who]]

    def _put(self, name: str, target: Target) -> None:
        if self.by_id.get(name) != target:
            self.by_id[name], self._stale = target, set(Agent)

    def _size_of(self, object_id: str) -> Point:
        return self._sizes.get(object_id, NO_SIZE)
