"""A small TF tree that needs no ROS, for bags and live nodes alike."""

import math
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hri_active_inference.stamps import NS_PER_S, to_ns
from hri_active_inference.values import Vectors

from . import axes

MAX_FRAMES = 2000
MAX_HISTORY = 20_000  # transforms of one frame

# Frames that do not move with a robot's head, best first: `odom` never jumps, and `map` may.
FIXED_FRAMES = ("odom", "world", "map", "base_footprint", "base_link")


@dataclass(frozen=True, eq=False, slots=True)
class Transform:
    """Where one frame lies in another. It carries points of the former into the latter."""

    translation: Vectors = field(default_factory=lambda: np.zeros(3))
    rotation: Vectors = field(default_factory=lambda: np.array([0.0, 0.0, 0.0, 1.0]))  # x, y, z, w

    @staticmethod
    def of(translation: Any, rotation: Any) -> "Transform":
        """From the two parts of a `Transform` or `Pose` message."""
        t, q = translation, rotation
        return Transform(np.array([t.x, t.y, t.z], np.float64), axes.unit([q.x, q.y, q.z, q.w]))

    def __matmul__(self, inner: "Transform") -> "Transform":
        return Transform(self.point(inner.translation), axes.compose(self.rotation, inner.rotation))

    def inverse(self) -> "Transform":
        back = axes.invert(self.rotation)
        return Transform(-axes.rotate(back, self.translation), back)

    def vector(self, vectors: ArrayLike) -> Vectors:
        return axes.rotate(self.rotation, vectors)

    def point(self, points: ArrayLike) -> Vectors:
        return self.vector(points) + self.translation

    def towards(self, other: "Transform", share: float) -> "Transform":
        """The transform that lies `share` of the way to another, turning at an even pace."""
        cosine = float(self.rotation @ other.rotation)
        angle = math.acos(min(abs(cosine), 1.0)) or 1e-9
        here, there = math.sin((1 - share) * angle), math.sin(share * angle)
        return Transform(
            self.translation + share * (other.translation - self.translation),
            axes.unit(here * self.rotation + math.copysign(there, cosine) * other.rotation),
        )


@dataclass(slots=True)
class _Link:
    parent: str
    stamps: list[int]  # empty for a static link
    transforms: list[Transform]


class FrameTree:
    """Keeps `history_s` of each link between a frame and its parent.

    A link is interpolated across at most `max_gap_s`, and held for at most `hold_s` beside a
    transform. Otherwise it is unknown.
    """

    def __init__(
        self, *, history_s: float = 10.0, max_gap_s: float = 0.5, hold_s: float = 0.05
    ) -> None:
        self._history_ns, self._max_gap_ns = to_ns(history_s), to_ns(max_gap_s)
        self._hold_ns = to_ns(hold_s)
        self._links: dict[str, _Link] = {}  # by child, least recently added to first

    def add(self, parent: str, child: str, stamp_ns: int | None, transform: Transform) -> None:
        """Add where `child` lies in `parent`; for all time if the stamp is None.

        As in tf2, a transform that is not finite is ignored.
        """
        parent, child = parent.lstrip("/"), child.lstrip("/")
        if not math.isfinite(transform.translation.sum() + transform.rotation.sum()):
            return
        link = self._links.pop(child, None)
        if stamp_ns is None:
            link = _Link(parent, [], [transform])
        elif link is None or link.parent != parent or not link.stamps:
            link = _Link(parent, [stamp_ns], [transform])
        else:
            at = bisect_right(link.stamps, stamp_ns)
            link.stamps.insert(at, stamp_ns)
            link.transforms.insert(at, transform)
            # Counted from this stamp, so that one stamp far in the future evicts nothing later.
            expired = bisect_left(link.stamps, stamp_ns - self._history_ns)
            expired = max(expired, len(link.stamps) - MAX_HISTORY)
            del link.stamps[:expired], link.transforms[:expired]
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

    def lineage(self, frame: str) -> list[str]:
        """The frame, its parent, and so on up to the root."""
        names = [frame.lstrip("/")]
        while (link := self._links.get(names[-1])) and link.parent not in names:
            names.append(link.parent)
        return names

    def fixed_frame(self, frame: str) -> str:
        """The frame to express this one's gaze in: a standard fixed one above it, or the root."""
        lineage = self.lineage(frame)
        by_plain_name = {_plain(name): name for name in lineage}
        standard = (by_plain_name[name] for name in FIXED_FRAMES if name in by_plain_name)
        return next(standard, lineage[-1])

    def newest_stamp(self, target: str, source: str) -> int | None:
        """The newest stamp that every moving link between two frames has reached, if any moves."""
        links = [link for side in self._path(target, source) or () for link in side]
        return min((link.stamps[-1] for link in links if link.stamps), default=None)

    def lookup(self, target: str, source: str, stamp_ns: int) -> Transform | None:
        """Where `source` lay in `target`; None if they are not linked, or a link is stale."""
        path = self._path(target, source)
        if path is None:
            return None
        result: Transform | None = None
        for link, inverted in [
            *((up, False) for up in path[1]),
            *((d, True) for d in path[0][::-1]),
        ]:
            step = self._at(link, stamp_ns)
            if step is None:
                return None
            step = step.inverse() if inverted else step
            result = step if result is None else step @ result
        return result or Transform()

    def _path(self, target: str, source: str) -> tuple[list[_Link], list[_Link]] | None:
        """The links from each frame up to the nearest ancestor that they share."""
        above_target, above_source = self.lineage(target), self.lineage(source)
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
        if 0 < after < len(stamps) and stamps[after - 1] < stamp_ns:
            gap = stamps[after] - stamps[after - 1]
            if gap <= self._max_gap_ns:
                share = (stamp_ns - stamps[after - 1]) / gap
                return transforms[after - 1].towards(transforms[after], share)
        for index in (after - 1, after):
            if 0 <= index < len(stamps) and abs(stamps[index] - stamp_ns) <= self._hold_ns:
                return transforms[index]
        return None


def is_fixed(frame: str) -> bool:
    """Whether a frame is one of the standard ones that do not move with a head."""
    return _plain(frame) in FIXED_FRAMES


def _plain(frame: str) -> str:
    return frame.rpartition("/")[2]


def axes_of(frame: str) -> axes.Axes:
    """A frame has optical axes if its name says so, as REP-103 asks."""
    return "optical" if "optical" in frame else "ros"


def own_frame(
    fixed_frame: str,
    forward: ArrayLike,
    origin: ArrayLike = (0, 0, 0),
    *,
    up: ArrayLike | None = None,
) -> Transform:
    """Carries a fixed frame into a partner's own axes: x level along `forward`, y left, z up.

    Someone who faces a robot looks along -x of its frames, and their left is its right. Take
    this once, at first sight, and keep it: it must not follow the head. `forward` and `origin`
    are in the fixed frame. So is `up`, which shows up an optical frame that is not named as one.
    """
    convention = axes_of(fixed_frame)
    if up is not None and axes.to_ros(up, "optical")[2] > abs(axes.to_ros(up, "ros")[2]):
        convention = convention if is_fixed(fixed_frame) else "optical"
    upright = Transform(rotation=axes.matrix_to_quaternion(axes.to_ros(np.eye(3), convention).T))
    x, y, _ = upright.vector(forward)
    turned = Transform(rotation=axes.about_axis(2, -math.atan2(y, x))) @ upright
    return Transform(-turned.vector(origin), turned.rotation)
