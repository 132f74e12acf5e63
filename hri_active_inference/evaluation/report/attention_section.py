"""The report's section on joint attention, and on the answers to a robot's bids."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from hri_active_inference.evaluation.attention_tables import pair_means
from hri_active_inference.evaluation.shifts import SHIFTS

from .chart import Figure, KeyEntry
from .figures import MEAN_KEY, Strip, dot_rows
from .parts import Cell, Section, Table, count, lowered, number, p_is, percent, span, where
from .shapes import Colour
from .significance import HOW_TESTED, TEST_HEADER, interval, result_cells, verdict

Tables = Mapping[str, pd.DataFrame]

_NAMES = {"joint_attention": "Joint attention", "response": "The response to the robot's bids"}
_REAL = KeyEntry("one pair", Colour.GREEN, "dot")
_CHANCE = KeyEntry("chance for that pair", Colour.MUTED, "ring")
_MOST_OPEN_ROWS = 12


def attention(tables: Tables) -> Section:
    sessions, levels = tables["joint_attention"], tables["joint_attention_tests"]
    is_steered = sessions["bids"].notna()
    parts: list[Table | Figure] = []
    if len(sessions) > 1 and len(levels):
        parts += [_figure(pair_means(sessions)), _levels(levels)]
    text = ""
    if not is_steered.all():
        parts.append(_sessions(sessions[~is_steered]))
        text += (
            "Joint attention is whether the two look at the same objects at about the same time, "
            "from 0 to 1, over the whole session. For chance, the partner's looks are shifted "
            f"round the session in {SHIFTS} ways. "
        )
    if is_steered.any():
        parts.append(_responses(sessions[is_steered]))
        text += (
            "A robot whose head follows the partner's looks shares their attention whatever they "
            "do. What tells of the partner is their response to its bids: whether they look at an "
            "object that the robot has drawn at random and turned to. It runs from 0 to 1, and "
            "averages 0.5 for someone who ignores the robot."
        )
    return Section("Joint attention", text.strip(), parts)


def findings(tables: Tables) -> Iterator[str]:
    for row in tables.get("joint_attention_tests", pd.DataFrame()).to_dict("records"):
        name = f"{_NAMES[row['measure']]}{where(row['condition'])}"
        sentence = f"{name} averaged {number(row['mean'], 2)}"
        chance, pairs = number(row["chance"], 2), count(row["n_pairs"], "pair")
        if row["not_computed"]:
            yield f"{sentence} in {pairs}, where chance is {chance}."
        else:
            side = verdict(row, "above", "below", "not clearly apart from")
            difference = f"difference {number(row['difference'], sign=True)}, {interval(row)}"
            test = f"{difference}, {p_is(row['p'])}; {pairs}"
            yield f"{sentence}, {side} chance at {chance} ({test})."


def _figure(pairs: pd.DataFrame) -> Figure:
    panels = []
    for measure, part in pairs.groupby("measure"):
        rows = {
            str(condition): [Strip(own["value"], _REAL), Strip(own["chance"], _CHANCE)]
            for condition, own in part.groupby("condition")
        }
        panels.append(dot_rows(_NAMES[str(measure)], "Mean over the session", rows, (0, 1)))
    basis = f"It rests on the whole sessions of {count(pairs['unit'].nunique(), 'pair')}."
    title = "Each pair's joint attention, beside chance"
    return Figure(title, "joint_attention", panels, basis, "", [_REAL, _CHANCE, MEAN_KEY])


def _levels(levels: pd.DataFrame) -> Table:
    rows: list[list[Cell | str]] = [
        [
            *(row["condition"], lowered(_NAMES[row["measure"]])),
            *(number(row["mean"]), number(row["chance"]), *result_cells(row), str(row["n_pairs"])),
        ]
        for row in levels.to_dict("records")
    ]
    header = ["Condition", "Measure", "Mean", "Chance", *TEST_HEADER, "Pairs"]
    return Table("Joint attention by condition", header, rows, HOW_TESTED, 2)


def _sessions(sessions: pd.DataFrame) -> Table:
    rows: list[list[Cell | str]] = [
        [
            *(row["recording"], _leader(row), number(row["joint_attention"])),
            Cell(number(row["chance"]), span(row["chance_low"], row["chance_high"])),
            *(
                Cell(str(row[f"{side}_led"]), f"{row[f'{side}_led_by_chance']:.0f} by chance")
                for side in ("self", "partner")
            ),
            percent(row["known_share"]),
        ]
        for row in sessions.to_dict("records")
    ]
    header = ["Session", "Who leads", "Mean", "Chance", "Self first", "Partner first", "Known"]
    caption = (
        "One of the two is first when the other comes to the object that they are looking at. "
        "A leader is named if the mean beats every shift, and their counts less those of chance "
        "differ at the 5 % level."
    )
    return Table("Each session", header, rows, caption, 2, len(rows) > _MOST_OPEN_ROWS)


def _leader(row: Mapping[Any, Any]) -> Cell:
    if not row["above_chance"]:
        return Cell("unknown", "" if pd.isna(row["joint_attention"]) else "not above chance")
    return Cell("neither, reliably" if pd.isna(row["leader"]) else row["leader"])


def _responses(sessions: pd.DataFrame) -> Table:
    rows = [
        [row["recording"], number(row["response"]), f"{row['bids']:.0f}"]
        for row in sessions.to_dict("records")
    ]
    header = ["Session", "Response", "Bids"]
    return Table("The response to bids", header, rows, folded=len(rows) > _MOST_OPEN_ROWS)
