"""Gaze samples: what they hold, how TF places them, and how they are made ready for comparison."""

from .errors import NoGazeError
from .stream import GazeAxes, GazeStream

__all__ = ["GazeAxes", "GazeStream", "NoGazeError"]
