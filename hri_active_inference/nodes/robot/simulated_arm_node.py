"""Stands in for joint_trajectory_controller and its arm: trajectories in, joint states out."""

from typing import Any

from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory

from hri_active_inference.control import topics
from hri_active_inference.control.poses import SIMULATED, load_poses
from hri_active_inference.control.simulated_arm import SimulatedArm
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.common.base import ManagedNode
from hri_active_inference.nodes.common.run import run
from hri_active_inference.parameters.robot import ArmParameters
from hri_active_inference.stamps import to_seconds

_PERIOD_S = 0.02


class SimulatedArmNode(ManagedNode):
    NAME = "simulated_arm"
    settings: ArmParameters

    def configure(self) -> None:
        poses = load_poses(self.settings.poses_file or SIMULATED)
        self._arm = SimulatedArm(poses.joints, poses.home)
        self._states = self.publisher(topics.JOINT_STATES, JointState, wire.RELIABLE)

    def start(self) -> None:
        self._moved_ns = self.now_ns()
        self.subscribe(topics.TRAJECTORY, self._on_trajectory, JointTrajectory, wire.RELIABLE)
        self.add_timer(_PERIOD_S, self._tick)

    def clock_jumped(self, *, backward: bool) -> None:
        self._moved_ns = self.now_ns()

    def _move(self) -> None:
        now_ns = self.now_ns()
        self._arm.advance(to_seconds(now_ns - self._moved_ns))
        self._moved_ns = now_ns

    def _on_trajectory(self, message: Any) -> None:
        self._move()
        self._arm.accept(message, self._moved_ns)

    def _tick(self) -> None:
        self._move()
        state = JointState(
            header=wire.header(self._moved_ns),
            name=self._arm.joints,
            position=self._arm.state.position.tolist(),
            velocity=self._arm.state.velocity.tolist(),
        )
        self._states.publish(state)


def main() -> int:
    return run(SimulatedArmNode)


if __name__ == "__main__":
    raise SystemExit(main())
