"""Whether the detector could see a place: the camera's view, and the arms that are in its way."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import cos, dist, radians

import numpy as np
from numpy.typing import NDArray

from hri_active_inference.geometry import axes
from hri_active_inference.values import Vectors

from .boxes import Point

_SAME_PLACE_M, _SAME_TURN_DEG = 0.02, 2.0
_ARM_RADIUS_M = 0.1  # with the fingers, a sleeve and the tracker's error
_OVERHEAD_ARM_RADIUS_M = 0.2  # wider, since a camera of unknown place is seldom straight above
_OVERHEAD = np.array([0.0, 0.0, 1.0])
_ALONG_ARM = np.linspace(0, 1, 7)[:, None]

Arm = tuple[Point, Point]  # the hand, and about where its shoulder is


@dataclass(frozen=True, slots=True)
class View:
    """Where the detector's camera is. It looks along its x, with y left and z up."""

    position: Point
    orientation: tuple[float, float, float, float]  # x, y, z, w
    fov_deg: tuple[float, float] = (50.0, 35.0)  # the whole width and height

    def covers(self, places: Vectors) -> NDArray[np.bool_]:
        back = axes.invert(np.array(self.orientation, np.float64))
        ahead, left, up = axes.rotate(back, places - self.position).T
        width, height = np.tan(np.radians(self.fov_deg) / 2)
        return np.asarray((np.abs(left) <= width * ahead) & (np.abs(up) <= height * ahead))

    def is_same(self, other: "View | None") -> bool:
        if other is None or dist(self.position, other.position) > _SAME_PLACE_M:
            return False
        alike = sum(a * b for a, b in zip(self.orientation, other.orientation, strict=True))
        return abs(alike) >= cos(radians(_SAME_TURN_DEG) / 2)


def behind_arms(
    places: Vectors, radii_m: Vectors, view: View | None, arms: Sequence[Arm]
) -> NDArray[np.bool_]:
    """Which places have an arm on, or near, their line to the camera."""
    if not arms:
        return np.zeros(len(places), np.bool_)
    ends = np.array(arms)
    points = (ends[:, :1] + _ALONG_ARM * (ends[:, 1:] - ends[:, :1])).reshape(-1, 3)
    lines = (view.position - places if view else np.tile(_OVERHEAD, (len(places), 1)))[:, None]
    offsets = points - places[:, None]
    along = (offsets * lines).sum(axis=2) / ((lines**2).sum(axis=2) + 1e-12)
    gaps_m = np.linalg.norm(offsets - along.clip(0, 1)[..., None] * lines, axis=2).min(axis=1)
    return np.asarray(gaps_m <= radii_m + (_ARM_RADIUS_M if view else _OVERHEAD_ARM_RADIUS_M))
