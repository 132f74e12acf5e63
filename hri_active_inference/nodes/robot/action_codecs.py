"""The actions that move a robot, between their messages and the core's values."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from control_msgs.action import FollowJointTrajectory, GripperCommand, ParallelGripperCommand
from geometry_msgs.msg import Vector3
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from hri_active_inference.action import TakeObject
from hri_active_inference.control.drives import Tracking
from hri_active_inference.control.gripper import GripCommand, GripResult
from hri_active_inference.control.paths import Trajectory
from hri_active_inference.control.skill import SkillRequest, SkillResult
from hri_active_inference.nodes.common import wire
from hri_active_inference.stamps import to_ns

from .action_link import ActionCodec


def trajectory_message(joints: Sequence[str], trajectory: Trajectory) -> JointTrajectory:
    """Its stamp is 0, which means on arrival."""
    times_s, positions, velocities = trajectory
    assert velocities is not None
    points = [
        JointTrajectoryPoint(
            positions=position, velocities=velocity, time_from_start=wire.duration(to_ns(time_s))
        )
        for time_s, position, velocity in zip(
            times_s.tolist(), positions.tolist(), velocities.tolist(), strict=True
        )
    ]
    return JointTrajectory(joint_names=joints, points=points)


def trajectory_codec(joints: Sequence[str]) -> ActionCodec:
    def tracking(feedback: Any) -> Tracking | None:
        names, points = list(feedback.joint_names), (feedback.desired, feedback.actual)
        if set(joints) - set(names) or any(len(p.positions) != len(names) for p in points):
            return None
        order = [names.index(joint) for joint in joints]
        return Tracking(*(np.array(point.positions)[order] for point in points))

    return ActionCodec(
        FollowJointTrajectory,
        lambda request: FollowJointTrajectory.Goal(trajectory=trajectory_message(joints, request)),
        lambda result: result.error_string,
        tracking,
    )


def gripper_codec() -> ActionCodec:
    def goal(command: GripCommand) -> Any:
        made = GripperCommand.Goal()
        made.command.position, made.command.max_effort = map(float, command)
        return made

    return ActionCodec(
        GripperCommand, goal, lambda r: GripResult(r.position, r.stalled, r.reached_goal)
    )


def parallel_gripper_codec(joint: str) -> ActionCodec:
    def goal(command: GripCommand) -> Any:
        made = ParallelGripperCommand.Goal()
        made.command.name, made.command.position = [joint], [float(command.position)]
        made.command.effort = [float(command.max_effort)] if command.max_effort else []
        return made

    def result(message: Any) -> GripResult | None:
        if not message.state.position:
            return None
        return GripResult(message.state.position[0], message.stalled, message.reached_goal)

    return ActionCodec(ParallelGripperCommand, goal, result)


def skill_codec(ros_ns: Callable[[], int]) -> ActionCodec:
    def goal(request: SkillRequest) -> Any:
        target = request.target
        x, y, z = map(float, target.size)
        return TakeObject.Goal(
            header=wire.header(ros_ns(), target.pose.frame_id),
            event_id=request.event_id,
            object_id=target.object_id,
            pose=wire.pose(target.pose),
            size=Vector3(x=x, y=y, z=z),
        )

    return ActionCodec(
        TakeObject, goal, lambda r: SkillResult(r.success, r.message), lambda f: f.holding
    )
