"""Where all sources meet."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from importlib import import_module
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from hri_active_inference.errors import HriError
from hri_active_inference.gaze import GazeStream

Reading = TypeVar("Reading")

Clock = Callable[[], int]  # nanoseconds

# Opens a piece of hardware or a connection for as long as its `with` lasts, and gives a function
# that returns what is new without waiting. Both raise `DeviceError`.
Device = Callable[[], AbstractContextManager[Callable[[], Reading]]]

HEAD_FRAME = "headset"  # of gaze that is the eye in the head
NO_GAZE = GazeStream.concatenate([])
UNKNOWN = (np.nan, np.nan, np.nan)


class DeviceError(HriError):
    """There is no gaze now, but there may be later."""


class SetupError(DeviceError):
    """Trying again will not help until something is installed or set."""


class GazeSource(Protocol):
    def read(self) -> GazeStream:
        """The samples since the last call, stamped with when they were captured.

        Never waits. Raises `DeviceError` to say why there are none.
        """


def rays(
    stamps: Sequence[int], directions: ArrayLike, frame_id: str = "", **channels: ArrayLike
) -> GazeStream:
    """A few samples, from lists of vectors."""
    columns: dict[str, Any] = {
        name: np.asarray(values, np.float64).reshape(-1, 3)
        for name, values in {"direction": directions, **channels}.items()
    }
    return GazeStream(np.asarray(stamps, np.int64), frame_id=frame_id, **columns)


def optional_module(name: str, extra: str) -> Any:
    """Import what only an extra installs."""
    try:
        return import_module(name)
    except (ImportError, OSError, RuntimeError) as error:  # the last two: its native library
        raise SetupError(
            f"{name} cannot be loaded ({' '.join(str(error).split())}); in this package's folder, "
            f"run `pip install '.[{extra}]'`"
        ) from None
