"""Chance for synchrony: each person's gaze beside that of a partner from another pair.

The workers that do this import no statistics, which would take each of them a second.
"""

from collections.abc import Sequence
from typing import NamedTuple

import joblib
import pandas as pd

from hri_active_inference.parallel import in_parallel

from .details import Details
from .gaze_measures import with_stranger


class _Meeting(NamedTuple):
    own: Details
    stranger: Details


def with_strangers(
    seen: Sequence[tuple[Details, pd.DataFrame]], jobs: int | None
) -> list[pd.DataFrame]:
    """For each view that has a stranger, its measures with them, indexed as its trials are."""
    meetings, indexes = _meetings(seen)
    measured = in_parallel(_meet, meetings, "Chance", jobs) if meetings else []
    return [part.set_axis(index) for part, index in zip(measured, indexes, strict=True)]


def _meetings(
    seen: Sequence[tuple[Details, pd.DataFrame]],
) -> tuple[list[_Meeting], "list[pd.Index[int]]"]:
    """Pair each person with a stranger: the partner in the next pair of the same condition."""
    circles: dict[tuple[str, str], dict[int, list[tuple[Details, pd.DataFrame]]]] = {}
    for view, rows in seen:
        circle = circles.setdefault((rows["condition"].iloc[0], view.agent.value), {})
        circle.setdefault(rows["unit"].iloc[0], []).append((view, rows))
    meetings, indexes = [], []
    for circle in circles.values():
        pairs = list(circle.values())
        for own, following in zip(pairs, pairs[1:] + pairs[:1], strict=True) if pairs[1:] else ():
            for place, (view, rows) in enumerate(own):
                stranger, _ = following[place % len(following)]
                meetings.append(_Meeting(view, stranger))
                indexes.append(rows.index)
    return meetings, indexes


def _meet(meeting: _Meeting) -> pd.DataFrame:
    view, other = meeting
    (own, _), (_, stranger) = joblib.load(view.gaze_file), joblib.load(other.gaze_file)
    return with_stranger(own, view.periods, stranger, other.periods, view.synchrony)
