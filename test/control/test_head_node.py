"""The head as a process: on a trajectory controller, and on a robot's own gaze manager."""

import subprocess
import sys
from itertools import cycle

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="needs ROS 2")
pytest.importorskip("pinocchio", reason="needs the humanoid extra")

from geometry_msgs.msg import PointStamped, TransformStamped
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from support.urdfs import config_of

from hri_active_inference.control import topics
from hri_active_inference.control.kinematics.head import find_head
from hri_active_inference.control.kinematics.model import RobotModel
from hri_active_inference.control.kinematics.urdf import Urdf
from hri_active_inference.messages import encode
from hri_active_inference.nodes.common import wire
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Agent, Look, ObjectState, Pose, SceneObject, SceneObjects

CUP, FACE_AT = (0.45, 0.25, 0.04), [1.1, -0.3, 0.5]
NECK = """version: 1
joints: [head_pan_joint, head_tilt_joint]
home: [0.0, 0.0]
places: {none: {position: [0.0, 0.0, 0.0], path: [[0.0, 0.0]]}}
"""
SETTINGS = {"face_place": FACE_AT, "head_camera_sees": []}


def partner_looks_at_a_cup(graph):
    """Again and again: the head follows each look once, perhaps before the test can hear it."""
    objects, looks = graph.publisher("objects"), graph.publisher("looks")
    cup = SceneObject("cup 1", "cup", Pose("", CUP), (0.1, 0.1, 0.1), ObjectState.IN_VIEW)

    names = cycle([("cup", "cup 1")] * 9 + [("", "")])

    def send():
        objects.publish(encode(SceneObjects(graph.now_ns(), (cup,), "base_link")))
        looks.publish(encode(Look(graph.now_ns(), Agent.PARTNER, *next(names), to_ns(5))))

    graph.node.create_timer(0.1, send)


def test_it_turns_the_joints_that_it_finds_in_the_urdf_and_doctor_sees_that(graph, tmp_path):
    urdf = Urdf.load("upper_body")
    head = find_head(RobotModel(urdf))
    node = graph.start("head", SETTINGS)
    graph.wait(lambda: "no URDF has come" in graph.diagnostic(node, "message"), "its complaint")
    description = graph.publisher(topics.ROBOT_DESCRIPTION, String, wire.NEWEST)
    description.publish(String(data=urdf.text))
    graph.wait(lambda: "give head_pan_joint" in graph.diagnostic(node, "message"), "the next one")
    assert not graph.status(node).ready

    (tmp_path / "neck.yaml").write_text(NECK)
    remap = {topics.TRAJECTORY: "head_controller/joint_trajectory"}
    graph.start("simulated_arm", {"poses_file": str(tmp_path / "neck.yaml")}, remap=remap)
    states = graph.collect(topics.JOINT_STATES, JointState, wire.SENSOR)
    partner_looks_at_a_cup(graph)

    def faces(point):
        def is_facing(state):
            pose = head.pose(
                head.model.configuration(dict(zip(state.name, state.position, strict=True)))
            )
            to_point = point - pose[:3, 3]
            return pose[:3, 0] @ to_point > np.cos(np.radians(1)) * np.linalg.norm(to_point)

        def has_faced():
            while states:
                if is_facing(states.pop(0)):
                    return True
            return False

        graph.wait(has_faced, f"the head to face {point}")

    faces(FACE_AT)

    # Its arms, detector and hands are missing, and its hand's frame is not in TF.
    hand = graph.publisher(topics.HAND, PointStamped, wire.SENSOR)
    graph.node.create_timer(
        0.04, lambda: hand.publish(PointStamped(header=wire.header(graph.now_ns(), "tracker")))
    )
    config = tmp_path / "robot.yaml"
    config.write_text("".join(f"{k}: {v}\n" for k, v in config_of("upper_body").items()))
    command = [sys.executable, "-m", "hri_active_inference.cli", "doctor", "--config", config]
    doctor = subprocess.Popen([*command, "--seconds", "2"], stdout=subprocess.PIPE, text=True)
    faces(CUP)
    faces(FACE_AT)
    graph.wait(lambda: doctor.poll() is not None, "the doctor")
    found = doctor.communicate()[0]
    for line in (
        "a head of head_pan_joint and head_tilt_joint",
        "fault   /joint_states: it lacks ",
        "ok      /head_controller/follow_joint_trajectory",
        "_controller/follow_joint_trajectory: missing: nothing serves",
        "fault   /detections: missing",
        "only one hand is tracked",
        "fault   tracker: TF has no fresh link",
    ):
        assert line in found, found
    assert "/self/gaze" not in found


def test_it_gives_points_to_a_gaze_manager(graph):
    transforms = wire.message_class("tf2_msgs/msg/TFMessage")
    link = TransformStamped(header=wire.header(0, "base_link"), child_frame_id="eyes")
    link.transform.translation.z, link.transform.rotation.w = 0.5, 1.0
    static = graph.publisher("/tf_static", transforms, wire.LATCHED)
    static.publish(transforms(transforms=[link]))
    glances, points = graph.values("glances"), graph.collect(topics.LOOK_AT, PointStamped)
    graph.start("head", SETTINGS | {"head_interface": "look_at", "head_camera": "eyes"})
    partner_looks_at_a_cup(graph)

    def has_followed():
        stamps = [wire.time(glance.stamp_ns) for glance in glances if glance.object_id == "cup"]
        return next((point for point in points if point.header.stamp in stamps), None)

    graph.wait(has_followed, "a glance at the cup")
    point = has_followed()
    assert (point.header.frame_id, point.point.x, point.point.y, point.point.z) == (
        "base_link",
        *CUP,
    )
