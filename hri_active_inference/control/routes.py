"""The waypoints out to an object and back home. The arm moves straight from each to the next."""

from math import dist
from typing import Protocol

import numpy as np

from hri_active_inference.errors import HriError, ParameterError
from hri_active_inference.parameters.robot import ArmParameters
from hri_active_inference.values import Pose, Vectors

from .poses import TaughtPoses
from .workspace import Workspace, point_text

_OFF_ROUTE = 5  # tolerances; an arm farther than this from every route was moved by someone else


class Routes(Protocol):
    """Waypoints are joint positions, or the hand's position. Both methods refuse, never guess."""

    speed: float
    tolerance: float

    def out(self, pose: Pose) -> list[Vectors]:
        """From home, which is left out, to the touch."""

    def back(self, position: Vectors) -> list[Vectors]:
        """From anywhere on a route to home."""


class TaughtRoutes:
    def __init__(self, poses: TaughtPoses, workspace: Workspace, parameters: ArmParameters) -> None:
        self.speed, self.tolerance = parameters.joint_speed, parameters.joint_tolerance
        self._workspace, self._radius_m = workspace, parameters.place_radius_m
        self._places = poses.places
        for name, place in poses.places.items():
            if not workspace.contains(place.position):
                raise ParameterError(f"the taught place '{name}' is outside the workspace")
        self._paths = [np.array([poses.home, *place.path]) for place in poses.places.values()]

    def out(self, pose: Pose) -> list[Vectors]:
        self._workspace.check(pose)
        away_m, name = min((dist(p.position, pose.position), n) for n, p in self._places.items())
        if away_m > self._radius_m:
            raise HriError(
                f"{point_text(pose.position)} is near no taught place: '{name}' is "
                f"{away_m:.3f} m away"
            )
        return list(np.array(self._places[name].path))

    def back(self, position: Vectors) -> list[Vectors]:
        gaps = [_distances_to_legs(position, path) for path in self._paths]
        gap, path = min(zip(gaps, self._paths, strict=True), key=lambda pair: pair[0].min())
        if gap.min() > _OFF_ROUTE * self.tolerance:
            raise HriError("the arm is on no taught path; bring it to its home pose")
        return list(path[int(gap.argmin()) :: -1])


def _distances_to_legs(point: Vectors, path: Vectors) -> Vectors:
    legs, offsets = np.diff(path, axis=0), point - path[:-1]
    shares = (offsets * legs).sum(axis=1) / np.maximum((legs * legs).sum(axis=1), 1e-12)
    return np.asarray(np.linalg.norm(offsets - shares.clip(0, 1)[:, None] * legs, axis=1))


class OverheadRoutes:
    """The hand travels level with its home, above every object, and comes straight down."""

    def __init__(self, workspace: Workspace, parameters: ArmParameters) -> None:
        self.speed, self.tolerance = parameters.hand_speed, parameters.hand_tolerance_m
        self._workspace, self._clearance_m = workspace, parameters.hand_clearance_m
        self._home = np.array(parameters.hand_home)
        if len(self._home) != 3 or self._home[2] < workspace.high[2]:
            raise ParameterError(
                f"set hand_home to [x, y, z] in '{workspace.frame}', with z at least "
                f"{workspace.high[2]}, the top of the workspace"
            )
        margin_m = _OFF_ROUTE * self.tolerance
        self._low = np.minimum(workspace.low, self._home) - margin_m
        self._high = np.maximum(workspace.high, self._home) + margin_m
        self._high[2] += self._clearance_m

    def out(self, pose: Pose) -> list[Vectors]:
        self._workspace.check(pose)
        x, y, z = pose.position
        return [np.array([x, y, self._home[2]]), np.array([x, y, z + self._clearance_m])]

    def back(self, position: Vectors) -> list[Vectors]:
        if (position < self._low).any() or (position > self._high).any():
            raise HriError(f"the hand is at {point_text(position)}; bring it to hand_home")
        return [np.array([*position[:2], self._home[2]]), self._home]
