"""Gaze samples: what they hold, and how they are made ready for comparison."""

from .stream import GazeStream

__all__ = ["GazeStream"]
