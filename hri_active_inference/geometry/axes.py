"""The one place where other conventions become ROS body axes: x forward, y left, z up.

Vectors are (..., 3), matrices (..., 3, 3), and quaternions (..., 4) as x, y, z, w. Units pass
through unchanged, and so does NaN.
"""

import math
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike
from transforms3d.quaternions import mat2quat, qmult

from hri_active_inference.values import Vectors

Axes = Literal["ros", "unity", "sranipal", "openvr", "optical"]
AXES: tuple[Axes, ...] = get_args(Axes)

FORWARD = (1.0, 0.0, 0.0)

# Which component of a convention is ROS x, y and z, and with what sign.
_ORDER_AND_SIGN: dict[Axes, tuple[list[int], list[int]]] = {
    "ros": ([0, 1, 2], [1, 1, 1]),  # forward, left, up
    "unity": ([2, 0, 1], [1, -1, 1]),  # right, up, forward: left-handed
    "sranipal": ([2, 0, 1], [1, 1, 1]),  # left, up, forward
    "openvr": ([2, 0, 1], [-1, -1, 1]),  # right, up, back
    "optical": ([2, 0, 1], [1, -1, -1]),  # right, down, forward
}
# transforms3d stores w first.
_W_LAST = np.array([1, 2, 3, 0])


def to_ros(vectors: ArrayLike, axes: Axes) -> Vectors:
    """Directions or positions in ROS axes."""
    order, sign = _ORDER_AND_SIGN[axes]
    return np.asarray(np.asarray(vectors, np.float64)[..., order] * sign)


def from_ros(vectors: ArrayLike, axes: Axes) -> Vectors:
    """The inverse of `to_ros`."""
    order, sign = _ORDER_AND_SIGN[axes]
    return np.asarray((np.asarray(vectors, np.float64) * sign)[..., np.argsort(order)])


def quaternions_to_ros(quaternions: ArrayLike, axes: Axes) -> Vectors:
    """The same rotations, for vectors in ROS axes."""
    q = np.asarray(quaternions, np.float64)
    handedness = np.prod(_ORDER_AND_SIGN[axes][1])  # every order above is an even permutation
    return np.concatenate([handedness * to_ros(q[..., :3], axes), q[..., 3:]], axis=-1)


def matrices_to_ros(matrices: ArrayLike, axes: Axes) -> Vectors:
    """The same rotations, for vectors in ROS axes."""
    return to_ros(to_ros(matrices, axes).swapaxes(-1, -2), axes).swapaxes(-1, -2)


def matrix_to_quaternion(matrix: ArrayLike) -> Vectors:
    """One rotation matrix as a quaternion, in the same axes."""
    return np.asarray(mat2quat(np.asarray(matrix, np.float64))[_W_LAST])


def unity_euler_to_ros(degrees: ArrayLike) -> Vectors:
    """Unity's `eulerAngles`, which turn about z, then x, then y, as quaternions in ROS axes."""
    radians = np.radians(np.asarray(degrees, np.float64))
    x, y, z = (about_axis(axis, radians[..., axis]) for axis in range(3))
    return quaternions_to_ros(compose(y, compose(x, z)), "unity")


def from_angles(azimuth_deg: ArrayLike, elevation_deg: ArrayLike, axes: Axes = "ros") -> Vectors:
    """Unit directions in ROS axes.

    Elevation is positive upwards. Azimuth is positive where the convention's sideways axis
    points: left for `ros` and `sranipal`, right for the others.
    """
    azimuth = np.radians(azimuth_deg) * _ORDER_AND_SIGN[axes][1][1]
    elevation = np.radians(elevation_deg)
    level = np.cos(elevation)
    return np.stack([level * np.cos(azimuth), level * np.sin(azimuth), np.sin(elevation)], axis=-1)


def unit(vectors: ArrayLike) -> Vectors:
    """Scaled to length one; NaN where there is no finite, non-zero length."""
    values = np.asarray(vectors, np.float64)
    if values.ndim == 1 and 0 < (size := math.hypot(*values.tolist())) < math.inf:
        return values / size
    length = np.sqrt(np.einsum("...i,...i", values, values))[..., None]
    return np.asarray(values / np.where((length > 0) & (length < np.inf), length, np.nan))


def about_axis(axis: int, radians: ArrayLike) -> Vectors:
    """Quaternions that turn about x (0), y (1) or z (2)."""
    half = np.asarray(radians, np.float64) / 2
    quaternions = np.zeros((*half.shape, 4))
    quaternions[..., axis], quaternions[..., 3] = np.sin(half), np.cos(half)
    return quaternions


def facing(radians: float) -> Vectors:
    """The matrix that carries vectors into the axes of someone who is turned left by this much."""
    cos, sin = math.cos(radians), math.sin(radians)
    return np.array([[cos, sin, 0.0], [-sin, cos, 0.0], [0.0, 0.0, 1.0]])


def compose(outer: ArrayLike, inner: ArrayLike) -> Vectors:
    """The rotations that apply `inner`, then `outer`."""
    (x, y, z, w), (i, j, k, r) = _parts(outer), _parts(inner)
    return _joined(qmult((w, x, y, z), (r, i, j, k))[_W_LAST])


def invert(quaternions: ArrayLike) -> Vectors:
    """The opposite rotations of unit quaternions."""
    return np.asarray(np.asarray(quaternions, np.float64) * (-1, -1, -1, 1))


def rotate(quaternions: ArrayLike, vectors: ArrayLike) -> Vectors:
    """Vectors turned by unit quaternions."""
    x, y, z, w = _parts(quaternions)
    return _joined(qmult(qmult((w, x, y, z), (0, *_parts(vectors))), (w, -x, -y, -z))[1:])


def _parts(values: ArrayLike) -> Any:
    """The last axis first. One value comes as floats, which are several times quicker."""
    array = np.asarray(values, np.float64)
    return array.tolist() if array.ndim == 1 else np.moveaxis(array, -1, 0)


def _joined(parts: Vectors) -> Vectors:
    return parts if parts.ndim == 1 else np.moveaxis(parts, 0, -1)


OPTICAL_FORWARD, OPTICAL_UP = from_ros(FORWARD, "optical"), from_ros((0, 0, 1), "optical")
