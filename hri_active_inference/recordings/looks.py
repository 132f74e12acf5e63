"""A table of looks: one row for each, with its start, its end and its object."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from hri_active_inference.errors import HriError
from hri_active_inference.stamps import LAST_STAMP_NS, to_ns, to_seconds
from hri_active_inference.values import FACE, Agent, Look

from . import clocks
from .recording import Recording, by_stamp
from .tables.frames import read_table
from .tables.text import naming

_NAMES = {
    "start": ("start", "start_s", "start_time", "begin", "onset"),
    "end": ("end", "end_s", "end_time", "stop", "offset"),
    "object": ("object", "object_id", "aoi", "target"),
}
_WHO = "who"
_LARGEST_BYTES = 50_000_000  # an hour of a pair's looks has about 0.2 MB
_LONGEST_USUAL_LOOK_S, _ENOUGH_TO_TELL = 15.0, 10
_SLIGHT_OVERLAP_S, _MOST_OVERLAPPING = 0.2, 0.2


def is_looks_table(path: Path) -> bool:
    if not path.is_file() or path.stat().st_size > _LARGEST_BYTES:
        return False
    try:
        return len(_columns(read_table(path))) == len(_NAMES)
    except HriError:
        return False


def read_looks(path: Path | str, where: Collection[str] = ()) -> Recording:
    """Times are seconds. The looks are self's, unless a column `who` names two people."""
    path = Path(path)
    table = read_table(path, text=[*_NAMES["object"], _WHO], where=where)
    with naming(path):
        columns = _columns(table)
        if missing := [name for name in _NAMES if name not in columns]:
            raise HriError(
                f"a table of looks needs {' and '.join(missing)}; it has {', '.join(table.columns)}"
            )
        lines = np.array(table.attrs["lines"], np.int64)
        rows = pd.DataFrame(
            {name: _seconds(table[columns[name]], lines) for name in ("start", "end")}
        )
        for line in lines[rows["end"] < rows["start"]]:
            raise HriError(f"line {line}: the look ends before it starts")
        rows["object"] = _spelt_alike(table[columns["object"]])
        rows["agent"], notes = _agents(table, lines)
        is_look = (rows["object"] != "") & (rows["end"] > rows["start"])
        if not is_look.any():
            raise HriError("it has no look with an object and a length")
        rows = rows[is_look].sort_values(["start", "end"], kind="stable")
        _check_times(rows, table.drop(columns=[*columns.values()]))
    if not is_look.all():
        notes.append(f"skipped {(~is_look).sum()} rows with no object or no length")
    looks = [
        Look(to_ns(start), Agent(agent), name, valid_for_ns=max(1, to_ns(end) - to_ns(start)))
        for start, end, name, agent in rows.to_numpy().tolist()
    ]
    return Recording(other_inputs=by_stamp(looks), notes=[f"{path}: {note}" for note in notes])


def with_table_of_looks(
    recording: Recording, path: Path, offset_ns: int, where: Collection[str] = ()
) -> Recording:
    """The table's looks in place of any others. `offset_ns` was added to the recording's clock."""
    table = clocks.shifted(read_looks(path, where), offset_ns)
    if not table.looks_of(Agent.PARTNER):
        raise HriError(f"{path}: it needs a column `who` that names both people")
    own, other = clocks.span_ns(table), clocks.span_ns(recording)
    if own and other and (own[1] < other[0] or other[1] < own[0]):
        raise HriError(
            f"{path}: its looks begin at {to_seconds(own[0] - offset_ns):.3f} s and the recording "
            f"at {to_seconds(other[0] - offset_ns):.3f} s, and they never overlap; use one clock"
        )
    notes = [*recording.notes, *table.notes]
    if replaced := len(recording.of(Look)):
        notes.append(f"{path} replaces {replaced} recorded looks")
    return replace(recording.with_looks(table.of(Look)), windows=(), outputs=(), notes=notes)


def _columns(table: pd.DataFrame) -> dict[str, str]:
    found = {role: [name for name in names if name in table] for role, names in _NAMES.items()}
    return {role: names[0] for role, names in found.items() if names}


def _seconds(cells: "pd.Series[float]", lines: np.ndarray) -> "pd.Series[float]":
    seconds = pd.to_numeric(cells, errors="coerce").astype(float)
    for row in np.flatnonzero(~(seconds.abs() <= to_seconds(LAST_STAMP_NS))):
        cell = "empty" if pd.isna(cells.iloc[row]) else f"'{cells.iloc[row]}'"
        raise HriError(f"line {lines[row]}: {cells.name} is {cell}, but must be a time in seconds")
    return seconds


def _spelt_alike(cells: "pd.Series[str]") -> "pd.Series[str]":
    """`Cup` and `cup` are one name, spelt as where it first stands."""
    names = cells.fillna("").astype(str)
    folded = names.str.casefold()
    return names.groupby(folded).transform("first").mask(folded == FACE, FACE)


def _agents(table: pd.DataFrame, lines: np.ndarray) -> tuple[list[Agent], list[str]]:
    """Whose each row is, and a note if that was a choice."""
    if _WHO not in table:
        return [Agent.SELF] * len(table), []
    people = table[_WHO].fillna("").astype(str).str.casefold()
    for line in lines[people == ""]:
        raise HriError(f"line {line}: who is empty")
    # Self and the partner keep their names. Others are taken in the order in which they come.
    names = sorted(people.unique(), key=lambda name: (name != "self", name == "partner"))
    if len(names) > len(Agent):
        raise HriError(
            f"who names {len(names)} people ({', '.join(names[:5])}); keep one pair's rows "
            "with --where"
        )
    sides = dict(zip(names, Agent, strict=False))
    notes = []
    if len(names) == len(Agent) and {"self", "partner"}.isdisjoint(names):
        notes.append(f"'{names[0]}' comes first and is taken as self, '{names[1]}' as the partner")
    return [sides[name] for name in people], notes


def _check_times(rows: pd.DataFrame, others: pd.DataFrame) -> None:
    usual_s = (rows["end"] - rows["start"]).median()
    if len(rows) >= _ENOUGH_TO_TELL and usual_s > _LONGEST_USUAL_LOOK_S:
        raise HriError(
            f"its usual look lasts {usual_s:g}; times must be seconds, not milliseconds or frames"
        )
    earlier_end = rows.groupby("agent")["end"].shift()
    overlapping = (rows["start"] < earlier_end - _SLIGHT_OVERLAP_S).sum()
    if overlapping > max(_ENOUGH_TO_TELL, _MOST_OVERLAPPING * len(rows)):
        varying = [str(name) for name in others if name != _WHO and others[name].nunique() > 1]
        example = f", such as --where {varying[0]}=={others[varying[0]].iloc[0]}" if varying else ""
        raise HriError(
            f"{overlapping} of its {len(rows)} looks begin before that person's last has ended, "
            f"as when it holds several people or sessions. Name the two people in a column `who`, "
            f"and keep one session's rows{example}"
        )
