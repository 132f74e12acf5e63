"""Named columns as a gaze stream. Known layouts and users' mappings both come through here."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from hri_active_inference.errors import HriError
from hri_active_inference.gaze import GazeStream
from hri_active_inference.geometry import axes
from hri_active_inference.values import Stamps, Vectors

from .mapping import METRES_PER_UNIT, Eye, GazeFields
from .tables.cells import Cells, Header, TableReader

Channels = dict[str, Vectors]
_QUATERNION = "xyzw"
_RARE = {"origin", "pupil_position", "hand_position", "head_orientation", "head_unity_euler"}


def without_missing_extras(fields: GazeFields, header: Header) -> GazeFields:
    """Logs of one layout differ in what they hold beside the direction."""

    def lacking(section: Eye) -> dict[str, Any]:
        named = {name: getattr(section, name, ()) for name in _RARE}
        return {name: () for name, vector in named.items() if vector and not header.has(vector)}

    second = fields.second_eye and fields.second_eye.model_copy(update=lacking(fields.second_eye))
    return fields.model_copy(update=lacking(fields) | {"second_eye": second})


class GazeColumns:
    """Where a source keeps what `fields` names. Raises `MissingColumnError` if it lacks any."""

    def __init__(self, header: Header, fields: GazeFields) -> None:
        if not (fields.time and fields.time_unit and fields.axes and fields.by_field):
            raise HriError("a mapping of gaze needs time, time_unit, axes, and direction or angles")
        self._header, self._fields, self._axes = header, fields, fields.axes
        self._metres = METRES_PER_UNIT[fields.length_unit or "m"]
        self.time = header.one(fields.time)
        self.names = {self.time}
        self._readers: dict[str, Callable[[Cells], Vectors]] = {}
        self._conditions = [self._valid(fields)]
        if fields.angles:
            angles = self._used([header.one(name) for name in fields.angles])
            self._readers["direction"] = lambda cells: self._from_angles(cells.vectors(angles))
        self._add("direction", fields.direction, self._direction)
        self._add("direction", fields.orientation, self._forward, _QUATERNION)
        self._add("head_direction", fields.head_direction, self._direction)
        self._add("head_direction", fields.head_orientation, self._forward, _QUATERNION)
        self._add("head_direction", fields.head_unity_euler, _forward_of_euler)
        for name in ("origin", "pupil_position", "hand_position"):
            self._add(name, getattr(fields, name), self._position)
        if fields.second_eye:
            self._conditions.append(self._valid(fields.second_eye))
            self._add("second_direction", fields.second_eye.direction, self._direction)
            self._add("second_origin", fields.second_eye.origin, self._position)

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

    def _valid(self, eye: Eye) -> list[tuple[str, str, str]]:
        conditions = list(map(self._header.condition, eye.valid))
        self._used([name for name, _, _ in conditions])
        return conditions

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
            raise HriError("most elevations lie beyond 90 degrees; are these columns angles?")
        return axes.from_angles(degrees[:, 0], degrees[:, 1], self._axes)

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
    for chunk in source.read(columns.names, exact, progress=progress):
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
    if face_forward:
        _face_forward(channels)
    return GazeStream(stamps, frame_id="", **channels), places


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
