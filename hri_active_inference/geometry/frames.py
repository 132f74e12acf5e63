"""A small TF tree that needs no ROS, for bags and live nodes alike."""

import math
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from hri_active_inference.stamps import NS_PER_S, to_ns

from . import axes
from .transforms import IDENTITY, Transform

MAX_FRAMES = 2000
MAX_HISTORY = 20_000  # transforms of one frame

# Frames that do not move with a robot's head, best first: `odom` never jumps, and `map` may.
FIXED_FRAMES = ("odom", "world", "map", "base_footprint", "base_link")


@dataclass(slots=True)
class _Link:
    """A frame's history. Each transform has its own parent, as a frame may be handed over."""

    stamps: list[int]  # empty for a static link
    parents: list[str]
    transforms: list[Transform]


class FrameTree:
    """Keeps `history_s` of each link between a frame and its parent.

    As in tf2, a link is interpolated between any two transforms that are kept. Unlike there, it is
    also held for `hold_s` before the first and after the last. Otherwise it is unknown.
    """

    def __init__(self, *, history_s: float = 10.0, hold_s: float = 0.05) -> None:
        self._history_ns, self._hold_ns = to_ns(history_s), to_ns(hold_s)
        self._links: dict[str, _Link] = {}  # by child, least recently added to first

    def add(self, parent: str, child: str, stamp_ns: int | None, transform: Transform) -> None:
        """Add where `child` lies in `parent`; for all time if the stamp is None.

        As in tf2, a transform is ignored if it is not finite, lacks a frame's name, or links a
        frame to itself.
        """
        parent, child = parent.lstrip("/"), child.lstrip("/")
        is_finite = math.isfinite(
            sum(transform.translation.tolist()) + sum(transform.rotation.tolist())
        )
        if not (is_finite and parent and child and parent != child):
            return
        link = self._links.pop(child, None)
        if stamp_ns is None:
            link = _Link([], [parent], [transform])
        elif link is None or not link.stamps:
            link = _Link([stamp_ns], [parent], [transform])
        else:
            at = bisect_right(link.stamps, stamp_ns)
            link.stamps.insert(at, stamp_ns)
            link.parents.insert(at, parent)
            link.transforms.insert(at, transform)
            # Counted from this stamp, so that one stamp far in the future evicts nothing later.
            expired = bisect_left(link.stamps, stamp_ns - self._history_ns)
            expired = max(expired, len(link.stamps) - MAX_HISTORY)
            del link.stamps[:expired], link.parents[:expired], link.transforms[:expired]
        self._links[child] = link
        if len(self._links) > MAX_FRAMES:  # each face that comes and goes leaves frames behind
            moving = (name for name, link in self._links.items() if link.stamps)
            del self._links[next(moving, child)]

    def add_message(self, message: Any, *, static: bool = False) -> None:
        """Add a `tf2_msgs/TFMessage`, of rclpy or rosbags."""
        for entry in message.transforms:
            stamp = entry.header.stamp
            self.add(
                entry.header.frame_id,
                entry.child_frame_id,
                None if static else stamp.sec * NS_PER_S + stamp.nanosec,
                Transform.of(entry.transform.translation, entry.transform.rotation),
            )

    def clear(self, *, keep_static: bool = True) -> None:
        """Forget the past, as after a jump back in time. Static links are sent only once."""
        self._links = {
            child: link for child, link in self._links.items() if keep_static and not link.stamps
        }

    def frames(self) -> list[str]:
        """Every frame that has a parent."""
        return list(self._links)

    def lineage(self, frame: str, stamp_ns: int | None = None) -> list[str]:
        """The frame, its parent, and so on up to the root: at a stamp, or else as last heard."""
        names = [frame.lstrip("/")]
        while link := self._links.get(names[-1]):
            parent = link.parents[-1]
            if stamp_ns is not None and link.stamps:
                if stamp_ns < link.stamps[0] - self._hold_ns:
                    break
                parent = link.parents[max(bisect_right(link.stamps, stamp_ns) - 1, 0)]
            if parent in names:
                break
            names.append(parent)
        return names

    def fixed_frame(self, frame: str, stamp_ns: int | None = None) -> str:
        """The frame to express this one's gaze in: a standard fixed one above it, or the root."""
        return _fixed_among(tuple(self.lineage(frame, stamp_ns)))

    def newest_stamp(self, target: str, source: str) -> int | None:
        """The newest stamp that every moving link between two frames has reached, if any moves."""
        links = [link for side in self._path(target, source) or () for link in side]
        return min((link.stamps[-1] for link in links if link.stamps), default=None)

    def lookup(self, target: str, source: str, stamp_ns: int) -> Transform | None:
        """Where `source` lay in `target`; None if they are not linked, or a link is stale."""
        if target == source:
            return IDENTITY
        path = self._path(target, source, stamp_ns)
        if path is None:
            return None
        poses = []
        for links in path:
            pose = IDENTITY
            for link in links:
                if (step := self._at(link, stamp_ns)) is None:
                    return None
                pose = step if pose is IDENTITY else step @ pose
            poses.append(pose)
        return poses[1] if poses[0] is IDENTITY else poses[0].inverse() @ poses[1]

    def _path(
        self, target: str, source: str, stamp_ns: int | None = None
    ) -> tuple[list[_Link], list[_Link]] | None:
        """The links from each frame up to the nearest ancestor that they share."""
        above_source = self.lineage(source, stamp_ns)
        if target in above_source:  # as a fixed frame nearly always is
            return [], [self._links[name] for name in above_source[: above_source.index(target)]]
        above_target = self.lineage(target, stamp_ns)
        shared = next((name for name in above_source if name in above_target), None)
        if shared is None:
            return None
        return (
            [self._links[name] for name in above_target[: above_target.index(shared)]],
            [self._links[name] for name in above_source[: above_source.index(shared)]],
        )

    def _at(self, link: _Link, stamp_ns: int) -> Transform | None:
        stamps, transforms = link.stamps, link.transforms
        if not stamps:
            return transforms[0]
        after = bisect_right(stamps, stamp_ns)
        if not 0 < after < len(stamps):
            end = -1 if after else 0
            return transforms[end] if abs(stamps[end] - stamp_ns) <= self._hold_ns else None
        before = after - 1
        if stamps[before] == stamp_ns or link.parents[before] != link.parents[after]:
            return transforms[before]
        share = (stamp_ns - stamps[before]) / (stamps[after] - stamps[before])
        return transforms[before].towards(transforms[after], share)


def is_fixed(frame: str) -> bool:
    """Whether a frame is one of the standard ones that do not move with a head."""
    return _plain(frame) in FIXED_FRAMES


@lru_cache(maxsize=64)
def _fixed_among(lineage: tuple[str, ...]) -> str:
    by_plain_name = {_plain(name): name for name in lineage}
    standard = (by_plain_name[name] for name in FIXED_FRAMES if name in by_plain_name)
    return next(standard, lineage[-1])


def _plain(frame: str) -> str:
    return frame.rpartition("/")[2]


def axes_of(frame: str) -> axes.Axes:
    """A frame has optical axes if its name says so, as REP-103 asks."""
    return "optical" if "optical" in frame else "ros"
