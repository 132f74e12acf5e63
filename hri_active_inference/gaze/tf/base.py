"""What the sources that use TF share."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Generic, TypeVar

import numpy as np

from hri_active_inference.gaze.errors import NoGazeError
from hri_active_inference.gaze.stream import NO_GAZE, UNKNOWN, Frame, GazeAxes, GazeStream, rays
from hri_active_inference.geometry.frames import FIXED_FRAMES, FrameTree, axes_of, is_fixed
from hri_active_inference.geometry.transforms import Transform
from hri_active_inference.parameters.devices import FixedFrameParameters
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Vectors

Seen = TypeVar("Seen")
Channels = dict[str, Vectors]  # one sample, by the names of `GazeStream`; empty if it is invalid

TF_WAIT_NS = to_ns(2.0)  # for the links of a stamp, some of which may be sent once a second


@dataclass(frozen=True)
class TfContext:
    tree: FrameTree
    parameters: FixedFrameParameters
    report: Callable[[str], object]  # hears why a sample is invalid

    def fixed_frame(self, frame: str, stamp_ns: int | None = None) -> str:
        """The root of a tree is not taken on trust: it may be a camera in the robot's head."""
        if named := self.parameters.gaze_fixed_frame:
            return named.lstrip("/")
        if is_fixed(fixed := self.tree.fixed_frame(frame, stamp_ns)):
            return fixed
        fixed = self.tree.fixed_frame(frame)
        if not (self.parameters.still_sensor or is_fixed(fixed)):
            raise NoGazeError(
                f"TF links the frame '{frame}' to none of {', '.join(FIXED_FRAMES)}; publish that "
                "link, or set gaze_fixed_frame, or still_sensor if the sensor never moves"
            )
        return fixed


class TfSource(Generic[Seen]):
    """Holds what a sensor saw until TF has reached its stamp, and gives true rays.

    With the pose of an earlier moment, the sensor's own movement would show up as gaze.
    """

    MAX_WAITING = 5000

    def __init__(self, context: TfContext) -> None:
        self._context = context
        self._waiting: deque[tuple[int, str, Seen]] = deque(maxlen=self.MAX_WAITING)
        self._fixed: str | None = None
        self._up = np.zeros(3)  # the sum of what `_look` has seen of which way is up

    def _begin(self) -> None:
        """Forget all that was in another fixed frame. Called before the first `_look`."""

    def _look(self, stamp_ns: int, sensor: Transform, seen: Seen) -> Channels | None:
        """One sample or none, given where the sensor's frame lay in the fixed one."""
        raise NotImplementedError

    def _sample(self, stamp_ns: int, frame: str, seen: Seen) -> Channels | None:
        return self._look(stamp_ns, self._locate(frame, stamp_ns), seen)

    def read(self) -> GazeStream:
        """The samples whose TF has come, or has been waited for long enough."""
        return self._take(wait=True)

    def flush(self) -> GazeStream:
        """All samples, for a caller who knows that no more of their TF will come."""
        return self._take(wait=False)

    def _take(self, *, wait: bool) -> GazeStream:
        taken: list[tuple[Frame, int, Channels]] = []
        while self._waiting and not (wait and self._awaits_tf()):
            stamp_ns, frame, seen = self._waiting.popleft()
            try:
                sample = self._sample(stamp_ns, frame, seen)
            except NoGazeError as error:
                self._context.report(str(error))
                sample = {}
            if sample is not None:
                taken.append((self._frame(), stamp_ns, sample))
        if not taken:
            return NO_GAZE
        runs = groupby(taken, lambda entry: entry[0])
        return GazeStream.concatenate([_stream(frame, list(run)) for frame, run in runs])

    def _awaits_tf(self) -> bool:
        stamp_ns, frame, _ = self._waiting[0]
        has_room = len(self._waiting) < self.MAX_WAITING
        if not has_room or abs(self._waiting[-1][0] - stamp_ns) >= TF_WAIT_NS:
            return False
        try:
            fixed = self._context.fixed_frame(frame, stamp_ns)
        except NoGazeError:
            return False
        reached_ns = self._context.tree.newest_stamp(fixed, frame)
        return reached_ns is not None and reached_ns < stamp_ns

    def _locate(self, frame: str, stamp_ns: int) -> Transform:
        fixed = self._context.fixed_frame(frame, stamp_ns)
        sensor = self._context.tree.lookup(fixed, frame, stamp_ns)
        if sensor is None:
            raise NoGazeError(
                f"TF does not say where '{frame}' was in '{fixed}' at the sample's stamp; check "
                "that every link between them is published, on the same clock"
            )
        if fixed != self._fixed:  # the links above the sensor arrive one by one
            self._fixed, self._up = fixed, np.zeros(3)
            self._begin()
        return sensor

    def _frame(self) -> Frame:
        """A frame in which up is -y is optical, even if its name does not say so."""
        fixed, (_, y, z) = self._fixed or "", self._up.tolist()
        is_optical = axes_of(fixed) == "optical" or (-y > abs(z) and not is_fixed(fixed))
        return fixed, GazeAxes.OPTICAL_FRAME if is_optical else GazeAxes.FRAME


def _stream(frame: Frame, taken: list[tuple[Frame, int, Channels]]) -> GazeStream:
    _, stamps, samples = zip(*taken, strict=True)
    names = {"direction"}.union(*samples)
    channels = {name: [sample.get(name, UNKNOWN) for sample in samples] for name in names}
    return replace(rays(stamps, channels.pop("direction"), frame[0], **channels), axes=frame[1])
