"""Opening a gaze file, and finding the layout by which to read it."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from hri_active_inference.errors import HriError
from hri_active_inference.geometry.axes import AXES
from hri_active_inference.stamps import to_ns

from .bids import is_bids, open_bids
from .gaze_columns import GazeColumns, without_missing_extras
from .layouts import EYELINK, LAYOUTS, Layout, sent_by_this_package
from .mapping import NS_PER_UNIT, GazeFields
from .tables.cells import Cells, Header, MissingColumnError, TableReader, listing
from .tables.delimited import DelimitedFile
from .tables.eyelink import EyeLinkFile, is_eyelink
from .tables.records import json_records
from .tables.text import open_text
from .tables.workbook import is_workbook

_LONGEST_STEP_NS = to_ns(0.2)  # of a tracker whose export has a choice of units
_DEFINING = ("time", "axes", "direction", "angles", "pixels", "normalised")
_SWITCHES = ("faces_camera", "turn", "as_is", "short_rows")


class UnknownLayoutError(HriError):
    """No known layout fits a file."""


def recognise(path: Path, fields: GazeFields | None) -> tuple[TableReader, Layout]:
    """By `fields` if the file has those columns, and otherwise by its known layout.

    Fields that name no columns add their conditions and switches to that layout.
    """
    source, known = _open(path)
    header, mismatch = Header(source.names), None
    if fields and (fields.by_field or fields.time):
        try:
            GazeColumns(header, fields)
            return source, _as_mapped(fields, known)
        except MissingColumnError as error:
            if fields.time in header:  # meant for this file, and misspelt
                raise
            mismatch, fields = error, GazeFields(screen=fields.screen)
    for layout in known:
        gaze = without_missing_extras(layout.gaze, header, layout.optional)
        try:
            GazeColumns(header, gaze)
        except MissingColumnError:
            continue
        if all(name in header for name in layout.telltale):
            if mismatch:
                source.notes.append(f"it lacks the mapped columns, and is read as: {layout.name}")
            if layout.finer_time_unit and _usual_step_ns(source, gaze) >= _LONGEST_STEP_NS:
                gaze = gaze.model_copy(update={"time_unit": layout.finer_time_unit})
            partner = layout.partner and _adjusted(layout.partner, fields, source.notes)
            gaze = _adjusted(gaze, fields, source.notes)
            return source, replace(layout, gaze=gaze, partner=partner)
    raise UnknownLayoutError(
        mismatch
        or f"its layout is not known. It has: {listing(source.names) or 'no columns'}. Name its "
        f"columns with --time COL --time-unit {'|'.join(NS_PER_UNIT)}; then --direction X,Y,Z or "
        f"--angles AZ,EL with --axes {'|'.join(AXES)}, or --pixels X,Y with --screen; and, if it "
        "has one, --valid COL"
    )


def _open(path: Path) -> tuple[TableReader, Iterable[Layout]]:
    """The file's columns, and the layouts that it might have."""
    if {".xdf", ".xdfz"} & {suffix.lower() for suffix in path.suffixes[-2:]}:
        from .tables.xdf import XdfFile  # few need pyxdf

        xdf = XdfFile(path)
        declared = [
            sent_by_this_package(stream, axes)
            for stream, axes in xdf.declared_axes.items()
            if axes in AXES and f"{stream}.direction_x" in xdf.names
        ]
        # Of two people's streams, only a mapping can say which is meant.
        return xdf, (declared or LAYOUTS) if len(declared) < 2 else ()
    if is_bids(path):
        return open_bids(path)
    if is_workbook(path):
        return DelimitedFile(path), LAYOUTS
    with open_text(path) as file:
        start = file.read(1000)
    if is_eyelink(start):
        return EyeLinkFile(path), [EYELINK]
    is_json = re.match(r"\s*(\{|\[\s*[\[{\]])", start)
    return json_records(path) if is_json else DelimitedFile(path), LAYOUTS


def _as_mapped(fields: GazeFields, known: Iterable[Layout]) -> Layout:
    """A mapping that `info` saved from a known layout is read as that layout is."""
    with suppress(HriError):  # a sidecar that explains too little
        for layout in known:
            if all(getattr(layout.gaze, name) == getattr(fields, name) for name in _DEFINING):
                return replace(layout, name="as mapped", gaze=fields, partner=None, trial=None)
    return Layout("as mapped", fields, axes_are_known=False)


def _adjusted(gaze: GazeFields, by: GazeFields | None, notes: list[str]) -> GazeFields:
    if by is None:
        return gaze
    changes: dict[str, Any] = {name: getattr(gaze, name) or getattr(by, name) for name in _SWITCHES}
    changes |= {"where": gaze.where + by.where, "valid": gaze.valid + by.valid}
    changes["offset_s"] = by.offset_s
    if eye := gaze.second_eye:
        changes["second_eye"] = eye.model_copy(update={"valid": eye.valid + by.valid})
    if gaze.screen and by.screen:
        notes.append(f"it names its own screen, {gaze.screen}, so --screen is not used for it")
    elif gaze.on_screen and not gaze.screen:
        changes |= by.model_dump(include={"screen", "screen_origin"}, exclude_unset=True)
    return gaze.model_copy(update=changes)


def _usual_step_ns(source: TableReader, gaze: GazeFields) -> float:
    assert gaze.time_unit
    columns = GazeColumns(Header(source.names), gaze)
    for chunk in source.read(columns.names):
        cells = Cells(chunk, source)
        steps = np.diff(cells.numbers(columns.time)[cells.holds(columns.where)])
        if (steps > 0).any():
            return float(np.median(steps[steps > 0])) * NS_PER_UNIT[gaze.time_unit]
    return 0.0
