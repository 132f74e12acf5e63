"""What ROS's own tools ask of any node: its parameters, and its lifecycle over and again."""

from importlib import import_module
from pathlib import Path
from typing import get_type_hints

import pytest
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.srv import DescribeParameters, GetParameters, ListParameters
from rclpy.parameter import parameter_value_to_python
from support.headset import StandInHeadset, made_up_rows
from support.namespace import in_network_namespace
from support.urdfs import config_of

from hri_active_inference import nodes
from hri_active_inference.nodes.tools.processes import module_of
from hri_active_inference.parameters import find_config, load_config

EVERY_NODE = {file.stem[: -len("_node")] for file in Path(nodes.__path__[0]).rglob("*_node.py")}
WITH_A_TEST_OF_THEIR_OWN = {"camera_gaze", "lsl", "play", "simulated_humanoid", "vive"}
SETTINGS = load_config(find_config(Path("simulated_arm"))) | {
    "monitor_port": 0,
    "robot_gaze_frame": "head",
}


def settings_of(executable):
    module = import_module(module_of(executable))
    classes = [value for value in vars(module).values() if getattr(value, "NAME", "") == executable]
    return get_type_hints(classes[0])["settings"].model_fields.keys()


def check_managed(graph, executable, settings):
    node = graph.start(executable, settings)
    own = {name: settings[name] for name in settings.keys() & settings_of(executable)}
    graph.wait_active(node)
    for _ in range(2):
        names = graph.call(f"{node.name}/list_parameters", ListParameters).result.names
        values = graph.call(f"{node.name}/get_parameters", GetParameters, names=names).values
        told = dict(zip(names, map(parameter_value_to_python, values), strict=True))
        assert told.items() >= {"autostart": True, **own}.items()
        assert told.keys() & settings.keys() == own.keys()
        about = graph.call(f"{node.name}/describe_parameters", DescribeParameters, names=names)
        assert about.descriptors[names.index("autostart")].description

        for label in ("deactivate", "activate", "deactivate", "cleanup", "configure", "activate"):
            change = Transition(label=label)
            answer = graph.call(f"{node.name}/change_state", ChangeState, transition=change)
            assert answer.success, node.log
    assert graph.stop(node) == 0
    assert "Traceback" not in node.log


@pytest.mark.parametrize("executable", sorted(EVERY_NODE - WITH_A_TEST_OF_THEIR_OWN))
def test_a_node_can_be_managed(graph, executable):
    check_managed(graph, executable, SETTINGS)


@pytest.mark.parametrize("executable", ["simulated_humanoid", "play"])
def test_the_simulated_humanoid_can_be_managed(graph, executable):
    pytest.importorskip("mujoco", reason="needs the humanoid extra")
    check_managed(graph, executable, config_of("upper_body"))


def test_the_camera_node_can_be_managed(graph):
    from support.camera import face_models

    check_managed(graph, "camera_gaze", {"face_models": str(face_models()), "still_sensor": True})


def test_the_headset_node_can_be_managed(graph, tmp_path, monkeypatch):
    pytest.importorskip("openvr", reason="needs the vive extra")
    headset = StandInHeadset(tmp_path / "headset")
    headset.play(made_up_rows(3000))
    for name, value in headset.environment.items():
        monkeypatch.setenv(name, value)
    check_managed(graph, "vive", {"sranipal_library": headset.library})


@in_network_namespace
def test_the_lsl_node_can_be_managed(graph):
    check_managed(graph, "lsl", {"lsl_partner_stream": "eyes", "lsl_send": ["gamma"]})
