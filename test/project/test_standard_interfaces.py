"""The types of other packages that the nodes use are the same on the wire as upstream's."""

import subprocess
import sys

import pytest
from support.data import ROOT
from support.graph import Graph

from hri_active_inference.nodes.common import wire

FOLDER = ROOT / "standard_interfaces"
# RIHS01 hashes of the definitions in the jazzy branches of geometry2 and control_msgs, in
# vision_msgs 4.1.1, and in the ROS 2 branches of hri_msgs and moveit_msgs.
UPSTREAM = {
    "control_msgs/msg/GripperCommand": (
        "57eb8f326c9889ca8bb34ead82cc94cc09bf6bc5c3b6c09546dca3a00b589890"
    ),
    "control_msgs/msg/JointComponentTolerance": (
        "739ea7566931944d33830fa10f1bf5e7a7fbdc3172bce7a7eaac642bd6e3ffa4"
    ),
    "control_msgs/msg/JointTolerance": (
        "c254f9cece0f3b733017b6990fd46d1326e25242d6b8844398c97d9a88e7d648"
    ),
    "control_msgs/msg/JointTrajectoryControllerState": (
        "51d8dd89cc624cbe9daaeeb4d80d6de9b86168ffdc3be41fefc0953e3c26e480"
    ),
    "control_msgs/msg/SpeedScalingFactor": (
        "0c240f349f2b74e33e8741f83e0f196ddeb6585923663876ed3c1f51f0566037"
    ),
    "hri_msgs/msg/IdsList": ("7e0812d1ac945c98fd3e393568d581ad0ab567f37b24eff633eab778c1bfe62d"),
    "moveit_msgs/msg/ServoStatus": (
        "882a75f7648d6f8a9bf528e4787f51c58f2d5d88b702e450443d99f270e6936b"
    ),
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
