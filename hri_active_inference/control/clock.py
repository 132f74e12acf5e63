"""The two clocks that the controller is told."""

from typing import NamedTuple


class Now(NamedTuple):
    """Motion runs on ROS time, as a simulator's arm does. Watchdogs run on steady time."""

    ros_ns: int
    steady_ns: int
