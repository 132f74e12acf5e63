"""Gaze from a bag's TF: a ROS4HRI face, a robot's head, or a ray in a frame that moves."""

import heapq
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np

from hri_active_inference.errors import HriError
from hri_active_inference.gaze import GazeStream
from hri_active_inference.gaze.faces import FACE_PREFIX, GAZE_PREFIX, FaceGaze
from hri_active_inference.gaze.head_motion import HeadMotionFilter
from hri_active_inference.geometry import axes
from hri_active_inference.geometry.frames import FrameTree, axes_of, is_fixed, own_frame
from hri_active_inference.messages import nanoseconds
from hri_active_inference.recordings.mapping import GazeFields
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Vectors

from .bag import Bag

_TF_TYPE = "tf2_msgs/msg/TFMessage"
_WAIT_NS = to_ns(2.0)  # for the other links of a stamp, which are recorded later
_SAME_PICTURE_S = 0.015  # held for longer, a lapsed id would seem to stand beside its successor
_UNKNOWN = (np.full(3, np.nan), np.full(3, np.nan))

Ray = tuple[Vectors, Vectors]  # direction, origin


def face_ids(bag: Bag) -> list[str]:
    """The ids that have both a `face_<id>` and a `gaze_<id>` frame."""
    ids: dict[bytes, set[bytes]] = {b"face": set(), b"gaze": set()}
    for _, _, raw in bag.messages(_tf_topics(bag)):
        if b"gaze_" in raw or b"face_" in raw:  # far quicker than decoding a robot's TF
            for kind, face in re.findall(rb"(?<![\w])(face|gaze)_(\w+)\0", raw):
                ids[kind].add(face)
    return sorted(face.decode() for face in ids[b"face"] & ids[b"gaze"])


def face_gaze(bag: Bag, fields: GazeFields) -> GazeStream:
    """The named face, or the only one, through lapses of its id. Empty if there are no faces."""
    known = face_ids(bag)
    if fields.face and fields.face not in known:
        raise HriError(f"it has no face {fields.face}; it has {', '.join(known) or 'none'}")
    if not known:
        return GazeStream.concatenate([])
    tree = FrameTree(hold_s=_SAME_PICTURE_S)
    gaze = FaceGaze(tree, fields.face, fields.fixed_frame)
    faces = {prefix + face: face for face in known for prefix in (FACE_PREFIX, GAZE_PREFIX)}

    def carries_gaze(frame: str) -> bool:
        """The gaze frame's stamps count, unless it is a static child of the face."""
        if frame not in faces or frame.startswith(GAZE_PREFIX):
            return frame in faces
        child = GAZE_PREFIX + faces[frame]
        return frame in tree.lineage(child) and tree.newest_stamp(frame, child) is None

    rays, followed = [], {}
    for stamp_ns, frame in _replay(bag, tree, carries_gaze):
        ray = gaze.sample(stamp_ns, known)
        if faces[frame] == gaze.partner.face_id:
            rays.append((stamp_ns, ray or _UNKNOWN))
        followed[gaze.partner.face_id] = True
    followed.pop("", None)
    if not fields.face and (gaze.partner.bystanders or (len(known) > 1 and not followed)):
        raise HriError(
            f"it shows several faces ({', '.join(known)}); say which is the partner's with "
            f"`--topic partner/gaze=face:{known[0]}`"
        )
    if not followed or not gaze.fixed_frame:
        raise HriError("no face's gaze frame is ever linked to a fixed frame")
    bag.notes.append(
        f"followed the face {', then '.join(followed)} in the frame {gaze.fixed_frame}"
    )
    _note_unfixed(bag, gaze.fixed_frame)
    return _stream(rays, gaze.fixed_frame)


def frame_gaze(bag: Bag, fields: GazeFields) -> GazeStream:
    """Along a frame's forward axis, whenever a link above it moves."""
    tree, frame = FrameTree(), fields.frame.lstrip("/")
    forward = axes.from_ros(axes.FORWARD, fields.axes or axes_of(frame))
    rays, fixed = [], fields.fixed_frame
    moves = _replay(bag, tree, lambda child: child in tree.lineage(frame))
    for stamp_ns, _ in groupby(stamp_ns for stamp_ns, _ in moves):
        fixed = fixed or tree.fixed_frame(frame)
        pose = tree.lookup(fixed, frame, stamp_ns)
        rays.append((stamp_ns, (pose.vector(forward), pose.translation) if pose else _UNKNOWN))
    stream = _stream(rays, fixed)
    if not stream.valid.any():
        raise HriError(
            f"the frame {frame} never moves in {fixed or 'a fixed frame'}; its TF has "
            f"{', '.join(sorted(tree.frames())[:60]) or 'no frames'}"
        )
    return _in_own_axes(stream, np.nanmean(stream.direction, axis=0))


def ray_gaze(bag: Bag, stream: GazeStream, fixed_frame: str) -> GazeStream:
    """A stream that is in the frame `frame_id`, in a fixed one if TF links the two."""
    tree, steady, frame = FrameTree(), HeadMotionFilter(), stream.frame_id.lstrip("/")
    order = stream.stamp_ns.argsort(kind="stable")
    direction, origin = stream.direction.copy(), stream.channel("origin").copy()
    stamps = _replay(bag, tree, lambda _: False, stream.stamp_ns.tolist())
    for row, (stamp_ns, _) in zip(order, stamps, strict=True):
        fixed_frame = fixed_frame or tree.fixed_frame(frame)
        if fixed_frame == frame:
            # Nothing says how this frame stands, but a partner who faces it looks backwards.
            forward = axes.from_ros(axes.FORWARD, axes_of(frame))
            ahead = np.nansum(stream.direction @ forward) >= 0
            return _in_own_axes(stream, forward if ahead else -forward)
        if pose := tree.lookup(fixed_frame, frame, stamp_ns):
            origin[row] = pose.point(origin[row])
            direction[row] = steady(stamp_ns, pose, pose.vector(direction[row]), origin[row])
        else:
            direction[row], origin[row] = _UNKNOWN
    fixed = replace(stream, direction=direction, origin=origin, frame_id=fixed_frame)
    if not fixed.valid.any():
        raise HriError(f"its TF never links {frame} to {fixed_frame} when the gaze is valid")
    _note_unfixed(bag, fixed_frame)
    return _in_own_axes(fixed, np.nanmean(direction, axis=0))


def _tf_topics(bag: Bag) -> list[str]:
    return [name for name, topic in bag.topics.items() if topic.msgtype == _TF_TYPE]


def _replay(
    bag: Bag, tree: FrameTree, is_watched: Callable[[str], bool], stamps: Iterable[int] = ()
) -> Iterator[tuple[int, str]]:
    """Fill the tree. Yield these stamps, and the watched frames', while it surrounds them."""
    names = _tf_topics(bag)
    for name in (static := [name for name in names if name.endswith("tf_static")]):
        for message in bag.decoded(name):
            tree.add_message(message, static=True)
    decoders = {name: bag.decoder(name) for name in names if name not in static}
    pending = sorted((stamp_ns, "") for stamp_ns in stamps)

    def due(before_ns: float) -> Iterator[tuple[int, str]]:
        while pending and pending[0][0] < before_ns:
            yield heapq.heappop(pending)

    for name, _, raw in bag.messages(decoders):
        message = decoders[name](raw)
        tree.add_message(message)
        for entry in message.transforms:
            if is_watched(frame := entry.child_frame_id.lstrip("/")):
                heapq.heappush(pending, (nanoseconds(entry.header.stamp), frame))
        if message.transforms:
            yield from due(nanoseconds(message.transforms[0].header.stamp) - _WAIT_NS)
    yield from due(np.inf)


def _stream(rays: list[tuple[int, Ray]], frame_id: str) -> GazeStream:
    stamps = np.array([stamp_ns for stamp_ns, _ in rays], np.int64)
    vectors = np.array([ray for _, ray in rays]).reshape(-1, 2, 3)
    return GazeStream(stamps, vectors[:, 0], vectors[:, 1], frame_id=frame_id)


def _in_own_axes(stream: GazeStream, forward: Vectors) -> GazeStream:
    own = own_frame(stream.frame_id, forward)
    origin = None if stream.origin is None else own.point(stream.origin)
    return replace(stream, direction=own.vector(stream.direction), origin=origin)


def _note_unfixed(bag: Bag, frame: str) -> None:
    if not is_fixed(frame):
        bag.notes.append(f"TF does not say whether {frame} moved; it is taken to have stood still")
