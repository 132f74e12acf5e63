"""The report's sections on synchrony, and on the paper's own tests."""

from typing import Any

import pandas as pd

from . import figures, paper
from .parts import MEASURE_NAMES, Cell, Picture, Section, Table, number, p_is, p_value
from .prediction_sections import Tables, difference_cells

_PLOTTED = ("synchrony", "dtw_object", "correlation_object")
_SIGNALS = {"direction": "the gaze direction (a unit vector)", "pupil": "the pupil's position (m)"}


def _measure(row: dict[Any, Any]) -> Cell:
    return Cell(MEASURE_NAMES[row["measure"]], "" if row["causal"] else "not causal")


def _mean(row: dict[Any, Any]) -> Cell:
    scaled = row["min_max"]
    return Cell(number(row["mean"]), f"min-max {number(scaled)}" if pd.notna(scaled) else "")


def synchrony(tables: Tables, signal: str, *, in_full: bool) -> Section:
    levels = tables["synchrony"]
    with_chance = bool(levels["chance"].notna().any())
    parts: list[Table | Picture] = []
    if with_chance:
        titles = {
            name: MEASURE_NAMES[name] + " (not causal)" * (name != _PLOTTED[0]) for name in _PLOTTED
        }
        svg = figures.synchrony(tables["synchrony_by_trial"], titles)
        parts.append(Picture("Each pair's synchrony, beside chance", "synchrony", svg))
    rows = [
        [row["condition"], _measure(row), _mean(row)]
        + [number(row["chance"]), *difference_cells(row)] * with_chance
        for row in levels.to_dict("records")
    ]
    header = ["Condition", "Measure", "Mean"] + ["Strangers", "Difference", "p"] * with_chance
    caption = (
        "A stranger is the partner from another pair's session of the same condition, in a trial "
        "with a like wait. t tests over pairs, with 95 % intervals; p is not adjusted."
    )
    parts.append(Table("Synchrony by condition", header, rows, caption * with_chance, 2))
    if "contrasts" in tables:
        parts.append(_contrasts(tables))
    if in_full:
        title = "Mean gaze while the object is shown (the paper's Figure 4; not causal)"
        svg = figures.trajectories(tables["trajectories"])
        caption = f"Means over trials of {_SIGNALS.get(signal, signal)}, in each side's own axes."
        parts.append(Picture(title, "figure4_trajectories", svg, caption))
    text = (
        "The causal index is the value that the model had when the object appeared. The paper's "
        "measures, DTW distance (lower is closer) and zero-lag correlation of gaze velocity, take "
        "a whole waiting or object period. They are not causal, and no prediction here uses them. "
        "Min-max scales the distance over all trials, so that 1 is the closest and 0 the farthest."
    )
    return Section("Synchrony", text, parts)


def _contrasts(tables: Tables) -> Table:
    rows = [
        [
            f"{row['first']} − {row['second']}",
            _measure(row),
            ""
            if row["not_computed"]
            else Cell(f"t({row['df']:.3g}) = {number(row['t'], 2)}", row["test"]),
            *difference_cells(row),
            p_value(row["p_holm"]),
        ]
        for row in tables["contrasts"].to_dict("records")
    ]
    caption = (
        "One value for each pair and condition, as pairs are what is independent. "
        "The first row is the main test; for the others, quote Holm's p."
    )
    header = ["Conditions", "Measure", "Test", "Difference", "p", "p (Holm)"]
    return Table("Between conditions", header, rows, caption, 2)


def paper_tests(tables: Tables) -> Section:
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
                    Cell(title, f"{' − '.join(sides)}; object period; not causal"),
                    f"{describe(row)}; {means}",
                    paper.TESTS[name] if sides == ("human", "bot") else "",
                ]
            )
    for row in tables["brown_forsythe"].to_dict("records") if "brown_forsythe" in tables else ():
        result = f"F({row['df']:.0f}, {row['df_error']:.0f}) = {number(row['statistic'], 2)}"
        rows.append(
            [
                Cell(f"Brown–Forsythe: {row['term']}", "spread of accuracy; human condition"),
                f"{result}, {p_is(row['p'])}",
                paper.BROWN_FORSYTHE[row["term"]],
            ]
        )
    parts: list[Table | Picture] = [Table("Tests", ["Test", "Here", "Paper"], rows, "", 3)]
    if "deviations" in tables:
        title = "Each person's accuracy with a human partner (the paper's Figure 6)"
        caption = (
            "A trial is right if the person touched their own object or left the other's; where "
            "only the first touch counts, a quicker partner can hide what they meant to do. "
            "The population's accuracy is that of everyone alone with the same objects or, where "
            "nobody was, of everyone with a human partner."
        )
        svg = figures.deviations(tables["deviations"])
        parts.append(Picture(title, "figure6_accuracy_deviation", svg, caption))
    text = (
        "Done as the paper did them, for comparison with it. They count both people of a pair, and "
        "the mixed model each of their trials, as independent. Partners share their synchrony, so "
        "these p values can be too small: rest a claim on the tests between conditions above."
    )
    return Section("The paper's tests", text, parts if rows else parts[1:])


def _mixed_model(row: dict[Any, Any]) -> str:
    return f"effect {number(row['effect'])} (SE {number(row['standard_error'])}), {p_is(row['p'])}"


def _wilcoxon(row: dict[Any, Any]) -> str:
    return f"W = {row['statistic']:g}, {p_is(row['p'])}, dz = {number(row['effect'], 2)}"
