"""The ways in which a hand can take hold of an object, or touch it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pinocchio as pin

from hri_active_inference.errors import HriError
from hri_active_inference.values import SceneObject, Vectors

from .gripper import Gripper

UP = np.array([0.0, 0.0, 1.0])
_TILTS = np.radians([0, 20, 40, 60])
_OVERLAP_M = 0.015  # of the fingertips beyond the point that they hold
_PALM_CLEARANCE_M = 0.01
_LEAST_DEPTH_M = 0.012
_LEAST_ROOM_M, _ROOM_M = 0.012, 0.035  # between the open fingers and the object, both sides summed
_ASSUMED_WIDTH_M = 0.05


@dataclass(frozen=True, eq=False)
class Upright:
    """The upright box round an object."""

    pose: Vectors
    size: Vectors

    @staticmethod
    def of(thing: SceneObject, table_z: float) -> "Upright":
        """An object of unknown size is taken to be narrow, and to stand on the table."""
        x, y, z, w = thing.pose.orientation
        axes = pin.Quaternion(w, x, y, z).normalized().matrix()
        centre, size = np.array(thing.pose.position), np.array(thing.size)
        if not (size > 0).all():
            height_m = max(2 * (centre[2] - table_z), _ASSUMED_WIDTH_M)
            return Upright(placed(np.eye(3), centre), np.array([*[_ASSUMED_WIDTH_M] * 2, height_m]))
        level = axes[:, int(np.abs(axes[2]).argmin())]
        turn = turned(float(np.arctan2(level[1], level[0])))
        return Upright(placed(turn, centre), np.abs(turn.T @ axes) @ size)

    @property
    def centre(self) -> Vectors:
        return self.pose[:3, 3]

    @property
    def top(self) -> Vectors:
        return np.asarray(self.centre + UP * self.size[2] / 2)


@dataclass(frozen=True, eq=False)
class Grasp:
    tool: Vectors  # its pose
    tilt: float  # from pointing straight down
    width_m: float  # of what it holds
    gap_m: float  # of the fingers on their way in and out
    depth_m: float  # of the lowest fingertip below the object's top


def grasps(thing: Upright, gripper: Gripper, shoulder: Vectors) -> list[Grasp]:
    """From above, across either pair of sides, upright or leaning back towards the shoulder."""
    found = []
    for across, closing, tilt, ahead in _directions(thing, shoulder):
        width_m, length_m = thing.size[across], thing.size[1 - across]
        tip_m = gripper.tip_m(width_m) - _OVERLAP_M
        free_m = tip_m - gripper.palm_m - _PALM_CLEARANCE_M - length_m / 2 * np.sin(tilt)
        depth_m = min(0.45 * thing.size[2], free_m / np.cos(tilt))
        is_deep = depth_m >= min(_LEAST_DEPTH_M, 0.4 * thing.size[2])
        if is_deep and width_m <= gripper.gaps_m[-1] - _LEAST_ROOM_M:
            tool = pointing(ahead, closing, thing.top - UP * depth_m - ahead * tip_m)
            gap_m = min(width_m + _ROOM_M, gripper.gaps_m[-1])
            found.append(Grasp(tool, tilt, width_m, gap_m, depth_m + _OVERLAP_M))
    if not found:
        raise HriError(
            f"the object is {thing.size[:2].min():.3f} m wide, and the gripper holds at most "
            f"{gripper.gaps_m[-1] - _LEAST_ROOM_M:.3f} m from above"
        )
    return found


def touches(thing: Upright, tip_m: float, shoulder: Vectors) -> list[Grasp]:
    """Closed fingers on the middle of the object's top."""
    return [
        Grasp(pointing(ahead, closing, thing.top - ahead * tip_m), tilt, 0.0, 0.0, 0.02)
        for _, closing, tilt, ahead in _directions(thing, shoulder)
    ]


def _directions(thing: Upright, shoulder: Vectors) -> Iterator[tuple[int, Vectors, float, Vectors]]:
    for across in (0, 1):
        along = thing.pose[:3, 1 - across]
        outwards = along * np.copysign(1, along @ (thing.centre - shoulder))
        for tilt in _TILTS.tolist():
            ahead = outwards * np.sin(tilt) - UP * np.cos(tilt)
            for sign in (1, -1):
                yield across, sign * thing.pose[:3, across], tilt, ahead


def pointing(ahead: Vectors, closing: Vectors, origin: Vectors) -> Vectors:
    """The tool's pose with these z and y."""
    return placed(np.array([pin.skew(closing) @ ahead, closing, ahead]).T, origin)


def placed(rotation: Vectors, origin: Vectors) -> Vectors:
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = rotation, origin
    return pose


def turned(angle: float) -> Vectors:
    """The rotation about the vertical."""
    cos, sin = np.cos(angle), np.sin(angle)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def raised(pose: Vectors, height_m: float) -> Vectors:
    return placed(pose[:3, :3], pose[:3, 3] + UP * height_m)
