"""The report's sections on what people did, and on what that depends."""

from collections.abc import Iterator

import pandas as pd

from hri_active_inference.evaluation.analysis import Analysis
from hri_active_inference.evaluation.behaviour_tables import (
    ACCURACY,
    BOUNDS,
    EVERY,
    OUTCOMES,
    RT,
    SYNCHRONY,
    pair_values,
    tested,
)
from hri_active_inference.evaluation.labels import ROSTER
from hri_active_inference.evaluation.output import file_stems
from hri_active_inference.evaluation.responses import base_rate

from .chart import Figure
from .figures import MEAN_KEY, PAIR_KEY, Strip, dot_rows
from .parts import UNKNOWN, Cell, Section, Table, number, p_value, rests_on, span
from .significance import HOW_TESTED, TEST_HEADER, Result, basis_cell, result_cells

OUTCOME_NAMES = {ACCURACY: "Accuracy", RT: "Reaction time", SYNCHRONY: "Synchrony index"}
_AXES = {
    ACCURACY: "Share of trials right",
    RT: "Median reaction time (s)",
    SYNCHRONY: "Mean synchrony index (0 to 1)",
}
_HOLM = "Holm's p allows for all the tests in this table."


def _figure(title: str, file: str, rows: pd.DataFrame, outcomes: list[str], *by: str) -> Figure:
    """A panel for each outcome, with a row for each combination of the columns `by`."""
    panels = []
    groups = rows[list(by)].drop_duplicates().sort_values(list(by)).itertuples(False, None)
    names = {key: ", ".join(str(text) for text in key if text != "") or "all" for key in groups}
    for outcome in outcomes:
        values = dict(iter(pair_values(rows, outcome, *by).groupby(list(by))))
        strips = {
            name: [Strip(values[key][outcome])] if key in values else "unknown in every trial"
            for key, name in names.items()
        }
        panels.append(dot_rows(OUTCOME_NAMES[outcome], _AXES[outcome], strips, BOUNDS[outcome]))
    basis = " ".join(
        rests_on(rows.dropna(subset=outcome)).replace("It", OUTCOME_NAMES[outcome], 1)
        for outcome in outcomes
    )
    caption = ""
    if ACCURACY in outcomes:
        rate = number(base_rate(rows["own_object"]), 2)
        caption = f"Always taking, or always leaving, would give an accuracy of {rate} at best."
    return Figure(title, file, panels, basis, caption, [PAIR_KEY, MEAN_KEY])


def _known(rows: pd.DataFrame, outcomes: tuple[str, ...] = OUTCOMES) -> list[str]:
    return [outcome for outcome in outcomes if rows[outcome].notna().any()]


def _level_cells(row: Result | None, outcome: str) -> list[Cell | str]:
    if row is None:
        return [UNKNOWN] * (3 if outcome == ACCURACY else 2)
    mean = Cell(number(row["mean"]), span(row["low"], row["high"]))
    rate = [number(row["base_rate"])] if outcome == ACCURACY else []
    return [mean, *rate, basis_cell(row["n_trials"], row["pairs"])]


def _level_table(title: str, levels: pd.DataFrame, keys: dict[str, str], caption: str) -> Table:
    """A row for each combination of the columns `keys`, with the outcomes side by side."""
    outcomes = [outcome for outcome in OUTCOMES if (levels["outcome"] == outcome).any()]
    headers = {
        ACCURACY: ["Accuracy", "Base rate", "Trials"],
        RT: ["Reaction time (s)", "Trials timed"],
        SYNCHRONY: ["Synchrony index", "Trials with it"],
    }
    rows = []
    for key, part in levels.groupby(list(keys)):
        found = {row["outcome"]: row for row in part.to_dict("records")}
        cells = [cell for name in outcomes for cell in _level_cells(found.get(name), name)]
        rows.append([*("all" if text == EVERY else factor_name(str(text)) for text in key), *cells])
    header = [*keys.values(), *(name for outcome in outcomes for name in headers[outcome])]
    return Table(title, header, rows, caption, len(keys))


def factor_name(factor: str) -> str:
    return factor.removeprefix(ROSTER)


def _comparison(row: Result) -> str:
    if pd.isna(row["first"]):
        return "each later session" if row["factor"] == "order" else "each step of 1"
    within = f", in {row['within']}" if pd.notna(row["within"]) else ""
    return f"{row['first']} − {row['second']}{within}"


def _test_table(title: str, tests: pd.DataFrame, caption: str = "") -> Table:
    rows = [
        [
            Cell(factor_name(row["factor"]), _comparison(row) if row["outcome"] else ""),
            OUTCOME_NAMES.get(row["outcome"], UNKNOWN) + (" (s)" if row["outcome"] == RT else ""),
            *result_cells(row),
            p_value(row["p_holm"]),
            basis_cell(row["n_trials"], row["pairs"]),
        ]
        for row in tests.to_dict("records")
    ]
    header = ["Factor", "Measure", *TEST_HEADER, "Holm's p", "Trials"]
    return Table(title, header, rows, f"{HOW_TESTED} {_HOLM} {caption}", 2)


def behaviour(analysis: Analysis) -> Section:
    people, tables = analysis.people, analysis.tables
    outcomes, parts = _known(people, (ACCURACY, RT)), list[Table | Figure]()
    by = ("condition", "difficulty")
    if people["unit"].nunique() > 1:
        title = "People's responses by condition and difficulty"
        parts.append(_figure(title, "behaviour", people, outcomes, *by))
    keys = {name: name.capitalize() for name in by}
    parts.append(_level_table("Means over pairs", tables["behaviour"], keys, HOW_TESTED))
    if "behaviour_tests" in tables and tables["behaviour_tests"]["p"].notna().any():
        title = "Between conditions and difficulties"
        parts.append(_test_table(title, tables["behaviour_tests"], "Practice is left out."))
    text = (
        "A person is right if they took their own object or left the other's. Where only the first "
        "touch counts, a quicker partner can hide what they meant to do. "
        if ACCURACY in outcomes
        else "Accuracy is unknown, as no trial with a known outcome says whose object it was "
        "(the label owner). "
    )
    text += (
        "A reaction time runs from the object's appearance to the touch, right or wrong; each "
        "person gives their median."
        if RT in outcomes
        else "Reaction times are unknown, as no touch was timed."
    )
    return Section("What people did", text, parts)


def order(analysis: Analysis) -> Section:
    people = tested(analysis.people).dropna(subset="position")
    width = len(f"{people['position'].max():.0f}")
    people = people.assign(session=people["position"].map(lambda n: f"session {n:0{width}.0f}"))
    title = "Responses by the session's place in each person's order"
    parts: list[Table | Figure] = [
        _figure(title, "order", people, _known(people), "session"),
        _test_table("Change from one session to the next", analysis.tables["order_effects"]),
    ]
    text = (
        "People may get quicker, better or more tired as sessions go by. The tests hold the pair "
        "and the condition equal, which is possible only if pairs had the conditions in different "
        "orders. The figure does not: it mixes order with condition unless orders were balanced."
    )
    return Section("Order effects", text, parts)


def roster(analysis: Analysis) -> Section:
    levels, tests = analysis.tables["roster_levels"], analysis.tables["roster_tests"]
    parts: list[Table | Figure] = [*_roster_figures(tested(analysis.people), levels)]
    if len(levels):
        keys = {"factor": "Column", "level": "Value"}
        parts.append(_level_table("Means over pairs", levels, keys, HOW_TESTED))
    parts.append(_test_table("Tests", tests))
    text = (
        "Each further column of the roster is a factor, over all conditions but practice. A column "
        "of numbers with more than three values is a quantity, and gets a slope over pairs. These "
        "tests explore: nobody planned them for your study."
    )
    return Section("The roster's factors", text, parts)


def _roster_figures(people: pd.DataFrame, levels: pd.DataFrame) -> Iterator[Figure]:
    for factor, stem in file_stems(levels["factor"].unique()).items():
        rows = people[people[factor] != ""]
        yield _figure(f"Responses by {factor_name(factor)}", stem, rows, _known(rows), factor)
