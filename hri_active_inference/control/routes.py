"""Planners that need no model of the robot: the arm moves straight from waypoint to waypoint."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from math import dist, pi

import numpy as np

from hri_active_inference.errors import HriError, ParameterError
from hri_active_inference.parameters.robot import ArmParameters
from hri_active_inference.values import SceneObject, Vectors

from .following import OFF_PATH
from .paths import straight, unwrapped
from .plan import ArmDescription, Move, Plan, Situation
from .poses import Place, TaughtPoses
from .workspace import Workspace, point_text

_TAUGHT_RADIUS_M = 0.1  # taught poses do not say where the hand is, but for their place
_SERVO_RADIUS_M = 0.05
_SEAM = 0.3  # rad; two poses that are a turn apart but for this were read on either side of ±π


class TaughtRoutes:
    """Taught poses, by the name of each arm's controller."""

    def __init__(
        self, poses: Mapping[str, TaughtPoses], workspace: Workspace, parameters: ArmParameters
    ) -> None:
        self._poses, self._workspace, self._parameters = poses, workspace, parameters
        self.arms = [
            ArmDescription(name, tuple(each.joints), name, parameters.joint_tolerance)
            for name, each in poses.items()
        ]
        # Whether a joint turns without end, where a URDF has told.
        self.is_continuous: Mapping[str, bool] = {}
        joints = [joint for each in poses.values() for joint in each.joints]
        if len(set(joints)) < len(joints):
            raise ParameterError("two files of taught poses name the same joint")
        for name, place in (item for each in poses.values() for item in each.places.items()):
            if not workspace.contains(place.position):
                raise ParameterError(f"the taught place '{name}' is outside the workspace")

    def check(self, target: SceneObject) -> None:
        self._workspace.check(target.pose)
        away_m, name, _ = self._places(target, self._poses)[0]
        if away_m > self._parameters.place_radius_m:
            raise HriError(
                f"{point_text(target.pose.position)} is near no taught place: '{name}' is "
                f"{away_m:.3f} m away"
            )

    def plan(self, target: SceneObject, situation: Situation) -> Plan | None:
        away_m, name, arm = self._places(target, situation.free)[0]
        if away_m > self._parameters.place_radius_m:
            return None
        if not self._parameters.arms_together and situation.busy:
            return None
        place = self._poses[arm].places[name]
        moves = list(self.to_rest(arm, situation))
        start = moves[-1].position[-1] if moves else situation.positions[arm]
        path = self._beside(arm, self._path(arm, place), start)
        out = [_near(place, move) for move in self._moves([start, *path[1:]])]
        return Plan(arm, [*moves, *out[:-1], replace(out[-1], touches=True)])

    def to_rest(self, arm: str, situation: Situation) -> Sequence[Move]:
        position, tolerance = situation.positions[arm], self._parameters.joint_tolerance
        legs = []
        for place in self._poses[arm].places.values():
            path = self._path(arm, place)
            for number in range(len(path) - 1):
                beside = self._beside(arm, path, position, number)
                gap = _distance_to_leg(position, beside[number], beside[number + 1])
                legs.append((gap, beside[number::-1], place, number == len(path) - 2))
        gap, back, place, is_at_place = min(legs, key=lambda leg: leg[0])
        if gap > OFF_PATH * tolerance:
            raise HriError("the arm is on no taught path; bring it to its home pose")
        moves = self._moves([position, *(p for p in back if dist(p, position) > tolerance)])
        if moves and is_at_place:
            moves[0] = _near(place, moves[0])
        return moves

    def _places(self, target: SceneObject, arms: Collection[str]) -> list[tuple[float, str, str]]:
        return sorted(
            (dist(place.position, target.pose.position), name, arm)
            for arm in arms
            for name, place in self._poses[arm].places.items()
        )

    def _wraps(self, arm: str, steps: Vectors) -> Vectors:
        """Which joints may take the short way round. One that no URDF names may, across ±π."""
        is_at_seam = np.abs(np.abs(steps) - 2 * pi) < _SEAM
        joints = zip(self._poses[arm].joints, is_at_seam, strict=True)
        return np.array([self.is_continuous.get(joint, at_seam) for joint, at_seam in joints])

    def _path(self, arm: str, place: Place) -> Vectors:
        path = [np.array(self._poses[arm].home)]
        for pose in np.array(place.path):
            wraps = self._wraps(arm, pose - path[-1])
            path.append(np.where(wraps, unwrapped(pose, path[-1]), pose))
        return np.array(path)

    def _beside(self, arm: str, path: Vectors, position: Vectors, leg: int = 0) -> Vectors:
        """The path, shifted by whole turns so that one of its legs is nearest to the position."""
        ends = path[leg : leg + 2]
        nearest = np.clip(position, ends.min(axis=0), ends.max(axis=0))
        turns = unwrapped(ends.mean(axis=0), position) - ends.mean(axis=0)
        return np.asarray(path + np.where(self._wraps(arm, nearest - position), turns, 0))

    def _moves(self, waypoints: Sequence[Vectors]) -> list[Move]:
        return [straight(*ends, self._parameters.joint_speed) for ends in pairwise(waypoints)]


def _near(place: Place, move: Move) -> Move:
    hand = np.broadcast_to(place.position, (2, 1, 3))
    return replace(move, hand=hand, hand_radius_m=_TAUGHT_RADIUS_M)


def _distance_to_leg(point: Vectors, start: Vectors, end: Vectors) -> float:
    leg, offset = end - start, point - start
    share = np.clip(offset @ leg / max(float(leg @ leg), 1e-12), 0, 1)
    return dist(offset, share * leg)


class OverheadRoutes:
    """The hand travels level with its home, above every object, and comes straight down."""

    def __init__(self, workspace: Workspace, parameters: ArmParameters) -> None:
        self._speed, self._tolerance = parameters.hand_speed, parameters.hand_tolerance_m
        self.arms = [ArmDescription("arm", ("x", "y", "z"), "", self._tolerance)]
        self._workspace, self._clearance_m = workspace, parameters.hand_clearance_m
        self._home = np.array(parameters.hand_home)
        if len(self._home) != 3 or self._home[2] < workspace.high[2]:
            raise ParameterError(
                f"set hand_home to [x, y, z] in '{workspace.frame}', with z at least "
                f"{workspace.high[2]}, the top of the workspace"
            )
        margin_m = OFF_PATH * self._tolerance
        self._low = np.minimum(workspace.low, self._home) - margin_m
        self._high = np.maximum(workspace.high, self._home) + margin_m
        self._high[2] += self._clearance_m

    def check(self, target: SceneObject) -> None:
        self._workspace.check(target.pose)

    def plan(self, target: SceneObject, situation: Situation) -> Plan:
        (arm,), (x, y, z) = situation.free, target.pose.position
        position = situation.positions[arm]
        out = [np.array([x, y, self._home[2]]), np.array([x, y, z + self._clearance_m])]
        *moves, down = self._moves([position, *self._way_home(position), *out])
        return Plan(arm, [*moves, replace(down, touches=True)])

    def to_rest(self, arm: str, situation: Situation) -> Sequence[Move]:
        position = situation.positions[arm]
        return self._moves([position, *self._way_home(position)])

    def _way_home(self, position: Vectors) -> list[Vectors]:
        if (position < self._low).any() or (position > self._high).any():
            raise HriError(f"the hand is at {point_text(position)}; bring it to hand_home")
        way = [np.array([*position[:2], self._home[2]]), self._home]
        return [point for point in way if dist(point, position) > self._tolerance]

    def _moves(self, waypoints: Sequence[Vectors]) -> list[Move]:
        moves = [straight(*ends, self._speed) for ends in pairwise(waypoints)]
        return [replace(m, hand=m.position[:, None], hand_radius_m=_SERVO_RADIUS_M) for m in moves]
