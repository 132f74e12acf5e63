"""Starting, managing and ending the nodes, on the wall clock."""

import signal
import subprocess
import sys
import time

import pytest
from hri_active_inference.msg import NodeStatus
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.parameter import Parameter, parameter_value_to_python
from std_msgs.msg import Empty
from std_srvs.srv import Trigger

from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.common.base import ManagedNode
from hri_active_inference.nodes.tools.processes import NodeProcess
from hri_active_inference.values import Action, ObjectEvent, Reach


def test_a_failed_or_invalid_transition_can_be_tried_again(graph):
    node = graph.start("inference", {"autostart": False, "gamma0": "high"})
    gamma = graph.collect("gamma")

    def change(*transitions):
        return [
            graph.call("/inference/change_state", ChangeState, transition=Transition(id=t)).success
            for t in transitions
        ]

    configure, activate = Transition.TRANSITION_CONFIGURE, Transition.TRANSITION_ACTIVATE
    graph.wait(lambda: graph.diagnostic(node, "state") == "unconfigured", "the node")
    assert change(activate, configure) == [False, False]
    assert "'gamma0' cannot be 'high'" in node.log
    mended = Parameter("gamma0", value=1).to_parameter_msg()
    graph.call("/inference/set_parameters", SetParameters, parameters=[mended])
    assert change(configure) == [True]
    graph.wait_heard(node, "gamma")
    assert not gamma

    down = Transition.TRANSITION_DEACTIVATE, Transition.TRANSITION_CLEANUP
    assert all(change(activate, *down, configure, activate))
    graph.wait(lambda: gamma, "the heartbeat")
    assert gamma[-1].data == 0.5
    assert "Traceback" not in node.log


class Listener(ManagedNode):
    """Notes its state at each tick, message and request."""

    NAME = "listener"

    def configure(self):
        self.heard = {"tick": [], "message": [], "request": []}

    def start(self):
        self.add_timer(0.01, lambda: self.heard["tick"].append(self.state))
        self.subscribe("news", lambda _: self.heard["message"].append(self.state), Empty)
        self.serve("~/ask", Trigger, lambda _: self.heard["request"].append(self.state) or "done")


def test_what_is_already_queued_does_not_reach_a_node_that_was_deactivated(graph):
    node, executor = Listener(context=graph.node.context), graph.node.executor
    executor.add_node(node)
    news, client = graph.publisher("news", Empty), graph.node.create_client(Trigger, "listener/ask")

    def hear_each_kind():
        for states in node.heard.values():
            states.clear()
        assert graph.call("/listener/ask", Trigger).success
        graph.wait(lambda: news.publish(Empty()) or all(node.heard.values()), "each kind of input")

    def deactivate_with_a_backlog():
        news.publish(Empty())
        answer = client.call_async(Trigger.Request())
        time.sleep(0.3)
        node.trigger_deactivate()
        return answer

    try:
        node.trigger_configure()
        node.trigger_activate()
        hear_each_kind()
        task = executor.create_task(deactivate_with_a_backlog)
        graph.wait(lambda: task.done() and task.result().done(), "the answer")
        graph.spin_for(0.1)
        assert {state for states in node.heard.values() for state in states} == {"active"}
        answer = task.result().result()
        assert (answer.success, answer.message) == (False, "the node is inactive")

        node.trigger_activate()
        hear_each_kind()
    finally:
        executor.remove_node(node)
        node.destroy_node()


@pytest.mark.parametrize(
    ("executable", "parameters", "words"),
    [
        ("synchrony", {"window_s": "long"}, "'window_s' cannot be 'long'"),
        ("inference", {"gama0": 0.5}, "did you mean 'gamma0'"),
    ],
)
def test_a_bad_parameter_ends_a_self_starting_node_with_one_line(
    graph, executable, parameters, words
):
    node = graph.start(executable, parameters)
    assert node.process.wait(60) == 1
    assert words in node.log
    assert len(node.log.splitlines()) == 1


def start_inference(graph, folder, options, name="/inference"):
    command = [sys.executable, "-m", "hri_active_inference.nodes.inference_node", *options.split()]
    with (folder / "log").open("wb") as log:
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
    graph.running.append(NodeProcess(name, process, folder / "log"))
    return graph.running[-1]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (None, "c.yaml: No such file"),
        ("gamma0: 0.5", "ros__parameters"),
        ("/**:\n\tros__parameters: {gamma0: 0.5}", "line 2"),
        ("/**: {ros__parameters: {gamma0: 2026-13-45}}", "'gamma0' cannot be '2026-13-45'"),
        ("/**: {ros__parameters: {gamma0: [1, a]}}", "'gamma0' cannot be [1, 'a']"),
    ],
    ids=["missing", "plain", "tabs", "date", "list"],
)
def test_a_bad_parameter_file_ends_a_node_with_one_line(graph, tmp_path, text, words):
    if text:
        (tmp_path / "c.yaml").write_text(text)
    node = start_inference(graph, tmp_path, "--ros-args --params-file c.yaml")
    assert node.process.wait(60) == 1
    (line,) = node.log.splitlines()
    assert words in line


def test_a_node_keeps_text_as_given_and_refuses_the_settings_of_others(graph, tmp_path):
    options = "--ros-args -p partner_id:=007 -p window_s:=2 -p gamma0:=1 -p use_sim_time:=true"
    graph.wait_active(node := start_inference(graph, tmp_path, options))
    names = ["partner_id", "gamma0", "use_sim_time"]
    told = graph.call("/inference/get_parameters", GetParameters, names=names).values
    assert repr(list(map(parameter_value_to_python, told))) == "['007', 1.0, True]"
    assert graph.diagnostic(node, "clock") == "waiting"
    changes = [Parameter(name, value=0.5).to_parameter_msg() for name in ("window_s", "gamma0")]
    answers = graph.call("/inference/set_parameters", SetParameters, parameters=changes).results
    assert [answer.successful for answer in answers] == [False, True]
    assert "'window_s' belongs to another node" in answers[0].reason


def test_the_last_file_or_option_wins_whatever_its_type_or_section(graph, tmp_path):
    (tmp_path / "first.yaml").write_text(
        "/**: {ros__parameters: {gamma0: 1, partner_id: 7, tau: 2, window_s: 2}}\n"
        "/lab/mine: {ros__parameters: {kappa: 0.2, alpha: 0.3}}\n"
    )
    (tmp_path / "second.yaml").write_text(
        "/**: {ros__parameters: {tau: 0.25, kappa: 0.4, window_s: 2.5}}\n"
        "/lab/another: {ros__parameters: {alpha: 0.9}}\n"
    )
    options = (
        "--ros-args -r __ns:=/lab -r __node:=mine --params-file first.yaml -p gamma0:=0.5 "
        "--params-file second.yaml --param partner_id:=p01"
    )
    start_inference(graph, tmp_path, options, "/lab/mine")
    settings = graph.values("/lab/settings")
    graph.wait(lambda: settings, "the settings in force")
    expected = {"gamma0": 0.5, "tau": 0.25, "kappa": 0.4, "alpha": 0.3}
    assert {name: settings[0].parameters[name] for name in expected} == expected
    assert settings[0].partner_id == "p01"


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_ending_is_quiet_and_withdraws_the_reach(graph, how):
    nodes = graph.start("inference"), graph.start("synchrony")
    intentions, send = graph.values("intentions"), graph.sender("object_events")
    graph.wait_active(*nodes)
    graph.wait_heard(nodes[0], "intentions")
    send(ObjectEvent(graph.now_ns(), "a", "cup", 60 * 10**9, prior=0.9))
    graph.wait(lambda: intentions, "the decision")
    for node in nodes:
        while node.process.poll() is None:  # as launch and impatient people repeat it
            node.process.send_signal(how)
            time.sleep(0.01)
    assert [graph.stop(node, how) for node in nodes] == [0, 0]
    graph.wait(lambda: len(intentions) == 2, "the withdrawal")
    assert [intention.action for intention in intentions] == [Action.TOUCH, Action.WITHDRAW]
    assert all("Traceback" not in node.log for node in nodes)


def test_a_second_node_of_a_name_stops_and_a_killed_one_can_be_replaced(graph):
    beliefs = {"beliefs_dir": str(graph.home / "beliefs"), "presence": "assumed"}
    first = graph.start("inference", beliefs | {"partner_id": "p01"})
    elsewhere = graph.start("inference", namespace="other")
    settings = graph.values("settings")
    graph.wait_active(first, elsewhere)
    second = graph.start("inference", beliefs | {"partner_id": "p02"})
    second.process.wait(60)
    assert graph.stop(second) == 1
    (line,) = second.log.splitlines()
    assert "/inference is already running" in line
    graph.wait_active(first)
    graph.wait(lambda: settings, "the settings in force")
    assert {entry.partner_id for entry in settings} == {"p01"}

    graph.stop(first, signal.SIGKILL)
    graph.wait_active(graph.start("inference", beliefs | {"partner_id": "p02"}))


def test_of_namesakes_on_two_machines_the_one_that_ran_longer_stays(graph):
    """The test stands in for the other machine's node, by sending its status."""
    namesake = graph.publisher("/synchrony/status", NodeStatus, wire.NEWEST)
    namesake.publish(NodeStatus(host="rig", pid=7, uptime_s=0.0))
    node = graph.start("synchrony")
    graph.wait_active(node)
    namesake.publish(NodeStatus(host="rig", pid=7, uptime_s=1e6))
    node.process.wait(60)
    assert graph.stop(node) == 1
    assert "already running on rig (process 7)" in node.log.splitlines()[-1]

    late = graph.start("synchrony", {"autostart": False})
    late.process.wait(60)
    assert graph.stop(late) == 1
    (line,) = late.log.splitlines()
    assert "already running on rig" in line


def test_a_misnamed_topic_is_warned_of_by_its_resolved_name(graph):
    synchrony = graph.start("synchrony", namespace="lab", remap={"partner/gaze": "/eyes"})
    inference = graph.start("inference", {"presence": "assumed"}, namespace="lab")
    windows, outcomes = graph.values("/lab/synchrony"), graph.values("/lab/outcomes")
    graph.wait_problem(synchrony, "silent /eyes", count=2)
    graph.wait_problem(inference, "silent /lab/object_events")
    assert "nothing publishes /eyes" in synchrony.log
    assert {window.status.name for window in windows} == {"MISSING"}

    # A controller publishes touches too, but only its own.
    graph.publisher("/lab/touches")
    graph.sender("/lab/reaches")(Reach(graph.now_ns(), "none", 0))
    graph.wait_heard(inference, "lab/outcomes")
    graph.sender("/lab/object_events")(ObjectEvent(graph.now_ns(), "a", "cup", 2 * 10**9))
    graph.wait(lambda: outcomes, "the outcome")
    assert outcomes[0].reason == "no_touch_source"
