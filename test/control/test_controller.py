"""The controller's rules, with the simulated arm and no ROS."""

from dataclasses import replace
from math import dist, nan

import numpy as np
import pytest
from support.robot import CANCEL, PLACES, POSES, Rig, intention

from hri_active_inference.control.clock import Now
from hri_active_inference.control.controller import start_ns
from hri_active_inference.parameters.robot import ControllerParameters
from hri_active_inference.session import limits
from hri_active_inference.stamps import to_ns, to_seconds
from hri_active_inference.values import Action, Agent, Outcome, Pose, Touch, TouchSensing

TOUCHING = POSES.places["far_left"].path[-1]


def touch(event_id, who):
    return lambda rig, _: rig.controller.on_touch(Touch(rig.now.ros_ns, event_id, who), rig.now)


def close_trial(rig, decision):
    outcome = Outcome(
        rig.now.ros_ns, "e1", "cup", "", False, False, nan, nan, False, False, "", {}, 1
    )
    rig.controller.on_outcome(outcome, rig.now)


CALL_OFFS = {
    "withdrawal": Rig.withdraw,
    "partner": touch("e1", Agent.PARTNER),
    "nobody in particular": touch("e1", None),
    "no event named": touch("", Agent.PARTNER),
    "trial closed": close_trial,
    "clock jump": lambda rig, _: rig.controller.on_clock_jump(rig.now),
}


@pytest.mark.parametrize("place", PLACES)
def test_a_reach_touches_its_place_and_returns_within_the_speed_limit(place):
    rig = Rig(joint_speed=0.5)
    rig.intend(pose=PLACES[place], duration_s=1.0)  # the reach outlasts the showing
    rig.run_until(lambda: rig.touches)
    assert dist(rig.position, POSES.places[place].path[-1]) <= 0.02
    rig.run_until(lambda: rig.is_home)
    assert rig.states == ["STARTED", "touch", "COMPLETED"]
    assert 0.45 < rig.top_speed <= 0.501
    assert not rig.warnings


def test_giving_way_grows_with_doubt_and_leaves_time_to_start():
    def wait_s(**fields):
        return to_seconds(start_ns(intention(0, **fields), ControllerParameters()))

    assert wait_s() == pytest.approx(0.2)
    assert wait_s(gamma=0.0, times_taken=0) == wait_s(gamma=nan, times_taken=0) == 1.5
    assert wait_s(gamma=9.0) == wait_s() < wait_s(gamma=0.5) < wait_s(gamma=0.5, times_taken=1)
    assert wait_s(gamma=0.0, times_taken=0, duration_s=1.0) == 0.5
    assert wait_s(start_after_ns=to_ns(1)) == pytest.approx(1.2)


@pytest.mark.parametrize("call_off", CALL_OFFS.values(), ids=CALL_OFFS)
def test_calling_off_stops_at_once_and_retracts(call_off):
    rig = Rig()
    decision = rig.set_off()
    where, sent = rig.from_home, len(rig.commands)
    call_off(rig, decision)
    assert rig.commands[sent:] == [CANCEL]
    rig.step()
    assert (rig.from_home, rig.speed) == (where, 0)
    rig.run(5)
    assert rig.is_home
    assert rig.states == ["STARTED", "ABORTED"]


@pytest.mark.parametrize("call_off", CALL_OFFS.values(), ids=CALL_OFFS)
def test_calling_off_while_giving_way_moves_nothing(call_off):
    rig = Rig()
    call_off(rig, rig.intend())
    rig.run(5)
    assert (rig.states, rig.commands) == (["ABORTED"], [])


def test_a_touch_that_overtakes_the_intention_still_counts_until_its_trial_closes():
    rig = Rig()
    touch("e1", Agent.PARTNER)(rig, None)
    decision = rig.intend()
    rig.run(1)
    assert (rig.states, rig.commands) == (["ABORTED"], [])
    close_trial(rig, decision)
    rig.intend()  # the same id, as after a reset of beliefs
    rig.run_until(lambda: rig.touches)


def test_a_touch_of_another_object_does_not_stop_the_arm():
    rig = Rig()
    rig.set_off()
    touch("other", Agent.PARTNER)(rig, None)
    rig.run(3)
    assert rig.states[-1] == "COMPLETED"


def test_only_the_action_counts():
    rig = Rig()
    for action in (Action.NONE, Action.LEAVE, Action.WITHDRAW):
        rig.intend(action.name, action=action)
    rig.intend("WITHDRAW")  # out of order
    rig.run(5)
    assert (rig.reports, rig.commands) == ([], [])


@pytest.mark.parametrize("slider", [1.0, 0.3])
@pytest.mark.parametrize("silent", ["gamma", "touch_sensing"])
def test_a_lost_heartbeat_calls_off_every_reach_and_rests_the_arm_until_it_is_back(silent, slider):
    rig = Rig(joint_speed=0.5)
    rig.body.controller.speed_scaling = slider
    rig.set_off()
    rig.intend("e2")
    if silent == "gamma":
        rig.beating = False
    else:
        sensing = TouchSensing(rig.now.ros_ns, "scene", True, to_ns(0.3))
        rig.controller.heartbeats.on_sensing(sensing, rig.now)
    rig.run(0.36)
    assert rig.states == ["STARTED", "ABORTED", "ABORTED"]
    rig.top_speed = rig.speed
    rig.run(3)
    assert rig.top_speed == 0

    rig.beating = True
    rig.controller.heartbeats.on_sensing(TouchSensing(0, "scene", True, to_ns(60)), rig.now)
    rig.run_until(lambda: rig.is_home)


def test_enabling_gives_up_on_a_sensor_that_has_gone_and_moves_nothing():
    rig = Rig(joint_speed=0.5)
    rig.set_off()
    rig.controller.heartbeats.on_sensing(TouchSensing(0, "scene", True, to_ns(0.3)), rig.now)
    rig.run(1)
    where = rig.from_home
    rig.controller.enable(rig.now)
    rig.run(1)
    assert rig.from_home == where
    rig.intend("e2")
    rig.run_until(lambda: rig.touches)


def test_disabling_stops_in_place_and_enabling_resumes_nothing():
    rig = Rig()
    decision = rig.set_off()
    rig.controller.disable(rig.now, "disabled")
    rig.run(0.2)
    ignored, sent = rig.intend("e2"), len(rig.commands)
    rig.controller.enable(rig.now)
    for old in (decision, ignored):
        rig.controller.on_intention(old, rig.now)
    rig.run(5)
    assert (rig.states, len(rig.commands)) == (["STARTED", "ABORTED"], sent)
    assert rig.from_home > 0.25

    rig.intend("e3", PLACES["far_right"])
    rig.run_until(lambda: rig.from_home < 0.02)  # by way of home, on taught paths only
    assert not rig.touches
    rig.run_until(lambda: rig.touches)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"pose": Pose()}, "no pose"),
        ({"pose": replace(PLACES["left"], frame_id="camera")}, "frame 'camera'"),
        ({"pose": Pose("base_link", (0.5, 0.1, 0.9))}, "outside the workspace"),
        ({"pose": Pose("base_link", (0.5, nan, 0.0))}, "outside the workspace"),
        ({"pose": Pose("base_link", (0.5, 0.0, 0.03))}, "no taught place"),
        ({"stamp_ns": to_ns(1060)}, "check the clocks"),
        ({"valid_until_ns": 0}, "no time"),
        ({"start_after_ns": to_ns(2000)}, "no time"),
    ],
)
def test_what_cannot_be_reached_fails_with_its_cause(fields, cause):
    rig = Rig()
    rig.intend(**fields)
    rig.run(5)
    assert (rig.states, rig.commands) == (["FAILED"], [])
    assert cause in rig.reports[0].detail


def test_an_arm_off_every_taught_path_is_not_moved():
    rig = Rig()
    rig.body.plant.position = rig.body.controller.command = np.array([2.0, 0.0, 0.0])
    rig.intend()
    rig.run(1)
    assert not rig.commands
    assert "no taught path" in rig.reports[0].detail


def test_one_arm_serves_the_most_urgent_first_and_fails_what_it_misses():
    rig = Rig()
    rig.intend("patient", duration_s=9.0)
    rig.intend("missed", duration_s=1.1)
    rig.intend("urgent", duration_s=1.0)
    rig.run(9)
    assert [touch.event_id for touch in rig.touches] == ["urgent", "patient"]
    assert [r.state.name for r in rig.reports if r.event_id == "missed"] == ["FAILED"]


def test_too_many_waiting_reaches_are_refused():
    rig = Rig()
    for number in range(limits.MAX_OPEN_EVENTS + 1):
        rig.intend(str(number))
    assert rig.states == ["FAILED"]


@pytest.mark.parametrize("moved_first", [False, True])
def test_an_arm_that_does_not_follow_never_reports_a_touch(moved_first):
    rig = Rig(joint_speed=0.5)
    rig.set_off() if moved_first else rig.intend()
    rig.body.plant.is_blocked = True
    rig.run(20)
    assert rig.states == ["STARTED", "FAILED"]
    assert not rig.controller.is_moving


@pytest.mark.parametrize("reading", [None, np.full(3, nan)])
def test_an_unmeasured_arm_is_stopped_and_not_retracted_blind(reading):
    rig = Rig(joint_speed=0.5)
    rig.set_off()
    rig.measured = False
    for _ in range(100):
        rig.step()
        if reading is not None:
            rig.arms[0].joints.measure(reading, rig.now)
    assert rig.states == ["STARTED", "FAILED"]
    assert rig.speed == 0
    assert 0.3 < rig.from_home < 0.5


def test_the_arm_rests_within_the_horizon_when_the_controller_hangs_and_does_not_rush_after():
    rig = Rig(joint_speed=0.5)
    rig.set_off()
    rig.run(0.52, ticking=False)
    assert rig.speed == 0
    rig.run(1, ticking=False)
    rig.run_until(lambda: rig.touches)
    assert rig.top_speed <= 0.501


def test_each_leg_is_one_goal():
    rig = Rig(joint_speed=0.5)
    rig.intend()
    rig.run_until(lambda: rig.touches)
    assert len(rig.commands) == 2


def test_contact_completes_only_near_the_object():
    rig = Rig(completion="contact")
    rig.set_off("bump")
    rig.controller.on_contact(rig.now)
    rig.intend("gone")
    rig.run(6)
    assert rig.states == ["STARTED", "FAILED"] * 2
    assert "no contact" in rig.reports[-1].detail
    rig.intend("felt")
    rig.run_until(lambda: dist(rig.position, TOUCHING) < 0.1)
    rig.controller.on_contact(rig.now)
    assert rig.states[-2:] == ["touch", "COMPLETED"]


@pytest.mark.parametrize("jump_s", [-500, 500])
def test_reaches_go_on_after_a_clock_jump(jump_s):
    rig = Rig()
    rig.set_off()
    rig.now = Now(rig.now.ros_ns + to_ns(jump_s), rig.now.steady_ns)
    rig.controller.on_clock_jump(rig.now)
    rig.intend("e2")
    rig.run_until(lambda: rig.touches)
    assert rig.top_speed <= 2.501
