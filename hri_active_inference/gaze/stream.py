"""A run of one partner's gaze samples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hri_active_inference.values import Stamps, Vectors

CHANNELS = ("direction", "origin", "pupil_position", "head_direction", "hand_position")


@dataclass(frozen=True, eq=False)
class GazeStream:
    """Samples as columns, in any order, with the meaning and axes of `Gaze.msg`.

    Each channel is (n, 3), with NaN where it was not measured, or None if it never was.
    """

    stamp_ns: Stamps
    direction: Vectors
    origin: Vectors | None = None
    pupil_position: Vectors | None = None
    head_direction: Vectors | None = None
    hand_position: Vectors | None = None
    frame_id: str = ""

    def __len__(self) -> int:
        return len(self.stamp_ns)

    def __getitem__(self, rows: slice | NDArray[Any]) -> "GazeStream":
        channels: dict[str, Any] = {name: values[rows] for name, values in self.channels().items()}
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

    @staticmethod
    def concatenate(parts: Sequence["GazeStream"]) -> "GazeStream":
        if not parts:
            return GazeStream(np.empty(0, np.int64), np.empty((0, 3)))
        if len(parts) == 1:
            return parts[0]
        names = {name for part in parts for name in part.channels()}
        channels = {name: np.concatenate([part.channel(name) for part in parts]) for name in names}
        stamps = np.concatenate([part.stamp_ns for part in parts])
        return GazeStream(stamps, frame_id=parts[0].frame_id, **channels)
