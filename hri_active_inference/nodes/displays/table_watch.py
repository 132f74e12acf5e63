"""The table, the person and the robot as their topics tell of them, carried into one frame."""

import time
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from math import nan
from typing import Any

from geometry_msgs.msg import PointStamped
from rclpy.qos import qos_profile_sensor_data
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from hri_active_inference.control.kinematics.urdf import Urdf, UrdfError
from hri_active_inference.control.topics import HAND, JOINT_STATES, OTHER_HAND, ROBOT_DESCRIPTION
from hri_active_inference.gaze import GazeStream
from hri_active_inference.messages import decode, nanoseconds, topics
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.common.base import ManagedNode
from hri_active_inference.nodes.common.locator import Locator
from hri_active_inference.parameters.humanoid import TableTopParameters, UrdfParameters
from hri_active_inference.parameters.robot import WorkspaceParameters
from hri_active_inference.synchrony.own_axes import may_be_true_rays
from hri_active_inference.values import Agent, Glance, Look, Pose, SceneObject, SceneObjects
from hri_active_inference.web.robot_drawing import RobotDrawing
from hri_active_inference.web.table_view import Point, TableView, table_under
from hri_active_inference.web.traces import STALE_S

_JOINT_MESSAGES = 8  # between two views; each part of a robot may have a publisher of its own
_NOWHERE = nan, nan, nan


class TableWatchSettings(UrdfParameters, TableTopParameters, WorkspaceParameters):
    pass


class TableWatch:
    """Make one in `start`. Its fast topics are left alone until the first `view`."""

    def __init__(self, node: ManagedNode, settings: TableWatchSettings) -> None:
        self._node, self._settings, self.locate = node, settings, Locator(node)
        self.drawing: RobotDrawing | None = None
        self.glance: Glance | None = None
        self.problem = ""
        self._newest: dict[str, tuple[float, Any]] = {}  # by topic, with when it came
        self._joint_messages: deque[bytes] = deque(maxlen=_JOINT_MESSAGES)
        self._joints: dict[str, float] = {}
        self._is_listening = False
        self._frame = settings.arm_frame
        has_table = len(settings.table_min) == len(settings.table_max) == 3
        self._table: tuple[Point, Point] | None = (
            (settings.table_min, settings.table_max) if has_table else None
        )
        node.subscribe_values(topics.GLANCES, self._on_glance, wire.SENSOR, expect="nothing")
        if settings.urdf:
            self._describe(None)
        else:
            node.subscribe(ROBOT_DESCRIPTION, self._describe, String, wire.NEWEST, expect="nothing")

    def on_gaze(self, agent: Agent, samples: GazeStream) -> None:
        if self._is_listening and may_be_true_rays(samples) and samples.valid.any():
            self._keep(topics.GAZE[agent], samples[samples.valid][-1:])

    def view(self) -> TableView:
        if not self._is_listening:
            self._listen()
        objects = self._objects()
        self._table = self._table or table_under(objects)
        while self._joint_messages:
            joints = deserialize_message(self._joint_messages.popleft(), JointState)
            self._joints |= dict(zip(joints.name, joints.position, strict=False))
        looks = {Agent.SELF: self.glance, Agent.PARTNER: self._fresh(topics.LOOKS)}
        return TableView(
            table=self._table,
            objects=objects,
            rays={agent: ray for agent in Agent if (ray := self._ray(agent))},
            hands=[self._hand(topic) for topic in (HAND, OTHER_HAND)],
            looks={who: look.instance_id for who, look in looks.items() if look},
            robot=self.drawing.key if self.drawing else "",
            anchor=self._anchor(),
            joints=dict(self._joints),
        )

    def _listen(self) -> None:
        self._is_listening = True
        subscribe = partial(
            self._node.subscribe, qos=qos_profile_sensor_data, raw=True, expect="nothing"
        )
        for topic in (HAND, OTHER_HAND):
            subscribe(topic, partial(self._keep, topic), PointStamped)
        subscribe(topics.OBJECTS, partial(self._keep, topics.OBJECTS))
        subscribe(JOINT_STATES, self._joint_messages.append, JointState)
        self._node.subscribe_values(topics.LOOKS, self._on_look, wire.SENSOR, expect="nothing")

    def _describe(self, message: Any) -> None:
        name, folders = self._settings.urdf, self._settings.package_dirs
        try:
            urdf = Urdf.load(name, folders) if name else Urdf(message.data, folders)
            self.drawing, self.problem = RobotDrawing(urdf), ""
        except UrdfError as error:
            self.drawing, self.problem = None, f"The robot is drawn as a plain figure: {error}."

    def _on_glance(self, glance: Glance) -> None:
        self.glance = glance

    def _on_look(self, look: Look) -> None:
        if look.who is Agent.PARTNER:
            self._keep(topics.LOOKS, look)

    def _keep(self, topic: str, value: object) -> None:
        self._newest[topic] = time.monotonic(), value

    def _fresh(self, topic: str) -> Any:
        heard_s, value = self._newest.get(topic, (0.0, None))
        return value if time.monotonic() - heard_s < STALE_S else None

    def _objects(self) -> Sequence[SceneObject]:
        if (message := self._fresh(topics.OBJECTS)) is None:
            return ()
        table = decode(SceneObjects, message)
        if not self._table:
            self._frame = table.frame_id
        poses = (
            self.locate(replace(thing.pose, frame_id=table.frame_id), self._frame, table.stamp_ns)
            for thing in table.objects
        )
        return [replace(t, pose=pose) for t, pose in zip(table.objects, poses, strict=True) if pose]

    def _ray(self, agent: Agent) -> tuple[Point, Point] | None:
        sample = self._fresh(topics.GAZE[agent])
        if sample is None or sample.origin is None:
            return None
        ray = next(iter(sample.runs()))
        link = self.locate.link(ray.frame_id, self._frame, int(ray.stamp_ns[0]))
        if link is None:
            return None
        return link.point(ray.origin[0]).tolist(), link.vector(ray.direction[0]).tolist()

    def _hand(self, topic: str) -> Point:
        if (message := self._fresh(topic)) is None:
            return _NOWHERE
        hand = deserialize_message(message, PointStamped)
        pose = Pose(hand.header.frame_id, (hand.point.x, hand.point.y, hand.point.z))
        stamp_ns = nanoseconds(hand.header.stamp) or self._node.ros_ns()
        found = self.locate(pose, self._frame, stamp_ns) if pose.frame_id else None
        return found.position if found else _NOWHERE

    def _anchor(self) -> tuple[str, Pose] | None:
        if not self.drawing:
            return None
        if (frame := self._frame.lstrip("/")) in self.drawing.links:
            return frame, Pose(frame)
        pose = self.locate(Pose(self.drawing.root), frame, self._node.ros_ns())
        return (self.drawing.root, pose) if pose else None
