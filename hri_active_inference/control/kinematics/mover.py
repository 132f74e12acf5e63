"""Turns waypoints into one arm's moves, if they stay clear of everything."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from hri_active_inference.control.plan import Move
from hri_active_inference.parameters.humanoid import PlannerParameters
from hri_active_inference.values import Vectors

from .grasps import Upright, raised
from .limb import Limb
from .obstacles import NO_BOXES, Boxes, boxes, meets
from .shapes import CORNERS, moved
from .timing import Stretch, timed

_BLENDS = (0.5, 0.0)
_LIFT_M = 0.1
_DETOURS = 150
_STRIDE = 0.06  # rad between the positions that are checked on a straight stretch


@dataclass(frozen=True, eq=False)
class Surroundings:
    body: Boxes  # the robot's own torso, head and legs
    table: Boxes
    things: Boxes  # objects, and the other arm


class Mover:
    """One arm with its fingers at given gaps, and perhaps something between them.

    `held` is that object as spheres in the hand. It starts and ends on the table, so it is checked
    against the table only between the first stretch and the last.
    """

    def __init__(
        self,
        limb: Limb,
        around: Surroundings,
        parameters: PlannerParameters,
        gaps_m: Sequence[float],
        held: Vectors | None = None,
    ) -> None:
        self.limb, self._around, self._parameters = limb, around, parameters
        self._gaps_m, self._held = gaps_m, held
        numbers, spheres = limb.spheres(gaps_m[0])
        spheres = np.vstack([spheres, *map(limb.hand_spheres, gaps_m[1:])])
        hand = len(limb.joints) - 1
        numbers = np.append(numbers, np.full(len(spheres) - len(numbers), hand))
        self._spheres = numbers, spheres
        is_far = limb.is_past_shoulder(numbers)
        self._checks = [
            (numbers, spheres, np.concatenate([around.table, around.things])),
            (numbers[is_far], spheres[is_far], around.body),
        ]
        if held is not None:
            off_table = np.concatenate([around.things, around.body])
            self._checks.append((np.full(len(held), hand), held, off_table))

    def is_clear(self, path: Vectors) -> bool:
        return self._is_clear(self.limb.poses(np.atleast_2d(path)))

    def travel(
        self, start: Vectors, ends: list[Vectors], target: Boxes = NO_BOXES, *, searches: bool
    ) -> list[Move]:
        """From `start` through `ends`: directly, else by lifting first, else by a search."""
        if move := self.move([start, *ends], target):
            return [move]
        limb, lead_in = self.limb, []
        lifted = limb.solve(raised(limb.tool_pose(start), _LIFT_M), start)
        vias = [] if lifted is None else [lifted]
        if vias and not self.is_clear(start):  # its fingers are still round an object
            if not (way_up := self._heedless_of_what_meets(start).move([start, *vias])):
                return []
            lead_in, start, vias = [way_up], vias[0], []
        move = self.move([start, *vias, *ends], target)
        if not move and searches and self.is_clear(np.array([start, ends[0]])):
            detour = self._detour(start, ends[0])
            move = None if detour is None else self.move([start, *detour, *ends], target)
        return [*lead_in, move] if move else []

    def _heedless_of_what_meets(self, position: Vectors) -> "Mover":
        poses, things = self.limb.poses(position[None]), self._around.things
        is_apart = [not meets(poses, *self._spheres, box[None]) for box in things]
        around = replace(self._around, things=things[np.array(is_apart, bool)])
        return Mover(self.limb, around, self._parameters, self._gaps_m)

    def move(self, waypoints: Sequence[Vectors], target: Boxes = NO_BOXES) -> Move | None:
        """Through the waypoints. `target` is avoided too, up to the last stretch."""
        limb, parameters = self.limb, self._parameters
        stretches = [self._stretch(start, end) for start, end in pairwise(waypoints)]
        speed = limb.speed * parameters.speed_share
        for blend in _BLENDS[: len(stretches)]:
            path = timed(waypoints[0], stretches, speed, parameters.joint_acceleration, blend)
            poses = limb.poses(path.position)
            before_last = poses[: path.corners[-1] if path.corners else 0]
            if not self._is_clear(poses) or meets(before_last, *self._spheres, target):
                continue
            if path.corners and self._drags(poses[path.corners[0] : path.corners[-1]]):
                continue
            points = self._hand_points(poses)
            fastest = np.linalg.norm(np.diff(points[:, 0], axis=0), axis=1).max() / path.time_s[1]
            path = path.slowed(max(1.0, fastest / parameters.gripper_speed))
            kept = np.append(np.arange(0, len(poses) - 2, 2), len(poses) - 1)
            return Move(
                path.time_s[kept],
                path.position[kept],
                path.velocity[kept],
                points[kept],
                self._hand_radius_m(),
            )
        return None

    def _drags(self, poses: Vectors) -> bool:
        """A stretch that is straight in the joints may sag, and so scrape what is held."""
        if self._held is None:
            return False
        hand = np.full(len(self._held), len(self.limb.joints) - 1)
        return meets(poses, hand, self._held, self._around.table)

    def _detour(self, start: Vectors, end: Vectors) -> list[Vectors] | None:
        """Waypoints between two positions, by RRT-Connect with a fixed seed."""
        limb, random = self.limb, np.random.default_rng(0)
        low = np.maximum(limb.lower, np.minimum(start, end) - 1.5)
        high = np.minimum(limb.upper, np.maximum(start, end) + 1.5)
        outward, inward = [[start]], [[end]]  # each node as its path from the root
        for turn in range(_DETOURS):
            one, other = (inward, outward) if turn % 2 else (outward, inward)
            goal = self._grow(one, random.uniform(low, high))[-1]
            if self._grow(other, goal)[-1] is goal:
                return self._shortened(outward[-1] + inward[-1][-2::-1])[1:-1]
        return None

    def _stretch(self, start: Vectors, end: Vectors) -> Stretch:
        """Straight in the joints, unless it only lifts or lowers the tool: that stays upright."""
        poses = self.limb.poses(np.array([start, end]))
        (first, last), tips = poses[:, -1] @ self.limb.tool, self._hand_points(poses)[:, 0]
        middle, on_line = (start + end) / 2, None
        if np.abs(last - first)[:2].max() < 0.01:
            on_line = self.limb.solve(raised(first, (last - first)[2, 3] / 2), middle)
        bow = np.zeros_like(middle) if on_line is None else on_line - middle
        # A tenth is spare for the tip's path, which is longer than the straight line.
        least_s = 1.1 * float(np.linalg.norm(tips[1] - tips[0])) / self._parameters.gripper_speed
        return Stretch(end - start, bow, least_s)

    def _grow(self, tree: list[list[Vectors]], goal: Vectors) -> list[Vectors]:
        nearest = min(tree, key=lambda path: float(np.abs(path[-1] - goal).max()))
        reached = self._towards(nearest[-1], goal)
        tree.append([*nearest, reached])
        return tree[-1]

    def _towards(self, start: Vectors, goal: Vectors) -> Vectors:
        """`goal` itself, or else a position well short of the first collision on the way."""
        line = np.linspace(start, goal, int(np.abs(goal - start).max() / _STRIDE) + 2)
        for first in range(0, len(line), 4):
            if not self.is_clear(line[first : first + 4]):
                return np.asarray(line[max(first - 2, 0)])
        return goal

    def _shortened(self, path: list[Vectors]) -> list[Vectors]:
        for last in range(len(path) - 1, 1, -1):
            if self._towards(path[0], path[last]) is path[last]:
                return [path[0], *self._shortened(path[last:])]
        return path if len(path) < 3 else [path[0], *self._shortened(path[1:])]

    def _is_clear(self, poses: Vectors) -> bool:
        return not any(meets(poses, *check) for check in self._checks)

    def _hand_points(self, poses: Vectors) -> Vectors:
        """(n, 3, 3): between the fingertips, the middle of the hand, and the wrist."""
        hand, tip = poses[:, -1], self.limb.tip
        along = np.array([tip, tip / 2, 0 * tip])
        return np.asarray(along @ hand[:, :3, :3].swapaxes(1, 2) + hand[:, None, :3, 3])

    def _hand_radius_m(self) -> float:
        """How far the hand extends from the line of those points."""
        numbers, spheres = self._spheres
        hand = spheres[numbers == len(self.limb.joints) - 1]
        in_tool = moved(np.linalg.inv(self.limb.tool), hand[:, :3])
        return float((np.hypot(in_tool[:, 0], in_tool[:, 1]) + hand[:, 3]).max(initial=0))


def as_boxes(things: Sequence[Upright], margin_m: float) -> Boxes:
    if not things:
        return NO_BOXES
    return boxes(np.array([t.pose for t in things]), [t.size / 2 for t in things], margin_m)


def as_spheres(thing: Upright, hand_pose: Vectors) -> Vectors:
    """An object as eight spheres, in a hand that stands at this pose."""
    centres = moved(np.linalg.inv(hand_pose) @ thing.pose, CORNERS * thing.size / 4)
    return np.column_stack([centres, np.full(8, np.linalg.norm(thing.size) / 4)])
