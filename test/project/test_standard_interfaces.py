"""The types of other packages that the nodes use are the same on the wire as upstream's."""

import subprocess
import sys

import pytest
from support.data import ROOT
from support.graph import Graph

from hri_active_inference.nodes.common import wire

FOLDER = ROOT / "standard_interfaces"
# RIHS01 hashes of the definitions in geometry2's jazzy branch, and in vision_msgs 4.1.1.
UPSTREAM = {
    "tf2_msgs/msg/TFMessage": "e369d0f05a23ae52508854b66f6aa0437f3449d652e8cbf22d5abe85d020f087",
    "vision_msgs/msg/BoundingBox3D": (
        "bbb73a65c163d7f9bb29009c7bde9f7faa576bd2d23299c4511d19230dab4698"
    ),
    "vision_msgs/msg/Detection3D": (
        "ddd703be132ab0b69d33121f1bb034132bfbb3b0ac5f9fb1516005ba1c8a265b"
    ),
    "vision_msgs/msg/Detection3DArray": (
        "793f5eab9595ac1c0da07873cc859db42eae51f0ee76056db8562515d830e018"
    ),
    "vision_msgs/msg/ObjectHypothesis": (
        "51da43cec11c01957a64d1e05a24acd18aae7745ec30b74348ad5f6d634f7f90"
    ),
    "vision_msgs/msg/ObjectHypothesisWithPose": (
        "41c12344c0396c48b81df12467c192d99b2a0eb1463c5c37194e4223251c80bc"
    ),
}
PATH_ACTION = """trajectory_msgs/JointTrajectory path
---
int32 FINE=0
uint32 points
---
sensor_msgs/JointState state
"""
CALL_THE_ACTION = """
import rclpy
from rclpy.action import ActionClient, ActionServer
from sample_msgs.action import Follow
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

def follow(goal):
    goal.succeed()
    return Follow.Result(points=len(goal.request.path.points))

def result(future):
    rclpy.spin_until_future_complete(node, future, timeout_sec=60)
    return future.result()

rclpy.init()
node = rclpy.create_node("both_ends")
server, client = ActionServer(node, Follow, "follow", follow), ActionClient(node, Follow, "follow")
assert client.wait_for_server(60)
goal = Follow.Goal(path=JointTrajectory(points=[JointTrajectoryPoint()] * 3))
print(result(result(client.send_goal_async(goal)).get_result_async()).result.points)
"""


@pytest.fixture(scope="module")
def graph():
    with Graph() as graph:
        yield graph


@pytest.mark.parametrize("file", sorted(FOLDER.glob("*/msg/*.msg")), ids=lambda file: file.stem)
def test_a_type_is_announced_with_the_hash_that_upstream_has(graph, file):
    name, topic = file.relative_to(FOLDER).with_suffix("").as_posix(), f"/{file.stem}"
    graph.publisher(topic, wire.message_class(name), wire.RELIABLE)
    graph.wait(lambda: graph.node.get_publishers_info_by_topic(topic), "the publisher")
    (publisher,) = graph.node.get_publishers_info_by_topic(topic)
    if not hasattr(publisher, "topic_type_hash"):
        pytest.skip("Humble has no type hashes")
    assert str(publisher.topic_type_hash) == f"RIHS01_{UPSTREAM[name]}"


def build(tmp_path, package, definition, fields):
    file = tmp_path / "fields" / package / definition
    file.parent.mkdir(parents=True)
    file.write_text(fields)
    command = [sys.executable, FOLDER / "build.py", tmp_path / "site", file.parents[1]]
    subprocess.run(command, check=True)
    return tmp_path / "site"


def test_an_action_takes_only_its_fields(graph, tmp_path):
    site = build(tmp_path, "sample_msgs", "action/Follow.action", PATH_ACTION)
    assert subprocess.check_output([sys.executable, "-c", CALL_THE_ACTION], cwd=site) == b"3\n"


def test_a_package_that_ros_provides_is_not_built(tmp_path):
    assert not build(tmp_path, "std_msgs", "msg/Bool.msg", "bool data\n").exists()
