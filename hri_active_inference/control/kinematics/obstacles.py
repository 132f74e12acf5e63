"""Whether a moving arm, as spheres, meets anything, as boxes."""

from math import sqrt

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hri_active_inference.jit import kernel
from hri_active_inference.values import Vectors

Boxes = Vectors  # (n, 5, 3): the three axes, the centre and the half edges of each
NO_BOXES: Boxes = np.empty((0, 5, 3))


def boxes(poses: Vectors, halves: ArrayLike, margin_m: float = 0.0) -> Boxes:
    """From (..., 4, 4) poses and (..., 3) half edges, each made larger by the margin."""
    frames = np.swapaxes(poses[..., :3, :], -1, -2)
    grown = np.broadcast_to(np.asarray(halves) + margin_m, frames[..., 0, :].shape)
    return np.concatenate([frames, grown[..., None, :]], axis=-2).reshape(-1, 5, 3)


@kernel
def meets(poses: Vectors, bodies: NDArray[np.int64], spheres: Vectors, obstacles: Boxes) -> bool:
    """`poses` is (moments, bodies, 4, 4). Each sphere is a centre in its body, and a radius."""
    centres, low, high = np.empty((len(spheres), 3)), np.empty(3), np.empty(3)
    for moment in range(len(poses)):
        low[:], high[:] = np.inf, -np.inf
        for i in range(len(spheres)):
            x, y, z, radius = spheres[i, 0], spheres[i, 1], spheres[i, 2], spheres[i, 3]
            for axis in range(3):
                row = poses[moment, bodies[i], axis]
                centres[i, axis] = row[0] * x + row[1] * y + row[2] * z + row[3]
                low[axis] = min(low[axis], centres[i, axis] - radius)
                high[axis] = max(high[axis], centres[i, axis] + radius)
        for box in obstacles:
            if _overlaps(box, low, high):
                for i in range(len(spheres)):
                    if _distance(box, centres[i]) < spheres[i, 3]:
                        return True
    return False


@kernel
def _overlaps(box: Vectors, low: Vectors, high: Vectors) -> bool:
    for axis in range(3):
        extent = 0.0
        for edge in range(3):
            extent += abs(box[edge, axis]) * box[4, edge]
        if box[3, axis] + extent < low[axis] or box[3, axis] - extent > high[axis]:
            return False
    return True


@kernel
def _distance(box: Vectors, point: Vectors) -> float:
    square = 0.0
    for edge in range(3):
        along = 0.0
        for axis in range(3):
            along += (point[axis] - box[3, axis]) * box[edge, axis]
        square += max(abs(along) - box[4, edge], 0.0) ** 2
    return sqrt(square)
