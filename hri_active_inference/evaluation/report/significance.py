"""How the result of a test is written, in a table and in a sentence."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from hri_active_inference.evaluation.statistics import SLOPE, WELCH

from .parts import LEVEL, UNKNOWN, Cell, count, number, p_is, p_value, span, trials_of, unbroken

Result = Mapping[Any, Any]  # a row of a table of tests

TEST_HEADER = ["Difference", "Effect size", "p"]
HOW_TESTED = "Each pair gives one value. Ranges are 95 % intervals."


def effect(row: Result) -> str:
    symbol = {WELCH: "g", SLOPE: "r"}.get(row.get("test", ""), "dz")
    return unbroken(f"{symbol} = {number(row['effect_size'], 2)}")


def result_cells(row: Result, digits: int = 3) -> list[Cell | str]:
    """The cells of `TEST_HEADER`."""
    difference = number(row["difference"], digits, sign=True)
    if row["not_computed"]:
        return [difference, UNKNOWN, Cell("not computed", row["not_computed"])]
    return [
        Cell(difference, span(row["low"], row["high"], digits)),
        effect(row),
        Cell(p_value(row["p"]), f"t({row['df']:.3g}) = {number(row['t'], 2)}"),
    ]


def basis_cell(n_trials: float, pairs: float) -> Cell | str:
    if pd.isna(n_trials) or pd.isna(pairs):
        return UNKNOWN
    return Cell(f"{int(n_trials):,}", unbroken(count(int(pairs), "pair")))


def verdict(row: Result, above: str, below: str, unclear: str, p: str = "p") -> str:
    if row[p] >= LEVEL:
        return unclear
    return above if row["difference"] > 0 else below


def interval(row: Result, digits: int = 3) -> str:
    return f"95 % interval {span(row['low'], row['high'], digits)}"


def in_brackets(row: Result, name: str = "difference", digits: int = 3, p: str = "p") -> str:
    difference = f"{name} {number(row['difference'], digits, sign=True)}"
    chance = f"Holm's {p_is(row[p])}" if p == "p_holm" else p_is(row[p])
    basis = trials_of(row["n_trials"], row["pairs"])
    return f"({difference}, {interval(row, digits)}, {effect(row)}, {chance}; {basis})"
