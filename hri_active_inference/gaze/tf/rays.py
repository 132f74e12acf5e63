"""Gaze that another driver publishes as a vector or a pose."""

import math
from typing import Any

from hri_active_inference.gaze.head_motion import HeadMotionFilter
from hri_active_inference.gaze.stream import HEAD_FRAME, Frame, GazeAxes, GazeStream, rays
from hri_active_inference.geometry import axes
from hri_active_inference.geometry.frames import axes_of
from hri_active_inference.geometry.transforms import IDENTITY, Transform
from hri_active_inference.parameters.devices import GazeTopicParameters

from .base import Channels, TfContext, TfSource

_POINTS, _VECTORS = ("origin", "hand_position"), ("direction", "head_direction")
_TF_AXES = {"ros": GazeAxes.FRAME, "optical": GazeAxes.OPTICAL_FRAME}  # TF knows no others


class RayTopic(TfSource[Channels]):
    """A zero or non-finite vector or quaternion is invalid gaze."""

    def __init__(self, context: TfContext, parameters: GazeTopicParameters) -> None:
        super().__init__(context)
        self._parameters = parameters
        self._is_still = False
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
        if convention not in _TF_AXES:
            ray = {
                name: axes.from_ros(axes.to_ros(vector, convention), axes_of(frame))
                for name, vector in ray.items()
            }
        self.put_ray(stamp_ns, frame, ray)

    def put_ray(self, stamp_ns: int, frame: str, ray: Channels) -> None:
        """Take a sample that is in the axes of a TF frame."""
        self._waiting.append((stamp_ns, frame, ray))

    def read(self) -> GazeStream:
        if self._parameters.gaze_seen_from == "outside":
            return super().read()
        samples, self._in_head = self._in_head, []
        return GazeStream.concatenate(samples)

    def _frame(self) -> Frame:
        fixed, kind = super()._frame()
        if self._is_still:  # the driver's axes are the fixed frame's, whatever its name
            kind = _TF_AXES.get(self._parameters.gaze_axes, kind)
        return fixed, kind

    def _begin(self) -> None:
        self._steady = HeadMotionFilter()

    def _look(self, stamp_ns: int, sensor: Transform, seen: Channels) -> Channels:
        if not math.isfinite(sum(seen["direction"].tolist())):
            seen = {name: vector for name, vector in seen.items() if name != "origin"}
        self._is_still = sensor is IDENTITY
        if self._is_still:
            return seen
        sample = seen | {name: sensor.point(seen[name]) for name in _POINTS if name in seen}
        sample |= {name: sensor.vector(seen[name]) for name in _VECTORS if name in seen}
        direction = self._steady(stamp_ns, sensor, sample["direction"], sample.get("origin"))
        return sample | {"direction": direction}
