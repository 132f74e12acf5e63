"""The actions' clients, against servers in this process."""

import pytest
from control_msgs.action import ParallelGripperCommand
from rclpy.action import ActionServer
from sensor_msgs.msg import JointState
from support.graph import Graph

from hri_active_inference.control.goals import GoalState
from hri_active_inference.control.gripper import GripCommand, GripResult
from hri_active_inference.control.simulated_gripper import SimulatedGripperController
from hri_active_inference.nodes.robot import action_codecs
from hri_active_inference.nodes.robot.action_link import ActionLink
from hri_active_inference.nodes.robot.stand_in_servers import GripperServer


@pytest.fixture(scope="module")
def graph():
    with Graph() as graph:
        graph.node.on_undo = lambda action: None
        yield graph


def connect(graph, name, codec):
    link = ActionLink(graph.node, name, codec)
    graph.wait(lambda: not link.problem(), "the server")
    return link


def test_a_stalled_gripper_tells_where_though_its_goal_is_aborted(graph):
    fingers = SimulatedGripperController(0.08)
    server = GripperServer(graph.node, "stalling", fingers)
    goal = connect(graph, "stalling", action_codecs.gripper_codec()).send(GripCommand(0, 20))

    def has_ended():
        fingers.update(0.5, 0.04, 0.0)
        server.publish()
        return not goal.is_open

    graph.wait(has_ended, "the result")
    assert fingers.command == (0, 20)
    assert (goal.state, goal.result) == (GoalState.ABORTED, GripResult(0.04, True, False))


def test_a_goal_that_is_cancelled_before_it_is_accepted_does_not_run_on(graph):
    server = GripperServer(graph.node, "overtaken", SimulatedGripperController(0.08))
    link = connect(graph, "overtaken", action_codecs.gripper_codec())
    goal = link.send(GripCommand(0, 0))
    link.cancel()
    assert not link.is_cancelled
    graph.wait(lambda: server.publish() or (link.is_cancelled and not goal.is_open), "the end")
    assert goal.state is GoalState.CANCELED


def test_a_parallel_gripper_is_sent_its_joint(graph):
    asked = []

    def close(goal):
        asked.append(goal.request.command)
        goal.succeed()
        return ParallelGripperCommand.Result(state=JointState(position=[0.03]), stalled=True)

    ActionServer(graph.node, ParallelGripperCommand, "parallel", close)
    link = connect(graph, "parallel", action_codecs.parallel_gripper_codec("finger"))
    goal = link.send(GripCommand(0, 20))
    graph.wait(lambda: not goal.is_open, "the result")
    (command,) = asked
    assert [*command.name, *command.position, *command.effort] == ["finger", 0, 20]
    assert goal.result == GripResult(0.03, True, False)


def test_an_action_that_nobody_serves_is_named(graph):
    link = ActionLink(graph.node, "absent", action_codecs.gripper_codec())
    assert link.problem() == "nothing serves the action /absent"
