"""Which channels of a stream hold gaze."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hri_active_inference.devices.source import DeviceError
from hri_active_inference.gaze import GazeStream
from hri_active_inference.gaze.stream import CHANNELS
from hri_active_inference.geometry import axes
from hri_active_inference.parameters.devices import LslParameters
from hri_active_inference.values import Stamps, Vectors

# What this package sends, and takes with no settings: directions, and positions in metres.
LABELS = {channel: [f"{channel}_{axis}" for axis in "xyz"] for channel in CHANNELS}


class GazeChannels:
    """Turns a stream's rows into gaze.

    A stream that declares its axes and has this package's labels speaks for itself, so it can be
    paired with another make's, which the parameters describe.
    """

    def __init__(
        self, labels: Sequence[str], declared_axes: str, parameters: LslParameters
    ) -> None:
        self._labels = [label.lower() for label in labels]
        self._valid_from = parameters.lsl_valid_from
        self._valid: int | None = None
        self._columns = {
            channel: [self._labels.index(label) for label in wanted]
            for channel, wanted in LABELS.items()
            if set(wanted) <= set(self._labels) and declared_axes in axes.AXES
        }
        if "direction" not in self._columns:
            self._columns["direction"] = list(map(self._find, parameters.lsl_direction_channels))
            if parameters.lsl_valid_channel:
                self._valid = self._find(parameters.lsl_valid_channel)
        convention = declared_axes if declared_axes in axes.AXES else parameters.lsl_axes
        if convention not in axes.AXES:
            raise DeviceError(f"it declares no axes; set lsl_axes to one of {', '.join(axes.AXES)}")
        self._axes = convention

    def __call__(self, stamps: Stamps, rows: Vectors, frame_id: str) -> GazeStream:
        channels: dict[str, Any] = {
            channel: axes.to_ros(rows[:, columns], self._axes)
            for channel, columns in self._columns.items()
        }
        # SRanipal senders mark a lost eye with -1 on every axis.
        lost = (np.abs(channels["direction"]) == 1).all(axis=1)
        if self._valid is not None:
            lost |= ~(rows[:, self._valid] >= self._valid_from)
        channels["direction"] = np.where(lost[:, None], np.nan, axes.unit(channels["direction"]))
        return GazeStream(stamps, frame_id=frame_id, **channels)

    def _find(self, channel: str) -> int:
        if channel.lower() in self._labels:
            return self._labels.index(channel.lower())
        if channel.isdecimal() and int(channel) < len(self._labels):
            return int(channel)
        found = ", ".join(label or str(number) for number, label in enumerate(self._labels))
        raise DeviceError(
            f"it has no channel '{channel}', only {found}; set lsl_direction_channels, and "
            "lsl_valid_channel if one tells validity"
        )
