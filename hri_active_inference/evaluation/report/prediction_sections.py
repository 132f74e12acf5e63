"""The report's sections on accuracy, the models, and the ablation."""

from collections.abc import Mapping, Sequence
from math import log

import pandas as pd

from hri_active_inference.evaluation.analysis import Analysis
from hri_active_inference.evaluation.prediction_tables import ACCURACIES, HARD
from hri_active_inference.evaluation.trials import ALL
from hri_active_inference.evaluation.variants import PAPER_BEST
from hri_active_inference.inference.maths import EPSILON

from . import figures, paper
from .chart import Axis, Figure, KeyEntry
from .parts import Cell, Section, Table, count, number, rests_on, span, trials_of
from .shapes import Colour
from .significance import HOW_TESTED, TEST_HEADER, basis_cell, result_cells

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
    (
        7,
        "min_free_energy",
        "The model's expected free energy for its chosen action",
        "Free energy (nats)",
    ),
    (8, "partner_accuracy", "How often the model predicted the partner's touch", "Share right"),
    (9, "self_accuracy", "How often the model predicted the person's own touch", "Share right"),
)
# The lines often coincide, so each is thinner than the one beneath it.
_GAMMA_LINES = ((Colour.PALE, 9.0), (Colour.YELLOW, 6.0), (Colour.BLUE, 3.4), (Colour.INK, 1.1))
_SUBSETS = {HARD: "Hard trials", ALL: "all trials"}


def accuracy(analysis: Analysis, departures: Sequence[str]) -> Section:
    overall, by_trial = analysis.tables["accuracy"], analysis.tables["accuracy_by_trial"]
    subsets = list(overall["trials"].unique())
    parts: list[Table | Figure] = [
        _accuracy_table(overall, by_trial, subset, folded=subset != subsets[0])
        for subset in subsets
    ]
    trials = analysis.trials[analysis.trials["scored"] & ~analysis.trials["robot"]]
    if subsets[0] == HARD:
        trials = trials[trials["difficulty"] == HARD]
    course = by_trial[by_trial["trials"] == subsets[0]]
    parts += [_course(course, overall, rests_on(trials), *figure) for figure in _COURSES]
    settings = (
        f"These settings differ from the paper's, which --config paper restores: "
        f"{', '.join(departures)}."
        if departures
        else "The settings are the paper's."
    )
    text = (
        "This section always runs the paper's model, “dual_layer”, at four values of γ0, where "
        "γ = γ0 × synchrony, with no floor under γ. The model is right about "
        "self if it chose what the person did, and about the partner if it expected a touch "
        "(P ≥ 0.5) exactly when there was one. " + settings
    )
    return Section("The paper's model by γ0", text, parts)


def _course(
    course: pd.DataFrame,
    overall: pd.DataFrame,
    basis: str,
    place: int,
    column: str,
    title: str,
    label: str,
) -> Figure:
    subset, is_share = course["trials"].iloc[0], column in ACCURACIES
    x = Axis.over("Hard trial" if subset == HARD else "Trial", course["trial"], whole=True)
    y = Axis.share(label) if is_share else Axis.over(label, course[column])
    key = [
        KeyEntry(f"γ0 = {gamma0:g}", colour, width=width)
        for gamma0, (colour, width) in zip(course["gamma0"].unique(), _GAMMA_LINES, strict=True)
    ]
    rates = overall[overall["trials"] == subset].groupby("condition").first()
    panels = []
    for condition, part in course.set_index("trial").groupby("condition"):
        lines = [line for _, line in part.groupby("gamma0")[column]]
        panels.append(figures.lines(str(condition), x, y, list(zip(lines, key, strict=True))))
        if is_share:
            panels[-1].level(rates[column.replace("accuracy", "base_rate")][str(condition)])
    if is_share:
        key.append(KeyEntry("base rate", Colour.MUTED, "dotted", 1))
    fewest, most = int(course["n"].min()), int(course["n"].max())
    caption = (
        f"Each point is the mean of {f'{fewest} to ' if fewest < most else ''}"
        f"{count(most, 'prediction')} of “dual_layer”. Lines that coincide lie on one another."
    )
    title = f"{title} (the paper's Figure {place})"
    return Figure(title, f"figure{place}_{column}", panels, basis, caption, key)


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
            f"{number(row['partner_base_rate'])} / {number(row['self_base_rate'])}",
            *(Cell(number(finals[key][a]), final) for a in ACCURACIES),
        ]
        if beside:
            printed = [number(value) for value in paper.ACCURACY.get(key, [None] * 4)]
            cells += [" / ".join(printed[:2]), " / ".join(printed[2:])]
        rows.append([key[0], f"{key[1]:g}", basis_cell(row["n_trials"], row["pairs"]), *cells])
    header = [
        "Condition",
        "γ0",
        "Trials",
        "Partner",
        "Self",
        "Base rates",
        "Partner, last",
        "Self, last",
    ]
    return Table(
        f"Accuracy by γ0, {_SUBSETS[subset]}" + " (the paper's Tables 2 and 3)" * beside,
        header + ["Paper", "Paper, trial 12"] * beside,
        rows,
        "Ranges are 95 % intervals that resample pairs."
        * overall["self_accuracy_low"].notna().any().item()
        + " Two values in a cell are partner / self. “Last” is the last trial alone.",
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
        "Every model sees the same trials, starts knowing nothing, and predicts each trial from "
        "what came before it. A probability of 0.5, as at first sight, counts as expecting a "
        "touch. “counts” and “repeat_last” are simple rules that ignore gaze. The variants of "
        "“dual_layer” predict the partner alike, except where they choose different actions. "
        "Log loss measures how surprised a model was: 0 is perfect, and 50:50 guesses give 0.693. "
        f"A probability below {EPSILON:g} counts as {EPSILON:g}, so one confident mistake costs at "
        f"most {-log(EPSILON):.1f}."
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
    first = scores.iloc[0]
    rows["base rate"] = [
        Cell("Base rate", "always the commoner outcome"),
        number(first["base_rate"]),
        *[""] * (len(_METRICS) - 1),
    ]
    if with_paper and scores["target"].iloc[0] == "partner":
        printed = [number(paper.BEST_MODEL.get(metric)) for metric in _METRICS]
        rows["paper"] = [Cell("In the paper, on its own data", PAPER_BEST), *printed]
    reasons = scores["not_computed"][scores["value"].notna() & scores["low"].isna()].unique()
    basis = f"It rests on {trials_of(first['n_trials'], first['pairs'])}"
    caption = f"{basis} ({count(first['n'], 'prediction')}). The best of each column is bold. " + (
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
            *result_cells(row, 4),
            basis_cell(row["n_trials"], row["pairs"]),
        ]
        for row in tables["ablation"].to_dict("records")
    ]
    header = ["Model", "Predicts", "Real", "Shuffled", *TEST_HEADER, "Trials"]
    text = (
        "Each session's synchrony values are dealt anew among its trials, 20 times, and the models "
        "run again. A difference above 0 means that the real order predicts better."
    )
    caption = f"{HOW_TESTED} p is not adjusted for the number of tests."
    table = Table("Log loss with real and shuffled synchrony", header, rows, caption, 2)
    return Section("Does gaze help?", text, [table])
