"""The report's section on the quality of the data, and on what was excluded."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from hri_active_inference.evaluation.analysis import Analysis
from hri_active_inference.evaluation.responses import Basis

from .parts import UNKNOWN, Cell, Section, Table, count, number, percent

_MOST_OPEN_ROWS = 12


def quality(analysis: Analysis, summary: Mapping[str, Any]) -> Section:
    tables, trials = analysis.tables, analysis.trials
    parts = [_steps(tables["exclusions"])]
    if (trials["excluded"] != "").any():
        parts.append(_excluded(trials))
    if unknown := _unknown(trials):
        parts.append(unknown)
    if "gaze_quality" in tables:
        parts.append(_streams(tables["gaze_quality"]))
    text = f"{count(len(summary['recordings']), 'session')} could be read."
    if summary["left_out"] or summary["failed"]:
        text += (
            f" Of the other inputs, {summary['left_out']} were left out as aborted or as copies, "
            f"and {len(summary['failed'])} could not be read."
        )
    text += (
        " The rules below work in turn on what is left. An excluded trial counts in no result, for "
        "either of its people. The models still learn from it, as the people did."
    )
    return Section("Data quality and exclusions", text, parts)


def _steps(steps: pd.DataFrame) -> Table:
    def failing(row: Mapping[Any, Any]) -> list[Cell | str]:
        if not row["rule"]:
            return ["", ""]
        unknown = Cell(UNKNOWN, "no data")
        n = f"{row['trials_failing']:,}" if row["trials_judged"] else unknown
        return [n, "yes" if row["applied"] else "no"]

    left = [f"{name}_left" for name in ("trials", "sessions", "people", "pairs")]
    rows = [
        [Cell(row["description"], row["rule"]), *failing(row), *(f"{row[n]:,}" for n in left)]
        for row in steps.to_dict("records")
    ]
    header = ["Rule", "Trials that fail", "Applied", "Trials left", "Sessions", "People", "Pairs"]
    caption = (
        "A rule applies once you set it, as in --set min_rt_s=0.15, and all do with "
        "--set exclusion_rules=all. Choose them before you look at the results."
    )
    return Table("The count at each step", header, rows, caption)


def _excluded(trials: pd.DataFrame) -> Table:
    own = trials[trials["agent"] == "self"]
    sizes = own.groupby("recording").size()
    rows = [
        [str(name), str(rule), "all" if len(part) == sizes[str(name)] else ", ".join(part["trial"])]
        for (name, rule), part in own[own["excluded"] != ""].groupby(["recording", "excluded"])
    ]
    header = ["Session", "Rule", "Trials"]
    return Table("What was excluded", header, rows, "", 3, len(rows) > _MOST_OPEN_ROWS)


def _unknown(trials: pd.DataFrame) -> Table | None:
    own = trials[(trials["agent"] == "self") & (trials["excluded"] == "")]
    causes = {
        "Outcome": own["outcome_reason"].mask(own["known"], ""),
        "Synchrony": own["no_synchrony"].mask(own["held"], ""),
        "Synchrony, but an earlier value was held": own["no_synchrony"].where(own["held"], ""),
    }
    rows = [
        [what, str(cause), *(f"{n:,}" for n in Basis.of(part))]
        for what, why in causes.items()
        for cause, part in own[why != ""].groupby(why[why != ""])
    ]
    caption = (
        "These trials stay in the study, but count in no result that needs what is unknown. A held "
        "value is what the model went by, and counts in no mean or test of synchrony."
    )
    header = ["Unknown", "Because", "Trials", "Pairs"]
    return Table("What is unknown, and why", header, rows, caption, 2) if rows else None


def _streams(streams: pd.DataFrame) -> Table:
    rows = [
        [
            row["recording"],
            row["side"],
            f"{row['samples']:,}",
            number(row["duration_s"], 1),
            number(row["rate_hz"], 1),
            number(100 * row["invalid_share"], 1),
            number(row["longest_gap_s"], 2),
        ]
        for row in streams.to_dict("records")
    ]
    header = ["Session", "Side", "Samples", "Length (s)", "Rate (Hz)", "Invalid (%)"]
    header += ["Longest gap (s)"]
    worst = streams.sort_values("invalid_share").iloc[-1]
    title = "Gaze streams"
    if folded := len(rows) > _MOST_OPEN_ROWS:
        title += (
            f": {percent(streams['invalid_share'].median())} of samples are invalid in the median "
            f"one, and {percent(worst['invalid_share'])} in the worst"
        )
    return Table(title, header, rows, "", 2, folded)
