"""A table with a detector, the partner's hands and a robot, on a clock that the test moves."""

import random
from collections import deque
from math import cos, nan, pi

import numpy as np

from hri_active_inference import scene
from hri_active_inference.parameters.table import TableParameters
from hri_active_inference.session import Session
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import (
    Action,
    Agent,
    Intention,
    ObjectEvent,
    Outcome,
    Reach,
    ReachState,
    Settings,
    Touch,
)

STEP_S = 1 / 30
CUP = (0.08, 0.08, 0.08)
REST, LOST = (1.0, 0.0, 0.05), (nan, nan, nan)
EYES = (1.2, 0.0, 0.45)


def at(y, x=0.5, z=0.04):
    return x, y, z


class Bench:
    """`things` is what really lies there: a class and a place, by a name that only tests know.

    The robot has a real session. It sets off 1 s after a TOUCH, needs `trip_s` each way, and takes
    the object away.
    """

    def __init__(self, seed=0, trip_s=1.5, has_robot=True, **settings):
        self.parameters = TableParameters(**settings)
        self.table, self.random = scene.Table(self.parameters), random.Random(seed)
        self.now_ns, self.heard, self.things = to_ns(100), [], {}
        self.hands, self.gaze, self.view, self.unseen = {0: REST}, {}, None, set()
        self.has_detector, self.dropouts, self.noise_m, self.size = True, 0.0, 0.002, CUP
        self.has_robot, self.trip_ns, self.robot_takes, self.picks = (
            has_robot,
            to_ns(trip_s),
            [],
            True,
        )
        self._jobs, self._arms_free_ns = {}, [0] * self.parameters.arm_count
        begun = Settings(self.now_ns, "inference", 1, "", {"presence": "assumed"})
        self.session = Session(begun, windows=None, refuse=lambda cause, text: None)

    def put(self, name, place, object_id=None):
        self.things[name] = object_id or name, place

    def of(self, kind, **fields):
        return [
            value
            for value in self.heard
            if isinstance(value, kind) and all(getattr(value, k) == v for k, v in fields.items())
        ]

    def states(self):
        return {each.object_id: each.state for each in self.table.objects().objects}

    def run(self, seconds, until=lambda: False):
        for _ in range(round(seconds / STEP_S)):
            self.step()
            if until():
                return True
        return False

    def move_hand(self, to, seconds=0.8, hand=0, carrying=None):
        start, steps = np.array(self.hands[hand]), round(seconds / STEP_S)
        for step in range(1, steps + 1):
            share = (1 - cos(pi * step / steps)) / 2
            lift = (0, 0, 0.3 * share * (1 - share))
            self.hands[hand] = tuple(start + share * (to - start) + lift)
            if carrying:
                self.put(carrying, self.hands[hand], self.things[carrying][0])
            self.step()

    def take(self, name, hand=0, is_seen_carried=True):
        self.move_hand(self.things[name][1], hand=hand)
        self.run(0.2)
        if not is_seen_carried:
            del self.things[name]
        self.move_hand(REST, hand=hand, carrying=name if is_seen_carried else None)
        self.things.pop(name, None)

    def show(self, event_id, pose, duration_s=3.0, object_id="cup", prior=None):
        """An event from another source."""
        event = ObjectEvent(self.now_ns, event_id, object_id, to_ns(duration_s), pose, prior)
        self.send([*self.table.add_event(event), event])

    def step(self):
        self.now_ns += to_ns(STEP_S)
        table, now_ns = self.table, self.now_ns
        for who, (eyes, place) in self.gaze.items():
            self.send(table.add_gaze(now_ns, who, eyes, np.subtract(place, eyes)))
        for hand, point in self.hands.items():
            self.send(table.add_hand(now_ns, self._noisy(point), hand))
        if self.has_detector:
            frame = [
                scene.Detection(object_id, self._noisy(place), self.size)
                for name, (object_id, place) in self.things.items()
                if name not in self.unseen and self.random.random() >= self.dropouts
            ]
            self.send(table.add_detections(now_ns, frame, self.view))
        self.send(table.tick(now_ns))
        if self.has_robot:
            self.send(self.session.advance(now_ns))
            self._move_arms()

    def send(self, values):
        waiting = deque(values)
        while waiting:
            value = waiting.popleft()
            self.heard.append(value)
            if isinstance(value, Intention | Reach | Outcome):
                waiting += self.table.note(value)
            if isinstance(value, Intention):
                waiting += self._on_intention(value)
            elif self.has_robot and not isinstance(value, Outcome):
                waiting += self.session.submit(value, self.now_ns)

    def _noisy(self, point):
        return tuple(x + self.random.gauss(0, self.noise_m) for x in point)

    def _on_intention(self, intention):
        if intention.action is Action.TOUCH:
            self._jobs[intention.event_id] = intention, None
        elif self._jobs.pop(intention.event_id, None):
            return [Reach(self.now_ns, intention.event_id, ReachState.ABORTED)]
        return []

    def _move_arms(self):
        now_ns, free_ns = self.now_ns, self._arms_free_ns
        for name, (intention, started_ns) in list(self._jobs.items()):
            if started_ns is None and now_ns > intention.valid_until_ns:
                del self._jobs[name]
                self.send([Reach(now_ns, name, ReachState.FAILED)])
            elif started_ns is None:
                if now_ns >= max(intention.stamp_ns + to_ns(1), min(free_ns)):
                    free_ns[free_ns.index(min(free_ns))] = now_ns + 2 * self.trip_ns
                    self._jobs[name] = intention, now_ns
                    self.send([Reach(now_ns, name, ReachState.STARTED)])
            elif now_ns >= started_ns + self.trip_ns:
                del self._jobs[name]
                self.robot_takes.append(self._pick(intention.pose.position))
                self.send(
                    [Touch(now_ns, name, Agent.SELF), Reach(now_ns, name, ReachState.COMPLETED)]
                )

    def _pick(self, position):
        for name, (_, place) in self.things.items():
            if np.linalg.norm(np.subtract(place, position)) < 0.03:
                if self.picks:
                    del self.things[name]
                return name
        return "air"
