"""The sentences that open the report. Each claims no more than its test shows."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from hri_active_inference.evaluation.analysis import Analysis
from hri_active_inference.evaluation.synchrony_tables import CAUSAL
from hri_active_inference.evaluation.trials import ALL, UNLABELLED, hits
from hri_active_inference.evaluation.variants import BASELINE, PAPER_BEST

from .parts import count, number, p_is, percent, span

_LEVEL = 0.05


def findings(analysis: Analysis) -> list[str]:
    trials, tables = analysis.trials, analysis.tables
    sentences = [*_robot(trials[trials["robot"]]), *_people(trials[~trials["robot"]])]
    if "models" in tables:
        sentences += _models(tables["models"])
    if "synchrony" in tables:
        sentences += _chance(tables["synchrony"])
    if "contrasts" in tables:
        sentences += _contrast(tables["contrasts"])
    if "ablation" in tables:
        sentences += _ablation(tables["ablation"])
    if unknown := (~trials["known"] & (trials["agent"] == "self")).sum():
        causes = ", ".join(sorted(trials["outcome_reason"][~trials["known"]].unique()))
        sentences.append(
            f"Left unscored, as the outcome is unknown: {count(unknown, 'trial')} ({causes})."
        )
    return sentences or [f"{count(len(trials), 'trial')} had no partner, so none is scored."]


def _robot(trials: pd.DataFrame) -> Iterator[str]:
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
        yield (
            f"It predicted its partner's touch in {percent(scored['partner_accuracy'].mean())} of "
            f"{count(len(scored), 'trial')}."
        )


def _people(trials: pd.DataFrame) -> Iterator[str]:
    scored = hits(trials.assign(again=trials.duplicated(["recording", "agent", "object_id"])))
    scored = scored[scored["scored"]]
    if scored.empty:
        return
    sentence = (
        f"The model predicted the partner's touch in {percent(scored['partner_accuracy'].mean())} "
        f"of {count(len(scored), 'decision')}, and the person's own in "
        f"{percent(scored['self_accuracy'].mean())}."
    )
    if scored["again"].any():
        other, own = scored[scored["again"]][["partner_accuracy", "self_accuracy"]].mean()
        sentence += f" For objects seen before, these are {percent(other)} and {percent(own)}."
    yield sentence


def _models(models: pd.DataFrame) -> Iterator[str]:
    """The interval is for a comparison chosen beforehand, not for whichever model came first."""
    scores = models[(models["trials"] == ALL) & (models["target"] == "partner")]
    scores = scores[scores["condition"] == scores["condition"].iloc[0]]
    losses = scores[scores["metric"] == "log_loss"].set_index("model")["value"].round(3)
    sentence = (
        f"On the partner's touch, the dual-layer model has a log loss of "
        f"{number(losses[PAPER_BEST])}, against {number(losses[BASELINE])} for plain counts"
    )
    lead = scores[(scores["metric"] == "log_loss_less_baseline") & (scores["model"] == PAPER_BEST)]
    for row in lead.dropna(subset="low").to_dict("records"):
        sentence += f" (difference {number(row['value'], sign=True)}, {_interval(row)})"
    if losses.min() < losses[PAPER_BEST]:
        yield f"{sentence}. The lowest is {number(losses.min())}, of “{losses.idxmin()}”."
    else:
        yield f"{sentence}. No model has a lower one."


def _chance(table: pd.DataFrame) -> Iterator[str]:
    for row in table[table["measure"] == CAUSAL].to_dict("records"):
        where = "" if row["condition"] == UNLABELLED else f" in the {row['condition']} condition"
        sentence = f"Gaze synchrony{where} averaged {number(row['mean'], 2)}"
        if row["not_computed"]:
            yield f"{sentence} on a scale of 0 to 1."
        else:
            verdict = _verdict(row, "above", "below", "not clearly apart from")
            yield f"{sentence}, {verdict} the {number(row['chance'], 2)} of strangers {_test(row)}."


def _contrast(table: pd.DataFrame) -> Iterator[str]:
    """Only the first comparison: among many, one would be significant by chance."""
    row = table.iloc[0].to_dict()
    if not row["not_computed"]:
        verdict = _verdict(row, "higher", "lower", "not clearly higher or lower")
        where = f"in the {row['first']} than in the {row['second']} condition"
        yield f"Synchrony was {verdict} {where} {_test(row)}."


def _ablation(table: pd.DataFrame) -> Iterator[str]:
    rows = table[(table["model"] == "dual_layer") & (table["target"] == "self")]
    for row in rows[rows["not_computed"] == ""].to_dict("records"):
        verdict = _verdict(row, "improved", "worsened", "did not clearly improve")
        yield (
            f"Real synchrony, against shuffled, {verdict} the dual-layer model's prediction of "
            f"people's own actions {_test(row, 'gain in log loss', 4)}."
        )


def _verdict(row: dict[Any, Any], above: str, below: str, unclear: str) -> str:
    if row["p"] >= _LEVEL:
        return unclear
    return above if row["difference"] > 0 else below


def _interval(row: dict[Any, Any], digits: int = 3) -> str:
    return f"95 % interval {span(row['low'], row['high'], digits)}"


def _test(row: dict[Any, Any], name: str = "difference", digits: int = 3) -> str:
    difference = number(row["difference"], digits, sign=True)
    pairs = f"{row['pairs']:.0f} pairs"
    return f"({name} {difference}, {_interval(row, digits)}, {p_is(row['p'])}, {pairs})"
