"""The one rule that turns true rays into each partner's own axes: x forward, y left, z up.

A partner's forward is the level mean of where they have looked in the last half minute, so a glance
counts only for as long as it lasts. The mean takes the first valid sample of each half second of
stamp time, which makes it causal, and the same in whatever order and chunks the samples come.

Places and headings on the level are complex numbers, x + iy.
"""

import cmath
import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from hri_active_inference.gaze import GazeAxes, GazeStream
from hri_active_inference.gaze.stream import HEAD_FRAME, TRUE_RAYS, Frame
from hri_active_inference.geometry import axes
from hri_active_inference.geometry.frames import is_fixed
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Agent, Stamps, Vectors

_SLOT_NS, _MEMORY_NS = to_ns(0.5), to_ns(30.0)
_RECENT_NS = to_ns(5.0)  # a stream with no true ray for this long has stopped, or is another kind
HISTORY_NS = _MEMORY_NS + _RECENT_NS + _SLOT_NS  # older samples make no difference
_APART_M = 0.2  # origins nearer than this are not two heads in one room
_CLEARLY = math.sin(math.radians(10))  # headings this near a right angle show no arrangement
_NOT_FORWARD = math.radians(60)  # nobody looks this far aside for long
_FROM_OPTICAL, _UNTURNED = axes.to_ros(np.eye(3), "optical").T, np.eye(3)
_DIRECTIONS, _PLACES = ("direction", "head_direction"), ("origin", "hand_position")


class _Ray(NamedTuple):
    stamp_ns: int
    frame: Frame
    values: bytes  # settles which of two samples with one stamp is the first
    heading: complex
    place: complex | None


class _Stance(NamedTuple):
    """Where a partner has lately been, and which way they have looked."""

    frame: Frame
    heading: complex  # of length 1
    place: complex | None

    @property
    def is_declared(self) -> bool:
        return self.frame[1] in TRUE_RAYS

    @property
    def looks_aside(self) -> bool:
        """Whether x of a standard fixed frame cannot be this partner's forward."""
        return is_fixed(self.frame[0]) and abs(cmath.phase(self.heading)) > _NOT_FORWARD

    def turn(self) -> Vectors:
        level = axes.facing(cmath.phase(self.heading))
        return level @ _FROM_OPTICAL if self.frame[1] is GazeAxes.OPTICAL_FRAME else level


class Layout(NamedTuple):
    """How the pair stands at one moment."""

    turns: Mapping[Agent, Vectors]  # into own axes; none for gaze that is in them already
    facing: bool | None  # None where the geometry does not show it

    def is_facing(self, by_setting: bool) -> bool:
        return by_setting if self.facing is None else self.facing


class OwnAxes:
    """Follows both partners' gaze. Ask about a stamp once the samples up to it have been added."""

    def __init__(self, gaze: Mapping[Agent, GazeStream] | None = None) -> None:
        self._rays: dict[Agent, list[_Ray]] = {agent: [] for agent in Agent}
        self._stamps: dict[Agent, list[int]] = {agent: [] for agent in Agent}
        self._asked: list[_Ray | None] = [None, None]
        self._stances: list[_Stance | None] = [None, None]
        self._layout = Layout({}, None)
        self.is_needed = False  # until a sample comes that may be a true ray
        for agent, stream in (gaze or {}).items():
            self.add(agent, stream)

    def add(self, agent: Agent, samples: GazeStream) -> None:
        """Take samples, in any order and with any repeats."""
        for run in samples.runs() if may_be_true_rays(samples) else ():
            if may_be_true_rays(run) and len(run) and not self._has_earlier(agent, run.stamp_ns):
                for ray in _first_rays(run):
                    self._keep(agent, ray)

    def forget(self, asked_ns: int) -> None:
        """Drop what no question about this stamp or a later one needs."""
        for agent, stamps in self._stamps.items():
            old = bisect_left(stamps, asked_ns - HISTORY_NS)
            del stamps[:old], self._rays[agent][:old]

    def at(self, stamp_ns: int) -> Layout:
        is_new = False
        for side, (agent, rays) in enumerate(self._rays.items()):
            stamps = self._stamps[agent]
            stop = bisect_right(stamps, stamp_ns)
            newest = rays[stop - 1] if stop and stamp_ns - stamps[stop - 1] <= _RECENT_NS else None
            if newest is not self._asked[side]:
                is_new, self._asked[side], self._stances[side] = True, newest, None
                if newest:
                    start = bisect_right(stamps, newest.stamp_ns - _MEMORY_NS)
                    self._stances[side] = _stance(rays[start:stop])
        if is_new:
            self._layout = _layout(*self._stances)
        return self._layout

    def layouts(self, stamps: Stamps) -> list[Layout]:
        return [self.at(stamp_ns) for stamp_ns in stamps.tolist()]

    def turned(self, agent: Agent, samples: GazeStream) -> GazeStream:
        """Samples in their partner's own axes, each as of its stamp. Nothing is mirrored.

        What is turned has its origin at the eyes.
        """
        turns = turns_of(agent, self.layouts(samples.stamp_ns)) if self.is_needed else None
        if turns is None:
            return samples
        channels: dict[str, Any] = samples.channels()
        is_turned = (turns != _UNTURNED).any(axis=(1, 2)) | (samples.axes in TRUE_RAYS)
        eyes = np.where(is_turned[:, None], np.nan_to_num(samples.channel("origin")), 0.0)
        for name in channels.keys() & {*_DIRECTIONS, *_PLACES}:
            vectors = channels[name] - eyes if name in _PLACES else channels[name]
            channels[name] = np.einsum("nij,nj->ni", turns, vectors)
        return replace(samples, axes=GazeAxes.OWN, frames=(), frame_index=None, **channels)

    def follow(self, agent: Agent, samples: GazeStream) -> GazeStream:
        """`add` and `turned`, for a live stream. It keeps a bounded past."""
        if not len(samples):
            return samples
        # After the clock has jumped back, what was kept lies in the future.
        stamps = self._stamps[agent]
        if stamps and stamps[-1] > samples.stamp_ns.max() + _RECENT_NS:
            del stamps[:], self._rays[agent][:]
        self.add(agent, samples)
        turned = self.turned(agent, samples)
        self.forget(int(samples.stamp_ns.min()))
        return turned

    @property
    def facing(self) -> bool | None:
        """As of the stamp that was last asked about."""
        return self._layout.facing

    def _has_earlier(self, agent: Agent, stamps: Stamps) -> bool:
        """Whether all of these lie behind the newest ray, in its slot, as most live chunks do."""
        kept = self._stamps[agent]
        if not kept or stamps[-1] // _SLOT_NS != kept[-1] // _SLOT_NS:
            return False
        given = stamps.tolist()
        return bool(kept[-1] < min(given) and max(given) // _SLOT_NS == kept[-1] // _SLOT_NS)

    def _keep(self, agent: Agent, ray: _Ray) -> None:
        self.is_needed = True
        stamps, rays, slot = self._stamps[agent], self._rays[agent], ray.stamp_ns // _SLOT_NS
        at = bisect_left(stamps, slot * _SLOT_NS)
        if at == len(stamps) or stamps[at] // _SLOT_NS != slot:
            stamps.insert(at, ray.stamp_ns)
            rays.insert(at, ray)
        elif ray[:3] < rays[at][:3]:
            stamps[at], rays[at] = ray.stamp_ns, ray


def may_be_true_rays(samples: GazeStream) -> bool:
    """False if all the samples are certain to be in own axes."""
    if samples.frames or samples.axes is not GazeAxes.UNSPECIFIED:
        return bool(samples.frames) or samples.axes in TRUE_RAYS
    if samples.frame_id in ("", HEAD_FRAME):
        return False
    return samples.origin is not None or is_fixed(samples.frame_id)


def turns_of(agent: Agent, layouts: list[Layout]) -> Vectors | None:
    """One partner's turns, (n, 3, 3); None if there are none."""
    if not any(agent in layout.turns for layout in layouts):
        return None
    return np.array([layout.turns.get(agent, _UNTURNED) for layout in layouts])


def _first_rays(run: GazeStream) -> Iterable[_Ray]:
    """The usable samples that have the earliest stamp of their slot."""
    frame = run.frame_id.lstrip("/"), run.axes
    # An undeclared ray in any other frame can show itself to be true only by where it starts.
    needs_origin = run.axes is GazeAxes.UNSPECIFIED and not is_fixed(frame[0])
    origins = run.channel("origin")
    usable = run.valid & np.isfinite(origins).all(axis=1) if needs_origin else run.valid
    rows = np.flatnonzero(usable)
    rows = rows[run.stamp_ns[rows].argsort(kind="stable")]
    stamps = run.stamp_ns[rows]
    rows = rows[stamps == stamps[stamps.searchsorted(stamps // _SLOT_NS * _SLOT_NS)]]
    convention: axes.Axes = "optical" if run.axes is GazeAxes.OPTICAL_FRAME else "ros"
    vectors = axes.to_ros(np.stack([run.direction[rows], origins[rows]], axis=1), convention)
    for row, ray in zip(rows.tolist(), vectors, strict=True):
        (x, y, z), origin = ray.tolist()
        place = complex(*origin[:2]) if math.isfinite(sum(origin)) else None
        heading = complex(x, y) / math.hypot(x, y, z)
        yield _Ray(int(run.stamp_ns[row]), frame, ray.tobytes(), heading, place)


def _stance(rays: list[_Ray]) -> _Stance:
    frame = rays[-1].frame
    rays = [ray for ray in rays if ray.frame == frame]
    places = [ray.place for ray in rays if ray.place is not None]
    heading = cmath.rect(1, cmath.phase(sum([ray.heading for ray in rays])))
    return _Stance(frame, heading, sum(places) / len(places) if places else None)


def _layout(own: _Stance | None, other: _Stance | None) -> Layout:
    stances = {a: s for a, s in ((Agent.SELF, own), (Agent.PARTNER, other)) if s is not None}
    true = {agent for agent, stance in stances.items() if stance.is_declared or stance.looks_aside}
    facing = None
    if own and other and own.frame[0] and own.frame[0] == other.frame[0]:
        facing = _facing(own, other)
        # Undeclared rays of one frame are of one kind. So are those whose geometry fits together.
        is_alike = facing is not None or not (own.is_declared or other.is_declared)
        if facing or (true and is_alike):
            true = set(stances)
    return Layout({agent: stances[agent].turn() for agent in true}, facing)


def _facing(own: _Stance, other: _Stance) -> bool | None:
    """Whether two partners in one frame have left and right the other way round, if that shows."""
    if own.place is None or other.place is None or abs(other.place - own.place) < _APART_M:
        return None
    # Gaze in own axes may name any frame, but then it starts at that frame's origin.
    undeclared = [stance for stance in (own, other) if not stance.is_declared]
    if len(undeclared) == 1 and abs(undeclared[0].place or 0) < _APART_M:
        return None
    between, agreement = other.place - own.place, (own.heading / other.heading).real
    if agreement < -_CLEARLY:
        is_back_to_back = (between / (own.heading - other.heading)).real <= 0
        return None if is_back_to_back else True
    if agreement > _CLEARLY:
        # Two streams in own axes would also look one way, but not from places abreast.
        offset = between / (own.heading + other.heading)
        is_true = all(stance.is_declared or stance.looks_aside for stance in (own, other))
        return False if is_true or abs(offset.imag) > abs(offset.real) else None
    return None
