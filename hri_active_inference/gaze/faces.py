"""Which face is the partner, and where a ROS4HRI face looks. Bags and live nodes share both."""

import math
from collections.abc import Iterable, Mapping

import numpy as np

from hri_active_inference.geometry import axes
from hri_active_inference.geometry.frames import FrameTree, Transform, own_frame
from hri_active_inference.values import Vectors

from .head_motion import HeadMotionFilter

FACE_PREFIX, GAZE_PREFIX = "face_", "gaze_"
_MAX_BYSTANDERS = 1000
_SAME_HEAD_M = 0.12  # two ids this close are one face, as when an id outlives its last picture


class PartnerFace:
    """The partner is the named face, or else the first that is seen alone.

    Ids lapse whenever a face is lost. A new id takes over only if it is the one face within
    `same_place_m` of where the partner last was, and was never seen beside the partner.
    """

    def __init__(self, face_id: str = "", *, same_place_m: float = 0.4) -> None:
        self.face_id = face_id
        self.problem = ""  # why the last choice found nobody
        self._same_place_m = same_place_m
        self._place: Vectors | None = None
        self._bystanders: dict[str, None] = {}  # oldest first

    def choose(self, positions: Mapping[str, Vectors]) -> str | None:
        """The partner among the faces now seen, given their positions in a fixed frame."""
        candidates = self._candidates(positions)
        if len(candidates) != 1:
            self.problem = self._why_nobody(sorted(positions))
            return None
        self.face_id, self.problem = candidates[0], ""
        self._place = positions[self.face_id]
        for face, position in positions.items():
            if math.dist(position, self._place) > _SAME_HEAD_M:
                self._bystanders[face] = None
        while len(self._bystanders) > _MAX_BYSTANDERS:
            del self._bystanders[next(iter(self._bystanders))]
        return self.face_id

    @property
    def bystanders(self) -> list[str]:
        """The faces that were seen beside the partner."""
        return list(self._bystanders)

    def _candidates(self, positions: Mapping[str, Vectors]) -> list[str]:
        if self.face_id in positions:
            return [self.face_id]
        if self._place is None:
            return [] if self.face_id else list(positions)
        return [
            face
            for face, position in positions.items()
            if face not in self._bystanders
            if math.dist(position, self._place) <= self._same_place_m
        ]

    def _why_nobody(self, faces: list[str]) -> str:
        if not faces:
            return "no face is seen"
        if not self.face_id:
            return f"several faces are seen ({', '.join(faces)}); name the partner's"
        return f"the partner's face ({self.face_id}) is not among those seen ({', '.join(faces)})"


class FaceGaze:
    """The partner's gaze ray from `gaze_<id>` frames, in axes of their own that stay fixed.

    Forward is from the partner to the camera, as both stood at first sight.
    """

    def __init__(self, tree: FrameTree, face_id: str = "", fixed_frame: str = "") -> None:
        self.partner = PartnerFace(face_id)
        self.fixed_frame = fixed_frame  # if empty, chosen at first sight
        self._tree = tree
        self._own: Transform | None = None
        self._steady = HeadMotionFilter()

    def sample(
        self, stamp_ns: int, face_ids: Iterable[str] | None = None
    ) -> tuple[Vectors, Vectors] | None:
        """Direction and origin; None if the partner is not among these faces (default: all)."""
        tree = self._tree
        if face_ids is None:
            frames = [frame for frame in tree.frames() if frame.startswith(GAZE_PREFIX)]
        else:
            frames = [GAZE_PREFIX + face for face in face_ids]
        poses = {
            frame.removeprefix(GAZE_PREFIX): pose
            for frame in frames
            if (fixed := self.fixed_frame or tree.fixed_frame(frame)) != frame
            if (pose := tree.lookup(fixed, frame, stamp_ns))
        }
        face = self.partner.choose({face: pose.translation for face, pose in poses.items()})
        if face is None:
            return None
        if self._own is None:
            self._own = self._first_sight(face, poses[face], stamp_ns)
        pose = self._own @ poses[face]
        direction, origin = pose.vector(axes.OPTICAL_FORWARD), pose.translation
        if camera := self._camera(face, stamp_ns):
            direction = self._steady(stamp_ns, self._own @ camera, direction, origin)
        return direction, origin

    def _camera(self, face: str, stamp_ns: int) -> Transform | None:
        lineage = self._tree.lineage(GAZE_PREFIX + face)
        others = (name for name in lineage if not name.endswith("_" + face))
        return self._tree.lookup(self.fixed_frame, next(others, self.fixed_frame), stamp_ns)

    def _first_sight(self, face: str, pose: Transform, stamp_ns: int) -> Transform:
        self.fixed_frame = self.fixed_frame or self._tree.fixed_frame(GAZE_PREFIX + face)
        camera = self._camera(face, stamp_ns)
        forward = (camera.translation if camera else np.zeros(3)) - pose.translation
        return own_frame(
            self.fixed_frame, forward, pose.translation, up=pose.vector(axes.OPTICAL_UP)
        )
