"""The partner's gaze from the TF frames of a ROS4HRI face detector."""

from typing import Any

from hri_active_inference.devices import GazeSource
from hri_active_inference.gaze.tf import FaceFrames
from hri_active_inference.nodes.common.run import run
from hri_active_inference.nodes.common.tf import listen_to_tf
from hri_active_inference.parameters.devices import (
    FaceParameters,
    FixedFrameParameters,
    IdentityParameters,
    SourceParameters,
    WhoseGazeParameters,
)
from hri_active_inference.values import Agent

from .partner_switch import PartnerSwitch, Persons
from .source import SourceNode


class Ros4HriNodeSettings(
    SourceParameters, WhoseGazeParameters, FixedFrameParameters, FaceParameters, IdentityParameters
):
    pass


class Ros4HriNode(SourceNode):
    NAME = "ros4hri"
    settings: Ros4HriNodeSettings
    SILENCE = "no face_<id> and gaze_<id> frames come on /tf; start the detector, and face it"

    def connect(self) -> None:
        listen_to_tf(self, self.tree, self._on_tf)
        if self.agents() == [Agent.PARTNER]:
            person_of = Persons(self).of if self.settings.follow_persons else None
            PartnerSwitch(self, lambda: self._faces.partner, person_of)

    def source(self, agent: Agent) -> GazeSource:
        self._faces = FaceFrames(self.tf_context(agent), self.settings.face_id)
        return self._faces

    def _on_tf(self, message: Any) -> None:
        self._faces.heard(message)


def main() -> int:
    return run(Ros4HriNode)


if __name__ == "__main__":
    raise SystemExit(main())
