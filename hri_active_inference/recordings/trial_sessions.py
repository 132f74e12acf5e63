"""A table that holds the trials of a whole study, cut into sessions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from hri_active_inference.errors import HriError

from .recording import Recording
from .tables.cells import loosely
from .tables.text import naming
from .trial_table import SESSION_COLUMNS, read_trial_table, trial_order
from .trials import trials_from

_MOST_NAMED_COLUMNS = 12
_UNTIMED_TRIAL_S = 60.0  # longer than any reaction, so that rows are learned one after another


@dataclass(frozen=True)
class TableSession:
    suffix: str  # to the table's name, such as /pair1/human
    recording: Recording
    timed: bool  # False: only the order of its trials is known


def read_sessions(path: Path) -> Iterator[TableSession]:
    table, notes = read_trial_table(path)
    if "object_id" not in table:
        raise HriError(
            f"{path}: a table of trials needs object_id, self_touched and partner_touched; "
            f"it has {', '.join(table.columns[:_MOST_NAMED_COLUMNS])}"
            f"{', …' * (table.shape[1] > _MOST_NAMED_COLUMNS)}. "
            "Gaze files go through `hri-aif import` first"
        )
    timed = "t_onset" in table
    for suffix, rows in _sessions(table):
        with naming(path):
            rows = rows.loc[trial_order(rows)]
        if not timed:
            onsets = 2 * _UNTIMED_TRIAL_S * np.arange(1, len(rows) + 1)
            rows = rows.assign(t_onset=onsets, t_offset=onsets + _UNTIMED_TRIAL_S)
        recording = trials_from(rows, path)
        # Their one note is about times, which mean nothing without onsets.
        notes += recording.notes if timed else ()
        yield TableSession(suffix, replace(recording, notes=notes), timed)
        notes = []


def _sessions(table: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    names = [name for name in (*SESSION_COLUMNS, "condition") if name in table]
    cells = table[names].fillna("")
    folded = cells.map(loosely)
    keys = [name for name in names if folded[name].nunique() > 1]
    if "condition" in keys:
        # Blocks of a condition are sessions, unless others are named. Mixed conditions are not.
        people = [folded[name] for name in keys[:-1]] or np.zeros(len(table))
        blocks = folded["condition"] != folded["condition"].groupby(people).shift()
        if "session" in keys or folded[blocks].duplicated().any():
            keys.pop()
    if not keys:
        yield "", table
        return
    for _, rows in folded.groupby(keys, sort=False):
        spelt = cells.loc[rows.index[0], keys]
        yield "".join(f"/{cell}" for cell in spelt if cell), table.loc[rows.index]
