"""What a report is made of, and how it writes numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from hri_active_inference.evaluation.responses import Basis
from hri_active_inference.evaluation.trials import UNLABELLED

from .chart import Figure

UNKNOWN = "–"
LEVEL = 0.05
MEASURE_NAMES = {
    "synchrony": "Synchrony index",
    "dtw_waiting": "DTW distance while waiting",
    "dtw_object": "DTW distance with the object",
    "correlation_waiting": "Correlation while waiting",
    "correlation_object": "Correlation with the object",
}


class Cell(NamedTuple):
    text: str
    small: str = ""  # in fine print beneath it
    best: bool = False


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell | str]]
    caption: str = ""
    text_columns: int = 1  # these come first; the others hold numbers
    folded: bool = False


@dataclass(frozen=True)
class Section:
    title: str
    text: str = ""
    parts: Sequence[Table | Figure] = field(default_factory=list)


def number(value: Any, digits: int = 3, *, sign: bool = False) -> str:
    if pd.isna(value):
        return UNKNOWN
    return f"{round(value, digits) + 0.0:{'+' * sign}.{digits}f}".replace("-", "−")


def percent(share: Any) -> str:
    return UNKNOWN if pd.isna(share) else f"{100 * share:.0f} %"


def span(low: Any, high: Any, digits: int = 3) -> str:
    return "" if pd.isna(low) else unbroken(f"{number(low, digits)} to {number(high, digits)}")


def unbroken(text: str) -> str:
    return text.replace(" ", "\N{NO-BREAK SPACE}")


def p_value(p: Any) -> str:
    return "< 0.001" if p < 0.001 else number(p)


def p_is(p: Any) -> str:
    return unbroken(f"p {p_value(p)}" if p < 0.001 else f"p = {p_value(p)}")


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def trials_of(n_trials: float, pairs: float) -> str:
    return f"{count(int(n_trials), 'trial')} of {count(int(pairs), 'pair')}"


def rests_on(rows: pd.DataFrame) -> str:
    """The sentence under a figure or table, from the rows of the study's trials behind it."""
    return f"It rests on {trials_of(*Basis.of(rows))}."


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def lowered(name: str) -> str:
    """For the middle of a sentence. An abbreviation keeps its capitals."""
    return name if name[:2].isupper() else name[0].lower() + name[1:]


def where(condition: str) -> str:
    return "" if condition == UNLABELLED else f" in the {condition} condition"
