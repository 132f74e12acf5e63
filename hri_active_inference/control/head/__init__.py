"""Where the robot's head looks, and why."""

from .policy import PEAK_OVER_MEAN_SPEED, HeadPolicy, Turn
from .view import View

__all__ = ["PEAK_OVER_MEAN_SPEED", "HeadPolicy", "Turn", "View"]
