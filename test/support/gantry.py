"""A planner that picks and places with a gantry, whose three joints are its hand's x, y and z."""

from dataclasses import replace

import numpy as np

from hri_active_inference.control.paths import straight
from hri_active_inference.control.plan import (
    ArmDescription,
    Grip,
    GripKind,
    GripperDescription,
    Offer,
    Plan,
)

HOME, BIN, ABOVE_M, OPEN = (0.1, 0.0, 0.25), (0.1, -0.4, 0.03), 0.25, 0.08


def move(start, end, **marks):
    made = straight(np.array(start), np.array(end), 0.6)
    return replace(made, hand=made.position[:, None], **marks)


def above(point):
    return (point[0], point[1], ABOVE_M)


class Gantry:
    def __init__(self, *, hands_over=False, controller="gantry", gripper="gripper/gripper_cmd"):
        gripper = GripperDescription(gripper, OPEN, 0.0, joint="finger")
        self.arms = [ArmDescription("gantry", ("x", "y", "z"), controller, 0.005, gripper)]
        self.homes, self._hands_over = {"gantry": HOME}, hands_over

    def check(self, target):
        pass

    def plan(self, target, situation):
        at = target.pose.position
        pick = [
            Grip(GripKind.OPEN),
            move(situation.positions["gantry"], above(at)),
            move(above(at), at, retrace=True),
            Grip(GripKind.GRASP),
            move(at, above(at), retrace=True),
            move(above(at), above(BIN)),
        ]
        if self._hands_over:
            let_go = [Offer(above(BIN), 0.1, 2.0), Grip(GripKind.RELEASE)]
        else:
            down = move(above(BIN), BIN, retrace=True)
            let_go = [down, Grip(GripKind.RELEASE), move(BIN, above(BIN))]
        return Plan("gantry", [*pick, *let_go, move(above(BIN), HOME, homeward=True)])

    def to_rest(self, arm, situation):
        at = situation.positions[arm]
        way = [point for point in (above(at), HOME) if np.linalg.norm(at - point) > 0.005]
        return [move(start, end) for start, end in zip([at, *way], way, strict=False)]
