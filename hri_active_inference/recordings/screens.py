"""A screen that someone faces, and points on it as directions."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from hri_active_inference.values import Vectors

ScreenOrigin = Literal["top-left", "bottom-left", "centre"]
EXAMPLE = "1920x1080,0.53x0.30,0.65"
_NUMBER = r"(\d*\.?\d+)"
_SCREEN = re.compile(rf"{_NUMBER}[x×]{_NUMBER},{_NUMBER}[x×]{_NUMBER},{_NUMBER}")
_LARGEST_M = 12.0  # a larger number is in centimetres or inches
# The centre, as a share of the width and height; and whether y grows upwards.
_CENTRES = {"top-left": (0.5, False), "bottom-left": (0.5, True), "centre": (0.0, True)}


@dataclass(frozen=True)
class Screen:
    """The eye is in front of its centre."""

    pixels: tuple[float, float]
    size_m: tuple[float, float]
    distance_m: float

    @staticmethod
    def parse(text: str) -> "Screen":
        found = _SCREEN.fullmatch(text.lower().replace(" ", ""))
        numbers = list(map(float, found.groups())) if found else [0.0]
        if min(numbers) <= 0 or max(numbers[2:]) > _LARGEST_M:
            raise ValueError(
                f"a screen is its pixels, its size in metres and its distance in metres, such as "
                f"{EXAMPLE}, not '{text}'"
            )
        return Screen((numbers[0], numbers[1]), (numbers[2], numbers[3]), numbers[4])

    def directions(self, shares: Vectors, origin: ScreenOrigin) -> Vectors:
        """From the eye to points given as shares of the width and height, in ROS axes."""
        centre, is_upwards = _CENTRES[origin]
        right, along = ((shares - centre) * self.size_m).T
        ahead = np.full(len(shares), self.distance_m)
        return np.stack([ahead, -right, along if is_upwards else -along], axis=1)

    def shares(self, directions: Vectors) -> Vectors:
        """How far from the centre these meet the screen, as shares of its width and height."""
        return np.asarray(directions[:, 1:] / directions[:, :1] * self.distance_m / self.size_m)
