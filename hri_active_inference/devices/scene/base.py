"""What the sources that use TF share."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from hri_active_inference.devices.source import NO_GAZE, UNKNOWN, DeviceError, rays
from hri_active_inference.gaze import GazeStream
from hri_active_inference.geometry.frames import FIXED_FRAMES, FrameTree, Transform, is_fixed
from hri_active_inference.parameters.devices import FixedFrameParameters
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Vectors

Seen = TypeVar("Seen")
Channels = dict[str, Vectors]  # one sample, by the names of `GazeStream`

_TF_WAIT_NS = to_ns(0.5)


@dataclass(frozen=True)
class Scene:
    tree: FrameTree
    parameters: FixedFrameParameters
    report: Callable[[str], object]  # hears why a sample is invalid

    def fixed_frame(self, frame: str) -> str:
        """The root of a tree is not taken on trust: it may be a camera in the robot's head."""
        fixed = self.parameters.gaze_fixed_frame or self.tree.fixed_frame(frame)
        if not (
            self.parameters.gaze_fixed_frame or self.parameters.still_sensor or is_fixed(fixed)
        ):
            raise DeviceError(
                f"TF links the frame '{frame}' to none of {', '.join(FIXED_FRAMES)}; publish that "
                "link, or set gaze_fixed_frame, or still_sensor if the sensor never moves"
            )
        return fixed


class SceneSource(Generic[Seen]):
    """Holds what a sensor saw until TF has reached its stamp.

    With the pose of an earlier moment, the sensor's own movement would show up as gaze.
    """

    MAX_WAITING = 2000

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._waiting: deque[tuple[int, str, Seen]] = deque(maxlen=self.MAX_WAITING)
        self._fixed: str | None = None

    def _begin(self, fixed_frame: str) -> None:
        """Forget all that was in another fixed frame. Called before the first `_look`."""
        raise NotImplementedError

    def _look(self, stamp_ns: int, sensor: Transform, seen: Seen) -> Channels:
        """One sample, given where the sensor's frame lay in the fixed one."""
        raise NotImplementedError

    def read(self) -> GazeStream:
        stamps, samples = [], []
        while self._waiting:
            try:
                sample = self._next()
            except DeviceError as error:
                self._scene.report(str(error))
                sample = {}
            if sample is None:
                break
            stamps.append(self._waiting.popleft()[0])
            samples.append(sample)
        if not stamps:
            return NO_GAZE
        names = {"direction"}.union(*samples)
        channels = {name: np.array([s.get(name, UNKNOWN) for s in samples]) for name in names}
        return rays(stamps, channels.pop("direction"), self._fixed or "", **channels)

    def _next(self) -> Channels | None:
        stamp_ns, frame, seen = self._waiting[0]
        tree, fixed = self._scene.tree, self._scene.fixed_frame(frame)
        reached_ns = tree.newest_stamp(fixed, frame)
        if reached_ns is not None and reached_ns < stamp_ns:
            has_room = len(self._waiting) < self.MAX_WAITING
            if has_room and abs(self._waiting[-1][0] - stamp_ns) < _TF_WAIT_NS:
                return None
        elif sensor := tree.lookup(fixed, frame, stamp_ns):
            if fixed != self._fixed:  # the links above the sensor arrive one by one
                self._fixed = fixed
                self._begin(fixed)
            return self._look(stamp_ns, sensor, seen)
        raise DeviceError(
            f"TF does not say where '{frame}' was in '{fixed}' at the sample's stamp; check that "
            "every link between them is published, on the same clock"
        )
