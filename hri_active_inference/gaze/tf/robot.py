"""Where the robot itself looks."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import isfinite

from hri_active_inference.gaze.errors import NoGazeError
from hri_active_inference.gaze.stream import GazeStream
from hri_active_inference.geometry import axes
from hri_active_inference.geometry.frames import FrameTree, axes_of
from hri_active_inference.geometry.transforms import Transform
from hri_active_inference.parameters.devices import FixedFrameParameters
from hri_active_inference.stamps import to_ns, to_seconds

from .base import TF_WAIT_NS, Channels, TfContext, TfSource

BODY = "base_link"
_STEP_NS = to_ns(0.02)
_STALE_NS = to_ns(0.5)


class RobotGaze(TfSource[None]):
    """A frame's forward axis at 50 Hz, as far as all the links above it have been heard.

    `clock` gives nanoseconds. A link's silence of over `TF_WAIT_NS` is left as a gap.
    """

    def __init__(
        self,
        context: TfContext,
        frame: str,
        clock: Callable[[], int],
        convention: axes.Axes | None = None,
    ) -> None:
        super().__init__(context)
        self._eye, self._clock = frame.lstrip("/"), clock
        self._forward = axes.from_ros(axes.FORWARD, convention or axes_of(frame))
        self._sampled_ns: int | None = None

    def read(self) -> GazeStream:
        self.advance()
        return self.flush()

    def advance(self) -> None:
        """Queue the stamps that TF has reached since the last call. Raises `NoGazeError`."""
        frame, now_ns = self._eye, self._clock()
        fixed = self._context.fixed_frame(frame)
        reached_ns = self._context.tree.newest_stamp(fixed, frame)
        if reached_ns is None:
            raise NoGazeError(f"no moving link between '{fixed}' and '{frame}' has been published")
        last_ns = min(reached_ns, now_ns) // _STEP_NS * _STEP_NS
        if self._sampled_ns is None or abs(last_ns - self._sampled_ns) > TF_WAIT_NS:
            self._sampled_ns = last_ns
        stamps = range(self._sampled_ns + _STEP_NS, last_ns + 1, _STEP_NS)
        if not stamps and now_ns - reached_ns > _STALE_NS:
            age_s = to_seconds(now_ns - reached_ns)
            raise NoGazeError(f"a link between '{fixed}' and '{frame}' is {age_s:.1f} s old")
        self._waiting.extend((stamp_ns, frame, None) for stamp_ns in stamps)
        self._sampled_ns = max(self._sampled_ns, last_ns)

    def _look(self, stamp_ns: int, sensor: Transform, seen: None) -> Channels:
        return {"direction": sensor.vector(self._forward), "origin": sensor.translation}


class JointGaze(RobotGaze):
    """The same from head and eye joints, given as `name:axis`, in a tree of their own."""

    def __init__(
        self, joints: Sequence[str], clock: Callable[[], int], report: Callable[[str], object]
    ) -> None:
        self._links: dict[str, tuple[str, int, int]] = {}  # by joint: parent, axis and sign
        parent = BODY
        for joint in joints:
            name, _, axis = joint.rpartition(":")
            self._links[name] = parent, "xyz".index(axis[-1]), -1 if axis[0] == "-" else 1
            parent = name
        self._unheard = set(self._links)
        context = TfContext(FrameTree(), FixedFrameParameters(), report)
        super().__init__(context, parent, clock, "ros")  # whatever the last joint is called

    def put(self, stamp_ns: int, names: Sequence[str], radians: Sequence[float]) -> None:
        """Take a joint state, which may hold only some of the joints."""
        for name, angle in zip(names, radians, strict=False):
            if name in self._links and isfinite(angle):
                parent, axis, sign = self._links[name]
                turn = Transform(rotation=axes.about_axis(axis, sign * angle))
                self._context.tree.add(parent, name, stamp_ns, turn)
                self._unheard.discard(name)

    def read(self) -> GazeStream:
        if self._unheard:
            raise NoGazeError(f"no joint state has given {', '.join(sorted(self._unheard))}")
        return replace(super().read(), origin=None)  # joints do not say where the eye is
