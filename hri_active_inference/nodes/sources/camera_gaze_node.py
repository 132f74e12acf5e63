"""A person's gaze from a camera's images."""

from functools import partial

import numpy as np
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, Image

from hri_active_inference.devices import DeviceError, GazeSource
from hri_active_inference.devices.camera import (
    CameraGaze,
    GazeEstimator,
    Picture,
    intrinsics_of_calibration,
    intrinsics_of_fov,
    to_rgb,
)
from hri_active_inference.devices.camera.models import model_folder
from hri_active_inference.messages import nanoseconds
from hri_active_inference.nodes.common.matching import MatchingSubscription
from hri_active_inference.nodes.common.run import run
from hri_active_inference.nodes.common.tf import listen_to_tf
from hri_active_inference.parameters.devices import (
    CameraParameters,
    FixedFrameParameters,
    IdentityParameters,
    SourceParameters,
    WhoseGazeParameters,
)
from hri_active_inference.values import Agent, Vectors

from .partner_switch import PartnerSwitch
from .source import SourceNode

# A computer that cannot keep up skips images rather than falls behind.
_DEPTH = 2
_NEWEST = QoSProfile(depth=_DEPTH, reliability=ReliabilityPolicy.BEST_EFFORT)


class CameraGazeNodeSettings(
    SourceParameters,
    WhoseGazeParameters,
    FixedFrameParameters,
    CameraParameters,
    IdentityParameters,
):
    pass


class CameraGazeNode(SourceNode):
    NAME = "camera_gaze"
    settings: CameraGazeNodeSettings

    def configure(self) -> None:
        self._estimator = GazeEstimator(model_folder(self.settings.face_models))
        super().configure()

    def connect(self) -> None:
        self._info: CameraInfo | None = None
        if not self.settings.still_sensor:
            listen_to_tf(self, self.tree)
        if not self.settings.camera_fov_deg:
            self.subscribe("camera_info", self._on_info, CameraInfo, _NEWEST)
        # A best-effort reader loses most images that are sent in many pieces.
        MatchingSubscription(self, "image", self._put, Image, depth=_DEPTH, expect="messages")
        if self.agents() == [Agent.PARTNER]:
            PartnerSwitch(self, lambda: self._camera.partner)

    def source(self, agent: Agent) -> GazeSource:
        self._camera = CameraGaze(self.tf_context(agent), self._estimator)
        return self._camera

    def _on_info(self, message: CameraInfo) -> None:
        self._info = message

    def _put(self, message: Image) -> None:
        header = message.header
        self._camera.put(
            nanoseconds(header.stamp), header.frame_id, partial(self._picture, message)
        )

    def _picture(self, message: Image) -> Picture:
        return Picture(to_rgb(message), self._intrinsics(message.width, message.height))

    def _intrinsics(self, width: int, height: int) -> Vectors:
        if fov_deg := self.settings.camera_fov_deg:
            return intrinsics_of_fov(width, height, fov_deg)
        # With a guessed lens, part of the camera's own turning would be left in the gaze.
        info = self._info
        if info is None or not (np.isfinite(info.p).all() and info.p[0] > 0 and info.p[5] > 0):
            raise DeviceError(
                f"no calibration has come on {self.resolve_topic_name('camera_info')}; calibrate "
                "the camera, or set camera_fov_deg"
            )
        return intrinsics_of_calibration(width, height, info)


def main() -> int:
    return run(CameraGazeNode)


if __name__ == "__main__":
    raise SystemExit(main())
