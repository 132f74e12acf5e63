"""What goes into and comes out of a session. The `.msg` of the same name explains each field."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any
from uuid import uuid4

from .agent import Agent
from .pose import Pose
from .scene import Claim, Glance, Look, ObjectChange, TrustUpdate

RECORDER = "recorder"  # as the `source` of what a recording says of itself


class Action(IntEnum):
    NONE = 0
    LEAVE = 1
    TOUCH = 2
    WITHDRAW = 3


class ReachState(IntEnum):
    UNKNOWN = 0
    STARTED = 1
    COMPLETED = 2
    FAILED = 3
    ABORTED = 4


class Hands(IntEnum):
    UNTRACKED = 0
    FREE = 1
    BUSY = 2


class NoticeKind(IntEnum):
    UNKNOWN = 0
    BEGAN = 1
    ENDED = 2
    INTERRUPTED = 3
    LOST = 4


@dataclass(frozen=True, slots=True)
class ObjectEvent:
    stamp_ns: int
    event_id: str
    object_id: str
    duration_ns: int
    pose: Pose = field(default_factory=Pose)
    prior: float | None = None
    features: tuple[str, ...] = ()
    labels: Mapping[str, str] = field(default_factory=dict)
    instance_id: str = ""
    rank: int = 0
    last_rank: int = 0


@dataclass(frozen=True, slots=True)
class Touch:
    stamp_ns: int
    event_id: str
    who: Agent | None  # None: the sender did not say
    timed: bool = True  # False: it came with no usable stamp, and has that of its arrival


@dataclass(frozen=True, slots=True)
class Reach:
    stamp_ns: int
    event_id: str
    state: ReachState
    detail: str = ""


@dataclass(frozen=True, slots=True)
class Settings:
    stamp_ns: int
    source: str
    revision: int
    partner_id: str
    parameters: Mapping[str, Any]
    beliefs: str = ""
    run_id: str = ""


def new_run_id(node: str) -> str:
    return f"{node} {uuid4().hex[:12]}"


@dataclass(frozen=True, slots=True)
class TouchSensing:
    stamp_ns: int
    source: str
    sensed: bool
    valid_for_ns: int = 0
    hands: Hands = Hands.UNTRACKED


@dataclass(frozen=True, slots=True)
class Notice:
    stamp_ns: int
    source: str
    kind: NoticeKind
    topic: str = ""
    count: int = 0
    until_ns: int | None = None


@dataclass(frozen=True, slots=True)
class Intention:
    stamp_ns: int
    event_id: str
    object_id: str
    pose: Pose
    action: Action
    model_action: Action
    reason: str
    p_touch: float
    p_partner: float
    free_energy: tuple[float, float]
    gamma: float
    synchrony: float
    window_end_ns: int | None
    late: bool
    times_taken: int
    start_after_ns: int
    valid_until_ns: int
    settings_revision: int


@dataclass(frozen=True, slots=True)
class Outcome:
    stamp_ns: int
    event_id: str
    object_id: str
    partner_id: str
    self_touched: bool
    partner_touched: bool
    self_rt_s: float
    partner_rt_s: float
    agreement: bool
    learned: bool
    reason: str
    beliefs: Mapping[str, float]
    settings_revision: int
    late: bool = False


# Inputs with one stamp are taken in this order.
Input = (
    Notice
    | Settings
    | TrustUpdate
    | TouchSensing
    | Glance
    | Look
    | Claim
    | ObjectEvent
    | Reach
    | Touch
    | ObjectChange
)
Output = Intention | Outcome
