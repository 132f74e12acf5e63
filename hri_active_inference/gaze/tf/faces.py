"""The partner's gaze from ROS4HRI's `face_<id>` and `gaze_<id>` frames."""

import math
from collections import deque
from typing import Any

from hri_active_inference.gaze.errors import NoGazeError
from hri_active_inference.gaze.faces import SAME_HEAD_M, PartnerFace
from hri_active_inference.gaze.head_motion import HeadMotionFilter
from hri_active_inference.gaze.stream import GazeStream
from hri_active_inference.geometry import axes
from hri_active_inference.geometry.transforms import Transform
from hri_active_inference.stamps import NS_PER_S, to_ns
from hri_active_inference.values import Vectors

from .base import Channels, TfContext, TfSource

FACE_PREFIX, GAZE_PREFIX = "face_", "gaze_"
_LAPSE_NS = to_ns(0.25)  # a partner who is missed for less than this is not yet lost
_PRESENT_NS = to_ns(0.1)  # a detector may stamp the faces of one picture this far apart
_SAME_PICTURE_NS = to_ns(0.01)
_MAX_FACES = 1000


class FaceFrames(TfSource[str]):
    """One sample for each picture in which the partner, or failing that anyone, was found.

    The samples follow from the stamps and the order of the transforms, not from when they are read.
    """

    def __init__(self, context: TfContext, face_id: str = "") -> None:
        super().__init__(context)
        self.partner = PartnerFace(face_id)
        self.followed: deque[str] = deque(maxlen=_MAX_FACES)  # the partner's ids, in order
        self._face_id = face_id
        self._pictured_ns: dict[str, int] = {}
        self._arriving: deque[tuple[int, str, str]] = deque()

    def heard(self, message: Any) -> None:
        """Note a `TFMessage` that has just been added to the tree."""
        for entry in message.transforms:
            stamp = entry.header.stamp
            self.moved(entry.child_frame_id, stamp.sec * NS_PER_S + stamp.nanosec)

    def moved(self, frame: str, stamp_ns: int) -> None:
        """Note a transform that has just been added to the tree."""
        prefix, underscore, face = frame.lstrip("/").partition("_")
        if prefix + underscore not in (FACE_PREFIX, GAZE_PREFIX):
            return
        tree = self._context.tree
        above_face = tree.lineage(FACE_PREFIX + face)
        if len(above_face) < 2 or len(tree.lineage(GAZE_PREFIX + face)) < 2:
            return  # a robot may have a `face_link` too
        # A detector may stamp a face's two frames apart. The earlier stamp needs no later link.
        picture_ns = tree.newest_stamp(above_face[1], GAZE_PREFIX + face) or stamp_ns
        if abs(picture_ns - self._pictured_ns.get(face, -_LAPSE_NS)) >= _SAME_PICTURE_NS:
            self._pictured_ns[face] = picture_ns
            self._arriving.append((picture_ns, GAZE_PREFIX + face, face))
            if len(self._pictured_ns) > _MAX_FACES:
                del self._pictured_ns[min(self._pictured_ns, key=self._pictured_ns.__getitem__)]

    def read(self) -> GazeStream:
        # A picture's faces come in separate messages. Taken at once, the first would seem alone.
        samples = super().read()
        self._waiting.extend(self._arriving)
        self._arriving.clear()
        return samples

    def flush(self, before_ns: float = math.inf) -> GazeStream:
        """The samples of the pictures before a stamp, with no more waiting for their TF."""
        while self._arriving and self._arriving[0][0] < before_ns:
            self._waiting.append(self._arriving.popleft())
        return super().flush()

    def _begin(self) -> None:
        self.partner, self._steady = PartnerFace(self._face_id), HeadMotionFilter()
        self._places: dict[str, tuple[int, Vectors]] = {}
        self._found_ns = self._missed_ns = -_LAPSE_NS

    def _sample(self, stamp_ns: int, frame: str, seen: str) -> Channels | None:
        try:
            sensor = self._locate(frame, stamp_ns)
        except NoGazeError:
            if self.partner.face_id not in ("", seen):
                return None  # a bystander whom TF cannot place says nothing of the partner
            raise
        return self._look(stamp_ns, sensor, seen)

    def _look(self, stamp_ns: int, sensor: Transform, seen: str) -> Channels | None:
        face = self.partner.choose(self._present(stamp_ns, seen, sensor.translation))
        if face is None:
            is_told = abs(stamp_ns - self._missed_ns) < _SAME_PICTURE_NS
            if is_told or abs(stamp_ns - self._found_ns) < _LAPSE_NS:
                return None
            self._missed_ns = stamp_ns
            raise NoGazeError(self.partner.problem)
        if face != seen or abs(stamp_ns - self._found_ns) < _SAME_PICTURE_NS:
            return None
        self._found_ns = stamp_ns
        if not self.followed or self.followed[-1] != face:
            self.followed.append(face)
        self._up += sensor.vector(axes.OPTICAL_UP)
        direction, origin = sensor.vector(axes.OPTICAL_FORWARD), sensor.translation
        if camera := self._camera(face, stamp_ns):
            direction = self._steady(stamp_ns, camera, direction, origin)
        return {"direction": direction, "origin": origin}

    def _present(self, stamp_ns: int, face: str, place: Vectors) -> dict[str, Vectors]:
        """Where this face and the others of its picture are, without an id that it has replaced."""
        self._places = {
            other: (seen_ns, there)
            for other, (seen_ns, there) in self._places.items()
            if abs(stamp_ns - seen_ns) < _PRESENT_NS
            if abs(stamp_ns - seen_ns) < _SAME_PICTURE_NS or math.dist(there, place) > SAME_HEAD_M
        }
        self._places[face] = stamp_ns, place
        for queue in (self._waiting, self._arriving):
            for seen_ns, frame, other in queue:
                if seen_ns - stamp_ns >= _SAME_PICTURE_NS:
                    break
                if other not in self._places and (
                    pose := self._context.tree.lookup(self._fixed or "", frame, seen_ns)
                ):
                    self._places[other] = seen_ns, pose.translation
        return {other: there for other, (_, there) in self._places.items()}

    def _camera(self, face: str, stamp_ns: int) -> Transform | None:
        tree, fixed = self._context.tree, self._fixed or ""
        lineage = tree.lineage(GAZE_PREFIX + face, stamp_ns)
        others = (name for name in lineage if not name.endswith("_" + face))
        return tree.lookup(fixed, next(others, fixed), stamp_ns)
