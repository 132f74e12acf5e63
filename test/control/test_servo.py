"""MoveIt Servo, which moves a link of its own choosing, and may halt."""

from math import dist

import numpy as np
from support.robot import PLACES, WORKSPACE, Rig

from hri_active_inference.control.arm import Arm
from hri_active_inference.control.drives import ServoDrive
from hri_active_inference.control.joints import Joints
from hri_active_inference.control.routes import OverheadRoutes
from hri_active_inference.parameters.robot import ArmParameters

HOME = [0.45, 0.0, 0.2]


class Servoed(Rig):
    """The hand heads for the newest command, plus `offset`, at 0.4 m/s until that is 0.1 s old."""

    def __init__(self, offset=(0, 0, 0)):
        routes = OverheadRoutes(WORKSPACE, ArmParameters(hand_home=HOME))
        routes.homes = {"arm": HOME}
        self.offset, self.fresh_s = np.array(offset), 0.0
        super().__init__(planner=routes)

    def _arm(self, body):
        self.drive = ServoDrive(self.command, lambda: "", 0.01)
        joints = Joints(self.drive, tolerance=0.01, timeout_s=0.25, source="TF")
        return Arm("arm", joints, None, self.keep_away, lag_s=0.5, until_contact=False)

    def command(self, position):
        super().command(position)
        self.fresh_s = 0.1

    def step(self):
        if self.fresh_s > 0:
            gap = self.commands[-1] + self.offset - self.position
            most = 0.4 * self.STEP_S
            self.body.controller.command = self.position + gap / max(1, np.linalg.norm(gap) / most)
        self.fresh_s -= self.STEP_S
        super().step()


def test_a_hand_that_is_not_servos_link_is_refused_before_it_comes_near_the_table():
    rig = Servoed(offset=(0, 0, -0.09))
    for event_id in ("first", "second"):
        rig.intend(event_id)
        rig.run(3)
    assert rig.states == ["STARTED", "FAILED", "FAILED"]
    assert all("servo_frame" in reach.detail for reach in rig.reports[1:])
    assert dist(rig.position, HOME) < 0.06


def test_servos_halt_is_told_and_nothing_is_commanded_after_it():
    rig = Servoed()
    rig.intend()
    rig.run_until(lambda: rig.from_home > 0.05)
    rig.drive.is_halted, rig.drive.status = True, "Collision detected, emergency stop"
    sent = len(rig.commands)
    rig.run(3)
    assert "Servo says: Collision" in rig.reports[-1].detail
    assert len(rig.commands) == sent


def test_the_hand_waits_for_a_persons_above_the_object():
    rig = Servoed()
    hand = rig.hands["right"] = np.add(PLACES["far_left"].position, [0, 0, 0.13])
    rig.intend()
    rig.run(6)
    assert rig.from_home > 0.05
    assert (dist(rig.position, hand) > 0.18, rig.states) == (True, ["STARTED"])
    rig.hands.clear()
    rig.run_until(lambda: rig.touches)
