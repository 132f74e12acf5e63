"""The two ways to turn a robot's head: by its joints, or through its own gaze manager."""

from math import isfinite
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from geometry_msgs.msg import PointStamped
from rclpy.action import ActionClient
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from trajectory_msgs.msg import JointTrajectoryPoint

from hri_active_inference.control.head import PEAK_OVER_MEAN_SPEED, Turn
from hri_active_inference.control.kinematics.urdf import Urdf
from hri_active_inference.control.topics import JOINT_STATES, LOOK_AT, ROBOT_DESCRIPTION
from hri_active_inference.errors import HriError
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.common.base import ManagedNode
from hri_active_inference.parameters.head import HeadParameters, NeckParameters
from hri_active_inference.parameters.humanoid import UrdfParameters
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Pose, Vectors

from .locator import Locator

if TYPE_CHECKING:
    from hri_active_inference.control.kinematics.head import Head

_STALE_NS = to_ns(0.5)


class Neck(Protocol):
    """Make one in `start`."""

    speed: float  # rad/s

    def eye(self, now_ns: int) -> Vectors:
        """Where the camera is. Raises `HriError`, with the cause, if the head cannot be turned."""

    def turn(self, turn: Turn) -> None: ...


class GazeManager:
    """Publishes the point to look at."""

    def __init__(self, node: ManagedNode, frame: str, locate: Locator) -> None:
        self.speed = HeadParameters.pick(node.settings).head_speed
        self._camera = NeckParameters.pick(node.settings).head_camera
        self._frame, self._locate = frame, locate
        self._points = node.publisher(LOOK_AT, PointStamped)

    def eye(self, now_ns: int) -> Vectors:
        if (pose := self._locate(Pose(self._camera), self._frame, now_ns)) is None:
            raise HriError(f"TF does not say where head_camera, '{self._camera}', is")
        if not self._points.get_subscription_count():
            raise HriError(f"no gaze manager listens to {self._points.topic_name}")
        return np.array(pose.position)

    def turn(self, turn: Turn) -> None:
        point = wire.pose(Pose(self._frame, tuple(turn.point))).position
        header = wire.header(turn.glance.stamp_ns, self._frame)
        self._points.publish(PointStamped(header=header, point=point))


class PanAndTilt:
    """Sends each turn to the head's trajectory controller, as a goal that replaces the last."""

    def __init__(self, node: ManagedNode, frame: str) -> None:
        from control_msgs.action import FollowJointTrajectory

        self._node, self._frame, self._goal = node, frame, FollowJointTrajectory.Goal
        self._parameters = NeckParameters.pick(node.settings)
        self.speed = HeadParameters.pick(node.settings).head_speed
        self._head: Head | None = None
        self._no_head = f"no URDF has come on {node.resolve_topic_name(ROBOT_DESCRIPTION)}"
        self._positions: dict[str, float] = {}
        self._heard_ns = -_STALE_NS
        self._action = f"{self._parameters.head_controller}/follow_joint_trajectory"
        self._client = ActionClient(node, FollowJointTrajectory, self._action)
        node.on_undo(self._client.destroy)
        node.subscribe(JOINT_STATES, self._on_joints, JointState, wire.SENSOR, expect="messages")
        described = UrdfParameters.pick(node.settings)
        if described.urdf not in ("", "topic"):
            self._read(Urdf.load(described.urdf, described.package_dirs))
        else:
            node.subscribe(ROBOT_DESCRIPTION, self._on_description, String, wire.NEWEST)

    def eye(self, now_ns: int) -> Vectors:
        if (head := self._head) is None:
            raise HriError(self._no_head)
        if abs(now_ns - self._heard_ns) >= _STALE_NS:
            raise HriError(f"{JOINT_STATES} does not give {' and '.join(head.joints)}")
        if not self._client.server_is_ready():
            raise HriError(f"nothing serves {self._action}; start it, or set head_controller")
        level = self._positions | dict.fromkeys(head.joints, 0.0)
        return head.pose(head.model.configuration(level))[:3, 3]

    def turn(self, turn: Turn) -> None:
        if (head := self._head) is None:
            return
        q = head.model.configuration(self._positions)
        wanted = head.look_at(q, turn.point)
        farthest = np.abs(wanted - q[[head.pan, head.tilt]]).max()
        duration_ns = max(turn.duration_ns, to_ns(PEAK_OVER_MEAN_SPEED * farthest / self.speed))
        goal = self._goal()
        goal.trajectory.joint_names = list(head.joints)
        goal.trajectory.points = [
            JointTrajectoryPoint(
                positions=wanted.tolist(),
                velocities=[0.0, 0.0],
                time_from_start=wire.duration(duration_ns),
            )
        ]
        self._client.send_goal_async(goal).add_done_callback(self._on_answer)

    def _on_answer(self, answer: Any) -> None:
        if not answer.result().accepted:
            self._node.health.problem(
                "head_refused",
                f"{self._action} refuses to turn the head; activate it, and let it have no joints "
                "but pan and tilt, or allow_partial_joints_goal",
            )

    def _on_description(self, message: String) -> None:
        try:
            self._read(Urdf(message.data))
        except HriError as error:
            self._head, self._no_head = None, str(error)

    def _read(self, urdf: Urdf) -> None:
        from hri_active_inference.control.kinematics.head import find_head
        from hri_active_inference.control.kinematics.model import RobotModel

        model, given = RobotModel(urdf, self._frame), self._parameters
        if (head := find_head(model, given.head_joints, given.head_camera)) is None:
            raise HriError("the URDF shows no head; name its pan and tilt joints in head_joints")
        self._head = head
        self.speed = min(self.speed, *model.speed[[head.pan, head.tilt]].tolist())

    def _on_joints(self, message: JointState) -> None:
        given = zip(message.name, message.position, strict=False)
        self._positions |= {name: position for name, position in given if isfinite(position)}
        joints = self._head.joints if self._head else ()
        if any(j in message.name for j in joints) and all(j in self._positions for j in joints):
            self._heard_ns = self._node.ros_ns()
