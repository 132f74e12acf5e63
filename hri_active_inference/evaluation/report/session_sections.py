"""Each session's timeline, and the values of each of its trials."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from hri_active_inference.evaluation.analysis import Analysis
from hri_active_inference.evaluation.output import file_stems

from .chart import Figure
from .parts import Cell, Table, number, percent
from .timeline import timeline

_SHOWN = [
    *("trial", "excluded", "object_id", "difficulty", "owner", "action", "reason", "known"),
    *("outcome_reason", "self_touched", "partner_touched", "self_rt_s", "partner_rt_s"),
    *("synchrony", "held_synchrony", "gamma", "p_touch", "p_partner", "self_gaze_lost"),
]
_WHO = {(0, 0): "nobody", (1, 0): "self", (0, 1): "partner", (1, 1): "both"}


@dataclass(frozen=True)
class SessionPart:
    name: str
    stem: str
    timeline: Figure
    tables: list[Table]  # one for each view


def sessions(analysis: Analysis) -> list[SessionPart]:
    """Those with a partner come first."""
    trials = analysis.trials
    paired = trials.groupby("recording")["paired"].any()
    stems = file_stems(sorted(analysis.traces, key=lambda name: not paired[name]))
    by_name, parts = dict(iter(trials.groupby("recording"))), []
    for name, stem in stems.items():
        views = [rows for _, rows in by_name[name].groupby("agent", sort=False)]
        figure = timeline(
            f"Timeline of {name}", f"timelines/{stem}", views[0], analysis.traces[name]
        )
        parts.append(SessionPart(name, stem, figure, [_trial_table(rows) for rows in views]))
    return parts


def _touches(row: Mapping[Any, Any]) -> Cell:
    if not row["known"]:
        seen = [side for side in ("self", "partner") if row[f"{side}_touched"] == 1]
        return Cell(f"{seen[0]}; the rest unknown" if seen else "unknown", row["outcome_reason"])
    times = [row[f"{side}_rt_s"] for side in ("self", "partner")]
    after = ", ".join(f"{time:.2f} s" for time in times if pd.notna(time))
    return Cell(_WHO[row["self_touched"], row["partner_touched"]], after)


def _synchrony(row: Mapping[Any, Any]) -> Cell:
    held = row["held_synchrony"]
    return Cell(number(row["synchrony"], 2), f"{held:.2f} held" if pd.notna(held) else "")


def _trial_table(trials: pd.DataFrame) -> Table:
    has_owner, has_gaze = (trials["owner"] != "").any(), trials["self_gaze_lost"].notna().any()
    rows = [
        [
            Cell(row["trial"], row["excluded"] and f"excluded: {row['excluded']}"),
            Cell(row["object_id"], row["difficulty"]),
            *([row["owner"]] if has_owner else []),
            _touches(row),
            Cell("touch" if row["action"] else "leave", row["reason"]),
            _synchrony(row),
            *(number(row[name], 2) for name in ("gamma", "p_touch", "p_partner")),
            *([percent(row["self_gaze_lost"])] if has_gaze else []),
        ]
        for row in trials[_SHOWN].to_dict("records")
    ]
    texts = ["Trial", "Object", *(["Owner"] if has_owner else []), "Who touched", "Model's choice"]
    numbers = ["Synchrony", "γ", "P(self)", "P(partner)", *(["Gaze lost"] if has_gaze else [])]
    first = trials.iloc[0]
    person = first["participant"]
    if person == f"{first['recording']}:{first['agent']}":
        person = "the first person" if first["agent"] == "self" else "the second person"
    title = f"Trials, with {'the robot' if first['robot'] else person} as self"
    return Table(title, [*texts, *numbers], rows, text_columns=len(texts))
