"""The controller's three ways to move a robot: commands out, and measured positions in."""

import time
from collections.abc import Callable, Mapping
from math import inf
from typing import Any, Protocol

import numpy as np
from control_msgs.msg import JointTrajectoryControllerState
from geometry_msgs.msg import PoseStamped
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory

from hri_active_inference.control import topics
from hri_active_inference.control.arm import Arm
from hri_active_inference.control.arms import Arms
from hri_active_inference.control.clock import Now
from hri_active_inference.control.drives import Drive, ServoDrive, TrajectoryDrive
from hri_active_inference.control.gripper import Gripper
from hri_active_inference.control.joints import Joints
from hri_active_inference.control.keep_away import KeepAway
from hri_active_inference.control.limbs import Limbs, is_moving
from hri_active_inference.control.plan import ArmDescription, GripperDescription
from hri_active_inference.control.routes import OverheadRoutes
from hri_active_inference.control.skill import Skill
from hri_active_inference.control.workspace import Workspace
from hri_active_inference.errors import HriError
from hri_active_inference.geometry.frames import FrameTree
from hri_active_inference.messages import nanoseconds
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.common.base import ManagedNode
from hri_active_inference.nodes.common.tf import listen_to_tf
from hri_active_inference.parameters.robot import (
    ArmParameters,
    ControllerParameters,
    WorkspaceParameters,
)
from hri_active_inference.values import Pose, Vectors

from . import action_codecs
from .action_link import ActionLink
from .planners import make_planner
from .watchdog_link import WatchdogLink

_NEWEST = 1  # the depth of a command queue: an older command must never follow a stop
_POLL_S = 0.01


class Link(Protocol):
    """Make one in `configure`, and `listen` in `start`."""

    @property
    def limbs(self) -> Limbs: ...

    @property
    def watchdog(self) -> WatchdogLink | None: ...

    def listen(self) -> None: ...

    def forget(self) -> None:
        """The clock has jumped back."""


def _make_arm(
    node: ManagedNode,
    description: ArmDescription,
    drive: Drive,
    source: str,
    keep_away: KeepAway,
    gripper: Gripper | None = None,
) -> Arm:
    parameters = ArmParameters.pick(node.settings)
    timeout_s, tolerance = parameters.arm_timeout_s, description.tolerance
    return Arm(
        description.name,
        Joints(drive, tolerance=tolerance, timeout_s=timeout_s, source=source),
        gripper,
        keep_away,
        lag_s=parameters.arm_lag_s,
        until_contact=ControllerParameters.pick(node.settings).completion == "contact",
    )


class TrajectoryLink:
    """A joint_trajectory_controller for each arm, and an action for each gripper."""

    def __init__(self, node: ManagedNode, now: Callable[[], Now], keep_away: KeepAway) -> None:
        self._node, self._now = node, now
        self._parameters = ArmParameters.pick(node.settings)
        planner = make_planner(node)
        self.watchdog = WatchdogLink(node)
        self._active_s: dict[str, float] = {}  # when each controller last published its state
        self._measured_s: dict[str, float] = {}  # and when its joints were last reported
        self._stamps_ns: dict[str, int] = {}  # of each arm's last joint state
        self._arms = {each: self._arm(each, keep_away) for each in planner.arms}
        self.limbs = Arms(planner, list(self._arms.values()))

    def listen(self) -> None:
        node, qos = self._node, qos_profile_sensor_data
        self.watchdog.listen()
        node.subscribe(topics.JOINT_STATES, self._on_state, JointState, qos, expect="messages")
        for name in {description.controller for description in self._arms}:
            # Raw, as its fields differ between releases. That it is published at all is the news.
            node.subscribe(
                f"{name}/{topics.CONTROLLER_STATE}",
                lambda _, name=name: self._active_s.update({name: time.monotonic()}),  # type: ignore[misc]
                JointTrajectoryControllerState,
                qos,
                raw=True,
                expect="nothing",
            )

    def forget(self) -> None:
        self._stamps_ns.clear()

    def _arm(self, description: ArmDescription, keep_away: KeepAway) -> Arm:
        node, name, joints = self._node, description.controller, description.joints
        action = ActionLink(
            node,
            f"{name}/{topics.FOLLOW_TRAJECTORY}",
            action_codecs.trajectory_codec(joints),
            lambda _: self._inactivity(name),
            self.watchdog.problem,
        )
        self.watchdog.guard(action)
        holds = node.publisher(f"{name}/{topics.TRAJECTORY_TOPIC}", JointTrajectory, _NEWEST)
        drive = TrajectoryDrive(
            action,
            lambda hold: holds.publish(action_codecs.trajectory_message(joints, hold)),
            patience_s=self.watchdog.patience_s,
            answer_s=self._parameters.arm_lag_s,
        )
        source = f"{node.resolve_topic_name(topics.JOINT_STATES)}, with {', '.join(joints)}"
        gripper = self._gripper(description.gripper) if description.gripper else None
        return _make_arm(node, description, drive, source, keep_away, gripper)

    def _gripper(self, description: GripperDescription) -> Gripper:
        if self._parameters.gripper_interface == "parallel":
            codec = action_codecs.parallel_gripper_codec(description.joint)
        else:
            codec = action_codecs.gripper_codec()
        action = ActionLink(self._node, description.action, codec)
        return Gripper(description, action, self._parameters.gripper_timeout_s)

    def _inactivity(self, controller: str) -> str:
        """Only while the joint states go on: when both end, it is the driver that has."""
        silent_s = self._measured_s.get(controller, inf) - self._active_s.get(controller, -inf)
        if silent_s <= self._parameters.arm_timeout_s:
            return ""
        return f"{controller} is not active: it publishes no {topics.CONTROLLER_STATE}"

    def _on_state(self, message: Any) -> None:
        positions: Mapping[str, float] = dict(zip(message.name, message.position, strict=False))
        stamp_ns, now = nanoseconds(message.header.stamp), self._now()
        for description, arm in self._arms.items():
            if arm.gripper and description.gripper and description.gripper.joint in positions:
                arm.gripper.position = positions[description.gripper.joint]
            # A repeated stamp comes from a driver that has hung.
            is_repeat = stamp_ns and stamp_ns == self._stamps_ns.get(arm.name)
            if not is_repeat and all(joint in positions for joint in description.joints):
                self._stamps_ns[arm.name] = stamp_ns
                self._measured_s[description.controller] = time.monotonic()
                arm.joints.measure(np.array([positions[j] for j in description.joints]), now)


class ServoLink:
    """The hand keeps the orientation that it had before it set off."""

    watchdog = None  # Servo halts by itself when the commands end

    def __init__(self, node: ManagedNode, now: Callable[[], Now], keep_away: KeepAway) -> None:
        self._node, self._now = node, now
        parameters = ArmParameters.pick(node.settings)
        workspace = Workspace(WorkspaceParameters.pick(node.settings))
        routes = OverheadRoutes(workspace, parameters)
        self._commands = node.publisher(topics.SERVO_POSE, PoseStamped, _NEWEST)
        self._frame, self._hand = workspace.frame, parameters.hand_frame
        self._tip = parameters.servo_frame or self._hand
        self._drive = ServoDrive(self._send, self._problem, parameters.hand_tolerance_m)
        frames = " and ".join(f"'{frame}'" for frame in dict.fromkeys((self._hand, self._tip)))
        source = f"TF from '{self._frame}' to {frames}"
        self._arm = _make_arm(node, routes.arms[0], self._drive, source, keep_away)
        self.limbs = Arms(routes, [self._arm])
        self._tree = FrameTree(history_s=1.0)
        self._stamp_ns: int | None = None
        self._orientation, self._hand_to_tip = Pose().orientation, np.zeros(3)

    def listen(self) -> None:
        try:
            from moveit_msgs.msg import ServoStatus  # a robot without Servo may not have it
        except ImportError as error:
            raise HriError(f"{error}; `servo` needs the moveit_msgs of Jazzy or later") from None

        listen_to_tf(self._node, self._tree)
        self._node.add_timer(_POLL_S, self._look)
        status = f"{self._commands.topic_name.rpartition('/')[0]}/{topics.SERVO_STATUS}"
        self._node.subscribe(
            status, self._on_status, ServoStatus, qos_profile_sensor_data, expect="nothing"
        )

    def forget(self) -> None:
        self._tree.clear()

    def _problem(self) -> str:
        if self._commands.get_subscription_count():
            return ""
        return f"nothing listens to {self._commands.topic_name}; remap it to Servo's"

    def _on_status(self, status: Any) -> None:
        halts = (status.INVALID, status.HALT_FOR_SINGULARITY, status.HALT_FOR_COLLISION)
        self._drive.is_halted = status.code in halts
        self._drive.status = "" if status.code == status.NO_WARNING else status.message

    def _look(self) -> None:
        stamp_ns = self._tree.newest_stamp(self._frame, self._hand)
        if stamp_ns is None or stamp_ns == self._stamp_ns:
            return
        hand, tip = (self._tree.lookup(self._frame, f, stamp_ns) for f in (self._hand, self._tip))
        if hand and tip:
            self._stamp_ns = stamp_ns
            self._arm.joints.measure(hand.translation, self._now())
            if not is_moving(self._arm):
                self._orientation = tuple(tip.rotation)
                self._hand_to_tip = tip.translation - hand.translation

    def _send(self, position: Vectors) -> None:
        # Servo drops a pose whose stamp is not current.
        header = wire.header(self._node.ros_ns(), self._frame)
        pose = wire.pose(Pose("", tuple(position + self._hand_to_tip), self._orientation))
        self._commands.publish(PoseStamped(header=header, pose=pose))


class SkillLink:
    """Another program's pick skill."""

    def __init__(self, node: ManagedNode, now: Callable[[], Now], keep_away: KeepAway) -> None:
        parameters = ArmParameters.pick(node.settings)
        workspace = Workspace(WorkspaceParameters.pick(node.settings))
        self.watchdog = WatchdogLink(node)
        codec = action_codecs.skill_codec(node.ros_ns)
        action = ActionLink(node, parameters.skill_action, codec, self.watchdog.problem)
        self.watchdog.guard(action)
        self.limbs = Skill(action, workspace, parameters.skill_answer_s)

    def listen(self) -> None:
        self.watchdog.listen()

    def forget(self) -> None:
        """It keeps nothing by its stamp."""


LINKS: Mapping[str, Callable[[ManagedNode, Callable[[], Now], KeepAway], Link]] = {
    "trajectory": TrajectoryLink,
    "servo": ServoLink,
    "action": SkillLink,
}
