"""A skill for `arm_interface: action`. It touches each object with the simulated arm.

Put your own planning in `plan`, such as a call to MoveIt, and add your gripper's goals to `take`.
"""

from math import acos, atan2, hypot

import rclpy
from control_msgs.action import FollowJointTrajectory
from hri_active_inference.action import TakeObject
from rclpy.action import ActionClient, ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.duration import Duration
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

JOINTS, HOME = ["sim_waist", "sim_shoulder", "sim_elbow"], [0.0, 1.183, -2.083]
LINK_M, SHOULDER_M, MOVE_S = 0.35, 0.2, 2.0


def plan(point):
    """The joint positions that put the hand there. ValueError if it is out of reach."""
    out, up = hypot(point.x, point.y), point.z - SHOULDER_M
    bend = acos(hypot(out, up) / (2 * LINK_M))
    return [atan2(point.y, point.x), atan2(up, out) + bend, -2 * bend]


class PickSkill(Node):
    def __init__(self):
        super().__init__("pick_skill")
        group = ReentrantCallbackGroup()  # so that a request to cancel is heard during `take`
        self.declare_parameter("arm", "joint_trajectory_controller/follow_joint_trajectory")
        name = self.get_parameter("arm").value
        self.arm = ActionClient(self, FollowJointTrajectory, name, callback_group=group)
        self.arm.wait_for_server()
        self.outward = None  # the arm's goal, while it moves towards the object
        self.server = ActionServer(
            self,
            TakeObject,
            "take_object",
            self.take,
            cancel_callback=self.cancel,
            callback_group=group,
        )

    def cancel(self, goal):
        if self.outward:
            self.outward.cancel_goal_async()
        return CancelResponse.ACCEPT

    async def take(self, goal):
        try:
            touching = plan(goal.request.pose.position)
        except ValueError:
            goal.abort()
            return TakeObject.Result(message="it is out of reach")
        self.outward = await self.move(touching)
        if goal.is_cancel_requested:  # while the arm's goal was on its way
            self.cancel(goal)
        moved = await self.outward.get_result_async()
        self.outward = None
        if goal.is_cancel_requested:  # the arm stays: the controller may have died
            goal.canceled()
            return TakeObject.Result(message="it was called off")
        success = moved.result.error_code == moved.result.SUCCESSFUL
        goal.publish_feedback(TakeObject.Feedback(holding=success))
        await (await self.move(HOME)).get_result_async()
        goal.succeed()
        return TakeObject.Result(success=success, message=moved.result.error_string)

    def move(self, positions):
        end = JointTrajectoryPoint(
            positions=positions,
            velocities=[0.0] * len(JOINTS),
            time_from_start=Duration(seconds=MOVE_S).to_msg(),
        )
        trajectory = JointTrajectory(joint_names=JOINTS, points=[end])
        return self.arm.send_goal_async(FollowJointTrajectory.Goal(trajectory=trajectory))


if __name__ == "__main__":
    rclpy.init()
    try:
        rclpy.spin(PickSkill())
    except (KeyboardInterrupt, ExternalShutdownException):
        rclpy.try_shutdown()
