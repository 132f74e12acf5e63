"""The opening sentences on what the robot did, and on how well the models predicted."""

from collections.abc import Iterator, Sequence

import pandas as pd

from hri_active_inference.evaluation.analysis import Analysis
from hri_active_inference.evaluation.responses import Basis, base_rates, kept
from hri_active_inference.evaluation.trials import ALL, hits
from hri_active_inference.evaluation.variants import BASELINE, VARIANTS

from .parts import count, number, percent, trials_of
from .significance import in_brackets, interval, verdict


def findings(analysis: Analysis, models: Sequence[str]) -> Iterator[str]:
    trials, tables = kept(analysis.trials), analysis.tables
    name = " or ".join(f"“{model}”" for model in models)
    yield from _robot(trials[trials["robot"]], name)
    yield from _people(trials[~trials["robot"]], name)
    for model in [model for model in models if model in VARIANTS]:
        if "models" in tables:
            yield _against_others(tables["models"], model)
        if "ablation" in tables:
            yield from _ablation(tables["ablation"], VARIANTS[model]["model"])


def _partner_accuracy(scored: pd.DataFrame) -> str:
    return (
        f"{percent(scored['partner_accuracy'].mean())} of {trials_of(*Basis.of(scored))} (always "
        f"guessing the commoner outcome gives {percent(base_rates(scored)['partner_base_rate'])})"
    )


def _ties(scored: pd.DataFrame) -> str:
    ties = (scored["p_partner"] == 0.5).sum()
    if not ties:
        return ""
    return (
        f" In {ties:,} of its {count(len(scored), 'prediction')} of the partner it said 50:50, "
        "which counts as expecting a touch."
    )


def _robot(trials: pd.DataFrame, model: str) -> Iterator[str]:
    if trials.empty:
        return
    own, other = trials["self_touched"] == 1, trials["partner_touched"] == 1
    yield (
        f"Of {count(len(trials), 'object')} shown, the robot chose to take "
        f"{trials['action'].sum()}. Touches reported: {own.sum()} by the robot and {other.sum()} "
        f"by its partner, with {(own & other).sum()} on the same object."
    )
    again = trials[trials.duplicated(["recording", "object_id"])]
    ours, theirs = (again["action"][again["owner"] == side] for side in ("self", "partner"))
    if len(ours) or len(theirs):
        yield (
            f"From an object's second showing on, it went for its own {ours.sum()} of "
            f"{count(len(ours), 'time')}, and for its partner's {theirs.sum()} of "
            f"{count(len(theirs), 'time')}."
        )
    if len(scored := hits(trials[trials["scored"]])):
        accuracy = _partner_accuracy(scored)
        yield f"Its model, {model}, predicted the partner's touch in {accuracy}.{_ties(scored)}"


def _people(trials: pd.DataFrame, model: str) -> Iterator[str]:
    scored = hits(trials.assign(again=trials.duplicated(["recording", "agent", "object_id"])))
    scored = scored[scored["scored"]]
    if scored.empty:
        return

    def beside_base_rate(rows: pd.DataFrame, side: str) -> str:
        base_rate = percent(base_rates(rows)[f"{side}_base_rate"])
        return f"{percent(rows[f'{side}_accuracy'].mean())} (against {base_rate})"

    sentence = (
        f"The model {model} predicted the partner's touch in {_partner_accuracy(scored)}, and the "
        f"person's own in {beside_base_rate(scored, 'self')}.{_ties(scored)}"
    )
    if len(again := scored[scored["again"]]):
        sentence += (
            f" In the {count(Basis.of(again).n_trials, 'trial')} with an object seen before, it "
            f"reached {beside_base_rate(again, 'partner')} and {beside_base_rate(again, 'self')}."
        )
    yield sentence


def _against_others(models: pd.DataFrame, model: str) -> str:
    """The interval is for a comparison chosen beforehand, not for whichever model came first."""
    scores = models[(models["trials"] == ALL) & (models["target"] == "partner")]
    scores = scores[scores["condition"] == scores["condition"].iloc[0]]
    losses = scores[scores["metric"] == "log_loss"].set_index("model")["value"].round(3)
    sentence = (
        f"On the partner's touch, “{model}” has a log loss of {number(losses[model])} "
        "(lower is better; 50:50 guesses give 0.693)"
    )
    if model != BASELINE:
        sentence += (
            f", against {number(losses[BASELINE])} for “{BASELINE}”, which only counts touches"
        )
    lead = scores[(scores["metric"] == "log_loss_less_baseline") & (scores["model"] == model)]
    for row in lead.dropna(subset="low").to_dict("records"):
        sentence += f" (difference {number(row['value'], sign=True)}, {interval(row)})"
    if losses.min() < losses[model]:
        return f"{sentence}. The lowest is {number(losses.min())}, of “{losses.idxmin()}”."
    return f"{sentence}. No model has a lower one."


def _ablation(table: pd.DataFrame, model: str) -> Iterator[str]:
    rows = table[(table["model"] == model) & (table["target"] == "self")]
    for row in rows[rows["not_computed"] == ""].to_dict("records"):
        change = verdict(row, "improved", "worsened", "did not clearly improve")
        yield (
            f"Real synchrony, against shuffled, {change} how “{model}” predicts people's own "
            f"touches {in_brackets(row, 'gain in log loss', 4)}."
        )
