"""How well models predict what people did."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from hri_active_inference.session.transcript import PREDICTED
from hri_active_inference.values import Vectors

from .metrics import FEWEST_FOR_INTERVAL, WHY_UNDEFINED, Resampler
from .responses import Basis, base_rate, base_rates
from .statistics import NotComputed, Row, mean_of_pairs
from .trials import ALL, hits
from .variants import BASELINE, TARGETS

Key = TypeVar("Key")
Runs = Mapping[Key, Vectors]  # each with a row for every trial; NaN where it was not run

HARD = "hard"
ACCURACIES = ("partner_accuracy", "self_accuracy")


def _subsets(trials: pd.DataFrame, *, pooled: bool) -> Iterator[tuple[Row, pd.DataFrame]]:
    """People's scored trials by condition, Hard ones and all. `pooled` adds all conditions."""
    people = trials[trials["paired"] & ~trials["robot"]]
    if not people["scored"].any():
        raise NotComputed("no trial between two people, or a person and a bot, has a known outcome")
    for subset, rows in ((HARD, people[people["difficulty"] == HARD]), (ALL, people)):
        rows = rows.assign(trial=rows.groupby(["recording", "agent", "condition"]).cumcount() + 1)
        rows = rows[rows["scored"]]
        groups = [(str(condition), part) for condition, part in rows.groupby("condition")]
        together = f"({ALL})" if ALL in dict(groups) else ALL
        for condition, part in [(together, rows)] * (pooled and len(groups) > 1) + groups:
            yield {"trials": subset, "condition": condition}, part


def _predicted(part: pd.DataFrame, run: Vectors) -> pd.DataFrame:
    return part.assign(**dict(zip(PREDICTED, run[part.index].T, strict=True)))


def accuracy(trials: pd.DataFrame, sweep: Runs[float]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The paper's Tables 2 and 3 and Figures 7 to 9: overall, and by trial within the subset."""
    overall, by_trial = [], []
    for keys, part in _subsets(trials, pooled=False):
        resampler = Resampler(part["unit"].to_numpy())
        for gamma0, run in sweep.items():
            scored = hits(_predicted(part, run))
            scored["min_free_energy"] = np.minimum(scored["g_leave"], scored["g_touch"])
            row = keys | {"gamma0": gamma0, "pairs": resampler.pairs, "n": len(part)}
            for name in ACCURACIES:
                means = resampler.mean(scored[name].to_numpy())
                low, high = resampler.interval(means)
                row |= {name: means[0], f"{name}_low": low, f"{name}_high": high}
            overall.append(row | {"n_trials": Basis.of(part).n_trials} | base_rates(part))
            groups = scored.groupby("trial")
            course = groups[[*ACCURACIES, "min_free_energy"]].mean().assign(n=groups.size())
            by_trial.append(course.reset_index().assign(**keys, gamma0=gamma0))
    columns = ["trials", "condition", "gamma0", "trial", "n", *ACCURACIES, "min_free_energy"]
    return pd.DataFrame(overall), pd.concat(by_trial, ignore_index=True)[columns]


def models(trials: pd.DataFrame, variants: Runs[str]) -> pd.DataFrame:
    """Each score of each model, for the partner's touch and for self's own."""
    rows = []
    for keys, part in _subsets(trials, pooled=True):
        resampler = Resampler(part["unit"].to_numpy())
        for target, (predicted, happened) in TARGETS.items():
            truth, scores = part[happened].to_numpy() == 1, {}
            for model, run in variants.items():
                p = run[part.index, PREDICTED.index(predicted)]
                said = run[part.index, PREDICTED.index("action")] == 1
                scores[model] = resampler.scores(truth, said if target == "self" else p >= 0.5, p)
            basis = {"n_trials": Basis.of(part).n_trials, "base_rate": base_rate(part[happened])}
            for model, own in scores.items():
                if model != BASELINE:
                    own["log_loss_less_baseline"] = own["log_loss"] - scores[BASELINE]["log_loss"]
                rows += [
                    {**keys, "target": target, "model": model, "n": len(part)}
                    | _score_row(metric, values, resampler)
                    | basis
                    for metric, values in own.items()
                ]
    return pd.DataFrame(rows)


def _score_row(metric: str, values: Vectors, resampler: Resampler) -> dict[str, Any]:
    low, high = resampler.interval(values)
    reason = ""
    if np.isnan(values[0]):
        reason = WHY_UNDEFINED[metric]
    elif resampler.pairs < FEWEST_FOR_INTERVAL:
        reason = f"an interval needs {FEWEST_FOR_INTERVAL} independent pairs"
    elif np.isnan(low):
        reason = f"no interval: in many resamples {WHY_UNDEFINED[metric]}"
    return {
        "pairs": resampler.pairs,
        "metric": metric,
        "value": values[0],
        "low": low,
        "high": high,
        "not_computed": reason,
    }


def ablation(trials: pd.DataFrame, losses: Runs[tuple[str, str]]) -> pd.DataFrame:
    """Log loss with real and with shuffled synchrony. `difference` is above 0 where gaze helps."""
    rows = []
    for (model, target), loss in losses.items():
        both = pd.DataFrame(loss, columns=["real", "shuffled"])[trials["scored"]].dropna()
        if both.empty:
            continue
        means = both.groupby(trials["unit"]).mean()
        gain = means["shuffled"] - means["real"]
        row: Row = {"model": model, "target": target, "pairs": len(means)}
        row["n_trials"] = Basis.of(trials.loc[both.index]).n_trials
        row |= {name: means[name].mean() for name in ("real", "shuffled")} | {
            "difference": gain.mean()
        }
        try:
            if (both["shuffled"] == both["real"]).all():
                raise NotComputed("shuffling changed no prediction")
            rows.append(row | mean_of_pairs(gain) | {"not_computed": ""})
        except NotComputed as reason:
            rows.append(row | {"not_computed": str(reason)})
    if not rows:
        raise NotComputed("no scored trial of a person has a known synchrony")
    columns = ["model", "target", "pairs", "real", "shuffled", "difference", "low", "high"]
    return pd.DataFrame(
        rows, columns=[*columns, "t", "df", "p", "not_computed", "effect_size", "n_trials"]
    )
