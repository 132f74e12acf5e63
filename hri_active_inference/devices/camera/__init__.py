"""Gaze from pictures of a face. Everything runs on this computer, and no picture is kept."""

from .estimator import GazeEstimator
from .picture import Picture, intrinsics_of_calibration, intrinsics_of_fov, to_rgb
from .source import CameraGaze

__all__ = [
    "CameraGaze",
    "GazeEstimator",
    "Picture",
    "intrinsics_of_calibration",
    "intrinsics_of_fov",
    "to_rgb",
]
