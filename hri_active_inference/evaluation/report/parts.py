"""What a report is made of, and how it writes numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

UNKNOWN = "–"
MEASURE_NAMES = {
    "synchrony": "Causal index",
    "dtw_waiting": "DTW distance, waiting",
    "dtw_object": "DTW distance, object",
    "correlation_waiting": "Correlation, waiting",
    "correlation_object": "Correlation, object",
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
class Picture:
    title: str
    file: str
    svg: str
    caption: str = ""
    folded: bool = False


@dataclass(frozen=True)
class Section:
    title: str
    text: str = ""
    parts: Sequence[Table | Picture] = field(default_factory=list)


def number(value: Any, digits: int = 3, *, sign: bool = False) -> str:
    if pd.isna(value):
        return UNKNOWN
    return f"{round(value, digits) + 0.0:{'+' * sign}.{digits}f}".replace("-", "−")


def percent(share: Any) -> str:
    return UNKNOWN if pd.isna(share) else f"{100 * share:.0f} %"


def span(low: Any, high: Any, digits: int = 3) -> str:
    return "" if pd.isna(low) else f"{number(low, digits)} to {number(high, digits)}"


def p_value(p: Any) -> str:
    return "< 0.001" if p < 0.001 else number(p)


def p_is(p: Any) -> str:
    text = f"p {p_value(p)}" if p < 0.001 else f"p = {p_value(p)}"
    return text.replace(" ", "\N{NO-BREAK SPACE}")


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"
