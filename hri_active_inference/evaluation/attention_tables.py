"""Joint attention for each session of a study, and for each condition."""

from collections.abc import Sequence
from math import nan

import pandas as pd

from .details import Details
from .responses import kept
from .statistics import NotComputed, mean_of_pairs
from .trials import UNLABELLED

_TEST = ("difference", "low", "high", "t", "df", "p", "effect_size")


def by_session(trials: pd.DataFrame, details: Sequence[Details]) -> pd.DataFrame:
    """A row for each session that has both partners' looks, and a trial that is not excluded."""
    sessions = dict(iter(kept(trials[trials["agent"] == "self"]).groupby("recording")))
    rows = []
    for view in details:
        if view.attention and (own := sessions.get(view.recording)) is not None:
            facts = dict(view.attention)
            statuses, windows = facts.pop("statuses"), facts.pop("windows")
            facts["chance_low"], facts["chance_high"] = facts.pop("chance_range")
            conditions = own["condition"].unique()
            keys = {
                "recording": view.recording,
                "unit": own["unit"].iloc[0],
                "condition": conditions[0] if len(conditions) == 1 else UNLABELLED,
                "known_share": statuses.get("ok", 0) / windows if windows else nan,
            }
            rows.append(keys | facts)
    return pd.DataFrame(rows)


def pair_means(sessions: pd.DataFrame) -> pd.DataFrame:
    """One value and its chance for each pair, condition and measure.

    A robot that followed the partner shares their attention whatever they do. Its sessions count
    by the answers to its bids.
    """
    is_steered = sessions["bids"].notna()
    values = sessions.assign(
        measure=is_steered.map({True: "response", False: "joint_attention"}),
        value=sessions["response"].where(is_steered, sessions["joint_attention"]),
        chance=sessions["chance"].mask(is_steered, 0.5),
    ).dropna(subset=["value", "chance"])
    groups = values.groupby(["condition", "measure", "unit"])
    return groups[["value", "chance"]].mean().reset_index()


def against_chance(sessions: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for (condition, measure), pairs in pair_means(sessions).groupby(["condition", "measure"]):
        differences = pairs["value"] - pairs["chance"]
        try:
            test = mean_of_pairs(differences) | {"not_computed": ""}
        except NotComputed as reason:
            test = dict.fromkeys(_TEST, nan) | {"not_computed": str(reason)}
            test["difference"] = differences.mean()
        means = {"mean": pairs["value"].mean(), "chance": pairs["chance"].mean()}
        keys = {"condition": condition, "measure": measure, "n_pairs": len(pairs)}
        rows.append(keys | means | test)
    return pd.DataFrame(rows)
