"""A simulated person who clears their share of a table.

They search with their eyes, mostly look before they reach, sometimes look and leave, and move their
hands as `reaches` describes. Lengths are metres in a frame whose z points up.
"""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from math import cos, dist, inf, radians
from typing import NamedTuple

import numpy as np

from hri_active_inference.values import SceneObject, Vectors

from .reaches import grasp_point, human_reach

Point = tuple[float, float, float]

_LOOK_S, _LOOK_SPREAD = 0.3, 0.4  # median and log-normal spread of a look in a search
_FOLLOW_AFTER_S, _FOLLOW_S = 0.35, 1.0
_PAUSE_SPREAD = 0.4
_GRIP_S = 0.12
_PATIENCE_S, _ASIDE_M = 0.3, 0.2  # a hand that is held up for this long draws back this far
_CLEAR_M = 0.1  # how high a hand arcs, to pass over other objects
_FACING_COS = cos(radians(10))  # a head that points this near an object is seen to look at it
_PATH_SAMPLES = 64


@dataclass(frozen=True)
class Seat:
    eyes: Point
    rests: tuple[Point, Point]  # of each hand
    drops: tuple[Point, Point]  # where each hand lets go of what it has taken


@dataclass(frozen=True)
class Habits:
    """Each is a probability, unless it has a unit."""

    lapse: float = 0.0  # to pass over their own object at a look; and to want one of the robot's
    slow: float = 0.0  # to dawdle before a take, with idle hands
    slow_s: float = 4.0  # the median
    busy: float = 0.0  # to turn to other work after a take, with eyes and hands
    busy_s: float = 5.0
    looks_first: float = 0.85  # to keep their eyes on an object as they reach for it
    responsiveness: float = 0.8  # to look where the robot's head has turned
    keeps_away_m: float = 0.0  # they hold still while a robot's hand is this near their way


class Robot(NamedTuple):
    """What the person sees of it."""

    face: Point
    facing: Point | None = None  # a unit vector
    hands: Sequence[Point] = ()


class Posture(NamedTuple):
    """The truth, with no tracker's noise."""

    hands: tuple[Point, Point]
    eyes: Point
    gaze: Point  # a unit vector
    holds: tuple[str | None, str | None]  # instance ids
    reaches_for: str | None


class _Hand:
    def __init__(self, rest: Point) -> None:
        self.point = rest
        self.holds: str | None = None
        self.way: list[Point] = [rest]
        self._done = self._duration_s = 1.0
        self.held_up_s = 0.0
        self.resumes: Point | None = None  # where it is bound, while it goes round something

    @property
    def is_moving(self) -> bool:
        return self._done < 1

    def move_to(self, end: Point | Vectors, random: np.random.Generator, clear_m: float) -> None:
        path = human_reach(self.point, end, random, clear_m)
        points = path.at(np.linspace(0, path.duration_s, _PATH_SAMPLES + 1))
        self.way = [(x, y, z) for x, y, z in points.tolist()]
        self._done, self._duration_s = 0.0, path.duration_s
        self.held_up_s, self.resumes = 0.0, None

    def way_ahead(self) -> list[Point]:
        return self.way[: int(self._done * _PATH_SAMPLES) : -4]

    def advance(self, step_s: float) -> None:
        self._done = min(1.0, self._done + step_s / self._duration_s)
        index = min(int(self._done * _PATH_SAMPLES), _PATH_SAMPLES - 1)
        self.point = _between(
            self.way[index], self.way[index + 1], self._done * _PATH_SAMPLES - index
        )


class TablePerson:
    """`wants` says whether an object is theirs. It may be replaced between layings."""

    def __init__(
        self, seat: Seat, wants: Callable[[SceneObject], bool], habits: Habits, seed: int
    ) -> None:
        self.wants = wants
        self._seat, self._habits, self._random = seat, habits, np.random.default_rng(seed)
        self._hands = _Hand(seat.rests[0]), _Hand(seat.rests[1])
        self._now_s = -inf
        self._objects: dict[str, SceneObject] = {}
        self._mistaken: dict[str, bool] = {}
        self._looked_s: dict[str, float] = {}
        self._reaches_for: str | None = None
        self._fixation = seat.drops[0]
        self._robots_object: SceneObject | None = None
        self._following: tuple[float, Point] = -inf, self._fixation
        self._life = self._live()

    def step(self, now_s: float, objects: Sequence[SceneObject], robot: Robot) -> Posture:
        """`objects` are those that lie on the table, and that nobody holds."""
        step_s = now_s - self._now_s if self._now_s > -inf else 0.0
        self._now_s, self._robot = now_s, robot
        self._objects = {thing.instance_id: thing for thing in objects}
        for hand in self._hands:
            if hand.is_moving:
                self._move(hand, step_s)
        next(self._life)
        self._watch_robots_head()
        since_s, followed = self._following
        follows = since_s <= now_s < since_s + _FOLLOW_S
        left, right = self._hands
        return Posture(
            (left.point, right.point),
            self._seat.eyes,
            _direction(self._seat.eyes, followed if follows else self._fixation),
            (left.holds, right.holds),
            self._reaches_for,
        )

    def _move(self, hand: _Hand, step_s: float) -> None:
        """The robot waits for a near hand too, so one that only waited would wait for ever."""
        if not self._is_blocked(hand):
            hand.advance(step_s)
            if hand.resumes and not hand.is_moving:
                hand.move_to(hand.resumes, self._random, 0.0)
            return
        hand.held_up_s += step_s
        if hand.held_up_s >= _PATIENCE_S:
            bound_for = hand.resumes or hand.way[-1]
            nearest = min(self._robot.hands, key=lambda point: dist(point, hand.point))
            away = np.add(_direction(nearest, hand.point), _direction(hand.point, self._seat.eyes))
            hand.move_to(hand.point + _ASIDE_M / 2 * away, self._random, 0.0)
            hand.resumes = bound_for

    def _live(self) -> Iterator[None]:
        while True:
            thing = yield from self._search()
            if self._chance(self._habits.slow):
                yield from self._look_about(self._pause_s(self._habits.slow_s))
                yield from self._look(thing.pose.position)
            hand = yield from self._fetch(thing)
            if hand and self._chance(self._habits.busy):
                yield from self._work(hand, self._pause_s(self._habits.busy_s))

    def _search(self) -> Generator[None, None, SceneObject]:
        """The corner of the eye finds their own objects about every other time."""
        while True:
            own = [thing for thing in self._objects.values() if self._goes_for(thing)]
            thing = yield from self._look_at_one(own if own and self._chance(0.5) else None)
            if thing and thing in own and not self._chance(self._habits.lapse):
                return thing

    def _look_about(self, seconds: float) -> Iterator[None]:
        until_s = self._now_s + seconds
        while self._now_s < until_s:
            yield from self._look_at_one(None)

    def _look_at_one(
        self, things: list[SceneObject] | None
    ) -> Generator[None, None, SceneObject | None]:
        """At one of these, or else at anything; what has gone unseen for longer is likelier."""
        if things is None and (not self._objects or self._chance(0.25)):
            yield from self._look(self._robot.face)
            return None
        thing = min(
            things or self._objects.values(),
            key=lambda t: self._looked_s.get(t.instance_id, 0) + self._random.normal(0, 1),
        )
        self._looked_s[thing.instance_id] = self._now_s
        yield from self._look(thing.pose.position)
        return thing

    def _look(self, point: Point) -> Iterator[None]:
        self._fixation = point
        yield from self._wait(_LOOK_S * self._random.lognormal(0, _LOOK_SPREAD))

    def _fetch(self, thing: SceneObject) -> Generator[None, None, _Hand | None]:
        name, place = thing.instance_id, thing.pose.position
        if name not in self._objects or self._is_near_robot([place]):
            return None
        side = int(dist(self._seat.rests[1], place) < dist(self._seat.rests[0], place))
        hand = self._hands[side]
        while hand.is_moving:
            yield
        if not self._chance(self._habits.looks_first):
            self._fixation = self._robot.face
        hand.move_to(
            grasp_point(place, thing.size, hand.point, self._random), self._random, _CLEAR_M
        )
        self._reaches_for = name
        while hand.is_moving and name in self._objects and not self._is_blocked(hand):
            yield
        self._reaches_for = None
        if not hand.is_moving and name in self._objects:
            hand.holds = name
            yield from self._wait(_GRIP_S)
            hand.move_to(self._seat.drops[side], self._random, _CLEAR_M)
            self._fixation = self._seat.drops[side]
            while hand.is_moving:
                yield
        took, hand.holds = hand.holds, None
        yield from self._wait(_GRIP_S)
        hand.move_to(self._seat.rests[side], self._random, 0.0 if took else _CLEAR_M)
        return hand if took else None

    def _work(self, hand: _Hand, seconds: float) -> Iterator[None]:
        side, until_s = self._hands.index(hand), self._now_s + seconds
        while self._now_s < until_s:
            for place in (self._seat.drops[side], self._seat.rests[side]):
                while hand.is_moving:
                    yield
                hand.move_to(place, self._random, 0.0)

    def _wait(self, seconds: float) -> Iterator[None]:
        until_s = self._now_s + seconds
        while self._now_s < until_s:
            yield

    def _watch_robots_head(self) -> None:
        face, facing, _ = self._robot
        if facing is None:
            return

        def nearness(point: Point) -> float:
            return sum(a * b for a, b in zip(facing, _direction(face, point), strict=True))

        thing = max(self._objects.values(), key=lambda t: nearness(t.pose.position), default=None)
        if thing and nearness(thing.pose.position) < max(_FACING_COS, nearness(self._seat.eyes)):
            thing = None
        if thing and not self._robots_object and self._chance(self._habits.responsiveness):
            self._following = self._now_s + _FOLLOW_AFTER_S, thing.pose.position
        elif thing and self._now_s < self._following[0]:  # the head is still turning
            self._following = self._following[0], thing.pose.position
        self._robots_object = thing

    def _goes_for(self, thing: SceneObject) -> bool:
        if thing.instance_id not in self._mistaken:
            self._mistaken[thing.instance_id] = self._chance(self._habits.lapse)
        return self.wants(thing) or self._mistaken[thing.instance_id]

    def _is_blocked(self, hand: _Hand) -> bool:
        """They may always move further away."""
        if not (self._habits.keeps_away_m and self._is_near_robot(ahead := hand.way_ahead())):
            return False
        return self._to_robot_m(ahead) < self._to_robot_m([hand.point]) - 0.01

    def _is_near_robot(self, points: Sequence[Point]) -> bool:
        return self._to_robot_m(points) < self._habits.keeps_away_m

    def _to_robot_m(self, points: Sequence[Point]) -> float:
        return min((dist(a, b) for a in points for b in self._robot.hands), default=inf)

    def _pause_s(self, median_s: float) -> float:
        return median_s * self._random.lognormal(0, _PAUSE_SPREAD)

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability


def _between(a: Point, b: Point, share: float) -> Point:
    return a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1]), a[2] + share * (b[2] - a[2])


def _direction(start: Point, end: Point) -> Point:
    length = dist(start, end) or 1.0
    return (end[0] - start[0]) / length, (end[1] - start[1]) / length, (end[2] - start[2]) / length
