"""Watches one laying: who holds and takes what, and how near the hands come."""

from enum import Enum, auto

import numpy as np

from hri_active_inference.control.kinematics.shapes import moved
from hri_active_inference.simulation.table_person import Posture
from hri_active_inference.values import Agent, Vectors

from .body import Body
from .laying import Laying

_MOVING_M_S, _STILL_RAD_S = 0.02, 0.001
_LIFTED_M = 0.02
_UPRIGHT = np.cos(np.radians(30))
_HOLDS_S = 0.5  # a gripper that is closed on nothing for this long has missed


class _Grip(Enum):
    OPEN = auto()
    CLOSING = auto()
    HOLDING = auto()
    FAILED = auto()


class Referee:
    def __init__(self, body: Body) -> None:
        self._body, self._items = body, body.physics.items
        self.laying = Laying.of(self._items)
        self._grips = [_Grip.OPEN for _ in body.robot.limbs]
        self._empty_s = [0.0 for _ in body.robot.limbs]
        self._arm_joints = [joint for limb in body.robot.limbs for joint in limb.joints]
        self._hands: list[Vectors] | None = None
        self.gripped: set[int] = set()  # the objects between closed fingers
        self.busy_hands: list[Vectors] = []  # spheres of those that move, or are over the objects

    def step(self, step_s: float, posture: Posture) -> None:
        self.laying.seconds = round(self.laying.seconds + step_s, 6)
        touched = self._body.physics.contacts()
        self.laying.collisions += any(-1 in things for things in touched.values())
        self.gripped = set()
        for arm in range(len(self._grips)):
            self._watch_grip(arm, touched.get(arm, set()) - {-1}, step_s)
        self._watch_hands(step_s, np.array(posture.hands))
        in_hands = {
            *posture.holds,
            *(self._items[n].object_id for n in set().union(*touched.values()) - {-1}),
        }
        for number, item in enumerate(self._items):
            if item.object_id not in in_hands and item.object_id not in self.laying.taken_by:
                self._watch_object(number)

    @property
    def is_cleared(self) -> bool:
        return len({*self.laying.taken_by, *self.laying.knocked}) == len(self._items)

    def _watch_grip(self, arm: int, touched: set[int], step_s: float) -> None:
        grip, laying = self._grips[arm], self.laying
        if not self._body.is_closing(arm):
            # Opening again with nothing in between is a miss too; being called off is none.
            laying.failed_grasps += grip is _Grip.CLOSING and self._empty_s[arm] > _HOLDS_S / 2
            self._grips[arm] = _Grip.OPEN
            return
        if grip is _Grip.OPEN:
            laying.grasps += 1
            grip, self._empty_s[arm] = _Grip.CLOSING, 0.0
        self.gripped |= touched
        self._empty_s[arm] = 0.0 if touched else self._empty_s[arm] + step_s
        if grip is _Grip.CLOSING and (
            lifted := [n for n in touched if self._height_m(n) > _LIFTED_M]
        ):
            laying.lifted += [self._items[number].object_id for number in lifted]
            grip = _Grip.HOLDING
        elif grip is not _Grip.FAILED and self._empty_s[arm] > (
            _HOLDS_S if grip is _Grip.CLOSING else 0.1
        ):
            laying.failed_grasps += 1
            grip = _Grip.FAILED
        self._grips[arm] = grip

    def _watch_hands(self, step_s: float, people: Vectors) -> None:
        robot, q = self._body.robot, self._body.q
        if self._hands and not self.busy_hands and self._are_arms_still():
            return
        poses = robot.model.poses(q, [limb.joints[-1] for limb in robot.limbs])
        self.busy_hands = []
        for number, (limb, pose) in enumerate(zip(robot.limbs, poses, strict=True)):
            spheres = limb.hand_spheres(limb.gripper.gap_m(q) if limb.gripper else 0.0)
            centres = moved(pose, spheres[:, :3])
            before = moved(self._hands[number], spheres[:, :3]) if self._hands else centres
            is_moving = np.linalg.norm(centres - before, axis=1).max() > _MOVING_M_S * step_s
            if is_moving:
                gaps_m = np.linalg.norm(centres - people[:, None], axis=2) - spheres[:, 3]
                nearest_m = self.laying.nearest_hand_m
                self.laying.nearest_hand_m = min(
                    float(gaps_m.min()), np.inf if nearest_m is None else nearest_m
                )
            x, y, _ = centres.mean(axis=0)
            if is_moving or robot.workspace.contains((x, y, robot.table_z)):
                self.busy_hands.append(np.column_stack([centres, spheres[:, 3]]))
        self._hands = list(poses)

    def _are_arms_still(self) -> bool:
        return bool(np.abs(self._body.velocity[self._arm_joints]).max() < _STILL_RAD_S)

    def _watch_object(self, number: int) -> None:
        """One that nobody touches, and that nobody has taken yet."""
        physics, laying, name = self._body.physics, self.laying, self._items[number].object_id
        x, y, _, _ = physics.orientations[number].tolist()
        if 1 - 2 * (x * x + y * y) < _UPRIGHT or self._height_m(number) < -_LIFTED_M:
            if name not in laying.knocked:
                laying.knocked.append(name)
        elif name in laying.lifted and not self._body.robot.workspace.contains(
            physics.centres[number]
        ):
            laying.taken_by[name] = Agent.SELF.value

    def _height_m(self, number: int) -> float:
        bottom = self._body.physics.centres[number, 2] - self._items[number].size[2] / 2
        return float(bottom - self._body.robot.table_z)
