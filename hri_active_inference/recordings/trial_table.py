"""A table of trials as labs keep it, brought to the names and the order that are documented."""

import difflib
import re
from pathlib import Path
from typing import Any

import pandas as pd

from hri_active_inference.errors import HriError
from hri_active_inference.values import Agent

from .tables.frames import read_table
from .tables.text import naming

SESSION_COLUMNS = ("pair", "session", "participant", "partner")
TOUCH_COLUMNS = frozenset(f"{agent.value}_{kind}" for agent in Agent for kind in ("touched", "rt"))
COLUMNS = TOUCH_COLUMNS | {
    *("t_onset", "t_offset", "duration", "object_id", "event_id", "prior", "features"),
    *("frame_id", "x", "y", "z"),
}
_BLOCK_COLUMNS = ("block", "run", "phase", "condition")  # in these, trials may be counted anew
_RENAMED = {
    "onset": "t_onset",  # as in BIDS
    **{f"a_{kind}": f"self_{kind}" for kind in ("touched", "rt")},
    **{f"b_{kind}": f"partner_{kind}" for kind in ("touched", "rt")},
    **{name.replace("_", ""): name for name in COLUMNS if "_" in name},
}
# These stay labels too.
_SYNONYMS = {
    name + end: meaning
    for meaning, names in {
        "pair": ("pair", "dyad", "couple"),
        "session": ("session",),
        "participant": ("participant", "subject"),
        "trial": ("trial",),
        "block": ("block",),
    }.items()
    for name in names
    for end in ("", "id", "_id", "_no", "_nr", "_num", "_number", "_index")
}
_TEXT = {
    *("features", "condition", "partner", "objectid", "eventid", "frameid"),
    *(name for name, meaning in _SYNONYMS.items() if meaning in SESSION_COLUMNS),
}
_TIME_WITH_UNIT = re.compile(r"(t_onset|t_offset|duration|(?:self|partner|a|b)_rt)[\W_]+(m?s)\W*")
_SAYS_WHO_TOUCHED = re.compile(r"(self|partner|^a_|^b_).*touch|touch.*(self|partner|_a$|_b$)")


def read_trial_table(path: Path) -> tuple[pd.DataFrame, list[str]]:
    """Its trials, indexed by their lines, and notes for the user."""
    table = read_table(path, text=_TEXT)
    table = table.set_axis(list(table.attrs.pop("lines")))
    table = _in_seconds(table)
    for name, meaning in _RENAMED.items():
        if meaning not in table and (name != "onset" or "duration" in table):
            table = table.rename(columns={name: meaning})
    for name, meaning in _SYNONYMS.items():
        if name in table and meaning not in table:
            table[meaning] = table[name]
    if "object_id" not in table:
        return table, []
    with naming(path):
        _refuse_misspelt(list(table.columns))
    notes = _fill_down(table)
    is_trial = table[[name for name in table.columns if name in COLUMNS]].notna().any(axis=1)
    if not is_trial.all():
        notes.append(
            f"skipped {(~is_trial).sum()} rows with no object, time or touch, the first at line "
            f"{is_trial.idxmin()}"
        )
    return table[is_trial], [f"{path}: {note}" for note in notes]


def trial_order(rows: pd.DataFrame) -> "pd.Index[Any]":
    """The lines of one session's rows in the order of their trials.

    Refuses rows whose trial numbers or onsets show that they are of several sessions.
    """
    if "t_onset" in rows and rows["t_onset"].is_monotonic_increasing:
        return rows.index
    if "trial" not in rows:
        return rows.index
    is_numbered = rows["trial"].astype(str).str.fullmatch(r"\d+(\.\d+)?").fillna(False)
    if not is_numbered.any():
        is_numbered = rows["trial"].notna()
    order = _by_number(rows[is_numbered]) if is_numbered.any() else rows.index
    if is_numbered.all():
        return order
    if not order.is_monotonic_increasing:
        raise HriError(
            f"line {is_numbered.idxmin()} has no number in trial, and the other rows are not in "
            "order; number it, or sort the rows"
        )
    return rows.index


def _by_number(rows: pd.DataFrame) -> "pd.Index[Any]":
    keys = pd.DataFrame({"trial": _rank(rows["trial"])})
    for name in _BLOCK_COLUMNS:
        if name in rows and _restarts(keys, rows).any():
            keys.insert(len(keys.columns) - 1, name, _rank(rows[name]))
    if (again := _restarts(keys, rows)).any():
        others = (name for name in rows.columns if name not in COLUMNS and name not in keys)
        apart = [n for n in others if not _restarts(keys.assign(by=_rank(rows[n])), rows).any()]
        column = repr(min(apart, key=lambda name: rows[name].nunique())) if apart else "a column"
        number = str(rows["trial"][again].iloc[0]).removesuffix(".0")
        raise HriError(
            f"line {again.idxmax()}: trial {number} comes again, so these "
            f"rows are not one run of trials. If {column} tells pairs or sessions apart, name it "
            "`pair` or `session` and fill it in every row; if blocks of one session, `block`"
        )
    return keys.sort_values(list(keys.columns), kind="stable").index


def _restarts(keys: pd.DataFrame, rows: pd.DataFrame) -> "pd.Series[bool]":
    """Rows in a run may share a trial's number if they are of different objects."""
    is_new_run = (keys != keys.shift()).any(axis=1)
    return (keys.duplicated() & is_new_run) | keys.assign(of=rows["object_id"]).duplicated()


def _rank(cells: "pd.Series[Any]") -> "pd.Series[Any]":
    """Numbers count as such, also as 007 or T7. Other names go by their first row."""
    if pd.api.types.is_numeric_dtype(cells) and cells.notna().all():
        return cells
    parts = cells.astype(str).str.extract(r"^(\D*)(\d{1,15})$")
    if parts.notna().all(axis=None) and parts[0].nunique() == 1:
        return parts[1].astype("int64")
    return pd.Series(pd.factorize(cells)[0], cells.index)


def _in_seconds(table: pd.DataFrame) -> pd.DataFrame:
    """Columns of times whose names end in their unit, such as `self_rt (ms)`."""
    for name in table.columns:
        found = _TIME_WITH_UNIT.fullmatch(name)
        if found and found[1] not in table and pd.api.types.is_numeric_dtype(table[name]):
            table = table.rename(columns={name: found[1]})
            table[found[1]] = table[found[1]] / (1000 if found[2] == "ms" else 1)
    return table


def _refuse_misspelt(names: list[str]) -> None:
    """A misspelt column would become a label, and what it says would be unknown."""
    absent = sorted((TOUCH_COLUMNS | {"t_onset", "t_offset", "features"}).difference(names))
    has_touches = not TOUCH_COLUMNS.isdisjoint(names)
    for name in (name for name in names if name not in COLUMNS):
        meant = difflib.get_close_matches(name, absent, 1, cutoff=0.87)
        if meant or (not has_touches and _SAYS_WHO_TOUCHED.search(name)):
            raise HriError(
                f"the column '{name}' would be only a label; name it "
                f"{meant[0] if meant else 'self_touched or partner_touched'} if that is meant, "
                "and otherwise something less like it"
            )


def _fill_down(table: pd.DataFrame) -> list[str]:
    """Merged cells, and people who type, name a pair or a block only in its first row."""
    notes = []
    for name in (*SESSION_COLUMNS, *_BLOCK_COLUMNS):
        if name in table and len(table) and (filled := table[name].notna()).iloc[0]:
            is_sparse = filled.mean() <= 1 / 3 and not (filled & filled.shift()).any()
            # One word alone, such as `practice`, may be meant for its own rows only.
            is_heading = name in ("pair", "session", "participant") or table[name].nunique() > 1
            if is_heading and not filled.all() and (is_sparse or table[name].dropna().is_unique):
                table[name] = table[name].ffill()
                notes.append(f"each empty cell of {name} is read as the one above it")
    return notes
