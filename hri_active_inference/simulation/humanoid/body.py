"""The simulated robot with its controllers: one for each arm, each gripper and the head."""

from collections.abc import Sequence

import numpy as np

from hri_active_inference.control.kinematics.gripper import Gripper
from hri_active_inference.control.kinematics.head import Head
from hri_active_inference.control.kinematics.robot import Robot
from hri_active_inference.control.simulated_arm import SimulatedTrajectoryController
from hri_active_inference.control.simulated_gripper import SimulatedGripperController

from .mjcf import STEP_S
from .physics import Physics
from .tableware import Item

CONTROL_S = 2 * STEP_S
_STALL_S = 0.1  # ros2_control's default, 1 s, would add that much to each grasp


class Body:
    """It starts at rest, with open grippers. Controllers are keyed by their ROS names."""

    def __init__(self, robot: Robot, head: Head, head_controller: str, items: Sequence[Item]):
        self.robot, self.head = robot, head
        self.physics = Physics(robot, [head.pan, head.tilt], items)
        q, model = robot.posture.copy(), robot.model
        self._joints = {head_controller: [head.pan, head.tilt]}
        self._fingers: dict[str, Gripper] = {}
        for limb, arm in zip(robot.limbs, robot.arms, strict=True):
            q[limb.joints], self._joints[arm.controller] = robot.rest(limb), limb.joints
            if limb.gripper and arm.gripper:
                q[limb.gripper.joint] = arm.gripper.open
                self._fingers[arm.gripper.action] = limb.gripper
        self.physics.set_joints(model.with_mimics(q))
        self.controllers = {
            name: SimulatedTrajectoryController([model.joints[j] for j in joints], list(q[joints]))
            for name, joints in self._joints.items()
        }
        self.grippers = {
            name: SimulatedGripperController(
                q[gripper.joint],
                goal_tolerance=0.02 * float(np.ptp(gripper.positions)),
                stall_velocity=0.05 * model.speed[gripper.joint],
                stall_timeout_s=_STALL_S,
            )
            for name, gripper in self._fingers.items()
        }
        self._motors = {name: q[gripper.joint] for name, gripper in self._fingers.items()}
        self.q, self.velocity = q, np.zeros_like(q)

    def step(self) -> None:
        """One control period."""
        physics = self.physics
        for name, controller in self.controllers.items():
            physics.command(self._joints[name], controller.update(CONTROL_S))
        for name, gripper in self._fingers.items():
            here, speed = self.q[gripper.joint], self.velocity[gripper.joint]
            wanted = self.grippers[name].update(CONTROL_S, here, speed).position
            # The motor's own loop keeps to the joint's speed, and does not wind up on an object.
            most, slack = self.robot.model.speed[gripper.joint] * CONTROL_S, 8
            motor = min(max(wanted, self._motors[name] - most), self._motors[name] + most)
            self._motors[name] = min(max(motor, here - slack * most), here + slack * most)
            physics.command([gripper.joint], np.array([self._motors[name]]))
        for _ in range(round(CONTROL_S / STEP_S)):
            physics.step()
        self.q, self.velocity = physics.q, physics.velocity
        for name, joints in self._joints.items():
            self.controllers[name].measure(self.q[joints], self.velocity[joints])

    def is_closing(self, arm: int) -> bool:
        """Whether this arm's gripper has been told to grasp."""
        gripper = self.robot.arms[arm].gripper
        return bool(gripper and self.grippers[gripper.action].command.position == gripper.closed)
