"""Named columns as a gaze stream. Known layouts and users' mappings both come through here."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from hri_active_inference.errors import HriError
from hri_active_inference.gaze import GazeStream
from hri_active_inference.geometry import axes
from hri_active_inference.values import Stamps, Vectors

from . import screens
from .bearings import refuse_other_units
from .mapping import METRES_PER_UNIT, Eye, GazeFields
from .tables.cells import Cells, Header, TableReader, listing

Channels = dict[str, Vectors]
_QUATERNION = "xyzw"
MAX_SAMPLES = 30_000_000  # four hours at 2,000 Hz
_RARE = {"origin", "pupil_position", "hand_position"}
_RARE |= {"head_direction", "head_orientation", "head_unity_euler"}


def without_missing_extras(
    fields: GazeFields, header: Header, optional: Collection[str]
) -> GazeFields:
    """Logs of one layout differ in what they hold beside the direction.

    Conditions on the `optional` columns are left out where those are.
    """
    absent = tuple(name for name in optional if name not in header)

    def lacking(section: Eye) -> dict[str, Any]:
        named = {name: getattr(section, name, ()) for name in _RARE}
        conditions = {
            kind: tuple(text for text in getattr(section, kind) if not text.startswith(absent))
            for kind in {"valid", "where"} & type(section).model_fields.keys()
        }
        return conditions | {n: () for n, parts in named.items() if parts and not header.has(parts)}

    second = fields.second_eye and fields.second_eye.model_copy(update=lacking(fields.second_eye))
    return fields.model_copy(update=lacking(fields) | {"second_eye": second})


class GazeColumns:
    """Where a source keeps what `fields` names. Raises `MissingColumnError` if it lacks any."""

    def __init__(self, header: Header, fields: GazeFields) -> None:
        has_axes = fields.axes or fields.on_screen
        if not (fields.time and fields.time_unit and has_axes and fields.by_field):
            raise HriError("a mapping of gaze needs time, time_unit, axes, and direction or angles")
        self._header, self._fields = header, fields
        self._axes: axes.Axes = fields.axes or "ros"
        self._metres = METRES_PER_UNIT[fields.length_unit or "m"]
        self.time = header.one(fields.time)
        self.names = {self.time}
        self._readers: dict[str, Callable[[Cells], Vectors]] = {}
        self._conditions = [self._condition(fields.valid)]
        self._add_eye("direction", fields)
        self._add("direction", fields.orientation, self._forward, _QUATERNION)
        self._add("head_direction", fields.head_direction, self._direction)
        self._add("head_direction", fields.head_orientation, self._forward, _QUATERNION)
        self._add("head_direction", fields.head_unity_euler, _forward_of_euler)
        for name in ("origin", "pupil_position", "hand_position"):
            self._add(name, getattr(fields, name), self._position)
        if fields.second_eye:
            self._conditions.append(self._condition(fields.second_eye.valid))
            self._add_eye("second_direction", fields.second_eye)
            self._add("second_origin", fields.second_eye.origin, self._position)
        self.where = self._condition(fields.where)

    def channels(self, cells: Cells) -> Channels:
        """In ROS axes and metres. What belongs to an eye is NaN while that eye is lost."""
        channels = {name: read(cells) for name, read in self._readers.items()}
        eyes = (("direction", "origin", "pupil_position"), ("second_direction", "second_origin"))
        for names, conditions in zip(eyes, self._conditions, strict=False):
            lost = ~cells.holds(conditions) | np.isnan(
                channels.get(names[0], np.zeros((1, 3)))[:, 0]
            )
            for name in channels.keys() & names:
                channels[name][lost] = np.nan
        return channels

    def _used(self, names: list[str]) -> list[str]:
        self.names.update(names)
        return names

    def _condition(self, texts: Sequence[str]) -> list[tuple[str, str, str]]:
        conditions = list(map(self._header.condition, texts))
        self._used([name for name, _, _ in conditions])
        return conditions

    def _add_eye(self, channel: str, eye: Eye) -> None:
        self._add(channel, eye.direction, self._direction)
        self._add(channel, eye.angles, self._from_angles, "xy")
        self._add(channel, eye.pixels, lambda raw: self._on_screen(raw, in_pixels=True), "xy")
        self._add(channel, eye.normalised, lambda raw: self._on_screen(raw, in_pixels=False), "xy")

    def _add(
        self,
        channel: str,
        names: Sequence[str],
        convert: Callable[[Vectors], Vectors],
        parts: str = "xyz",
    ) -> None:
        if names:
            columns = self._used(self._header.vector(names, parts))
            self._readers[channel] = lambda cells: convert(cells.vectors(columns, len(parts)))

    def _direction(self, raw: Vectors) -> Vectors:
        # SRanipal gives -1, -1, -1 for no gaze, which some loggers then mirror in x.
        raw[(np.abs(raw[:, 0]) == 1) & (raw[:, 1] == -1) & (raw[:, 2] == -1)] = np.nan
        direction = axes.unit(axes.to_ros(raw, self._axes))
        if self._fields.always_ahead:
            direction[direction[:, 0] < 0] *= -1
        return direction

    def _from_angles(self, angles: Vectors) -> Vectors:
        degrees = np.degrees(angles) if self._fields.angle_unit == "rad" else angles
        degrees = np.where(np.isfinite(degrees).all(axis=1, keepdims=True), degrees, np.nan)
        if (np.abs(degrees[:, 1]) > 90).mean() > 0.5:
            raise HriError(
                "most elevations lie beyond 90 degrees; check --angle-unit, or for places on a "
                "screen give --pixels X,Y and --screen"
            )
        azimuth, elevation = degrees.T
        if self._fields.projected_angles:
            slope = np.tan(np.radians(elevation)) * np.cos(np.radians(azimuth))
            elevation = np.degrees(np.arctan(slope))
        return axes.from_angles(azimuth, elevation, self._axes)

    def _on_screen(self, points: Vectors, *, in_pixels: bool) -> Vectors:
        if not self._fields.screen:
            raise HriError(
                "its gaze is on a screen. Give the screen's pixels, its size in metres and its "
                f"distance from the eye, such as --screen {screens.EXAMPLE}"
            )
        screen, origin = screens.Screen.parse(self._fields.screen), self._fields.screen_origin
        points = points if origin == "centre" else _measured(points)
        return axes.unit(screen.directions(points / screen.pixels if in_pixels else points, origin))

    def _forward(self, quaternions: Vectors) -> Vectors:
        return axes.rotate(
            axes.quaternions_to_ros(axes.unit(quaternions), self._axes), axes.FORWARD
        )

    def _position(self, raw: Vectors) -> Vectors:
        return axes.to_ros(_measured(raw), self._axes) * self._metres


def read_gaze(
    source: TableReader, fields: GazeFields, *, progress: bool = False, face_forward: bool = True
) -> tuple[GazeStream, Stamps]:
    """The samples in the source's order, without `offset_s`, and each one's place in it."""
    columns = GazeColumns(Header(source.names), fields)
    assert fields.time_unit
    # As text, since beside an empty cell a count of nanoseconds would become an inexact float.
    exact = [columns.time] if fields.time_unit in ("ns", "100ns", "iso") else []
    parts: dict[str, list[Any]] = defaultdict(list)
    untimed: list[int] = []
    for chunk in _kept_rows(source, columns, exact, progress):
        cells = Cells(chunk, source)
        stamps, timed = cells.stamps(columns.time, fields.time_unit)
        untimed += cells.places[~timed].tolist()
        if timed.any():
            cells = cells if timed.all() else Cells(chunk[timed], source)
            found = {"stamps": stamps[timed], "places": cells.places, **columns.channels(cells)}
            for name, values in found.items():
                parts[name].append(values)
    if not parts:
        raise HriError(
            f"no row has a time in '{columns.time}'"
            if untimed
            else "it has a header and no samples"
        )
    if untimed:
        source.notes.append(
            f"dropped {len(untimed)} rows with no time, the first at {source.place} {untimed[0]}"
        )
    stamps, places = (np.concatenate(parts.pop(name)) for name in ("stamps", "places"))
    channels: dict[str, Any] = {name: np.concatenate(parts.pop(name)) for name in list(parts)}
    _join_eyes(channels)
    if np.isnan(channels["direction"]).all():
        raise HriError(f"none of its {len(stamps)} samples has a valid gaze")
    channels = {name: values for name, values in channels.items() if not np.isnan(values).all()}
    if face_forward and not fields.as_is:
        _face_forward(channels)
    stream = GazeStream(stamps, frame_id="", **channels)
    refuse_other_units(stream, fields)
    return stream, places


def _kept_rows(
    source: TableReader, columns: GazeColumns, text: Collection[str], progress: bool
) -> Iterator[pd.DataFrame]:
    """The chunks of rows that meet `where`."""
    kept = 0
    seen: dict[str, dict[str, None]] = {name: {} for name, _, _ in columns.where}
    for chunk in source.read(columns.names, text, progress=progress):
        meets = Cells(chunk, source).holds(columns.where)
        if (kept := kept + int(meets.sum())) > MAX_SAMPLES:
            raise HriError(f"it may have at most {MAX_SAMPLES:,} samples; keep some with --where")
        for name, values in seen.items() if not kept else ():
            values |= dict.fromkeys(map(str, chunk[name].dropna().unique()[:8]))
        yield chunk if meets.all() else chunk[meets]
    if not kept and any(seen.values()):
        held = "; ".join(f"{name} holds {listing(list(seen[name])[:8])}" for name in seen)
        raise HriError(f"no row meets {' and '.join(map(''.join, columns.where))}; {held}")


def _measured(raw: Vectors) -> Vectors:
    """Loggers write zeros until they have a value."""
    known = np.isfinite(raw).all(axis=1, keepdims=True) & raw.any(axis=1, keepdims=True)
    return np.where(known, raw, np.nan)


def _forward_of_euler(degrees: Vectors) -> Vectors:
    return axes.rotate(axes.unity_euler_to_ros(_measured(degrees)), axes.FORWARD)


def _join_eyes(channels: Channels) -> None:
    """Average two eyes. One alone keeps its last offset from the mean, or losing the other would
    look like a saccade."""
    origin = channels.pop("second_origin", None)
    if origin is not None and "origin" in channels:
        channels["origin"] = (channels["origin"] + origin) / 2
    first, second = channels["direction"], channels.pop("second_direction", None)
    if second is None:
        return
    half = (second - first) / 2
    both = np.flatnonzero(np.isfinite(half[:, 0]))
    if len(both):
        half = half[both[np.maximum(np.searchsorted(both, np.arange(len(half)), "right") - 1, 0)]]
    half = np.nan_to_num(half)
    channels["direction"] = axes.unit(np.where(np.isnan(first), second - half, first + half))


def _face_forward(channels: Channels) -> None:
    """Turn the room so that x is where the head mostly points, and y this partner's left."""
    if "head_direction" in channels:
        x, y, _ = np.nanmean(channels["head_direction"], axis=0)
        own = axes.facing(np.arctan2(y, x)).T
        for name in channels.keys() & {"head_direction", "hand_position"}:
            channels[name] = channels[name] @ own
