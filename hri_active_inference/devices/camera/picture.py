"""A camera's picture, and upright views of parts of it. Axes are optical: right, down, forward."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from hri_active_inference.devices.source import DeviceError
from hri_active_inference.geometry import axes
from hri_active_inference.values import Vectors

MAX_PIXELS = 40_000_000
# Bytes for each pixel, and Pillow's mode and raw mode. Of YUV, the brightness is enough.
_ENCODINGS = {
    "rgb8": (3, "RGB", "RGB"),
    "bgr8": (3, "RGB", "BGR"),
    "rgba8": (4, "RGB", "RGBX"),
    "bgra8": (4, "RGB", "BGRX"),
    "mono8": (1, "L", "L"),
    "yuv422_yuy2": (2, "L", "L;16B"),
    "yuyv": (2, "L", "L;16B"),
    "yuv422": (2, "L", "L;16"),
    "uyvy": (2, "L", "L;16"),
}


def to_rgb(message: Any) -> Image.Image:
    """A `sensor_msgs/Image`, without cv_bridge, which ties NumPy to one version."""
    if message.encoding not in _ENCODINGS:
        raise DeviceError(
            f"the image's encoding is '{message.encoding}'; use one of {', '.join(_ENCODINGS)}"
        )
    depth, mode, raw_mode = _ENCODINGS[message.encoding]
    width, height, step = message.width, message.height, message.step
    if not 0 < width * height <= MAX_PIXELS:
        raise DeviceError(f"the image is {width} x {height}; it may have {MAX_PIXELS:,} pixels")
    if step < width * depth or len(message.data) < step * height:
        raise DeviceError(f"the image's data is too short for {width} x {height} pixels")
    image = Image.frombytes(mode, (width, height), message.data, "raw", raw_mode, step)
    return image if mode == "RGB" else image.convert("RGB")


def intrinsics_of_fov(width: int, height: int, fov_deg: float) -> Vectors:
    focal = width / 2 / math.tan(math.radians(fov_deg) / 2)
    return np.array([[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]])


def intrinsics_of_calibration(width: int, height: int, info: Any) -> Vectors:
    """For a rectified image of this size, from its `sensor_msgs/CameraInfo`.

    The image shows `roi`, which is given in the calibration's pixels, or else the whole sensor.
    If it has another size than that, it was binned or resized.
    """
    (fx, _, cx, _), (_, fy, cy, _), _ = np.reshape(info.p, (3, 4))
    roi = info.roi
    across = width / (roi.width or info.width or width * max(info.binning_x, 1))
    down = height / (roi.height or info.height or height * max(info.binning_y, 1))
    cx, cy = cx - roi.x_offset, cy - roi.y_offset
    return np.array([[fx * across, 0, cx * across], [0, fy * down, cy * down], [0, 0, 1]])


@dataclass(frozen=True, eq=False)
class View:
    """A square virtual camera at the real one's place.

    Aimed at a face, it shows the same however the real camera turns, so that the models' errors
    do not follow the robot's head.
    """

    turn: Vectors  # columns: its right, down and forward
    width: float  # at unit distance

    @staticmethod
    def aimed(centre: Vectors, rightward: Vectors, width: float) -> "View":
        forward = axes.unit(centre)
        right = axes.unit(rightward - forward * (rightward @ forward))
        return View(np.column_stack([right, np.cross(forward, right), forward]), width)

    def mirrored(self) -> "View":
        return View(self.turn * (-1, 1, 1), self.width)

    def points(self, landmarks: Vectors, size: int) -> Vectors:
        """A model's (n, 3) pixels and depths, as the camera would find them at unit distance."""
        local = (landmarks / size - (0.5, 0.5, 0)) * self.width + (0, 0, 1)
        return np.asarray(local @ self.turn.T)

    def rays(self, landmarks: Vectors, size: int) -> Vectors:
        """The directions in which the landmarks are seen."""
        return axes.unit(self.points(landmarks * (1, 1, 0), size))


class Picture:
    """An undistorted image with its 3 x 3 camera matrix."""

    def __init__(self, image: Image.Image, intrinsics: Vectors) -> None:
        self.image = image
        # ROS counts from the first pixel's centre, and Pillow from its corner.
        self._projection = intrinsics + np.array([[0, 0, 0.5], [0, 0, 0.5], [0, 0, 0]])

    def rays(self, pixels: ArrayLike) -> Vectors:
        flat = np.asarray(pixels, np.float64)
        points = np.column_stack([flat, np.ones(len(flat))])
        return axes.unit(np.linalg.solve(self._projection, points.T).T)

    def crop(self, view: View, size: int) -> Any:
        """(size, size, 3) in [0, 1]."""
        step, edge = view.width / size, -view.width / 2
        warp = self._projection @ view.turn @ [[step, 0, edge], [0, step, edge], [0, 0, 1]]
        coefficients = (warp / warp[2, 2]).ravel()[:8].tolist()
        seen = self.image.transform(
            (size, size), Image.Transform.PERSPECTIVE, coefficients, Image.Resampling.BILINEAR
        )
        return np.asarray(seen, np.float32) / 255
