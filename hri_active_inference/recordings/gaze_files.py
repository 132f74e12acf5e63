"""A lab's gaze file, or its folder, as a recording."""

from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from hri_active_inference.errors import HriError
from hri_active_inference.gaze import GazeAxes, GazeStream
from hri_active_inference.stamps import NS_PER_S, to_ns
from hri_active_inference.values import Agent, ObjectEvent, Stamps, Touch

from . import clocks
from .bearings import facing_ahead
from .gaze_columns import GazeColumns, read_gaze
from .layouts import Layout, TrialColumns
from .mapping import GazeFields
from .mixed_rows import MixedRows
from .recognise import UnknownLayoutError, recognise
from .recording import Recording, by_stamp
from .screens import Screen
from .tables.cells import Cells, Header, TableReader
from .tables.delimited import DelimitedFile
from .tables.eyelink import EyeLinkFile
from .tables.text import naming

MAX_RATE_HZ = 5000.0  # beyond this, the time's unit is wrong
_MOST_DAMAGED_SHARE = 0.02  # more short rows are the logger's habit, and no accident
_FEWEST_REPEATS, _MOST_REPEATS = 0.1, 0.85  # shares of the rows
_SUFFIXES = {".csv", ".tsv", ".txt", ".asc", ".json", ".jsonl", ".xdf", ".xdfz", ".gz"}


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
        source, layout = recognise(path, fields)
        sides = {Agent.SELF: layout.gaze, Agent.PARTNER: layout.partner}
        gaze = {
            agent: _stream(source, layout, side, progress) for agent, side in sides.items() if side
        }
        recording = Recording(gaze)
        if layout.trial:
            recording = _with_trial(recording, source, layout.trial, layout.gaze, path.stem)
    notes = [f"{path}: {note}" for note in dict.fromkeys(source.notes)]
    return GazeFile(layout, replace(recording, notes=notes))


def _stream(source: TableReader, layout: Layout, fields: GazeFields, progress: bool) -> GazeStream:
    header = Header(source.names)
    stream, places = _samples(source, fields, progress)
    stream, places = _without_glitches(stream, places, source)
    rows = MixedRows(source, stream, places, header.one(fields.time))
    rows.refuse_several([header.one(name) for name in layout.constant if name in header])
    if not fields.as_is:
        rows.refuse_doubled()
    _refuse_odd_rate(stream, fields, layout.least_rate_hz)
    rows.refuse_jumps()
    if not (layout.axes_are_known or fields.as_is):
        rows.refuse_alternating()
    if layout.names_frames and "frame_id" in header:
        stream = _in_named_frames(stream, places, source)
    stream = facing_ahead(stream, fields, source.notes, axes_are_known=layout.axes_are_known)
    offset_ns = to_ns(fields.offset_s)
    offset_ns += 0 if layout.start_ns is None else layout.start_ns - int(stream.stamp_ns[0])
    return clocks.in_stamp_order(replace(stream, stamp_ns=stream.stamp_ns + offset_ns))


def _samples(source: TableReader, fields: GazeFields, progress: bool) -> tuple[GazeStream, Stamps]:
    """With the checks that a kind of file allows."""
    if isinstance(source, DelimitedFile):
        source.refuse_fused_cells(GazeColumns(Header(source.names), fields).names)
    stream, places = read_gaze(source, fields, progress=progress)
    if isinstance(source, EyeLinkFile) and source.pixels:
        given = Screen.parse(fields.screen).pixels
        if np.abs(np.subtract(given, source.pixels)).max() > 1:
            raise HriError(
                "it was recorded at {:g}x{:g} pixels; give those in --screen".format(*source.pixels)
            )
    if not isinstance(source, DelimitedFile) or fields.short_rows:
        return stream, places
    # A row that lacks a cell may have every later one under the wrong name.
    if (short := np.isin(places, source.short_lines) & stream.valid).any():
        first = places[short.argmax()]
        if short.sum() > max(1, _MOST_DAMAGED_SHARE * stream.valid.sum()) or short.all():
            raise HriError(
                f"{short.sum()} rows have fewer cells than the header has names, the first at line "
                f"{first}, so a cell may stand under the wrong name. Give --short-rows if they "
                "only lack their last cells"
            )
        source.notes.append(
            f"{short.sum()} rows have too few cells and are invalid, the first at line {first}"
        )
        for values in stream.channels().values():
            values[short] = np.nan
    return stream, places


def _without_glitches(
    stream: GazeStream, places: Stamps, source: TableReader
) -> tuple[GazeStream, Stamps]:
    """Without lone rows far off in time, and those of a logger that writes samples twice."""
    repeats = np.diff(stream.stamp_ns, prepend=stream.stamp_ns[0] - 1) == 0
    at = np.flatnonzero(repeats)
    this, last = (np.nan_to_num(stream.direction[rows]) for rows in (at, at - 1))
    repeats[at] = (this == last).all(axis=1)
    # A coarse clock gives a few such rows too, and one that never changes is refused later.
    repeats &= _FEWEST_REPEATS < repeats.mean() < _MOST_REPEATS
    strays = clocks.strays(stream.stamp_ns)
    glitches = {
        "that repeat the one before": repeats,
        "whose time lies far from all others": strays,
    }
    source.notes += [
        f"dropped {rows.sum()} rows {what}, the first at {source.place} {places[rows.argmax()]}"
        for what, rows in glitches.items()
        if rows.any()
    ]
    kept = ~(repeats | strays)
    return (stream, places) if kept.all() else (stream[kept], places[kept])


def _refuse_odd_rate(stream: GazeStream, fields: GazeFields, least_hz: float) -> None:
    steps = np.diff(stream.stamp_ns)
    if (steps == 0).sum() > 0.9 * len(steps):
        raise HriError(f"'{fields.time}' hardly ever changes; was it saved with too few digits?")
    rate_hz = NS_PER_S / float(np.median(np.abs(steps[steps != 0]))) if len(steps) else least_hz
    if not least_hz <= rate_hz <= MAX_RATE_HZ:
        raise HriError(
            f"with '{fields.time}' in {fields.time_unit} it has {rate_hz:.3g} samples a second, "
            "which no such tracker gives; name its columns, with the right --time-unit, or if "
            "its rows are fixations, export the samples"
        )


def _in_named_frames(stream: GazeStream, places: Stamps, source: TableReader) -> GazeStream:
    header = Header(source.names)
    names = [header.one(name) for name in ("frame_id", "axes") if name in header]
    cells = pd.concat(source.read(names, names)).reindex(places).fillna("").replace("n/a", "")
    starts = np.flatnonzero((cells != cells.shift()).any(axis=1)).tolist()
    runs = []
    for start, stop in pairwise([*starts, len(places)]):
        frame_id, kind = [*cells.iloc[start], ""][:2]
        if (axes := GazeAxes.__members__.get(kind.upper() or "UNSPECIFIED")) is None:
            known = ", ".join(GazeAxes.__members__).lower()
            raise HriError(f"{source.place} {places[start]}: axes is '{kind}', not one of {known}")
        runs.append(replace(stream[start:stop], frame_id=frame_id, axes=axes))
    return GazeStream.concatenate(runs)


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
