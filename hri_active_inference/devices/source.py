"""Where all sources meet."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, Protocol, TypeVar

from hri_active_inference.extras import require_extra
from hri_active_inference.gaze import GazeStream, NoGazeError

Reading = TypeVar("Reading")

Clock = Callable[[], int]  # nanoseconds

# Opens a piece of hardware or a connection for as long as its `with` lasts, and gives a function
# that returns what is new without waiting. Both raise `DeviceError`.
Device = Callable[[], AbstractContextManager[Callable[[], Reading]]]


class DeviceError(NoGazeError):
    """A device gives nothing now, but it may later."""


class SetupError(DeviceError):
    """Trying again will not help until something is installed or set."""


class GazeSource(Protocol):
    def read(self) -> GazeStream:
        """The samples since the last call, stamped with when they were captured.

        Never waits. Raises `NoGazeError` to say why there are none.
        """


def optional_module(name: str, extra: str) -> Any:
    """Import what only an extra installs."""
    return require_extra(name, extra, SetupError)
