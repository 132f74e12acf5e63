"""Stands in for joint_trajectory_controller and its arm: trajectories in, joint states out."""

from sensor_msgs.msg import JointState

from hri_active_inference.control import topics
from hri_active_inference.control.poses import SIMULATED, load_poses
from hri_active_inference.control.simulated_arm import LaggingJoints, SimulatedTrajectoryController
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.common.base import ManagedNode
from hri_active_inference.nodes.common.run import run
from hri_active_inference.parameters.robot import ArmParameters, SimulatedArmParameters
from hri_active_inference.stamps import to_seconds

from .planners import remapped_controller
from .stand_in_servers import TrajectoryServer

_PERIOD_S = 0.02


class SimulatedArmNodeSettings(ArmParameters, SimulatedArmParameters):
    pass


class SimulatedArmNode(ManagedNode):
    NAME = "simulated_arm"
    settings: SimulatedArmNodeSettings

    def configure(self) -> None:
        poses = load_poses(self.settings.poses_file or SIMULATED)
        self._controller = SimulatedTrajectoryController(poses.joints, poses.home)
        self._controller.set_active(False)
        self._plant = LaggingJoints(poses.home, self.settings.simulated_lag_s)
        self._states = self.publisher(topics.JOINT_STATES, JointState, wire.RELIABLE)
        # Never `arm_controllers`: those may be a real robot's.
        self._server = TrajectoryServer(
            self,
            remapped_controller(self),
            self._controller,
            lambda text: self.health.problem("refused", text),
        )
        self.on_undo(self._server.close)

    def start(self) -> None:
        self._moved_ns = self.now_ns()
        self._controller.set_active(True)
        self.add_timer(_PERIOD_S, self._tick)

    def stop(self) -> None:
        self._controller.set_active(False)
        self._server.publish(self._moved_ns)

    def clock_jumped(self, *, backward: bool) -> None:
        self._moved_ns = self.now_ns()

    def _tick(self) -> None:
        now_ns, plant = self.now_ns(), self._plant
        period_s, self._moved_ns = to_seconds(now_ns - self._moved_ns), now_ns
        plant.advance(self._controller.update(period_s), period_s)
        self._controller.measure(plant.position, plant.velocity)
        state = JointState(
            header=wire.header(now_ns),
            name=self._controller.joints,
            position=plant.position.tolist(),
            velocity=plant.velocity.tolist(),
        )
        self._states.publish(state)
        self._server.publish(now_ns)


def main() -> int:
    return run(SimulatedArmNode)


if __name__ == "__main__":
    raise SystemExit(main())
