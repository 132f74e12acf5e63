"""A VIVE Pro Eye, or a headset that feeds SteamVR gaze, on the computer that runs this node."""

from functools import partial

from hri_active_inference.devices import DeviceSource, GazeSource
from hri_active_inference.devices.headset import open_headset
from hri_active_inference.nodes.common.run import run
from hri_active_inference.parameters.devices import (
    HeadsetParameters,
    SourceParameters,
    WhoseGazeParameters,
)
from hri_active_inference.values import Agent

from .source import SourceNode


class ViveNodeSettings(SourceParameters, WhoseGazeParameters, HeadsetParameters):
    pass


class ViveNode(SourceNode):
    NAME = "vive"
    settings: ViveNodeSettings

    def connect(self) -> None:
        device = partial(open_headset, self.settings, self.ros_ns)
        self._headset = self.supervise(DeviceSource(device))
        self._headset.check_setup()

    def source(self, agent: Agent) -> GazeSource:
        return self._headset


def main() -> int:
    return run(ViveNode)


if __name__ == "__main__":
    raise SystemExit(main())
