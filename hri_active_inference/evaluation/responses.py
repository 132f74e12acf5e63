"""A study's trials with what people did in them: touches, reaction times and accuracy."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from . import labels
from .trials import UNLABELLED, trial_table

_COPIED = ("self_rt_s", "partner_rt_s")
_LABELS = ("order", "trial", "gaze_source", "spoiled")


class Basis(NamedTuple):
    """What a result rests on. A trial counts once, though both of its people have a row."""

    n_trials: int
    pairs: int

    @classmethod
    def of(cls, rows: pd.DataFrame) -> "Basis":
        return cls(rows["showing"].nunique(), rows["unit"].nunique())


def study_table(decisions: pd.DataFrame, robots: Iterable[str] = ()) -> pd.DataFrame:
    """`trial_table`, with reaction times and the labels that a design adds.

    `showing` numbers the study's trials, and is the same in both views of one. `trial` is the
    label of that name, or else the trial's place in its session. `excluded` is left empty.
    """
    roster = [name for name in map(str, decisions) if name.startswith(labels.ROSTER)]
    texts = decisions.reindex(columns=["condition", "partner", "partner_kind", *_LABELS, *roster])
    texts = texts.astype(object).fillna("")
    kinds = pd.Series(map(labels.partner_kind, texts.to_dict("records")), texts.index)
    # `trial_table` knows who the partner is only by the paper's names.
    renamed = decisions.assign(
        condition=kinds.replace(labels.NOBODY, labels.ALONE[0]),
        partner=texts["partner"].where(kinds == labels.HUMAN, ""),
    )
    trials = trial_table(renamed, robots).assign(
        condition=texts["condition"].replace("", UNLABELLED),
        partner_kind=kinds,
        excluded="",
        **{name: decisions[name] for name in _COPIED},
        **{name: texts[name] for name in _LABELS},
        **{name: _one_spelling(texts[name].astype(str)) for name in roster},
    )
    recurrence = trials.groupby(["recording", "agent", "event_id"]).cumcount()
    trials["showing"] = trials.groupby(["recording", "event_id", recurrence], sort=False).ngroup()
    place = trials.groupby("recording")["showing"].rank(method="dense").astype(int).astype(str)
    trials["trial"] = trials["trial"].mask(trials["trial"] == "", place)
    return trials


def _one_spelling(texts: "pd.Series[str]") -> "pd.Series[str]":
    return texts.groupby(texts.map(labels.loosely)).transform("first")


def responses(trials: pd.DataFrame) -> pd.DataFrame:
    """A row for each person and trial. Where a robot was self, the person is its partner.

    `correct` is 1 if they took their own object or left the other's, and unknown with no `owner`.
    A trial that was spoiled or interrupted has neither that nor a reaction time.
    """
    people = trials[~trials["robot"] | (trials["partner_kind"] == labels.HUMAN)]
    robot = people["robot"]

    def own(name: str) -> "pd.Series[float]":
        sides = people.reindex(columns=[f"self_{name}", f"partner_{name}"])
        return sides[f"self_{name}"].mask(robot, sides[f"partner_{name}"]).astype(float)

    partner = people["partner"].mask(people["partner"] == "", people["recording"] + ":partner")
    theirs = (people["owner"] == "self") != robot
    is_spoiled = (people["spoiled"] != "") | (people["outcome_reason"] == "interrupted")
    judged = people["owner"].isin(("self", "partner")) & people["known"] & ~is_spoiled
    return people.assign(
        participant=people["participant"].mask(robot, partner),
        touched=own("touched"),
        rt_s=own("rt_s").mask(is_spoiled),
        gaze_lost=own("gaze_lost"),
        own_object=theirs.astype(float).where(judged),
        correct=((own("touched") == 1) == theirs).astype(float).where(judged),
    )


def base_rate(happened: "pd.Series[float]") -> float:
    """The accuracy of always giving the commoner of two answers."""
    share = happened.astype(float).mean()
    return float(np.maximum(share, 1 - share))


def with_trials_used(contrast: dict[str, Any], rows: pd.DataFrame) -> dict[str, Any]:
    """A result of `contrast_of_pairs`, with the count of these trials that lie in its pairs."""
    if "units" not in contrast:
        return contrast
    return contrast | {"n_trials": rows["showing"][rows["unit"].isin(contrast["units"])].nunique()}


def with_exclusions(trials: pd.DataFrame, excluded: "pd.Series[str]") -> pd.DataFrame:
    """Excluded trials keep their rows, as the models learned from them, but none is scored."""
    return trials.assign(excluded=excluded, scored=trials["scored"] & (excluded == ""))


def kept(trials: pd.DataFrame) -> pd.DataFrame:
    return trials[trials["excluded"] == ""]


def base_rates(scored: pd.DataFrame) -> dict[str, float]:
    """What always guessing the commoner outcome would score. A robot has no self to predict."""
    return {
        "partner_base_rate": base_rate(scored["partner_touched"]),
        "self_base_rate": base_rate(scored["self_touched"][~scored["robot"]]),
    }
