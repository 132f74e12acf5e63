"""The report's sections on accuracy, the models, and the ablation."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from hri_active_inference.evaluation.prediction_tables import ACCURACIES, HARD
from hri_active_inference.evaluation.trials import ALL
from hri_active_inference.evaluation.variants import PAPER_BEST

from . import figures, paper
from .parts import UNKNOWN, Cell, Picture, Section, Table, count, number, p_value, span

Tables = Mapping[str, pd.DataFrame]

_METRICS = {
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "auc": "AUC",
    "mcc": "MCC",
    "log_loss": "Log loss",
}
_COURSES = (
    (7, "min_free_energy", "least free energy G"),
    (8, "partner_accuracy", "partner accuracy"),
    (9, "self_accuracy", "self accuracy"),
)
_SUBSETS = {HARD: "Hard trials", ALL: "all trials"}


def accuracy(tables: Tables, departures: Sequence[str]) -> Section:
    overall, by_trial = tables["accuracy"], tables["accuracy_by_trial"]
    subsets = list(overall["trials"].unique())
    parts: list[Table | Picture] = [
        _accuracy_table(overall, by_trial, subset, folded=subset != subsets[0])
        for subset in subsets
    ]
    course = by_trial[by_trial["trials"] == subsets[0]]
    x_label = "Hard trial" if subsets[0] == HARD else "trial"
    fewest, most = int(course["n"].min()), int(course["n"].max())
    caption = (
        f"Each point is the mean of {f'{fewest} to ' * (fewest < most)}{count(most, 'decision')}. "
        "Lines that coincide lie on one another."
    )
    for place, column, label in _COURSES:
        svg = figures.by_trial(course, column, label, x_label)
        title = f"{label[0].upper()}{label[1:]} by trial (the paper's Figure {place})"
        parts.append(Picture(title, f"figure{place}_{column}", svg, caption))
    settings = (
        f"These settings differ from the paper's, which --config paper restores: "
        f"{', '.join(departures)}."
        if departures
        else "The settings are the paper's."
    )
    text = (
        "The dual-layer model, with no floor under γ. Self accuracy: its action was "
        "the person's. Partner accuracy: it expected a touch (P ≥ 0.5) exactly when there was one. "
        "Each prediction uses only what came before the object appeared. " + settings
    )
    return Section("Accuracy", text, parts)


def _accuracy_table(
    overall: pd.DataFrame, by_trial: pd.DataFrame, subset: str, *, folded: bool
) -> Table:
    course = by_trial[by_trial["trials"] == subset]
    last = course.groupby(["condition", "gamma0"]).tail(1).to_dict("records")
    finals = {(row["condition"], row["gamma0"]): row for row in last}
    beside = subset == HARD and not paper.ACCURACY.keys().isdisjoint(finals)
    rows: list[list[Cell | str]] = []
    for row in overall[overall["trials"] == subset].to_dict("records"):
        key = row["condition"], row["gamma0"]
        final = f"trial {finals[key]['trial']}, n = {finals[key]['n']}"
        cells: list[Cell | str] = [
            *(Cell(number(row[a]), span(row[f"{a}_low"], row[f"{a}_high"], 2)) for a in ACCURACIES),
            *(Cell(number(finals[key][a]), final) for a in ACCURACIES),
        ]
        if beside:
            printed = [number(value) for value in paper.ACCURACY.get(key, [None] * 4)]
            cells += [" / ".join(printed[:2]), " / ".join(printed[2:])]
        rows.append([key[0], f"{key[1]:g}", f"{row['n']:,}", *cells])
    header = ["Condition", "γ0", "Decisions", "Partner", "Self", "Partner, last", "Self, last"]
    return Table(
        f"Accuracy by γ0, {_SUBSETS[subset]}" + " (the paper's Tables 2 and 3)" * beside,
        header + ["Paper", "Paper, trial 12"] * beside,
        rows,
        "Ranges are 95 % intervals that resample pairs."
        * overall["self_accuracy_low"].notna().any().item()
        + " The paper's values are partner / self." * beside,
        folded=folded,
    )


def models(tables: Tables, *, in_full: bool) -> Section:
    scores = tables["models"]
    scores = scores[scores["metric"].isin(_METRICS)]
    parts: list[Table] = []
    for subset in (ALL, HARD):
        groups = scores[scores["trials"] == subset].groupby(["condition", "target"], sort=False)
        for (condition, target), part in groups:
            where = f", {condition} condition" * (groups.ngroups > 2 and condition != ALL)
            title = f"Predicting {'the partner' if target == 'partner' else 'self'}, "
            parts.append(_model_table(title + _SUBSETS[subset] + where, part, len(parts), in_full))
    text = (
        "Every model sees the same trials, starting from blank beliefs. A touch is the positive "
        "class, and P = 0.5, as at first sight, counts as expecting one. Log loss is in nats: "
        "lower is better, and guessing scores 0.693. “counts” and “repeat_last” are plain "
        "baselines that ignore gaze. The dual-layer variants hold the same beliefs, so they "
        "predict the partner alike except where they choose different actions."
    )
    return Section("Models", text, parts if in_full else parts[:2])


def _model_table(title: str, scores: pd.DataFrame, place: int, with_paper: bool) -> Table:
    values = scores.pivot(index="model", columns="metric", values="value").round(3)
    best = values.max().where(values.columns != "log_loss", values.min())
    rows: dict[str, list[Cell | str]] = {}
    for row in scores.to_dict("records"):
        column = values[row["metric"]]
        is_best = column[row["model"]] == best[row["metric"]] and column.nunique() > 1
        cell = Cell(number(row["value"]), span(row["low"], row["high"], 2), is_best)
        if pd.isna(row["value"]):
            cell = Cell("not computed", row["not_computed"])
        rows.setdefault(row["model"], [row["model"]]).append(cell)
    if with_paper and scores["target"].iloc[0] == "partner":
        printed = [number(paper.BEST_MODEL.get(metric)) for metric in _METRICS]
        rows["paper"] = [Cell("In the paper, on its own data", PAPER_BEST), *printed]
    reasons = scores["not_computed"][scores["value"].notna() & scores["low"].isna()].unique()
    caption = f"{scores['n'].iloc[0]:,} decisions. The best of each column is bold. " + (
        f"Where there is no range: {'; '.join(reasons)}."
        if len(reasons)
        else "Ranges are 95 % intervals that resample pairs."
    )
    return Table(title, ["Model", *_METRICS.values()], [*rows.values()], caption, folded=place > 0)


def ablation(tables: Tables) -> Section:
    rows = [
        [
            row["model"],
            row["target"],
            number(row["real"], 4),
            number(row["shuffled"], 4),
            *difference_cells(row, 4),
        ]
        for row in tables["ablation"].to_dict("records")
    ]
    header = ["Model", "Predicts", "Real", "Shuffled", "Gain", "p"]
    text = (
        "Each session's synchrony values are dealt anew among its trials, 20 times, and the models "
        "run again. A gain above 0 means that the real order predicts better."
    )
    caption = "Means over pairs, with a t test and its 95 % interval; p is not adjusted."
    table = Table("Log loss with real and shuffled synchrony", header, rows, caption, 2)
    return Section("Does gaze help?", text, [table])


def difference_cells(row: Mapping[Any, Any], digits: int = 3) -> Iterator[Cell | str]:
    """The cells of a difference and its p."""
    difference = row["difference"]
    yield (
        Cell(number(difference, digits, sign=True), span(row["low"], row["high"], digits))
        if pd.notna(difference)
        else UNKNOWN
    )
    yield Cell("not computed", row["not_computed"]) if row["not_computed"] else p_value(row["p"])
