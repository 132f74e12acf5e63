"""Streams that this computer offers to the local network."""

import socket
from collections.abc import Sequence
from itertools import chain

import numpy as np

from hri_active_inference.devices.clocks import offset_ns
from hri_active_inference.devices.source import Clock
from hri_active_inference.gaze import GazeStream
from hri_active_inference.geometry import axes
from hri_active_inference.stamps import NS_PER_S, to_seconds
from hri_active_inference.synchrony.own_axes import OwnAxes
from hri_active_inference.values import Agent, Intention, ObjectEvent

from .channels import LABELS
from .library import lsl_now_ns, pylsl
from .markers import dump_marker


class Outlet:
    """`clock` is that of the stamps that will be sent."""

    KIND: str
    FORMAT = "double64"
    CHANNELS: Sequence[str]

    def __init__(self, name: str, clock: Clock, convention: axes.Axes = "ros") -> None:
        self.source_id = f"{name}@{socket.gethostname()}"
        self._clock, self._axes = clock, convention
        lsl = pylsl()
        info = lsl.StreamInfo(
            name, self.KIND, len(self.CHANNELS), lsl.IRREGULAR_RATE, self.FORMAT, self.source_id
        )
        info.set_channel_labels(list(self.CHANNELS))
        info.desc().append_child_value("axes", convention)
        self._outlet = lsl.StreamOutlet(info)

    @property
    def heard(self) -> bool:
        return bool(self._outlet.have_consumers())

    def close(self) -> None:
        del self._outlet  # pylsl has no other way to end a stream


class GazeOutlet(Outlet):
    """In the partner's own axes, as a stream names no frame. What was not measured is NaN."""

    KIND = "Gaze"
    CHANNELS = tuple(chain(*LABELS.values()))

    def __init__(self, name: str, clock: Clock, convention: axes.Axes = "ros") -> None:
        super().__init__(name, clock, convention)
        self._own_axes = OwnAxes()

    def send(self, samples: GazeStream) -> None:
        if len(samples):
            samples = self._own_axes.follow(Agent.SELF, samples)
            rows = np.hstack([axes.from_ros(samples.channel(name), self._axes) for name in LABELS])
            stamps = (samples.stamp_ns + offset_ns(self._clock, lsl_now_ns)) / NS_PER_S
            for row, stamp in zip(rows.tolist(), stamps.tolist(), strict=True):
                self._outlet.push_sample(row, stamp)


class MarkerOutlet(Outlet):
    KIND, FORMAT, CHANNELS = "Markers", "string", ("json",)

    def send(self, value: ObjectEvent | Intention) -> None:
        self.send_text(dump_marker(value, self._axes), value.stamp_ns)

    def send_text(self, text: str, stamp_ns: int) -> None:
        self._outlet.push_sample([text], to_seconds(stamp_ns + offset_ns(self._clock, lsl_now_ns)))


class GammaOutlet(Outlet):
    KIND, CHANNELS = "Misc", ("gamma",)

    def send(self, gamma: float) -> None:
        self._outlet.push_sample([gamma])
