"""Plays a bag to the sources that live nodes use, for a face, a robot's head, or a ray."""

import math
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from hri_active_inference.errors import HriError
from hri_active_inference.gaze import GazeStream, NoGazeError
from hri_active_inference.gaze.stream import NO_GAZE
from hri_active_inference.gaze.tf import FaceFrames, JointGaze, RayTopic, RobotGaze, TfContext
from hri_active_inference.gaze.tf.base import TF_WAIT_NS
from hri_active_inference.gaze.tf.faces import FACE_PREFIX, GAZE_PREFIX
from hri_active_inference.geometry.frames import FrameTree, is_fixed
from hri_active_inference.messages import nanoseconds
from hri_active_inference.parameters.devices import (
    FixedFrameParameters,
    GazeTopicParameters,
    RobotGazeParameters,
)
from hri_active_inference.recordings.mapping import GazeFields
from hri_active_inference.stamps import to_ns

from .bag import Bag
from .roles import existing_topic
from .tf_links import Link, links_above, parents_of_frames, tf_topics

_JOINTS_TYPE = "sensor_msgs/msg/JointState"
_READ_EVERY_NS = to_ns(0.25)
_NO_MORE: tuple[float, list[Link]] = math.inf, []


def face_ids(bag: Bag) -> list[str]:
    """The ids that have both a `face_<id>` and a `gaze_<id>` frame."""
    ids: dict[bytes, set[bytes]] = {b"face": set(), b"gaze": set()}
    for _, _, raw in bag.messages(tf_topics(bag)):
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
        return NO_GAZE
    context = _context(fields)
    source, parts, due = FaceFrames(context, fields.face), [], _Pace()
    frames = [prefix + face for prefix in (FACE_PREFIX, GAZE_PREFIX) for face in known]
    for stamp_ns, links in links_above(bag, [*frames, fields.fixed_frame], context.tree):
        if due(stamp_ns):
            parts.append(source.flush(stamp_ns - TF_WAIT_NS))
        for link in links:
            context.tree.add(*link)
        for link in links:
            source.moved(link.child, link.stamp_ns)
    stream = _joined([*parts, source.flush()])
    followed = dict.fromkeys(source.followed)
    if not fields.face and (source.partner.bystanders or (len(known) > 1 and not followed)):
        raise HriError(
            f"it shows several faces ({', '.join(known)}); say which is the partner's with "
            f"`--topic partner/gaze=face:{known[0]}`"
        )
    if not followed:
        raise HriError("no face's gaze frame is ever linked to a fixed frame")
    bag.notes.append(f"followed the face {', then '.join(followed)} in the frame {stream.frame_id}")
    _note_unfixed(bag, stream.frame_id)
    return stream


def frame_gaze(bag: Bag, fields: GazeFields) -> GazeStream:
    """Along a frame's forward axis."""
    context, parts, stamp_ns, due = _context(fields), [], 0, _Pace()
    tree, source = context.tree, RobotGaze(context, fields.frame, lambda: stamp_ns, fields.axes)
    for reached_ns, links in links_above(bag, [fields.frame, fields.fixed_frame], tree):
        for link in links:
            tree.add(*link)
        above = tree.lineage(fields.frame)
        if moved := [link.stamp_ns for link in links if link.child in above]:
            stamp_ns = max(reached_ns, *moved)
            with suppress(NoGazeError):
                source.advance()
            if due(stamp_ns):
                parts.append(source.flush())
    stream = _joined([*parts, source.flush()])
    if not stream.valid.any():
        raise HriError(
            f"the frame {fields.frame} never moves in {context.fixed_frame(fields.frame)}; its TF "
            f"has {', '.join(sorted(parents_of_frames(bag))[:60]) or 'no frames'}"
        )
    return stream


def joint_gaze(bag: Bag, fields: GazeFields) -> GazeStream:
    """From the head and eye joints on a `JointState` topic."""
    topic = existing_topic(fields.topic or "joint_states", bag.topics)
    if bag.topics[topic].msgtype != _JOINTS_TYPE:
        raise HriError(f"`joints` needs a {_JOINTS_TYPE}, and {topic} holds none")
    joints = RobotGazeParameters(robot_gaze_joints=list(fields.joints)).robot_gaze_joints
    parts, stamp_ns, problem = [], 0, "it has too few messages"
    source = JointGaze(joints, lambda: stamp_ns, _ignore)
    for message in bag.decoded(topic):
        stamp_ns = nanoseconds(message.header.stamp)
        source.put(stamp_ns, message.name, message.position)
        try:
            parts.append(source.read())
        except NoGazeError as error:
            problem = str(error)
    if not len(stream := _joined(parts)):
        raise HriError(f"{topic}: {problem}")
    return stream


def ray_gaze(
    bag: Bag,
    fields: GazeFields,
    parameters: GazeTopicParameters,
    frames: Iterable[str],
    samples: Iterable[tuple[int, Any]],
    put: Callable[[RayTopic, int, Any], None],
) -> GazeStream:
    """Stamped samples in these frames, each given to the source by `put`, in a fixed frame."""
    context, parts, due = _context(fields), [], _Pace()
    source = RayTopic(context, parameters)
    messages = links_above(bag, [*frames, fields.fixed_frame], context.tree)
    reached_ns, links = next(messages, _NO_MORE)
    for count, (stamp_ns, sample) in enumerate(samples, 1):
        if due(stamp_ns) or count % source.MAX_WAITING == 0:
            parts.append(source.flush())
        while reached_ns <= stamp_ns + TF_WAIT_NS:
            for link in links:
                context.tree.add(*link)
            reached_ns, links = next(messages, _NO_MORE)
        put(source, stamp_ns, sample)
    stream = _joined([*parts, source.flush()])
    if not stream.valid.any():
        raise HriError(
            f"none of its {len(stream)} samples is valid, and linked by TF to "
            f"{fields.fixed_frame or 'a fixed frame'} at its stamp"
        )
    if tf_topics(bag):
        _note_unfixed(bag, stream.frame_id)
    return stream


class _Pace:
    """Says when stamps have moved on far enough to read a source again."""

    _read_ns = -math.inf

    def __call__(self, stamp_ns: int) -> bool:
        if abs(stamp_ns - self._read_ns) < _READ_EVERY_NS:
            return False
        self._read_ns = stamp_ns
        return True


def _context(fields: GazeFields) -> TfContext:
    """A bag's TF cannot be mended, so its root is taken for a fixed frame, with a note."""
    parameters = FixedFrameParameters(gaze_fixed_frame=fields.fixed_frame, still_sensor=True)
    return TfContext(FrameTree(), parameters, _ignore)


def _ignore(problem: str) -> None:
    """Why one sample is invalid is of no use once the whole bag has been read."""


def _joined(parts: list[GazeStream]) -> GazeStream:
    return GazeStream.concatenate([part for part in parts if len(part)])


def _note_unfixed(bag: Bag, frame: str) -> None:
    if not is_fixed(frame):
        bag.notes.append(f"TF does not say whether {frame} moved; it is taken to have stood still")
