"""What the robot's sensors make of the table and of the person."""

from collections.abc import Sequence
from math import radians, tan

import numpy as np
from scipy.spatial.transform import Rotation

from hri_active_inference.scene import Detection
from hri_active_inference.simulation.table_person import Posture
from hri_active_inference.values import Vectors

from .body import Body

_PLACE_M, _SIZE_M, _TURN_RAD = 0.003, 0.002, radians(3)  # standard deviations of a detection
_MISSED = 0.05  # of the objects in plain view, in each frame
_BLUR_RAD_S = 1.5  # a head that turns faster sees nothing
_HAND_M, _HAND_RADIUS_M = 0.003, 0.05
_GAZE_RAD, _EYES_M = radians(1.5), 0.005


class Sensors:
    """A camera in the head, a hand tracker that covers the table, and a gaze tracker."""

    def __init__(self, body: Body, fov_deg: Sequence[float], random: np.random.Generator) -> None:
        self._body, self._random = body, random
        self._half_view = np.array([tan(radians(angle) / 2) for angle in fov_deg])
        self._head_body = body.robot.model.joints[body.head.body]

    def detect(self, camera: Vectors, posture: Posture) -> list[Detection]:
        """The objects whose middle the camera sees. Poses are in the arm's frame."""
        physics, random, eye = self._body.physics, self._random, camera[:3, 3].copy()
        found = []
        for number in np.flatnonzero(self._shows(camera, physics.centres)).tolist():
            item, centre = physics.items[number], physics.centres[number]
            is_hidden = (
                any(_is_between(np.array(hand), eye, centre) for hand in posture.hands)
                or physics.first_hit(eye, centre - eye, self._head_body) != number
            )
            if is_hidden or random.random() < _MISSED:
                continue
            turn = Rotation.from_rotvec((0, 0, random.normal(0, _TURN_RAD)))
            found.append(
                Detection(
                    item.object_id,
                    tuple((centre + random.normal(0, _PLACE_M, 3)).tolist()),
                    tuple((item.size + random.normal(0, _SIZE_M, 3)).tolist()),
                    tuple((turn * Rotation.from_quat(physics.orientations[number])).as_quat()),
                )
            )
        return found

    def track_hands(self, posture: Posture) -> Vectors:
        return np.asarray(posture.hands + self._random.normal(0, _HAND_M, (2, 3)))

    def track_gaze(self, camera: Vectors | None, posture: Posture) -> Vectors:
        """The ray's origin and direction; NaN if `camera` does not see the face."""
        if camera is not None and not self._shows(camera, np.array([posture.eyes]))[0]:
            return np.full((2, 3), np.nan)
        ray = self._random.normal((posture.eyes, posture.gaze), [[_EYES_M], [_GAZE_RAD]])
        ray[1] /= np.linalg.norm(ray[1])
        return np.asarray(ray)

    def _shows(self, camera: Vectors, points: Vectors) -> np.ndarray:
        head, seen = self._body.head, (points - camera[:3, 3]) @ camera[:3, :3]
        is_sharp = np.hypot(*self._body.velocity[[head.pan, head.tilt]]) < _BLUR_RAD_S
        return np.asarray(
            (np.abs(seen[:, 1:]) < seen[:, :1] * self._half_view).all(axis=1) & is_sharp
        )


def _is_between(hand: Vectors, eye: Vectors, point: Vectors) -> bool:
    sight = point - eye
    share = min(max(float((hand - eye) @ sight / (sight @ sight)), 0.0), 1.0)
    return bool(np.linalg.norm(eye + share * sight - hand) < _HAND_RADIUS_M)
