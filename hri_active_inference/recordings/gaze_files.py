"""A lab's gaze file, or its folder, as a recording."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from hri_active_inference.errors import HriError
from hri_active_inference.gaze import GazeStream
from hri_active_inference.geometry.axes import AXES
from hri_active_inference.stamps import NS_PER_S, to_ns, to_seconds
from hri_active_inference.values import Agent, ObjectEvent, Touch

from . import clocks
from .gaze_columns import GazeColumns, read_gaze, without_missing_extras
from .layouts import LAYOUTS, Layout, TrialColumns, sent_by_this_package
from .mapping import NS_PER_UNIT, GazeFields
from .recording import Recording, by_stamp
from .tables.cells import Cells, Header, MissingColumnError, TableReader, listing
from .tables.delimited import DelimitedFile
from .tables.records import json_records
from .tables.text import naming, open_text
from .tables.workbook import is_workbook

RATE_LIMITS_HZ = (0.9, 5000.0)  # beyond these, the time's unit is wrong
_SUFFIXES = {".csv", ".tsv", ".txt", ".json", ".jsonl", ".xdf", ".xdfz", ".gz"}


class UnknownLayoutError(HriError):
    """No known layout fits a file."""


@dataclass(frozen=True)
class GazeFile:
    """The gaze of the file's own person is self's. Some files also hold a partner and trials."""

    layout: Layout
    recording: Recording


def read_gaze_file(
    path: Path, fields: GazeFields | None = None, *, progress: bool = False
) -> GazeFile:
    """Read by `fields` if the file has those columns, and otherwise by its known layout."""
    if path.is_dir():
        return _read_folder(path, fields, progress)
    with naming(path):
        source, known = _open(path)
        layout = _layout(source, known, fields)
        sides = {Agent.SELF: layout.gaze, Agent.PARTNER: layout.partner}
        gaze = {agent: _stream(source, side, progress) for agent, side in sides.items() if side}
        recording = Recording(gaze)
        if layout.trial:
            recording = _with_trial(recording, source, layout.trial, layout.gaze, path.stem)
    notes = [f"{path}: {note}" for note in dict.fromkeys(source.notes)]
    return GazeFile(layout, replace(recording, notes=notes))


def _open(path: Path) -> tuple[TableReader, Sequence[Layout]]:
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
    if is_workbook(path):
        return DelimitedFile(path), LAYOUTS
    with open_text(path) as file:
        is_json = re.match(r"\s*(\{|\[\s*[\[{\]])", file.read(1000))
    return json_records(path) if is_json else DelimitedFile(path), LAYOUTS


def _layout(source: TableReader, known: Sequence[Layout], fields: GazeFields | None) -> Layout:
    header, mismatch = Header(source.names), None
    if fields:
        try:
            GazeColumns(header, fields)
            return Layout("as mapped", fields)
        except MissingColumnError as error:
            if fields.time in header:  # meant for this file, and misspelt
                raise
            mismatch = error
    for layout in known:
        gaze = without_missing_extras(layout.gaze, header)
        try:
            GazeColumns(header, gaze)
        except MissingColumnError:
            continue
        if all(name in header for name in layout.telltale):
            if mismatch:
                source.notes.append(f"it lacks the mapped columns, and is read as: {layout.name}")
            return replace(layout, gaze=gaze)
    raise UnknownLayoutError(
        mismatch
        or f"its layout is not known. It has: {listing(source.names) or 'no columns'}. Name its "
        f"columns with --time COL --time-unit {'|'.join(NS_PER_UNIT)}, --direction X,Y,Z or "
        f"--angles AZ,EL, --axes {'|'.join(AXES)} and, if it has one, --valid COL"
    )


def _stream(source: TableReader, fields: GazeFields, progress: bool) -> GazeStream:
    stream, places = read_gaze(source, fields, progress=progress)
    steps = np.diff(stream.stamp_ns)
    if (steps == 0).sum() > 0.9 * len(steps):
        raise HriError(f"'{fields.time}' hardly ever changes; was it saved with too few digits?")
    rate_hz = NS_PER_S / float(np.median(np.abs(steps[steps != 0]))) if len(steps) else 1.0
    if not RATE_LIMITS_HZ[0] <= rate_hz <= RATE_LIMITS_HZ[1]:
        raise HriError(
            f"with '{fields.time}' in {fields.time_unit} it has {rate_hz:.3g} samples a second, "
            "which no tracker gives; name its columns, with the right --time-unit"
        )
    if (jumps := (steps < -clocks.MAX_DISORDER_NS) | (steps > clocks.MAX_GAP_NS)).any():
        at = int(jumps.argmax())
        raise HriError(
            f"{source.place} {places[at + 1]}: '{fields.time}' jumps by "
            f"{to_seconds(steps[at]):+.3f} s, as when a clock restarts or rows are sorted by "
            "another column; split the file there, or sort it by time"
        )
    return clocks.in_stamp_order(replace(stream, stamp_ns=stream.stamp_ns + to_ns(fields.offset_s)))


def _with_trial(
    recording: Recording,
    source: TableReader,
    columns: TrialColumns,
    gaze: GazeFields,
    event_id: str,
) -> Recording:
    """The trial lasts as long as the file. A touch is a hand's first contact with the target."""
    header = Header(source.names)
    time, target = header.one(gaze.time), header.one(columns.target)
    hands = {
        Agent.SELF: header.one(columns.self_contact),
        Agent.PARTNER: header.one(columns.partner_contact),
    }
    labels = {key: header.one(name) for key, name in columns.labels.items()}
    texts = [target, *hands.values(), *labels.values()]
    cells = Cells(pd.concat(source.read([time, *texts], texts)), source)
    assert gaze.time_unit
    stamps, timed = cells.stamps(time, gaze.time_unit)
    first = int(timed.argmax())
    object_id = cells.texts(target)[first]
    if not object_id or len(set(np.array(cells.texts(target))[timed])) > 1:
        raise HriError(f"a file is one trial, but its {target} is empty or changes")
    touches = [
        Touch(int(contacts.min()), event_id, agent)
        for agent, hand in hands.items()
        if len(contacts := stamps[timed & (np.array(cells.texts(hand)) == object_id)])
    ]
    start_ns, end_ns = clocks.stream_span_ns(recording.gaze[Agent.SELF])
    notes = {key: cells.texts(name)[first] for key, name in labels.items()}
    event = ObjectEvent(start_ns, event_id, object_id, end_ns - start_ns + 1, labels=notes)
    return replace(recording, events=[event], touches=by_stamp(touches))


def _read_folder(folder: Path, fields: GazeFields | None, progress: bool) -> GazeFile:
    """An export's one gaze file, or a session that has a file for each trial."""
    files: dict[str, GazeFile] = {}
    others = []
    for path in sorted(folder.iterdir()):
        if path.is_file() and path.suffix.lower() in _SUFFIXES and not path.name.startswith("."):
            try:
                files[path.name] = read_gaze_file(path, fields, progress=progress)
            except UnknownLayoutError:
                others.append(path.name)
        if len(files) > 1 and not all(file.layout.trial for file in files.values()):
            raise HriError(f"{folder}: it holds several gaze files; name one, such as {path}")
    if not files:
        raise HriError(f"{folder}: it is no bag, and holds no gaze file of a known layout")
    parts = sorted(
        (file.recording for file in files.values()), key=lambda r: clocks.span_ns(r) or ()
    )
    for before, after in pairwise(part.events[0] for part in parts if part.events):
        if after.stamp_ns < before.stamp_ns + before.duration_ns - 1:
            raise HriError(
                f"{folder}: {before.event_id} and {after.event_id} overlap in time; a folder "
                "must hold one player's files of one session"
            )
    notes = [note for part in parts for note in part.notes]
    notes += [f"{folder}: skipped {', '.join(others)}, with no known layout"] * bool(others)
    joined = Recording(
        gaze={a: GazeStream.concatenate([part.gaze[a] for part in parts]) for a in parts[0].gaze},
        events=[event for part in parts for event in part.events],
        touches=[t for part in parts for t in part.touches or ()] if parts[0].events else None,
        notes=notes,
    )
    return GazeFile(next(iter(files.values())).layout, joined)
