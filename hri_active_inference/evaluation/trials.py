"""The table that every analysis starts from: a row for each trial and view."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from hri_active_inference.experiment.spoiled import SPOILED

from .labels import ALONE, BOT, loosely

ALL = "all"
UNLABELLED = "unlabelled"
PEOPLE = ("participant", "partner")
# It is known who touched, but not what the partner would have chosen.
_NO_CHOICE = ("partner_busy", "too_soon", "not_seen", "claimed")
_LABELS = ("pair", "session", "condition", *PEOPLE, "difficulty", "owner", "simulated")
_DECIDED = (
    *("agent", "recording", "event_id", "object_id", "synchrony", "gamma", "action", "reason"),
    *("p_touch", "p_partner", "self_touched", "partner_touched", "learned", "outcome_reason"),
)


def trial_table(decisions: pd.DataFrame, robots: Iterable[str]) -> pd.DataFrame:
    """`decisions.csv` with every standard label, and what follows from them.

    `unit` numbers the groups of rows that share no person, pair or recording with any other.
    These are what is independent, and what tests and intervals count as pairs.
    """
    trials = decisions[list(_DECIDED)].copy()
    trials["held_synchrony"] = decisions["synchrony"].where(decisions["synchrony_held"] == 1)
    trials["synchrony"] = measured_synchrony(decisions)
    for name in _LABELS:
        trials[name] = decisions[name].fillna("") if name in decisions else ""
    for names in (PEOPLE, ("pair",)):
        spellings = pd.concat([trials[name] for name in names]).unique()
        first = {loosely(text): text for text in spellings[::-1]}
        for name in names:
            trials[name] = trials[name].map({text: first[loosely(text)] for text in spellings})
    nameless = trials["recording"] + ":" + trials["agent"]
    trials["participant"] = trials["participant"].mask(trials["participant"] == "", nameless)
    trials["condition"] = trials["condition"].replace("", UNLABELLED)
    trials["simulated"] = trials["simulated"].isin(("true", "1", "yes"))
    trials["robot"] = trials["recording"].isin(list(robots))
    trials["paired"] = ~trials["condition"].isin(ALONE)
    # A trial that taught nothing has an outcome that cannot be trusted, unless self was alone.
    alone = ~trials["paired"] & (trials["outcome_reason"] == "partner_absent")
    alone &= trials.groupby("recording")["self_touched"].transform("any")  # touches were reported
    trials["known"] = (trials["learned"] == 1) | alone | trials["outcome_reason"].isin(_NO_CHOICE)
    if SPOILED in decisions:
        trials["known"] &= decisions[SPOILED].fillna("") == ""
    trials["scored"] = trials["paired"] & trials["known"] & (trials["learned"] == 1)
    trials["unit"] = _units(trials)
    return trials


def measured_synchrony(decisions: pd.DataFrame) -> "pd.Series[float]":
    """A held value is what the model went by, but it is no measurement of that trial."""
    return decisions["synchrony"].mask(decisions["synchrony_held"] == 1)


def _units(trials: pd.DataFrame) -> "pd.Series[int]":
    leader: dict[tuple[str, str], tuple[str, str]] = {}

    def find(node: tuple[str, str]) -> tuple[str, str]:
        while leader.setdefault(node, node) != node:
            leader[node] = leader[leader[node]]
            node = leader[node]
        return node

    links = trials[["recording", "pair", *PEOPLE]].drop_duplicates()
    for recording, pair, *people in links.to_numpy().tolist():
        for node in (("pair", pair), *(("person", name) for name in people if name != BOT)):
            if node[1]:
                leader[find(node)] = find(("recording", recording))
    numbers: dict[tuple[str, str], int] = {}
    units = {
        name: numbers.setdefault(find(("recording", name)), len(numbers))
        for name in sorted(links["recording"].unique())
    }
    return trials["recording"].map(units)


def hits(predicted: pd.DataFrame) -> pd.DataFrame:
    """Whether each row's predictions were right, as 0 and 1. A robot has no self to predict."""
    own = (predicted["action"] == predicted["self_touched"]).astype(float)
    partner = (predicted["p_partner"] >= 0.5) == (predicted["partner_touched"] == 1)
    return predicted.assign(
        partner_accuracy=partner.astype(float), self_accuracy=own.mask(predicted["robot"], np.nan)
    )


def overview(trials: pd.DataFrame) -> pd.DataFrame:
    """For each condition, who touched and how well the model as configured predicted it."""
    rows = []
    for condition, shown in trials.groupby("condition", sort=True):
        once = shown[shown["agent"] == "self"]
        seen = once[once["known"]]
        own, other = seen["self_touched"] == 1, seen["partner_touched"] == 1
        scored = hits(shown[shown["scored"]])
        rows.append(
            {
                "condition": condition,
                "recordings": shown["recording"].nunique(),
                "trials": len(once),
                "only_self": (own & ~other).sum(),
                "only_partner": (other & ~own).sum(),
                "both": (own & other).sum(),
                "nobody": (~own & ~other).sum(),
                "outcome_unknown": len(once) - len(seen),
                "mean_synchrony": shown["synchrony"].mean(),
                "partner_accuracy": scored["partner_accuracy"].mean(),
                "self_accuracy": scored["self_accuracy"].mean(),
            }
        )
    return pd.DataFrame(rows)
