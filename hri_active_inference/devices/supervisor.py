"""Keeps a device open."""

import threading
from collections import deque
from collections.abc import Sized
from typing import Generic, TypeVar

from hri_active_inference.gaze import GazeStream

from .source import Device, DeviceError, SetupError

Batch = TypeVar("Batch", bound=Sized)

POLL_S = 1 / 120
_RETRY_S = 0.5
_MAX_BATCHES = 1000
_RELEASE_S = 5.0


class Supervisor(Generic[Batch]):
    """Reads a device in a thread, since opening can take seconds, and reopens it if it fails."""

    def __init__(self, device: Device[Batch]) -> None:
        self.connected = False
        self._device = device
        self._batches: deque[Batch] = deque(maxlen=_MAX_BATCHES)
        self._error: Exception | None = None
        self._tried, self._closing = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def check_setup(self) -> None:
        """Wait for the first try, and raise its error if more tries cannot help."""
        self._tried.wait()
        if isinstance(error := self._error, SetupError):
            raise SetupError(str(error))

    def take(self) -> list[Batch]:
        """What was read since the last call. Raises the device's error while it lasts."""
        batches = [self._batches.popleft() for _ in range(len(self._batches))]
        if not batches and (error := self._error):
            raise DeviceError(str(error)) if isinstance(error, DeviceError) else error
        return batches

    def close(self) -> None:
        self._closing.set()
        self._thread.join(_RELEASE_S)

    def _run(self) -> None:
        while not self._closing.is_set():
            try:
                self._read_until_closed()
            except Exception as error:  # `take` raises it in the thread that can report it
                self.connected, self._error = False, error
            self._tried.set()
            self._closing.wait(_RETRY_S)

    def _read_until_closed(self) -> None:
        with self._device() as read:
            self._tried.set()
            while not self._closing.wait(POLL_S):
                batch = read()
                self.connected, self._error = True, None
                if len(batch):
                    self._batches.append(batch)


class DeviceSource(Supervisor[GazeStream]):
    """A device of gaze, as a `GazeSource`."""

    def read(self) -> GazeStream:
        return GazeStream.concatenate(self.take())
