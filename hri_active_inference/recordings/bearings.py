"""Where gaze points, and what that shows about how its columns were read."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hri_active_inference.errors import HriError
from hri_active_inference.gaze import GazeAxes, GazeStream
from hri_active_inference.geometry import axes
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Vectors

from .mapping import GazeFields
from .screens import Screen

_MOST_SAMPLES = 100_000  # enough for a median
_FEWEST_SAMPLES = 10  # fewer show nothing
_ASIDE_DEG, _BEHIND_DEG = 60.0, 120.0
_HIGHEST_DEG, _LOWEST_DEG = 60.0, -75.0  # people do look steeply down, at a table
_STILL_DEG, _STILL_NS = 0.25, to_ns(10.0)  # less than an eye's drift and a tracker's noise
_ALL_ROUND_DEG = 180.0  # gaze that spreads so widely has no heading that could be wrong


@dataclass(frozen=True)
class Bearing:
    """Medians, and the width of the middle 90 % of the valid samples."""

    median_left_deg: float
    median_up_deg: float
    spread_left_deg: float
    spread_up_deg: float

    @staticmethod
    def of(stream: GazeStream) -> "Bearing | None":
        if not len(directions := _some_directions(stream)):
            return None
        left, up = _angles_deg(directions)
        # About the mean heading, since behind the head the angle jumps from 180 to -180.
        heading = _angles_deg(directions.mean(axis=0, keepdims=True))[0][0]
        low, middle, high = np.percentile([_wrapped(left - heading), up], (5, 50, 95), axis=1)
        spreads = abs(high - low).tolist()
        return Bearing(float(_wrapped(middle[0] + heading)), float(middle[1]), *spreads)

    def __str__(self) -> str:
        left, up = self.median_left_deg, self.median_up_deg
        return (
            f"{abs(left):.1f}° {'left' if left >= 0 else 'right'} and "
            f"{abs(up):.1f}° {'up' if up >= 0 else 'down'}"
        )


def refuse_other_units(stream: GazeStream, fields: GazeFields) -> None:
    """Angles and points on a screen whose numbers are too small or too large for their unit."""
    directions = _some_directions(stream)
    if fields.as_is or len(directions) < _FEWEST_SAMPLES:
        return
    if fields.angles and not fields.angle_unit:
        left, up = np.percentile(np.abs(_angles_deg(directions)), 99, axis=1)
        if left <= np.pi and up <= np.pi / 2:
            raise HriError(
                f"{' and '.join(fields.angles)} stay within {max(left, up):.2g}, so they may not "
                "be degrees. Give --angle-unit rad or deg; or, for places on a screen from 0 to "
                "1, --normalised X,Y and --screen"
            )
    if fields.on_screen:
        screen = Screen.parse(fields.screen)
        shares = screen.shares(directions)
        corner = 0 if fields.screen_origin == "centre" else 0.5
        if fields.pixels and np.median(abs(abs(shares) - corner) * screen.pixels, 0).max() <= 1:
            raise HriError(
                f"{' and '.join(fields.pixels)} are too small for pixels; for places from 0 to 1 "
                "give --normalised X,Y"
            )
        if (off := (abs(shares) > 0.5).any(axis=1).mean()) > 0.75:
            raise HriError(
                f"{off:.0%} of the gaze lies off the screen; check --screen, --screen-origin, and "
                "whether the columns are --pixels or --normalised, or give --as-is"
            )


def facing_ahead(
    stream: GazeStream, fields: GazeFields, notes: list[str], *, axes_are_known: bool
) -> GazeStream:
    """With x where this person faces. Refuses gaze that no one has, as wrong columns give it."""
    bearing = Bearing.of(stream)
    if fields.faces_camera:
        return _turned(stream, 180)
    if fields.as_is or bearing is None:
        return stream
    if not axes_are_known and stream.valid.sum() >= _FEWEST_SAMPLES:
        _refuse_odd(stream, bearing, fields)
    if fields.turn:
        return _turned(stream, bearing.median_left_deg)
    if not axes_are_known and abs(bearing.median_left_deg) >= _BEHIND_DEG:
        notes.append(
            "its gaze points backwards, as a camera that faces the person gives it, and is turned "
            "round; if --axes is wrong instead, left and right may be swapped"
        )
        return _turned(stream, 180)
    return stream


def _refuse_odd(stream: GazeStream, bearing: Bearing, fields: GazeFields) -> None:
    advice = "check --axes and the columns, or give --as-is if this is right"
    if not _LOWEST_DEG <= bearing.median_up_deg <= _HIGHEST_DEG:
        raise HriError(f"its gaze points {bearing}, where nobody looks for long; {advice}")
    is_aside = _ASIDE_DEG < abs(bearing.median_left_deg) < _BEHIND_DEG
    if is_aside and bearing.spread_left_deg < _ALL_ROUND_DEG and not fields.turn:
        raise HriError(
            f"its gaze points {bearing}, not ahead. Give --turn if it is in the room's axes; "
            f"otherwise {advice}"
        )
    spread = max(bearing.spread_left_deg, bearing.spread_up_deg)
    # Gaze with no movement at all is a robot's at rest, which synchrony reports as frozen.
    if 0 < spread < _STILL_DEG and np.ptp(stream.stamp_ns) >= _STILL_NS:
        raise HriError(
            f"its gaze hardly moves ({spread:.2g}°), as when a position is taken for a direction, "
            f"or radians for degrees; {advice}"
        )


def _turned(stream: GazeStream, left_deg: float) -> GazeStream:
    """Into the axes of someone who faces that way. A known head has already turned the room."""
    names = {"direction", "origin"}
    names |= {"hand_position"} if stream.head_direction is None else set()
    turn = axes.facing(np.radians(left_deg)).T
    channels: dict[str, Any] = {n: v @ turn for n, v in stream.channels().items() if n in names}
    return replace(stream, **channels)


def _some_directions(stream: GazeStream) -> Vectors:
    rows = np.flatnonzero(stream.valid)
    some = stream[rows[:: len(rows) // _MOST_SAMPLES + 1]]
    parts = [
        axes.to_ros(run.direction, "optical" if run.axes is GazeAxes.OPTICAL_FRAME else "ros")
        for run in some.runs()
    ]
    return axes.unit(np.concatenate([np.empty((0, 3)), *parts]))


def _angles_deg(directions: Vectors) -> Vectors:
    """To the left, and upwards."""
    x, y, z = directions.T
    return np.asarray(np.degrees([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))]))


def _wrapped(degrees: Any) -> Any:
    return (degrees + 180) % 360 - 180
