"""A real person at the simulated table, who has only a pointer.

Their eyes are where it points. A hand follows it while it is pressed, and fetches what they choose.
"""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from math import dist, nan

import numpy as np

from hri_active_inference.simulation.reaches import grasp_point, human_reach
from hri_active_inference.simulation.table_person import Point, Posture, Robot, Seat
from hri_active_inference.values import SceneObject, Vectors

_HOVER_M = 0.16  # above the table, and so over every object
_CLEAR_M = 0.1
_GRIP_S = 0.12
_FOLLOW_S, _FASTEST_M_S = 0.15, 0.9


class _Hand:
    def __init__(self, rest: Point, drop: Point, random: np.random.Generator) -> None:
        self.rest, self._drop, self._random = rest, drop, random
        self.point: Vectors = np.array(rest)
        self.holds: str | None = None
        self.reaches_for: str | None = None
        self._step_s = 0.0
        self._errand: Iterator[bool] = iter(())

    @property
    def is_free(self) -> bool:
        return not (self.holds or self.reaches_for)

    def fetch(self, thing: SceneObject) -> None:
        self.reaches_for, self._errand = thing.instance_id, self._fetching(thing)

    def draw_back(self) -> None:
        self.reaches_for, self._errand = None, self._moving(self.rest, _CLEAR_M)

    def follow(self, goal: Vectors, step_s: float) -> None:
        way = goal - self.point
        share = min(1 / _FOLLOW_S, _FASTEST_M_S / max(float(np.linalg.norm(way)), 1e-9)) * step_s
        self.point = self.point + min(share, 1) * way
        self._errand = self._moving(self.rest, 0.0)  # once it is let go

    def advance(self, step_s: float) -> None:
        self._step_s = step_s
        next(self._errand, False)

    def _fetching(self, thing: SceneObject) -> Iterator[bool]:
        grasp = grasp_point(thing.pose.position, thing.size, self.point, self._random)
        yield from self._moving(grasp, max(0.0, _CLEAR_M - (self.point[2] - self.rest[2])))
        self.holds, self.reaches_for = thing.instance_id, None
        yield from self._lasting(_GRIP_S)
        yield from self._moving(self._drop, _CLEAR_M)
        self.holds = None
        yield from self._lasting(_GRIP_S)
        yield from self._moving(self.rest, 0.0)

    def _moving(self, end: Point | Vectors, clear_m: float) -> Iterator[bool]:
        path = human_reach(self.point, end, self._random, clear_m)
        for seconds in self._times(path.duration_s):
            self.point = path.at(seconds)
            yield True

    def _lasting(self, duration_s: float) -> Iterator[bool]:
        return (True for _ in self._times(duration_s))

    def _times(self, duration_s: float) -> Iterator[float]:
        seconds = 0.0
        while seconds < duration_s:
            seconds += self._step_s
            yield seconds


class Player:
    """A `World`'s partner. While they are not `is_present`, their gaze is unknown."""

    def __init__(self, seat: Seat, table_z: float, seed: int = 0) -> None:
        random = np.random.default_rng(seed)
        self._eyes, self._table_z = seat.eyes, table_z
        self._hands = [
            _Hand(*places, random) for places in zip(seat.rests, seat.drops, strict=True)
        ]
        self.is_present = False
        self._target: str | Point | None = None
        self._is_pressed = False
        self._led: _Hand | None = None  # the one that follows the pointer
        self._chosen: deque[str] = deque()
        self._lying: Mapping[str, SceneObject] = {}
        self._now_s: float | None = None

    @property
    def looks_at(self) -> str:
        """An object's id, or empty."""
        return self._target if isinstance(self._target, str) and self.is_present else ""

    @property
    def wants(self) -> set[str]:
        """What they have chosen, and not yet put away."""
        in_hand = (hand.holds or hand.reaches_for for hand in self._hands)
        return {*self._chosen, *filter(None, in_hand)}

    def point_at(self, target: str | Point | None, *, is_pressed: bool = False) -> None:
        """An object's id or a point. None, and an object that has gone, are the robot's face."""
        self._target, self._is_pressed = target, is_pressed

    def take(self, instance_id: str) -> None:
        """With the nearer hand, as soon as one is free."""
        if instance_id in self._lying and instance_id not in self.wants:
            self._chosen.append(instance_id)

    def draw_back(self) -> None:
        """Call off each take that has not yet got to its object."""
        self._chosen.clear()
        self._is_pressed = False
        for hand in self._hands:
            if hand.reaches_for:
                hand.draw_back()

    def step(self, now_s: float, objects: Sequence[SceneObject], robot: Robot) -> Posture:
        step_s, self._now_s = 0.0 if self._now_s is None else now_s - self._now_s, now_s
        self._lying = {thing.instance_id: thing for thing in objects}
        self._begin_takes()
        place = self._pointed_place()
        if not (place and self._is_pressed and self.is_present):
            self._led = None
        elif not (self._led and self._led.is_free):
            self._led = self._nearest_free_hand(place)
        for hand in self._hands:
            if hand.reaches_for and hand.reaches_for not in self._lying:
                hand.draw_back()
            if place and hand is self._led:
                hand.follow(np.array([*place[:2], self._table_z + _HOVER_M]), step_s)
            else:
                hand.advance(step_s)
        sight = np.subtract(place or robot.face, self._eyes)
        left, right = self._hands
        return Posture(
            (_point(left.point), _point(right.point)),
            self._eyes,
            _point(sight / np.linalg.norm(sight)) if self.is_present else (nan, nan, nan),
            (left.holds, right.holds),
            left.reaches_for or right.reaches_for,
        )

    def _begin_takes(self) -> None:
        while self._chosen:
            if thing := self._lying.get(self._chosen[0]):
                if (hand := self._nearest_free_hand(thing.pose.position)) is None:
                    return
                hand.fetch(thing)
            self._chosen.popleft()

    def _nearest_free_hand(self, place: Point) -> _Hand | None:
        free = (hand for hand in self._hands if hand.is_free)
        return min(free, key=lambda hand: dist(hand.point, place), default=None)

    def _pointed_place(self) -> Point | None:
        if not isinstance(self._target, str):
            return self._target
        if thing := self._lying.get(self._target):
            return thing.pose.position
        return next((_point(h.point) for h in self._hands if h.holds == self._target), None)


def _point(vector: Vectors) -> Point:
    x, y, z = vector.tolist()
    return x, y, z
