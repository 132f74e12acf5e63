"""One channel of one partner, put in order however its samples arrive."""

from math import isfinite, isnan, sqrt

import numpy as np

from hri_active_inference.jit import kernel
from hri_active_inference.values import Stamps, Vectors

NEVER = int(np.iinfo(np.int64).min)
# The rate limit, 5 kHz: each slot of stamp time keeps its earliest samples only.
SLOT_NS, SLOT_SAMPLES = 20_000_000, 100
_FARTHEST_M = 1e6


class SampleLog:
    """Samples sorted by stamp, then by value, each once; an invalid one is all NaN.

    What it holds does not depend on the order or the chunks in which samples were added.
    """

    def __init__(self, *, is_direction: bool) -> None:
        self._is_direction = is_direction
        self._stamps, self._values = np.empty(0, np.int64), np.empty((0, 3))
        self._changed = np.empty(0, np.int64)
        self._start = self._settled = self._stop = 0
        self._last_valid = np.full(3, np.nan)

    def __len__(self) -> int:
        return self._stop - self._start

    def add(self, stamps: Stamps, values: Vectors) -> int:
        """Take samples later than the settled ones. Returns how many the rate limit refused."""
        self._make_room(len(stamps))
        first, self._stop = self._stop, self._stop + len(stamps)
        self._stamps[first : self._stop], self._values[first : self._stop] = stamps, values
        _clean(self._values[first : self._stop], self._is_direction)
        if _in_order(self._stamps[self._start : self._stop], first - self._start):
            return 0
        return self._sort(first)

    def settle(self, until_ns: int) -> tuple[Stamps, Vectors, Stamps]:
        """Make the samples up to a stamp final, and return all the final ones.

        They come as stamps, values, and for each sample the stamp of the newest valid one so far
        that differed from the valid one before it (`NEVER` if none did).
        """
        self._settled = _mark_changes(
            self._stamps[: self._stop],
            self._values,
            self._changed,
            self._last_valid,
            self._settled,
            until_ns,
        )
        rows = slice(self._start, self._settled)
        return self._stamps[rows], self._values[rows], self._changed[rows]

    def forget(self, before_ns: int) -> None:
        """Drop the settled samples before a stamp, except the newest of them."""
        older = int(self._stamps[self._start : self._settled].searchsorted(before_ns))
        self._start += max(0, older - 1)

    def _make_room(self, count: int) -> None:
        if self._stop + count <= len(self._stamps):
            return
        size, rows = 2 * len(self) + count + 256, slice(self._start, self._stop)
        kept = self._stamps[rows], self._values[rows], self._changed[rows]
        self._stamps, self._values = np.empty(size, np.int64), np.empty((size, 3))
        self._changed = np.empty(size, np.int64)
        self._start, self._settled, self._stop = 0, self._settled - self._start, len(self)
        for new, old in zip((self._stamps, self._values, self._changed), kept, strict=True):
            new[: len(old)] = old

    def _sort(self, first_new: int) -> int:
        """Sort from the slot of the earliest new sample on. Settled samples keep their rows."""
        slot_ns = self._stamps[first_new : self._stop].min() // SLOT_NS * SLOT_NS
        first = self._start + int(self._stamps[self._start : first_new].searchsorted(slot_ns))
        stamps, values = self._stamps[first : self._stop], self._values[first : self._stop]
        keys = np.column_stack([values.view(np.int64), stamps])
        order = np.lexsort(keys.T)
        keys = keys[order]
        order = order[np.append(True, (keys[1:] != keys[:-1]).any(axis=1))]
        slots = stamps[order] // SLOT_NS
        excess = SLOT_SAMPLES + np.flatnonzero(slots[SLOT_SAMPLES:] == slots[:-SLOT_SAMPLES])
        order = np.delete(order, excess)
        stamps[: len(order)], values[: len(order)] = stamps[order], values[order]
        self._stop = first + len(order)
        return len(excess)


@kernel
def _clean(values: Vectors, is_direction: bool) -> None:
    """Make directions unit vectors, and whatever cannot be a measurement NaN."""
    for i in range(len(values)):
        length = sqrt(values[i, 0] ** 2 + values[i, 1] ** 2 + values[i, 2] ** 2)
        valid = (isfinite(length) and length > 0) if is_direction else length < _FARTHEST_M
        for c in range(3):
            values[i, c] = values[i, c] / (length if is_direction else 1.0) if valid else np.nan


@kernel
def _in_order(stamps: Stamps, first_new: int) -> bool:
    for i in range(max(1, first_new), len(stamps)):
        if stamps[i] <= stamps[i - 1]:
            return False
        if i >= SLOT_SAMPLES and stamps[i] - stamps[i - SLOT_SAMPLES] < SLOT_NS:
            return False
    return True


@kernel
def _mark_changes(
    stamps: Stamps, values: Vectors, changed: Stamps, last_valid: Vectors, row: int, until_ns: int
) -> int:
    while row < len(stamps) and stamps[row] <= until_ns:
        changed[row] = changed[row - 1] if row else NEVER
        if not isnan(values[row, 0]):
            for c in range(3):
                if values[row, c] != last_valid[c] and not isnan(last_valid[c]):
                    changed[row] = stamps[row]
                last_valid[c] = values[row, c]
        row += 1
    return row


@kernel
def count_until(stamps: Stamps, until_ns: int) -> int:
    """How many of the sorted stamps are at or before one. np.searchsorted compiles slowly."""
    low, high = 0, len(stamps)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if stamps[middle] <= until_ns else (low, middle)
    return low
