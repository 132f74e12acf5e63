"""Where the robot itself looks."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import isfinite

import numpy as np

from hri_active_inference.devices.source import Clock, DeviceError
from hri_active_inference.gaze import GazeStream
from hri_active_inference.geometry import axes
from hri_active_inference.geometry.frames import FrameTree, Transform, axes_of, own_frame
from hri_active_inference.parameters.devices import FixedFrameParameters
from hri_active_inference.stamps import to_ns, to_seconds

from .base import Channels, Scene, SceneSource

BODY = "base_link"
_STEP_NS = to_ns(0.02)
_CATCH_UP_NS = to_ns(0.5)


class RobotGaze(SceneSource[None]):
    """A frame's forward axis at 50 Hz, as far as all the links above it have been heard."""

    def __init__(self, scene: Scene, frame: str, clock: Clock) -> None:
        super().__init__(scene)
        self._frame, self._clock = frame.lstrip("/"), clock
        self._forward = axes.from_ros(axes.FORWARD, axes_of(frame))
        self._sampled_ns: int | None = None

    def read(self) -> GazeStream:
        frame, now_ns = self._frame, self._clock()
        fixed = self._scene.fixed_frame(frame)
        reached_ns = self._scene.tree.newest_stamp(fixed, frame)
        if reached_ns is None:
            raise DeviceError(f"no moving link between '{fixed}' and '{frame}' has been published")
        last_ns = min(reached_ns, now_ns) // _STEP_NS * _STEP_NS
        if self._sampled_ns is None or abs(last_ns - self._sampled_ns) > _CATCH_UP_NS:
            self._sampled_ns = last_ns
        stamps = range(self._sampled_ns + _STEP_NS, last_ns + 1, _STEP_NS)
        if not stamps and now_ns - reached_ns > _CATCH_UP_NS:
            age_s = to_seconds(now_ns - reached_ns)
            raise DeviceError(f"a link between '{fixed}' and '{frame}' is {age_s:.1f} s old")
        self._waiting.extend((stamp_ns, frame, None) for stamp_ns in stamps)
        self._sampled_ns = max(self._sampled_ns, last_ns)
        return super().read()

    def _begin(self, fixed_frame: str) -> None:
        self._own: Transform | None = None

    def _look(self, stamp_ns: int, sensor: Transform, seen: None) -> Channels:
        direction = sensor.vector(self._forward)
        if self._own is None:
            tree, fixed = self._scene.tree, self._fixed or ""
            bodies = (name for name in tree.lineage(self._frame) if name.endswith(BODY))
            body = tree.lookup(fixed, next(bodies, BODY), stamp_ns)
            forward = body.vector(axes.FORWARD) if body else direction
            self._own = own_frame(fixed, forward, sensor.translation)
        origin = self._own.point(sensor.translation)
        return {"direction": self._own.vector(direction), "origin": origin}


class JointGaze(RobotGaze):
    """The same from head and eye joints, given as `name:axis`, in a tree of their own."""

    def __init__(
        self, joints: Sequence[str], clock: Clock, report: Callable[[str], object]
    ) -> None:
        self._links: dict[str, tuple[str, int, int]] = {}  # by joint: parent, axis and sign
        parent = BODY
        for joint in joints:
            name, _, axis = joint.rpartition(":")
            self._links[name] = parent, "xyz".index(axis[-1]), -1 if axis[0] == "-" else 1
            parent = name
        self._unheard = set(self._links)
        super().__init__(Scene(FrameTree(), FixedFrameParameters(), report), parent, clock)
        self._forward = np.array(axes.FORWARD)  # whatever the last joint is called

    def put(self, stamp_ns: int, names: Sequence[str], radians: Sequence[float]) -> None:
        """Take a joint state, which may hold only some of the joints."""
        for name, angle in zip(names, radians, strict=False):
            if name in self._links and isfinite(angle):
                parent, axis, sign = self._links[name]
                turn = Transform(rotation=axes.about_axis(axis, sign * angle))
                self._scene.tree.add(parent, name, stamp_ns, turn)
                self._unheard.discard(name)

    def read(self) -> GazeStream:
        if self._unheard:
            raise DeviceError(f"no joint state has given {', '.join(sorted(self._unheard))}")
        return replace(super().read(), origin=None)  # joints do not say where the eye is
