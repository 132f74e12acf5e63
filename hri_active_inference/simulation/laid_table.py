"""A simulated person and a simple arm clear a laid table, through the scene and the session.

There is no physics: the arm is a point that moves in a straight line, and a grasp never fails.
"""

from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from math import dist, nan, radians
from random import Random
from typing import Any, Literal

from hri_active_inference import scene
from hri_active_inference.parameters.table import TableParameters
from hri_active_inference.session import Session
from hri_active_inference.stamps import to_ns, to_seconds
from hri_active_inference.values import (
    Action,
    Agent,
    Claim,
    Input,
    Intention,
    ObjectState,
    Outcome,
    Output,
    Pose,
    Reach,
    ReachState,
    SceneObject,
    Settings,
    Touch,
)

from .table_head import TableHead
from .table_person import Habits, Point, Posture, Robot, Seat, TablePerson

Gaze = Literal["tracked", "shuffled", "none"]

_SEAT = Seat(
    eyes=(1.2, 0.0, 0.5),
    rests=((0.95, -0.2, 0.05), (0.95, 0.2, 0.05)),
    drops=((0.9, -0.5, 0.15), (0.9, 0.5, 0.15)),
)
_ROBOTS_FACE, _ROBOTS_REST = (0.0, 0.0, 0.55), (0.15, 0.0, 0.25)
_REST_BESIDE = (0.15, -0.3, 0.05)  # out of the way of a camera in the head
_PLACES = [(x, y) for x in (0.4, 0.55, 0.7) for y in (-0.24, -0.08, 0.08, 0.24)]
_SIZE, _JITTER_M = (0.07, 0.07, 0.07), 0.02
_STEP_NS, _STEPS_PER_FRAME = to_ns(1 / 30), 3
_HAND_NOISE_M, _DETECTOR_NOISE_M = 0.003, 0.003
_MISSED_DETECTIONS, _BLINKS_PER_STEP, _BLINK_STEPS = 0.02, 0.01, 4
_SHUFFLE_STEPS = 300  # shuffled gaze is the person's own, from this long ago
_ARM_M_PER_S, _GIVE_WAY_NS = 0.3, to_ns(0.8)
_BETWEEN_LAYINGS_NS, _LONGEST_LAYING_NS = to_ns(3.0), to_ns(180.0)


@dataclass(frozen=True)
class Conditions:
    habits: Habits = Habits(lapse=0.1, slow=0.15, busy=0.1)  # noqa: RUF009 (it is immutable)
    gaze: Gaze = "tracked"
    gaze_noise_deg: float = 1.0
    claims: bool = True
    has_head: bool = False  # one that moves, with a camera in it
    settings: Mapping[str, Any] = field(default_factory=dict)


@dataclass
class Laying:
    """What happened, from the simulation's own state."""

    owners: dict[str, Agent]  # by class, as is the next
    taken_by: dict[str, Agent] = field(default_factory=dict)
    # Objects at which one hand arrived while the other was still on its way there.
    contested: set[str] = field(default_factory=set)
    seconds: float = nan  # NaN if the table was not cleared


class _Arm:
    def __init__(self, rest: Point) -> None:
        self.point = self._rest = rest
        self.reaching: Intention | None = None
        self._waiting: dict[str, Intention] = {}

    def hear(self, intention: Intention) -> list[Input]:
        if intention.action is Action.TOUCH:
            self._waiting[intention.event_id] = intention
        elif self.reaching and self.reaching.event_id == intention.event_id:
            self.reaching = None
            return [Reach(intention.stamp_ns, intention.event_id, ReachState.ABORTED)]
        else:
            self._waiting.pop(intention.event_id, None)
        return []

    def step(self, now_ns: int) -> list[Input]:
        goal = self.reaching.pose.position if self.reaching else self._rest
        share = min(1.0, _ARM_M_PER_S * to_seconds(_STEP_NS) / (dist(self.point, goal) or 1e-9))
        x, y, z = (at + share * (end - at) for at, end in zip(self.point, goal, strict=True))
        self.point = x, y, z
        if share < 1:
            return []
        if self.reaching:
            name, self.reaching = self.reaching.event_id, None
            return [Touch(now_ns, name, Agent.SELF), Reach(now_ns, name, ReachState.COMPLETED)]
        for name, intention in self._waiting.items():
            if now_ns >= intention.start_after_ns + _GIVE_WAY_NS:
                is_in_time = now_ns <= self._waiting.pop(name).valid_until_ns
                self.reaching = intention if is_in_time else None
                state = ReachState.STARTED if is_in_time else ReachState.FAILED
                return [Reach(now_ns, name, state)]
        return []


class LaidTable:
    """One session: one person, twelve classes of object, half of them theirs."""

    def __init__(self, seed: int, conditions: Conditions) -> None:
        self._random, self._conditions = Random(seed), conditions
        self._noise = Random(f"noise {seed}")
        self._owners = {f"object_{n}": list(Agent)[n % 2] for n in range(len(_PLACES))}
        self._person = TablePerson(
            _SEAT, lambda t: self._owners[t.object_id] is Agent.PARTNER, conditions.habits, seed
        )
        self._now_ns, self._steps, self._blink_steps = to_ns(100), 0, 0
        self._table = scene.Table(
            TableParameters.pick({"robot_carries": True, **conditions.settings}), "table"
        )
        self._head = (
            TableHead(_ROBOTS_FACE, conditions.settings, seed) if conditions.has_head else None
        )
        begun = Settings(self._now_ns, "inference", 1, "", conditions.settings)
        windows = self._head.window if self._head else None
        self._session = Session(begun, windows=windows, refuse=lambda cause, text: None)
        self._arm = _Arm(_REST_BESIDE if self._head else _ROBOTS_REST)
        self._lying: dict[str, SceneObject] = {}
        self._past_gaze: deque[Point] = deque(maxlen=_SHUFFLE_STEPS)
        self._laying = Laying(self._owners)
        self.heard: list[Input | Output] = []

    def clear(self) -> Laying:
        """Lay the table, and go on until it is empty."""
        until_ns = self._now_ns + _BETWEEN_LAYINGS_NS
        while self._now_ns < until_ns:
            self._step()
        self._laying = laying = Laying(self._owners)
        places = self._random.sample(_PLACES, len(_PLACES))
        for object_id, place in zip(self._owners, places, strict=True):
            x, y = (at + self._random.uniform(-_JITTER_M, _JITTER_M) for at in place)
            name, pose = f"{object_id}@{self._now_ns}", Pose("", (x, y, _SIZE[2] / 2))
            self._lying[name] = SceneObject(name, object_id, pose, _SIZE, ObjectState.IN_VIEW)
        laid_ns = self._now_ns
        while self._lying and self._now_ns < laid_ns + _LONGEST_LAYING_NS:
            self._step()
        laying.seconds = nan if self._lying else to_seconds(self._now_ns - laid_ns)
        self._lying.clear()
        return laying

    def _step(self) -> None:
        self._now_ns += _STEP_NS
        self._steps += 1
        now_ns, arm, head = self._now_ns, self._arm, self._head
        if head:
            is_due = self._steps % _STEPS_PER_FRAME == 0
            self._send(head.step(now_ns, self._table.objects() if is_due else None))
        posture = self._person.step(
            to_seconds(now_ns),
            list(self._lying.values()),
            Robot(_ROBOTS_FACE, head.facing if head else None),
        )
        for held in posture.holds:
            if held in self._lying:
                thing = self._lying[held]
                self._take(thing, Agent.PARTNER, is_contested=self._is_aimed_at(thing))
        self._sense(posture)
        self._send(self._table.tick(now_ns))
        self._send(self._session.advance(now_ns))
        target = next((t for t in self._lying.values() if self._is_aimed_at(t)), None)
        news = arm.step(now_ns)
        if target and news and isinstance(news[0], Touch):
            self._take(target, Agent.SELF, is_contested=posture.reaches_for == target.instance_id)
        self._send(news)

    def _is_aimed_at(self, thing: SceneObject) -> bool:
        reaching = self._arm.reaching
        return bool(reaching and dist(reaching.pose.position, thing.pose.position) < _SIZE[0] / 2)

    def _take(self, thing: SceneObject, who: Agent, *, is_contested: bool) -> None:
        del self._lying[thing.instance_id]
        self._laying.taken_by[thing.object_id] = who
        if is_contested:
            self._laying.contested.add(thing.object_id)

    def _sense(self, posture: Posture) -> None:
        table, now_ns, head = self._table, self._now_ns, self._head
        if self._conditions.gaze != "none":
            ray = self._ray(posture.gaze)
            if head:
                ray = head.gaze_of(now_ns, posture.eyes, ray)
                self._send(table.add_gaze(now_ns, Agent.SELF, _ROBOTS_FACE, head.facing))
            self._send(table.add_gaze(now_ns, Agent.PARTNER, posture.eyes, ray))
        for hand, point in enumerate(posture.hands):
            self._send(table.add_hand(now_ns, self._noisy(point, _HAND_NOISE_M), hand))
        if self._steps % _STEPS_PER_FRAME == 0:
            table.set_robot_hands(now_ns, [self._arm.point])
            frame = [
                scene.Detection(t.object_id, self._noisy(t.pose.position, _DETECTOR_NOISE_M), _SIZE)
                for t in self._lying.values()
                if self._noise.random() >= _MISSED_DETECTIONS
            ]
            seen, view = head.detected(frame) if head else (frame, None)
            self._send(table.add_detections(now_ns, seen, view))

    def _ray(self, gaze: Point) -> Point:
        if self._conditions.gaze == "shuffled":
            self._past_gaze.append(gaze)
            gaze = self._past_gaze[0]
        if self._noise.random() < _BLINKS_PER_STEP:
            self._blink_steps = _BLINK_STEPS
        self._blink_steps -= 1
        if self._blink_steps >= 0:
            return nan, nan, nan
        return self._noisy(gaze, radians(self._conditions.gaze_noise_deg))

    def _noisy(self, point: Point, deviation: float) -> Point:
        gauss = self._noise.gauss
        return gauss(point[0], deviation), gauss(point[1], deviation), gauss(point[2], deviation)

    def _send(self, values: Iterable[Input | Output]) -> None:
        waiting = deque(values)
        while waiting:
            value = waiting.popleft()
            if isinstance(value, Claim) and not self._conditions.claims:
                continue
            self.heard.append(value)
            if self._head:
                self._head.hear(value)
            if isinstance(value, Intention | Reach | Outcome):
                waiting += self._table.note(value)
            if isinstance(value, Intention):
                waiting += self._arm.hear(value)
            elif not isinstance(value, Outcome):
                waiting += self._session.submit(value, self._now_ns)
