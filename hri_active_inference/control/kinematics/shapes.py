"""A link's collision shape: its convex hull, and the box and the spheres that cover it."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from hri_active_inference.values import Vectors

CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))
_TURN = np.linspace(0, 2 * np.pi, 16, endpoint=False)
_RING = np.column_stack([np.cos(_TURN), np.sin(_TURN), 0 * _TURN])
_BALL = np.vstack([_RING * np.cos(up) + (0, 0, np.sin(up)) for up in np.linspace(-1.5, 1.5, 7)])
_THINNEST_M = 0.0005  # a flat mesh has no hull
_SMALLEST_CELL_M = 0.018


@dataclass(frozen=True, eq=False)
class Shape:
    body: int
    vertices: Vectors  # (n, 3), of the hull, in the body's frame

    @staticmethod
    def of(body: int, geometry: Any, pose: Vectors) -> "Shape":
        """From one of Pinocchio's collision geometries, at `pose` in its body."""
        if hasattr(geometry, "halfSide"):
            points = CORNERS * np.maximum(geometry.halfSide, _THINNEST_M)
        elif hasattr(geometry, "halfLength"):
            ring = _RING * geometry.radius
            points = np.vstack([ring + np.array([0, 0, z * geometry.halfLength]) for z in (-1, 1)])
        elif hasattr(geometry, "radius"):
            points = _BALL * geometry.radius
        else:
            points = np.array(geometry.vertices())
        try:
            hull = ConvexHull(points)
        except QhullError:
            points = (points[:, None] + CORNERS * _THINNEST_M).reshape(-1, 3)
            hull = ConvexHull(points)
        return Shape(body, moved(pose, points[hull.vertices]))

    @cached_property
    def faces(self) -> np.ndarray:
        return np.asarray(ConvexHull(self.vertices).simplices)

    @cached_property
    def box(self) -> tuple[Vectors, Vectors]:
        """The pose and the half edges of a box round it: along the body's axes, or its own."""
        own = np.linalg.eigh(np.cov(self.vertices.T))[1]
        axes = min(np.eye(3), own, key=lambda a: float(np.ptp(self.vertices @ a, axis=0).prod()))
        along = self.vertices @ axes
        pose = np.eye(4)
        pose[:3, :3], pose[:3, 3] = axes, axes @ (along.min(axis=0) + along.max(axis=0)) / 2
        return pose, np.ptp(along, axis=0) / 2

    def spheres(self, largest_cell_m: float) -> Vectors:
        """(n, 4) centres and radii. Each covers the surface in one cell of a grid in `box`."""
        pose, half = self.box
        cell_m = np.clip(2 * np.median(half), _SMALLEST_CELL_M, largest_cell_m)
        counts = np.maximum(np.round(2 * half / cell_m), 1)
        points = self._surface(cell_m / 4)
        shares = ((points - pose[:3, 3]) @ pose[:3, :3] + half) / (2 * half)
        cells = np.clip(np.floor(shares * counts), 0, counts - 1) @ (1e6, 1e3, 1)
        spheres = []
        for cell in np.unique(cells):
            inside = points[cells == cell]
            centre = (inside.min(axis=0) + inside.max(axis=0)) / 2
            spheres.append((*centre, np.linalg.norm(inside - centre, axis=1).max()))
        return np.array(spheres)

    def _surface(self, step_m: float) -> Vectors:
        triangles = self.vertices[self.faces]
        longest = np.linalg.norm(triangles - np.roll(triangles, 1, axis=1), axis=2).max(axis=1)
        steps = np.ceil(longest / step_m).astype(int)
        points = []
        for n in np.unique(steps).tolist():
            weights = [(i, j, n - i - j) for i in range(n + 1) for j in range(n + 1 - i)]
            points.append((np.array(weights) / n @ triangles[steps == n]).reshape(-1, 3))
        return np.vstack(points)


def moved(pose: Vectors, points: Vectors) -> Vectors:
    """Points of a frame, in the frame in which that one has `pose`."""
    return np.asarray(points @ pose[:3, :3].T + pose[:3, 3])
