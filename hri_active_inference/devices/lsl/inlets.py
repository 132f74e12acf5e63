"""Streams that other programs offer, as devices."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from hri_active_inference.devices.clocks import Dejitter, offset_ns
from hri_active_inference.devices.source import Clock, DeviceError
from hri_active_inference.gaze import GazeStream
from hri_active_inference.gaze.stream import HEAD_FRAME, NO_GAZE
from hri_active_inference.parameters.devices import LslParameters
from hri_active_inference.stamps import NS_PER_S
from hri_active_inference.values import Stamps

from .channels import GazeChannels
from .library import lsl_now_ns, pylsl

_FORGET_S = 3.0
_SETTLE_S = 1.0  # until all have answered, one of two namesakes could pass for the only one
_ANSWER_S = 3.0
_CHECK_S = 0.5
_BUFFER_S = 5  # or hundreds of samples, for a stream with no nominal rate
_CHUNK = 512
_MAX_CHANNELS = 1024


class Directory:
    """The streams on the network. Each selector keeps to the sender that it first found."""

    def __init__(self) -> None:
        self._resolver = pylsl().ContinuousResolver(forget_after=_FORGET_S)
        self._settled_s = time.monotonic() + _SETTLE_S
        self._senders: dict[str, tuple[str, str]] = {}  # by selector: its host, and its stream
        self._lock = threading.Lock()

    def find(self, selector: str) -> Any:
        time.sleep(max(0, self._settled_s - time.monotonic()))
        streams = self._resolver.results()
        found = [s for s in streams if selector in (s.name(), s.source_id(), _address(s))]
        with self._lock:
            if selector in self._senders:
                found = [s for s in found if s.hostname() == self._senders[selector][0]]
            if not found:
                raise DeviceError(
                    f"it is not on the network, which has {_listed(streams)}; start its sender, "
                    "and let UDP 16571 and TCP and UDP 16572-16603 through the firewalls"
                )
            if len(found) > 1:
                raise DeviceError(f"it could be {_listed(found)}; give a source id or name@host")
            sender = found[0].hostname(), found[0].uid()
            if any(s == sender and other != selector for other, s in self._senders.items()):
                raise DeviceError("it is already read under another name; name another stream")
            self._senders[selector] = sender
        return found[0]

    def lists(self, stream: Any) -> bool:
        return any(other.uid() == stream.uid() for other in self._resolver.results())


def _address(stream: Any) -> str:
    return f"{stream.name()}@{stream.hostname()}"


def _listed(streams: list[Any]) -> str:
    names = sorted(f"{_address(stream)} (source id '{stream.source_id()}')" for stream in streams)
    return ", ".join(names[:20]) or "no stream"


class _Inlet:
    def __init__(self, directory: Directory, selector: str) -> None:
        self._directory, self._stream = directory, directory.find(selector)
        if self._stream.channel_count() > _MAX_CHANNELS:
            raise DeviceError(f"it has over {_MAX_CHANNELS} channels")
        # liblsl's own recovery is silent, and could take one tracker of a make for another.
        self._inlet = pylsl().StreamInlet(self._stream, _BUFFER_S, recover=False, as_numpy=True)
        self.info = self._inlet.info(_ANSWER_S)
        self.is_text = self.info.channel_format() == pylsl().cf_string
        self._correction_s = self._inlet.time_correction(_ANSWER_S)
        self._checked_s = time.monotonic()
        self._inlet.open_stream(_ANSWER_S)

    def pull(self, clock: Clock) -> tuple[Stamps, Any]:
        """Stamps on `clock`, and a row of channels for each."""
        if time.monotonic() - self._checked_s > _CHECK_S:
            self._checked_s = time.monotonic()
            if not self._directory.lists(self._stream):  # a pulled cable closes no connection
                raise DeviceError("its sender has stopped answering")
            self._correction_s = self._inlet.time_correction(_ANSWER_S)
        rows, seconds = self._inlet.pull_chunk(0.0, _CHUNK)
        if not len(seconds):
            return NO_GAZE.stamp_ns, rows
        # Any stamp that is no time at all becomes one far in the past, and is refused as such.
        seconds = np.where(np.abs(seconds) < 4e9, seconds, -4e9) + self._correction_s
        return (seconds * NS_PER_S).astype(np.int64) + offset_ns(lsl_now_ns, clock), rows

    def close(self) -> None:
        del self._inlet


@contextmanager
def _open(directory: Directory, selector: str) -> Iterator[_Inlet]:
    errors = pylsl().util
    try:
        inlet = _Inlet(directory, selector)
        try:
            yield inlet
        finally:
            inlet.close()
    except (DeviceError, errors.LostError, errors.TimeoutError, errors.InternalError) as error:
        raise DeviceError(f"LSL stream '{selector}': {error}") from None


@contextmanager
def open_gaze(
    directory: Directory, selector: str, parameters: LslParameters, clock: Clock
) -> Iterator[Callable[[], GazeStream]]:
    with _open(directory, selector) as inlet:
        if inlet.is_text:
            raise DeviceError("it carries text, and gaze must be numbers")
        info = inlet.info
        count = info.channel_count()
        labels = [label or "" for label in info.get_channel_labels() or []] + [""] * count
        channels = GazeChannels(labels[:count], info.desc().child_value("axes"), parameters)
        unbunch = Dejitter(info.nominal_srate())

        def read() -> GazeStream:
            stamps, rows = inlet.pull(clock)
            return unbunch(channels(stamps, rows, HEAD_FRAME) if len(stamps) else NO_GAZE)

        yield read


@contextmanager
def open_trials(
    directory: Directory, selector: str, clock: Clock
) -> Iterator[Callable[[], list[tuple[bytes, int]]]]:
    """Gives each marker's text and stamp."""
    with _open(directory, selector) as inlet:
        if not inlet.is_text:
            raise DeviceError("it carries numbers, and events and touches must be JSON text")

        def read() -> list[tuple[bytes, int]]:
            stamps, rows = inlet.pull(clock)
            return [(row[0], stamp) for row, stamp in zip(rows, stamps.tolist(), strict=True)]

        yield read
