"""Objects as oriented boxes, and their distance from a point or a ray."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, sqrt
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hri_active_inference.errors import HriError
from hri_active_inference.jit import inlined

MAX_BOXES = 200

Records = NDArray[np.void]
Point = tuple[float, float, float]

# The centre, the half edges and the unit quaternion. The flags are 0 or 1.
_FIELDS = ("x", "y", "z", "hx", "hy", "hz", "qx", "qy", "qz", "qw", "takeable", "sized")
BOX = np.dtype([(name, np.float64) for name in _FIELDS])


class SceneError(HriError, ValueError):
    """The boxes or samples given cannot be a scene."""


@dataclass(frozen=True, slots=True, eq=False)
class Box:
    """One object, in metres, in the frame of the samples. That frame's z points up."""

    object_id: str
    centre: ArrayLike
    size: ArrayLike | None = None
    """The three edges, or one for a cube. None, or zeros, if the size is unknown."""
    orientation: ArrayLike = (0.0, 0.0, 0.0, 1.0)  # x, y, z, w
    takeable: bool = True
    """False for a face, which can be looked at but is never touched or claimed."""


def pack(boxes: Sequence[Box], assumed_size_m: float, most: int = MAX_BOXES) -> Records:
    """The boxes, checked, as the `BOX` records that the kernels read."""
    if len(boxes) > most:
        raise SceneError(f"a scene holds at most {most} boxes, not {len(boxes)}")
    if len({box.object_id for box in boxes}) < len(boxes):
        name = Counter(box.object_id for box in boxes).most_common(1)[0][0]
        raise SceneError(f"several boxes are called {name!r}; give each an id of its own")
    centres = _rows(boxes, "centre", [box.centre for box in boxes], 3)
    sizes = _rows(boxes, "size", [_edges(box.size) for box in boxes], 3)
    turns = _rows(boxes, "orientation", [box.orientation for box in boxes], 4)
    lengths = np.linalg.norm(turns, axis=1, keepdims=True)
    for index in np.flatnonzero((sizes < 0).any(axis=1)).tolist():
        raise SceneError(f"the size of {boxes[index].object_id!r} is negative: {sizes[index]}")
    for index in np.flatnonzero(lengths < 1e-6).tolist():
        raise SceneError(
            f"the orientation of {boxes[index].object_id!r} is zero; (0, 0, 0, 1) is upright"
        )
    sized = sizes.any(axis=1, keepdims=True)
    halves = np.where(sized, sizes, assumed_size_m) / 2
    takeable = [box.takeable for box in boxes]
    return np.column_stack([centres, halves, turns / lengths, takeable, sized]).ravel().view(BOX)


def as_point(what: str, values: Any) -> Point:
    try:
        x, y, z = values
        return float(x), float(y), float(z)
    except (TypeError, ValueError):
        raise SceneError(f"{what} must be 3 numbers, not {values!r}") from None


def _edges(size: Any) -> Any:
    if size is None:
        return (0.0, 0.0, 0.0)
    return size if hasattr(size, "__len__") else (size, size, size)


def _rows(boxes: Sequence[Box], field: str, values: list[Any], width: int) -> NDArray[np.float64]:
    rows = _finite_rows(values, width) if boxes else np.empty((0, width))
    if rows is None:
        box = next(
            box
            for box, value in zip(boxes, values, strict=True)
            if _finite_rows([value], width) is None
        )
        raise SceneError(
            f"the {field} of {box.object_id!r} must be {width} finite numbers, "
            f"not {getattr(box, field)!r}"
        )
    return rows


def _finite_rows(values: list[Any], width: int) -> NDArray[np.float64] | None:
    try:
        rows = np.array(values, np.float64)
    except (TypeError, ValueError):
        return None
    return rows if rows.shape == (len(values), width) and np.isfinite(rows).all() else None


@inlined
def dot(a: Point, b: Point) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def norm(a: Point) -> float:
    return sqrt(dot(a, a))


@inlined
def plus(a: Point, scale: float, b: Point) -> Point:
    """a + scale · b"""
    return a[0] + scale * b[0], a[1] + scale * b[1], a[2] + scale * b[2]


@inlined
def minus(a: Point, b: Point) -> Point:
    return plus(a, -1.0, b)


@inlined
def _cross(a: Point, b: Point) -> Point:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inlined
def _turned(axis: Point, w: float, vector: Point) -> Point:
    across = _cross(axis, vector)
    return plus(plus(vector, 2 * w, across), 2.0, _cross(axis, across))


@inlined
def to_box_axes(box: Any, vector: Point) -> Point:
    return _turned((box.qx, box.qy, box.qz), -box.qw, vector)


@inlined
def from_box_axes(box: Any, vector: Point) -> Point:
    return _turned((box.qx, box.qy, box.qz), box.qw, vector)


@inlined
def in_box_frame(box: Any, point: Point) -> Point:
    return to_box_axes(box, minus(point, (box.x, box.y, box.z)))


@inlined
def nearest_point(box: Any, local: Point) -> Point:
    """The point of the solid box that is nearest to a point, both in the box's frame."""
    return (
        min(max(local[0], -box.hx), box.hx),
        min(max(local[1], -box.hy), box.hy),
        min(max(local[2], -box.hz), box.hz),
    )


@inlined
def surface_distance(box: Any, local: Point) -> float:
    """From a point in the box's frame to its surface; negative inside."""
    depth = max(abs(local[0]) - box.hx, abs(local[1]) - box.hy, abs(local[2]) - box.hz)
    return norm(minus(local, nearest_point(box, local))) if depth > 0 else depth


@inlined
def ray_entry(box: Any, origin: Point, direction: Point) -> float:
    """How far a unit ray in the box's frame runs before it enters; infinite if it misses."""
    enters, leaves, halves = 0.0, inf, (box.hx, box.hy, box.hz)
    for axis in range(3):
        if direction[axis] != 0:
            low = (-halves[axis] - origin[axis]) / direction[axis]
            high = (halves[axis] - origin[axis]) / direction[axis]
            enters, leaves = max(enters, min(low, high)), min(leaves, max(low, high))
        elif abs(origin[axis]) > halves[axis]:
            return inf
    return enters if enters <= leaves else inf
