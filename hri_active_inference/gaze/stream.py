"""A run of one partner's gaze samples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hri_active_inference.values import Stamps, Vectors

CHANNELS = ("direction", "origin", "pupil_position", "head_direction", "hand_position")
HEAD_FRAME = "headset"  # of gaze that is the eye in the head
UNKNOWN = (np.nan, np.nan, np.nan)


class GazeAxes(IntEnum):
    """What a sample's vectors are measured along. `Gaze.msg` has these numbers, and explains."""

    UNSPECIFIED = 0
    FRAME = 1
    OPTICAL_FRAME = 2
    OWN = 3


TRUE_RAYS = (GazeAxes.FRAME, GazeAxes.OPTICAL_FRAME)
Frame = tuple[str, GazeAxes]


@dataclass(frozen=True, eq=False)
class GazeStream:
    """Samples as columns, in any order, with the meaning and axes of `Gaze.msg`.

    Each channel is (n, 3), with NaN where it was not measured, or None if it never was.
    If the frame changes on the way, `frame_id` and `axes` are those of the last valid sample, and
    `runs` gives each stretch with its own.
    """

    stamp_ns: Stamps
    direction: Vectors
    origin: Vectors | None = None
    pupil_position: Vectors | None = None
    head_direction: Vectors | None = None
    hand_position: Vectors | None = None
    frame_id: str = ""
    axes: GazeAxes = GazeAxes.UNSPECIFIED
    frames: tuple[Frame, ...] = ()  # if there are several,
    frame_index: NDArray[np.intp] | None = None  # and which of them each sample is in

    def __len__(self) -> int:
        return len(self.stamp_ns)

    def __getitem__(self, rows: slice | NDArray[Any]) -> "GazeStream":
        channels: dict[str, Any] = {name: values[rows] for name, values in self.channels().items()}
        if self.frame_index is not None:
            channels["frame_index"] = self.frame_index[rows]
        return replace(self, stamp_ns=self.stamp_ns[rows], **channels)

    @property
    def valid(self) -> NDArray[np.bool_]:
        """Which samples have a direction."""
        return np.asarray(np.isfinite(self.direction).all(axis=1) & self.direction.any(axis=1))

    def channels(self) -> dict[str, Vectors]:
        """The channels that this stream has."""
        return {name: values for name in CHANNELS if (values := getattr(self, name)) is not None}

    def channel(self, name: str) -> Vectors:
        """One channel, all NaN if the stream lacks it."""
        values: Vectors | None = getattr(self, name)
        return np.full((len(self), 3), np.nan) if values is None else values

    def runs(self) -> Iterator["GazeStream"]:
        """The stretches that each lie in one frame, in order."""
        if self.frame_index is None:
            yield self
            return
        starts = np.flatnonzero(np.diff(self.frame_index, prepend=-1)).tolist()
        plain = replace(self, frames=(), frame_index=None)
        for start, stop in pairwise([*starts, len(self)]):
            frame_id, axes = self.frames[self.frame_index[start]]
            yield replace(plain[start:stop], frame_id=frame_id, axes=axes)

    @staticmethod
    def concatenate(parts: Sequence["GazeStream"]) -> "GazeStream":
        if not parts:
            return GazeStream(np.empty(0, np.int64), np.empty((0, 3)))
        if len(parts) == 1:
            return parts[0]
        names = {name for part in parts for name in part.channels()}
        channels: dict[str, Any] = {
            name: np.concatenate([part.channel(name) for part in parts]) for name in names
        }
        whole = GazeStream(np.concatenate([part.stamp_ns for part in parts]), **channels)
        runs = [run for part in parts for run in part.runs() if len(run)] or parts[:1]
        numbers: dict[Frame, int] = {}
        of_runs = [numbers.setdefault((run.frame_id, run.axes), len(numbers)) for run in runs]
        if len(numbers) == 1:
            return replace(whole, frame_id=runs[0].frame_id, axes=runs[0].axes)
        last = next((run for run in reversed(runs) if run.valid.any()), runs[-1])
        index = np.repeat(of_runs, [len(run) for run in runs])
        return replace(
            whole, frame_id=last.frame_id, axes=last.axes, frames=tuple(numbers), frame_index=index
        )


NO_GAZE = GazeStream.concatenate([])


def rays(
    stamps: Sequence[int], directions: ArrayLike, frame_id: str = "", **channels: ArrayLike
) -> GazeStream:
    """A few samples, from lists of vectors."""
    columns: dict[str, Any] = {
        name: np.asarray(values, np.float64).reshape(-1, 3)
        for name, values in {"direction": directions, **channels}.items()
    }
    return GazeStream(np.asarray(stamps, np.int64), frame_id=frame_id, **columns)
