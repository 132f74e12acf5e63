"""Gaze that TF carries into a frame that does not move. Live nodes and bags drive the same code."""

from .base import TfContext, TfSource
from .faces import FaceFrames
from .rays import RayTopic
from .robot import JointGaze, RobotGaze

__all__ = ["FaceFrames", "JointGaze", "RayTopic", "RobotGaze", "TfContext", "TfSource"]
