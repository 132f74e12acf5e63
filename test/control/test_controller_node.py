"""The controller between the real inference node and the simulated arm, and its faults."""

import signal
from dataclasses import replace

import pytest
from hri_active_inference.srv import ListIntentions
from support.graph import Graph
from support.robot import CONFIG
from support.robot_cell import FAR, NEAR, NOWHERE, Cell

from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Action, Agent, ReachState, Touch


@pytest.fixture(scope="module")
def shared_cell():
    with Graph() as graph:
        yield Cell(graph)


@pytest.fixture
def cell(shared_cell):
    shared_cell.bring_up()
    return shared_cell


def test_a_reach_arrives_reports_its_touch_and_teaches(cell):
    earlier = set(cell.goals)
    decision = cell.show(NEAR, duration_s=4.0)
    assert cell.ending(decision).state is ReachState.COMPLETED
    assert cell.first(cell.touches, decision.event_id).who is Agent.SELF
    assert cell.first(cell.outcomes, decision.event_id).self_touched
    cell.wait_home()
    assert max(state.position[1] for state in cell.joint_states) < 0.31
    cell.graph.wait(lambda: len(cell.goals - earlier) >= 2, "the goals' status")
    assert len(cell.goals - earlier) == 2  # out, and back
    assert cell.graph.diagnostic(cell.nodes["simulated_arm"], "count refused") is None


def test_the_partners_touch_sends_the_arm_home_and_takes_the_intention_off_the_list(cell):
    def listed():
        answer = cell.graph.call("/inference/list_intentions", ListIntentions)
        return [(each.event_id, each.action) for each in answer.intentions]

    decision = cell.set_off()
    assert listed() == [(decision.event_id, Action.TOUCH)]
    cell.send_touch(Touch(cell.graph.now_ns(), decision.event_id, Agent.PARTNER))
    assert cell.ending(decision).state is ReachState.ABORTED
    cell.first(cell.intentions, decision.event_id, lambda each: each.action is Action.WITHDRAW)
    assert listed() == []
    cell.wait_home()


def test_a_repeated_a_late_and_an_untaught_touch_move_nothing(cell):
    graph, send = cell.graph, cell.graph.sender("intentions")
    done = cell.show(NEAR)
    cell.ending(done)
    cell.wait_home()
    cell.reaches.clear()
    send(done)
    graph.wait_problem(cell.nodes["controller"], "duplicate_intention")
    goals = set(cell.goals)
    late = replace(done, event_id="late", valid_until_ns=graph.now_ns() - to_ns(0.01))
    send(late)
    assert "no time" in cell.ending(late).detail
    assert "no taught place" in cell.ending(cell.show(NOWHERE)).detail
    assert [reach.state for reach in cell.reaches] == [ReachState.FAILED] * 2
    assert cell.goals == goals


def test_inference_killed_mid_reach(cell):
    decision = cell.set_off()
    cell.graph.stop(cell.nodes["inference"], signal.SIGKILL)
    ending = cell.ending(decision)
    assert (ending.state, ending.detail) == (ReachState.ABORTED, "the heartbeat was lost")
    cell.wait_still()
    assert cell.from_home > 0
    cell.bring_up()
    cell.wait_home()


def test_joint_states_stop_mid_reach(cell):
    decision = cell.set_off()
    arm = cell.nodes["simulated_arm"]
    arm.process.send_signal(signal.SIGSTOP)
    try:
        ending = cell.ending(decision)
    finally:
        arm.process.send_signal(signal.SIGCONT)
    assert ending.state is ReachState.FAILED
    assert "not being reported" in ending.detail
    cell.graph.stop(arm)
    assert not [touch for touch in cell.touches if touch.event_id == decision.event_id]


def test_ctrl_c_mid_reach_stops_the_arm_and_exits_quietly(cell):
    decision = cell.set_off()
    controller = cell.nodes["controller"]
    assert cell.graph.stop(controller, signal.SIGINT) == 0
    assert "Traceback" not in controller.log
    assert cell.ending(decision).state is ReachState.ABORTED
    cell.wait_still()
    assert cell.joint_states[-1].position[0] < 11


def test_the_watchdog_stops_the_arm_of_a_controller_that_hangs_which_then_goes_on(cell):
    decision = cell.set_off()
    controller = cell.nodes["controller"]
    controller.process.send_signal(signal.SIGSTOP)
    try:
        cell.wait_still()
    finally:
        controller.process.send_signal(signal.SIGCONT)
    assert cell.joint_states[-1].position[0] < 11
    cell.graph.wait(lambda: "its arms' goals were cancelled" in controller.log, "the warning")
    cell.graph.wait(lambda: cell.velocity[0] > 0.1, "the arm to go on")
    cell.send_touch(Touch(cell.graph.now_ns(), decision.event_id, Agent.PARTNER))
    assert "touched" in cell.ending(decision).detail
    cell.wait_home()


def test_a_killed_controller_leaves_the_arm_at_rest_and_resumes_nothing(cell):
    graph = cell.graph
    decision = cell.set_off()
    graph.stop(cell.nodes["controller"], signal.SIGKILL)
    cell.wait_still()
    assert cell.joint_states[-1].position[0] < 11

    cell.bring_up(enable=False)
    controller = cell.nodes["controller"]
    goals = set(cell.goals)
    cell.show(FAR)
    graph.wait_problem(controller, "not_enabled")
    cell.enable(True)
    graph.sender("intentions")(decision)
    graph.wait_problem(controller, "old_intention")
    assert cell.goals == goals

    assert cell.ending(cell.show(NEAR)).state is ReachState.COMPLETED
    cell.wait_home()


def test_bad_parameters_end_the_node_with_their_cause(graph):
    faults = {
        "set poses_file": {},
        "set workspace_min": {"poses_file": "simulated"},
        "'joint_speed' cannot be 'fast'": CONFIG | {"joint_speed": "fast"},
    }
    started = {
        text: graph.start("controller", values, namespace=f"n{number}")
        for number, (text, values) in enumerate(faults.items())
    }
    for text, node in started.items():
        assert node.process.wait(120) == 1
        assert text in node.log
        assert "Traceback" not in node.log
