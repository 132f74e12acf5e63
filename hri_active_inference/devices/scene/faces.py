"""The partner's gaze from ROS4HRI's `face_<id>` and `gaze_<id>` frames."""

from hri_active_inference.devices.source import DeviceError
from hri_active_inference.gaze import GazeStream
from hri_active_inference.gaze.faces import FACE_PREFIX, GAZE_PREFIX, FaceGaze
from hri_active_inference.geometry.frames import Transform
from hri_active_inference.stamps import to_ns

from .base import Channels, Scene, SceneSource

_LAPSE_NS = to_ns(0.25)
_SAME_PICTURE_NS = to_ns(0.01)


class FaceFrames(SceneSource[None]):
    """One sample for each picture in which the partner, or failing that anyone, was found."""

    def __init__(self, scene: Scene, face_id: str = "") -> None:
        super().__init__(scene)
        self._face_id = face_id
        self._gaze = FaceGaze(scene.tree, face_id)
        self._seen_ns: dict[str, int] = {}
        self._arriving: dict[int, str] = {}
        self._picture_ns = 0

    def moved(self, frame: str, stamp_ns: int) -> None:
        """Note a transform that is now in the tree."""
        prefix, underscore, face = frame.lstrip("/").partition("_")
        if prefix + underscore not in (FACE_PREFIX, GAZE_PREFIX):
            return
        tree = self._scene.tree
        if min(len(tree.lineage(kind + face)) for kind in (FACE_PREFIX, GAZE_PREFIX)) < 2:
            return  # a robot may have a `face_link` too
        self._seen_ns = {
            other: seen_ns
            for other, seen_ns in self._seen_ns.items()
            if abs(stamp_ns - seen_ns) < _LAPSE_NS
        }
        self._seen_ns[face] = stamp_ns
        partner = self._gaze.partner.face_id
        if face != partner and partner in self._seen_ns:
            return
        # A detector may stamp a picture's two frames apart. The earlier stamp needs no later link.
        camera = tree.lineage(FACE_PREFIX + face)[1]
        picture_ns = tree.newest_stamp(camera, GAZE_PREFIX + face) or stamp_ns
        if not -_LAPSE_NS < picture_ns - self._picture_ns < _SAME_PICTURE_NS:
            self._picture_ns = picture_ns
            self._arriving[picture_ns] = GAZE_PREFIX + face

    def read(self) -> GazeStream:
        # A picture's faces come in separate messages. Taken at once, the first would seem alone.
        samples = super().read()
        self._waiting.extend((stamp_ns, frame, None) for stamp_ns, frame in self._arriving.items())
        self._arriving.clear()
        return samples

    def _begin(self, fixed_frame: str) -> None:
        self._gaze = FaceGaze(self._scene.tree, self._face_id, fixed_frame)

    def _look(self, stamp_ns: int, sensor: Transform, seen: None) -> Channels:
        ray = self._gaze.sample(stamp_ns, self._seen_ns)
        if ray is None:
            raise DeviceError(self._gaze.partner.problem)
        return {"direction": ray[0], "origin": ray[1]}
