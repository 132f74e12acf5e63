"""Rigid transforms. Following TF takes them one at a time, which is quickest on plain floats."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hri_active_inference.values import Vectors

from . import axes


@dataclass(frozen=True, eq=False, slots=True)
class Transform:
    """Where one frame lies in another. It carries points of the former into the latter."""

    translation: Vectors = field(default_factory=lambda: np.zeros(3))
    rotation: Vectors = field(default_factory=lambda: np.array([0.0, 0.0, 0.0, 1.0]))  # x, y, z, w

    @staticmethod
    def of(translation: Any, rotation: Any) -> "Transform":
        """From the two parts of a `Transform` or `Pose` message."""
        t, q = translation, rotation
        return Transform(np.array([t.x, t.y, t.z], np.float64), _unit(q.x, q.y, q.z, q.w))

    def __matmul__(self, inner: "Transform") -> "Transform":
        (x, y, z, w), (i, j, k, r) = self.rotation.tolist(), inner.rotation.tolist()
        product = [
            w * i + x * r + y * k - z * j,
            w * j + y * r + z * i - x * k,
            w * k + z * r + x * j - y * i,
            w * r - x * i - y * j - z * k,
        ]
        return Transform(self.point(inner.translation), np.array(product))

    def inverse(self) -> "Transform":
        back = axes.invert(self.rotation)
        return Transform(-axes.rotate(back, self.translation), back)

    def vector(self, vectors: ArrayLike) -> Vectors:
        values = np.asarray(vectors, np.float64)
        if values.ndim == 1:
            return _rotate_one(np.asarray(self.rotation).tolist(), values.tolist())
        return axes.rotate(self.rotation, values)

    def point(self, points: ArrayLike) -> Vectors:
        return self.vector(points) + self.translation

    def towards(self, other: "Transform", share: float) -> "Transform":
        """The transform that lies `share` of the way to another, turning at an even pace."""
        pairs = list(zip(self.rotation.tolist(), other.rotation.tolist(), strict=True))
        cosine = sum([a * b for a, b in pairs])
        angle = math.acos(min(abs(cosine), 1.0)) or 1e-9
        here = math.sin((1 - share) * angle)
        there = math.copysign(math.sin(share * angle), cosine)
        return Transform(
            self.translation + share * (other.translation - self.translation),
            _unit(*[here * a + there * b for a, b in pairs]),
        )


IDENTITY = Transform()


def _unit(x: float, y: float, z: float, w: float) -> Vectors:
    """NaN if the quaternion has no finite, non-zero length."""
    size = math.hypot(x, y, z, w)
    size = size if 0 < size < math.inf else math.nan
    return np.array([x / size, y / size, z / size, w / size])


def _rotate_one(quaternion: Sequence[float], vector: Sequence[float]) -> Vectors:
    (x, y, z, w), (a, b, c) = quaternion, vector
    i, j, k = 2 * (y * c - z * b), 2 * (z * a - x * c), 2 * (x * b - y * a)
    return np.array(
        [a + w * i + y * k - z * j, b + w * j + z * i - x * k, c + w * k + x * j - y * i]
    )
