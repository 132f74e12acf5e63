"""A bag's TF, of which only the links above some frames are decoded.

A robot sends dozens of links in each message, and gaze depends on a few. Messages with the same
frames have the same layout, so one is parsed, and the numbers are picked out of the others.
"""

import struct
from collections import defaultdict, deque
from collections.abc import Collection, Container, Iterable, Iterator
from typing import NamedTuple

from hri_active_inference.errors import HriError
from hri_active_inference.geometry.frames import FrameTree
from hri_active_inference.geometry.transforms import Transform
from hri_active_inference.stamps import NS_PER_S

from .bag import Bag

TF_TYPE = "tf2_msgs/msg/TFMessage"
_BODY = 4  # CDR aligns its fields from here
_STAMP_BYTES, _POSE_BYTES = 8, 56
_LAYOUTS_OF_A_SIZE = 16


class Link(NamedTuple):
    parent: str
    child: str
    stamp_ns: int
    transform: Transform


class _Numbers(NamedTuple):
    """As `Transform.of` takes either half of a pose."""

    x: float
    y: float
    z: float
    w: float = 0.0


class _Layout:
    """Where the fields lie in a serialised `TFMessage`."""

    def __init__(self, raw: bytes, children: Container[str]) -> None:
        order = "<" if raw[1:2] == b"\1" else ">"
        (count,) = struct.unpack_from(f"{order}I", raw, _BODY)
        edges: list[tuple[str, str]] = []
        self._wanted: list[tuple[str, str, struct.Struct]] = []
        self._stamp = struct.Struct(f"{order}8xiI")
        at, fixed = _BODY + 4, "2s2x4s"
        for _ in range(count):
            start, at, names = at, at + _STAMP_BYTES, []
            fixed += f"{_STAMP_BYTES}x"
            for alignment in (4, 8):
                (size,) = struct.unpack_from(f"{order}I", raw, at)
                names.append(raw[at + 4 : at + 4 + size].decode().rstrip("\0").lstrip("/"))
                padding = -(at + 4 + size - _BODY) % alignment
                at, fixed = at + 4 + size + padding, f"{fixed}{4 + size}s{padding}x"
            parent, child = names
            edges.append((parent, child))
            if child in children:
                numbers = f"{order}{start}xiI{at - start - _STAMP_BYTES}x7d"
                self._wanted.append((parent, child, struct.Struct(numbers)))
            at, fixed = at + _POSE_BYTES, f"{fixed}{_POSE_BYTES}x"
        self.edges = frozenset(edges)
        self._pick_fixed = struct.Struct(fixed).unpack_from
        self._fixed = self._pick_fixed(raw)

    def fits(self, raw: bytes) -> bool:
        return self._pick_fixed(raw) == self._fixed

    def first_stamp_ns(self, raw: bytes) -> int:
        seconds, nanoseconds = self._stamp.unpack_from(raw)
        return int(seconds * NS_PER_S + nanoseconds)

    def links(self, raw: bytes) -> list[Link]:
        links = []
        for parent, child, numbers in self._wanted:
            seconds, nanoseconds, x, y, z, *turn = numbers.unpack_from(raw)
            transform = Transform.of(_Numbers(x, y, z), _Numbers(*turn))
            links.append(Link(parent, child, seconds * NS_PER_S + nanoseconds, transform))
        return links


def header_frame(raw: bytes) -> str:
    """The frame of a serialised message that begins with a header."""
    at = _BODY + _STAMP_BYTES + 4
    size = int.from_bytes(raw[at - 4 : at], "little" if raw[1:2] == b"\1" else "big")
    return raw[at : at + size].rstrip(b"\0").decode(errors="replace")


def tf_topics(bag: Bag) -> list[str]:
    return [name for name, topic in bag.topics.items() if topic.msgtype == TF_TYPE]


def parents_of_frames(bag: Bag) -> dict[str, set[str]]:
    """Every frame that ever has a parent, with all that it has."""
    parents: dict[str, set[str]] = defaultdict(set)
    for edges in {layout.edges for layout, _ in _laid_out(bag, tf_topics(bag), ())}:
        for parent, child in edges:
            parents[child].add(parent)
    return dict(parents)


def links_above(
    bag: Bag, frames: Iterable[str], tree: FrameTree
) -> Iterator[tuple[int, list[Link]]]:
    """Add the static links to the tree. For each other message, give how far TF has got, and those
    of its links that lie between one of the frames and a root.

    How far is the median of a message's stamp and its neighbours', as some links are dated ahead.
    """
    parents, above = parents_of_frames(bag), {frame.lstrip("/") for frame in frames}
    while more := {parent for frame in above for parent in parents.get(frame, ())} - above:
        above |= more
    static = [name for name in tf_topics(bag) if name.endswith("tf_static")]
    for layout, raw in _laid_out(bag, static, above):
        for link in layout.links(raw):
            tree.add(link.parent, link.child, None, link.transform)
    before_ns, stamp_ns, held = 0, 0, None
    for layout, raw in _laid_out(bag, set(tf_topics(bag)) - set(static), above):
        if layout.edges:
            after_ns = layout.first_stamp_ns(raw)
            if held is not None:
                yield sorted((before_ns, stamp_ns, after_ns))[1], held
            before_ns, stamp_ns, held = stamp_ns, after_ns, layout.links(raw)
    if held is not None:
        yield stamp_ns, held


def _laid_out(
    bag: Bag, topics: Collection[str], children: Container[str]
) -> Iterator[tuple[_Layout, bytes]]:
    recent: dict[int, deque[_Layout]] = defaultdict(lambda: deque(maxlen=_LAYOUTS_OF_A_SIZE))
    for topic, _, raw in bag.messages(topics):
        for layout in (of_its_size := recent[len(raw)]):
            if layout.fits(raw):
                break
        else:
            try:
                of_its_size.appendleft(layout := _Layout(raw, children))
            except (struct.error, UnicodeError):
                raise HriError(f"a message on {topic} is damaged, or is no {TF_TYPE}") from None
        yield layout, raw
