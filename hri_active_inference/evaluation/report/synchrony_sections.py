"""The report's sections on synchrony, and on the paper's own tests."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from hri_active_inference.evaluation.analysis import Analysis, judged_with_a_human
from hri_active_inference.evaluation.responses import kept
from hri_active_inference.evaluation.synchrony_tables import CAUSAL, CHANCE

from . import figures, paper
from .chart import Axis, Figure, KeyEntry, Panel
from .figures import MEAN_KEY, SIDE_COLOURS, Strip
from .parts import MEASURE_NAMES, Cell, Section, Table, count, number, p_is, p_value, rests_on
from .shapes import Colour
from .significance import HOW_TESTED, TEST_HEADER, basis_cell, result_cells

_PLOTTED = {
    CAUSAL: "Index (0 to 1; higher is closer)",
    "dtw_object": "Distance (lower is closer)",
    "correlation_object": "Pearson's r (higher is closer)",
}
_REAL = KeyEntry("one pair, with their partner", Colour.GREEN, "dot")
_CHANCE = KeyEntry("with another pair's partner (chance)", Colour.MUTED, "ring")
_HOW_CHANCE = (
    "For chance, each person's gaze is compared with that of the partner in another pair's session "
    "of the same condition, in a trial with a like wait. Those two never met, so this shows what "
    "the task alone brings about."
)
_SIGNALS = {"direction": ("gaze direction", "unit vector"), "pupil": ("pupil position", "m")}
_AXES = {"x": "forward", "y": "left", "z": "up"}


def _measure(row: dict[Any, Any]) -> Cell:
    return Cell(MEASURE_NAMES[row["measure"]], "" if row["causal"] else "uses the whole period")


def _mean(row: dict[Any, Any]) -> Cell:
    scaled = row["min_max"]
    return Cell(number(row["mean"]), f"min-max {number(scaled)}" if pd.notna(scaled) else "")


def synchrony(analysis: Analysis, signal: str, *, in_full: bool) -> Section:
    tables = analysis.tables
    levels, by_trial = tables["synchrony"], tables["synchrony_by_trial"]
    with_chance = bool(levels["chance"].notna().any())
    parts: list[Table | Figure] = [*_beside_chance(analysis)] if with_chance else []
    rows = [
        [
            *(row["condition"], _measure(row), _mean(row)),
            *([number(row["chance"]), *result_cells(row)] if with_chance else []),
            basis_cell(row["n_trials"], row["n_pairs"]),
        ]
        for row in levels.to_dict("records")
    ]
    tested = ["Chance", *TEST_HEADER] if with_chance else []
    caption = f"{HOW_TESTED} p is not adjusted for the number of tests." if with_chance else ""
    header = ["Condition", "Measure", "Mean", *tested, "Trials"]
    parts.append(Table("Synchrony by condition", header, rows, caption, 2))
    if "contrasts" in tables:
        parts.append(_contrasts(tables["contrasts"]))
    if in_full and tables["trajectories"]["x"].notna().any():
        parts.append(_trajectories(tables["trajectories"], by_trial, signal))
    text = (
        "Synchrony is how alike two people's gaze moves. The index is the value that the model had "
        "when the object appeared, so it uses only earlier gaze. The paper's measures, DTW "
        "distance and correlation, use the whole wait or the whole time with the object. They "
        "describe a trial afterwards, and no prediction uses them. Min-max rescales the distance "
        "over all trials, so that 1 is the closest and 0 the farthest."
    )
    if not (levels["measure"] == CAUSAL).any():
        text += " The index was unknown in every trial; the section on data quality says why."
    return Section("Synchrony", text, parts)


def _beside_chance(analysis: Analysis) -> Iterator[Figure]:
    table, trials = analysis.tables["synchrony_by_trial"], kept(analysis.trials)
    conditions = sorted(trials["condition"][trials["paired"]].unique())
    panels, bases = [], []
    for measure, label in _PLOTTED.items():
        known = table.dropna(subset=measure)
        if known.empty:
            bases.append(f"{MEASURE_NAMES[measure]} is not drawn, as it is unknown in every trial.")
            continue
        means = known.groupby(["condition", "unit"])[[measure, CHANCE + measure]].mean()
        rows = dict.fromkeys(conditions, "unknown: too little gaze from both") | {
            str(name): [Strip(part[measure], _REAL), Strip(part[CHANCE + measure], _CHANCE)]
            for name, part in means.groupby("condition")
        }
        panels.append(figures.dot_rows(MEASURE_NAMES[measure], label, rows))
        bases.append(rests_on(known).replace("It", MEASURE_NAMES[measure], 1))
    if panels:
        title, key = "Each pair's synchrony, beside chance", [_REAL, _CHANCE, MEAN_KEY]
        yield Figure(title, "synchrony", panels, " ".join(bases), _HOW_CHANCE, key)


def _trajectories(paths: pd.DataFrame, trials: pd.DataFrame, signal: str) -> Figure:
    what, unit = _SIGNALS.get(signal, ("gaze", "mixed units"))
    x = Axis.over("Time since the object appeared (s)", paths["time_s"])
    key = [KeyEntry(side, colour) for side, colour in SIDE_COLOURS.items()]
    panels: list[Panel] = []
    for axis, way in _AXES.items():
        y = Axis.over(f"{way.capitalize()} ({unit})", paths[axis])
        for condition, part in paths.set_index("time_s").groupby("condition"):
            sides = [(part[axis][part["side"] == look.label], look) for look in key]
            if part[axis].notna().any():
                panels.append(figures.lines(str(condition), x, y, sides))
    title = f"Mean {what} while the object is shown (the paper's Figure 4)"
    caption = "Each side is in its own axes. A condition with no valid gaze has no panel."
    return Figure(title, "figure4_trajectories", panels, rests_on(trials), caption, key)


def _contrasts(tests: pd.DataFrame) -> Table:
    rows = [
        [
            f"{row['first']} − {row['second']}",
            _measure(row),
            *result_cells(row),
            p_value(row["p_holm"]),
            basis_cell(row["n_trials"], row["pairs"]),
        ]
        for row in tests.to_dict("records")
    ]
    caption = (
        f"{HOW_TESTED} With two conditions, the first row is the main test. For any other, quote "
        "Holm's p, which allows for all the tests in this table."
    )
    header = ["Conditions", "Measure", *TEST_HEADER, "Holm's p", "Trials"]
    return Table("Between conditions", header, rows, caption, 2)


def paper_tests(analysis: Analysis) -> Section:
    tables = analysis.tables
    rows: list[list[Cell | str]] = []
    for name, title, describe in (
        ("mixed_model", "Mixed model of logit min-max DTW", _mixed_model),
        ("wilcoxon", "Wilcoxon test of correlation", _wilcoxon),
    ):
        for row in tables[name].to_dict("records") if name in tables else ():
            sides = row["first"], row["second"]
            means = f"means {number(row['first_mean'])} and {number(row['second_mean'])}"
            rows.append(
                [
                    Cell(title, f"{' − '.join(sides)}; the whole time with the object"),
                    f"{describe(row)}; {means}",
                    paper.TESTS[name] if sides == ("human", "bot") else "",
                ]
            )
    for row in tables["brown_forsythe"].to_dict("records") if "brown_forsythe" in tables else ():
        result = f"F({row['df']:.0f}, {row['df_error']:.0f}) = {number(row['statistic'], 2)}"
        rows.append(
            [
                Cell(f"Brown–Forsythe: {row['term']}", "spread of accuracy with a human partner"),
                f"{result}, {p_is(row['p'])}",
                paper.BROWN_FORSYTHE[row["term"]],
            ]
        )
    parts: list[Table | Figure] = [Table("Tests", ["Test", "Here", "Paper"], rows, "", 3)]
    if "deviations" in tables:
        parts.append(_deviations(tables["deviations"], judged_with_a_human(analysis.trials)))
    text = (
        "These are done as the paper did them, for comparison with it. They count both people of a "
        "pair, and the mixed model each of their trials, as independent. Partners share their "
        "synchrony, so these p values can be too small: rest a claim on the tests above."
    )
    return Section("The paper's tests", text, parts if rows else parts[1:])


def _deviations(table: pd.DataFrame, trials: pd.DataFrame) -> Figure:
    person = KeyEntry("one person", Colour.BLUE, "dot")
    rows = {
        f"{difficulty}, third {period} of the session": [Strip(cell["deviation"], person)]
        for (difficulty, period), cell in table.groupby(["difficulty", "period"])
    }
    panel = figures.dot_rows("", "Accuracy less everyone's (share of trials)", rows)
    title = "Each person's accuracy with a human partner (the paper's Figure 6)"
    caption = (
        "Everyone's accuracy is that of people alone with the same objects or, where nobody was, "
        "of all with a human partner."
    )
    key = [person, MEAN_KEY._replace(label="mean over people, with its 95 % interval")]
    return Figure(title, "figure6_accuracy_deviation", [panel], rests_on(trials), caption, key)


def _mixed_model(row: dict[Any, Any]) -> str:
    effect = f"effect {number(row['effect'])} (SE {number(row['standard_error'])})"
    return f"{effect}, {p_is(row['p'])}, {count(row['n'], 'value')}"


def _wilcoxon(row: dict[Any, Any]) -> str:
    effect = f"dz = {number(row['effect'], 2)}"
    return f"W = {row['statistic']:g}, {p_is(row['p'])}, {effect}, {row['n']} people"
