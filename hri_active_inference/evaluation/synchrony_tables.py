"""Synchrony by condition, against chance, and between conditions."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from hri_active_inference import synchrony
from hri_active_inference.gaze.resample import STEP_NS
from hri_active_inference.stamps import NS_PER_S

from .details import Details
from .gaze_measures import PERIOD_MEASURES
from .labels import compared_first
from .responses import Basis, with_trials_used
from .statistics import (
    MOST_LEVELS,
    NotComputed,
    Row,
    attempted,
    contrast_of_pairs,
    mean_of_pairs,
    with_holm,
)
from .strangers import with_strangers
from .trials import UNLABELLED

CAUSAL = "synchrony"
MEASURES = (CAUSAL, "dtw_waiting", "dtw_object", "correlation_waiting", "correlation_object")
CHANCE = "chance_"
_KEYS = ["recording", "agent", "unit", "participant", "condition", "event_id", "object_id"]
_TEST_COLUMNS = ["pairs", "difference", "low", "high", "t", "df", "p"]
_ADDED = ["effect_size", "n_trials"]


def _measured(
    trials: pd.DataFrame, details: Sequence[Details]
) -> Iterator[tuple[Details, pd.DataFrame, pd.DataFrame]]:
    """Each view that has both partners' gaze and a trial left, with its trials and measures."""
    start = 0
    for view in details:
        rows = trials.iloc[start : start + len(view.periods)]
        start += len(rows)
        if view.measures is not None and (rows["excluded"] == "").any():
            yield view, rows, view.measures.set_axis(rows.index)


def by_trial(trials: pd.DataFrame, details: Sequence[Details]) -> pd.DataFrame:
    """Each paired trial's measures."""
    real = [measures for _, _, measures in _measured(trials, details)]
    if not real:
        raise NotComputed("no recording of a pair has both partners' gaze")
    kept = trials["paired"] & (trials["excluded"] == "")
    table = trials.loc[kept, [*_KEYS, CAUSAL]].join(pd.concat(real), how="inner")
    if table[list(MEASURES)].isna().all(axis=None):
        raise NotComputed("no trial has enough valid gaze from both partners")
    for period in ("waiting", "object"):
        table[f"minmax_{period}"] = synchrony.min_max(table[f"dtw_{period}"])
    return table.join(trials["showing"])


def with_chance(trials: pd.DataFrame, details: Sequence[Details], jobs: int | None) -> pd.DataFrame:
    """`by_trial`, and beside each measure its value with a stranger."""
    table = by_trial(trials, details)
    chance = with_strangers([(view, rows) for view, rows, _ in _measured(trials, details)], jobs)
    empty = pd.DataFrame(columns=[CAUSAL, *PERIOD_MEASURES], dtype=float)
    table = table.join((pd.concat(chance) if chance else empty).add_prefix(CHANCE))
    return table[[*table.columns.drop("showing"), "showing"]]


def against_chance(table: pd.DataFrame) -> pd.DataFrame:
    """Means over pairs. `difference` is real less chance, in the trials that have both."""
    rows = []
    for condition, part in table.groupby("condition"):
        for measure in MEASURES:
            real, chance = part[measure], part[CHANCE + measure]
            if real.isna().all():
                continue
            row: Row = {"condition": condition, "measure": measure, "causal": measure == CAUSAL}
            row["mean"] = real.groupby(part["unit"]).mean().mean()
            row["chance"] = chance.groupby(part["unit"]).mean().mean()
            if measure.startswith("dtw_"):
                scaled = part[measure.replace("dtw_", "minmax_")]
                row["min_max"] = scaled.groupby(part["unit"]).mean().mean()
            test = attempted(mean_of_pairs, (real - chance).groupby(part["unit"]).mean())
            if chance.isna().all() and part["unit"].nunique() > 1:
                test = {"not_computed": "it has no value for other pairs' partners"}
            basis = Basis.of(part[real.notna()])
            row |= {"n_trials": basis.n_trials, "n_pairs": basis.pairs}
            rows.append(row | test | {"of_trials": Basis.of(part).n_trials})
    columns = ["condition", "measure", "causal", "mean", "min_max", "chance"]
    return pd.DataFrame(
        rows, columns=[*columns, *_TEST_COLUMNS, "not_computed", *_ADDED, "of_trials", "n_pairs"]
    )


def condition_pairs(table: pd.DataFrame) -> list[tuple[str, str]]:
    """Every two conditions, with the paper's own comparison first."""
    names = set(table["condition"]) - {UNLABELLED}
    if not 2 <= len(names) <= MOST_LEVELS:
        raise NotComputed(f"it needs 2 to {MOST_LEVELS} conditions with gaze, and has {len(names)}")
    return list(combinations(compared_first(names), 2))


def contrasts(table: pd.DataFrame) -> pd.DataFrame:
    """Each measure between each two conditions. `p_holm` allows for all of these tests."""
    rows = []
    for first, second in condition_pairs(table):
        for measure in MEASURES:
            row = {
                "first": first,
                "second": second,
                "measure": measure,
                "causal": measure == CAUSAL,
            }
            result = attempted(contrast_of_pairs, table, measure, first, second)
            known = table["condition"].isin((first, second)) & table[measure].notna()
            rows.append(row | with_trials_used(result, table[known]))
    columns = ["first", "second", "measure", "causal", "test", *_TEST_COLUMNS]
    results = with_holm(pd.DataFrame(rows, columns=[*columns, "not_computed", *_ADDED]))
    if results["p"].isna().all():
        raise NotComputed(results["not_computed"].iloc[0])
    return results


def mean_trajectories(
    trials: pd.DataFrame, details: Sequence[Details], table: pd.DataFrame
) -> pd.DataFrame:
    """Each side's mean x, y and z by condition and time since the onset, over sessions.

    Only the trials of `table`, which is `by_trial`, count.
    """
    parts = []
    for view, rows, _ in _measured(trials, details):
        used = rows.index.isin(table.index)
        for agent, paths in view.trajectories.items():
            for condition in rows["condition"][used].unique():
                own = paths[used & (rows["condition"] == condition).to_numpy()]
                means = np.ma.masked_invalid(own).mean(axis=0).filled(np.nan)
                keys = {"condition": condition, "side": agent.value}
                time_s = np.arange(len(means)) * STEP_NS / NS_PER_S
                axes = dict(zip("xyz", means.T, strict=True))
                parts.append(pd.DataFrame({**keys, "time_s": time_s, **axes}))
    return pd.concat(parts).groupby(["condition", "side", "time_s"], as_index=False).mean()
