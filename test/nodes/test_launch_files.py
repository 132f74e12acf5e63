"""The launch files under ROS 2's own `launch`, included as a user's launch file would."""

import os
import signal
import sys

import pytest

pytest.importorskip("launch_ros", reason="needs a ROS 2 installation's launch_ros")

from lifecycle_msgs.msg import State
from support.data import ROOT
from support.launched import Launched

from hri_active_inference.nodes.launching.launches import LAUNCHES

# Each include is a file's name and its arguments, in which `$x` passes on the includer's `x`.
LAUNCHER = """
import ast, sys
from launch import LaunchDescription, LaunchService
from launch.actions import IncludeLaunchDescription, SetLaunchConfiguration
from launch.substitutions import LaunchConfiguration

folder, own, includes = ast.literal_eval(sys.argv[1])
actions = [SetLaunchConfiguration(name, value) for name, value in own.items()]
for name, given in includes:
    given = {k: LaunchConfiguration(v[1:]) if v[0] == "$" else v for k, v in given.items()}
    file = f"{folder}/{name}.launch.py"
    actions.append(IncludeLaunchDescription(file, launch_arguments=given.items()))
service = LaunchService()
service.include_launch_description(LaunchDescription(actions))
sys.exit(service.run())
"""
STUDY = {"roster": str(ROOT / "config" / "roster.csv"), "study_dir": "bags"}


def launch(graph, *includes, **own):
    return Launched(graph, sys.executable, "-c", LAUNCHER, (str(ROOT / "launch"), own, includes))


def unconfigured(launched, count):
    launched.wait(lambda: len(launched.children()) == count, f"{count} nodes")
    return set(launched.nodes(State.PRIMARY_STATE_UNCONFIGURED))


@pytest.mark.parametrize("name", LAUNCHES)
def test_a_file_starts_the_nodes_of_its_description(graph, name):
    given = {"autostart": "false", "namespace": "lab"} | (STUDY if name == "study" else {})
    described = {f"/{node.namespace}/{node.name}" for node in LAUNCHES[name].nodes(given)}
    with launch(graph, (name, given)) as launched:
        assert unconfigured(launched, len(described)) == described
        launched.ctrl_c()
        assert launched.exit_code() == 0


def test_a_file_does_not_get_the_defaults_of_the_one_before(graph):
    includes = [("robot_gaze", {}), ("study", STUDY), ("camera", {})]
    with launch(graph, *includes, autostart="false") as launched:
        names = unconfigured(launched, 9)
        assert {"/robot_gaze", "/camera_gaze", "/study/task"} < names


def test_a_source_does_not_get_what_was_given_to_the_one_before(graph):
    includes = [
        ("gaze_topic", {"name": "glasses", "gaze_of": "self"}),
        ("camera", {}),
        ("ros4hri", {"gaze_of": "$gaze_of"}),
    ]
    with launch(graph, *includes, autostart="false") as launched:
        assert unconfigured(launched, 3) == {"/glasses", "/camera_gaze", "/ros4hri"}
        assert launched.parameter("/glasses", "gaze_of") == "self"
        assert launched.parameter("/camera_gaze", "gaze_of") == "partner"
        assert launched.parameter("/ros4hri", "gaze_of") == "self"


def test_text_stays_text(graph):
    with launch(graph, ("live", {"partner_id": "007"})) as launched:
        launched.wait(lambda: len(launched.children()) == 2, "both nodes")
        launched.nodes()
        assert launched.parameter("/inference", "partner_id") == "007"


def test_a_study_restarts_its_recorder_and_ends_with_its_task(graph):
    with launch(graph, ("study", STUDY)) as study:
        study.wait(lambda: len(study.children()) == 7, "the nodes")
        nodes = study.nodes()
        os.kill(nodes["/study/recorder"], signal.SIGKILL)
        study.wait(lambda: "process has died" in study.output, "a report")
        assert study.nodes()["/study/recorder"] != nodes["/study/recorder"]
        os.kill(nodes["/study/task"], signal.SIGTERM)
        assert study.exit_code() == 0
