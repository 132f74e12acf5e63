"""What real arms and their controllers do: sliders, lag, lost messages, endless joints, pairs."""

from math import dist, pi

import numpy as np
import pytest
from support.robot import CANCEL, PLACES, POSES, Rig

from hri_active_inference.control.poses import TaughtPoses
from hri_active_inference.errors import HriError


def taught(joints, home, **paths):
    places = {
        name: {"position": PLACES[name].position, "path": path} for name, path in paths.items()
    }
    return TaughtPoses(version=1, joints=joints, home=home, places=places)


def positions_until(rig, done):
    way = []
    rig.run_until(lambda: way.append(rig.position) or done())
    return np.array(way)


@pytest.mark.parametrize("slider", [0.5, 0.1])
def test_the_speed_slider_slows_the_arm_which_still_arrives(slider):
    rig = Rig(joint_speed=0.5)
    rig.body.controller.speed_scaling = slider
    rig.intend()
    rig.run_until(lambda: rig.touches)
    assert rig.top_speed == pytest.approx(0.5 * slider, rel=0.02)


@pytest.mark.parametrize("lag_s", [0.034, 0.08])
def test_an_arm_that_lags_never_steps_back_nor_passes_the_limit(lag_s):
    rig = Rig(joint_speed=0.5, lag_s=lag_s)
    rig.intend()
    way = positions_until(rig, lambda: rig.touches)
    assert np.diff(way[:, 1]).max() <= 1e-6  # the shoulder only ever goes down
    rig.run_until(lambda: rig.is_home)
    assert rig.top_speed <= 0.501
    assert (rig.states[-1], rig.warnings) == ("COMPLETED", [])


@pytest.mark.parametrize(("lost", "hears_topic"), [(1, False), (10, True)])
def test_a_stop_that_is_lost_is_repeated_and_sent_another_way(lost, hears_topic):
    rig = Rig(joint_speed=0.5)
    decision = rig.set_off()
    rig.body.port.cancels_to_lose, rig.body.hears_topic = lost, hears_topic
    where = rig.from_home
    rig.withdraw(decision)
    way = positions_until(rig, lambda: rig.is_home)
    assert max(dist(position, POSES.home) for position in way) < where + 0.07
    assert sum(command is CANCEL for command in rig.commands) == lost + 1


def test_an_arm_that_cannot_be_stopped_is_reported_and_sent_nowhere_else():
    rig = Rig(joint_speed=0.2)
    decision = rig.set_off()
    rig.body.port.cancels_to_lose, rig.body.hears_topic = 1000, False
    rig.withdraw(decision)
    rig.run(10)
    assert rig.warnings == ["retract_failed"]
    assert sum(command is not CANCEL for command in rig.commands) == 1


def test_a_controller_that_is_not_active_fails_a_reach_with_that_cause():
    rig = Rig()
    rig.body.controller.set_active(False)
    rig.intend()
    rig.run(1)
    assert (rig.states, rig.commands) == (["FAILED"], [])
    assert "not active" in rig.reports[0].detail


def test_a_controller_that_is_activated_again_moves_nothing_until_the_next_reach():
    rig = Rig(joint_speed=0.5)
    rig.set_off()
    rig.body.controller.set_active(False)
    rig.run(0.9)
    rig.body.controller.set_active(True)
    where = rig.from_home
    rig.run(3)
    assert (rig.states, rig.from_home) == (["STARTED", "FAILED"], where)
    rig.intend("e2")
    rig.run_until(lambda: rig.touches)
    assert rig.top_speed <= 0.501


def test_a_goal_that_someone_else_cancels_is_not_taken_up_again():
    rig = Rig(joint_speed=0.5)
    rig.set_off()
    rig.body.controller.cancel()
    where = rig.from_home
    rig.run(3)
    assert (rig.states, rig.from_home) == (["STARTED", "FAILED"], where)


@pytest.mark.parametrize(
    ("home", "place", "in_urdf", "turn"),
    [
        (3.14, -3.13, {}, 2 * pi - 6.27),
        (2.5, -2.5, {"wrist": True}, 2 * pi - 5),
        (-2.5, 2.5, {"wrist": True}, 5 - 2 * pi),
        (3.14, -3.13, {"wrist": False}, -6.27),
    ],
)
def test_a_joint_that_turns_without_end_takes_the_short_way(home, place, in_urdf, turn):
    poses = taught(["wrist", "lift"], [home, 0], far_left=[[place, 0.5]])
    rig = Rig({"arm": poses}, continuous=["wrist"] if in_urdf.get("wrist", True) else [])
    rig.planner.is_continuous = in_urdf
    rig.intend()
    way = positions_until(rig, lambda: rig.touches)
    assert way[-1, 0] - home == pytest.approx(turn, abs=0.001)
    back = positions_until(rig, lambda: not rig.controller.is_moving)
    assert np.abs(np.diff(np.r_[way[:, 0], back[:, 0]])).sum() == pytest.approx(
        2 * abs(turn), abs=0.01
    )
    assert not rig.warnings


def test_with_taught_poses_the_arm_waits_for_a_hand_above_the_object():
    rig = Rig()
    rig.hands["right"] = np.add(PLACES["far_left"].position, [0, 0, 0.13])
    rig.intend()
    rig.run(3)
    assert (rig.states, rig.from_home) == (["STARTED"], 0)
    rig.hands.clear()
    rig.run_until(lambda: rig.touches)


def two_arms(**parameters):
    left = taught(["left"], [0], far_left=[[1.0]], left=[[-1.0]])
    return Rig({"left": left, "right": taught(["right"], [0], far_right=[[1.0]])}, **parameters)


@pytest.mark.parametrize("together", [False, True])
def test_two_arms_each_take_their_own_places(together):
    rig = two_arms(arms_together=together)
    for place in ("far_left", "far_right", "left"):
        rig.intend(place, PLACES[place], duration_s=20)
    both_moved = False
    while len(rig.touches) < 3 and not rig.warnings:
        rig.step()
        both_moved |= all(body.plant.velocity.any() for body in rig.bodies)
    assert (rig.states.count("COMPLETED"), rig.states.count("FAILED")) == (3, 0)
    assert both_moved == together


def test_one_arms_withdrawal_or_fault_leaves_the_other_going():
    rig = two_arms(arms_together=True, joint_speed=0.5)
    withdrawn = rig.intend("right", PLACES["far_right"])
    rig.set_off("left")
    rig.withdraw(withdrawn)
    rig.run(0.3)
    rig.bodies[1].controller.set_active(False)
    rig.run_until(lambda: rig.touches)
    assert [touch.event_id for touch in rig.touches] == ["left"]
    rig.intend("again", PLACES["far_right"], duration_s=30)
    rig.run_until(lambda: rig.states[-1] == "FAILED")
    assert "not active" in rig.reports[-1].detail


def test_two_arms_may_not_share_a_joint():
    with pytest.raises(HriError, match="same joint"):
        Rig({"one": POSES, "other": POSES})
