"""Chooses the arm that reaches best, and plans its touch, its pick and place, or its hand-over."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice, product
from math import dist
from typing import NamedTuple

import numpy as np

from hri_active_inference.control.plan import (
    ArmDescription,
    Grip,
    GripKind,
    Leg,
    Move,
    Offer,
    Plan,
    Situation,
)
from hri_active_inference.control.workspace import point_text
from hri_active_inference.errors import HriError
from hri_active_inference.values import ObjectState, SceneObject, Vectors

from .grasps import Grasp, Upright, grasps, placed, raised, turned
from .limb import Limb
from .mover import Mover, Surroundings, as_boxes, as_spheres
from .obstacles import Boxes
from .reaching import ways_to
from .robot import Robot

_BETWEEN_ARMS_M = 0.02
_DROP_M = 0.003  # an object is let go this far above the table
_LIFTS_M = (0.0, 0.07, 0.14)  # tried in turn, on top of the height that frees the fingers
_MOST_WAYS, _MOST_PLACES = 6, 4
_TURNS = (0.0, 0.6, -0.6)  # of a carried object, beyond turning with the arm
_OFFER_RADIUS_M = 0.06
_AT_PLACE = 0.08  # rad
_OTHER_POSTURES, _POSTURE_RAD = 3, 0.5


class _Descent(NamedTuple):
    """A clear way down onto an object, between two positions of the arm."""

    mover: Mover
    grasp: Grasp
    above: Vectors
    position: Vectors


class UrdfPlanner:
    """The `Planner` for a robot that is known from its URDF. Give `measure` each joint state."""

    def __init__(self, robot: Robot) -> None:
        self.robot, self._parameters = robot, robot.parameters
        self._limbs = {limb.name: limb for limb in robot.limbs}
        self._joints: dict[str, float] = {}
        self.is_prepared = False
        # By arm: what its last plan puts down, and the arm's position as it does.
        self._placing: dict[str, tuple[Upright, Vectors]] = {}
        self._swept: dict[str, tuple[Plan, Boxes]] = {}

    @property
    def arms(self) -> Sequence[ArmDescription]:
        return self.robot.arms

    def measure(self, positions: Mapping[str, float]) -> None:
        self._joints |= {name: x for name, x in positions.items() if np.isfinite(x)}
        for name, (thing, there) in list(self._placing.items()):
            here = [self._joints.get(joint, np.inf) for joint in self._limbs[name].joint_names]
            if self.robot.own_area and np.abs(here - there).max() < _AT_PLACE:
                self.robot.own_area.holds.append(thing)
                del self._placing[name]

    def unmeasured(self) -> list[str]:
        """The joints of the torso whose positions it still needs."""
        torso = (self.robot.model.joints[joint] for joint in self.robot.torso)
        return [name for name in torso if name not in self._joints]

    def prepare(self) -> None:
        """Find the rest poses, which takes about a second unless the torso is where it was."""
        if missing := self.unmeasured():
            raise HriError(f"joint_states has not reported {', '.join(missing)}")
        self.is_prepared = True
        self.robot.stand(self._joints)
        for limb in self.robot.limbs:
            self.robot.rest(limb)

    def empty_own_area(self) -> None:
        if self.robot.own_area:
            self.robot.own_area.holds.clear()

    def check(self, target: SceneObject) -> None:
        self.robot.workspace.check(target.pose)
        if not np.isfinite([*target.pose.orientation, *target.size]).all():
            raise HriError("the object's orientation or size is not a number")
        self.prepare()
        thing = Upright.of(target, self.robot.table_z)
        if not self._in_range(thing):
            raise HriError(f"{point_text(thing.centre)} is out of every arm's reach")

    def plan(self, target: SceneObject, situation: Situation) -> Plan | None:
        self.check(target)
        situation = _in_the_way(situation, target)
        thing, limbs = Upright.of(target, self.robot.table_z), []
        for limb in self._in_range(thing):
            if limb.name in situation.free:
                self._placing.pop(limb.name, None)
                limbs.append(limb)
        # A search takes long, so it is the last resort, and never holds up a moving arm.
        for searches, limb in product((False,) if situation.busy else (False, True), limbs):
            around = self._surroundings(limb, situation)
            for descent in islice(self._descents(limb, around, thing), _MOST_WAYS):
                if legs := self._legs(descent, around, situation, thing, searches=searches):
                    return Plan(limb.name, legs)
        if situation.busy:
            return None
        raise HriError(self._why_not(thing, situation))

    def to_rest(self, arm: str, situation: Situation) -> Sequence[Move]:
        self.prepare()
        situation = _in_the_way(situation)
        limb, start = self._limbs[arm], situation.positions[arm]
        rest = self.robot.rest(limb)
        if np.linalg.norm(start - rest) <= self._parameters.joint_tolerance:
            return []
        gap_m = limb.gripper.gap_m(self.robot.posture) if limb.gripper else 0.0
        mover = Mover(limb, self._surroundings(limb, situation), self._parameters, [gap_m])
        moves = mover.travel(start, [rest], searches=True)
        if not moves:
            raise HriError(f"{arm} finds no clear way to its rest pose; move it above the table")
        return [replace(move, homeward=True) for move in moves]

    def _in_range(self, thing: Upright) -> list[Limb]:
        """The arms that are long enough, the nearest first."""
        away_m = {limb: np.linalg.norm(thing.top - limb.shoulder) for limb in self.robot.limbs}
        near = [limb for limb in away_m if away_m[limb] <= limb.wrist_reach_m + limb.tip_m]
        for limb in near[:1]:
            if self.robot.grips and limb.gripper:
                grasps(thing, limb.gripper, limb.shoulder)  # refuses what is too wide
        return sorted(near, key=lambda limb: float(away_m[limb]))

    def _descents(self, limb: Limb, around: Surroundings, thing: Upright) -> Iterator[_Descent]:
        """Those near the rest pose first, and then some with the elbow elsewhere."""
        rest = self.robot.rest(limb)
        others = np.random.default_rng(0).normal(rest, _POSTURE_RAD, (_OTHER_POSTURES, len(rest)))
        for seed in (rest, *others):
            for grasp, position in ways_to(limb, thing, seed, grips=self.robot.grips):
                if (above := limb.solve(raised(grasp.tool, _height_m(grasp)), position)) is None:
                    continue
                mover = Mover(limb, around, self._parameters, (grasp.gap_m, grasp.width_m))
                if mover.is_clear(np.array([position, above])):
                    yield _Descent(mover, grasp, above, position)

    def _legs(
        self,
        descent: _Descent,
        around: Surroundings,
        situation: Situation,
        thing: Upright,
        *,
        searches: bool,
    ) -> list[Leg]:
        mover, grasp, above, position = descent
        limb = mover.limb
        start, target = situation.positions[limb.name], as_boxes([thing], 0.0)
        moves = mover.travel(start, [above, position], target, searches=searches)
        if not moves:
            return []
        *lead_in, approach = moves
        out: list[Leg] = [*lead_in, replace(approach, retrace=True, touches=not self.robot.grips)]
        if not limb.gripper:
            return out
        opened = limb.gripper.position_for(grasp.gap_m)
        out.insert(0, Grip(GripKind.OPEN, opened))
        if not self.robot.grips:
            return out
        held = as_spheres(thing, grasp.tool @ np.linalg.inv(limb.tool))
        carrier = Mover(limb, around, self._parameters, [grasp.width_m], held)
        for goal in self._destinations(limb, thing, situation):
            tool = goal.pose @ np.linalg.inv(thing.pose) @ grasp.tool
            source, near_goal = (grasp.tool, position), (tool, self.robot.rest(limb))
            if found := _carry(mover, carrier, source, near_goal, _height_m(grasp)):
                carry, away = found
                out += [Grip(GripKind.GRASP), carry, *self._arrive(limb, goal, carry)]
                return [*out, Grip(GripKind.RELEASE, opened), away]
        return []

    def _arrive(self, limb: Limb, goal: Upright, carry: Move) -> list[Leg]:
        if self._parameters.arm_task == "pick":
            self._placing[limb.name] = goal, carry.position[-1]
            return []
        x, y, z = goal.centre.tolist()
        radius_m = float(np.linalg.norm(goal.size)) / 2 + _OFFER_RADIUS_M
        return [Offer((x, y, z), radius_m, self._parameters.hand_over_s)]

    def _destinations(self, limb: Limb, thing: Upright, situation: Situation) -> Iterator[Upright]:
        """The object at each place to try, turned about as the arm turns on its way there."""
        shoulder = limb.shoulder
        for centre in self._places(limb, thing, situation):
            (x0, y0, _), (x1, y1, _) = thing.centre - shoulder, centre - shoulder
            swing = np.arctan2(x0 * y1 - y0 * x1, x0 * x1 + y0 * y1)
            for turn in _TURNS:
                yield Upright(placed(turned(swing + turn) @ thing.pose[:3, :3], centre), thing.size)

    def _places(self, limb: Limb, thing: Upright, situation: Situation) -> list[Vectors]:
        area = self.robot.own_area
        if area is None or self._parameters.arm_task == "hand_over":
            return [np.array(self._parameters.hand_over_point)]
        points = area.free_points(thing, self._things(situation))
        height = self.robot.table_z + thing.size[2] / 2 + _DROP_M
        places = np.column_stack([points, np.full(len(points), height)])
        reach_m = np.linalg.norm(places - limb.shoulder, axis=1)
        places = places[reach_m <= limb.wrist_reach_m + limb.tip_m]
        cost = np.linalg.norm(places - (thing.centre + limb.shoulder * (1, 3, 1)) / 2, axis=1)
        chosen: list[Vectors] = []
        while len(places) and len(chosen) < _MOST_PLACES:
            chosen.append(places[cost.argmin()])
            is_apart = np.linalg.norm(places - chosen[-1], axis=1) > 0.05
            places, cost = places[is_apart], cost[is_apart]
        return chosen

    def _things(self, situation: Situation) -> list[Upright]:
        coming = [
            self._placing[plan.arm][0] for plan in situation.busy if plan.arm in self._placing
        ]
        return [*(Upright.of(thing, self.robot.table_z) for thing in situation.objects), *coming]

    def _surroundings(self, limb: Limb, situation: Situation) -> Surroundings:
        placed_there = self.robot.own_area.holds if self.robot.own_area else []
        things = [as_boxes([*self._things(situation), *placed_there], self._parameters.clearance_m)]
        others = [plan for plan in situation.busy if plan.arm != limb.name]
        for other in self.robot.limbs:
            if other is not limb:
                if other.name not in situation.positions:
                    raise HriError(f"the position of {other.name} is not being reported")
                poses = other.poses(situation.positions[other.name][None])
                things.append(other.boxes(poses, _BETWEEN_ARMS_M))
        things += [self._sweep(plan) for plan in others]
        return self.robot.surroundings(np.concatenate(things))

    def _sweep(self, plan: Plan) -> Boxes:
        """All the room that a plan takes, and the way from its end to rest."""
        if self._swept.get(plan.arm, (None,))[0] is not plan:
            limb = self._limbs[plan.arm]
            paths = [leg.position[::2] for leg in plan.legs if isinstance(leg, Move)]
            rest = self.robot.rest(limb)
            home = np.linspace(paths[-1][-1] if paths else rest, rest, 4)
            poses = limb.poses(np.vstack([*paths, home]))
            self._swept[plan.arm] = plan, limb.boxes(poses, _BETWEEN_ARMS_M)
        return self._swept[plan.arm][1]

    def _why_not(self, thing: Upright, situation: Situation) -> str:
        area = self.robot.own_area
        is_picking = area is not None and self._parameters.arm_task == "pick"
        if area and is_picking and not len(area.free_points(thing, self._things(situation))):
            return "own_area is full; clear it, and call controller/empty_own_area"
        return (
            f"no arm has a way to {point_text(thing.centre)} and on from there that is clear of "
            "the table, the other objects and the robot itself"
        )


def _in_the_way(situation: Situation, *seen: SceneObject) -> Situation:
    """Less what is in a hand, and what is only remembered where another object now stands."""
    seen = (*seen, *(each for each in situation.objects if each.state is ObjectState.IN_VIEW))

    def is_there(thing: SceneObject) -> bool:
        return thing.state is ObjectState.IN_VIEW or not any(
            dist(thing.pose.position, other.pose.position) < (min(thing.size) + min(other.size)) / 2
            for other in seen
        )

    lying = [each for each in situation.objects if each.state is not ObjectState.HELD]
    return replace(situation, objects=list(filter(is_there, lying)))


def _height_m(grasp: Grasp) -> float:
    """Corners are rounded up to halfway down, and there the fingers must still be above it."""
    return 2 * grasp.depth_m + 0.02


def _carry(
    mover: Mover,
    carrier: Mover,
    source: tuple[Vectors, Vectors],
    goal: tuple[Vectors, Vectors],
    height_m: float,
) -> tuple[Move, Move] | None:
    """Up, across and down, and then up again with open fingers.

    `source` is the tool's pose and the arm's position, and `goal` a pose and a position near it.
    """
    limb = mover.limb
    there = limb.solve(goal[0], source[1])
    there = limb.solve(*goal) if there is None else there
    if there is None or not mover.is_clear(there):
        return None
    for lift_m in _LIFTS_M:
        above = [
            limb.solve(raised(pose, height_m + lift_m), position)
            for pose, position in (source, (goal[0], there))
        ]
        if above[0] is None or above[1] is None:
            return None
        if carry := carrier.move([source[1], above[0], above[1], there]):
            away = mover.move([there, above[1]])
            return (carry, away) if away else None
    return None
