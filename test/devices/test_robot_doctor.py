"""Each check of a robot, on real messages whose times of arrival are given."""

import pytest

pytest.importorskip("rclpy", reason="needs ROS 2")
pytest.importorskip("pinocchio", reason="needs the humanoid extra")

from geometry_msgs.msg import Point, PointStamped
from sensor_msgs.msg import JointState
from support.urdfs import config_of

from hri_active_inference.control import topics
from hri_active_inference.control.kinematics.model import RobotModel
from hri_active_inference.control.kinematics.urdf import Urdf
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.tools.robot_doctor import RobotDoctor
from hri_active_inference.nodes.tools.robot_listener import DETECTIONS, RobotListener, state_topic
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Glance, Purpose

END_NS = to_ns(1000)
GLANCES = [Glance(END_NS, purpose) for purpose in (Purpose.FACE, Purpose.TABLE, Purpose.FACE)]


class Robot(RobotListener):
    """What is heard of a healthy one, whose head node runs, unless a keyword says otherwise."""

    def __init__(
        self, node, *, turn=0.3, hand_m=0.1, age_s=0.01, frame="base_link", is_active=True
    ):
        super().__init__(node, config_of("upper_body"), lambda: END_NS)
        self.running, self._is_active = ["head"], is_active
        joints = list(RobotModel(Urdf.load("upper_body")).joints)
        for step in range(61):
            at_ns, share = END_NS - to_ns((60 - step) / 30), step / 60
            header = wire.header(at_ns - to_ns(0.01), "base_link")
            hand = PointStamped(header=header, point=Point(x=0.5 + hand_m * share))
            detections = wire.message_class(DETECTIONS)(
                header=wire.header(at_ns - to_ns(age_s), frame),
                detections=[wire.message_class("vision_msgs/msg/Detection3D")()],
            )
            state = JointState(header=header, name=joints, position=[turn * share] * len(joints))
            for topic, message in {
                topics.JOINT_STATES: state,
                topics.DETECTIONS: detections,
                topics.HAND: hand,
                topics.OTHER_HAND: hand,
            }.items():
                self.heard[self.resolved(topic)].append((at_ns, message))

    def listen(self, actions):
        super().listen(actions)
        for state in filter(None, map(state_topic, actions if self._is_active else ())):
            self.heard[state].append((END_NS, b""))

    def is_served(self, action):
        return True


def problems(robot):
    doctor = RobotDoctor(robot)
    doctor.listen()
    findings = doctor.findings(END_NS, {}, GLANCES)
    return [f"{f.level} {f.subject}: {f.text}" for f in findings if f.level != "ok"]


def test_a_healthy_robot_passes_and_each_fault_is_named_alone(graph):
    assert problems(Robot(graph.node)) == []
    for fault, count, text in (
        ({"turn": 0.001}, 1, "fault head: it is told to turn, and does not move"),
        ({"hand_m": 0}, 2, "frozen: it repeats one point"),
        ({"age_s": 3}, 1, "fault /detections: its stamps are 3.00 s behind"),
        ({"frame": "camera"}, 1, "fault camera: TF has no fresh link"),
        ({"frame": ""}, 1, "fault /detections: its messages name no frame"),
        ({"is_active": False}, 2, "follow_joint_trajectory: not active"),
    ):
        found = problems(Robot(graph.node, **fault))
        assert [text in line for line in found] == [True] * count, found

    unmoved = Robot(graph.node)
    unmoved.running.clear()
    assert problems(unmoved) == [
        "warning head: the URDF has one, and no node of this package moves it"
    ]
