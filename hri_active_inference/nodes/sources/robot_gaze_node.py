"""The robot's own gaze, from TF or from its head and eye joints."""

from sensor_msgs.msg import JointState

from hri_active_inference.devices import GazeSource
from hri_active_inference.errors import ParameterError
from hri_active_inference.gaze.tf import JointGaze, RobotGaze
from hri_active_inference.messages import nanoseconds
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.common.run import run
from hri_active_inference.nodes.common.tf import listen_to_tf
from hri_active_inference.parameters.devices import (
    FixedFrameParameters,
    RobotGazeParameters,
    SourceParameters,
)
from hri_active_inference.values import Agent

from .source import SourceNode


class RobotGazeNodeSettings(SourceParameters, FixedFrameParameters, RobotGazeParameters):
    pass


class RobotGazeNode(SourceNode):
    NAME = "robot_gaze"
    settings: RobotGazeNodeSettings
    AGENT = Agent.SELF

    def configure(self) -> None:
        if not (self.settings.robot_gaze_frame or self.settings.robot_gaze_joints):
            raise ParameterError("set robot_gaze_frame or robot_gaze_joints")
        super().configure()

    def connect(self) -> None:
        if not self.settings.robot_gaze_joints:
            listen_to_tf(self, self.tree)
        else:
            self.subscribe("joint_states", self._put, JointState, wire.SENSOR, expect="messages")

    def source(self, agent: Agent) -> GazeSource:
        context = self.tf_context(agent)
        if not self.settings.robot_gaze_joints:
            return RobotGaze(context, self.settings.robot_gaze_frame, self.ros_ns)
        self._joints = JointGaze(self.settings.robot_gaze_joints, self.ros_ns, context.report)
        return self._joints

    def _put(self, message: JointState) -> None:
        self._joints.put(nanoseconds(message.header.stamp), message.name, message.position)


def main() -> int:
    return run(RobotGazeNode)


if __name__ == "__main__":
    raise SystemExit(main())
