"""Takes out of a person's gaze what TF leaves in of the camera's own turning.

Synchrony ignores the size of a movement, so even a trace of the robot's head in a still person's
gaze reads as following. Two small errors leave such a trace: stamps that miss the moment of capture
by `delay`, and a focal length that is off by the share `scale`. They turn a direction d by

    δ = (delay·ω + scale·r) × d

where ω is the camera's angular velocity and r is the turn from its axis to the face. Both are
fitted by least squares over every stretch in which the person holds still and the camera does not.
"""

import math

import numpy as np

from hri_active_inference.geometry import axes
from hri_active_inference.geometry.transforms import Transform
from hri_active_inference.stamps import to_ns, to_seconds
from hri_active_inference.values import Vectors

_STRETCH_NS, _LONGEST_STEP_NS = to_ns(1.0), to_ns(0.25)
_FEWEST_SAMPLES = 8
_TURNING = math.radians(2)  # each second
_STILL = math.radians(2.5)  # RMS, with the estimator's own noise
# Of delay in seconds, and scale. What takes more to explain is the person's own movement.
_LARGEST = np.array([0.15, 0.25])
_PRIOR = np.diag((math.radians(1) / _LARGEST) ** 2)
_MEMORY = 0.98  # from one still stretch to the next
_RESOLUTION = math.radians(0.05)  # about the error of interpolating TF


class HeadMotionFilter:
    """Gaze from a camera that has never turned passes unchanged."""

    def __init__(self) -> None:
        self.errors = np.zeros(2)  # delay and scale
        self._sums = np.zeros((2, 3))  # the normal equations, with their right side last
        self._stretch: list[Vectors] = []
        self._stretch_ns = 0
        self._previous: tuple[int, Transform] | None = None
        self._spun = np.full(3, np.nan)
        self._has_turned = False
        self._given = np.full(3, np.nan)

    def __call__(
        self, stamp_ns: int, camera: Transform, direction: Vectors, origin: Vectors | None = None
    ) -> Vectors:
        """The camera's optical frame, the direction and its origin are in one fixed frame."""
        if self._previous is None or stamp_ns != self._previous[0]:  # or else the same picture
            self._spun = self._spin(stamp_ns, camera)
        spin = self._spun
        self._has_turned = self._has_turned or math.hypot(*spin) > _TURNING
        if not self._has_turned or np.isnan(direction).any():
            return direction
        if np.isnan(spin).any():
            return np.full(3, np.nan)
        to_face = np.zeros(3) if origin is None else axes.unit(origin - camera.translation)
        aside = np.nan_to_num(np.cross(camera.vector(axes.OPTICAL_FORWARD), to_face))
        traces = np.cross([spin, aside], direction)
        self._remember(stamp_ns, np.vstack([traces, direction]))
        steady = axes.unit(direction - self.errors @ traces)
        if not math.dist(steady, self._given) < _RESOLUTION:
            self._given = steady
        return self._given

    def _spin(self, stamp_ns: int, camera: Transform) -> Vectors:
        """The angular velocity since the previous sample; NaN if there was none lately."""
        previous, self._previous = self._previous, (stamp_ns, camera)
        if previous is None or not 0 < stamp_ns - previous[0] <= _LONGEST_STEP_NS:
            return np.full(3, np.nan)
        turn = axes.compose(camera.rotation, axes.invert(previous[1].rotation))
        return np.asarray(turn[:3] * math.copysign(2, turn[3]) / to_seconds(stamp_ns - previous[0]))

    def _remember(self, stamp_ns: int, rows: Vectors) -> None:
        if stamp_ns - self._stretch_ns >= _STRETCH_NS:
            if len(self._stretch) >= _FEWEST_SAMPLES:
                self._learn(np.array(self._stretch))
            self._stretch, self._stretch_ns = [], stamp_ns
        self._stretch.append(rows)

    def _learn(self, stretch: Vectors) -> None:
        """`stretch` is (samples, 3, 3): the two traces and the direction."""
        centred = stretch - stretch.mean(axis=0)
        sums = np.einsum("nic,njc->ij", centred[:, :2], centred)
        errors = _solve(sums)
        rest = centred[:, 2] - errors @ centred[:, :2]
        is_turning = math.sqrt(sums[0, 0] / len(stretch)) > _TURNING
        is_still = math.sqrt((rest**2).sum() / len(stretch)) < _STILL
        if is_turning and is_still and (np.abs(errors) < _LARGEST).all():
            self._sums = _MEMORY * self._sums + sums
            self.errors = _solve(self._sums)


def _solve(sums: Vectors) -> Vectors:
    return np.asarray(np.linalg.solve(sums[:, :2] + _PRIOR, sums[:, 2]))
