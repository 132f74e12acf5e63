"""Grasping, carrying and putting back, and keeping away from a person's hands meanwhile."""

import random
from math import dist

import numpy as np
import pytest
from support.gantry import BIN, HOME, OPEN, Gantry, above
from support.robot import CANCEL, PLACES, Rig

from hri_active_inference.control.limbs import Phase
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Agent, Touch

CUP, WIDTH = PLACES["far_left"].position, 0.04


class Picker(Rig):
    """The cup is where the fingers last let go of it."""

    def __init__(self, cup=CUP, hands_over=False, **parameters):
        self.cup, self.speeds = cup, []
        super().__init__(planner=Gantry(hands_over=hands_over), lag_s=0.03, **parameters)

    def step(self, **how):
        body = self.body
        if body.held_width and body.fingers <= WIDTH + 1e-9:
            self.cup = tuple(self.position)
        is_around = self.cup is not None and dist(self.position, self.cup) < 0.02
        body.held_width = WIDTH if is_around and body.fingers >= WIDTH - 1e-9 else None
        super().step(**how)

    @property
    def phase(self):
        return self.arms[0].phase

    def finish(self):
        self.run_until(lambda: self.reports and self.phase is Phase.IDLE)
        assert dist(self.position, HOME) < 0.006

    def carry(self):
        decision = self.intend()
        self.run_until(lambda: self.touches and self.position[1] < 0)
        return decision


def test_an_object_is_touched_when_it_is_grasped_and_is_then_put_in_its_place():
    rig = Picker()
    rig.intend()
    rig.run_until(lambda: rig.touches)
    assert dist(rig.position, CUP) < 0.005
    rig.finish()
    assert rig.states == ["STARTED", "touch", "COMPLETED"]
    assert dist(rig.cup, BIN) < 0.005
    assert not rig.warnings
    assert CANCEL not in rig.commands


def test_a_missed_grasp_fails_reports_no_touch_and_backs_out_with_open_fingers():
    rig = Picker(cup=None)
    rig.intend()
    rig.run_until(lambda: len(rig.reports) == 2)
    assert "closed on nothing" in rig.reports[-1].detail
    rig.run_until(lambda: rig.position[2] > 0.2)
    assert dist(rig.position[:2], CUP[:2]) < 0.005
    assert rig.body.fingers == pytest.approx(OPEN, abs=0.003)
    rig.finish()
    assert rig.states == ["STARTED", "FAILED"]


def test_the_next_object_is_reached_for_without_going_home_first():
    rig = Picker()
    rig.carry()
    rig.intend("next", duration_s=30)
    rig.run_until(lambda: len(rig.reports) == 4)
    assert dist(rig.position, above(BIN)) < 0.01


@pytest.mark.parametrize("after_s", np.arange(0.4, 8, 0.45).round(2))
def test_whenever_a_pick_is_withdrawn_the_object_ends_where_it_lay_or_was_meant_to(after_s):
    rig = Picker()
    decision = rig.intend()
    rig.run(after_s)
    was_let_go = rig.touches and not rig.arms[0].is_holding
    rig.withdraw(decision)
    rig.finish()
    assert dist(rig.cup, BIN if was_let_go else CUP) < 0.006
    assert rig.top_speed <= 0.61
    assert not rig.warnings


@pytest.mark.parametrize(("earlier_s", "ends_at"), [(30, CUP), (0, BIN)])
def test_an_object_is_put_back_if_the_partner_turns_out_to_have_been_first(earlier_s, ends_at):
    rig = Picker()
    rig.carry()
    rig.controller.on_touch(Touch(rig.now.ros_ns - to_ns(earlier_s), "e1", Agent.PARTNER), rig.now)
    rig.finish()
    assert dist(rig.cup, ends_at) < 0.006


def test_a_disabled_arm_keeps_its_object_and_puts_it_down_before_its_next_reach():
    rig = Picker()
    rig.carry()
    rig.controller.disable(rig.now, "disabled")
    rig.controller.enable(rig.now)
    rig.run(3)
    assert (rig.phase, rig.speed, rig.body.fingers) == (Phase.PAUSED, 0, pytest.approx(WIDTH))
    rig.intend("next", duration_s=30)
    rig.run_until(lambda: len(rig.reports) == 4)
    assert dist(rig.cup, BIN) < 0.006


def test_an_arm_that_was_moved_with_its_object_waits_for_the_operator():
    rig = Picker()
    rig.carry()
    rig.controller.disable(rig.now, "disabled")
    rig.run(1)
    rig.body.controller.command = np.add(rig.position, [0.2, 0, 0.2])
    rig.controller.enable(rig.now)
    rig.run(1)
    rig.intend("next")
    rig.run(5)
    assert "take that" in rig.reports[-1].detail
    assert rig.body.fingers == pytest.approx(WIDTH)
    rig.controller.enable(rig.now)
    rig.intend("again")
    rig.run_until(lambda: rig.states[-1] == "STARTED")


def test_an_object_that_slips_out_is_not_carried_on():
    rig = Picker()
    rig.carry()
    rig.cup = rig.body.held_width = None
    rig.run_until(lambda: rig.warnings)
    rig.finish()
    assert rig.warnings == ["retract_failed"]


@pytest.mark.parametrize("is_taken", [True, False])
def test_an_object_that_is_held_out_is_let_go_only_into_a_hand(is_taken):
    rig = Picker(hands_over=True)
    rig.carry()
    rig.run_until(lambda: dist(rig.position, above(BIN)) < 0.005)
    rig.run(0.5)
    if is_taken:
        rig.hands["right"] = np.add(above(BIN), [0.05, 0, 0])
        rig.run(3)
        assert (rig.phase, rig.speed) == (Phase.WAITING, 0)
        rig.hands.clear()
    rig.finish()
    assert dist(rig.cup, above(BIN) if is_taken else CUP) < 0.006


@pytest.mark.parametrize("which", ["left", "right"])
def test_the_arm_slows_near_a_hand_waits_before_it_and_goes_on_when_it_has_left(which):
    rig = Picker()
    hand = np.add(CUP, [0, 0, 0.13])
    rig.hands = {"left": (2, 0, 0), "right": (2, 1, 0), which: hand}
    rig.intend()
    nearby_speeds = []
    for _ in range(250):
        rig.step()
        assert dist(rig.position, hand) > 0.13
        if dist(rig.position, hand) < 0.22:
            nearby_speeds.append(rig.speed)
    assert 0 < max(nearby_speeds) <= 0.4 * 0.61
    assert (rig.phase, rig.speed, rig.states) == (Phase.WAITING, 0, ["STARTED"])
    del rig.hands[which]
    rig.finish()
    assert dist(rig.cup, BIN) < 0.006
    assert not rig.warnings


@pytest.mark.parametrize("seed", range(8))
def test_the_moving_gripper_stays_10_cm_from_a_hand_that_darts_about(seed):
    """The hand is seen 60 ms late with 5 mm of noise, and reaches at up to 1.5 m/s."""
    rig, chance = Picker(), random.Random(seed)
    rest, way, near = np.array([0.95, 0, 0.1]), [], []
    while len(way) < 500:
        goal = np.array([chance.uniform(0.3, 0.6), chance.uniform(-0.3, 0.4), 0.25])
        share = np.linspace(0, 1, 40)[:, None]
        out = rest + (goal - rest) * share**3 * (10 - 15 * share + 6 * share**2)
        way += [*[rest] * chance.randrange(10, 50), *out, *[goal] * 15, *out[::-1]]
    rig.intend()
    for seen, hand in zip(way, way[3:], strict=False):
        rig.hands["right"] = seen + [chance.gauss(0, 0.005) for _ in range(3)]
        rig.step()
        if rig.speed > 0.02:
            near.append(dist(rig.position, hand))
    assert 0.1 < min(near) < 0.45
    rig.hands.clear()
    rig.finish()
    assert dist(rig.cup, BIN) < 0.006
