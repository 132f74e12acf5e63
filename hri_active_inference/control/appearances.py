"""A detector's frames, as one event for each time that an object is put on the table."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import dist
from typing import NamedTuple

from hri_active_inference.errors import HriError
from hri_active_inference.parameters.robot import DetectionParameters
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import ObjectEvent, Pose

from .workspace import Workspace

MAX_DETECTIONS = 200  # in the workspace in one frame
MAX_TRACKS = 2 * MAX_DETECTIONS
_MAX_STEP_NS = to_ns(0.5)  # a longer gap between frames is an outage, which shows nothing
_FIRST_LOOK_NS = to_ns(1.0)


class Sighting(NamedTuple):
    object_id: str
    pose: Pose  # in the workspace's frame


@dataclass(eq=False, slots=True)
class _Track:
    seen: Sighting
    rest: tuple[float, float, float]  # where it has lain for `still_ns`
    is_announced: bool
    still_ns: int = 0
    missed_ns: int = 0


class Appearances:
    """Follows objects by class and place, as a detector's own track ids come and go.

    What lies on the table in the first second is no appearance: before a restart it may already
    have been reached for.
    """

    def __init__(self, parameters: DetectionParameters, workspace: Workspace) -> None:
        self._parameters, self._workspace = parameters, workspace
        self._appear_ns, self._vanish_ns = to_ns(parameters.appear_s), to_ns(parameters.vanish_s)
        self._tracks: list[_Track] = []
        self._stamp_ns: int | None = None
        self._watched_ns = 0

    @property
    def on_table(self) -> int:
        return sum(track.is_announced for track in self._tracks)

    @property
    def is_watching(self) -> bool:
        """Whether an object that is put down now will be announced."""
        return self._watched_ns >= _FIRST_LOOK_NS

    def add_frame(self, stamp_ns: int, sightings: Iterable[Sighting]) -> list[ObjectEvent]:
        inside = [seen for seen in sightings if self._workspace.contains(seen.pose.position)]
        if len(inside) > MAX_DETECTIONS:
            raise HriError(f"a frame has over {MAX_DETECTIONS} detections; raise min_score")
        if self._stamp_ns is not None and stamp_ns <= self._stamp_ns:
            raise HriError("a frame of detections is stamped no later than the one before")
        step_ns = 0 if self._stamp_ns is None else min(stamp_ns - self._stamp_ns, _MAX_STEP_NS)
        self._stamp_ns = stamp_ns
        self._watched_ns += step_ns
        self._follow(inside, step_ns)
        events: list[ObjectEvent] = []
        for track in self._tracks:
            if self._has_appeared(track):
                track.is_announced = True
                event_id, duration_ns = f"{stamp_ns}-{len(events)}", to_ns(self._parameters.offer_s)
                object_id, pose = track.seen
                events.append(ObjectEvent(stamp_ns, event_id, object_id, duration_ns, pose))
        return events

    def _follow(self, sightings: list[Sighting], step_ns: int) -> None:
        pairs = [
            (dist(track.seen.pose.position, seen.pose.position), index, track)
            for index, seen in enumerate(sightings)
            for track in self._tracks
            if track.seen.object_id == seen.object_id
        ]
        new, missed = dict(enumerate(sightings)), set(self._tracks)
        for _, index, track in sorted(pairs, key=lambda pair: pair[0]):
            if index in new and track in missed:
                missed.remove(track)
                self._update(track, new.pop(index), step_ns)
        for track in missed:
            track.missed_ns += step_ns
        self._tracks = [track for track in self._tracks if not self._is_gone(track)]
        room = MAX_TRACKS - len(self._tracks)
        self._tracks += [
            _Track(seen, seen.pose.position, is_announced=not self.is_watching)
            for seen in list(new.values())[:room]
        ]

    def _update(self, track: _Track, seen: Sighting, step_ns: int) -> None:
        track.seen, track.missed_ns = seen, 0
        if dist(track.rest, seen.pose.position) <= self._parameters.still_m:
            track.still_ns += step_ns
        else:
            track.rest, track.still_ns = seen.pose.position, 0

    def _is_gone(self, track: _Track) -> bool:
        return track.missed_ns > (self._vanish_ns if track.is_announced else self._appear_ns)

    def _has_appeared(self, track: _Track) -> bool:
        if track.is_announced or track.missed_ns or track.still_ns < self._appear_ns:
            return False
        # A second box on one object, or a change of mind about its class, is no new object.
        return not any(
            other.is_announced
            and dist(other.seen.pose.position, track.seen.pose.position) <= self._parameters.still_m
            for other in self._tracks
        )
