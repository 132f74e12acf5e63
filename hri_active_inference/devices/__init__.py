"""Live gaze sources. Each is a `GazeSource`; one that must be opened and retried is a `Device`."""

from .feed import Feed
from .source import Clock, Device, DeviceError, GazeSource, SetupError
from .supervisor import DeviceSource, Supervisor

__all__ = [
    "Clock",
    "Device",
    "DeviceError",
    "DeviceSource",
    "Feed",
    "GazeSource",
    "SetupError",
    "Supervisor",
]
