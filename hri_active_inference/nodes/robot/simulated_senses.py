"""The simulated humanoid's state and sensors, as the messages that a real one publishes."""

from collections import deque
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, PointStamped, TransformStamped
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection3D, Detection3DArray, ObjectHypothesisWithPose

from hri_active_inference.control import topics
from hri_active_inference.control.kinematics.head import OPTICAL
from hri_active_inference.messages import encode_gaze
from hri_active_inference.messages.topics import GAZE
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.common.base import ManagedNode
from hri_active_inference.scene import Detection
from hri_active_inference.simulation.humanoid.topics import CAMERA_FRAME
from hri_active_inference.simulation.humanoid.world import Readings, World
from hri_active_inference.values import Agent, Pose, Vectors


class SensePublishers:
    """Make one in `configure`. Detections come one frame late, as from a real detector."""

    def __init__(self, node: ManagedNode, world: World) -> None:
        self._world, self._frame = world, world.robot.model.frame
        self._joints = node.publisher(topics.JOINT_STATES, JointState, wire.RELIABLE)
        self._tf = node.publisher("/tf", TFMessage, wire.RELIABLE)
        self._detections = node.publisher(topics.DETECTIONS, Detection3DArray, wire.SENSOR)
        self._hands = [
            node.publisher(name, PointStamped, wire.SENSOR)
            for name in (topics.HAND, topics.OTHER_HAND)
        ]
        self._gaze = node.publisher(GAZE[Agent.PARTNER])
        self._frames: deque[Any] = deque()
        node.publisher(topics.ROBOT_DESCRIPTION, String, wire.NEWEST).publish(
            String(data=world.urdf.text)
        )
        model, body = world.robot.model, world.body
        links = [
            _Link(world, joint.find("parent").get("link"), joint.find("child").get("link"))  # type: ignore[union-attr,arg-type]
            for joint in world.urdf.tree().findall("joint")
        ]
        driven = {
            body.head.pan,
            body.head.tilt,
            *(b for limb in world.robot.limbs for b in limb.bodies),
        }
        self._moving = [link for link in links if link.is_joint and link.child[0] in driven]
        fixed = [link for link in links if link not in self._moving]
        camera = np.linalg.inv(model.link(body.head.camera)[1]) @ body.head.view @ _OPTICAL_POSE
        lens = _transform(body.head.camera, CAMERA_FRAME)
        _place([lens], camera[None], 0)
        static = TFMessage(transforms=[*self._placed(fixed, 0), lens])
        node.publisher("/tf_static", TFMessage, wire.NEWEST).publish(static)

    def publish(self, readings: Readings, stamp_ns: int) -> None:
        body, header = self._world.body, wire.header(stamp_ns, self._frame)
        self._joints.publish(
            JointState(
                header=wire.header(stamp_ns),
                name=body.robot.model.joints,
                position=body.q.tolist(),
                velocity=body.velocity.tolist(),
            )
        )
        for publisher, (x, y, z) in zip(self._hands, readings.hands.tolist(), strict=True):
            publisher.publish(PointStamped(header=header, point=Point(x=x, y=y, z=z)))
        self._gaze.publish(next(encode_gaze(readings.gaze_at(stamp_ns, self._frame))))
        if readings.detections is not None:
            self._tf.publish(TFMessage(transforms=self._placed(self._moving, stamp_ns)))
            if self._frames:
                self._detections.publish(self._frames.popleft())
            to_camera = np.linalg.inv(readings.camera @ _OPTICAL_POSE)
            found = [_detection(each, to_camera) for each in readings.detections]
            self._frames.append(
                Detection3DArray(header=wire.header(stamp_ns, CAMERA_FRAME), detections=found)
            )

    def _placed(self, links: list["_Link"], stamp_ns: int) -> list[Any]:
        poses = self._world.robot.model.poses(self._world.body.q)
        parents = np.array([poses[link.parent[0]] @ link.parent[1] for link in links])
        children = np.array([poses[link.child[0]] @ link.child[1] for link in links])
        messages = [link.message for link in links]
        _place(messages, np.linalg.inv(parents) @ children, stamp_ns)
        return messages


_OPTICAL_POSE = np.eye(4)
_OPTICAL_POSE[:3, :3] = OPTICAL.T


class _Link:
    """One of the URDF's joints in TF. Each end is a body, and a pose in that."""

    def __init__(self, world: World, parent: str, child: str) -> None:
        self.parent, self.child = map(world.robot.model.link, (parent, child))
        self.is_joint = self.parent[0] != self.child[0]
        self.message = _transform(parent, child)


def _transform(parent: str, child: str) -> Any:
    return TransformStamped(header=wire.header(0, parent), child_frame_id=child)


def _place(messages: list[Any], poses: Vectors, stamp_ns: int) -> None:
    turns, stamp = Rotation.from_matrix(poses[:, :3, :3]).as_quat(), wire.time(stamp_ns)
    for message, shift, turn in zip(
        messages, poses[:, :3, 3].tolist(), turns.tolist(), strict=True
    ):
        message.header.stamp = stamp
        translation, rotation = message.transform.translation, message.transform.rotation
        translation.x, translation.y, translation.z = shift
        rotation.x, rotation.y, rotation.z, rotation.w = turn


def _detection(found: Detection, to_camera: Vectors) -> Any:
    turn = Rotation.from_matrix(to_camera[:3, :3]) * Rotation.from_quat(found.orientation)
    position = to_camera[:3] @ (*found.position, 1)
    message, result = Detection3D(), ObjectHypothesisWithPose()
    result.hypothesis.class_id, result.hypothesis.score = found.object_id, 0.9
    message.results = [result]
    message.bbox.center = wire.pose(Pose("", tuple(position), tuple(turn.as_quat())))
    message.bbox.size.x, message.bbox.size.y, message.bbox.size.z = found.size
    return message
