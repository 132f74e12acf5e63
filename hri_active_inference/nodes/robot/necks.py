"""The two ways to turn a robot's head: by its joints, or through its own gaze manager."""

from math import isfinite
from typing import TYPE_CHECKING, Protocol

import numpy as np
from geometry_msgs.msg import PointStamped
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from hri_active_inference.control.goals import Goal, GoalState
from hri_active_inference.control.head import PEAK_OVER_MEAN_SPEED, Turn
from hri_active_inference.control.kinematics.urdf import Urdf
from hri_active_inference.control.paths import Trajectory
from hri_active_inference.control.topics import (
    FOLLOW_TRAJECTORY,
    JOINT_STATES,
    LOOK_AT,
    ROBOT_DESCRIPTION,
)
from hri_active_inference.errors import HriError
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.common.base import ManagedNode
from hri_active_inference.nodes.common.locator import Locator
from hri_active_inference.parameters.head import HeadParameters, NeckParameters
from hri_active_inference.parameters.humanoid import UrdfParameters
from hri_active_inference.stamps import to_ns, to_seconds
from hri_active_inference.values import Pose, Vectors

from .action_codecs import trajectory_codec
from .action_link import ActionLink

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
        self._node, self._frame = node, frame
        self._parameters = NeckParameters.pick(node.settings)
        self.speed = HeadParameters.pick(node.settings).head_speed
        self._head: Head | None = None
        self._no_head = f"no URDF has come on {node.resolve_topic_name(ROBOT_DESCRIPTION)}"
        self._positions: dict[str, float] = {}
        self._heard_ns = -_STALE_NS
        self._action: ActionLink | None = None  # made once the joints are known
        self._goal = Goal(GoalState.SUCCEEDED)
        node.subscribe(JOINT_STATES, self._on_joints, JointState, wire.SENSOR, expect="messages")
        described = UrdfParameters.pick(node.settings)
        if described.urdf not in ("", "topic"):
            self._read(Urdf.load(described.urdf, described.package_dirs))
        else:
            node.subscribe(ROBOT_DESCRIPTION, self._on_description, String, wire.NEWEST)

    def eye(self, now_ns: int) -> Vectors:
        if (head := self._head) is None or self._action is None:
            raise HriError(self._no_head)
        if abs(now_ns - self._heard_ns) >= _STALE_NS:
            raise HriError(f"{JOINT_STATES} does not give {' and '.join(head.joints)}")
        if problem := self._action.problem():
            raise HriError(f"{problem}; start its controller, or set head_controller")
        if self._goal.state is GoalState.REJECTED:
            self._node.health.problem(
                "head_refused",
                f"{self._action.name} refuses to turn the head; activate it, and let it have no "
                "joints but pan and tilt, or allow_partial_joints_goal",
            )
        level = self._positions | dict.fromkeys(head.joints, 0.0)
        return head.pose(head.model.configuration(level))[:3, 3]

    def turn(self, turn: Turn) -> None:
        if (head := self._head) is None or self._action is None:
            return
        q = head.model.configuration(self._positions)
        wanted = head.look_at(q, turn.point)
        farthest = np.abs(wanted - q[[head.pan, head.tilt]]).max()
        duration_s = max(to_seconds(turn.duration_ns), PEAK_OVER_MEAN_SPEED * farthest / self.speed)
        self._goal = self._action.send(
            Trajectory(np.array([duration_s]), wanted[None], np.zeros((1, 2)))
        )

    def _on_description(self, message: String) -> None:
        try:
            self._read(Urdf(message.data))
        except HriError as error:
            self._head, self._no_head = None, str(error)

    def _read(self, urdf: Urdf) -> None:
        try:
            from hri_active_inference.control.kinematics.head import find_head
            from hri_active_inference.control.kinematics.model import RobotModel
        except ImportError as error:
            raise HriError(f"{error}; install this package's `humanoid` extra") from None

        model, given = RobotModel(urdf, self._frame), self._parameters
        if (head := find_head(model, given.head_joints, given.head_camera)) is None:
            raise HriError("the URDF shows no head; name its pan and tilt joints in head_joints")
        if self._head is None or head.joints != self._head.joints:
            name = f"{given.head_controller}/{FOLLOW_TRAJECTORY}"
            self._action = ActionLink(self._node, name, trajectory_codec(head.joints))
        self._head = head
        self.speed = min(self.speed, *model.speed[[head.pan, head.tilt]].tolist())

    def _on_joints(self, message: JointState) -> None:
        given = zip(message.name, message.position, strict=False)
        self._positions |= {name: position for name, position in given if isfinite(position)}
        joints = self._head.joints if self._head else ()
        if any(j in message.name for j in joints) and all(j in self._positions for j in joints):
            self._heard_ns = self._node.ros_ns()
