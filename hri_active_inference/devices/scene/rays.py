"""Gaze that another driver publishes as a vector or a pose."""

from typing import Any

import numpy as np

from hri_active_inference.devices.source import HEAD_FRAME, rays
from hri_active_inference.gaze import GazeStream
from hri_active_inference.gaze.head_motion import HeadMotionFilter
from hri_active_inference.geometry import axes
from hri_active_inference.geometry.frames import Transform, axes_of, own_frame
from hri_active_inference.parameters.devices import GazeTopicParameters

from .base import Channels, Scene, SceneSource


class RayTopic(SceneSource[Channels]):
    """A zero or non-finite vector or quaternion is invalid gaze."""

    def __init__(self, scene: Scene, parameters: GazeTopicParameters) -> None:
        super().__init__(scene)
        self._parameters = parameters
        self._in_head: list[GazeStream] = []

    def put(self, stamp_ns: int, message: Any) -> None:
        """Take a `Vector3Stamped` or a `PoseStamped`."""
        frame, named = message.header.frame_id, self._parameters.gaze_axes
        convention = axes_of(frame) if named == "by_frame" else named
        if self._parameters.gaze_message == "vector":
            vector = message.vector
            ray = {"direction": axes.unit([vector.x, vector.y, vector.z])}
        else:
            pose = Transform.of(message.pose.position, message.pose.orientation)
            forward = axes.from_ros(axes.FORWARD, convention)
            ray = {"direction": pose.vector(forward), "origin": pose.translation}
        if self._parameters.gaze_seen_from == "head":
            ray = {name: axes.to_ros(vector, convention) for name, vector in ray.items()}
            self._in_head.append(rays([stamp_ns], ray.pop("direction"), HEAD_FRAME, **ray))
            return
        if convention not in ("ros", "optical") or self._scene.parameters.still_sensor:
            # TF knows only the two kinds of axes, and no TF is read for a still sensor.
            ray = {
                name: axes.from_ros(axes.to_ros(vector, convention), axes_of(frame))
                for name, vector in ray.items()
            }
        self._waiting.append((stamp_ns, frame, ray))

    def read(self) -> GazeStream:
        if self._parameters.gaze_seen_from == "outside":
            return super().read()
        samples, self._in_head = self._in_head, []
        return GazeStream.concatenate(samples)

    def _begin(self, fixed_frame: str) -> None:
        self._own: Transform | None = None
        self._steady = HeadMotionFilter()

    def _look(self, stamp_ns: int, sensor: Transform, seen: Channels) -> Channels:
        direction = sensor.vector(seen["direction"])
        if not np.isfinite(direction).all():
            return {}
        self._own = self._own or own_frame(self._fixed or "", direction)
        sample = {"direction": self._own.vector(direction)}
        if "origin" in seen:
            sample["origin"] = self._own.point(sensor.point(seen["origin"]))
        camera = self._own @ sensor
        return sample | {"direction": self._steady(stamp_ns, camera, **sample)}
