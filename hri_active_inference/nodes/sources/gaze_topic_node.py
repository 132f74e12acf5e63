"""Gaze from another driver's `Vector3Stamped` or `PoseStamped` topic."""

from typing import Any

from geometry_msgs.msg import PoseStamped, Vector3Stamped

from hri_active_inference.devices import GazeSource
from hri_active_inference.gaze.tf import RayTopic
from hri_active_inference.messages import nanoseconds
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.common.run import run
from hri_active_inference.nodes.common.tf import listen_to_tf
from hri_active_inference.parameters.devices import (
    FixedFrameParameters,
    GazeTopicParameters,
    SourceParameters,
    WhoseGazeParameters,
)
from hri_active_inference.values import Agent

from .source import SourceNode


class GazeTopicNodeSettings(
    SourceParameters, WhoseGazeParameters, FixedFrameParameters, GazeTopicParameters
):
    pass


class GazeTopicNode(SourceNode):
    NAME = "gaze_topic"
    settings: GazeTopicNodeSettings

    def connect(self) -> None:
        if self.settings.gaze_seen_from == "outside" and not self.settings.still_sensor:
            listen_to_tf(self, self.tree)
        kind = Vector3Stamped if self.settings.gaze_message == "vector" else PoseStamped
        self.subscribe("driver_gaze", self._put, kind, wire.SENSOR, expect="messages")

    def source(self, agent: Agent) -> GazeSource:
        self._rays = RayTopic(self.tf_context(agent), self.settings)
        return self._rays

    def _put(self, message: Any) -> None:
        on_arrival = self.settings.gaze_stamp == "arrival"
        stamp_ns = self.ros_ns() if on_arrival else nanoseconds(message.header.stamp)
        if not stamp_ns:
            text = "the driver leaves its stamps empty; set gaze_stamp to arrival"
            self.health.problem("no_stamp", text)
            return
        self._rays.put(stamp_ns, message)


def main() -> int:
    return run(GazeTopicNode)


if __name__ == "__main__":
    raise SystemExit(main())
