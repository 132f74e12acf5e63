"""`hri-aif run`, with real nodes."""

import os
import re
import signal
import subprocess
import sys

import pytest

pytest.importorskip("rclpy", reason="needs ROS 2")

from support.cli import hri_aif, refusal
from support.data import ROOT
from support.launched import Launched

from hri_active_inference.nodes.launching.launches import LAUNCHES, SOURCES
from hri_active_inference.parameters import write_config
from hri_active_inference.values import Action, ObjectEvent


def run(graph, *words):
    return Launched(graph, sys.executable, "-m", "hri_active_inference.cli", "run", *words)


def call_in_the_manual():
    manual = (ROOT / "docs" / "install.md").read_text("utf-8")
    return re.search(r"^```py\n(.*?)^```", manual, re.MULTILINE | re.DOTALL)[1]


def test_live_decides_with_the_given_settings_and_ends_on_ctrl_c(graph):
    write_config(graph.home / "my.yaml", {"partner_id": "overruled", "window_s": 3.0})
    with run(graph, "live", "namespace:=lab", "partner_id:=007", "config:=my.yaml") as live:
        assert set(live.nodes()) == {"/lab/synchrony", "/lab/inference"}
        assert live.parameter("/lab/inference", "partner_id") == "007"
        assert live.parameter("/lab/synchrony", "window_s") == 3.0
        intentions = graph.values("/lab/intentions")
        graph.wait_heard("/lab/inference", "/lab/intentions")
        graph.sender("/lab/object_events")(
            ObjectEvent(
                stamp_ns=graph.now_ns(), event_id="first", object_id="cup", duration_ns=10**9
            )
        )
        live.wait(lambda: intentions, "a decision")
        assert intentions[0].action in (Action.TOUCH, Action.LEAVE)
        live.ctrl_c()
        assert live.exit_code() == 0
        assert "[lab.inference]: active" in live.output


def test_robot_goes_on_without_a_node_that_dies_and_ends_on_sigterm(graph):
    write_config(graph.home / "my.yaml", {"monitor_port": 0})
    with run(graph, "robot", "simulated_arm:=true", "config:=my.yaml") as robot:
        nodes = robot.nodes()
        names = "synchrony inference controller scene monitor markers simulated_arm"
        assert set(nodes) == {f"/{name}" for name in names.split()}
        assert "/simulated_arm/joint_states" in graph.status("/simulated_arm").topics
        os.kill(nodes["/markers"], signal.SIGKILL)
        robot.wait(lambda: "/markers was ended by signal 9" in robot.output, "a report")
        graph.wait_ready("/controller")
        said = subprocess.check_output([sys.executable, "-c", call_in_the_manual()], text=True)
        assert "enabled" in said
        robot.process.terminate()
        assert robot.exit_code() == 1
        assert robot.output.endswith("Error: /markers was ended by signal 9\n")


def test_a_study_restarts_its_recorder_and_ends_with_its_task(graph):
    with run(graph, "study", f"roster:={ROOT}/config/roster.csv", "study_dir:=bags") as study:
        nodes = study.nodes()
        names = "task recorder bot synchrony inference mirror/synchrony mirror/inference"
        assert set(nodes) == {f"/study/{name}" for name in names.split()}
        assert study.parameter("/study/mirror/inference", "role") == "shadow"
        os.kill(nodes["/study/recorder"], signal.SIGKILL)
        study.wait(lambda: study.output.count("/study/recorder is starting") == 2, "a restart")
        assert "/study/recorder was ended" in study.output
        assert study.nodes()["/study/recorder"] != nodes["/study/recorder"]
        os.kill(nodes["/study/task"], signal.SIGTERM)
        assert study.exit_code() == 0


def test_a_node_that_cannot_start_ends_the_others(graph):
    write_config(graph.home / "my.yaml", {"gamma0": -1.0})
    with run(graph, "live", "config:=my.yaml") as live:
        assert live.exit_code() == 1
        assert "gamma0" in live.output
        assert live.output.endswith("Error: /inference could not start\n")


def test_ctrl_c_while_the_nodes_load_is_a_clean_end(graph):
    with run(graph, "live") as live:
        live.wait(
            lambda: any(child.cpu_times().user > 0.1 for child in live.children()), "a node to load"
        )
        live.ctrl_c()
        assert live.exit_code() == 0


def test_a_source_takes_its_name_settings_and_topics(graph):
    words = ["name:=eyes", "driver_gaze:=/glasses/gaze", "gaze_seen_from:=head"]
    with run(graph, "gaze_topic", *words) as source:
        assert set(source.nodes()) == {"/eyes"}
        assert source.parameter("/eyes", "gaze_seen_from") == "head"
        source.wait(lambda: graph.node.count_subscribers("/glasses/gaze"), "its subscription")
        source.ctrl_c()
        assert source.exit_code() == 0


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("live partner_id=p01", "write NAME:=VALUE"),
        ("live partner:=p01", "did you mean 'partner_id'?"),
        ("live config:=nowhere.yaml", "nowhere.yaml: no such config file"),
        ("live namespace:=my-lab", "my-lab"),
        ("robot simulated_arm:=yes", "simulated_arm:=yes must be true or false"),
        ("robot simulated_arm:=true head:=true", "would move a real head"),
        ("robot trajectory_topic:=", "topic name must not be empty"),
        ("study roster:=roster.csv", "study_dir:=VALUE is required"),
        ("camera camera_fov_deg:=wide", "camera_fov_deg"),
        ("camera name:=2nd", "2nd"),
    ],
)
def test_a_bad_argument_is_refused_before_anything_starts(graph, words, said):
    output = refusal("run", *words.split())
    assert said in output
    assert output.count("\n") == 1


@pytest.mark.parametrize("name", LAUNCHES)
def test_help_lists_every_argument(name):
    said = hri_aif("run", name, "--help")
    assert [key for key in LAUNCHES[name].arguments if f"  {key}:=" not in said] == []


@pytest.mark.parametrize("name", SOURCES)
def test_a_source_is_a_node_of_the_package_on_its_own_config(name):
    (node,) = SOURCES[name].nodes({})
    assert node.files == [ROOT / "config" / f"{name}.yaml"]
    assert (ROOT / "hri_active_inference/nodes/sources" / f"{node.executable}_node.py").exists()


def test_each_launch_file_has_its_command():
    files = {file.name for file in (ROOT / "launch").glob("*.launch.py")}
    assert files == {f"{name}.launch.py" for name in [*LAUNCHES, "replay"]}
