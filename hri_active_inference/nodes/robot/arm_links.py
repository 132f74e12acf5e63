"""The controller's two ways to an arm: commands out, and its measured position in."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from hri_active_inference.control import topics
from hri_active_inference.control.arm import Arm, Now
from hri_active_inference.control.drives import Point, ServoDrive, TrajectoryDrive
from hri_active_inference.control.poses import load_poses
from hri_active_inference.control.routes import OverheadRoutes, TaughtRoutes
from hri_active_inference.control.workspace import Workspace
from hri_active_inference.geometry.frames import FrameTree
from hri_active_inference.messages import nanoseconds
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.common.base import ManagedNode
from hri_active_inference.nodes.common.tf import listen_to_tf
from hri_active_inference.parameters.robot import ArmParameters, WorkspaceParameters
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Pose, Vectors

_NEWEST = 1  # the depth of a command queue: an older command must never follow a stop
_POLL_S = 0.01


class TrajectoryLink:
    def __init__(self, node: ManagedNode, now: Callable[[], Now]) -> None:
        self._node, self._now = node, now
        parameters = ArmParameters.pick(node.settings)
        poses = load_poses(parameters.poses_file)
        routes = TaughtRoutes(poses, Workspace(WorkspaceParameters.pick(node.settings)), parameters)
        drive = TrajectoryDrive(self._send, parameters.trajectory_horizon_s)
        self.arm = Arm(routes, drive, parameters)
        self.commands = node.publisher(topics.TRAJECTORY, JointTrajectory, _NEWEST)
        self.source = f"{node.resolve_topic_name(topics.JOINT_STATES)}, with {poses.joints}"
        self._joints, self._stamp_ns = poses.joints, 0

    def listen(self) -> None:
        self._node.subscribe(
            topics.JOINT_STATES,
            self._on_state,
            JointState,
            qos_profile_sensor_data,
            expect="messages",
        )

    def forget(self) -> None:
        self._stamp_ns = 0

    def _on_state(self, message: Any) -> None:
        positions = dict(zip(message.name, message.position, strict=False))
        stamp_ns = nanoseconds(message.header.stamp)
        is_repeat = stamp_ns and stamp_ns == self._stamp_ns  # as from a driver that has hung
        if not is_repeat and all(joint in positions for joint in self._joints):
            self._stamp_ns = stamp_ns
            self.arm.measure(np.array([positions[joint] for joint in self._joints]), self._now())

    def _send(self, points: Sequence[Point]) -> None:
        message = JointTrajectory(joint_names=self._joints)  # stamp 0: start on arrival
        message.points = [
            JointTrajectoryPoint(
                positions=point.position.tolist(),
                velocities=point.velocity.tolist(),
                time_from_start=wire.duration(to_ns(point.time_s)),
            )
            for point in points
        ]
        self.commands.publish(message)


class ServoLink:
    """The hand keeps the orientation that it had before it set off."""

    def __init__(self, node: ManagedNode, now: Callable[[], Now]) -> None:
        self._node, self._now = node, now
        parameters = ArmParameters.pick(node.settings)
        workspace = Workspace(WorkspaceParameters.pick(node.settings))
        self.arm = Arm(OverheadRoutes(workspace, parameters), ServoDrive(self._send), parameters)
        self.commands = node.publisher(topics.SERVO_POSE, PoseStamped, _NEWEST)
        self._frames = workspace.frame, parameters.hand_frame
        self.source = "TF from '{}' to '{}'".format(*self._frames)
        self._tree = FrameTree(history_s=1.0)
        self._stamp_ns: int | None = None
        self._orientation = Pose().orientation

    def listen(self) -> None:
        listen_to_tf(self._node, self._tree)
        self._node.add_timer(_POLL_S, self._look)

    def forget(self) -> None:
        self._tree.clear()

    def _look(self) -> None:
        stamp_ns = self._tree.newest_stamp(*self._frames)
        if stamp_ns is None or stamp_ns == self._stamp_ns:
            return
        if hand := self._tree.lookup(*self._frames, stamp_ns):
            self._stamp_ns = stamp_ns
            self.arm.measure(hand.translation, self._now())
            if self.arm.is_idle:
                self._orientation = tuple(hand.rotation)

    def _send(self, position: Vectors) -> None:
        # Servo drops a pose whose stamp is not current.
        header = wire.header(self._node.get_clock().now().nanoseconds, self._frames[0])
        pose = wire.pose(Pose("", tuple(position), self._orientation))
        self.commands.publish(PoseStamped(header=header, pose=pose))
