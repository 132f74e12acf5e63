"""Where something is."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Pose:
    frame_id: str = ""  # empty: there is no pose
    position: tuple[float, float, float] = (0.0, 0.0, 0.0)
    orientation: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 1.0)  # x, y, z, w
