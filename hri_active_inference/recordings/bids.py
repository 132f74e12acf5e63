"""BIDS eye tracking: a table with no header, which its JSON sidecars explain."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Any

from hri_active_inference.errors import HriError
from hri_active_inference.stamps import LAST_STAMP_NS, NS_PER_S, to_seconds

from .layouts import Layout, in_ros_channels, timed_gaze
from .mapping import METRES_PER_UNIT, NS_PER_UNIT
from .screens import Screen
from .tables.delimited import DelimitedFile
from .tables.text import open_text

_SUFFIXES = ("_physio.tsv.gz", "_physio.tsv")
_LEVELS = 4  # the data set, sub-*, ses-* and the data type
_MAX_SIDECAR = 1_000_000  # characters
_POINT = ("x_coordinate", "y_coordinate")
_UNITS = {
    **dict.fromkeys(("pixel", "pixels"), "px"),
    **dict.fromkeys(("degree", "degrees", "°", "dva"), "deg"),
    **dict.fromkeys(("radian", "radians"), "rad"),
    **{"μs": "us", "second": "s", "seconds": "s", "millisecond": "ms", "milliseconds": "ms"},
}
_ORIGINS = {"left top": "top-left", "bottom left": "bottom-left", "center center": "centre"}


def is_bids(path: Path) -> bool:
    return path.name.endswith(_SUFFIXES) and path.name.startswith("sub-")


def open_bids(path: Path) -> tuple[DelimitedFile, Iterator[Layout]]:
    """Its layout is worked out only when asked for, as a user may name the columns instead."""
    sidecar = _sidecar(path, "physio")
    columns = sidecar.get("Columns")
    if not (isinstance(columns, list) and columns and all(isinstance(c, str) for c in columns)):
        raise HriError("BIDS names its columns in a *_physio.json beside or above it; none does")
    if len(set(columns)) < len(columns):
        raise HriError("its sidecar names a column twice")
    source = DelimitedFile(path, columns)
    return source, _layouts(path, sidecar, source)


def _layouts(path: Path, sidecar: dict[str, Any], source: DelimitedFile) -> Iterator[Layout]:
    if not {"timestamp", *_POINT} <= set(source.names):
        return
    name, time_unit = "BIDS eye tracking", _unit(sidecar, "timestamp")
    if time_unit not in NS_PER_UNIT:
        raise HriError(
            "its sidecar gives no known Units for timestamp; name its columns with --time, "
            "--time-unit, and --pixels or --angles"
        )
    start_s = sidecar.get("StartTime", 0)
    if not (
        isinstance(start_s, int | Decimal) and abs(Decimal(start_s)) < to_seconds(LAST_STAMP_NS)
    ):
        raise HriError(f"its StartTime, {start_s!r}, is not seconds")
    if "direction_x" in source.names:
        layout = in_ros_channels(name, "timestamp", time_unit)
    else:
        fields = _point_fields(path, sidecar, source.notes)
        layout = Layout(name, timed_gaze("timestamp", time_unit, **fields))
    yield replace(layout, start_ns=round(start_s * NS_PER_S))


def _point_fields(path: Path, sidecar: dict[str, Any], notes: list[str]) -> dict[str, Any]:
    unit, system = _unit(sidecar, _POINT[0]), sidecar.get("SampleCoordinateSystem")
    if unit == _unit(sidecar, _POINT[1]):
        if system == "gaze-on-screen" and (unit == "px" or unit in METRES_PER_UNIT):
            return {"pixels": _POINT, **_screen(path, unit)}
        if unit in ("deg", "rad"):
            notes.append("BIDS fixes no signs for angles; right and up are taken to be positive")
            is_in_room = system == "gaze-in-world"
            return {"angles": _POINT, "angle_unit": unit, "axes": "unity", "turn": is_in_room}
    raise HriError(
        f"its coordinates are {system} in '{unit}', which gives no direction; name its columns "
        "with --time, --time-unit, and --pixels, --normalised or --angles"
    )


def _screen(path: Path, unit: str) -> dict[str, str]:
    """What the sidecar of the run's events says of it. `--screen` gives what that lacks."""
    shown: Any = _sidecar(path, "events").get("StimulusPresentation")
    fields = {}
    with suppress(TypeError, LookupError):
        corner = " ".join(sorted(shown["ScreenOrigin"]))
        if corner not in _ORIGINS:
            raise HriError(f"its ScreenOrigin, {corner}, is none of {', '.join(_ORIGINS.values())}")
        fields["screen_origin"] = _ORIGINS[corner]
    with suppress(TypeError, LookupError, ValueError):
        width, height = map(float, shown["ScreenSize"])
        distance = shown["ScreenDistance"]
        distance = float(distance[2] if isinstance(distance, list) else distance)
        across, down = (
            map(float, shown["ScreenResolution"])
            if unit == "px"
            else (side / METRES_PER_UNIT[unit] for side in (width, height))
        )
        Screen.parse(screen := f"{across:g}x{down:g},{width:g}x{height:g},{abs(distance):g}")
        fields["screen"] = screen
    if unit != "px" and "screen" not in fields:
        raise HriError(f"gaze in {unit} needs ScreenSize and ScreenDistance in its *_events.json")
    return fields


def _unit(sidecar: dict[str, Any], column: str) -> str:
    entry = sidecar.get(column)
    unit = str(entry.get("Units", "") if isinstance(entry, dict) else "").casefold()
    return _UNITS.get(unit, unit)


def _sidecar(path: Path, suffix: str) -> dict[str, Any]:
    """By BIDS's inheritance: all whose entities the file has, the nearest and fullest last."""
    entities, folders = set(path.name.split("_")[:-1]), []
    for folder in path.absolute().parents[:_LEVELS]:
        folders.append(folder)
        if not folder.name.startswith(("sub-", "ses-")) and not folder.parent.name.startswith(
            ("sub-", "ses-")
        ):
            break
    merged: dict[str, Any] = {}
    for folder in reversed(folders):
        for file in sorted(folder.glob(f"*{suffix}.json"), key=lambda file: len(file.name)):
            *theirs, last = file.stem.split("_")
            if last == suffix and entities.issuperset(theirs):
                merged |= _load(file)
    return merged


def _load(file: Path) -> dict[str, Any]:
    with suppress(ValueError, RecursionError), open_text(file) as text:
        if isinstance(content := json.loads(text.read(_MAX_SIDECAR), parse_float=Decimal), dict):
            return content
    raise HriError(f"its sidecar {file} is not a JSON object of up to {_MAX_SIDECAR:,} characters")
