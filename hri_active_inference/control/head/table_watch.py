"""What lies on the table, and which parts of it the head's camera has not seen lately."""

from collections.abc import Sequence
from math import inf

import numpy as np

from hri_active_inference.values import ObjectState, SceneObject, SceneObjects, Vectors

from .view import View

_LYING = (ObjectState.IN_VIEW, ObjectState.HIDDEN, ObjectState.UNKNOWN)
_PATIENCE = 2  # a bare place may go unseen, and an object undetected, this many times as long


class TableWatch:
    """`spots` are where new objects may appear. If `is_guess`, they move to where objects lie."""

    def __init__(self, spots: Sequence[Vectors], fresh_ns: int, *, is_guess: bool) -> None:
        self.objects: dict[str, SceneObject] = {}
        self._spots, self._fresh_ns, self._is_guess = list(spots), fresh_ns, is_guess
        self._most_objects = 0
        self._detected_ns: dict[str, float] = {}
        self._pictured_ns: dict[str | int, float] = {}  # by instance, or by the number of a spot

    @property
    def middle(self) -> Vectors:
        return np.asarray(np.mean(self._spots, axis=0))

    def see_objects(self, scene: SceneObjects) -> None:
        self.objects = {
            thing.instance_id: thing
            for thing in scene.objects
            # One that was taken stays until the camera has seen that its place is empty.
            if thing.state is not ObjectState.GONE and np.isfinite(thing.pose.position).all()
        }
        self._detected_ns = {
            name: self._detected_ns.get(name, -inf)
            if thing.state is ObjectState.HIDDEN
            else scene.stamp_ns
            for name, thing in self.objects.items()
        }
        self._pictured_ns = {
            name: self._pictured_ns.get(name, scene.stamp_ns if name in self.objects else -inf)
            for name in self._places()
        }
        if self._is_guess and len(self.objects) > self._most_objects:
            self._most_objects = len(self.objects)  # the fullest table shows best where it is
            self._spots = [np.mean([centre(thing) for thing in self.objects.values()], axis=0)]

    def surely_lying(self, now_ns: int) -> list[SceneObject]:
        since_ns = now_ns - _PATIENCE * self._fresh_ns
        return [
            thing
            for name, thing in self.objects.items()
            if thing.state in _LYING and self._detected_ns[name] >= since_ns
        ]

    def note_picture(self, view: View, aim: Vectors, now_ns: int) -> None:
        places = self._places()
        for name, is_pictured in zip(places, view.sees(aim, [*places.values()]), strict=True):
            if is_pictured:
                self._pictured_ns[name] = now_ns

    def overdue_aim(self, view: View, now_ns: int) -> Vectors | None:
        """Where to look, if some place has gone unseen for too long."""

        def due_ns(name: str | int) -> float:
            patience = _PATIENCE if self.objects and name not in self.objects else 1
            return self._pictured_ns.get(name, -inf) + patience * self._fresh_ns

        places = self._places()
        names = sorted(places, key=due_ns)
        if due_ns(names[0]) >= now_ns:
            return None
        return view.framing(np.array([places[name] for name in names]))

    def _places(self) -> dict[str | int, Vectors]:
        places: dict[str | int, Vectors] = dict(enumerate(self._spots))
        return places | {name: centre(thing) for name, thing in self.objects.items()}


def centre(thing: SceneObject) -> Vectors:
    return np.array(thing.pose.position)
