"""The report's section on what people answered."""

from collections.abc import Mapping

import pandas as pd

from hri_active_inference.evaluation.behaviour_tables import pair_values

from .chart import Figure
from .figures import MEAN_KEY, PAIR_KEY, Strip, dot_rows
from .parts import Cell, Section, Table, count, number, p_value, span
from .significance import HOW_TESTED, TEST_HEADER, basis_cell, result_cells

_MOST_OPEN_ROWS = 20


def questionnaires(tables: Mapping[str, pd.DataFrame]) -> Section:
    answers, means, tests = (tables[f"answer{name}"] for name in ("s", "_means", "_tests"))
    wording = answers.groupby("question_id")["question"].first()
    is_scale = answers["question_id"].isin(means["question_id"])
    parts: list[Table | Figure] = []
    if len(means):
        parts += [_figure(answers[is_scale].dropna(subset="value")), _means(means, wording)]
    if len(tests):
        parts.append(_tests(tests))
    if not is_scale.all():
        parts.append(_texts(answers[~is_scale], wording))
    text = (
        "These are the answers that people gave after their sessions. A scale is treated as a "
        "number, and the two people of a pair are averaged. A skipped question gives no value."
    )
    return Section("Questionnaires", text, parts)


def _figure(rated: pd.DataFrame) -> Figure:
    panels = []
    for question, part in rated.groupby("question_id"):
        values = pair_values(part, "value", "condition").groupby("condition")["value"]
        rows = {str(condition): [Strip(own)] for condition, own in values}
        panels.append(dot_rows(str(question), "Rating (points of its scale)", rows))
    pairs = count(rated["unit"].nunique(), "pair")
    basis = f"It rests on {count(len(rated), 'answer')} of {pairs}."
    wording = rated.groupby("question_id")["question"].first().items()
    caption = " ".join(f"{question}: “{text}”" for question, text in wording)
    return Figure("Ratings by condition", "ratings", panels, basis, caption, [PAIR_KEY, MEAN_KEY])


def _means(means: pd.DataFrame, wording: "pd.Series[str]") -> Table:
    rows: list[list[Cell | str]] = [
        [
            Cell(row["question_id"], wording[row["question_id"]]),
            row["condition"],
            Cell(number(row["mean"], 2), span(row["low"], row["high"], 2)),
            basis_cell(row["n_answers"], row["pairs"]),
            str(row["skipped"]),
        ]
        for row in means.to_dict("records")
    ]
    header = ["Question", "Condition", "Mean", "Answers", "Skipped"]
    return Table("Means over pairs", header, rows, HOW_TESTED, 2)


def _tests(tests: pd.DataFrame) -> Table:
    rows = [
        [
            *(row["question_id"], f"{row['first']} − {row['second']}"),
            *result_cells(row, 2),
            p_value(row["p_holm"]),
            basis_cell(row["n_answers"], row["pairs"]),
        ]
        for row in tests.to_dict("records")
    ]
    header = ["Question", "Conditions", *TEST_HEADER, "Holm's p", "Answers"]
    return Table("Between conditions", header, rows, HOW_TESTED, 2)


def _texts(answers: pd.DataFrame, wording: "pd.Series[str]") -> Table:
    given = answers.groupby(["question_id", "condition", "text"]).size().reset_index(name="n")
    rows: list[list[Cell | str]] = [
        [
            Cell(row["question_id"], wording[row["question_id"]]),
            row["condition"],
            row["text"] or Cell("", "skipped"),
            str(row["n"]),
        ]
        for row in given.to_dict("records")
    ]
    header = ["Question", "Condition", "Answer", "Times given"]
    return Table("Choices and free text", header, rows, "", 3, len(rows) > _MOST_OPEN_ROWS)
