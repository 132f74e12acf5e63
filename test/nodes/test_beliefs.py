"""Beliefs for each partner, through the running inference node."""

import json
import resource
import signal

import pytest
from hri_active_inference.srv import FilePath, SwitchPartner
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from std_srvs.srv import Trigger
from support.graph import Graph
from support.world import World

from hri_active_inference.values import Action


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("beliefs")


@pytest.fixture(scope="module")
def world(folder):
    with Graph() as graph:
        yield World(graph, "robot", partner_id="first", beliefs_dir=str(folder))


def switch(world, partner_id):
    return world.call("inference/switch_partner", SwitchPartner, partner_id=partner_id)


def meet(world, partner_id, leaves="cup"):
    """Switch to a partner who then leaves an object, which so becomes the robot's."""
    assert switch(world, partner_id).success
    assert world.outcome(world.show(leaves)).learned


def takes(world, object_id="cup"):
    return world.show(object_id).action is Action.TOUCH


def test_beliefs_follow_the_partner(world):
    meet(world, "p1")
    assert takes(world)
    for other in ("p2", ""):
        assert switch(world, other).success
        assert not takes(world)
    assert switch(world, "p1").success
    assert takes(world)
    assert world.call("inference/reset_beliefs", Trigger).success
    assert not takes(world)
    assert [entry.partner_id for entry in world.settings[-5:]] == ["p1", "p2", "", "p1", "p1"]


def test_a_copy_loads_for_the_same_partner_only(world, tmp_path):
    copy = str(tmp_path / "copy.json")
    meet(world, "p3")
    assert world.call("inference/save_beliefs", FilePath, path=copy).success
    world.call("inference/reset_beliefs", Trigger)
    assert world.call("inference/load_beliefs", FilePath, path=copy).success
    assert takes(world)
    switch(world, "p4")
    for service in ("load_beliefs", "save_beliefs"):
        answer = world.call(f"inference/{service}", FilePath, path=copy)
        assert not answer.success
        assert "about 'p3'" in answer.message


def test_a_damaged_file_or_a_bad_name_is_refused_and_nothing_changes(world, folder):
    meet(world, "p5")
    cut = (folder / "p5.json").read_bytes()[:-20]
    (folder / "p6.json").write_bytes(cut)
    assert "p6.json" in switch(world, "p6").message
    assert "partner_id" in switch(world, "../p5").message
    assert (folder / "p6.json").read_bytes() == cut
    assert takes(world)


def test_gamma0_changes_while_running_and_outputs_say_so(world):
    def set_parameter(name, value):
        change = Parameter(name, value=value).to_parameter_msg()
        return world.call("inference/set_parameters", SetParameters, parameters=[change]).results[0]

    assert "'gamma0' cannot be 'high'" in set_parameter("gamma0", "high").reason
    assert "only while unconfigured" in set_parameter("scope", "pooled").reason
    assert set_parameter("gamma0", 0).successful
    intention = world.show("jug")
    world.graph.wait(lambda: world.settings[-1].revision == intention.settings_revision, "settings")
    assert (intention.gamma, world.settings[-1].parameters["gamma0"]) == (0.1, 0)
    assert set_parameter("gamma0", 0.9).successful


def test_a_late_recorder_is_told_the_beliefs_of_now(world):
    meet(world, "p7", leaves="ladle")
    late = world.graph.values("/robot/settings")
    world.graph.wait(lambda: late and "ladle" in late[-1].beliefs, "the present beliefs")
    assert json.loads(late[-1].beliefs)["partner_id"] == late[-1].partner_id == "p7"


def test_with_no_room_to_write_outcomes_wait_and_decisions_go_on(world, folder):
    meet(world, "p8")
    node, saved = world.nodes["inference"], (folder / "p8.json").read_bytes()
    # Writes past this size fail part-way, as they do on a full disk.
    limits = resource.prlimit(
        node.process.pid, resource.RLIMIT_FSIZE, (100, resource.RLIM_INFINITY)
    )
    trial = world.show("whisk")
    world.run(1)
    world.graph.wait_problem(node, "beliefs_not_saved")
    assert trial.event_id not in [outcome.event_id for outcome in world.outcomes]
    assert (folder / "p8.json").read_bytes() == saved
    assert takes(world, "whisk")
    assert not switch(world, "p9").success

    resource.prlimit(node.process.pid, resource.RLIMIT_FSIZE, limits)
    assert world.outcome(trial).learned
    assert "whisk" in (folder / "p8.json").read_text()


def test_a_second_node_may_not_use_the_same_beliefs(world, folder):
    meet(world, "p10")
    settings = {"partner_id": "p10", "beliefs_dir": str(folder)}
    second = world.graph.start("inference", settings, namespace="other")
    assert second.process.wait(120) == 1
    world.graph.running.remove(second)
    assert "p10.json: another inference node is using these beliefs" in second.log
    assert takes(world)


def test_after_a_kill_it_runs_with_the_partner_that_it_is_given_and_says_so(world):
    meet(world, "p11")
    assert "the partner is 'p11'" in world.nodes["inference"].log
    world.graph.stop(world.nodes["inference"], signal.SIGKILL)
    world.start("inference")
    assert "the partner is 'first'" in world.nodes["inference"].log
    assert not takes(world)
    assert switch(world, "p11").success
    assert takes(world)
