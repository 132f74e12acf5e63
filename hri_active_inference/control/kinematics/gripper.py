"""A gripper with one motor, measured from its fingers' shapes."""

import re
from dataclasses import dataclass

import numpy as np

from hri_active_inference.values import Vectors

from .model import RobotModel
from .shapes import moved
from .urdf import UrdfError

_GRIPPER = re.compile("gripper|finger|claw|jaw|knuckle", re.I)
_PAD_M = 0.025  # the part of a finger, from its tip, that is taken to do the holding
_SNAP = np.cos(np.radians(20))


@dataclass(frozen=True, eq=False)
class Gripper:
    joint: int  # the one that its motor drives
    body: int  # the hand that carries the fingers
    fingers: list[int]  # bodies
    axes: Vectors
    """A pose in `body`: the fingers point along z, and close along y on the line x = y = 0."""
    palm_m: float  # how far along z the hand itself reaches
    positions: Vectors  # of the joint, from closed to open
    gaps_m: Vectors  # between the pads, at each of these; it rises
    tips_m: Vectors  # how far along z the fingers reach, at each of these

    def position_for(self, gap_m: float) -> float:
        return float(np.interp(gap_m, self.gaps_m, self.positions))

    def gap_m(self, q: Vectors) -> float:
        order = self.positions.argsort()
        return float(np.interp(q[self.joint], self.positions[order], self.gaps_m[order]))

    def tip_m(self, gap_m: float) -> float:
        return float(np.interp(gap_m, self.gaps_m, self.tips_m))


def gripper_joints(model: RobotModel) -> list[int]:
    """The motors of the grippers, by their names."""
    return [
        joint
        for joint, name in enumerate(model.joints)
        if _GRIPPER.search(name) and joint not in model.leaders
    ]


def measure_gripper(model: RobotModel, joint: int) -> Gripper:
    """Move the joint through its range, and see where the fingers go."""
    name, hand = model.joints[joint], model.parents[joint]
    driven = [joint, *(follower for follower, leader in model.leaders.items() if leader == joint)]
    bodies = sorted({body for part in driven for body in model.below(part)})
    shapes = [shape for shape in model.shapes if shape.body in bodies]
    if len(driven) < 2 or len(shapes) < 2:
        raise UrdfError(
            f"'{name}' must move opposed fingers, through <mimic> joints, and they need "
            "<collision> shapes; for other hands use task: touch, or arm_interface: action"
        )
    positions = np.linspace(model.lower[joint], model.upper[joint], 17)
    outlines = []  # at each position, each shape's vertices in the hand
    for position in positions:
        poses = model.poses(model.configuration({name: position}))
        to_hand = np.linalg.inv(poses[hand])
        outlines.append([moved(to_hand @ poses[shape.body], shape.vertices) for shape in shapes])
    axes = _axes(model, joint, np.vstack(outlines[8]).mean(axis=0))
    outlines = [[points @ axes[:3, :3] for points in parts] for parts in outlines]
    spread = max(outlines, key=lambda parts: float(np.ptp([p[:, 1].mean() for p in parts])))
    centres = np.array([points[:, 1].mean() for points in spread])
    is_left = centres > (centres.min() + centres.max()) / 2
    pads = np.array([_pads(parts, is_left) for parts in outlines])
    if pads[0, 0] > pads[-1, 0]:
        positions, pads = positions[::-1], pads[::-1]
    widest = int(pads[:, 0].argmax()) + 1
    gaps_m, tips_m, middle_x, middle_y = pads[:widest].T
    if gaps_m[-1] - max(gaps_m[0], 0) < 0.01:
        raise UrdfError(f"the fingers that '{name}' moves do not open and close")
    axes[:3, 3] = axes[:3, :2] @ (np.median(middle_x), np.median(middle_y))
    palm = [(s.vertices @ axes[:3, 2]).max() for s in model.shapes if s.body == hand]
    rising_m = np.maximum.accumulate(gaps_m)
    return Gripper(
        joint, hand, bodies, axes, float(max(palm, default=0)), positions[:widest], rising_m, tips_m
    )


def _axes(model: RobotModel, joint: int, fingers: Vectors) -> Vectors:
    axis, slides = model.axis(joint)
    hand, finger = model.poses(model.configuration(), [model.parents[joint], joint])[:, :3, :3]
    axis = hand.T @ finger @ axis
    ahead = fingers - axis * (axis @ fingers)
    ahead /= np.linalg.norm(ahead)
    if np.abs(ahead).max() > _SNAP:  # unlike fingers put their centre a little off the hand's axis
        ahead = np.round(ahead)
        ahead -= axis * (axis @ ahead)
        ahead /= np.linalg.norm(ahead)
    closing = axis if slides else np.cross(ahead, axis)
    pose = np.eye(4)
    pose[:3, :3] = np.column_stack([np.cross(closing, ahead), closing, ahead])
    return pose


def _pads(parts: list[Vectors], is_left: np.ndarray) -> tuple[float, float, float, float]:
    """The gap between the two sides' pads, their reach, and the x and y of the middle."""
    sides = [np.vstack([parts[i] for i in np.flatnonzero(on)]) for on in (is_left, ~is_left)]
    left, right = (side[side[:, 2] > side[:, 2].max() - _PAD_M] for side in sides)
    both, inner_left, inner_right = np.vstack([left, right]), left[:, 1].min(), right[:, 1].max()
    middle_x = (both[:, 0].min() + both[:, 0].max()) / 2
    return inner_left - inner_right, both[:, 2].max(), middle_x, (inner_left + inner_right) / 2
