"""What a camera on a level pan and tilt head sees. Points are in a frame whose z is up."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hri_active_inference.values import Vectors

_MARGIN_DEG = 4.0  # a face or an object at the very edge of the picture is not recognised


@dataclass(frozen=True, eq=False)
class View:
    eye: Vectors
    fov_deg: Sequence[float]  # width and height

    def direction(self, points: ArrayLike) -> Vectors:
        offsets = np.asarray(points, np.float64) - self.eye
        return np.asarray(offsets / np.linalg.norm(offsets, axis=-1, keepdims=True).clip(1e-9))

    def angle(self, one: ArrayLike, other: ArrayLike) -> float:
        """In radians, between the directions to two points."""
        return float(np.arccos(np.clip(self.direction(one) @ self.direction(other), -1, 1)))

    def sees(self, aim: ArrayLike, points: ArrayLike) -> NDArray[np.bool_]:
        """Which points are well inside the picture while the camera looks at `aim`."""
        forward = self.direction(aim)
        pan = np.arctan2(forward[1], forward[0])
        left = np.array([-np.sin(pan), np.cos(pan), 0.0])
        rays = self.direction(points)
        across = np.abs(rays @ np.column_stack([left, np.cross(forward, left)]))
        limits = np.tan(np.radians(np.divide(self.fov_deg, 2) - _MARGIN_DEG))
        return np.asarray((across <= limits * (rays @ forward)[..., None]).all(axis=-1))

    def framing(self, points: Vectors) -> Vectors:
        """An aim that shows the first of these points, and as many of the others as it can."""
        middle = (points.min(axis=0) + points.max(axis=0)) / 2
        aims = [points[0] + share * (middle - points[0]) for share in (1, 0.75, 0.5, 0.25)]
        return next((aim for aim in aims if self.sees(aim, points[0])), np.asarray(points[0]))
