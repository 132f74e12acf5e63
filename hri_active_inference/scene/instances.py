"""A detector's frames, as objects that last while they are hidden, moved or missed."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import chain
from math import dist, hypot, inf, isfinite
from statistics import median
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hri_active_inference.jit import kernel
from hri_active_inference.parameters.robot import DetectionParameters
from hri_active_inference.stamps import NS_PER_S, to_ns
from hri_active_inference.values import Agent, Vectors

from .boxes import MAX_BOXES, Point, SceneError
from .state import NOTHING
from .view import View

MAX_DETECTIONS = MAX_BOXES  # in one frame
MAX_INSTANCES = 2 * MAX_DETECTIONS
NO_SIZE = (0.0, 0.0, 0.0)
_UPRIGHT = (0.0, 0.0, 0.0, 1.0)
_MAX_STEP_NS = to_ns(0.5)  # a longer gap between frames is an outage, which shows nothing
_FIRST_LOOK_NS = to_ns(1.0)
_MISSING_NS, _MISSING_FRAMES = to_ns(0.3), 3  # detectors drop a frame or two
_FOLLOW_NS, _FOLLOW_M = to_ns(0.5), 0.25  # how late and far a moving object is known again
_RECENT_FRAMES = 9
_REMEMBERED_HANDS = 8


class Detection(NamedTuple):
    """One object in one frame of a detector, in metres."""

    object_id: str  # its class
    position: Point  # of its centre
    size: Point = NO_SIZE  # its edges; zeros if unknown
    orientation: tuple[float, float, float, float] = _UPRIGHT
    track_id: str = ""  # the detector's own, if it has one


class Change(Enum):
    SETTLED = auto()  # it has come to lie still
    MOVED = auto()  # it has left its place
    MISSING = auto()  # its place is in plain view, and has been empty for a moment
    GONE = auto()  # it is no longer followed


@dataclass(eq=False, slots=True)
class Instance:
    instance_id: str
    object_id: str
    place: Point  # where it lies, or where it may be coming to rest
    recent: deque[Detection]
    was_there_first: bool  # it lay there when the detector began
    size: Point = NO_SIZE
    orientation: tuple[float, float, float, float] = _UPRIGHT
    is_lying: bool = False
    has_lain: bool = False  # until then it may be a false detection
    is_hidden: bool = False
    is_missing: bool = False
    has_strayed: bool = False  # in the latest frame; one such frame may be a glitch
    taken_by: Agent | None = None
    laid_ns: int = 0  # when it was found to lie still
    seen_ns: int = 0
    seen_from: View | None = field(default=None, repr=False)
    # Places of the robot's hands that are known not to hide it.
    seen_past: deque[Point] = field(default_factory=lambda: deque(maxlen=_REMEMBERED_HANDS))
    still_ns: int = 0
    missed_ns: int = 0  # in plain view, as are the frames
    missed_frames: int = 0

    @property
    def position(self) -> Point:
        """Where it is now, with little of the detector's noise if it lies still."""
        if not self.is_lying:
            return self.recent[-1].position
        return _median([seen.position for seen in self.recent])


AreHidden = Callable[[list[Instance]], Sequence[bool]]


class Instances:
    """Follows objects by place, then by track id, then by class, since track ids come and go."""

    def __init__(self, parameters: DetectionParameters) -> None:
        self._still_m = parameters.still_m
        self._appear_ns, self._vanish_ns = to_ns(parameters.appear_s), to_ns(parameters.vanish_s)
        self.by_id: dict[str, Instance] = {}
        self.stamp_ns: int | None = None  # of the latest frame
        self._view: View | None = None
        self._watched_ns = self._count = 0

    @property
    def is_watching(self) -> bool:
        """Whether all that lay there at the start has been found."""
        return self._watched_ns >= _FIRST_LOOK_NS

    def is_in_place(self, instance: Instance) -> bool:
        """Whether the latest frame shows it where it lies."""
        return instance.seen_ns == self.stamp_ns and instance.is_lying and not instance.has_strayed

    def was_left_in_place(self, instance: Instance) -> bool:
        """Whether it lay in its place until the camera turned away."""
        is_turned = self._view is not None and not self._view.is_same(instance.seen_from)
        is_missed = instance.is_missing or (instance.missed_frames and not instance.is_hidden)
        return is_turned and instance.is_lying and not (instance.has_strayed or is_missed)

    def add_frame(
        self,
        stamp_ns: int,
        detections: Sequence[Detection],
        view: View | None,
        are_hidden: AreHidden,
    ) -> list[tuple[Instance, Change]]:
        if len(detections) > MAX_DETECTIONS:
            raise SceneError(f"a frame has over {MAX_DETECTIONS} detections; raise min_score")
        if self.stamp_ns is not None and stamp_ns <= self.stamp_ns:
            raise SceneError("a frame of detections is stamped no later than the one before")
        found, new, outclassed = self._match(stamp_ns, detections)
        earlier_view, self._view = self._view, view
        step_ns = 0 if self.stamp_ns is None else min(stamp_ns - self.stamp_ns, _MAX_STEP_NS)
        self.stamp_ns = stamp_ns
        self._watched_ns += step_ns
        if view and earlier_view and not view.is_same(earlier_view):
            return []  # while the camera turns, a small error of timing displaces every object

        changes: list[tuple[Instance, Change]] = []
        for instance, seen in found.items():
            instance.seen_ns, instance.seen_from = stamp_ns, view
            instance.missed_ns = instance.missed_frames = 0
            instance.is_hidden = instance.is_missing = False
            instance.recent.append(seen)
            if instance.is_lying and dist(instance.place, seen.position) <= self._still_m:
                instance.has_strayed = False
                if _is_turn(seen.orientation):  # it may have been turned where it lies
                    instance.orientation = seen.orientation
            elif change := self._follow(instance, seen.position, step_ns):
                changes.append((instance, change))
        if missed := [instance for instance in self.by_id.values() if instance not in found]:
            for instance, is_hidden in zip(missed, are_hidden(missed), strict=True):
                instance.is_hidden = is_hidden and instance.is_lying and instance not in outclassed
                if not instance.is_hidden and (change := self._miss(instance, step_ns)):
                    changes.append((instance, change))
        for seen in new:
            self._add(stamp_ns, seen, view)
        return changes

    def _match(
        self, stamp_ns: int, detections: Sequence[Detection]
    ) -> tuple[dict[Instance, Detection], list[Detection], set[Instance]]:
        """What is found, what is new, and the objects in whose place another class is seen."""
        instances = list(self.by_id.values())
        points = _array([seen.position for seen in detections])
        nearest = _nearest(points, _array([each.place for each in instances]), self._still_m)
        found: dict[Instance, Detection] = {}
        elsewhere, outclassed = [], set()
        for seen, index in zip(detections, nearest.tolist(), strict=True):
            if index == NOTHING:
                if all(map(isfinite, seen.position)):
                    elsewhere.append(seen)
            # A second box on one object, or a change of mind about its class, is no new object.
            elif instances[index].object_id == seen.object_id:
                found.setdefault(instances[index], seen)
            else:
                outclassed.add(instances[index])
        if not elsewhere:
            return found, [], outclassed

        missed: dict[str, list[Instance]] = {}
        for instance in instances:
            if instance not in found:
                missed.setdefault(instance.object_id, []).append(instance)
        pairs = [
            (cost, index, instance)
            for index, seen in enumerate(elsewhere)
            for instance in missed.get(seen.object_id, ())
            if (cost := _cost(instance, seen, stamp_ns)) < inf
        ]
        new = dict(enumerate(elsewhere))
        for _, index, instance in sorted(pairs, key=lambda pair: pair[0]):
            if index in new and instance not in found:
                found[instance] = new.pop(index)
        return found, list(new.values()), outclassed

    def _follow(self, instance: Instance, position: Point, step_ns: int) -> Change | None:
        if instance.is_lying and not instance.has_strayed:
            instance.has_strayed = True
            return None
        if dist(instance.place, position) > self._still_m:
            was_lying, instance.is_lying = instance.is_lying, False
            instance.place, instance.still_ns, instance.has_strayed = position, 0, False
            instance.recent = deque([instance.recent[-1]], _RECENT_FRAMES)
            return Change.MOVED if was_lying else None
        instance.still_ns += step_ns
        if instance.still_ns < self._appear_ns:
            return None
        instance.is_lying = instance.has_lain = True
        instance.place = instance.position
        sizes = [seen.size for seen in instance.recent if _is_size(seen.size)]
        instance.size = _median(sizes) if sizes else NO_SIZE
        turn = instance.recent[-1].orientation
        instance.orientation = turn if _is_turn(turn) else _UPRIGHT
        return Change.SETTLED

    def _miss(self, instance: Instance, step_ns: int) -> Change | None:
        instance.missed_ns += step_ns
        instance.missed_frames += 1
        if instance.missed_ns > (self._vanish_ns if instance.has_lain else self._appear_ns):
            del self.by_id[instance.instance_id]
            return Change.GONE if instance.has_lain else None
        if instance.is_missing or not instance.has_lain:
            return None
        instance.is_missing = (
            instance.missed_ns >= _MISSING_NS and instance.missed_frames >= _MISSING_FRAMES
        )
        return Change.MISSING if instance.is_missing else None

    def _add(self, stamp_ns: int, seen: Detection, view: View | None) -> None:
        if len(self.by_id) >= MAX_INSTANCES:
            return
        for other in reversed(self.by_id.values()):  # those that this frame has added
            if other.seen_ns != stamp_ns or other.has_lain:
                break
            if dist(other.place, seen.position) <= self._still_m:
                return
        self._count += 1
        # With the time in it, an id is not used again after a restart.
        name = f"{seen.object_id[:64]}-{self._count}@{stamp_ns // NS_PER_S}"
        self.by_id[name] = Instance(
            name,
            seen.object_id,
            seen.position,
            deque([seen], _RECENT_FRAMES),
            was_there_first=not self.is_watching,
            seen_ns=stamp_ns,
            seen_from=view,
        )


def warm_up() -> None:
    _nearest(np.zeros((1, 3)), np.zeros((1, 3)), 1.0)


def _cost(instance: Instance, seen: Detection, stamp_ns: int) -> float:
    """Of taking a detection for an object of its class that is not in its place."""
    last = instance.recent[-1]
    if seen.track_id and seen.track_id == last.track_id and not instance.is_hidden:
        return -1.0
    away_m = dist(last.position, seen.position)
    return away_m if away_m <= _FOLLOW_M and stamp_ns - instance.seen_ns <= _FOLLOW_NS else inf


def _is_turn(orientation: tuple[float, float, float, float]) -> bool:
    return 1e-6 < hypot(*orientation) < inf


def _is_size(size: Point) -> bool:
    return any(size) and all(0 <= edge < inf for edge in size)


def _median(points: list[Point]) -> Point:
    x, y, z = (float(median(values)) for values in zip(*points, strict=True))
    return x, y, z


def _array(points: list[Point]) -> Vectors:
    values = np.fromiter(chain.from_iterable(points), np.float64)
    if len(values) != 3 * len(points):
        raise SceneError("the position of each detection must be 3 numbers")
    return values.reshape(-1, 3)


@kernel
def _nearest(points: Vectors, places: Vectors, within_m: float) -> NDArray[np.int64]:
    """For each point, the nearest place that is within reach, or NOTHING."""
    nearest = np.empty(len(points), np.int64)
    for i in range(len(points)):
        nearest[i], least = NOTHING, within_m**2
        for k in range(len(places)):
            square = 0.0
            for axis in range(3):
                square += (points[i, axis] - places[k, axis]) ** 2
            if square <= least:
                nearest[i], least = k, square
    return nearest
