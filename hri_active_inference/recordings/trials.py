"""A table of trials as events and touches."""

import math
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from hri_active_inference.errors import HriError
from hri_active_inference.stamps import LAST_STAMP_NS, to_ns, to_seconds
from hri_active_inference.values import Agent, ObjectEvent, Pose, Touch

from .recording import Recording, by_stamp
from .tables.cells import TRUTH_WORDS, loosely
from .tables.text import naming
from .trial_table import COLUMNS, TOUCH_COLUMNS, read_trial_table, trial_order

UNTIMED_LABEL = "untimed_touch"  # names who touched at an unknown time; their stamp is the end
_LATEST_TOUCH_S = 10.0  # after the trial's end; a later one is in the wrong unit

Row = Mapping[Any, Any]  # without its empty cells


def read_trials(path: Path | str) -> Recording:
    """One event for each row. Times are seconds; columns that mean nothing here become labels."""
    path = Path(path)
    table, notes = read_trial_table(path)
    recording = trials_from(table, path)
    with naming(path):
        if "pair" in table and (pairs := table["pair"].dropna().map(loosely).nunique()) > 1:
            raise HriError(f"it holds the trials of {pairs} pairs; give one pair's rows")
        trial_order(table)
    return replace(recording, notes=[*notes, *recording.notes])


def trials_from(table: pd.DataFrame, path: Path) -> Recording:
    """The same for rows of `read_trial_table`."""
    events: dict[str, ObjectEvent] = {}
    touches: list[Touch] = []
    with naming(path):
        _check_columns(table)
        reports_touches = not TOUCH_COLUMNS.isdisjoint(table.columns)
        showings = set()
        for line, cells in zip(table.index, table.to_dict("records"), strict=True):
            row = {name: cell for name, cell in cells.items() if not pd.isna(cell)}
            try:
                event, made = _trial(row, table, str(len(events) + 1))
                if event.event_id in events or (event.stamp_ns, event.object_id) in showings:
                    raise HriError(
                        "it repeats an earlier trial's event_id, or its onset and object"
                    )
            except HriError as error:
                raise HriError(f"line {line}: {error}") from None
            events[event.event_id] = event
            showings.add((event.stamp_ns, event.object_id))
            touches += made
    untimed = sum(UNTIMED_LABEL in event.labels for event in events.values())
    note = f"{path}: {untimed} trials have a touch with no reaction time; it is put at their end"
    return Recording(
        events=by_stamp(events.values()),
        touches=by_stamp(touches) if reports_touches else None,
        notes=[note] if untimed else [],
    )


def _check_columns(table: pd.DataFrame) -> None:
    names = set(table.columns)
    needed = [("t_onset",), ("t_offset", "duration"), ("object_id",)]
    if names & TOUCH_COLUMNS:
        needed += [(f"{agent.value}_touched", f"{agent.value}_rt") for agent in Agent]
    if missing := [" or ".join(either) for either in needed if names.isdisjoint(either)]:
        raise HriError(
            f"a table of trials needs {', and '.join(missing)}; it has {', '.join(table.columns)}"
        )
    if table.empty:
        raise HriError("it has a header and no trials")


def _trial(row: Row, table: pd.DataFrame, number: str) -> tuple[ObjectEvent, list[Touch]]:
    onset_ns = to_ns(_number(row, "t_onset"))
    if "t_offset" in row or "duration" not in table:
        duration_ns = to_ns(_number(row, "t_offset")) - onset_ns
    else:
        duration_ns = to_ns(_number(row, "duration"))
    if duration_ns <= 0:
        raise HriError("the trial must end after its onset")
    if "object_id" not in row:
        raise HriError("object_id is empty")
    prior = _number(row, "prior") if "prior" in row else None
    if prior is not None and not 0 <= prior <= 1:
        raise HriError(f"prior is {prior:g}, but must lie from 0 to 1")
    pose = Pose()
    if "frame_id" in row:
        pose = Pose(row["frame_id"], (_number(row, "x"), _number(row, "y"), _number(row, "z")))
    event_id = row.get("event_id", number)
    labels = {name: _label(cell) for name, cell in row.items() if name not in COLUMNS}
    touches = []
    for agent in Agent:
        if not _touched(row, table, agent):
            continue
        if f"{agent.value}_rt" in row:
            rt_ns = _reaction_ns(row, agent, duration_ns)
        else:
            rt_ns = duration_ns
            labels[UNTIMED_LABEL] = "both" if UNTIMED_LABEL in labels else agent.value
        touches.append(Touch(onset_ns + rt_ns, event_id, agent))
    features = tuple(filter(None, map(str.strip, _label(row.get("features", "")).split("|"))))
    event = ObjectEvent(
        onset_ns, event_id, row["object_id"], duration_ns, pose, prior, features, labels
    )
    return event, touches


def _touched(row: Row, table: pd.DataFrame, agent: Agent) -> bool:
    flag, rt = f"{agent.value}_touched", f"{agent.value}_rt"
    if flag not in table:
        if rt in row and _number(row, rt) <= 0:
            raise HriError(
                f"{rt} is {_label(row[rt])}, which may stand for no response; leave such cells "
                f"empty, or add the column {flag} with 0 and 1"
            )
        return rt in row
    touched = TRUTH_WORDS.get(_label(row.get(flag, "")).lower())
    if touched is None:
        raise HriError(f"{flag} is '{_label(row.get(flag, ''))}', but must be 0 or 1")
    if not touched and rt in row and not isinstance(row[rt], str) and row[rt] > 0:
        raise HriError(f"{rt} is given although {flag} is 0")
    return touched


def _reaction_ns(row: Row, agent: Agent, duration_ns: int) -> int:
    name = f"{agent.value}_rt"
    rt_s, duration_s = _number(row, name), to_seconds(duration_ns)
    if not 0 <= rt_s <= duration_s + _LATEST_TOUCH_S:
        raise HriError(
            f"{name} is {rt_s:g} in a trial of {duration_s:g} s; it must be seconds from the onset"
        )
    return to_ns(rt_s)


def _number(row: Row, name: str) -> float:
    if name not in row:
        raise HriError(f"{name} is empty")
    try:
        value = float(row[name])
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise HriError(f"{name} is '{row[name]}', which is not a number")
    if abs(value) > to_seconds(LAST_STAMP_NS):
        raise HriError(f"{name} is {value:g}, which is too large; times are in seconds")
    return value


def _label(cell: Any) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
