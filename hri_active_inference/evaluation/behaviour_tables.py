"""People's accuracy and reaction times, and what they depend on. Each pair counts once."""

from collections.abc import Iterator
from itertools import combinations
from math import inf

import numpy as np
import pandas as pd

from . import statistics
from .labels import PRACTICE, compared_first, roster_columns
from .responses import Basis, base_rate, with_trials_used
from .statistics import MOST_LEVELS, NotComputed, Row, attempted
from .trials import UNLABELLED

ACCURACY, RT, SYNCHRONY = "correct", "rt_s", "synchrony"
OUTCOMES = (ACCURACY, RT, SYNCHRONY)
BOUNDS = {ACCURACY: (0.0, 1.0), RT: (0.0, inf), SYNCHRONY: (0.0, 1.0)}
INTERACTION = "condition × difficulty"
EVERY = ""  # as a difficulty: all of them together
_NO_NUMBER = ("na", "n/a", "nan", "#n/a", "#div/0!", "#value!", "-", "?", "unknown")
_MOST_NUMBERS_AS_LEVELS = 3  # with more, a column of numbers is a quantity
_TEST = ["test", "pairs", "n_trials", "difference", "low", "high", "t", "df", "p", "effect_size"]


def pair_values(rows: pd.DataFrame, outcome: str, *by: str) -> pd.DataFrame:
    """The mean over a pair's people of each one's median reaction time, or else of their mean."""
    cells = rows.dropna(subset=outcome).groupby(["unit", *by, "participant"])[outcome]
    people = cells.median() if outcome == RT else cells.mean()
    return people.groupby(["unit", *by]).mean().reset_index()


def _level(rows: pd.DataFrame, outcome: str) -> Row:
    rows = rows.dropna(subset=outcome)
    row = statistics.level_of_pairs(pair_values(rows, outcome)[outcome], BOUNDS[outcome])
    row |= Basis.of(rows)._asdict()
    if outcome == ACCURACY:
        row["base_rate"] = base_rate(rows["own_object"])
    return row


def by_condition(people: pd.DataFrame) -> pd.DataFrame:
    """Accuracy and reaction time in each condition: over all difficulties, and in each."""
    rows = []
    for condition, part in people.groupby("condition"):
        levels = [(str(name), cell) for name, cell in part.groupby("difficulty") if name]
        for difficulty, cell in [(EVERY, part), *levels]:
            rows += [
                {"condition": condition, "difficulty": difficulty, "outcome": outcome}
                | _level(cell, outcome)
                for outcome in (ACCURACY, RT)
                if cell[outcome].notna().any()
            ]
    if not rows:
        raise NotComputed("it needs people's timed touches, or the label `owner`")
    columns = ["condition", "difficulty", "outcome", "mean", "sd", "low", "high", "base_rate"]
    return pd.DataFrame(rows, columns=[*columns, "pairs", "n_trials"])


def tested(people: pd.DataFrame) -> pd.DataFrame:
    """Without practice, which a design marks by giving its objects no owner."""
    has_owner = (people["owner"] != "").groupby(people["condition"]).transform("any")
    is_practice = ~has_owner & (people["order"] != "") & bool(has_owner.any())
    return people[~is_practice & (people["condition"] != PRACTICE)]


def _outcomes(rows: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    for outcome in OUTCOMES:
        if len(known := rows.dropna(subset=outcome)):
            yield outcome, known


def contrasts(rows: pd.DataFrame, outcome: str, factor: str) -> Iterator[Row]:
    values = pair_values(rows, outcome, factor)
    for first, second in combinations(compared_first(values[factor].unique()), 2):
        result = attempted(statistics.contrast_of_pairs, values, outcome, first, second, factor)
        keys = {"factor": factor, "outcome": outcome, "first": first, "second": second}
        yield keys | with_trials_used(result, rows[rows[factor].isin((first, second))])


def _interactions(rows: pd.DataFrame, outcome: str) -> Iterator[Row]:
    """Whether the step between two difficulties differs between conditions."""
    values = pair_values(rows, outcome, "condition", "difficulty")
    steps = values.pivot(index=["unit", "condition"], columns="difficulty", values=outcome)
    if steps.shape[1] != 2:
        return
    step = (steps.iloc[:, 0] - steps.iloc[:, 1]).rename("step").dropna()
    stepped = rows.join(step, on=["unit", "condition"], how="inner")
    for row in contrasts(stepped, "step", "condition"):
        yield row | {"factor": INTERACTION, "outcome": outcome, "within": " − ".join(steps.columns)}


def _test_table(rows: list[Row], why_none: str) -> pd.DataFrame:
    if not rows:
        raise NotComputed(why_none)
    columns = ["factor", "outcome", "first", "second", "within", *_TEST, "not_computed"]
    return statistics.with_holm(pd.DataFrame(rows, columns=columns))


def design_tests(people: pd.DataFrame) -> pd.DataFrame:
    """Accuracy and reaction time between conditions, between difficulties, and both at once."""
    people, rows = tested(people), list[Row]()
    named = {
        "condition": people["condition"] != UNLABELLED,
        "difficulty": people["difficulty"] != "",
    }
    usable = [name for name, has in named.items() if people[name][has].nunique() <= MOST_LEVELS]
    for outcome in (ACCURACY, RT):
        for factor in usable:
            rows += contrasts(people[named[factor]].dropna(subset=outcome), outcome, factor)
        if len(usable) == len(named):
            both = people[named["condition"] & named["difficulty"]].dropna(subset=outcome)
            rows += _interactions(both, outcome)
    return _test_table(rows, f"it needs 2 to {MOST_LEVELS} conditions or difficulties")


def with_positions(people: pd.DataFrame) -> pd.DataFrame:
    """`position` is a session's place among that person's own, from the label `order`.

    A pair's `order` also counts the sessions that the other person had alone.
    """
    order = pd.to_numeric(people["order"], errors="coerce")
    return people.assign(position=order.groupby(people["participant"]).rank(method="dense"))


def order_effects(people: pd.DataFrame) -> pd.DataFrame:
    """The change from one session to the next, with the pair and the condition held equal."""
    people = tested(people).dropna(subset="position")
    if people.empty:
        raise NotComputed("it needs the label `order`, which a study's design adds")
    repeat = people.groupby(["participant", "condition"])["position"].rank(method="dense")
    rows = []
    for outcome, known in _outcomes(people.assign(repeat=repeat)):
        cells = pair_values(known, outcome, "condition", "repeat")
        cells["position"] = pair_values(known, "position", "condition", "repeat")["position"]
        result = attempted(statistics.order_effect, cells, outcome)
        rows.append({"factor": "order", "outcome": outcome} | Basis.of(known)._asdict() | result)
    return _test_table(rows, "no session has a known accuracy, reaction time or synchrony")


def roster_factors(people: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each further column of the roster: the means at its levels, and its tests."""
    people, levels, tests = tested(people), list[Row](), list[Row]()
    for factor in roster_columns(map(str, people)):
        filled = people[people[factor] != ""]
        numbers = pd.to_numeric(filled[factor].str.replace(",", "."), errors="coerce")
        is_number = np.isfinite(numbers)
        if (is_number | filled[factor].str.lower().isin(_NO_NUMBER)).all() and is_number.any():
            filled = filled.assign(quantity=numbers)[is_number]
            filled[factor] = filled.groupby("quantity")[factor].transform("first")  # 31 is 31.0
        if "quantity" in filled and filled[factor].nunique() > _MOST_NUMBERS_AS_LEVELS:
            tests += _correlations(filled, factor)
        elif why_not := _why_no_factor(filled, factor):
            tests.append({"factor": factor, "outcome": "", "not_computed": why_not})
        else:
            for outcome, known in _outcomes(filled):
                levels += [
                    {"factor": factor, "level": level, "outcome": outcome} | _level(part, outcome)
                    for level, part in known.groupby(factor)
                ]
                tests += contrasts(known, outcome, factor)
    columns = ["factor", "level", "outcome", "mean", "sd", "low", "high", "base_rate", "pairs"]
    table = _test_table(tests, "no trial has a known accuracy, reaction time or synchrony")
    return pd.DataFrame(levels, columns=[*columns, "n_trials"]), table


def _why_no_factor(rows: pd.DataFrame, factor: str) -> str:
    """Names and remarks are no factors, and are better kept off the page."""
    pairs = rows.groupby(factor)["unit"].nunique()
    if len(pairs) < 2:
        return "it has the same value for everyone"
    if len(pairs) > MOST_LEVELS or (len(pairs) > 2 and pairs.max() == 1):
        return f"its {len(pairs)} different values do not sort people into a few groups"
    return ""


def _correlations(rows: pd.DataFrame, factor: str) -> Iterator[Row]:
    for outcome, known in _outcomes(rows):
        x, y = (pair_values(known, name)[name] for name in ("quantity", outcome))
        keys = {"factor": factor, "outcome": outcome} | Basis.of(known)._asdict()
        yield keys | attempted(statistics.slope_of_pairs, x, y)
