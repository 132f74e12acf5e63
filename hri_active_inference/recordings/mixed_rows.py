"""Signs that a table's rows are not one person's one recording, and the column that parts them."""

from collections.abc import Callable, Collection
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hri_active_inference.errors import HriError
from hri_active_inference.gaze import GazeStream
from hri_active_inference.stamps import to_seconds
from hri_active_inference.values import Stamps, Vectors

from . import clocks
from .tables.cells import TableReader, listing

_MOST_GROUPS = 100
_FEWEST_SIGNS = 5
_DOUBLED_SHARE = 0.02  # of rows that have the time of the one before, and other gaze
_FLICKER_SHARE = 0.15  # of valid rows that an invalid one follows; blinks give 0.002 to 0.02
_ZIGZAG_DEG, _ZIGZAG_RATIO = 2.0, 4.0

Rows = NDArray[np.intp]


class MixedRows:
    """A source's samples in its order, with each one's place in it."""

    def __init__(self, source: TableReader, stream: GazeStream, places: Stamps, time: str) -> None:
        self._source, self._stream, self._places, self._time = source, stream, places, time

    def refuse_jumps(self) -> None:
        stamps = self._stream.stamp_ns
        if (jumps := _jumps(stamps)).any():
            at = int(jumps.argmax())
            advice = self._advice(lambda groups: not any(_jumps(stamps[g]).any() for g in groups))
            raise HriError(
                f"{self._source.place} {self._places[at + 1]}: '{self._time}' jumps by "
                f"{to_seconds(stamps[at + 1] - stamps[at]):+.3f} s, as when a clock restarts or "
                "rows are sorted by another column; "
                + (advice or "split the file there, or sort it by time")
            )

    def refuse_several(self, names: Collection[str]) -> None:
        """These columns name a face or a recording."""
        if names and (advice := self._advice(lambda _: True, names, most=len(self._places))):
            raise HriError(f"it holds several faces, people or recordings; {advice}")

    def refuse_doubled(self) -> None:
        """A coarse clock also gives rows one time, but no column parts those."""
        count = self._doubled(np.arange(len(self._places)))
        if count >= max(_FEWEST_SIGNS, _DOUBLED_SHARE * len(self._places)) and (
            advice := self._advice(lambda groups: sum(map(self._doubled, groups)) < count / 20)
        ):
            raise HriError(f"{count} rows have the time of another, with other gaze; {advice}")

    def refuse_alternating(self) -> None:
        """Rows of two people or eyes in turn, or of other sensors between those of the gaze."""
        direction, valid = self._stream.direction, self._stream.valid
        if _zigzags(direction[valid]):
            advice = self._advice(lambda gs: not any(_zigzags(direction[g[valid[g]]]) for g in gs))
            raise HriError(
                "its gaze leaps to and fro from row to row, as when rows of two people or eyes "
                f"alternate; {advice or 'keep one with --where, or give --as-is if this is right'}"
            )
        flickers = (valid[:-1] & ~valid[1:]).sum()
        if flickers >= max(_FEWEST_SIGNS, _FLICKER_SHARE * valid.sum()) and (
            advice := self._advice(lambda groups: _has_other_sensors(valid, groups))
        ):
            raise HriError(
                f"rows with no gaze lie between its samples, as those of other sensors do; "
                f"{advice}, or give --as-is if they are lost gaze"
            )

    def _doubled(self, rows: Rows) -> int:
        stamps, direction = self._stream.stamp_ns[rows], self._stream.direction[rows]
        at = np.flatnonzero(np.diff(stamps) == 0)
        return int((np.nan_to_num(direction[at]) != np.nan_to_num(direction[at + 1])).any(1).sum())

    def _advice(
        self,
        mends: Callable[[list[Rows]], bool],
        names: Collection[str] = (),
        most: int = _MOST_GROUPS,
    ) -> str:
        """How to keep one group of rows, by the column with the fewest groups that `mends`."""
        columns = self._columns(names or self._source.names, most)
        for name in sorted(columns, key=lambda name: len(columns[name].cat.categories)):
            cells = columns[name].reset_index(drop=True)
            groups: dict[Any, Any] = dict(cells.groupby(cells, observed=True).indices)
            if len(groups) > 1 and mends(list(groups.values())):
                best = max(groups, key=lambda value: self._stream.valid[groups[value]].sum())
                return (
                    f"its column {name} holds {listing(list(groups)[:8])}. Keep one with "
                    f"--where '{name}=={best}'"
                )
        return ""

    def _columns(self, names: Collection[str], most: int) -> dict[str, "pd.Series[Any]"]:
        """Those with few values, for the rows that are samples."""
        parts: dict[str, list[pd.Series[Any]]] = {name: [] for name in names}
        values: dict[str, set[Any]] = {name: set() for name in names}
        try:
            for chunk in self._source.read(names, names):
                for name in list(parts):
                    parts[name].append(chunk[name])
                    values[name].update(chunk[name].dropna().unique())
                    if len(values[name]) > most:
                        del parts[name]
        except HriError:  # an XDF file's streams have no rows in common
            return {}
        return {
            name: pd.concat(chunks).reindex(self._places).fillna("").astype(str).astype("category")
            for name, chunks in parts.items()
            if len(values[name]) and not name.endswith("\0")
        }


def _jumps(stamps: Stamps) -> NDArray[np.bool_]:
    steps = np.diff(stamps)
    return np.asarray((steps < -clocks.MAX_DISORDER_NS) | (steps > clocks.MAX_GAP_NS))


def _zigzags(directions: Vectors) -> bool:
    """Whether a sample is far from the next, and near the one after that."""
    if len(directions) < 4 * _FEWEST_SIGNS:
        return False
    some = directions[:100_000]
    one, two, three = (
        np.degrees(np.median(np.linalg.norm(some[step:] - some[:-step], axis=1)))
        for step in (1, 2, 3)
    )
    return bool(one > max(_ZIGZAG_DEG, _ZIGZAG_RATIO * min(two, three)))


def _has_other_sensors(valid: NDArray[np.bool_], groups: list[Rows]) -> bool:
    """One group has all the gaze, and the others have most of the rows that lack it."""
    with_gaze = [rows for rows in groups if valid[rows].any()]
    return len(with_gaze) == 1 and bool((~valid[with_gaze[0]]).sum() < (~valid).sum() / 2)
