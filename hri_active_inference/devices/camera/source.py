"""The partner's gaze from a camera that may ride on the robot's head."""

import math
from collections.abc import Callable
from itertools import count

from hri_active_inference.devices.source import DeviceError
from hri_active_inference.gaze.faces import PartnerFace
from hri_active_inference.gaze.head_motion import HeadMotionFilter
from hri_active_inference.gaze.tf.base import Channels, TfContext, TfSource
from hri_active_inference.geometry import axes
from hri_active_inference.geometry.transforms import Transform
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Vectors

from .estimator import GazeEstimator
from .picture import Picture

_SAME_FACE_M = 0.4
_LAPSE_NS = to_ns(1.0)


class CameraGaze(TfSource[Callable[[], Picture]]):
    """Head and eye together, as a ray in the fixed frame."""

    MAX_WAITING = 32

    def __init__(self, context: TfContext, estimator: GazeEstimator) -> None:
        super().__init__(context)
        self._estimator = estimator
        self.partner = PartnerFace()

    def put(self, stamp_ns: int, optical_frame: str, picture: Callable[[], Picture]) -> None:
        self._waiting.append((stamp_ns, optical_frame, picture))

    def _begin(self) -> None:
        self.partner, self._tracks = PartnerFace(), _Tracks()
        self._steady = HeadMotionFilter()

    def _look(self, stamp_ns: int, sensor: Transform, seen: Callable[[], Picture]) -> Channels:
        picture = seen()
        faces = self._estimator.faces(picture)
        places = self._tracks.name(stamp_ns, [sensor.point(face.position) for face in faces])
        partner = self.partner.choose(places)
        if partner is None:
            raise DeviceError(self._why_nobody(len(faces)))
        look = self._estimator.look(picture, faces[list(places).index(partner)])
        if look is None:
            raise DeviceError("the partner's face is hidden or turned away")
        self._up += sensor.vector(axes.OPTICAL_UP)
        direction, head_direction = sensor.vector([look.direction, look.head_direction])
        origin = sensor.point(look.origin)
        direction = self._steady(stamp_ns, sensor, direction, origin)
        return {"direction": direction, "head_direction": head_direction, "origin": origin}

    def _why_nobody(self, faces: int) -> str:
        if not faces:
            return "no face is seen"
        if not self.partner.face_id:
            return "several faces are seen; the partner is the first that is seen alone"
        return (
            "nobody new is seen where the partner last was; for another partner, deactivate and "
            "activate this node"
        )


class _Tracks:
    """Gives a face the id of the nearest one that was seen lately, or a new id."""

    def __init__(self) -> None:
        self._ids = map(str, count(1))
        self._last: dict[str, tuple[int, Vectors]] = {}

    def name(self, stamp_ns: int, places: list[Vectors]) -> dict[str, Vectors]:
        """The places by id, in the order given."""
        self._last = {k: v for k, v in self._last.items() if abs(stamp_ns - v[0]) < _LAPSE_NS}
        pairs = [
            (math.dist(place, last), index, face)
            for index, place in enumerate(places)
            for face, (_, last) in self._last.items()
        ]
        known: dict[int, str] = {}
        for distance, index, face in sorted(pairs):
            if distance < _SAME_FACE_M and index not in known and face not in known.values():
                known[index] = face
        named = {known.get(index) or next(self._ids): place for index, place in enumerate(places)}
        self._last |= {face: (stamp_ns, place) for face, place in named.items()}
        return named
