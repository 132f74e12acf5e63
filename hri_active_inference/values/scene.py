"""What is known of the table and of the partner's part in it. Each `.msg` explains its fields."""

from dataclasses import dataclass, replace
from enum import IntEnum
from math import nan

from .agent import Agent
from .pose import Pose

FACE = "face"  # as the `object_id` of a look at the other's face


class ChangeKind(IntEnum):
    UNKNOWN = 0
    MOVED = 1
    GONE = 2


class ObjectState(IntEnum):
    UNKNOWN = 0
    IN_VIEW = 1
    HIDDEN = 2
    MOVED = 3
    HELD = 4
    GONE = 5


class Purpose(IntEnum):
    UNKNOWN = 0
    FACE = 1
    FOLLOW = 2
    BID = 3
    TARGET = 4
    TABLE = 5


@dataclass(frozen=True, slots=True)
class Glance:
    stamp_ns: int
    purpose: Purpose
    object_id: str = ""
    instance_id: str = ""
    alternatives: tuple[str, ...] = ()
    hides_partner_ns: int = 0


@dataclass(frozen=True, slots=True)
class Look:
    stamp_ns: int
    who: Agent | None
    object_id: str
    instance_id: str = ""
    valid_for_ns: int = 0


@dataclass(frozen=True, slots=True)
class Claim:
    stamp_ns: int
    event_id: str
    probability: float
    claimed: bool


@dataclass(frozen=True, slots=True)
class ObjectChange:
    stamp_ns: int
    event_id: str
    kind: ChangeKind


@dataclass(frozen=True, slots=True)
class TrustUpdate:
    stamp_ns: int
    partner_id: str
    foretold: float
    not_foretold: float


@dataclass(frozen=True, slots=True)
class SceneObject:
    instance_id: str
    object_id: str
    pose: Pose
    size: tuple[float, float, float]
    state: ObjectState
    claim: float = nan


@dataclass(frozen=True, slots=True)
class SceneObjects:
    stamp_ns: int
    objects: tuple[SceneObject, ...]
    frame_id: str = ""

    def __post_init__(self) -> None:
        """A message names the frame only once, and an object must keep it when it is passed on."""
        if self.frame_id and not all(each.pose.frame_id for each in self.objects):
            framed = tuple(
                replace(each, pose=replace(each.pose, frame_id=each.pose.frame_id or self.frame_id))
                for each in self.objects
            )
            object.__setattr__(self, "objects", framed)
